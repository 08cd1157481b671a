"""The `LineCapture` port. What a hook needs of it starts no git."""

import os
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import TYPE_CHECKING

from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.instants import HOUR, MINUTE, Instant, from_epoch
from remit.domain.lines.digests import text_of
from remit.domain.lines.events import EditSite

if TYPE_CHECKING:
    from remit.service.ports.lines import WrittenSince

REMEMBERED_S = 12 * HOUR
"""How long a tool may wait for a person's permission."""
_CLOCK_TICK_S = 1
"""Some file systems keep whole seconds."""
_REFLOG_TAIL_BYTES = 4096
_MOVE = re.compile(rb"^\w+ (\w{40,64}) .*?> (\d+) [-+]\d{4}", re.MULTILINE)


class GitLineCapture:
    def __init__(self, home: str) -> None:
        self._folder = os.path.join(home, "scratch", "before-writes")

    def site(self, checkout: Checkout, age_s: float = 0, margin_s: float = 0) -> EditSite:
        began = _now() - age_s
        earliest, (moves, logged) = began - margin_s, _last_moves(checkout)
        git_time = int(earliest)
        if moves and moves[-1][1] < logged - MINUTE:  # Commits are being backdated, as by `GIT_COMMITTER_DATE`.
            git_time = min(git_time, moves[-1][1])
        recent = dict.fromkeys(commit for commit, second in moves if second >= git_time)
        older = tuple(commit for commit in recent if min(logged, _stored_at(checkout, commit)) < earliest)
        return EditSite(checkout.root, checkout.branch, from_epoch(began), git_time, older)

    def is_untouched(self, worktree: str, path: str, since: Instant) -> bool:
        """Making or removing a file changes the folder above it."""
        file = os.path.join(worktree, path)
        while not os.path.lexists(file):
            file = os.path.dirname(file)
        with suppress(OSError):
            return from_epoch(os.lstat(file).st_ctime + _CLOCK_TICK_S) < since
        return False

    def remember(self, name: str, digests: Sequence[str]) -> None:
        os.makedirs(self._folder, exist_ok=True)
        for each in os.scandir(self._folder):
            with suppress(FileNotFoundError):
                if each.stat().st_mtime < _now() - REMEMBERED_S:
                    os.unlink(each)
        with open(draft := f"{self._file(name)}.{os.getpid()}", "w", encoding="ascii") as file:
            file.write("\n".join(digests))
        os.replace(draft, self._file(name))

    def recall(self, name: str) -> list[str] | None:
        with suppress(FileNotFoundError), open(self._file(name), encoding="ascii", errors="replace") as file:
            return file.read().split()
        return None

    def committed(self, checkout: Checkout, path: str, site: EditSite) -> str | None:
        from remit.adapters.git import program as git

        last = site.commits[-1:] or [
            git.lookup(checkout.root, "rev-list", "-1", f"--min-age={site.git_time - 1}", "HEAD")
        ]
        content = git.file_at(checkout.root, last[0], path) if last[0] else None
        return text_of(content or b"")

    def watch(self, checkout: Checkout, runner: str, snapshot: Callable[[], Snapshot]) -> "WrittenSince":
        from remit.adapters.git.runner_lines import RunnerLines

        return RunnerLines(checkout, runner, snapshot).edits

    def _file(self, name: str) -> str:
        return os.path.join(self._folder, sha256(name.encode()).hexdigest()[:32])


def _last_moves(checkout: Checkout) -> tuple[list[tuple[str, int]], float]:
    """The last commits of a worktree's reflog, each with its second, and when that log was last written."""
    with suppress(FileNotFoundError), open(f"{checkout.git_dir}/logs/HEAD", "rb") as log:
        found = os.fstat(log.fileno())
        log.seek(max(0, found.st_size - _REFLOG_TAIL_BYTES))
        return [(commit.decode(), int(second)) for commit, second in _MOVE.findall(log.read())], found.st_mtime
    return [], 0


def _stored_at(checkout: Checkout, commit: str) -> float:
    """When a commit was made, to less than the second that it records. Only one that is not packed shows that."""
    with suppress(OSError):
        return os.stat(f"{checkout.common_dir}/objects/{commit[:2]}/{commit[2:]}").st_mtime
    return float("inf")


def _now() -> float:
    """The time by the clock that stamps files and commits."""
    return time.clock_gettime(time.CLOCK_REALTIME)
