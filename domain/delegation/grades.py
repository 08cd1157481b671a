"""What a debrief saw, and the grade that it came to."""

from enum import StrEnum

from msgspec import field

from remit.domain.delegation.changes import Change, ChangeStatus
from remit.domain.values import Checked, Value, checked


class Outcome(StrEnum):
    """How a piece of work ended."""

    SUCCESS = "success"
    FAILURE = "failure"
    PARTIAL = "partial"


class PathClass(StrEnum):
    """Where a changed path stands against its packet."""

    BREACH = "breach"
    EXPECTED_CHANGE = "expected_change"
    IN_SCOPE = "in_scope"
    DEPENDENT_CONTACT = "dependent_contact"
    UNPREDICTED = "unpredicted"


OUT_OF_SCOPE = (PathClass.UNPREDICTED, PathClass.DEPENDENT_CONTACT)
"""The classes of the paths that were neither fenced nor allowed."""


class Verdict(StrEnum):
    """The worst class of any changed path, or `stayed` if the packet allowed for them all."""

    BREACH = "breach"
    UNPREDICTED = "unpredicted"
    STAYED = "stayed"


class Caveat(StrEnum):
    """A reason to trust a grade less, or to look at it."""

    OUTCOME_UNSTATED = "outcome_unstated"
    OUTCOME_UNVERIFIED = "outcome_unverified"
    CLAIM_CONTRADICTED = "claim_contradicted"
    EMPTY_DIFF = "empty_diff"
    GRAPH_DRIFTED = "graph_drifted"
    SIBLING_OVERLAP = "sibling_overlap"
    ATTRIBUTION_UNCERTAIN = "attribution_uncertain"
    EXPIRED = "expired"
    WROTE_OUTSIDE_WORKTREE = "wrote_outside_worktree"
    TASK_HIDDEN = "task_hidden"


class Source(StrEnum):
    """Where the changed paths came from."""

    WORKTREE = "worktree"
    DIFF = "diff"
    TOUCHED = "touched"


class Check(Checked, frozen=True):
    """One run of a command that proves a change: `--verify`, or a gate."""

    command: str
    exit_status: int
    output_hash: str | None = None
    output_tail: str = ""


class Seen(Checked, frozen=True):
    """Every fact that a grade rests on, beside the packet."""

    changes: tuple[Change, ...]
    claimed: Outcome | None = None
    """None if nobody stated an outcome."""
    source: Source = Source.DIFF
    evidence: str | None = None
    checks: tuple[Check, ...] = ()
    worktree: str | None = None
    head: str | None = None
    uncharged: tuple[str, ...] = ()
    """Changed paths that only other agents were seen to edit, or whose author is unknown."""
    drifted: tuple[str, ...] = ()
    """The first of the paths, other than the agent's, that are not as the packet saw them."""
    siblings: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    expired: bool = False
    set_aside: tuple[str, ...] = ()
    """Changed paths that are only in a stash, or in a commit that the worktree's head has left."""
    written_outside: tuple[str, ...] = ()
    """Changed paths that an agent with its own worktree wrote in the primary checkout, or in its parent's."""
    read_only: bool = False
    """Whether the agent was told only to read."""
    unlisted: dict[PathClass, int] = field(default_factory=dict)
    """How many more paths of each class changed, for which the event had no room."""
    task_hidden: bool = False
    """Whether the packet was mapped from other words than the agent's task, which its program hid."""
    places_changed: tuple[bool | None, ...] = ()
    """For each of the packet's places, whether the agent changed its lines; None where that could not be told."""

    @property
    def failed_checks(self) -> list[Check]:
        """The commands that stand as failed. Only the latest run of each counts, since work can be mended."""
        return [check for check in {each.command: each for each in self.checks}.values() if check.exit_status]


class GradedPath(Value, frozen=True):
    path: str
    status: ChangeStatus
    path_class: PathClass = field(name="class")
    rule: str | None
    """The field of the packet that classed it; None if none did."""
    pattern: str | None


class Conformance(Value, frozen=True):
    """How the agent did against the map."""

    verdict: Verdict
    breached: tuple[str, ...]
    outside_scope: tuple[str, ...]
    ruled_out: tuple[str, ...]
    """Touched although the task's words seemed to forbid it."""


class Offer(Value, frozen=True):
    """An anchor, and what became of it."""

    path: str
    probability: float | None
    touched: bool


class PlaceOffer(Value, frozen=True):
    """A place, and what became of it."""

    path: str
    name: str
    line: int
    probability: float
    touched: bool | None
    """None if its file changed, and it is not known where."""


class MapGrade(Value, frozen=True):
    """How the map did against reality."""

    anchors: tuple[Offer, ...]
    anchor_precision: float | None
    recall: float | None
    """The share of touched paths that the packet had named, as an anchor, expected change or dependent."""
    missed: tuple[str, ...]
    expected_untouched: tuple[str, ...]
    places: tuple[PlaceOffer, ...] = ()
    in_places: bool | None = None
    """Whether the change fell in any place. None if none was offered, nothing changed, or it cannot be told."""


class Grade(Checked, frozen=True):
    """The class of each changed path, and the verdict, outcome and caveats of the whole change."""

    outcome: Outcome
    verdict: Verdict
    paths: tuple[GradedPath, ...]
    counts: dict[PathClass, int]
    conformance: Conformance
    map_grade: MapGrade
    caveats: tuple[Caveat, ...]

    @property
    def changed_count(self) -> int:
        """How many paths changed, listed or not."""
        return sum(self.counts.values())

    def classed(self, *classes: PathClass) -> tuple[str, ...]:
        """The paths of these classes."""
        wanted = [checked(path_class, PathClass) for path_class in classes]
        return tuple(graded.path for graded in self.paths if graded.path_class in wanted)
