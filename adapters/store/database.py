"""What the log needs of a database."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

LOG_FILE = "log.sqlite"
LIKE = "CAST(state AS TEXT) LIKE ?"
"""Matches a payload, in either case of the ASCII letters."""
PAYLOAD = "CAST(state AS BLOB)"
"""Reads a payload as bytes, even if another program has stored it as text."""


class Outage(Refusal):
    """The server cannot be reached, or the connection to it was lost. Waiting may mend that."""


class PasswordNeeded(Outage):
    """The server is there, and asks for a password that this process was not given."""


class Identity(Value, frozen=True):
    """How to reach a server's log, and how to know it again. SQLite's has every field empty."""

    url: str = ""
    """With no password."""
    name: str = ""
    table_id: str = ""
    """The same under every name of one database, such as its pooler's."""
    first_hash: str = ""
    """Empty until the log has an event."""

    def is_continued_by(self, found: "Identity") -> bool:
        """Say whether `found` is this log: the same table, or one restored in its place. A copy elsewhere is not."""
        if bool(self.url) != bool(found.url):
            return False
        in_place = self.table_id == found.table_id or self.name == found.name
        return not self.first_hash or (in_place and self.first_hash == found.first_hash)


class Session(Protocol):
    """One database transaction. It takes SQLite's dialect: `?` for a parameter, and `rowid` for a position."""

    def execute(self, statement: str, parameters: Sequence[Any] = (), /) -> Any: ...

    def executemany(self, statement: str, rows: Iterable[Sequence[Any]], /) -> Any: ...


class Database(Protocol):
    def reading(self) -> AbstractContextManager[Session]:
        """A snapshot that blocks no writer."""

    def writing(self, wait_s: float | None = None) -> AbstractContextManager[Session]:
        """A transaction that takes the write lock first, or refuses `store_busy` after `wait_s`."""

    def identity(self) -> Identity: ...

    def format(self, session: Session) -> int:
        """The format of the log's newest events, as `mark_format` left it, or 0. Once it is ours, asking is free."""

    def mark_format(self, session: Session, number: int) -> None:
        """Keep the format beside the events, where every Remit looks before it reads one."""

    def check(self, session: Session) -> None:
        """Refuse `log_damaged` if the database's own structure is unsound."""

    def scrub(self) -> list[str]:
        """Drop what the database still keeps of overwritten rows, and say where it could not."""

    def close(self) -> None: ...


def busy(store: str) -> Refusal:
    message = "Another process holds the log's write lock."
    return Refusal(Code.STORE_BUSY, message, "Try again, or end that process.", store=store)


def unsound(store: str, cause: object) -> Refusal:
    next_move = "Keep it as it is, and import an export into an empty home. `remit log export` may still work."
    return Refusal(Code.LOG_DAMAGED, f"The log is damaged: {cause}.", next_move, store=store)
