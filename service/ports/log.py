"""The one log, and the views of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

from remit.domain.chain import Entry, Head
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.log.events import Erased
from remit.domain.values import Value
from remit.projections.projection import P

T = TypeVar("T")
At = int | Instant | None
"""A position, a time, or None for the present."""


class View(Protocol):
    """The log at one position. Everything read from one view agrees."""

    @property
    def head(self) -> Head: ...

    @property
    def now(self) -> Instant:
        """The view's moment. It is never before the last event, even if the clock was set back."""

    @property
    def present(self) -> "View":
        """This view, or for one of the past, the log as it is today."""

    def of(self, kind: type[P]) -> P:
        """A projection, caught up to this view."""

    def events(self, stream: str) -> list[Event]:
        """One aggregate's history."""

    def event(self, position: int) -> Event: ...


class Transaction(View, Protocol):
    """A view that holds the write lock, so that what it has read stays true until it commits."""

    def append(self, *events: Event) -> None: ...

    def overwrite(self, payloads: Mapping[int, bytes], erased: Erased) -> None:
        """Replace the payloads at these positions, append the event that vouches for them, and drop all projections."""


class Drift(Value, frozen=True):
    """A stored row that differs from a fold from zero."""

    table: str
    key: str
    stored: str | None
    folded: str | None


class Log(Protocol):
    def read(self, at: At = None) -> AbstractContextManager[View]: ...

    def transaction(self, wait_s: float | None = None) -> AbstractContextManager[Transaction]:
        """All or nothing. Keep git, indexing and subprocesses outside it: every other writer waits.

        `wait_s` replaces the usual wait for the lock.
        """

    def transact(self, step: Callable[[Transaction], T]) -> T:
        """Run `step` in a transaction. A patient one that loses its connection runs it again, so it must only decide.

        It is for a worker's step that reads or writes what others share, such as a cap or a claim.
        """

    def patiently(self, give_up: Callable[[], bool] = ...) -> AbstractContextManager[None]:
        """Inside, reads and transactions wait out an outage of the server, and each is stored once."""

    def watch(self, question: Callable[[View], bool]) -> Callable[[], bool]:
        """Give a poll that asks `question` of the present. It never waits out an outage, during which it says no."""

    def entries(self, through: int | None = None, *, after: int = ...) -> Iterator[Entry]:
        """The log in order, in constant memory."""

    def latest(
        self,
        limit: int,
        through: int,
        topic: str | None = None,
        stream: str | None = None,
        *,
        after: int = ...,
        holding: Sequence[str] = (),
    ) -> list[Entry]:
        """The last entries that match, oldest first. A family such as `mission` matches all of its topics.

        `holding` lets the database pass over payloads that lack one of these texts in any letter case. It may give some
        that do, so the caller still checks each.
        """

    def restore(self, entries: Iterable[Entry]) -> None:
        """Fill the empty log that the environment names, all or nothing. The home uses that one from then on."""

    def catch_up(self, *, from_zero: bool = False) -> Sequence[str]:
        """Bring every stored projection to the head while writers go on, and name them."""

    def drift(self) -> list[Drift]: ...

    def scrub(self) -> list[str]:
        """Drop what the database still keeps of erased payloads, and say where it could not."""
