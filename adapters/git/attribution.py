"""Telling an agent's changes from all else that happened in its worktree."""

import os
from collections.abc import Collection
from pathlib import Path

from remit.adapters.git import program, reflogs, set_aside
from remit.adapters.git.content_ids import ContentIds
from remit.adapters.git.differences import differences, name_on_disk, paths_moved_by, untouched_since
from remit.adapters.git.fences import Fences
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation.changes import Change, ChangeStatus, Observation, RepositoryBaseline, status_of
from remit.domain.delegation.reflog import SQUASH_DOUBT, MoveKind, Step, doubts_about, unbroken
from remit.domain.paths import EVERYTHING
from remit.domain.values import Value

_LOST = "The list of the files that were dirty at the start is no longer in the home, so file times decided."
_NO_REFLOG = "The reflog is missing or was wiped, so a commit that the head has left would not be seen."
_ON_ANOTHER_BRANCH = "Commits that were made here are on another branch, and only their fenced files are charged."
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
    checkout: Checkout,
    scratch_dir: Path,
    fences: Fences,
    baseline: RepositoryBaseline,
    today: RepositoryBaseline,
    taken: float,
    mapped: Snapshot | None,
) -> Observation:
    """Find the agent's paths: those that differ, and were dirty then, are dirty now, or are in a commit made here.

    With nothing `mapped`, `unlike_packet` is all that differs from the start.
    """
    ids, now = ContentIds(checkout.root, scratch_dir), today.snapshot
    is_same = _is_measured(checkout, baseline, taken)
    is_lost = is_same and baseline.snapshot.kept is not None
    start = _start(checkout, baseline if is_same else None, taken, now)
    steps = unbroken(start.steps, start.snapshot.head, now.head)
    differing = differences(checkout, scratch_dir, ids.of, start.snapshot, now)
    committed = paths_moved_by(checkout, [step for step in steps if step.authored])
    if is_lost or not start.measured or any(path.endswith(".gitignore") for path in differing):
        dirty = now.dirty.keys() | committed if is_lost else now.dirty.keys() - committed
        for path in _dirty_before_baseline(checkout, taken, differing, dirty):
            del differing[path]
    own = differing.keys() & {*start.snapshot.dirty, *now.dirty, *committed}
    own -= _being_merged(checkout, now) - committed
    changes = {path: differing[path] for path in own}
    changes |= _guarded_changes(checkout, ids, baseline, today, None if is_same and not is_lost else taken)

    left, is_on_a_branch = set_aside.left_behind(checkout, steps, now.head)
    new_stashes = set_aside.stashed(checkout, steps, now.head, taken) if today.stash != baseline.stash else []
    gone = _written_by_agent(checkout, [*left, *new_stashes], start.snapshot, taken)
    fenced = {path: status for path, status in gone.items() if path not in changes and fences.cover(path)}
    uncharged = (gone.keys() - fenced.keys() - changes.keys()) & {version.path for version in left}

    arrivals = [step for step in steps if not step.authored]
    resets = [step for step in steps if step.kind is MoveKind.RESET]
    were_dirty = own & start.snapshot.dirty.keys()
    signs = {
        _ARRIVED_ON_DIRTY: were_dirty and were_dirty & paths_moved_by(checkout, arrivals),
        _RESET: (differing.keys() - own) & paths_moved_by(checkout, resets),
        **_unlogged_signs(checkout, steps, taken),
        _STASH: today.stash != baseline.stash and checkout.git_dir == baseline.git_dir,
        _ON_ANOTHER_BRANCH: is_on_a_branch and uncharged,
        _NO_REFLOG: now.head and reflogs.is_missing(checkout, baseline.snapshot if is_same else None, taken),
        _UNMEASURED: not start.measured,
        _LOST: is_lost,
    }
    stale = _unlike(checkout, scratch_dir, ids, mapped, now) if mapped and mapped != start.snapshot else differing
    ids.save()
    return Observation(
        changes=tuple(Change(path, status) for path, status in sorted((changes | fenced).items())),
        unlike_packet=tuple(sorted(stale)),
        doubts=tuple(dict.fromkeys((*doubts_about(steps), *(doubt for doubt, seen in signs.items() if seen)))),
        head=now.head,
        set_aside=tuple(sorted(fenced)),
        began_at=_began_at(checkout, start, None if is_lost else mapped, changes, arrivals) if mapped else {},
    )


def _began_at(
    checkout: Checkout, start: _Start, mapped: Snapshot | None, paths: Collection[str], arrivals: list[Step]
) -> dict[str, str | None]:
    """See `Observation.began_at`. `mapped` is None if the list of what was dirty is lost."""
    if mapped is None or not start.measured:
        return dict.fromkeys(paths)
    found = start.snapshot

    def is_as_mapped(path: str) -> bool:
        is_equal = found.dirty.get(path, "") == mapped.dirty.get(path, "") and mapped.kept is None
        return is_equal and (path in found.dirty or found.head == mapped.head)

    began = {path: None if path in found.dirty else found.head for path in paths if not is_as_mapped(path)}
    return began | dict.fromkeys(paths_moved_by(checkout, arrivals).intersection(paths))


def _written_by_agent(
    checkout: Checkout, versions: list[set_aside.Version], start: Snapshot, taken: float
) -> dict[str, ChangeStatus]:
    """Leave out what was dirty at the start, which is the owner's work wherever the agent put it."""
    new = (version for version in versions if version.blob != start.dirty.get(version.path, ""))
    return {each.path: each.status for each in new if not untouched_since(checkout.root, each.path, taken)}


def _unlike(checkout: Checkout, scratch_dir: Path, ids: ContentIds, mapped: Snapshot, now: Snapshot) -> Collection[str]:
    if mapped.kept:
        return [EVERYTHING]  # The list of what was dirty then is lost.
    if mapped.head and not program.has_commit(checkout.root, mapped.head):
        return [EVERYTHING]  # This clone has never had the commit that was mapped.
    return differences(checkout, scratch_dir, ids.of, mapped, now)


def _guarded_changes(
    checkout: Checkout,
    ids: ContentIds,
    baseline: RepositoryBaseline,
    today: RepositoryBaseline,
    unmeasured_since: float | None,
) -> dict[str, ChangeStatus]:
    """Changes to the files that git's status omits. Where the baseline cannot tell, file times do."""
    if unmeasured_since is not None:
        # Another worktree has ignored files of its own, or copies of those that were measured.
        fresh = (path for path, content in today.guarded.items() if content != baseline.guarded.get(path))
        return {
            path: ChangeStatus.ADDED for path in fresh if not untouched_since(checkout.root, path, unmeasured_since)
        }
    root, changes = os.fsencode(checkout.root), {}
    for path in baseline.guarded.keys() | today.guarded.keys():
        # A change to the ignore rules moves a file into or out of the guarded ones without touching it.
        before = baseline.guarded.get(path) or baseline.snapshot.dirty.get(path)
        after = today.guarded.get(path) or ids.of(name_on_disk(root, path), None)
        if before != after:
            changes[path] = status_of(existed=before is not None, exists=after is not None)
    return changes


def _is_measured(checkout: Checkout, baseline: RepositoryBaseline, taken: float) -> bool:
    """Whether the baseline is of this very worktree, which may have been moved since."""
    if reflogs.written_since(checkout, "commondir", taken):  # Made anew, perhaps under an old name.
        return False
    moved = not os.path.exists(baseline.git_dir) and Path(baseline.git_dir).name == Path(checkout.git_dir).name
    return checkout.git_dir == baseline.git_dir or (
        moved and reflogs.steps_after(checkout, baseline.snapshot) is not None
    )


def _start(checkout: Checkout, measured: RepositoryBaseline | None, taken: float, now: Snapshot) -> _Start:
    if measured and (steps := reflogs.steps_after(checkout, measured.snapshot)) is not None:
        return _Start(measured.snapshot, steps)
    history = reflogs.history(checkout)
    recent = [step for second, step in history if second >= int(taken)]
    if measured:  # Git has pruned the reflog, or keeps none in a file. Its times are only to the second.
        first = next((n for n, step in enumerate(recent) if step.old == measured.snapshot.head), len(recent))
        return _Start(measured.snapshot, recent[first:])
    if any(reflogs.written_since(checkout, name, taken) for name in ("commondir", "description")):
        # Made after the delegation, and perhaps from another commit than the one that the packet saw.
        steps = [step for _, step in history]
        if not now.head or (steps and steps[0].message.startswith("commit (initial)")):
            return _Start(Snapshot(None, 0, {}), steps)
        if steps:
            return _Start(Snapshot(steps[0].old or steps[0].new, 0, {}), steps if steps[0].old else steps[1:])
    recent = recent[1:] if recent and recent[0].old is None else recent
    return _Start(Snapshot(recent[0].old if recent else now.head, 0, {}), recent, measured=False)


def _dirty_before_baseline(
    checkout: Checkout, taken: float, differing: dict[str, ChangeStatus], dirty: Collection[str]
) -> list[str]:
    """Dirty files untouched since before the baseline, such as those that a new ignore rule uncovers."""
    untouched = [path for path in differing if path in dirty and untouched_since(checkout.root, path, taken)]
    deleted = {path for path, status in differing.items() if status is ChangeStatus.DELETED}.difference(untouched)
    moved = set(map(os.path.basename, deleted))  # Moving a folder leaves the times of its files alone.
    return [path for path in untouched if os.path.basename(path) not in moved]


def _being_merged(checkout: Checkout, now: Snapshot) -> set[str]:
    """Dirty paths that are just as an unfinished merge brought them."""
    if not Path(checkout.git_dir, "MERGE_HEAD").exists():
        return set()
    entries = program.fields(program.run(checkout.root, "ls-tree", "-r", "-z", "MERGE_HEAD").stdout)
    theirs = {path: summary.split()[2] for summary, _, path in (entry.partition("\t") for entry in entries)}
    incoming = program.run(checkout.root, "diff", "-z", "--name-only", "--no-renames", "HEAD...MERGE_HEAD", ok=(0, 128))
    return {path for path in program.fields(incoming.stdout) if now.dirty.get(path, "") == theirs.get(path)}


def _unlogged_signs(checkout: Checkout, steps: list[Step], taken: float) -> dict[str, bool]:
    """Say which doubts hold, of those about what git does to a worktree without a line in its reflog."""

    def written(name: str) -> bool:
        return reflogs.written_since(checkout, name, taken)

    # A squash merge writes ORIG_HEAD and logs nothing. So does a pull with nothing to bring, which has fetched.
    explained = written("FETCH_HEAD") or any(step.kind in (MoveKind.ARRIVAL, MoveKind.RESET) for step in steps)
    fresh = written("commondir")  # Adding a worktree writes it too.
    return {
        SQUASH_DOUBT: written("SQUASH_MSG") or (written("ORIG_HEAD") and not explained and not fresh),
        _UNFINISHED: any(map(written, ("MERGE_HEAD", "rebase-merge", "rebase-apply"))),
    }
