"""The `LineKeys` port: a folder of the home, with one file for each key."""

import os
from contextlib import suppress

from remit.domain.lines.digests import LineKey

FOLDER = "line-keys"
KEY_BYTES = 32


class LineKeyFiles:
    def __init__(self, home: str) -> None:
        self._home, self._folder = home, os.path.join(home, FOLDER)

    def own(self) -> LineKey:
        """Two hooks that both find none each make one, which does no harm: an event names its key."""
        if keys := self.all():
            return keys[0]
        self.keep(key := LineKey.of(os.urandom(KEY_BYTES)))
        return key

    def keep(self, key: LineKey) -> None:
        os.makedirs(self._home, 0o700, exist_ok=True)
        os.makedirs(self._folder, 0o700, exist_ok=True)
        with open(os.open(f"{self._folder}/{key.key_id}", os.O_CREAT | os.O_WRONLY, 0o600), "w") as file:
            file.write(f"{key.secret.hex()}\n")
            file.flush()
            os.fsync(file.fileno())  # No event may reach the disk before its key.

    def all(self) -> list[LineKey]:
        """A key is known by its content, so a copy may have any name. A file that holds none is passed over."""
        keys = []
        for name in sorted(os.listdir(self._folder)) if os.path.isdir(self._folder) else ():
            with suppress(OSError, ValueError), open(f"{self._folder}/{name}", encoding="utf-8-sig") as file:
                if len(secret := bytes.fromhex(file.read(4 * KEY_BYTES))) == KEY_BYTES:
                    keys.append(LineKey.of(secret))
        return keys
