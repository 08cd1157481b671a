"""Gathering a file, its history and its edits, so that each line can be given its edit."""

from collections.abc import Sequence
from functools import cache

from remit.domain.brains.state import Brain
from remit.domain.checkouts import Checkout
from remit.domain.lines.authors import authors, first_lines, was_renamed_from
from remit.domain.lines.digests import LineKey
from remit.domain.lines.edits import sampled
from remit.domain.lines.events import LinesWritten
from remit.domain.lines.history import BlamedFile
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.projections.lines import WrittenLines
from remit.service.app import App
from remit.service.ports.log import View

MAX_EDITS = 5_000
"""Of one path, the newest that are looked for."""
MAX_SAMPLED = 48


class AttributedFile(Value, frozen=True):
    file: BlamedFile
    edits: Sequence[LinesWritten | None]
    """One for each line."""
    missing_keys: Sequence[str]
    """The keys that this home lacks, with which some of the file's edits were recorded."""


def attribute(app: App, view: View, brain: Brain, checkout: Checkout, path: str, commit: str | None) -> AttributedFile:
    """Find the edit behind each line of a file, in the worktree or in a commit."""
    blamed, recorded = app.blames.blame(checkout, path, commit), _Recorded(app, view, brain)
    edits = recorded.of_path(path)
    history = app.blames.history(checkout, path, commit, min(x.site.git_time for x in edits)) if edits else None
    file = blamed()
    edits += (edit for former in file.paths[1:] for edit in recorded.of_path(former))
    for other in sorted(recorded.paths_like(file) - set(file.paths)):
        if not app.blames.has(checkout, other, commit):
            theirs = recorded.of_path(other)
            edits += theirs if was_renamed_from(file, edits, theirs, recorded.keys_of(theirs)) else ()
    keys = recorded.keys_of(edits)
    missing = {edit.key_id for edit in edits} - {key.key_id for key in keys}
    edits = sorted((x for x in edits if x.key_id not in missing), key=lambda x: x.site.began_at, reverse=True)
    if edits and (file.renamed_from or any(edit.path != path for edit in edits)):
        history = app.blames.history(checkout, file.renamed_from or path, commit, min(x.site.git_time for x in edits))

    @cache
    def commits_of(branch: str) -> list[str]:
        return app.blames.made_on(checkout, branch)

    def made_on(edit: LinesWritten, commit: str) -> bool:
        from remit.projections.mission_commits import MissionCommits  # Few lines have rivals.

        if (branch := edit.site.branch) is None:
            return False
        missions = view.of(MissionCommits)
        own = missions.around(edit.brain_id, branch, edit.at)
        return commit in commits_of(branch) or not set(own).isdisjoint(missions.with_commit(commit))

    found = authors(file, history(), edits, keys, made_on) if history and edits else [None] * len(file.lines)
    return AttributedFile(file, found, sorted(missing))


class _Recorded:
    """A brain's edits. After a split, an edit is of the brain that its clone is in today."""

    def __init__(self, app: App, view: View, brain: Brain) -> None:
        brains = view.present.of(Brains)
        self._rows, self._brain, self._relatives = view.of(WrittenLines), brain, brains.relatives(brain)
        self._keys = [key.for_brain(brain.family) for key in app.line_keys.all()]
        self._homes = {clone.clone_id: x.brain_id for x in (*self._relatives, brain) for clone in x.clones}

    def of_path(self, path: str) -> list[LinesWritten]:
        found = (self._rows.of_path(each.brain_id, path, MAX_EDITS) for each in (self._brain, *self._relatives))
        return [x for edits in found for x in edits if self._homes.get(x.clone_id, x.brain_id) == self._brain.brain_id]

    def keys_of(self, edits: Sequence[LinesWritten]) -> list[LineKey]:
        used = {edit.key_id for edit in edits}
        return [key for key in self._keys if key.key_id in used]

    def paths_like(self, file: BlamedFile) -> set[str]:
        """The paths to which agents added some of the lines that a file began with."""
        digests = (digest for key in self._keys for digest in sampled(key, first_lines(file), MAX_SAMPLED))
        return {path for digest in digests for path in self._rows.paths_with(self._brain.brain_id, digest)}
