"""What happens to memory when a mission ends."""

from collections.abc import Iterator

from msgspec.structs import replace

from remit.domain.delegation.learned_paths import MAX_TAUGHT_PATHS
from remit.domain.delegation.state import Delegation, delegation_of
from remit.domain.memory import corrections, mission_end
from remit.domain.memory.events import Subject
from remit.domain.memory.matching import facets
from remit.domain.memory.mission_record import MissionRecord
from remit.domain.memory.state import Claim
from remit.domain.missions.events import MissionEvent
from remit.domain.missions.state import Mission
from remit.domain.notes import ClaimKind
from remit.projections.blocks import Blocks
from remit.projections.board import Board, BoardGroup
from remit.projections.claims import Claims
from remit.projections.distillates import Distillates
from remit.service.brains.binding import sight_from
from remit.service.memory.distilled import distillate_of
from remit.service.ports.log import Transaction, View

_PAGES = 2
_ENDED = (BoardGroup.LANDED, BoardGroup.FAILED, BoardGroup.ARCHIVED)


def distil(log: Transaction, mission: Mission) -> None:
    """Record what a mission leaves. It shares the final letter's transaction, so no mission ends without it."""
    if not distillate_of(log, mission.mission_id):
        record, claims = _record(log, mission), log.of(Claims)
        log.append(*mission_end.distil(claims, record, _found_helpful(log, record), _nearby(claims, mission), log.now))


def correct_lessons(log: Transaction, before: Delegation) -> None:
    """Make the lessons of a delegation's ended mission follow its amended grade. `before` has the earlier one."""
    board = log.of(Board)
    ended = (board.in_group([before.brain_id], group) for group in _ENDED)
    for mission in (each for group in ended for each in group if each.delegation_id == before.delegation_id):
        if distillate_of(log, mission.mission_id):
            record = _record(log, mission)
            log.append(*corrections.relearn(log.of(Claims), replace(record, delegation=before), record, log.now))


def _record(view: View, mission: Mission) -> MissionRecord:
    events = tuple(event for event in view.events(mission.mission_id) if isinstance(event, MissionEvent))
    delegated = view.events(mission.delegation_id) if mission.delegation_id else []
    names = {block.block_id: block.name for block in view.of(Blocks).of_brain(mission.brain_id)}
    return MissionRecord(
        mission, events, delegation_of(delegated) if delegated else None, names.get(mission.block_id or "")
    )


def _found_helpful(view: View, record: MissionRecord) -> Iterator[tuple[str, Claim]]:
    brain_id = record.mission.brain_id
    sight = sight_from(view, brain_id)
    for agent in record.hands:
        since = mission_end.working_since(record, view.of(Distillates).last_ended(brain_id, agent))
        marked = view.of(Claims).found_helpful(brain_id, agent, since)
        yield from ((agent, claim) for claim in marked if claim.open_to(sight))


def _nearby(claims: Claims, mission: Mission) -> list[Claim]:
    paths = mission.candidate.paths[:MAX_TAUGHT_PATHS] if mission.candidate else ()
    found = claims.postings(mission.brain_id, ClaimKind.PROCESS, facets(Subject(paths)), _PAGES)
    return [claims[name] for name in sorted({name for postings in found for name in postings.claim_ids})]
