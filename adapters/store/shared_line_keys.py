"""The `LineKeys` port for homes that share a server, which passes the keys between them outside the log."""

from collections.abc import Callable
from contextlib import suppress

from remit.adapters.line_keys import LineKeyFiles
from remit.adapters.store.database import Database
from remit.domain.lines.digests import LineKey
from remit.domain.refusals import Refusal


class SharedLineKeys:
    """Each home keeps a copy of every key, so an outage loses no edit, and a move back to SQLite no key."""

    def __init__(self, files: LineKeyFiles, database: Callable[[], Database]) -> None:
        self._files, self._database = files, database

    def own(self) -> LineKey:
        if keys := self.all():
            return keys[0]
        self._files.own()
        return self.all()[0]

    def all(self) -> list[LineKey]:
        keys, shared = {key.secret: key for key in self._files.all()}, set[bytes]()
        with suppress(Refusal):
            with self._database().reading() as session:
                shared = {bytes(secret) for (secret,) in session.execute("SELECT secret FROM remit_line_keys")}
            if unshared := [(secret,) for secret in keys.keys() - shared]:
                with self._database().writing() as session:
                    session.executemany("INSERT INTO remit_line_keys VALUES (?) ON CONFLICT DO NOTHING", unshared)
        for key in map(LineKey.of, shared - keys.keys()):
            keys[key.secret] = key
            with suppress(OSError):  # A sandbox's home is read-only.
                self._files.keep(key)
        return sorted(keys.values(), key=lambda key: key.key_id)
