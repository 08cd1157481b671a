"""A preview of landing a candidate: what would land, what would run first, and what stands in the way."""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from remit.domain.attempts.events import Opinion
from remit.domain.blocks.state import fences
from remit.domain.brains.state import Brain
from remit.domain.gates import Gate, GateResult
from remit.domain.landing import decide as rules
from remit.domain.landing import stacks
from remit.domain.landing.blockers import Blocker, blocker_of
from remit.domain.landing.concerns import Concern, concerns
from remit.domain.landing.merged_work import carried_subjects
from remit.domain.landing.review import FileDiff, Merge, shared_conflicts
from remit.domain.landing.stacks import Footing, Predecessor
from remit.domain.missions.letters import Candidate, Phase
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.paths import covering
from remit.domain.refusals import Code, Refusal
from remit.domain.runs.cost import Cost
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board, BoardGroup
from remit.projections.brains import Brains
from remit.projections.proofs import Proofs
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.brains.proof import clones_of, gate_of
from remit.service.missions.clones import Refs
from remit.service.missions.runs import flakiness
from remit.service.ports.log import View
from remit.service.proofs import conditions_of
from remit.service.queries.candidate_standing import Standings
from remit.service.queries.landing_queue import QueueItem, press_for
from remit.service.queries.outgoing import unfinished_request
from remit.service.queries.runner_work import mission_cost, opinion_on

MAX_RIVALS_SOUGHT = 100
MAX_RIVALS_MERGED = 10


class LandingPreview(Value, frozen=True):
    mission: Mission
    candidate: Candidate
    brain: Brain
    subject: str
    obstacle: Refusal | None
    """Why it cannot be stamped."""
    earlier_command: str | None
    """The gate at the last stamp, where this one's differs."""
    press: QueueItem | None
    """The owner's last press for it, if that is under way or was refused."""
    warnings: tuple[CandidateWarning, ...]
    """Those of today, and then those from when it was gated."""
    target: str | None = None
    checkout: str | None = None
    """Where Land would move the target."""
    merge: Merge | None = None
    """None where git was not asked, or could not tell."""
    carried: tuple[Predecessor, ...] = ()
    """The missions of which it would land commits too."""
    files: tuple[FileDiff, ...] | None = None
    concerns: tuple[tuple[Concern, list[str]], ...] = ()
    fenced: tuple[str, ...] = ()
    gate: str | None = None
    gates_on_land: bool = False
    gates_on_stamp: bool = False
    unreadable: str | None = None
    has_remote: bool = False
    push_unfinished: bool = False
    """The owner pressed for a pull request, and none was recorded."""

    @property
    def land_subjects(self) -> list[str]:
        """What a press of "Land" signs."""
        return [self.subject, *carried_subjects(self.carried)]

    @property
    def blocker(self) -> Blocker | None:
        facts = (self.mission, self.warnings, self.obstacle, self.merge, self.carried)
        return blocker_of(*facts, unreadable=bool(self.unreadable))

    @property
    def is_queued(self) -> bool:
        """Whether a Hall, which may be another, has it in its queue."""
        return bool(self.press and self.press.is_under_way and self.press.commit == self.candidate.commit)

    @property
    def was_red(self) -> bool:
        """Whether the last press for it met a red gate."""
        return bool(self.press and self.press.refusal and self.press.refusal.code is Code.GATE_FAILED)

    def warns(self, *kinds: str) -> bool:
        return any(each.kind in kinds for each in self.warnings)


class CandidateCard(NamedTuple):
    preview: LandingPreview
    opinion: Opinion | None
    cost_usd: float | None
    cost: Cost


class Rival(Value, frozen=True):
    """Another waiting candidate, and the paths in which the two conflict."""

    mission: Mission
    paths: tuple[str, ...]


class LandingPreviews:
    """Makes the previews of one view. It asks git for each brain's target once, and nothing about the past."""

    def __init__(self, app: App, view: View, refs: Refs | None = None) -> None:
        self.app, self.view = app, view
        self.standings, self._worktree_of = Standings(app, refs), cache(app.repositories.worktree_of)
        self._remotes = cache(lambda root: app.remotes.names(root))
        self._gate_of = cache(self._find_gate)

    def of(self, mission: Mission) -> LandingPreview:
        view, candidate = self.view, mission.candidate
        assert candidate is not None
        last = view.of(Receipts).last_command(mission.brain_id, mission.block_id)
        preview = LandingPreview(
            mission=mission,
            candidate=candidate,
            brain=view.of(Brains)[mission.brain_id],
            subject=rules.subject_of(mission),
            obstacle=rules.obstacle(candidate, view.of(Blocks).of_brain(mission.brain_id), view.now),
            earlier_command=last if last != candidate.command else None,
            warnings=(*self.standings.warnings(view, mission), *candidate.warnings, *flakiness(view, mission)),
            press=press_for(self.app, view, mission.mission_id),
        )
        try:
            return self._with_git(preview) if view is view.present else preview
        except Refusal as refusal:
            return replace(preview, unreadable=self._why_unreadable(preview, refusal))

    def card(self, mission: Mission) -> CandidateCard:
        cost = mission_cost(self.view, mission.mission_id)
        return CandidateCard(self.of(mission), opinion_on(self.view, mission), cost.usd if cost else None, cost)

    def rivals(self, preview: LandingPreview) -> list[Rival]:
        if preview.merge is None or preview.merge.arrived:
            return []
        own, (root, tips) = preview.candidate, self.standings.target(preview.brain)
        if tips is None or tips.newest is None:
            return []
        paths, found = set(own.paths), []
        waiting = self.view.of(Board).in_group([preview.brain.brain_id], BoardGroup.WAITING, MAX_RIVALS_SOUGHT)
        near = [(m, c) for m in waiting if (c := m.candidate) and c.commit != own.commit and paths & set(c.paths)]
        for mission, other in near[:MAX_RIVALS_MERGED]:
            clones = clones_of(self.app, preview.brain, own, other)
            try:
                conflicts = self.app.previews.conflicts(root, clones, tips.newest, own.commit, other.commit)
            except Refusal:
                continue  # Its own page says why it cannot be read.
            shared = shared_conflicts(conflicts, own.paths, other.paths)
            if shared and not (self._carries(preview.mission, mission) or self._carries(mission, preview.mission)):
                found.append(Rival(mission, shared))
        return found

    def _carries(self, mission: Mission, other: Mission) -> bool:
        with suppress(Refusal):
            carried = self.standings.carried(self.view, mission)
            return any(each.mission.mission_id == other.mission_id for each in carried)
        return False

    def _why_unreadable(self, preview: LandingPreview, refusal: Refusal) -> str:
        with suppress(Refusal):
            if self.standings.is_gone(preview.brain, preview.candidate):
                return rules.commit_gone(preview.candidate, self.app.host).message
        return refusal.message

    def _files(self, preview: LandingPreview, merge: Merge | None, squashed: tuple[str, ...]) -> list[FileDiff]:
        """Compare with the primary's own tip, since the candidate's clone may hold commits that would come along."""
        (root, tips), candidate = self.standings.target(preview.brain), preview.candidate
        clones, diff = clones_of(self.app, preview.brain, candidate), self.app.previews.diff
        if candidate.stacked_on and candidate.base:
            return diff(root, clones, candidate.base, candidate.commit)
        if merge and tips and tips.newest and not (merge.arrived or merge.needs_pull):
            return diff(root, clones, tips.newest, candidate.commit, candidate.base, squashed)
        done = self.view.of(Receipts).by_mission.get(preview.mission.mission_id)
        if preview.mission.phase is not Phase.MERGE_WAIT and done and (landed := done.receipt.landed_commit):
            return diff(root, clones, f"{landed}^", landed)
        return diff(root, clones, candidate.base, candidate.commit) if candidate.base else []

    def _find_gate(self, brain_id: str, block_id: str | None, root: str) -> tuple[Gate | None, str | None]:
        """Find a block's gate, and the conditions under which it would run now. All its candidates share both."""
        gate = gate_of(self.app, self.view.of(Brains)[brain_id], self.view.of(Blocks).get(block_id), root)
        return gate, conditions_of(self.app, self.view, brain_id, gate) if gate else None

    def _with_git(self, preview: LandingPreview) -> LandingPreview:
        blocks = self.view.of(Blocks)
        mission, candidate, brain = preview.mission, preview.candidate, preview.brain
        root, tips = self.standings.target(brain)
        is_waiting = mission.phase is Phase.MERGE_WAIT
        carried = self.standings.carried(self.view, mission) if is_waiting else []
        squashed = stacks.commits_in(mission, carried)
        merge = self.standings.merge(brain, candidate, squashed=squashed) if is_waiting else None
        files = self._files(preview, merge, squashed)
        gate, conditions = self._gate_of(brain.brain_id, mission.block_id, root)
        merged = merge.tree if merge and merge.tree else candidate.tree
        known = self.view.of(Proofs).known(brain.brain_id, conditions, candidate.tree) if conditions else None
        green = known is not None and known.run.result is GateResult.GREEN
        fenced = fences(blocks.of_brain(brain.brain_id))
        return replace(
            preview,
            target=tips.branch if tips else None,
            checkout=(self._worktree_of(root, tips.branch) or root) if tips and merge else None,
            merge=merge,
            carried=tuple(each for each in carried if each.footing is not Footing.ARRIVED),
            has_remote=bool(self._remotes(root)),
            push_unfinished=unfinished_request(self.view, mission) is not None,
            files=tuple(files),
            concerns=tuple(concerns(files, gate or Gate(candidate.command)).items()),
            fenced=tuple(path for file in files for path in file.paths if covering(fenced, path)),
            gate=gate.command if gate else None,
            gates_on_land=not rules.proves(candidate, merged, gate, known_green=green),
            gates_on_stamp=not rules.proves(candidate, candidate.tree, gate, known_green=green),
        )
