"""Telling a mission's work among the commits that no ref leads to, once its branch and its reflogs have been deleted.

git keeps such commits for some weeks, but not the name of their branch. So they count as a mission's only if they begin
where it did and change what its agent edited, and no other work is as likely.
"""

from collections.abc import Collection, Mapping, Sequence

from remit.domain.instants import MINUTE, is_earlier
from remit.domain.missions.branches import DescribedCommit
from remit.domain.missions.reflogs import RefMove
from remit.domain.missions.state import Mission
from remit.domain.values import Value

MAX_LINES_TRIED = 10
EDITS_BEFORE_S = 60 * MINUTE
"""How long before a mission was opened an edit may have been its own, or that of work beside it."""


class DroppedLine(Value, frozen=True):
    """A commit that nothing leads to, with those of its first parents that were dropped too, oldest first."""

    commits: tuple[DescribedCommit, ...]
    paths: frozenset[str]

    @property
    def tip(self) -> str:
        return self.commits[-1].commit

    @property
    def origin(self) -> tuple[str, str]:
        """What its copies have in common, when they were rebased or amended."""
        return self.commits[0].authored_at, self.commits[0].subject

    def comes_after(self, commit: str | None) -> bool:
        return any(commit in each.parents[:1] for each in self.commits)

    def changes_most_of(self, paths: Collection[str]) -> bool:
        return has_most_of(self.paths, paths)


def has_most_of(changed: Collection[str], edited: Collection[str]) -> bool:
    return 2 * sum(path in changed for path in edited) > len(edited)


def lines_of(dropped: Sequence[DescribedCommit], paths: Mapping[str, set[str]]) -> list[DroppedLine]:
    """Join dropped commits into lines, the newest first. `paths` are those that each commit changes."""
    by_id, parents = {each.commit: each for each in dropped}, {name for each in dropped for name in each.parents}
    lines = []
    for tip in (each for each in dropped if each.commit not in parents):
        line = [tip]
        while line[-1].parents and (parent := by_id.get(line[-1].parents[0])):
            line.append(parent)
        lines.append(DroppedLine(tuple(line[::-1]), frozenset().union(*(paths[each.commit] for each in line))))
    return sorted(lines, key=lambda each: each.commits[-1].committed_at, reverse=True)


def possibly_of(mission: Mission, lines: Sequence[DroppedLine], edited: Collection[str]) -> list[DroppedLine]:
    """Pick the lines that may be a mission's work, given the files that it is known to have `edited`, if any."""
    since = [each for each in lines if not is_earlier(each.commits[-1].committed_at, mission.opened_at)]
    near = [each for each in since if _continues(mission, each) or not edited or not each.paths.isdisjoint(edited)]
    origins = {each.origin for each in near if _continues(mission, each) or each.comes_after(mission.head)}
    return [each for each in near if each.origin in origins][:MAX_LINES_TRIED]


def surely_of(
    mission: Mission,
    possible: Sequence[DroppedLine],
    merged: Sequence[DroppedLine],
    edited: Collection[str],
    edited_elsewhere: Collection[Collection[str]],
) -> DroppedLine | None:
    """Choose the merged line that is a mission's work. None if it could be another's, or its own could be unmerged."""
    if continuing := next((each for each in merged if _continues(mission, each)), None):
        return continuing
    fitting = [each for each in possible if each.changes_most_of(edited)]
    if not {each.origin for each in fitting} <= {each.origin for each in merged}:
        return None
    own = (each for each in fitting if each in merged and not any(map(each.changes_most_of, edited_elsewhere)))
    return next(own, None)


def arrived_unnamed(
    mission: Mission, in_target: Sequence[DescribedCommit], target_moves: Sequence[RefMove]
) -> list[DescribedCommit]:
    """Pick the target's commits that were made elsewhere, right on top of where a mission began.

    A fast-forward drops nothing, and one that was pushed or pulled names no branch.
    """
    made_there = {move.new for move in target_moves if move.makes_a_commit}
    on_top = (each for each in in_target if each.parents == (mission.head,) and each.commit not in made_there)
    return [each for each in on_top if not is_earlier(each.committed_at, mission.opened_at)]


def _continues(mission: Mission, line: DroppedLine) -> bool:
    return mission.work is not None and mission.work.commit is not None and line.comes_after(mission.work.commit)
