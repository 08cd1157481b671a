"""A change that the grader gives as a diff or as paths, spelled from the worktree's root."""

from collections.abc import Iterable, Set

from msgspec.structs import replace

from remit.domain.checkouts import Checkout
from remit.domain.delegation.changes import Change, ChangeStatus
from remit.domain.delegation.diffs import changes_in, from_root, patches_in
from remit.domain.limits import MAX_DIFF_BYTES, within
from remit.domain.paths import EVERYTHING, is_within
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit
from remit.service.app import App


def in_diff(
    app: App, checkout: Checkout, cwd: str, diff: str, changed: Set[str], wanted: Set[str]
) -> tuple[tuple[Change, ...], dict[str, list[str]]]:
    """A diff's changes, and its patches for each of the `wanted` paths.

    `changed` is what differs in the worktree, which shows the folder that the diff was made in.
    """
    within("diff", len(diff), MAX_DIFF_BYTES)
    here = _standing_in(checkout, cwd).removeprefix(checkout.root).lstrip("/")
    as_given = changes_in(diff)
    rooted = from_root(as_given, here, changed, lambda path: app.places.exists(f"{checkout.root}/{path}"))
    changes = tuple(_resolved(app, checkout, change) for change in rooted)
    names = {given.path: change.path for given, change in zip(as_given, changes, strict=True) if change.path in wanted}
    patches: dict[str, list[str]] = {}
    for name, patch in patches_in(diff, names.keys()) if names else ():
        patches.setdefault(names[name], []).append(patch)
    return changes, patches


def touched(app: App, checkout: Checkout, cwd: str, typed: Iterable[str]) -> tuple[Change, ...]:
    paths = {app.places.repository_path(checkout, _standing_in(checkout, cwd), admit(path, "path")) for path in typed}
    for path in paths:
        _require_file(app, checkout, path)
    return tuple(Change(path, ChangeStatus.TOUCHED) for path in sorted(paths))


def _standing_in(checkout: Checkout, cwd: str) -> str:
    return cwd if is_within(cwd, checkout.root) else checkout.root


def _require_file(app: App, checkout: Checkout, path: str) -> None:
    """Refuse a folder: classed as one path, it would hide a fenced file in it. A submodule really is one path."""
    inside = app.places.names(f"{checkout.root}/{path}")
    if path == EVERYTHING or (inside and ".git" not in inside):
        message = f"{path!r} is a folder, and only files are graded."
        raise Refusal(Code.INVALID_INPUT, message, "Give --touched once for each file.", path=path)


def _resolved(app: App, checkout: Checkout, change: Change) -> Change:
    """`diff -u` names files as they were typed, which could miss a fence."""
    if {"", ".", ".."}.isdisjoint(change.path.split("/")):
        return change
    return replace(change, path=app.places.repository_path(checkout, checkout.root, change.path))
