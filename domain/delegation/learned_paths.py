"""What a graded delegation teaches later packets."""

from collections.abc import Sequence

from remit.domain.delegation.changes import ChangeStatus
from remit.domain.delegation.grades import OUT_OF_SCOPE, Caveat, Grade, Outcome, PathClass, Verdict
from remit.domain.limits import clip
from remit.domain.values import Value

# A sweeping change, such as a reformatting, says nothing of which files a task needs.
MAX_TAUGHT_PATHS = 50
PARTIAL_WEIGHT = 0.8
_DISCOUNTS = {Caveat.OUTCOME_UNVERIFIED: 0.7, Caveat.SIBLING_OVERLAP: 0.6, Caveat.ATTRIBUTION_UNCERTAIN: 0.6}
_LESSON_PATHS = 5
_LESSON_TASK_BYTES = 160


class Learned(Value, frozen=True):
    """What a debrief left for later packets."""

    claims: tuple[str, ...] = ()
    """The ids of the claims that the findings became."""
    lesson: str | None = None
    """The id of the claim that the unpredicted paths left."""
    taught: tuple[str, ...] = ()
    """Unpredicted paths and contacted dependents that the ranker will offer for a like task."""

    @property
    def claim_ids(self) -> tuple[str, ...]:
        return (*self.claims, self.lesson) if self.lesson else self.claims


def needed_paths(grade: Grade) -> tuple[str, ...]:
    """The files that the task turned out to need. Only what was touched is named, so nothing is ever punished."""
    if grade.verdict is Verdict.BREACH or not len(grade.paths) == grade.changed_count <= MAX_TAUGHT_PATHS:
        return ()
    forbidden = grade.conformance.ruled_out
    return tuple(p.path for p in grade.paths if p.status is not ChangeStatus.DELETED and p.path not in forbidden)


def missed_paths(grade: Grade) -> tuple[str, ...]:
    surprises = grade.classed(*OUT_OF_SCOPE)
    return tuple(path for path in needed_paths(grade) if path in surprises)


def weight_of(outcome: Outcome, caveats: Sequence[Caveat]) -> float:
    """How much a debrief teaches: nothing for a failure, and less for each doubt about the outcome or the diff."""
    weight = {Outcome.SUCCESS: 1.0, Outcome.PARTIAL: PARTIAL_WEIGHT, Outcome.FAILURE: 0.0}[outcome]
    for caveat in caveats:
        weight *= _DISCOUNTS.get(caveat, 1.0)
    return weight


def lesson_of(task: str, grade: Grade) -> str | None:
    """The lesson that unpredicted paths leave. It states only what was measured."""
    unpredicted = grade.classed(PathClass.UNPREDICTED)
    if not unpredicted:
        return None
    named = unpredicted[:_LESSON_PATHS]
    rest = grade.counts[PathClass.UNPREDICTED] - len(named)
    more = f" and {rest} more" if rest else ""
    work = "Failed work" if grade.outcome is Outcome.FAILURE else "Work"
    title = clip(task, _LESSON_TASK_BYTES)
    return f"{work} on “{title}” also changed {', '.join(named)}{more}, which its packet had not predicted."
