"""What later became of a piece of work, by the mission that carried it."""

from collections.abc import Sequence

from remit.domain.activity.pieces import Piece
from remit.domain.events import Event
from remit.domain.gates import GateResult
from remit.domain.instants import is_earlier
from remit.domain.missions.derived_state import MissionState
from remit.domain.missions.events import GateRan, is_sent_back
from remit.domain.missions.letters import Reason
from remit.domain.missions.state import Mission
from remit.domain.values import Value

SENT_BACK, REJECTED = "sent_back", "rejected"


class PieceFate(Value, frozen=True):
    mission_id: str
    state: str
    """The mission's state, or that the owner sent it back or rejected it."""
    gate: GateResult | None
    """The last verdict while the work went on, or else the first after it."""
    sent_back: bool
    """The owner returned it after this work, whatever came of it then."""


def carrier(piece: Piece, near: Sequence[Mission]) -> Mission | None:
    """Choose among the missions of its branch, or its agent's on the target: the first that has its edits."""
    began = piece.changed_at or piece.started_at
    open_then = (each for each in near if not each.phase.final or each.updated_at >= began)
    return next((each for each in open_then if _may_hold(each, piece)), None)


def _may_hold(mission: Mission, piece: Piece) -> bool:
    """Edits that came after all of a mission's commits are not what was merged or landed."""
    is_elsewhere = mission.branch not in (None, piece.branch)  # It was made of edits that were left on the target.
    if is_elsewhere and mission.candidate and piece.files and set(mission.candidate.paths).isdisjoint(piece.files):
        return False
    if not (mission.is_merged or mission.phase.final):
        return mission.branch is not None or _has_commit_of(mission, piece)
    return _has_commit_of(mission, piece)


def _has_commit_of(mission: Mission, piece: Piece) -> bool:
    committed_at = mission.work.committed_at if mission.work else None
    last = committed_at or (mission.candidate.started_at if mission.candidate else None)
    return last is not None and not is_earlier(last, piece.changed_at or piece.started_at)


def fate_of(piece: Piece, mission: Mission, state: MissionState, history: Sequence[Event]) -> PieceFate:
    later = [event for event in history if event.at >= (piece.changed_at or piece.started_at)]
    gates = [event for event in later if isinstance(event, GateRan) and event.run.result.is_verdict]
    gate = next((each for each in reversed(gates) if each.at <= piece.last_at), gates[0] if gates else None)
    sent_back = any(map(is_sent_back, later))
    word: str = state.value
    if mission.reason is Reason.REJECTED:
        word = REJECTED
    elif sent_back and mission.was_sent_back and state is not MissionState.MERGED:
        word = SENT_BACK
    return PieceFate(mission.mission_id, word, gate.run.result if gate else None, sent_back)
