"""The files of one state of a checkout: their names, and their content from git or from the disk."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from remit.adapters.codemap.readings import MAX_FILE_BYTES
from remit.adapters.git import program
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.limits import MAX_FILES, within
from remit.domain.secrets.names import is_secret_file

NO_CONTENT = "-"
"""Stands for the blob id of a symlink, a file of secrets, or a file that cannot be read."""
BATCH_BYTES = 2_000_000
"""How much is asked of git at once."""
_FILE_BYTES = 1000
"""What a file weighs in a batch apart from its content, so that a batch of tiny files is bounded too."""
# By default git keeps 96 MB of unpacked objects, and maps whole packs.
_SMALL_CACHES = {
    "GIT_CONFIG_PARAMETERS": "'core.deltaBaseCacheLimit=16m' 'core.packedGitWindowSize=4m' 'core.packedGitLimit=16m'"
}

_SYMLINK = "120000"

T = TypeVar("T")


def in_batches(sized: Iterable[tuple[T, int]], limit: int) -> Iterator[list[T]]:
    """Group files, each given with its size, into batches that end as soon as they pass `limit` bytes."""
    batch: list[T] = []
    total = 0
    for file, size in sized:
        batch.append(file)
        total += size + _FILE_BYTES
        if total > limit:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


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
        return next((content for _, content in self.load(self.sizes([path]))), None)

    def sizes(self, paths: Iterable[str]) -> dict[str, int]:
        """The size of each path that has content within the limit, in the order given."""
        paths = [path for path in paths if self.listing.get(path, NO_CONTENT) != NO_CONTENT]
        committed = self._committed_sizes([path for path in paths if path not in self._dirty])
        sizes = ((path, self._mode_and_size(path)[1] if path in self._dirty else committed.get(path)) for path in paths)
        return {path: size for path, size in sizes if size is not None and size <= MAX_FILE_BYTES}

    def load(self, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes | None]]:
        """The content of each path, in order. A dirty file that has been overtaken has none."""
        for batch in in_batches(sizes.items(), BATCH_BYTES):
            committed = [path for path in batch if path not in self._dirty]
            output = self._cat("--batch", committed) if committed else b""
            position = 0
            for path in batch:
                if path in self._dirty:
                    if (content := self._from_disk(path)) is None:
                        self.overtaken.add(path)
                else:
                    start = output.index(b"\n", position) + 1
                    position = start + int(output[position:start].split()[2]) + 1
                    content = output[start : position - 1]
                yield path, content

    def _committed_sizes(self, paths: list[str]) -> dict[str, int]:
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
        return program.run(
            self._root, "cat-file", mode, "--buffer", stdin=wanted, env=_SMALL_CACHES, ok=(0, 128)
        ).stdout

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
