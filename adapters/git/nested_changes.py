"""An agent's changes in a whole worktree: in its own repository, and in each that lies inside it."""

from pathlib import Path

from remit.adapters.git import reflogs
from remit.adapters.git.attribution import attribute
from remit.adapters.git.baselines import checkout_at
from remit.adapters.git.differences import untouched_since
from remit.adapters.git.fences import Fences
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.delegation.changes import (
    Baseline,
    Change,
    ChangeStatus,
    Observation,
    Obstacle,
    RepositoryBaseline,
    unread_doubts,
)
from remit.domain.paths import with_folders
from remit.domain.refusals import Refusal

_UNKNOWN = RepositoryBaseline("", "", Snapshot(None, 0, {}), {}, None)
_NOT_CHECKED_OUT = "{} was moved to another commit and is not checked out, so the fences inside it were not checked."


def observe(
    checkout: Checkout, scratch_dir: Path, fences: Fences, baseline: Baseline, today: Baseline, mapped: Snapshot
) -> Observation:
    own = attribute(checkout, scratch_dir, fences, baseline, today, baseline.taken, mapped)
    changes = {change.path: change.status for change in own.changes}
    doubts, set_aside = list(own.doubts), list(own.set_aside)
    unread_then, unread_now = baseline.all_unread, today.all_unread
    for path, now in today.nested.items():  # Each comes after the one that holds it.
        before, inner = baseline.nested.get(path), checkout_at(now.root)
        if before and before.snapshot.head == now.snapshot.head and changes.get(path) is ChangeStatus.ADDED:
            del changes[path]  # It was there already, and has only been added to git.
        found = inner and _inside(inner, scratch_dir, fences.inside(path), before, now, baseline.taken)
        if not inner or not found:
            unread_now[path] = Obstacle.UNREADABLE
            continue
        inside = _charged(inner, fences.inside(path), found, now, baseline.taken, moved=path in changes)
        if not before and _was_made_here(inner, baseline.taken):
            inside = dict.fromkeys(now.fenced, ChangeStatus.ADDED) | inside
            changes |= {path: ChangeStatus.ADDED} if not now.ignored or fences.guard(path) else {}
        changes |= {f"{path}/{name}": status for name, status in inside.items()}
        set_aside += (f"{path}/{name}" for name in found.set_aside if name in inside)
        doubts += (f"In {path}: {doubt}" for doubt in found.doubts)
    if checkout.git_dir == baseline.git_dir:
        for path, before in baseline.nested.items():
            if path not in today.nested and unread_now.keys().isdisjoint(with_folders(path)):
                changes |= _removed(path, before, fences)
    unopened = changes.keys() - today.nested.keys() - baseline.nested.keys()
    doubts += (
        _NOT_CHECKED_OUT.format(path) for path in sorted(unopened & _folders_of(fences)) if not fences.cover(path)
    )

    def was_seen(path: str, status: ChangeStatus) -> bool:
        """A file that only came into or went out of sight has not changed."""
        folders = with_folders(path)
        if status is ChangeStatus.DELETED:
            return Obstacle.UNREADABLE not in map(unread_now.get, folders)
        return unread_then.keys().isdisjoint(folders) or not untouched_since(checkout.root, path, baseline.taken)

    return Observation(
        changes=tuple(Change(path, status) for path, status in sorted(changes.items()) if was_seen(path, status)),
        unlike_packet=own.unlike_packet,
        doubts=(*doubts, *unread_doubts(unread_then | unread_now)),
        head=own.head,
        set_aside=tuple(sorted(set_aside)),
        began_at=own.began_at,
    )


def _inside(
    inner: Checkout,
    scratch_dir: Path,
    fences: Fences,
    before: RepositoryBaseline | None,
    now: RepositoryBaseline,
    taken: float,
) -> Observation | None:
    """What happened in a nested repository, or None if git cannot say."""
    try:
        return attribute(inner, scratch_dir, fences, before or _UNKNOWN, now, taken, None)
    except Refusal:
        return None


def _charged(
    inner: Checkout, fences: Fences, found: Observation, now: RepositoryBaseline, taken: float, *, moved: bool
) -> dict[str, ChangeStatus]:
    """The agent's changes in a nested repository. Of one that git ignores, only the fenced files count.

    Moving a submodule to another commit changes its files, whoever wrote them. So does a pull in a repository that
    the worktree does not track, since nothing else moves it.
    """
    charged = {change.path: change.status for change in found.changes if not now.ignored or fences.guard(change.path)}
    if moved or inner.git_dir == f"{inner.root}/.git":
        brought = (path for path in found.unlike_packet if fences.cover(path))
        fresh = (path for path in brought if not untouched_since(inner.root, path, taken))
        charged = dict.fromkeys(fresh, ChangeStatus.TOUCHED) | charged
    return charged


def _was_made_here(inner: Checkout, taken: float) -> bool:
    """Whether it was cloned or begun since. A submodule that was only checked out keeps its git directory elsewhere."""
    return inner.git_dir == f"{inner.root}/.git" and reflogs.written_since(inner, "description", taken)


def _removed(path: str, before: RepositoryBaseline, fences: Fences) -> dict[str, ChangeStatus]:
    """The changes of a nested repository that is gone: its folder, and the fenced files that went with it."""
    held = (*before.fenced, *before.guarded, *(name for name, blob in before.snapshot.dirty.items() if blob))
    fenced = [f"{path}/{name}" for name in held if fences.inside(path).cover(name)]
    return dict.fromkeys([*fenced, path] if not before.ignored or fences.guard(path) else fenced, ChangeStatus.DELETED)


def _folders_of(fences: Fences) -> set[str]:
    return {folder for pattern in fences.patterns for folder in with_folders(pattern.rstrip("/"))[:-1]}
