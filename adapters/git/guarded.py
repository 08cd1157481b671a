"""Watching files that git's status omits: fenced ones that it ignores, such as `.env`, or was told not to look at."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from remit.adapters.git.fences import Fences, is_by_product
from remit.adapters.git.sandbox_files import is_sandbox_file
from remit.adapters.git.snapshots import Identify, path_name
from remit.domain.delegation.changes import Obstacle

# A larger ignored folder is watched as a whole, by sizes and times, so that a packet need not wait for it to be read.
MAX_FILES_WATCHED_SINGLY = 200
# A glob such as `*.pem` could match in any ignored folder, and a packet cannot wait for a search of a large one.
MAX_FILES_SEARCHED = 5_000


class GuardedFiles:
    """Collects the content ids of one repository's guarded files, and what it meets on the way."""

    def __init__(self, root: str, fences: Fences, identify: Identify) -> None:
        self._root, self._fences, self._identify = os.fsencode(root), fences, identify
        self.contents: dict[str, str] = {}
        self.repositories: list[bytes] = []
        self.unread: dict[str, Obstacle] = {}

    def watch_fenced(self, entries: Iterable[bytes]) -> None:
        """Watch what is fenced among these files and folders. A folder ends in a slash."""
        for entry in entries if self._fences.patterns else ():
            if entry.endswith(b"/"):
                self._watch_folder(entry)
            elif self._fences.guard(path_name(entry)) and not is_sandbox_file(self._root, entry):
                self._watch([entry])

    def watch_all(self, folder: bytes) -> None:
        """Watch the folder of a submodule that is not checked out, since git looks at nothing in it."""
        self._watch(file for file in self._walk(folder) if not any(map(is_by_product, path_name(file).split("/")[1:])))

    def _watch(self, files: Iterable[bytes]) -> None:
        self.contents |= {path_name(file): content for file in files if (content := self._identify(file, None))}

    def _watch_folder(self, folder: bytes) -> None:
        files = [file for file in self._search(folder) if self._fences.guard(path_name(file))]
        whole = path_name(os.path.commonpath(files)) if len(files) > MAX_FILES_WATCHED_SINGLY else None
        if whole and self._fences.cover(whole):  # Or a change to it would not be classed as a breach.
            self.contents[whole] = self._folder_id(files)
        else:
            self._watch(files)

    def _search(self, folder: bytes) -> Iterable[bytes]:
        name = path_name(folder)
        if self._fences.guard(name) or self._fences.name_inside(name):
            return self._walk(folder)
        if not self._fences.could_match_inside(name) or any(map(is_by_product, name.split("/"))):
            return ()
        first = list(islice(self._walk(folder), MAX_FILES_SEARCHED + 1))
        if len(first) <= MAX_FILES_SEARCHED:
            return first
        self.unread[name.rstrip("/")] = Obstacle.TOO_MANY_FILES
        return ()

    def _walk(self, folder: bytes) -> Iterator[bytes]:
        start = len(os.path.join(self._root, b""))

        def note(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError | NotADirectoryError):
                self.unread[path_name(error.filename[start:]).rstrip("/")] = Obstacle.UNREADABLE

        for parent, folders, files in os.walk(os.path.join(self._root, folder.rstrip(b"/")), onerror=note):
            if b".git" in folders or b".git" in files:
                self.repositories.append(parent[start:])
                folders.clear()
                continue
            folders.sort()
            paths = (b"%b/%b" % (parent[start:], name) for name in sorted(files))
            yield from (path for path in paths if not is_sandbox_file(self._root, path))

    def _folder_id(self, files: Sequence[bytes]) -> str:
        digest = hashlib.sha256()
        for file in files:
            try:
                found = os.lstat(os.path.join(self._root, file))
            except OSError:
                continue
            digest.update(b"%b\0%d %d\0" % (file, found.st_size, found.st_mtime_ns))
        return digest.hexdigest()
