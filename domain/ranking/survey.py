"""The question that a task puts to the code map, and its answer."""

from enum import StrEnum

from remit.domain.values import Value

MAX_ANCHORS = 8
MAX_PLACES = 8
MAX_DEPENDENTS = 20


class Symbol(Value, frozen=True):
    name: str
    kind: str
    line: int


class Anchor(Value, frozen=True):
    """A file that the task is likely to change, and why."""

    path: str
    probability: float | None
    why: tuple[str, ...]
    symbols: tuple[Symbol, ...] = ()


class Place(Value, frozen=True):
    """A function or method that the task is likely to change."""

    path: str
    name: str
    """With what it is defined in, as in `Cart.total`."""
    line: int
    end_line: int
    probability: float


class PastCommit(Value, frozen=True):
    """An earlier commit that is like the task."""

    commit: str
    title: str
    """The first line of its message."""


class Companion(Value, frozen=True):
    """A file that changes here nearly always need, such as a changelog."""

    path: str
    reason: str


class Sufficiency(StrEnum):
    GATHERING = "gathering"
    SUFFICIENT = "sufficient"
    SATURATED = "saturated"


class Parameters(Value, frozen=True):
    """The ranker's weights and thresholds. A packet records the ones that it was ranked with."""

    name: str
    weights: dict[str, float]
    thresholds: dict[str, float]


class Precedent(Value, frozen=True):
    """What one graded delegation teaches: this task needed these files."""

    task: str
    paths: tuple[str, ...]
    missed: tuple[str, ...]
    """Those of `paths` that its packet had not predicted."""
    weight: float
    """1 for a verified outcome; less for an unverified or overlapped one."""


class Query(Value, frozen=True):
    task: str
    seeds: tuple[str, ...] = ()
    scope: tuple[str, ...] = ()
    """Path patterns. If there are any, `expected_change` stays inside them."""
    fences: tuple[str, ...] = ()
    precedents: tuple[Precedent, ...] = ()
    parameters: Parameters | None = None
    """None for the shipped ones."""


class Survey(Value, frozen=True):
    """What the code map can say about one task."""

    anchors: tuple[Anchor, ...]
    places: tuple[Place, ...]
    expected_change: tuple[str, ...]
    dependents: tuple[str, ...]
    tests: tuple[str, ...]
    """Test files that cover the expected changes."""
    forbidden: tuple[str, ...]
    """Paths and folders that the task's own words rule out. They are never offered."""
    sufficiency: Sufficiency
    gaps: tuple[str, ...]
    """Plain sentences on what could not be determined."""
    fingerprint: str
    """Names the content that was ranked: equal trees have equal fingerprints."""
    parameters: Parameters
    similar_commits: tuple[PastCommit, ...] = ()
    companions: tuple[Companion, ...] = ()
