"""Reading a worktree through a copy of its index, because `git status` and `git diff` rewrite the one they use."""

import os
import subprocess
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from remit.adapters.git import program
from remit.domain.checkouts import Checkout
from remit.domain.instants import DAY
from remit.domain.refusals import Refusal

UNUSED_COPY_LIFETIME = 14 * DAY

_SETTINGS = {
    "GIT_CONFIG_COUNT": "2",
    # Git would write the shared half of a split index into the repository.
    "GIT_CONFIG_KEY_0": "core.splitIndex",
    "GIT_CONFIG_VALUE_0": "false",
    # Otherwise a diff lists files of which only the time has changed.
    "GIT_CONFIG_KEY_1": "diff.autoRefreshIndex",
    "GIT_CONFIG_VALUE_1": "true",
}


def read(checkout: Checkout, scratch_dir: Path, *args: str) -> subprocess.CompletedProcess[bytes]:
    """Run a git command that may refresh only Remit's copy of the index."""
    copy = _current_copy(checkout, scratch_dir / "indexes")
    with suppress(Refusal):
        output = _run(checkout, copy, args)
        if copy is None or copy.exists():  # Git takes an index that has vanished for an empty one.
            return output
    if copy is not None:  # A damaged copy costs only itself.
        copy.unlink(missing_ok=True)
    return _run(checkout, _current_copy(checkout, scratch_dir / "indexes"), args)


def _run(checkout: Checkout, copy: Path | None, args: tuple[str, ...]) -> subprocess.CompletedProcess[bytes]:
    # The refreshed copy is kept, since a stale index makes git read every file again.
    env = _SETTINGS | ({"GIT_INDEX_FILE": str(copy), "GIT_OPTIONAL_LOCKS": "1"} if copy else {})
    return program.run(checkout.root, *args, env=env)


def _current_copy(checkout: Checkout, folder: Path) -> Path | None:
    """The copy of the index as it is now, made if need be. None where nothing was ever staged."""
    try:
        index = open(os.path.join(checkout.git_dir, "index"), "rb")  # noqa: SIM115
    except FileNotFoundError:
        return None
    with index:
        stat = os.fstat(index.fileno())
        worktree = sha256(os.fsencode(checkout.git_dir)).hexdigest()[:16]
        copy = folder.absolute() / f"{worktree}-{stat.st_ino:x}-{stat.st_size:x}-{stat.st_mtime_ns:x}"
        if not copy.exists():
            folder.mkdir(parents=True, exist_ok=True)
            draft = copy.with_name(f"{copy.name}.{os.urandom(4).hex()}")
            draft.write_bytes(index.read())
            # Git distrusts entries as young as the index itself, so the copy must keep its age.
            os.utime(draft, ns=(stat.st_atime_ns, stat.st_mtime_ns))
            with suppress(FileNotFoundError):  # Pruned by a reader that has met a newer index.
                draft.replace(copy)
                _prune(copy, worktree)
    return copy


def _prune(kept: Path, worktree: str) -> None:
    """Drop this worktree's older copies, and those of worktrees that have long been quiet."""
    oldest = kept.stat().st_ctime - UNUSED_COPY_LIFETIME
    for other in kept.parent.iterdir():
        with suppress(FileNotFoundError):
            superseded = other.name.startswith(worktree) and not other.name.startswith(kept.name)
            if superseded or other.stat().st_ctime < oldest:
                other.unlink()
