"""An attempt that an outage or a question interrupts, or that the owner stops.

An interrupted attempt ends, and another is queued to go on from it. So its mission holds no slot, is never taken for
silent, and needs nobody to start it again.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.attempts import events
from remit.domain.attempts.decide import end, recall
from remit.domain.attempts.events import AttemptEvent, Recall, Resumption, Role
from remit.domain.attempts.opinions import abstention
from remit.domain.attempts.state import Attempt, AttemptState, is_wanted, needs_work, open_question
from remit.domain.events import Event
from remit.domain.feedback import decide as feedback
from remit.domain.instants import Instant
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.runs.events import RunStatus
from remit.domain.runs.state import Run, RunEnding
from remit.domain.stamps import Stamp


def goes_on_later(attempt: Attempt, mission: Mission, ending: RunEnding) -> bool:
    """Whether the attempt was interrupted, and its mission still needs it."""
    is_needed = is_wanted(attempt, mission) and (attempt.order.role is Role.JUDGE or needs_work(mission))
    return attempt.running and is_needed and ending.status.is_resumable


def suspend(
    attempt: Attempt, run: Run, ending: RunEnding, resumes: Resumption, next_id: str, at: Instant
) -> list[AttemptEvent]:
    """End an interrupted attempt, and queue the next. After an outage that has only what this one left of its cap."""
    ids, order = (attempt.mission_id, attempt.brain_id, next_id), replace(attempt.order, resumes=resumes)
    asked = [events.QuestionAsked(*ids, ending.remark, at=at)] if ending.status is RunStatus.NEEDS_YOU else []
    order = order if asked else replace(order, cap_usd=run.budget.left)
    return [*end(attempt, None, at), events.AttemptQueued(*ids, order, attempt.host, at=at), *asked]


def answer(
    open_attempts: Sequence[Attempt], mission: Mission, text: str, shown: str | None, stamp: Stamp | None, at: Instant
) -> list[Event]:
    """Let the attempt that waits for an answer start. `shown` is the one whose question a page showed."""
    waiting = open_question(open_attempts, mission)
    if waiting is None or waiting.question is None:
        next_move = f"See `remit mission show {mission.mission_id}`."
        raise Refusal(Code.INVALID_TRANSITION, "That mission has no open question.", next_move, phase=mission.phase)
    if shown not in (None, waiting.attempt_id):
        raise Refusal(Code.STALE_SCOPE, "The agent has asked another question since.", "Read it, and answer again.")
    answered = events.QuestionAnswered(mission.mission_id, mission.brain_id, waiting.attempt_id, stamp, at=at)
    return [answered, feedback.answer(mission, waiting.question, text, at)]


def stop(attempt: Attempt | None, stamp: Stamp, at: Instant) -> list[AttemptEvent]:
    """Record that the owner stopped an attempt. A judge abstains, so that no sweep starts it again."""
    if attempt is None or attempt.state is AttemptState.ENDED:
        raise Refusal(Code.STALE_SCOPE, "That attempt has ended already.", "Reload the page.")
    order, ids = attempt.order, (attempt.mission_id, attempt.brain_id)
    stopped = events.AttemptStopped(*ids, attempt.attempt_id, stamp, at=at)
    if order.role is Role.GATE:
        return [stopped, *recall([attempt], Recall.STOPPED, at)]
    if order.role is not Role.JUDGE:
        return [stopped]
    opinion = abstention(order.commit or "", order.runner, "The owner stopped it.")
    return [stopped, events.CandidateJudged(*ids, opinion, at=at), events.AttemptEnded(*ids, attempt.attempt_id, at=at)]
