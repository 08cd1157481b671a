"""Telling an agent's changes from all else that happened in its worktree."""

import os
from collections.abc import Collection
from pathlib import Path

from remit.adapters.git import program, reflogs
from remit.adapters.git.differences import differences, name_on_disk, paths_moved_by
from remit.adapters.git.snapshots import content_id
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation.changes import Baseline, Change, ChangeStatus, Observation, status_of
from remit.domain.delegation.reflog import SQUASH_DOUBT, MoveKind, Step, doubts_about, unbroken
from remit.domain.paths import EVERYTHING
from remit.domain.values import Value

# The kernel dates files by a clock that ticks coarsely.
_FILE_CLOCK_LAG_S = 0.01

_UNMEASURED = "This worktree is older than the delegation but is not the one that it measured, so file times decided."
_ARRIVED_ON_DIRTY = "A pull, merge or checkout changed files that were already dirty."
_STASH = "The stash changed, so work from before the delegation may have been put away or brought back."
_RESET = "The head was reset to another commit, and what that changed is not charged."
_UNFINISHED = "A merge or rebase is unfinished, so what it brought in is mixed with the agent's work."


class _Start(Value, frozen=True):
    """Where this worktree stood at the delegation, and how its head has moved since."""

    snapshot: Snapshot
    steps: list[Step]
    measured: bool = True
    """False where nobody saw which files were dirty then."""


def attribute(
    checkout: Checkout, scratch_dir: Path, baseline: Baseline, today: Baseline, mapped: Snapshot
) -> Observation:
    """Find the agent's paths: those that differ, and were dirty then, are dirty now, or are in a commit made here."""
    now = today.snapshot
    start = _start(checkout, baseline, now)
    steps = unbroken(start.steps, start.snapshot.head, now.head)
    differing = differences(checkout, scratch_dir, start.snapshot, now)
    committed = paths_moved_by(checkout, [step for step in steps if step.authored])
    if not start.measured or any(path.endswith(".gitignore") for path in differing):
        for path in _dirty_before_baseline(checkout, baseline, differing, now.dirty.keys() - committed):
            del differing[path]
    own = differing.keys() & {*start.snapshot.dirty, *now.dirty, *committed}
    own -= _being_merged(checkout, now) - committed

    doubts = doubts_about(steps)
    arrivals = [step for step in steps if not step.authored]
    if (were_dirty := own & start.snapshot.dirty.keys()) and were_dirty & paths_moved_by(checkout, arrivals):
        doubts.append(_ARRIVED_ON_DIRTY)
    if (differing.keys() - own) & paths_moved_by(checkout, [step for step in steps if step.kind is MoveKind.RESET]):
        doubts.append(_RESET)
    doubts += _unlogged_doubts(checkout, baseline, steps) + ([] if start.measured else [_UNMEASURED])
    changes = {path: differing[path] for path in own} | _guarded_changes(checkout, baseline, today)
    stale = differing.keys() if mapped == start.snapshot else _unlike(checkout, scratch_dir, mapped, now)
    return Observation(
        changes=tuple(Change(path, status) for path, status in sorted(changes.items())),
        unlike_packet=tuple(sorted(stale)),
        doubts=tuple(dict.fromkeys(doubts)),
        head=now.head,
    )


def _unlike(checkout: Checkout, scratch_dir: Path, mapped: Snapshot, now: Snapshot) -> Collection[str]:
    if mapped.head and not program.lookup(checkout.root, "rev-parse", "--verify", "-q", f"{mapped.head}^{{commit}}"):
        return [EVERYTHING]  # This clone has never had the commit that was mapped.
    return differences(checkout, scratch_dir, mapped, now)


def _guarded_changes(checkout: Checkout, baseline: Baseline, today: Baseline) -> dict[str, ChangeStatus]:
    """Changes to fenced files that git ignores."""
    root = os.fsencode(checkout.root)
    if not _is_measured(checkout, baseline):
        # Another worktree has ignored files of its own, or copies of those that were measured.
        fresh = (path for path, content in today.guarded.items() if content != baseline.guarded.get(path))
        return {path: ChangeStatus.ADDED for path in fresh if not _untouched_since(root, path, baseline.taken)}
    changes = {}
    for path in baseline.guarded.keys() | today.guarded.keys():
        # A change to the ignore rules moves a file into or out of the guarded ones without touching it.
        before = baseline.guarded.get(path) or baseline.snapshot.dirty.get(path)
        after = today.guarded.get(path) or content_id(root, name_on_disk(root, path), None)
        if before != after:
            changes[path] = status_of(existed=before is not None, exists=after is not None)
    return changes


def _untouched_since(root: bytes, path: str, moment: float) -> bool:
    file = os.path.join(root, name_on_disk(root, path))
    return os.path.lexists(file) and os.lstat(file).st_ctime < moment - _FILE_CLOCK_LAG_S


def _is_measured(checkout: Checkout, baseline: Baseline) -> bool:
    """Whether the baseline is of this very worktree, which may have been moved since."""
    if reflogs.written_since(checkout, "commondir", baseline.taken):  # Made anew, perhaps under an old name.
        return False
    moved = not os.path.exists(baseline.git_dir) and Path(baseline.git_dir).name == Path(checkout.git_dir).name
    return checkout.git_dir == baseline.git_dir or (
        moved and reflogs.steps_after(checkout, baseline.snapshot) is not None
    )


def _start(checkout: Checkout, baseline: Baseline, now: Snapshot) -> _Start:
    measured = _is_measured(checkout, baseline)
    if measured and (steps := reflogs.steps_after(checkout, baseline.snapshot)) is not None:
        return _Start(baseline.snapshot, steps)
    history = reflogs.history(checkout)
    recent = [step for second, step in history if second >= int(baseline.taken)]
    if measured:  # Git has pruned the reflog, or keeps none in a file. Its times are only to the second.
        first = next((n for n, step in enumerate(recent) if step.old == baseline.snapshot.head), len(recent))
        return _Start(baseline.snapshot, recent[first:])
    if history and any(reflogs.written_since(checkout, name, baseline.taken) for name in ("commondir", "description")):
        # Made after the delegation, and perhaps from another commit than the one that the packet saw.
        steps = [step for _, step in history]
        return _Start(Snapshot(steps[0].old or steps[0].new, 0, {}), steps if steps[0].old else steps[1:])
    recent = recent[1:] if recent and recent[0].old is None else recent
    return _Start(Snapshot(recent[0].old if recent else now.head, 0, {}), recent, measured=False)


def _dirty_before_baseline(
    checkout: Checkout, baseline: Baseline, differing: dict[str, ChangeStatus], dirty: Collection[str]
) -> list[str]:
    """Dirty files untouched since before the baseline, such as those that a new ignore rule uncovers."""
    root = os.fsencode(checkout.root)
    # Moving a folder leaves the times of its files alone.
    moved = {os.path.basename(path) for path, status in differing.items() if status is ChangeStatus.DELETED}
    candidates = (path for path in differing if path in dirty and os.path.basename(path) not in moved)
    return [path for path in candidates if _untouched_since(root, path, baseline.taken)]


def _being_merged(checkout: Checkout, now: Snapshot) -> set[str]:
    """Dirty paths that are just as an unfinished merge brought them."""
    if not Path(checkout.git_dir, "MERGE_HEAD").exists():
        return set()
    entries = program.fields(program.run(checkout.root, "ls-tree", "-r", "-z", "MERGE_HEAD").stdout)
    theirs = {path: summary.split()[2] for summary, _, path in (entry.partition("\t") for entry in entries)}
    incoming = program.run(checkout.root, "diff", "-z", "--name-only", "--no-renames", "HEAD...MERGE_HEAD", ok=(0, 128))
    return {path for path in program.fields(incoming.stdout) if now.dirty.get(path, "") == theirs.get(path)}


def _unlogged_doubts(checkout: Checkout, baseline: Baseline, steps: list[Step]) -> list[str]:
    """Name the doubts that come from what git does to a worktree without a line in its reflog."""

    def written(name: str) -> bool:
        return reflogs.written_since(checkout, name, baseline.taken)

    # A squash merge writes ORIG_HEAD and logs nothing. So does a pull with nothing to bring, which has fetched.
    explained = written("FETCH_HEAD") or any(step.kind in (MoveKind.ARRIVAL, MoveKind.RESET) for step in steps)
    fresh = written("commondir")  # Adding a worktree writes it too.
    signs = {
        SQUASH_DOUBT: written("SQUASH_MSG") or (written("ORIG_HEAD") and not explained and not fresh),
        _STASH: reflogs.newest_stash(checkout) != baseline.stash and checkout.git_dir == baseline.git_dir,
        _UNFINISHED: any(map(written, ("MERGE_HEAD", "rebase-merge", "rebase-apply"))),
    }
    return [doubt for doubt, seen in signs.items() if seen]
