"""Which database holds a home's log. The home remembers a server, since two logs would each hold half of the truth."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property

import msgspec

from remit.adapters.store.database import Database, Identity
from remit.domain.chain import EMPTY, Head
from remit.domain.refusals import Code, Refusal

FILE = "database.json"


class Location:
    """The database that `REMIT_DATABASE_URL` names, or else the one that the home remembers, or else SQLite."""

    def __init__(self, home: str, named_url: str, wait_s: float) -> None:
        self.home, self.named_url, self._wait_s = home, named_url, wait_s
        self._file = f"{home}/{FILE}"
        self._last_write = f"{home}/last-write.json"
        self._identity: Identity | None = None

    @cached_property
    def url(self) -> str:
        return self.named_url or (self.remembered() or Identity()).url

    def database(self, *, to_write: bool = False) -> Database:
        """The database, once it is known to hold this home's log. A writer asks anew, as the log may have moved."""
        if self._identity is None or (self.url and not self._identity.first_hash):
            found = self.opened.identity()
        elif to_write:
            found = self._identity
        else:
            return self.opened
        remembered = self.remembered()
        if remembered and not remembered.is_continued_by(found):
            raise self._another_log(remembered)
        if found.url and found not in (remembered, self._identity):
            with suppress(OSError):  # A home that cannot be written cannot get a second log either.
                self._remember(found)
        self._identity = found
        return self.opened

    @contextmanager
    def importing(self) -> Iterator[tuple[Database, Identity | None]]:
        """Give the database that the environment names and, if the home's log is in another, that one's identity.

        From a successful import on, the home uses this database.
        """
        with closing(self.open(self.named_url)) as target:
            remembered, before = self.remembered(), target.identity()
            yield target, remembered if remembered and not remembered.is_continued_by(before) else None
            if remembered or self.named_url:
                self._remember(target.identity())
            with suppress(FileNotFoundError):
                os.unlink(self._last_write)
        self.close()
        self.url, self._identity = self.named_url, None

    def remembered(self) -> Identity | None:
        if not os.access(self._file, os.F_OK):  # Each append asks, and an exception would take longer.
            return None
        try:
            with open(self._file, "rb") as file:
                return msgspec.json.decode(file.read(), type=Identity)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (msgspec.DecodeError, UnicodeDecodeError):
            message = f"{self._file} says which database holds the log, and is damaged."
            next_move = "Delete it, and run a command with REMIT_DATABASE_URL set if the log is in PostgreSQL."
            raise Refusal(Code.STORE_UNAVAILABLE, message, next_move) from None

    def note_write(self, head: Head) -> None:
        """Note how far this home has written on the server, for a move back that cannot ask it."""
        with suppress(OSError), open(self._last_write, "wb") as file:
            file.write(msgspec.json.encode(head))

    def last_write(self) -> Head:
        try:
            with open(self._last_write, "rb") as file:
                return msgspec.json.decode(file.read(), type=Head)
        except (OSError, msgspec.DecodeError):
            return EMPTY

    def open(self, url: str) -> Database:
        if not url:
            from remit.adapters.store.sqlite import SQLiteDatabase

            return SQLiteDatabase(self.home, self._wait_s)
        try:
            from remit.adapters.store.postgres import PostgresDatabase
        except ImportError as error:
            message = "The log is in PostgreSQL, but Remit was installed without its `postgres` extra."
            next_move = "In Remit's clone run `pipx install --force '.[postgres]'`."
            raise Refusal(Code.STORE_UNAVAILABLE, message, next_move, missing=error.name) from None
        return PostgresDatabase(url, self._wait_s, remembered=url != self.named_url)

    def close(self) -> None:
        if opened := vars(self).pop("opened", None):
            opened.close()

    @cached_property
    def opened(self) -> Database:
        """The database, with no check that it holds this home's log."""
        return self.open(self.url)

    def _remember(self, identity: Identity) -> None:
        os.makedirs(self.home, 0o700, exist_ok=True)
        draft = f"{self._file}.{os.urandom(4).hex()}"
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(msgspec.json.encode(identity))
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, self._file)

    def _another_log(self, remembered: Identity) -> Refusal:
        where = remembered.name or "SQLite"
        if self._identity is not None:
            message = f"This home's log has moved to {where} since this process began."
            return Refusal(Code.STORE_UNAVAILABLE, message, "Start it again.", store=where)
        named = "REMIT_DATABASE_URL names another database" if self.named_url else "that now holds another, or none"
        next_move = (
            "Check REMIT_DATABASE_URL. `remit log import` moves a log, and another REMIT_HOME keeps a second."
            f" If it was moved from elsewhere, delete {self._file}."
        )
        return Refusal(Code.STORE_UNAVAILABLE, f"This home's log is in {where}, and {named}.", next_move, store=where)
