"""What a runner has left uncommitted in its worktree, sorted into its work and what must stay out."""

import os
import stat
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from remit.adapters.git import file_versions, submodules
from remit.adapters.git import program as git
from remit.adapters.git.file_versions import GITLINK, Entry, text_of
from remit.adapters.git.preparation import placed_in
from remit.adapters.git.sandbox_files import is_new, is_sandbox_file
from remit.adapters.git.snapshots import path_name
from remit.domain.missions import committable
from remit.domain.missions.committable import HUGE_FILE_BYTES, ChangedFile, Objection, Storage, Unfit
from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning

FileState = tuple[int, int] | None
"""A file's size and time, by which a change is seen without reading it. None if it is not there."""
_STATUS = ("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignored=matching", "--ignore-submodules=dirty")


def file_state(root: str, path: bytes) -> FileState:
    return _state(_lstat(root, path))


def merge_heads(root: str) -> list[str]:
    file = Path(git.git_dir(root), "MERGE_HEAD")
    return file.read_text().split() if file.exists() else []


class Uncommitted:
    """One look at a worktree. `set_up` holds the state in which the set-up left each file that is not the agent's."""

    def __init__(self, root: str, set_up: Mapping[str, FileState]) -> None:
        self.root = root
        self.merging = merge_heads(root)
        self._placed = {path_name(os.fsencode(path)).rstrip("/") for path in placed_in(Path(root))}
        self._raw: dict[str, bytes] = {}
        self._staged: set[str] = set()
        self.ignored: set[str] = set()
        sandboxes: set[str] = set()
        for record in git.run(root, *_STATUS).stdout.split(b"\0")[:-1]:
            is_ignored = record.startswith(b"!")
            for path in self._files_in(record[3:]) if is_ignored else [record[3:]]:
                self._raw[name := path_name(path)] = path
                if is_new(record) and is_sandbox_file(root, path):
                    sandboxes.add(name)
                if is_ignored:
                    self.ignored.add(name)
                elif record[:1] not in b" ?":
                    self._staged.add(name)
        agents = (path for path in self._raw if path not in sandboxes and not self._is_placed(path))
        found = {path: _lstat(root, self._raw[path]) for path in agents}
        self._found = {path: each for path, each in found.items() if set_up.get(path, ()) != _state(each)}
        self.paths = self._found.keys()
        """All that the agent changed. A repository inside the worktree ends in a slash."""

    def states(self) -> dict[str, FileState]:
        return {path: _state(found) for path, found in self._found.items()}

    def on_disk(self, path: str) -> Path:
        return Path(self.root, os.fsdecode(self._raw[path]))

    @cached_property
    def parents(self) -> list[dict[str, Entry]]:
        """The files of each commit that the next one will follow."""
        return [file_versions.entries(self.root, commit) for commit in ("HEAD", *self.merging)]

    @cached_property
    def tracked(self) -> set[str]:
        return {path for parent in self.parents for path in parent}

    @cached_property
    def repositories(self) -> list[str]:
        """The repositories inside the worktree that are no submodule, of which a commit could hold only the name."""
        folders = [path for path, found in self._found.items() if found and stat.S_ISDIR(found.st_mode)]
        declared = submodules.declared(self.root) if folders else {}
        new = (path for path in folders if path not in self.tracked and path.rstrip("/") not in declared)
        inner = (path for path in new if (self.on_disk(path) / ".git").exists())
        return [path for path in inner if not any(map(committable.is_tools_folder, path.split("/")))]

    @cached_property
    def left_out(self) -> dict[str, Objection]:
        # Taking a merged file back to one side's version would drop the other side's changes.
        sizes = {
            path: found.st_size
            for path, found in self._found.items()
            if found and not stat.S_ISDIR(found.st_mode) and not self._is_merged(path)
        }
        if not sizes:
            return {}
        stored = file_versions.storage_of(self.root, [self._raw[path] for path in sizes])
        files = [
            ChangedFile(path, size, path in self.ignored, stored.get(self._raw[path], Storage.PLAIN))
            for path, size in sizes.items()
        ]
        return committable.to_leave_out(files, self.tracked, self.added_text)

    @property
    def to_keep(self) -> list[str]:
        return [path for path, objection in self.left_out.items() if objection.unfit is not Unfit.BY_PRODUCT]

    def warnings(self, partly_committed: Collection[str] = ()) -> list[CandidateWarning]:
        inner = [f"{path.rstrip('/')}/" for path in self.repositories]
        found = committable.left_out_warnings(self.left_out, self.ignored, partly_committed)
        return [*found, warning(WarningKind.REPOSITORY_LEFT_OUT, inner)] if inner else found

    def added_text(self, path: str) -> str:
        """The lines that a file on disk has, and no parent's version of it."""
        found = self._found[path]
        if not found or not stat.S_ISREG(found.st_mode) or found.st_size > HUGE_FILE_BYTES:
            return ""
        earlier = [self._earlier.get(parent[path].blob, b"") for parent in self.parents if path in parent]
        return committable.added_lines(text_of(self.on_disk(path).read_bytes()), map(text_of, earlier))

    def stage(self, start: Mapping[str, Entry]) -> None:
        """Make the index hold the agent's work and nothing else, whatever the agent has staged."""
        out = {*self.left_out, *self.repositories, *(self._raw.keys() - self.paths)}
        head = self.parents[0]
        # A tracked file that git now ignores, and that was taken out of the index, stays out of it.
        if undone := [path for path in (out & self._staged) - self.ignored if not self._is_merged(path)]:
            nothing = b"0" * len(git.text(self.root, "rev-parse", "HEAD"))
            reset = b"".join(b"%b %b\t%b\0" % head.get(path, (b"0", nothing, self._raw[path])) for path in undone)
            git.run(self.root, "update-index", "-z", "--index-info", stdin=reset)
        work = (path for path in self.paths if path not in out and path not in self.ignored and not path.endswith("/"))
        if listed := b"".join(self._raw[path] + b"\0" for path in work if not self._is_stale_submodule(path, start)):
            git.run(self.root, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)
        # An agent's own `git add -A` and commit take in its sandbox's files too.
        added = (head[path].raw_name for path in head.keys() - start.keys() if not self._is_merged(path))
        if taken_in := b"".join(path + b"\0" for path in added if is_sandbox_file(self.root, path)):
            git.run(self.root, "update-index", "--force-remove", "-z", "--stdin", stdin=taken_in)

    @cached_property
    def _earlier(self) -> dict[bytes, bytes]:
        blobs = (parent[path].blob for parent in self.parents for path in self.paths if path in parent)
        return file_versions.contents(self.root, file_versions.sizes(self.root, blobs))

    def _is_stale_submodule(self, path: str, start: Mapping[str, Entry]) -> bool:
        """Whether a submodule differs only since a merge or rebase moved its entry, and git left its files behind."""
        if path not in start or start[path].mode != GITLINK or not (self.on_disk(path) / ".git").exists():
            return False
        return git.lookup(str(self.on_disk(path)), "rev-parse", "HEAD") == start[path].blob.decode()

    def _is_merged(self, path: str) -> bool:
        return bool(self.merging) and path in self.tracked

    def _is_placed(self, path: str) -> bool:
        parts = path.split("/")
        return bool(self._placed) and any("/".join(parts[: n + 1]) in self._placed for n in range(len(parts)))

    def _files_in(self, path: bytes) -> Iterator[bytes]:
        """List the files of an ignored folder, without going through installed packages or caches."""
        if not path.endswith(b"/"):
            yield path
            return
        if self._is_placed(path_name(path)):
            return
        if not os.access(folder := os.path.join(os.fsencode(self.root), path), os.R_OK | os.X_OK):
            return  # Such as a container's database, which Remit can neither move nor delete.
        children = list(os.scandir(folder))
        if not committable.is_tools_folder(path_name(path).split("/")[-2], [path_name(each.name) for each in children]):
            for each in children:
                yield from self._files_in(path + each.name + b"/" * each.is_dir(follow_symlinks=False))


def _lstat(root: str, path: bytes) -> os.stat_result | None:
    try:
        return os.lstat(b"%b/%b" % (os.fsencode(root), path))
    except OSError:
        return None


def _state(found: os.stat_result | None) -> FileState:
    return (found.st_size, found.st_mtime_ns) if found else None
