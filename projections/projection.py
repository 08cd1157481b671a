"""A read model as one pure fold. The live view, a rebuild, a view of the past and library use all run it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, TypeVar

from remit.domain.events import Event
from remit.domain.refusals import Code, Refusal
from remit.domain.values import checked, each
from remit.projections.rows import Rows, Stored, Table


class Projection(ABC):
    """The base of a read model. A subclass names the events that it `folds`, declares its tables, and has `apply`."""

    version: ClassVar[int] = 1
    """Raised when the fold or a row changes; the stored rows are then made anew."""
    folds: ClassVar[tuple[type[Event], ...]]
    window_s: ClassVar[int | None] = None
    """If set, no older event matters, so a view of the past folds only this many seconds."""
    _declared: ClassVar[dict[str, Table[Any]]] = {}

    def __init_subclass__(cls) -> None:
        own = {name: member for name, member in vars(cls).items() if isinstance(member, Table)}
        cls._declared = cls._declared | own

    def __init__(self, stored: Stored | None = None) -> None:
        self.tables: list[Rows[Any]] = []
        for attribute, table in self._declared.items():
            self.tables.append(rows := Rows(table, stored))
            setattr(self, attribute, rows)

    @abstractmethod
    def apply(self, event: Any, position: int) -> None:
        """Fold in one event of a kind in `folds`."""


P = TypeVar("P", bound=Projection)


def fold(kind: type[P], events: Iterable[Event]) -> P:
    """Fold a whole log, from its first event, into a projection in memory."""
    if not (isinstance(kind, type) and issubclass(kind, Projection) and hasattr(kind, "folds")):
        message = f"{kind!r} is not a subclass of Projection with `folds`."
        raise Refusal(Code.INVALID_INPUT, message, "Give the class itself, and then the events.")
    projection = kind()
    for position, event in enumerate(each(events, Event), 1):
        if isinstance(event, kind.folds):
            projection.apply(checked(event, type(event)), position)
    return projection
