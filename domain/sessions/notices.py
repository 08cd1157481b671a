"""What a hooked agent is told between its own steps."""

from collections.abc import Sequence

from remit.domain.delegation.grades import Caveat, Grade, Outcome, PathClass
from remit.domain.limits import clip

SHOWN_PATHS = 5
LATE_PACKET = "This packet belongs to your task. It was not ready when you were started."


def bad_news(delegation_id: str, title: str, grade: Grade) -> str | None:
    """Nothing for work that went as the packet expected, which is not worth the parent's attention."""
    faults = []
    if breached := grade.classed(PathClass.BREACH):
        faults.append(f"It changed fenced paths: {_listed(breached)}.")
    if unpredicted := grade.classed(PathClass.UNPREDICTED):
        faults.append(f"It changed paths that its packet did not predict: {_listed(unpredicted)}.")
    if grade.outcome is Outcome.FAILURE:
        faults.append("Its outcome is failure.")
    if grade.outcome is Outcome.SUCCESS and Caveat.EMPTY_DIFF in grade.caveats:
        faults.append("It claims success, and changed nothing.")
    if not faults:
        return None
    opening = f"Remit graded your sub-agent's work on {title!r} ({delegation_id}): {grade.verdict}."
    return " ".join([opening, *faults, f"Check it before you build on it; `remit replay {delegation_id}` shows why."])


def _listed(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - SHOWN_PATHS} more" if len(paths) > SHOWN_PATHS else ""
    return ", ".join(clip(path, 200) for path in paths[:SHOWN_PATHS]) + more
