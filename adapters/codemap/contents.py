"""The files of one state of a checkout: their names, and their content from git or from the disk."""

import hashlib
import os
import stat
from collections.abc import Collection, Iterator

from remit.adapters.codemap.readings import MAX_FILE_BYTES
from remit.adapters.git import program
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.limits import MAX_FILES, within
from remit.domain.secrets.names import is_secret_file

NO_CONTENT = "-"
"""Stands for the blob id of a symlink, a file of secrets, or a file that cannot be read."""
BATCH_BYTES = 16 * 1024 * 1024

_SYMLINK = "120000"


def _unless_secret(path: str, blob: str) -> str:
    return NO_CONTENT if is_secret_file(path) else blob


class Contents:
    def __init__(self, checkout: Checkout, snapshot: Snapshot) -> None:
        self._root = checkout.root
        self._dirty = snapshot.dirty
        self.overtaken: set[str] = set()
        """The dirty files that had changed again by the time that they were read."""
        self.listing: dict[str, str] = {}
        """The blob id of each path. A submodule is another repository's business, and is left out."""
        if snapshot.head:
            for entry in program.fields(program.run(self._root, "ls-tree", "-r", "-z", snapshot.head).stdout):
                about, _, path = entry.partition("\t")
                if about[7] == "b":
                    self.listing[path] = NO_CONTENT if about.startswith(_SYMLINK) else _unless_secret(path, about[12:])
        within("repository", len(self.listing.keys() | snapshot.dirty.keys()), MAX_FILES, "files")
        for path, blob in snapshot.dirty.items():
            mode, _ = self._mode_and_size(path)
            if blob is None or stat.S_ISDIR(mode):
                self.listing.pop(path, None)
            else:
                self.listing[path] = _unless_secret(path, blob) if stat.S_ISREG(mode) else NO_CONTENT

    def read(self, path: str) -> bytes | None:
        return next((content for batch in self.batches([path]) for _, content in batch), None)

    def batches(self, paths: Collection[str]) -> Iterator[list[tuple[str, bytes]]]:
        """The content of each path that has some within the limit, a few megabytes at a time."""
        paths = [path for path in paths if self.listing.get(path, NO_CONTENT) != NO_CONTENT]
        committed = self._sizes([path for path in paths if path not in self._dirty])
        sizes = committed | {path: self._mode_and_size(path)[1] for path in paths if path in self._dirty}
        batch: list[str] = []
        total = 0
        for path, size in sizes.items():
            if size <= MAX_FILE_BYTES:
                batch.append(path)
                total += size
            if total > BATCH_BYTES:
                yield self._load(batch)
                batch, total = [], 0
        if batch:
            yield self._load(batch)

    def _load(self, paths: list[str]) -> list[tuple[str, bytes]]:
        committed = [path for path in paths if path not in self._dirty]
        output = self._cat("--batch", committed) if committed else b""
        loaded = []
        position = 0
        for path in committed:
            start = output.index(b"\n", position) + 1
            position = start + int(output[position:start].split()[2]) + 1
            loaded.append((path, output[start : position - 1]))
        for path in paths:
            if path in self._dirty:
                if (content := self._from_disk(path)) is None:
                    self.overtaken.add(path)
                else:
                    loaded.append((path, content))
        return loaded

    def _sizes(self, paths: list[str]) -> dict[str, int]:
        if not paths:
            return {}
        lines = self._cat("--batch-check", paths).splitlines()
        if len(lines) < len(paths):  # Git stops at a blob that a partial clone lacks, so ask only for those it has.
            present = set(
                program.text(self._root, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split()
            )
            paths = [path for path in paths if self.listing[path] in present]
            lines = self._cat("--batch-check", paths).splitlines()
        answers = zip(paths, map(bytes.split, lines), strict=False)
        return {path: int(answer[2]) for path, answer in answers if len(answer) == 3}

    def _cat(self, mode: str, paths: list[str]) -> bytes:
        wanted = "".join(f"{self.listing[path]}\n" for path in paths).encode()
        return program.run(self._root, "cat-file", mode, "--buffer", stdin=wanted, ok=(0, 128)).stdout

    def _from_disk(self, path: str) -> bytes | None:
        """Read a file, unless it has changed since the snapshot and so no longer has that blob id."""
        try:
            with open(
                os.open(os.path.join(self._root, path), os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb"
            ) as file:
                content = file.read(MAX_FILE_BYTES + 1)
        except OSError:
            return None
        blob = self.listing[path]
        found = hashlib.new("sha256" if len(blob) == 64 else "sha1", b"blob %d\0%b" % (len(content), content))
        return content if found.hexdigest() == blob else None

    def _mode_and_size(self, path: str) -> tuple[int, int]:
        try:
            status = os.lstat(os.path.join(self._root, path))
        except OSError:
            return 0, 0
        return status.st_mode, status.st_size
