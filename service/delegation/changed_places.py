"""Gathering the versions of a file that show whether a change fell in the packet's places."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from remit.domain.delegation.changes import ChangeStatus, Observation
from remit.domain.delegation.grades import Seen, Source
from remit.domain.delegation.place_marks import Lines, PlaceMark, copies_in, lines_of, was_changed
from remit.domain.delegation.state import Delegation
from remit.domain.values import Value
from remit.service.app import App


class _Versions(Value, frozen=True):
    """A file as the agent found it and left it. Each is None where it is not known."""

    before: Lines | None = None
    after: Lines | None = None
    began_as_mapped: bool = False


def places_changed(
    app: App, delegation: Delegation, seen: Seen, found: Observation | None, patches: Mapping[str, Sequence[str]]
) -> tuple[bool | None, ...]:
    """For each place, whether the agent changed it. `patches` has each file's parts of a diff that was given."""
    root, statuses = seen.worktree or delegation.baseline.root, {each.path: each.status for each in seen.changes}

    def committed(commit: str | None, path: str) -> Lines | None:
        text = app.changes.text_at(root, commit, path) if commit and app.places.exists(root) else None
        return None if text is None else lines_of(text)

    def in_worktree(path: str) -> _Versions:
        if found is None or path not in (change.path for change in found.changes):
            return _Versions()
        text = "" if statuses[path] is ChangeStatus.DELETED else app.places.source(root, path)
        before = committed(found.began_at.get(path), path)
        return _Versions(before, None if text is None else lines_of(text), path not in found.began_at)

    def in_diff(path: str) -> _Versions:
        from remit.domain.delegation.patches import patched  # Most debriefs are given no diff.

        before = committed(delegation.packet.staleness.git_head, path)
        if statuses[path] is ChangeStatus.DELETED:
            return _Versions(before, ())
        after = before if patches.get(path) else None
        for patch in patches.get(path, ()):
            after = None if after is None else patched(after, patch)
        return _Versions(before, after)

    readers: dict[Source, Callable[[str], _Versions]] = {Source.WORKTREE: in_worktree, Source.DIFF: in_diff}
    versions = cache(readers.get(seen.source, lambda path: _Versions()))

    def answer(path: str, marked: PlaceMark | None) -> bool | None:
        if path not in statuses:
            return False
        if marked is None or (file := versions(path)).after is None:
            return None
        was_there = file.began_as_mapped or bool(copies_in(file.before or (), marked))
        return was_changed(marked, file.after, was_there=was_there)

    marks = dict(zip(delegation.packet.places, delegation.delegated.place_marks, strict=False))
    return tuple(answer(place.path, marks.get(place)) for place in delegation.packet.places)
