"""Which other missions' commits a candidate carries. It is read from git, so a stack made by hand counts too."""

from contextlib import suppress
from functools import cache

from remit.domain.brains.state import Brain
from remit.domain.landing.stacks import Footing, Predecessor, footing_of, without_taken_up
from remit.domain.landing.upstream import TargetTips
from remit.domain.missions.letters import Candidate
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.landing_queue import LandingQueue
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.brains.proof import clones_of
from remit.service.ports.log import View


class Stacks:
    """It reads each clone's reflogs once, so it serves one view or one try at landing."""

    def __init__(self, app: App) -> None:
        self.app = app
        self._made_on = cache(app.previews.made_on_branches)

    def carried(self, view: View, mission: Mission, root: str, tips: TargetTips) -> list[Predecessor]:
        """List the missions of which a mission's candidate has commits that the target lacks, the lowest first.

        A commit is a mission's if it was that mission's candidate, or was written on the branch of an open one.
        """
        brain, own = view.of(Brains)[mission.brain_id], mission.candidate
        assert own is not None
        clones, board, offered = clones_of(self.app, brain, own), view.of(Board), view.of(LandingQueue).offered_by
        made_on = self._made_on(own.common_dir, tips.branch) if own.host == self.app.host else {}
        found: dict[str, Predecessor] = {}
        ended: set[str] = set()
        for commit in (each.commit for each in self.app.previews.commits(root, clones, own.commit, *tips.known)):
            offerers = (board[name] for name in offered.get(commit) or () if board[name].brain_id == brain.brain_id)
            offerer = next((each for each in offerers if not each.synthetic), None)
            # A branch outlives its mission, so what lies below an ended one's candidate is not its next mission's.
            writer = None if commit in ended else board.on_branch(brain.brain_id, made_on.get(commit))
            owner = offerer if offerer and offerer.phase.final else writer or offerer
            if owner is None or owner.mission_id == mission.mission_id or owner.mission_id in found:
                continue
            found[owner.mission_id] = Predecessor(
                owner, commit, self._footing(view, brain, own, owner, commit, root, tips)
            )
            if owner.phase.final:
                ended.update(each.commit for each in self.app.previews.commits(root, clones, commit, *tips.known))
        return without_taken_up(mission, list(reversed(found.values())))

    def _footing(
        self, view: View, brain: Brain, own: Candidate, owner: Mission, commit: str, root: str, tips: TargetTips
    ) -> Footing:
        previews, last = self.app.previews, owner.candidate
        clones, kept, landed = clones_of(self.app, brain, own, last or own), False, False
        with suppress(Refusal):  # That mission's own commits may have been pruned.
            if last:
                patches = previews.patch_ids(root, clones, commit, last.commit, *tips.known)
                kept = not patches or patches <= previews.patch_ids(root, clones, last.commit, commit)
            if kept and (done := view.of(Receipts).by_mission.get(owner.mission_id)) and done.receipt.landed_commit:
                landed = not previews.commits(root, clones, done.receipt.landed_commit, *tips.known)
        base = last.base if last and last.commit == commit else own.base
        arrived = landed or (
            tips.newest is not None and previews.merge(root, clones, tips.newest, commit, base).arrived
        )
        return footing_of(owner, arrived=arrived, kept=kept)
