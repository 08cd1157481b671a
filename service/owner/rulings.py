"""The owner's rulings on blocks, a brain's isolation and claims."""

from collections.abc import Sequence

from remit.domain.blocks import decide as block_rules
from remit.domain.blocks.state import Block
from remit.domain.brains import decide as brain_rules
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.memory import decide as claim_rules
from remit.domain.missions.state import Mission
from remit.domain.stamps import Stamp
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.projections.claims import Claims
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.memory.reader import ClaimReader
from remit.service.queries.block_map import mapped_blocks


class Ratified(Value, frozen=True):
    names: list[str]
    made_stale: list[Mission]
    disarmed: bool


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


def rule_on_claim(app: App, claim_id: str, stamp: Stamp, *, holds: bool) -> None:
    """Verify a claim, on its evidence as it stands today, or mark it wrong."""
    with app.log.read() as view:
        reader = ClaimReader(app, view, OWNERS_SIGHT)
        claim = reader.find(claim_id)
        evidence = reader.repinned(claim)
    with app.log.transaction() as log:
        log.append(claim_rules.rule(log.of(Claims)[claim.claim_id], holds, evidence, stamp, log.now))
