"""Work that reached the target some other way, however far down the tray it waits."""

from contextlib import suppress

from remit.domain.brains.state import Brain
from remit.domain.landing.decide import obstacle, subject_of
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board, Shelf
from remit.service.app import App
from remit.service.brains.proof import clones_of
from remit.service.ports.log import View
from remit.service.queries.landing_preview import LandingPreviews, Target

MAX_ASKED = 50
"""New questions to git, for each brain and page. The next page goes on from there."""


class Arrival(Value, frozen=True):
    mission: Mission
    subject: str
    target: str | None


class _Survey(Value, frozen=True):
    tip: str | None
    held: dict[str, bool]
    """By commit, whether the tip holds its work."""
    board: tuple[int, int] | None
    """The counts of letters and of waiting missions that it covers. None until it has reached them all."""
    arrived: list[str]
    """Only the missions' ids, since a title may be erased meanwhile."""


class Arrivals:
    """It remembers what it found, so that a page costs the same however many candidates wait."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._surveys: dict[str, _Survey] = {}

    def of(self, view: View, brain: Brain, prospects: LandingPreviews) -> list[Arrival]:
        """Those that can be stamped with no second look, newest first."""
        board, brain_ids = view.of(Board), [brain.brain_id]
        if view is not view.present or not (waiting := board.count(brain_ids, Shelf.WAITING)):
            return []
        try:
            target = prospects.target(brain)
        except Refusal:
            return []  # Each candidate says why it cannot be read.
        counts, survey = (board.letters(brain_ids), waiting), self._surveys.get(brain.brain_id)
        if survey is None or (survey.tip, survey.board) != (target.tip, counts):
            known = survey.held if survey and survey.tip == target.tip else {}
            missions = board.shelved(brain_ids, Shelf.WAITING)
            survey = self._surveys[brain.brain_id] = self._survey(brain, target, missions, known, counts)
        blocks = view.of(Blocks).of_brain(brain.brain_id)
        return [
            Arrival(mission, subject_of(mission), target.branch)
            for mission in (board[mission_id] for mission_id in survey.arrived)
            if mission.candidate and not obstacle(mission.candidate, blocks, view.now)
        ]

    def _survey(
        self, brain: Brain, target: Target, missions: list[Mission], known: dict[str, bool], counts: tuple[int, int]
    ) -> _Survey:
        held, arrived = dict(known), list[str]()
        for mission in missions:
            if target.tip is None or (candidate := mission.candidate) is None or mission.synthetic:
                continue
            if (commit := candidate.commit) not in held:
                if len(held) - len(known) == MAX_ASKED:
                    return _Survey(target.tip, held, None, arrived)
                held[commit] = False
                with suppress(Refusal):
                    clones = clones_of(self._app, brain, candidate)
                    held[commit] = self._app.previews.merge(target.root, clones, target.tip, commit).arrived
            if held[commit]:
                arrived.append(mission.mission_id)
        return _Survey(target.tip, held, counts, arrived)
