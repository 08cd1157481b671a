"""What a mission's card says of its last gate."""

from remit.domain.attempts.events import Hold
from remit.domain.attempts.state import Attempt, AttemptState, is_wanted
from remit.domain.instants import Instant
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code
from remit.domain.values import Value


class GateProgress(Value, frozen=True):
    commit: str | None
    state: AttemptState
    since: Instant
    refusal: Hold | None = None
    """Why one that has ended made no candidate."""


def progress_of(last: Attempt, mission: Mission, *, is_dead: bool) -> GateProgress | None:
    """Show a gate while it waits or runs. A refusal then stays for as long as its commit is the newest, and ungated."""
    commit = last.order.commit
    if last.state is not AttemptState.ENDED:
        return GateProgress(commit, last.state, last.queued_at) if is_wanted(last, mission) and not is_dead else None
    refusal = last.outcome.refusal if last.outcome else None
    if refusal is None or mission.phase.final or mission.is_merged:
        return None
    is_newest = mission.work is None or mission.work.commit == commit
    stands = not mission.offers(commit) and (is_newest or refusal.code is Code.STALE_SCOPE)
    return GateProgress(commit, last.state, last.ended_at or last.queued_at, refusal) if stands else None
