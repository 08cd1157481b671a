"""Leaving feedback on a mission's branch. Append what these return, and the next agent there hears it."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.feedback.events import FeedbackKind, FeedbackLeft
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS, GateRun
from remit.domain.instants import Instant
from remit.domain.limits import first_within
from remit.domain.missions.state import Mission

MAX_PATHS_BYTES = 4_000


def red_gate(
    mission: Mission, commit: str, run: GateRun, at: Instant, *, target: str | None = None, by: str | None = None
) -> FeedbackLeft:
    """Say that the gate is red on the branch's `commit` or, with a `target`, on that commit merged into it."""
    left, tail = _left(mission, FeedbackKind.RED_GATE, at), run.output_tail[-REFUSAL_TAIL_CHARACTERS:]
    return replace(left, commit=commit, target=target, command=run.command, output_tail=tail, by=by)


def conflict(mission: Mission, commit: str, target: str, paths: Iterable[str], at: Instant) -> FeedbackLeft:
    """Say that the branch's `commit` conflicts with `target` in these files."""
    listed = first_within(paths, MAX_PATHS_BYTES)
    return replace(_left(mission, FeedbackKind.CONFLICT, at), commit=commit, target=target, paths=listed)


def answer(mission: Mission, text: str, at: Instant) -> FeedbackLeft:
    """Pass on the owner's answer to an agent's question. `text` has been admitted."""
    return replace(_left(mission, FeedbackKind.ANSWER, at), text=text)


def _left(mission: Mission, kind: FeedbackKind, at: Instant) -> FeedbackLeft:
    return FeedbackLeft(mission.mission_id, mission.brain_id, mission.branch, kind, at=at)
