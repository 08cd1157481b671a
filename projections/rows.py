"""The rows of a read model, the same in memory as over SQL."""

from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from heapq import merge
from itertools import islice
from typing import Any, Generic, Protocol, Self, TypeVar, overload

from remit.domain.refusals import Code, Refusal

Row = TypeVar("Row")

LAST = "\U0010ffff"
"""Sorts after every key."""
MAX_PART = 160
"""Characters in one part of a key. PostgreSQL indexes no more than 2,700 bytes, and stores no NUL."""
_FIRST_READ = 32


def key(*parts: object) -> str:
    """A key of several parts. A number is padded, so that it sorts as a number, and a long text is cut to a digest."""
    text = ""
    for part in parts:
        text += f"{part:012d}\t" if isinstance(part, int) else f"{part}\t"
    return text if len(text) <= MAX_PART and "\0" not in text else "\t".join(map(_storable, text.split("\t")))


def _storable(part: str) -> str:
    if len(part) <= MAX_PART and "\0" not in part:
        return part
    return part[: MAX_PART - 32].replace("\0", "") + sha256(part.encode()).hexdigest()[:32]


def damaged(table: str, row_key: str) -> Refusal:
    message = f"The stored projection {table} is damaged. The log itself is not affected."
    return Refusal(Code.PROJECTION_DAMAGED, message, "Run `remit log rebuild`.", table=table, key=row_key)


def _never_put(table: str, row_key: str) -> Refusal:
    message = f"The log lacks the event that makes the row {row_key!r} of {table}."
    return Refusal(Code.LOG_DAMAGED, message, "Run `remit log verify`.", table=table, key=row_key)


class Stored(Protocol):
    """Rows that an earlier fold left in a database."""

    def get(self, table: "Table[Row]", row_key: str) -> Row | None: ...

    def range(
        self, table: "Table[Row]", start: str, stop: str, reverse: bool, limit: int | None
    ) -> Iterable[tuple[str, str, Row]]:
        """The order, key and row of each row with `start <= order < stop`."""
        ...


class Table(Generic[Row]):
    """Declares one kind of row in a projection. Ranges run over `order`, which by default is the row's key."""

    def __init__(self, row: type[Row], order: Callable[[Row], str] | None = None) -> None:
        self.row = row
        self._order = order

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.name = f"{owner.__name__}.{attribute}"

    @overload
    def __get__(self, projection: None, owner: type) -> Self: ...
    @overload
    def __get__(self, projection: object, owner: type) -> "Rows[Row]": ...
    def __get__(self, projection: object, owner: type) -> Any:
        """Only for type checkers: each projection covers its tables with their `Rows`."""
        return self

    def order(self, row_key: str, row: Row) -> str:
        return self._order(row) if self._order else row_key


class Rows(Generic[Row]):
    """A write-back cache over stored rows. With nothing stored beneath it, it is the whole table."""

    def __init__(self, table: Table[Row], stored: Stored | None) -> None:
        self.table = table
        self.stored = stored
        self.changed: dict[str, Row | None] = {}

    def get(self, row_key: str) -> Row | None:
        if row_key in self.changed:
            return self.changed[row_key]
        return self.stored.get(self.table, row_key) if self.stored else None

    def __getitem__(self, row_key: str) -> Row:
        """A row that an earlier event must have put."""
        row = self.get(row_key)
        if row is None:
            raise (damaged if self.stored else _never_put)(self.table.name, row_key)
        return row

    def put(self, row_key: str, row: Row) -> None:
        self.changed[row_key] = row

    def delete(self, row_key: str) -> None:
        if self.stored:
            self.changed[row_key] = None
        else:
            self.changed.pop(row_key, None)

    def put_or_delete(self, row_key: str, row: Row | None) -> None:
        """Store what an `evolve` returned, where None means that the row is gone."""
        if row is None:
            self.delete(row_key)
        else:
            self.put(row_key, row)

    def range(self, start: str = "", stop: str = LAST, *, reverse: bool = False, limit: int | None = None) -> list[Row]:
        """Rows with `start <= order < stop`. It is for reading: a fold that ranges would be quadratic."""
        if self.stored and not self.changed:
            return [row for _, _, row in self.stored.range(self.table, start, stop, reverse, limit)]
        ordered = ((self.table.order(k, row), k, row) for k, row in self.changed.items() if row is not None)
        found: Iterable[tuple[str, str, Row]] = sorted(
            (item for item in ordered if start <= item[0] < stop), key=_place, reverse=reverse
        )
        if self.stored:
            enough = None if limit is None else limit + len(self.changed)
            kept = self.stored.range(self.table, start, stop, reverse, enough)
            found = merge(found, (item for item in kept if item[1] not in self.changed), key=_place, reverse=reverse)
        return [row for _, _, row in islice(found, limit)]

    def under(self, prefix: str, *, reverse: bool = False, limit: int | None = None) -> list[Row]:
        """Rows whose order starts with `prefix`."""
        return self.range(prefix, prefix + LAST, reverse=reverse, limit=limit)

    def descending(self, prefix: str) -> Iterator[Row]:
        """Rows whose order starts with `prefix`, the last first. It reads about as many as are taken from it."""
        given, limit = 0, _FIRST_READ
        while found := self.under(prefix, reverse=True, limit=limit)[given:]:
            yield from found
            given, limit = limit, 4 * limit

    def around(self, prefix: str, moment: str) -> list[Row]:
        """Of the rows that are ordered by `prefix` and then by time, the last before a moment and the next."""
        middle = prefix + key(moment)
        return self.range(prefix, middle, reverse=True, limit=1) + self.range(middle, prefix + LAST, limit=1)


def add(counts: Rows[int], row_key: str, amount: int = 1) -> None:
    """Keep a count in a table of numbers. A count of zero has no row."""
    counts.put_or_delete(row_key, (counts.get(row_key) or 0) + amount or None)


def _place(item: tuple[str, str, object]) -> tuple[str, str]:
    return item[0], item[1]
