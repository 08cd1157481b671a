"""Moving a branch that may be checked out, without touching uncommitted work.

`git merge --ff-only` will not do. It overwrites ignored files, leaves conflicts under `merge.autoStash`, moves
whichever branch is checked out by then, and can leave a checkout half updated when it races a commit.
"""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from remit.adapters.git import program as git
from remit.domain.refusals import Code, Refusal

_REBASING = ("rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name")
_UNFINISHED = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert", "rebase-apply": "am"}
_MAX_PATHS_NAMED = 20


def rehearse(root: str, target: str, old: str, new: str, scratch_dir: Path) -> None:
    """Refuse as `advance` would, working on a copy of the index."""
    if (worktree := _holder(root, target)) is None:
        return
    with TemporaryDirectory(dir=scratch_dir) as folder:
        with suppress(FileNotFoundError):
            shutil.copy2(_git_dir(worktree) / "index", folder)
        _update_files(worktree, old, new, "--dry-run", env={"GIT_INDEX_FILE": os.path.join(folder, "index")})


def advance(root: str, target: str, old: str, new: str) -> None:
    worktree = _holder(root, target)
    with _locked(worktree or root, target, old, new) as commit:
        if _holder(root, target) != worktree:
            raise _busy(f"{target} was checked out or left during the landing.", "Land it again.")
        if worktree:
            _update_files(worktree, old, new)
        commit()


def _holder(root: str, target: str) -> str | None:
    """The worktree that has the target checked out."""
    ref = f"refs/heads/{target}"
    common_dir = Path(git.text(root, "rev-parse", "--path-format=absolute", "--git-common-dir"))
    # A worktree in a rebase lists as detached, and `rebase --abort` would undo the landing.
    for git_dir in (common_dir, *common_dir.glob("worktrees/*")):
        if any(
            os.fsencode(ref) in file.read_bytes().split() for name in _REBASING if (file := git_dir / name).exists()
        ):
            raise _busy(f"{target} is being rebased.", "Finish or abort the rebase, then land.")
    listing = os.fsdecode(git.run(root, "worktree", "list", "--porcelain", "-z").stdout)
    records = (record.split("\0") for record in listing.split("\0\0"))
    folders = (lines[0].removeprefix("worktree ") for lines in records if f"branch {ref}" in lines)
    # git lists a main worktree whose git directory is kept elsewhere, as a submodule's is, under that directory.
    holders = [root if Path(folder) == common_dir else folder for folder in folders]
    holders = [folder for folder in holders if os.path.exists(os.path.join(folder, ".git"))]
    if len(holders) > 1:
        raise _busy(f"{target} is checked out in more than one worktree.", "Leave it in one.", worktrees=holders)
    for worktree in holders:
        git_dir = _git_dir(worktree)
        for marker, operation in _UNFINISHED.items():
            if (git_dir / marker).exists():
                raise _busy(f"A git {operation} is under way on {target}.", "Finish or abort it, then land.")
        if (lock := git_dir / "index.lock").exists():
            raise _held(str(lock))
    return holders[0] if holders else None


@contextmanager
def _locked(cwd: str, target: str, old: str, new: str) -> Iterator[Callable[[], None]]:
    """Hold git's own locks on the ref and on HEAD. Unless it is told to commit, git lets go and moves nothing."""
    command = [*git.PROGRAM, "-C", cwd, "update-ref", "-m", "remit: land", "--stdin"]
    pipe = subprocess.PIPE
    # In a session of its own, git outlives a signal to the Hall, and so never leaves its locks behind.
    with subprocess.Popen(
        command, env=git.environment(), stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
    ) as process:

        def send(*lines: str) -> None:
            assert process.stdin is not None
            assert process.stdout is not None
            assert process.stderr is not None
            process.stdin.write("".join(f"{line}\n" for line in lines).encode())
            if f"{lines[-1]}: ok\n".encode() not in iter(process.stdout.readline, b""):
                said = process.stderr.read().decode(errors="replace").strip()
                if ".lock': File exists" in said:
                    raise _held(said.partition("Unable to create '")[2].partition("': File exists")[0])
                raise _busy(f"{target} could not be moved: {said}", "Land it again.")

        send("start", f"update refs/heads/{target} {new} {old}", "prepare")
        yield lambda: send("commit")


def _update_files(worktree: str, old: str, new: str, *flags: str, env: Mapping[str, str] | None = None) -> None:
    if in_the_way := _in_the_way(worktree, old, new):
        raise _dirty("The landing would overwrite files that git does not track.", worktree, paths=in_the_way)
    for arguments in (
        ("update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh"),
        ("read-tree", "-m", "-u", "--no-recurse-submodules", *flags, old, new),
    ):
        command = [*git.PROGRAM, "-C", worktree, *arguments]
        done = subprocess.run(command, env=git.environment(env), capture_output=True, start_new_session=True)
        if done.returncode:
            if (lock := _git_dir(worktree) / "index.lock").exists():
                raise _held(str(lock))
            said = done.stderr.decode(errors="replace").strip()
            raise _dirty("The landing would touch uncommitted work.", worktree, git_said=said)


def _in_the_way(worktree: str, old: str, new: str) -> list[str]:
    """What stands on disk where the landing adds a path. git itself would overwrite it if it is ignored."""
    root = os.fsencode(worktree)

    def changed(kind: str) -> set[bytes]:
        listing = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", f"--diff-filter={kind}", old, new)
        return set(git.run(worktree, *listing).stdout.split(b"\0")[:-1])

    def inode(path: bytes) -> int | None:
        with suppress(OSError):
            return os.lstat(os.path.join(root, path)).st_ino
        return None

    # A path that is already staged as it will land is what a crashed landing left, and git checks it.
    unstaged = git.run(worktree, "diff-index", "--cached", "-z", "--name-only", "--no-renames", new, "--").stdout
    # By inode, since a file system that ignores case finds a renamed file under its new name too.
    leaving = {inode(path) for path in changed("D")}
    found = {file for path in changed("A") & set(unstaged.split(b"\0")) for file in _occupants(root, path)}
    return sorted(path.decode(errors="replace") for path in found if inode(path) not in leaving)[:_MAX_PATHS_NAMED]


def _occupants(root: bytes, path: bytes) -> Iterator[bytes]:
    """The file at `path`, one that stands where a folder above it must be, or all in a folder of that name."""
    parts = path.split(b"/")
    for depth in range(1, len(parts) + 1):
        place = os.path.join(root, *parts[:depth])
        if not os.path.lexists(place):
            return
        if os.path.islink(place) or not os.path.isdir(place):
            yield b"/".join(parts[:depth])
            return
    for parent, folders, files in os.walk(os.path.join(root, path)):
        links = (name for name in folders if os.path.islink(os.path.join(parent, name)))
        yield from (os.path.relpath(os.path.join(parent, name), root) for name in (*files, *links))


def _git_dir(worktree: str) -> Path:
    return Path(git.text(worktree, "rev-parse", "--absolute-git-dir"))


def _dirty(message: str, worktree: str, **evidence: object) -> Refusal:
    next_move = "Commit that work or move it aside, then land. Nothing was changed."
    return Refusal(Code.TARGET_DIRTY, message, next_move, worktree=worktree, **evidence)


def _busy(message: str, next_move: str, **evidence: object) -> Refusal:
    return Refusal(Code.TARGET_BUSY, message, next_move, **evidence)


def _held(lock: str) -> Refusal:
    return _busy(f"git holds the lock {lock}.", "If no git is running there, delete that file. Then land.", lock=lock)
