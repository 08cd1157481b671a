"""Finding the waiting candidates whose work reached the target some other way, however far down the tray they are."""

from contextlib import suppress

from remit.domain.brains.state import Brain
from remit.domain.landing.decide import obstacle
from remit.domain.refusals import Refusal
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board, BoardGroup
from remit.service.brains.proof import clones_of
from remit.service.queries.landing_preview import LandingPreviews

MAX_ASKED = 50
"""How many new merges git is asked to try, for each brain and search. The next search goes on from there."""


class _Search(Value, frozen=True):
    tip: str | None
    in_target: dict[str, bool]
    """By commit, whether the tip holds its work."""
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
            target = previews.target(brain)
        except Refusal:
            return {}  # Each candidate's preview says why it cannot be read.
        counts, search = (board.letters(brain_ids), waiting), self._searches.get(brain.brain_id)
        if search is None or (search.tip, search.covers) != (target.tip, counts):
            known = search.in_target if search and search.tip == target.tip else {}
            search = self._searches[brain.brain_id] = _search(previews, brain, known, counts)
        blocks = view.of(Blocks).of_brain(brain.brain_id)
        candidates = ((name, board[name].candidate) for name in search.mission_ids)
        return {name: target.branch for name, each in candidates if each and not obstacle(each, blocks, view.now)}


def _search(previews: LandingPreviews, brain: Brain, known: dict[str, bool], counts: tuple[int, int]) -> _Search:
    app, (root, _, tip) = previews.app, previews.target(brain)
    in_target, found = dict(known), list[str]()
    for mission in previews.view.of(Board).in_group([brain.brain_id], BoardGroup.WAITING, newest_first=False):
        if tip is None or (candidate := mission.candidate) is None or mission.synthetic:
            continue
        if (commit := candidate.commit) not in in_target:
            if len(in_target) - len(known) == MAX_ASKED:
                return _Search(tip, in_target, None, found)
            in_target[commit] = False
            with suppress(Refusal):
                in_target[commit] = app.previews.merge(root, clones_of(app, brain, candidate), tip, commit).arrived
        if in_target[commit]:
            found.append(mission.mission_id)
    return _Search(tip, in_target, counts, found)
