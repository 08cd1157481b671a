"""What the use cases ask of the code map."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.ranking.history import Commit, History
from remit.domain.ranking.survey import Query, Survey
from remit.domain.ranking.tree import Tree
from remit.domain.values import Value

T = TypeVar("T")

Progress = Callable[[int, int], None]
"""Told how much is done, and how much there is."""


def silently(done: int, total: int) -> None:
    """The progress of work that nobody is watching."""


class Ingested(Value, frozen=True):
    files: int
    parsed: int
    """The files in a language whose definitions and imports are read."""
    read: int
    """The files that were not in the cache."""
    commits: int
    fingerprint: str


class CodeMap(Protocol):
    def survey(self, checkout: Checkout, snapshot: Snapshot, query: Query) -> Survey:
        """Answer a query, or refuse with `needs_ingest`, `seeds_unresolvable`, `unscopable` or `too_large`."""

    def is_warm(self, checkout: Checkout) -> bool:
        """Whether this clone has been read before, so that a survey has only its changes to read."""

    def ingest(self, checkout: Checkout, snapshot: Snapshot, progress: Progress = silently) -> Ingested: ...

    def consult(self, checkout: Checkout, snapshot: Snapshot, question: Callable[[Tree, History], T]) -> T:
        """Ask about any state, such as a past commit. If the cache proves damaged, the question is asked again."""

    def commits(self, checkout: Checkout, head: str, count: int) -> list[Commit]:
        """The newest commits that are not merges: newest first, and never one before its descendant."""
