"""Which other missions' commits a candidate carries. It is read from git, so a stack made by hand counts too."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from remit.domain.brains.state import Brain
from remit.domain.landing.review import CommitFacts, WrittenOn
from remit.domain.landing.stacks import Footing, Predecessor, footing_of, without_taken_up
from remit.domain.landing.upstream import TargetTips
from remit.domain.missions.letters import Candidate
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.projections.board import Board
from remit.projections.landing_queue import LandingQueue
from remit.projections.receipts import Receipts
from remit.projections.rows import key
from remit.service.app import App
from remit.service.brains.proof import clones_of
from remit.service.missions.lookup import candidates_of
from remit.service.ports.log import View


@dataclass(frozen=True)
class StackReader:
    """Reads what lies beneath one candidate."""

    app: App
    view: View
    brain: Brain
    root: str
    tips: TargetTips
    own: Candidate
    made_on: WrittenOn
    left_by: Mapping[str, Mission]
    """By commit, the open mission whose newest it was when its branch was deleted, and the reflog with it."""

    def predecessors(self, mission: Mission) -> list[Predecessor]:
        """List the other missions of which the candidate has commits that the target lacks, the lowest first."""
        found: dict[str, Predecessor] = {}
        for each in self._beyond_target(self.own.commit):
            commit, owner = each.commit, self._owner(each)
            if owner and owner.mission_id != mission.mission_id and owner.mission_id not in found:
                found[owner.mission_id] = Predecessor(owner, commit, self._footing(owner, commit))
        return without_taken_up(mission, list(reversed(found.values())))

    def _owner(self, written: CommitFacts) -> Mission | None:
        """Find the mission on whose branch a commit was written, or else the first whose candidate it was."""
        board, queue, brain_id = self.view.of(Board), self.view.of(LandingQueue), self.brain.brain_id
        if branch := self.made_on.branch_of(written):
            # A branch outlives its mission, so what an ended one offered there is not its next mission's.
            for earlier in (board[name] for name in queue.offered_on.get(key(brain_id, branch)) or ()):
                if earlier.phase.final and earlier.candidate and self._holds(earlier.candidate, written):
                    return earlier
            if writer := board.on_branch(brain_id, branch):
                return writer
        offerers = (board[name] for name in queue.offered_by.get(written.commit) or ())
        found = (each for each in offerers if each.brain_id == brain_id and not each.synthetic)
        return next(found, self.left_by.get(written.commit))

    def _footing(self, owner: Mission, commit: str) -> Footing:
        previews, last, tip = self.app.previews, owner.candidate, self.tips.newest
        clones, kept, landed = clones_of(self.app, self.brain, self.own, last or self.own), False, False
        with suppress(Refusal):  # That mission's own commits may have been pruned.
            if last:
                lacked = previews.patch_ids(self.root, clones, commit, last.commit, *self.tips.known)
                kept = not lacked or lacked <= previews.patch_ids(self.root, clones, last.commit, commit)
            done = (receipts := self.view.of(Receipts).by_mission).get(owner.mission_id)
            if done and done.receipt.landed_with:
                kept, done = done.receipt.commit == commit, receipts[done.receipt.landed_with]
            if kept and done and done.receipt.landed_commit:
                landed = not self._beyond_target(done.receipt.landed_commit)
        base = last.base if last and last.commit == commit else self.own.base
        arrived = landed or (tip is not None and previews.merge(self.root, clones, tip, commit, base).arrived)
        return footing_of(owner, arrived=arrived, kept=kept, offered=bool(candidates_of(self.view, owner.mission_id)))

    def _holds(self, other: Candidate, written: CommitFacts) -> bool:
        with suppress(Refusal):
            return any(self.made_on.counts_as(written, each) for each in self._beyond_target(other.commit, other))
        return False

    def _beyond_target(self, commit: str, *others: Candidate) -> tuple[CommitFacts, ...]:
        clones = clones_of(self.app, self.brain, self.own, *others)
        return self.app.previews.commits(self.root, clones, commit, *self.tips.known)
