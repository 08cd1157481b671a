"""What a parent is told of its sub-agent's grade."""

from collections.abc import Sequence

from remit.domain.delegation.grades import Caveat, Grade, Outcome, PathClass, Seen
from remit.domain.delegation.grading import meaning_of
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.sessions.events import Spawned
from remit.domain.sessions.steps import NoticeLeft

SHOWN_PATHS = 5


def report_grade(asked: Spawned, delegation_id: str, grade: Grade, seen: Seen, at: Instant) -> list[NoticeLeft]:
    """Leave the parent a notice of a bad grade. Work that went as the packet expected is not worth its attention."""
    faults = []
    if breached := grade.classed(PathClass.BREACH):
        faults.append(f"It changed fenced paths: {_listed(breached)}.")
    if unpredicted := grade.classed(PathClass.UNPREDICTED):
        faults.append(f"It changed paths that its packet did not predict: {_listed(unpredicted)}.")
    if grade.outcome is Outcome.FAILURE:
        faults.append("Its outcome is failure.")
    if grade.outcome is Outcome.SUCCESS and Caveat.EMPTY_DIFF in grade.caveats:
        faults.append(f"It claims success, but {meaning_of(Caveat.EMPTY_DIFF, seen)}.")
    opening = f"Remit graded your sub-agent's work on {asked.title!r} ({delegation_id}): {grade.verdict}."
    text = " ".join([opening, *faults, f"Check it before you build on it; `remit replay {delegation_id}` shows why."])
    return [NoticeLeft(asked.brain_id, asked.parent, text, at=at)] if faults else []


def _listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - SHOWN_PATHS} more" if len(paths) > SHOWN_PATHS else ""
    return ", ".join(clip(path, 200) for path in paths[:SHOWN_PATHS]) + more
