"""Leaving feedback on a mission's branch, and telling it to the next agent there."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.feedback.events import (
    FeedbackDelivered,
    FeedbackEvent,
    FeedbackKind,
    FeedbackLeft,
    FeedbackOutdated,
)
from remit.domain.feedback.messages import MIN_TOKENS, message
from remit.domain.feedback.state import is_outdated
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS, GateResult, GateRun
from remit.domain.instants import Instant
from remit.domain.limits import first_within, json_tokens
from remit.domain.missions.state import Mission
from remit.domain.values import Value

MAX_PATHS_BYTES = 4_000


class Telling(Value, frozen=True):
    """What an agent hears, and the events that see to it that no agent hears it again."""

    messages: list[str]
    events: list[FeedbackEvent]


def red_gate(
    mission: Mission, commit: str, run: GateRun, at: Instant, *, target: str | None = None, by: str | None = None
) -> FeedbackLeft:
    """Say that the gate is red on the branch's `commit` or, with a `target`, on that commit merged into it."""
    left, tail = _left(mission, FeedbackKind.RED_GATE, at), run.output_tail[-REFUSAL_TAIL_CHARACTERS:]
    left = replace(left, on_target=mission.copies_edits)
    return replace(left, commit=commit, target=target, command=run.command, output_tail=tail, by=by)


def conflict(mission: Mission, commit: str, target: str, paths: Iterable[str], at: Instant) -> FeedbackLeft:
    """Say that the branch's `commit` conflicts with `target` in these files."""
    listed = first_within(paths, MAX_PATHS_BYTES)
    return replace(_left(mission, FeedbackKind.CONFLICT, at), commit=commit, target=target, paths=listed)


def answer(mission: Mission, question: str, text: str, at: Instant) -> FeedbackLeft:
    """Pass on the owner's answer to an agent's question. `text` has been admitted."""
    return replace(_left(mission, FeedbackKind.ANSWER, at), question=question, text=text)


def after_gate(
    mission: Mission, unheard: Iterable[FeedbackLeft], run: GateRun, by: str | None, at: Instant
) -> list[FeedbackEvent]:
    """Leave a red gate on the branch. A green one outdates all that was about other commits, and its own red runs."""
    if run.result is not GateResult.GREEN:
        return [red_gate(mission, run.commit, run, at, by=by)] if run.result is GateResult.RED else []

    def is_past(left: FeedbackLeft) -> bool:
        was_red_alone = left.kind is FeedbackKind.RED_GATE and left.target is None
        return was_red_alone or not left.holds_at(run.commit) or is_outdated(left, mission)

    return [outdated(left, at) for left in unheard if is_past(left)]


def tell(
    unheard: Iterable[tuple[FeedbackLeft, Mission]], agent: str | None, tip: str | None, room: int, at: Instant
) -> Telling:
    """Tell an agent at `tip` what is news to it, within `room` tokens. What finds no room waits for its next step."""
    told = Telling([], [])
    for left, mission in unheard:
        if is_outdated(left, mission):
            told.events.append(outdated(left, at))
        elif left.is_news_to(agent, tip):
            text = message(left, tip, None if told.messages else room)
            if room >= MIN_TOKENS and json_tokens(text) <= room:
                told.messages.append(text)
                told.events.append(delivered(left, agent, at))
                room -= json_tokens(text)
    return told


def delivered(left: FeedbackLeft, agent: str | None, at: Instant) -> FeedbackDelivered:
    return FeedbackDelivered(left.mission_id, left.brain_id, left.branch, left.kind, agent, at=at)


def outdated(left: FeedbackLeft, at: Instant) -> FeedbackOutdated:
    return FeedbackOutdated(left.mission_id, left.brain_id, left.branch, left.kind, at=at)


def _left(mission: Mission, kind: FeedbackKind, at: Instant) -> FeedbackLeft:
    return FeedbackLeft(mission.mission_id, mission.brain_id, mission.branch, kind, at=at)
