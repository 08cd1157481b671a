"""Where things are in the cache. Every name follows from content, so nothing in it can go stale."""

import hashlib
import os
from pathlib import Path

from msgspec import msgpack

from remit.adapters.codemap.languages import registry
from remit.domain.checkouts import Checkout, Snapshot

VERSION = 3
"""Raised whenever the same content would be read or stored in another way."""

BASE = ".base"
PATCH = ".patch"
POINTER = ".pointer"
HISTORY = ".history"


class Layout:
    def __init__(self, cache_dir: Path, checkout: Checkout) -> None:
        versioned = cache_dir / f"v{VERSION}.{registry.VERSION}"
        self._common_dir = checkout.common_dir
        self.memo = versioned / "memo.sqlite"
        self.folder = versioned / _digest(os.fsencode(checkout.common_dir))

    def pointer(self, snapshot: Snapshot) -> Path:
        """The file that names this state's shelf."""
        return self.folder / f"{_digest((snapshot.head, snapshot.dirty))}{POINTER}"

    def history(self, snapshot: Snapshot) -> Path:
        """Name the file of a history. A shallow clone's grows as it is deepened, so its edge is part of the name."""
        shallow = Path(self._common_dir, "shallow")
        return self.folder / f"{_digest((snapshot.head, shallow.is_file() and shallow.read_bytes()))}{HISTORY}"


def _digest(value: object) -> str:
    return hashlib.sha256(msgpack.encode(value, order="sorted")).hexdigest()[:24]
