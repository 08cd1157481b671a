"""An attempt's state, and whether its mission is due one or held back."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import takewhile

from msgspec.structs import replace

from remit.domain.attempts.events import (
    AttemptClaimed,
    AttemptEnded,
    AttemptQueued,
    AttemptRecalled,
    GateOutcome,
    Hold,
    MissionHeld,
    Order,
    OutcomeCollected,
    QuestionAnswered,
    QuestionAsked,
    Recall,
    Resumption,
    Role,
)
from remit.domain.events import Event
from remit.domain.instants import HOUR, Instant
from remit.domain.missions.events import LetterPosted, MissionOpened, Opener, is_sent_back
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.processes import Process
from remit.domain.values import Value

RECHECK_S = HOUR
"""A gate can be mended from outside the tree, so the sweep forgets a failed check after this long."""


class AttemptState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    ENDED = "ended"


class Attempt(Value, frozen=True):
    attempt_id: str
    mission_id: str
    brain_id: str
    order: Order
    host: str
    queued_at: Instant
    state: AttemptState = AttemptState.QUEUED
    process: Process | None = None
    ended_at: Instant | None = None
    kept_worktree: str | None = None
    recalled: Recall | None = None
    question: str | None = None
    """It does not start until the owner has answered this."""
    outcome: GateOutcome | None = None
    collected: bool = False
    """A caller has been told its outcome."""

    @property
    def running(self) -> bool:
        return self.state is AttemptState.RUNNING

    @property
    def gives_way(self) -> bool:
        """Whether it only waits to go on after an interruption, so that the owner may spawn another in its place."""
        return self.state is AttemptState.QUEUED and self.order.resumes is not None and self.question is None


class Held(Value, frozen=True):
    """The last reason why a mission could not be started."""

    mission_id: str
    hold: Hold
    at: Instant


class Due(Value, frozen=True):
    """A mission that the sweep should start: a charter, the retry of one, or a runner's work that is to go on."""

    mission_id: str
    position: int
    sent_back: bool
    resumes: Resumption | None = None

    @property
    def goes_on(self) -> bool:
        """Whether a runner has worked on it before."""
        return self.sent_back or self.resumes is not None


AttemptChange = (
    AttemptQueued
    | AttemptClaimed
    | AttemptRecalled
    | QuestionAsked
    | QuestionAnswered
    | AttemptEnded
    | OutcomeCollected
)


def evolve(attempt: Attempt | None, event: AttemptChange) -> Attempt:
    if isinstance(event, AttemptQueued):
        return Attempt(event.attempt_id, event.mission_id, event.brain_id, event.order, event.host, event.at)
    assert attempt is not None
    if isinstance(event, QuestionAsked | QuestionAnswered):
        return replace(attempt, question=event.text if isinstance(event, QuestionAsked) else None)
    if isinstance(event, AttemptRecalled):
        return replace(attempt, recalled=event.recall)
    if isinstance(event, AttemptClaimed):
        return replace(attempt, state=AttemptState.RUNNING, process=event.process)
    if isinstance(event, OutcomeCollected):
        return replace(attempt, collected=True)
    ended = replace(attempt, state=AttemptState.ENDED, ended_at=event.at)
    return replace(ended, kept_worktree=event.kept_worktree, outcome=event.outcome)


def evolve_held(held: Held | None, event: Event) -> Held | None:
    """A hold stands until an attempt is claimed or the mission moves on."""
    if isinstance(event, MissionHeld):
        return Held(event.mission_id, event.hold, event.at)
    return None if isinstance(event, AttemptClaimed) or _moves_on(event) else held


def evolve_due(due: Due | None, event: Event, position: int, *, had_builder: bool) -> Due | None:
    """A mission is due until it moves on, and again when a runner's work is sent back or could not be resumed."""
    if isinstance(event, MissionOpened) and (event.origin is Opener.IMMUNE or event.report_id):
        return Due(event.mission_id, position, sent_back=False)
    if is_sent_back(event) and had_builder:
        return Due(event.mission_id, position, sent_back=True)
    if isinstance(event, MissionHeld) and event.resumes:
        return Due(event.mission_id, position, sent_back=False, resumes=event.resumes)
    return None if _moves_on(event) else due


def is_wanted(attempt: Attempt, mission: Mission) -> bool:
    """Whether the mission still needs the attempt. It can move on while its attempt waits or works."""
    if attempt.brain_id != mission.brain_id:  # The mission has followed its clone out of this repository.
        return False
    if attempt.recalled:
        return False
    if attempt.order.role is Role.GATE:
        return not mission.phase.final
    if attempt.order.role is not Role.JUDGE:
        return not mission.phase.final if attempt.running else needs_work(mission)
    candidate = mission.candidate if mission.phase is Phase.MERGE_WAIT else None
    return candidate is not None and candidate.commit == attempt.order.commit


def may_go_on(attempt: Attempt, mission: Mission) -> bool:
    """Whether a worker should go on: its attempt was not taken for dead, and is still wanted."""
    return attempt.running and is_wanted(attempt, mission)


def is_busy(open_attempts: Iterable[Attempt], mission: Mission) -> bool:
    """Whether one of the mission's open attempts is running, or will run."""
    return any(each.running or is_wanted(each, mission) for each in open_attempts)


def open_gates(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Pick the gates that wait or run, and are still meant to."""
    gates = (each for each in attempts if each.order.role is Role.GATE)
    return [each for each in gates if each.state is not AttemptState.ENDED and not each.recalled]


def open_question(open_attempts: Iterable[Attempt], mission: Mission) -> Attempt | None:
    """The attempt that waits for the owner's answer, if its mission still needs it."""
    return next((each for each in open_attempts if each.question and is_wanted(each, mission)), None)


def resumption_of(attempt: Attempt, of_mission: Sequence[Attempt]) -> Resumption | None:
    """What a builder goes on from. It inherits that from one that never started, and whose place it took.

    One that was recalled may have finished its work already.
    """
    earlier = [each for each in of_mission if each.attempt_id != attempt.attempt_id and each.order.role is Role.BUILD]
    replaced = takewhile(lambda each: each.process is None, reversed(earlier))
    inherited = next((each.order.resumes for each in (attempt, *replaced) if each.order.resumes), None)
    last = next((each for each in reversed(earlier) if each.process), None)
    return inherited or (Resumption() if last and last.recalled else None)


def needs_work(mission: Mission) -> bool:
    """Whether the mission has neither ended nor a candidate that waits."""
    return not mission.phase.final and mission.phase is not Phase.MERGE_WAIT


def is_unstarted(mission: Mission, running: Sequence[Attempt]) -> bool:
    """Whether no work has begun on the mission. An attempt that only waits in the queue is none."""
    return mission.phase is Phase.JUDGING and not (mission.branch or running)


def branch_of(mission_id: str) -> str:
    return f"remit/{mission_id}"


def _moves_on(event: Event) -> bool:
    return isinstance(event, LetterPosted) and event.letter.phase is not Phase.JUDGING
