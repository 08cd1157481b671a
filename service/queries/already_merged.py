"""Finding the waiting candidates whose work reached the target some other way, however far down the tray they are."""

from contextlib import suppress

from remit.domain.brains.state import Brain
from remit.domain.landing.decide import obstacle
from remit.domain.landing.upstream import TargetTips
from remit.domain.refusals import Refusal
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board, BoardGroup
from remit.service.queries.landing_preview import LandingPreviews

MAX_ASKED = 50
"""How many new merges git is asked to try, for each brain and search. The next search goes on from there."""


class _Search(Value, frozen=True):
    tips: TargetTips | None
    holders: dict[str, str | None]
    """By commit, the branch that holds its work, if either does."""
    covers: tuple[int, int] | None
    """The counts of letters and of waiting missions when it was made. None until it has reached them all."""
    mission_ids: list[str]
    """Only the ids are kept, since a title may be erased meanwhile."""


class MergedWorkFinder:
    """It remembers what it found, so that in an open Hall a page costs the same however many candidates wait."""

    def __init__(self) -> None:
        self._searches: dict[str, _Search] = {}

    def find(self, previews: LandingPreviews, brain: Brain) -> dict[str, str | None]:
        """Give the missions that can be stamped with no second look, each with the branch that holds its work."""
        view, brain_ids = previews.view, [brain.brain_id]
        board = view.of(Board)
        if view is not view.present or not (waiting := board.count(brain_ids, BoardGroup.WAITING)):
            return {}
        try:
            tips = previews.standings.target(brain).tips
        except Refusal:
            return {}  # Each candidate's preview says why it cannot be read.
        counts, search = (board.letters(brain_ids), waiting), self._searches.get(brain.brain_id)
        if search is None or (search.tips, search.covers) != (tips, counts):
            known = search.holders if search and search.tips == tips else {}
            search = self._searches[brain.brain_id] = _search(previews, brain, known, counts)
        blocks, found = view.of(Blocks).of_brain(brain.brain_id), {}
        for name in search.mission_ids:
            if (candidate := board[name].candidate) and not obstacle(candidate, blocks, view.now):
                with suppress(Refusal):
                    if not previews.standings.newer_commits(brain, candidate):
                        found[name] = search.holders[candidate.commit]
        return found


def _search(previews: LandingPreviews, brain: Brain, known: dict[str, str | None], counts: tuple[int, int]) -> _Search:
    tips, holders, found = previews.standings.target(brain).tips, dict(known), list[str]()
    for mission in previews.view.of(Board).in_group([brain.brain_id], BoardGroup.WAITING, newest_first=False):
        if tips is None or (candidate := mission.candidate) is None or mission.synthetic:
            continue
        if (commit := candidate.commit) not in holders:
            if len(holders) - len(known) == MAX_ASKED:
                return _Search(tips, holders, None, found)
            holders[commit] = None
            with suppress(Refusal):
                if (merge := previews.standings.outline(brain, candidate)) and merge.arrived:
                    holders[commit] = merge.upstream or tips.branch
        if holders[commit]:
            found.append(mission.mission_id)
    return _Search(tips, holders, counts, found)
