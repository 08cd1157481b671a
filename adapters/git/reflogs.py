"""Reading how a worktree's head has moved since a baseline."""

import os
from pathlib import Path

from remit.adapters.git import program
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation.reflog import Step

Dated = tuple[int, Step]


def steps_after(checkout: Checkout, start: Snapshot) -> list[Step] | None:
    """The steps logged after a snapshot, or None if the reflog is not the one that the snapshot measured."""
    log = _read(Path(checkout.git_dir, "logs", "HEAD"))
    before, after = log[: start.reflog_length], log[start.reflog_length :]
    if not log or len(before) < start.reflog_length or before[-1:] not in (b"", b"\n"):
        return None
    last = _entries(before[before.rfind(b"\n", 0, -1) + 1 :])
    if last and last[0][1].new != start.head:
        return None
    return [step for _, step in _entries(after)]


def history(checkout: Checkout) -> list[Dated]:
    """Every step that the reflog still holds, oldest first, with its time in whole seconds."""
    if log := _read(Path(checkout.git_dir, "logs", "HEAD")):
        return _entries(log)
    return entries_from_git(checkout.root, "HEAD")


def entries_from_git(root: str, ref: str) -> list[Dated]:
    """Ask git for a reflog, oldest first. A repository that keeps its refs in a reftable has no file of it."""
    listing = program.lookup(root, "log", "-g", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", ref, "--")
    entries: list[Dated] = []
    for line in reversed((listing or "").splitlines()):
        commit, selector, message = [*line.split(" ", 2), ""][:3]
        old = entries[-1][1].new if entries else None
        entries.append((int(selector.rpartition("{")[2].rstrip("}")), Step(old, commit, message)))
    return entries


def is_missing(checkout: Checkout, start: Snapshot | None, taken: float) -> bool:
    """Whether the head may have moved without a trace: no reflog is kept, or what a snapshot measured was wiped."""
    if start and steps_after(checkout, start) is not None:
        return False
    steps = history(checkout)
    if start and start.reflog_length:
        return not any(step.new == start.head and second <= taken for second, step in steps)
    return not steps and not Path(checkout.git_dir, "logs", "HEAD").exists()


def stashes(checkout: Checkout) -> list[Dated]:
    """The entries of the stash, oldest first."""
    return entries_of(Path(checkout.common_dir, "logs", "refs", "stash"))


def entries_of(log: Path) -> list[Dated]:
    return _entries(_read(log))


def newest_stash(checkout: Checkout) -> str | None:
    entries = stashes(checkout)
    return entries[-1][1].new if entries else None


def written_since(checkout: Checkout, name: str, moment: float) -> bool:
    """Whether git wrote this file of the worktree's own directory after `moment`."""
    try:
        return os.stat(os.path.join(checkout.git_dir, name)).st_mtime > moment
    except FileNotFoundError:
        return False


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return b""


def _entries(log: bytes) -> list[Dated]:
    entries = []
    for line in log.decode(errors="replace").split("\n"):
        signed, _, message = line.partition("\t")
        words = signed.split(" ")
        if len(words) >= 5 and words[-2].isdigit():
            old, new = (commit if commit.strip("0") else None for commit in words[:2])
            entries.append((int(words[-2]), Step(old, new, message)))
    return entries
