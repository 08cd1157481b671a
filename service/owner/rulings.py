"""The owner's rulings on blocks, a brain's isolation and claims."""

from collections.abc import Sequence

from remit.domain.blocks import decide as block_rules
from remit.domain.blocks.state import Block
from remit.domain.brains import decide as brain_rules
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.memory import decide as claim_rules
from remit.domain.memory import promotion
from remit.domain.memory.copies import original_of, parts_of, still_saying, twin_of
from remit.domain.missions.state import Mission
from remit.domain.secrets import admit
from remit.domain.stamps import Stamp
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.projections.claims import Claims
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.brains.binding import sight_from
from remit.service.memory import commands
from remit.service.memory.reader import ClaimReader
from remit.service.queries.block_map import mapped_blocks


class Ratified(Value, frozen=True):
    names: list[str]
    made_stale: list[Mission]
    disarmed: bool


class RuledClaim(Value, frozen=True):
    is_promoted: bool
    still_riding: list[str]
    """Once it is marked wrong, the other claims in which its words still stand."""


def ratify(app: App, subjects: Sequence[str], stamp: Stamp) -> Ratified:
    """Ratify all of the blocks as the page showed them, or none, and say what that does to others."""
    block_ids = [subject.partition(":")[0] for subject in subjects]
    with app.log.transaction() as log:
        brain_ids = {block.brain_id for block in map(log.of(Blocks).get, block_ids) if block}
        tiles = (tile for each in brain_ids for tile in mapped_blocks(log, each) if tile.subject in subjects)
        stale = {mission.mission_id: mission for tile in tiles for mission in tile.makes_stale}
        armings = list(map(log.of(Runners).armed.get, brain_ids))
        for block_id, subject in zip(block_ids, subjects, strict=True):
            log.append(*block_rules.ratify(log.of(Blocks).get(block_id), subject, stamp, log.now))
        names = [log.of(Blocks).blocks[block_id].name for block_id in block_ids]
        return Ratified(names, list(stale.values()), armings != list(map(log.of(Runners).armed.get, brain_ids)))


def decline(app: App, subject: str, stamp: Stamp) -> Block:
    block_id = subject.partition(":")[0]
    with app.log.transaction() as log:
        log.append(*block_rules.decline(log.of(Blocks).get(block_id), subject, stamp, log.now))
        return log.of(Blocks).blocks[block_id]


def lift_isolation(app: App, brain_id: str, stamp: Stamp) -> None:
    with app.log.transaction() as log:
        log.append(*brain_rules.lift_isolation(log.of(Brains).named(brain_id), stamp, log.now))


def rule_on_claim(app: App, claim_id: str, stamp: Stamp, *, holds: bool) -> RuledClaim:
    """Verify a claim and its copy, on their evidence as it stands today, or mark both wrong."""
    with app.log.read() as view:
        reader = ClaimReader(app, view, OWNERS_SIGHT)
        named = reader.find(claim_id)
        evidence = reader.repinned(original_of(reader.claims, named))
    with app.log.transaction() as log:
        claims = log.of(Claims)
        claim = claims[named.claim_id]
        log.append(claim_rules.rule(claim, holds, evidence, stamp, log.now, parts_of(claims, claim)))
        alike = () if holds else still_saying(claims, original_of(claims, claim), log.of(Brains).all())
        return RuledClaim(twin_of(claims, claim) is not None, [each.claim_id for each in alike])


def promote_claim(app: App, claim_id: str, reason: str) -> None:
    """Promote a claim as an agent of its brain could, so isolation and a stronger copy refuse the owner too."""
    admitted = admit(reason, "reason").strip() or None
    with app.log.transaction() as log:
        claim = ClaimReader(app, log, OWNERS_SIGHT).find(claim_id)
        promotion.require_open(log.of(Brains)[claim.brain_id])
        reader = ClaimReader(app, log, sight_from(log, claim.brain_id))
        commands.promote_claim(log, reader, claim, promotion.OWNER, admitted)
