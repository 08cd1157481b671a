"""Finding a worktree by reading git's own files, which costs a hook far less than starting git."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from hashlib import file_digest

from remit.adapters.git.pointer_files import common_dir_at, first_line, git_dir_at, line_of
from remit.domain.brains.events import Clone
from remit.domain.checkouts import Checkout
from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.paths import is_glob
from remit.domain.refusals import Code, Refusal

_MAX_SOURCE_BYTES = 2 * 1024 * 1024
_BRANCH = "ref: refs/heads/"
_RENAMED = rb"\tBranch: renamed refs/heads/(\S+) to "
_ORIGIN_URL = r'(?ims)^\s*\[remote[ .]+"?origin"?\](?:(?!^\s*\[).)*?^\s*url\s*=[ \t]*([^\n]*)'


class GitPlaces:
    def __init__(self, host: str) -> None:
        self._host = host

    def locate(self, directory: str) -> Checkout | None:
        root = os.path.realpath(directory)
        while not (git_dir := git_dir_at(root)):
            if root == (parent := os.path.dirname(root)):
                return None
            root = parent
        return Checkout(root, git_dir, common_dir_at(git_dir), _branch(root, git_dir))

    def clone(self, checkout: Checkout) -> Clone:
        """Describe a worktree's clone. Its root is the main worktree or, in a bare repository, the one in use."""
        parent, name = os.path.split(checkout.common_dir)
        root = parent if name == ".git" else checkout.root
        return Clone(self._host, checkout.common_dir, root, _birthmark(checkout.common_dir))

    def tip(self, common_dir: str, branch: str) -> str | None:
        ref = f"refs/heads/{branch}"
        if os.path.isfile(os.path.join(common_dir, ref)):
            return None if (line := line_of(common_dir, ref)).startswith("ref:") else line
        before, found, _ = _content(f"{common_dir}/packed-refs").partition(os.fsencode(f" {ref}\n"))
        return before[before.rfind(b"\n") + 1 :].decode() if found else None

    def branch_names(self, checkout: Checkout) -> list[str]:
        if checkout.branch is None:
            return []
        reflog = _content(f"{checkout.common_dir}/logs/refs/heads/{checkout.branch}")
        former = map(os.fsdecode, re.findall(_RENAMED, reflog))
        return [*dict.fromkeys(name for name in former if not self.tip(checkout.common_dir, name)), checkout.branch]

    def clones_here(self, clones: Iterable[Clone]) -> list[Clone]:
        return [each for each in clones if each.host == self._host and self.is_there(each)]

    def is_there(self, clone: Clone) -> bool:
        readable = os.access(os.path.join(clone.common_dir, "config"), os.R_OK)
        return readable and _birthmark(clone.common_dir) == clone.birthmark

    def written_origin(self, clone: Clone) -> str | None:
        with open(os.path.join(clone.common_dir, "config"), encoding="utf-8", errors="replace") as file:
            found = re.search(_ORIGIN_URL, file.read())
        return found[1].strip().strip('"') if found else None

    def exists(self, path: str) -> bool:
        return os.path.exists(path)

    def names(self, folder: str) -> list[str]:
        return os.listdir(folder) if os.path.isdir(folder) else []

    def read(self, root: str, path: str) -> str | None:
        file = os.path.join(root, path)
        if os.path.islink(file) or not os.path.isfile(file) or os.path.getsize(file) > MAX_TEXT_BYTES:
            return None
        with open(file, encoding="utf-8-sig", errors="replace") as text:
            return text.read()

    def source(self, root: str, path: str) -> str | None:
        file = os.path.join(os.path.realpath(root), path)
        with suppress(OSError):
            if os.path.realpath(file) == file and os.path.isfile(file) and os.path.getsize(file) <= _MAX_SOURCE_BYTES:
                return _content(file).decode(errors="replace")
        return None

    def digest(self, root: str, path: str) -> str | None:
        file = os.path.realpath(os.path.join(root, path))
        if os.path.commonpath((file, root)) != root or not os.path.isfile(file) or not os.access(file, os.R_OK):
            return None
        with open(file, "rb") as content:
            return file_digest(content, "sha256").hexdigest()

    def repository_path(self, checkout: Checkout, cwd: str, typed: str) -> str:
        """Resolve a typed path: from `cwd` if it starts with a dot or names something there, else from the root."""
        if not typed.strip() or "\0" in typed:
            raise Refusal(Code.INVALID_INPUT, "A path is empty or unreadable.", "Name a file, a folder or a glob.")
        first = typed.split("/")[0]
        here = first in (".", "..") or (not is_glob(first) and os.path.lexists(os.path.join(cwd, first)))
        folder, name = os.path.split(os.path.normpath(os.path.join(cwd if here else checkout.root, typed)))
        # The last part stays as it is, since a symlink is a path of the repository wherever it points.
        for whole in (os.path.join(os.path.realpath(folder), name), os.path.realpath(os.path.join(folder, name))):
            if (path := os.path.relpath(whole, checkout.root)).split("/")[0] != "..":
                return path
        message = f"{typed!r} is outside the repository."
        raise Refusal(Code.INVALID_INPUT, message, "Give a path relative to its root.", path=typed)


def common_dir_of(root: str) -> str:
    """Find the git folder that a worktree shares with its clone. A bare repository is its own."""
    return common_dir_at(git_dir_at(root) or root)


def worktrees_by_branch(root: str, common_dir: str) -> dict[str | None, str]:
    """Find where each branch is checked out. git's `%(worktreepath)` takes three times as long for each worktree."""
    linked = f"{common_dir}/worktrees"
    found = {_branch(root, common_dir): root} if git_dir_at(root) == common_dir else {}
    for git_dir in (f"{linked}/{name}" for name in (os.listdir(linked) if os.path.isdir(linked) else ())):
        with suppress(OSError):  # It is being made or removed.
            if link := os.fsdecode(first_line(f"{git_dir}/gitdir")):
                folder = os.path.dirname(os.path.normpath(os.path.join(git_dir, link)))
                found[_branch(folder, git_dir)] = folder
    return found


def symbolic_ref(common_dir: str, name: str) -> str | None:
    """Give the ref to which another leads. git never packs these, so each is a file unless the refs are a reftable."""
    if os.path.isdir(os.path.join(common_dir, "reftable")):
        from remit.adapters.git.program import lookup

        return lookup(common_dir, "symbolic-ref", "--quiet", name)
    line = line_of(common_dir, name)
    return line.removeprefix("ref: ") if line.startswith("ref: ") else None


def _birthmark(common_dir: str) -> str:
    # git writes this file when it makes the repository, and never again.
    description = os.path.join(common_dir, "description")
    return str(os.stat(description).st_mtime_ns) if os.path.exists(description) else ""


def _branch(root: str, git_dir: str) -> str | None:
    head = line_of(git_dir, "HEAD")
    if head == f"{_BRANCH}.invalid":  # The refs are in a reftable, which only git can read.
        from remit.adapters.git.program import lookup

        return lookup(root, "symbolic-ref", "--quiet", "--short", "HEAD")
    return head.removeprefix(_BRANCH) if head.startswith(_BRANCH) else None


def _content(file: str) -> bytes:
    if not os.path.isfile(file):
        return b""
    with open(file, "rb") as opened:
        return opened.read()
