"""A mission's diff as the owner reviews it: numbered lines, and what became of the places of earlier comments."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from msgspec import field

from remit.domain.feedback.events import LineComment, Side
from remit.domain.landing.review import FileDiff
from remit.domain.missions.letters import Candidate
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.domain.review import comments as rules
from remit.domain.review.comments import CommentFate, FollowedComment
from remit.domain.review.lines import DiffLine, lines_of, own_version, renumbered
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import clones_of
from remit.service.missions.lookup import candidates_of
from remit.service.ports.log import View


class Listing(Value, frozen=True):
    """One file's lines."""

    lines: list[DiffLine]
    path: str | None = None
    """Its path on the branch. None if its lines are not numbered as there, so that they can take no comment."""
    texts: dict[Side, str] = field(default_factory=dict)
    """The whole file before and after, where it is short. A line's syntax depends on those above it."""


class DiffReview:
    """Reads the diffs of one mission's candidates. git is asked nothing about the past."""

    def __init__(self, app: App, view: View, mission: Mission) -> None:
        self.app, self.mission, self.brain = app, mission, view.of(Brains)[mission.brain_id]
        self._is_present = view is view.present
        self.candidates = {each.commit: each for each in candidates_of(view, mission.mission_id)}

    def listings(self, shown: Sequence[FileDiff]) -> list[Listing]:
        """Number the files of the mission's diff as its candidate has them."""
        candidate, own = self.mission.candidate, []
        with suppress(Refusal):  # The diff of a squashed landing outlasts its candidate's commits.
            own = self._own(candidate) if candidate and shown else []
        if candidate is None or not own:
            return [Listing(lines_of(file.patch)) for file in shown]
        pairs = [(file, own_version(file, own)) for file in shown]
        names = [_versions(candidate, twin) if twin and twin.patch else {} for _, twin in pairs]
        texts = self.app.previews.texts(
            self._root, self._clones(candidate), [name for named in names for name in named.values()]
        )
        return [
            Listing(renumbered(file, twin), twin.path, _by_side(named, texts))
            if twin and (twin.patch is None) == (file.patch is None)
            else Listing(lines_of(file.patch))
            for (file, twin), named in zip(pairs, names, strict=True)
        ]

    def quoted(self, comment: LineComment) -> LineComment | None:
        """Add to a comment its lines. None if its diff has no such lines. One whose commit has gone stays as it is."""
        if (made_on := self.candidates.get(comment.commit)) is None:
            return None
        try:
            return rules.quoted(comment, self._own(made_on))
        except Refusal:
            return comment

    def followed(self, comment: LineComment) -> FollowedComment:
        """Find what the mission's candidate has changed at the place of a comment on an earlier one."""
        then, now = self.candidates.get(comment.commit), self.mission.candidate
        if now is None or not self._is_present:
            return FollowedComment(comment)
        with suppress(Refusal):
            if then and then.base and now.base:
                clones, change = self._clones(then, now), self.app.previews.change_of
                own = next((each for each in self._own(then) if each.path == comment.path), None)
                since = change(self._root, clones, then.commit, now.commit, comment.path)
                in_target = change(self._root, clones, then.base, now.base, own.paths[0] if own else comment.path)
                return rules.follow(comment, own, since, in_target)
        return FollowedComment(comment, CommentFate.UNKNOWN)

    def with_listing(self, followed: FollowedComment) -> tuple[FollowedComment, Listing]:
        """Add to a followed comment what is needed to show its changed lines."""
        comment, now = followed.comment, self.mission.candidate
        if not followed.lines or now is None:
            return followed, Listing([])
        path, clones = followed.renamed_to or comment.path, self._clones(self.candidates[comment.commit], now)
        names = {Side.OLD: f"{comment.commit}:{comment.path}", Side.NEW: f"{now.commit}:{path}"}
        texts = self.app.previews.texts(self._root, clones, list(names.values()))
        return followed, Listing(list(followed.lines), path, _by_side(names, texts))

    @cached_property
    def _root(self) -> str:
        return primary_root(self.app, self.brain)

    def _clones(self, *candidates: Candidate) -> list[str]:
        return clones_of(self.app, self.brain, *candidates)

    def _own(self, candidate: Candidate) -> list[FileDiff]:
        base = candidate.base
        return self.app.previews.diff(self._root, self._clones(candidate), base, candidate.commit, base) if base else []


def _versions(candidate: Candidate, file: FileDiff) -> dict[Side, str]:
    """Name, as git does, the versions of a file from which its diff shows lines."""
    new = {Side.NEW: f"{candidate.commit}:{file.path}"}
    return new | ({Side.OLD: f"{candidate.base}:{file.paths[0]}"} if file.removed else {})


def _by_side(names: dict[Side, str], texts: dict[str, str]) -> dict[Side, str]:
    return {side: texts[name] for side, name in names.items() if name in texts}
