"""Uncommitted edits as the owner reviews them: each file's diff, and who made it."""

from contextlib import suppress

from remit.domain.delegation.changes import ChangeStatus
from remit.domain.instants import plus
from remit.domain.landing.review import FileDiff, repeats
from remit.domain.lines.uncommitted import ChangeAuthor, authorship
from remit.domain.refusals import Refusal
from remit.domain.sessions.left_edits import MAX_FILES, REMEMBERED_S, LeftEdits
from remit.domain.values import Value
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.queries.candidate_standing import MAX_REJECTED_SOUGHT, Standings
from remit.service.queries.left_edits import written_in
from remit.service.queries.mission_states import MissionStates, MissionSummary


class LeftFile(Value, frozen=True):
    diff: FileDiff
    subjects: list[str]
    """A rename has one for each of its paths."""
    authorship: ChangeAuthor
    was_rejected: bool
    """It still holds a change that the owner rejected, since a rejection touches no checkout."""


class LeftEditReview(Value, frozen=True):
    left: LeftEdits
    files: list[LeftFile]
    """Empty if the agents changed more than one press takes."""
    mission: MissionSummary | None
    target: str | None

    @property
    def unlisted(self) -> int:
        return len(self.left.files) + self.left.other_files - sum(len(file.subjects) for file in self.files)


def review_of(states: MissionStates, left: LeftEdits) -> LeftEditReview:
    app, view = states.app, states.view
    diffs = _diffs(app, left)
    keys = [key.for_brain(view.of(Brains)[left.brain_id].family) for key in app.line_keys.all()]

    def author_of(diff: FileDiff) -> ChangeAuthor:
        if set(diff.paths).isdisjoint(left.files):
            return ChangeAuthor.UNSEEN
        if diff.status is ChangeStatus.DELETED:
            return ChangeAuthor.AGENT
        written = [edit for path in diff.paths for edit in written_in(view, left.brain_id, left.worktree, path)]
        return authorship(diff.patch, written, keys)

    rejected = _rejected_paths(states, left, diffs)
    files = [LeftFile(x, [left.subject(path) for path in x.paths], author_of(x), x.path in rejected) for x in diffs]
    files.sort(key=lambda file: list(ChangeAuthor).index(file.authorship))
    mission = states.summary(view.of(Board)[left.mission_id]) if left.mission_id else None
    return LeftEditReview(left, files, mission, states.observer.clones(view, left.brain_id).target)


def _rejected_paths(states: MissionStates, left: LeftEdits, diffs: list[FileDiff]) -> set[str]:
    view, standings, found = states.view, Standings(states.app, states.observer.refs), set[str]()
    for mission in view.of(Board).rejected_in(left.brain_id, MAX_REJECTED_SOUGHT):
        is_recent = mission.updated_at >= plus(view.now, -REMEMBERED_S)
        if is_recent and mission.candidate and not left.blobs.keys().isdisjoint(mission.candidate.paths):
            with suppress(Refusal):  # Its commits may have been pruned.
                theirs = standings.files(view.of(Brains)[left.brain_id], mission.candidate)
                found |= {x.path for x in theirs if repeats([x], (each for each in diffs if each.path == x.path))}
    return found


def _diffs(app: App, left: LeftEdits) -> list[FileDiff]:
    """Read the files that are offered or, if one of the owner's is too large for that, only the agents'."""
    if (checkout := app.places.locate(left.worktree)) and len(left.files) <= MAX_FILES:
        for paths in (list(left.blobs), left.files):
            with suppress(Refusal):
                return app.previews.worktree_diff(left.worktree, [checkout.common_dir], left.head, paths)
    return []
