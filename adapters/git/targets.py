"""Moving a branch that may be checked out, without touching uncommitted work.

`git merge --ff-only` will not do. It overwrites ignored files, leaves conflicts under `merge.autoStash`, moves
whichever branch is checked out by then, and can leave a checkout half updated when it races a commit.
"""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from remit.adapters.git import program as git
from remit.adapters.git.checkout_updates import Journal
from remit.adapters.git.tree_changes import (
    GITLINK,
    TreeChange,
    differing_from,
    filtered_changes,
    index_of,
    stage,
    tree_changes,
)
from remit.adapters.git.worktree_list import worktrees_on
from remit.domain.limits import MAX_NAMED_PATHS
from remit.domain.refusals import Code, Refusal

_REBASING = ("rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name")
_UNFINISHED = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert", "rebase-apply": "am"}
_MAY_HOLD_BOTH = "They may hold the candidate's lines beside yours: see `git diff`."
_READ_FILES = ("update-index", "--info-only", "-z", "--stdin")
_READ_TREE = ("read-tree", "-m", "-u", "--no-recurse-submodules")


def rehearse(root: str, target: str, old: str, new: str, scratch_dir: Path) -> None:
    """Find what would stop `advance`, without touching the checkout."""
    settle(root)
    if (worktree := _holder(root, target)) is None:
        return
    with TemporaryDirectory(dir=scratch_dir.absolute()) as folder:
        with suppress(FileNotFoundError):
            shutil.copy2(_git_dir(worktree) / "index", folder)
        _check_files(worktree, old, new, Path(folder, "index"))
        with index_of(worktree, new, scratch_dir) as index:
            if filtered := b"".join(
                os.fsencode(each.path) + b"\0" for each in filtered_changes(worktree, old, new, index)
            ):
                writing = ("checkout-index", "--force", f"--prefix={folder}/files/", "-z", "--stdin")
                if said := _failure(worktree, Path(index["GIT_INDEX_FILE"]), *writing, stdin=filtered):
                    raise _unwritten(worktree, said)


def advance(root: str, target: str, old: str, new: str) -> None:
    """Move the target and its checkout. If anything fails before the ref has moved, the checkout is put back."""
    worktree = _holder(root, target)
    if worktree is None:
        with _locked(root, target, old, new, None) as commit:
            return commit()
    journal = Journal(_git_dir(worktree))
    try:
        with journal.opened() as lock, _locked(root, target, old, new, worktree, lock) as commit:
            if not journal.lock_index():
                raise _held(str(journal.index_lock))
            journal.save(worktree, old, new)
            _update_files(worktree, old, new, journal.index, lock)
            commit()
    except OSError as error:
        raise _undone(journal, _unwritten(worktree, str(error))) from error
    except Refusal as refusal:
        raise _undone(journal, refusal) from None
    finally:
        journal.settle()


def settle(root: str) -> None:
    """Complete or undo what a crashed landing left in any worktree of the repository."""
    for git_dir in _git_dirs(root):
        if edited := Journal(git_dir).settle():
            message = "A landing was cut short, and has been undone, but for files that were edited since."
            raise Refusal(Code.TARGET_DIRTY, message, _MAY_HOLD_BOTH, paths=edited[:MAX_NAMED_PATHS])


def require_at_rest(worktree: str) -> None:
    """Refuse while git is in the middle of something in a worktree, whose files are then not yet anybody's work."""
    git_dir = _git_dir(worktree)
    for marker, operation in _UNFINISHED.items():
        if (git_dir / marker).exists():
            raise _busy(f"A git {operation} is under way in {worktree}.", "Finish or abort it, then land.")
    if (lock := git_dir / "index.lock").exists():
        raise _held(str(lock))


def _undone(journal: Journal, refusal: Refusal) -> Refusal:
    if edited := journal.settle():
        message = f"The landing failed and was undone, but for files that were edited meanwhile. {_MAY_HOLD_BOTH}"
        evidence = refusal.evidence | {"paths": edited[:MAX_NAMED_PATHS]}
        return Refusal(refusal.code, message, "Then land again.", **evidence)
    return refusal


def _git_dirs(root: str) -> list[Path]:
    """The repository's common directory, and then each linked worktree's own."""
    common_dir = Path(git.common_dir(root))
    return [common_dir, *common_dir.glob("worktrees/*")]


def _holder(root: str, target: str) -> str | None:
    """Find the worktree that has the target checked out, and refuse if git is at work there."""
    ref = f"refs/heads/{target}"
    # A worktree in a rebase lists as detached, and `rebase --abort` would undo the landing.
    for git_dir in _git_dirs(root):
        if any(
            os.fsencode(ref) in file.read_bytes().split() for name in _REBASING if (file := git_dir / name).exists()
        ):
            raise _busy(f"{target} is being rebased.", "Finish or abort the rebase, then land.")
    holders = worktrees_on(root, target)
    if len(holders) > 1:
        raise _busy(f"{target} is checked out in more than one worktree.", "Leave it in one.", worktrees=holders)
    for worktree in holders:
        require_at_rest(worktree)
    return holders[0] if holders else None


@contextmanager
def _locked(
    root: str, target: str, old: str, new: str, worktree: str | None, *locks: int
) -> Iterator[Callable[[], None]]:
    """Hold git's own locks on the ref and on HEAD. Unless it is told to commit, git lets go and moves nothing."""
    command = [*git.PROGRAM, "-C", worktree or root, "update-ref", "-m", "remit: land", "--stdin"]
    pipe = subprocess.PIPE
    # In a session of its own, git outlives a signal to the Hall, and so never leaves its locks behind.
    with subprocess.Popen(
        command,
        env=git.environment(),
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        bufsize=0,
        start_new_session=True,
        pass_fds=locks,
    ) as process:

        def send(*lines: str) -> None:
            assert process.stdin is not None
            assert process.stdout is not None
            assert process.stderr is not None
            process.stdin.write(git.as_lines(lines))
            if f"{lines[-1]}: ok\n".encode() not in iter(process.stdout.readline, b""):
                said = process.stderr.read().decode(errors="replace").strip()
                if ".lock': File exists" in said:
                    raise _held(said.partition("Unable to create '")[2].partition("': File exists")[0])
                raise _busy(f"{target} could not be moved: {said}", "Land it again.")

        send("start", f"update refs/heads/{target} {new} {old}", "prepare")
        if _holder(root, target) != worktree:
            raise _busy(f"{target} was checked out or left during the landing.", "Land it again.")
        yield lambda: send("commit")


def _check_files(worktree: str, old: str, new: str, index: Path, *locks: int) -> None:
    """Refuse if the update would touch the owner's work, or a folder that cannot be written. It refreshes `index`."""
    changes = tree_changes(worktree, old, new)
    _stage_arrived(worktree, changes, old, new, index)
    if in_the_way := _in_the_way(worktree, changes, new, index):
        raise _dirty("The landing would overwrite files that git does not track.", worktree, paths=in_the_way)
    for folder in sorted({Path(worktree, change.path).parent for change in changes}):
        nearest = next(each for each in (folder, *folder.parents) if os.path.isdir(each))
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise _unwritten(worktree, f"The folder {nearest} cannot be written to.")
    refresh = ("update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh")
    if said := _failure(worktree, index, *refresh, locks=locks):
        raise _unwritten(worktree, said)
    if said := _failure(worktree, index, *_READ_TREE, "--dry-run", old, new, locks=locks):
        raise _dirty("The landing would touch uncommitted work.", worktree, git_said=said)


def _stage_arrived(worktree: str, changes: Sequence[TreeChange], old: str, new: str, index: Path) -> None:
    """Stage each file that is on disk already just as it lands. git then leaves it alone, where it would refuse."""
    own = {"GIT_INDEX_FILE": str(index)}
    staged = differing_from(worktree, old, own)
    files = [x for x in changes if x.new_id and x.new_mode != GITLINK and x.path not in staged]
    if not (files := [each for each in files if os.path.lexists(os.path.join(worktree, each.path))]):
        return
    with index_of(worktree, new, index.parent) as landed:
        paths = b"".join(os.fsencode(each.path) + b"\0" for each in files)
        # A folder at such a path fails this, and is then reported as being in the way.
        if _failure(worktree, Path(landed["GIT_INDEX_FILE"]), *_READ_FILES, stdin=paths):
            return
        differing = differing_from(worktree, new, landed)
    if arrived := [each for each in files if each.path not in differing]:
        stage(worktree, arrived, own)


def _update_files(worktree: str, old: str, new: str, index: Path, lock: int) -> None:
    _check_files(worktree, old, new, index, lock)
    if said := _failure(worktree, index, *_READ_TREE, old, new, locks=[lock]):
        raise _unwritten(worktree, said)


def _failure(worktree: str, index: Path, *arguments: str, stdin: bytes = b"", locks: Sequence[int] = ()) -> str | None:
    """Run git on a private index, and give its words if it failed. It only warns of a file that it cannot delete."""
    command = [*git.PROGRAM, "-c", "core.splitIndex=false", "-C", worktree, *arguments]
    env = git.environment({"GIT_INDEX_FILE": str(index)})
    done = subprocess.run(command, input=stdin, env=env, capture_output=True, start_new_session=True, pass_fds=locks)
    said = done.stderr.decode(errors="replace").strip() or f"git exited with {done.returncode}."
    return said if done.returncode or "unable to unlink" in said else None


def _in_the_way(worktree: str, changes: Sequence[TreeChange], new: str, index: Path) -> list[str]:
    """What stands on disk where the landing adds a path. git itself would overwrite it if it is ignored."""
    root = os.fsencode(worktree)
    added = {os.fsencode(change.path) for change in changes if change.old_id is None}

    def inode(path: bytes) -> int | None:
        with suppress(OSError):
            return os.lstat(os.path.join(root, path)).st_ino
        return None

    # git itself checks a path that is already staged as it will land.
    unstaged = set(map(os.fsencode, differing_from(worktree, new, {"GIT_INDEX_FILE": str(index)})))
    # By inode, since a file system that ignores case finds a renamed file under its new name too.
    leaving = {inode(os.fsencode(change.path)) for change in changes if change.new_id is None}
    found = {file for path in added & unstaged for file in _occupants(root, path)}
    return sorted(path.decode(errors="replace") for path in found if inode(path) not in leaving)[:MAX_NAMED_PATHS]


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
    return Path(git.git_dir(worktree))


def _dirty(message: str, worktree: str, **evidence: object) -> Refusal:
    next_move = "Commit that work or move it aside, then land. Nothing was changed."
    return Refusal(Code.TARGET_DIRTY, message, next_move, worktree=worktree, **evidence)


def _unwritten(worktree: str, said: str) -> Refusal:
    message, next_move = (
        f"The files of {worktree} cannot be updated. Nothing was changed.",
        "Mend the cause, then land.",
    )
    return Refusal(Code.CHECKOUT_FAILED, message, next_move, worktree=worktree, git_said=said[-2_000:])


def _busy(message: str, next_move: str, **evidence: object) -> Refusal:
    return Refusal(Code.TARGET_BUSY, message, next_move, **evidence)


def _held(lock: str) -> Refusal:
    return _busy(f"git holds the lock {lock}.", "If no git is running there, delete that file. Then land.", lock=lock)
