"""A preview of landing a candidate: what would land, what would run first, and what stands in the way."""

from typing import NamedTuple

from msgspec.structs import replace

from remit.domain.attempts.events import Opinion
from remit.domain.blocks.state import fences
from remit.domain.brains.state import Brain
from remit.domain.gates import Gate, GateResult, GateRun
from remit.domain.landing import decide as rules
from remit.domain.landing.events import LandingGated
from remit.domain.landing.review import Concern, FileDiff, Merge, concerns
from remit.domain.missions.letters import Candidate, Phase
from remit.domain.missions.state import Mission
from remit.domain.paths import covering
from remit.domain.refusals import Refusal
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board, BoardGroup
from remit.projections.brains import Brains
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import clones_of, gate_of, target_of
from remit.service.ports.log import View
from remit.service.proofs import is_green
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
    failed_run: GateRun | None
    """The last run that a landing made on this candidate, unless it was green."""
    target: str | None = None
    merge: Merge | None = None
    """None where git was not asked, or could not tell."""
    files: tuple[FileDiff, ...] | None = None
    concerns: tuple[tuple[Concern, list[str]], ...] = ()
    fenced: tuple[str, ...] = ()
    gate: str | None = None
    gates_on_land: bool = False
    gates_on_stamp: bool = False
    unreadable: str | None = None


class CandidateCard(NamedTuple):
    preview: LandingPreview
    opinion: Opinion | None
    cost_usd: float | None


class Rival(Value, frozen=True):
    """Another waiting candidate, and the paths in which the two conflict."""

    mission: Mission
    paths: tuple[str, ...]


class Target(NamedTuple):
    root: str
    """The primary checkout."""
    branch: str | None
    tip: str | None


def landing_runs(view: View, mission_id: str, commit: str | None = None) -> list[GateRun]:
    """List the runs of the gate that landings made, on any of the mission's candidates or on one commit."""
    events = view.events(f"landing:{mission_id}")
    return [event.run for event in events if isinstance(event, LandingGated) and commit in (None, event.commit)]


class LandingPreviews:
    """Makes the previews of one view. It asks git for each brain's target once, and nothing about the past."""

    def __init__(self, app: App, view: View) -> None:
        self.app, self.view = app, view
        self._targets: dict[str, Target] = {}

    def of(self, mission: Mission) -> LandingPreview:
        view, candidate = self.view, mission.candidate
        assert candidate is not None
        last = view.of(Receipts).last_command(mission.brain_id, mission.block_id)
        runs = landing_runs(view, mission.mission_id, candidate.commit)
        preview = LandingPreview(
            mission=mission,
            candidate=candidate,
            brain=view.of(Brains)[mission.brain_id],
            subject=rules.subject_of(mission),
            obstacle=rules.obstacle(candidate, view.of(Blocks).of_brain(mission.brain_id), view.now),
            earlier_command=last if last != candidate.command else None,
            failed_run=runs[-1] if runs and runs[-1].result is not GateResult.GREEN else None,
        )
        try:
            return self._with_git(preview) if view is view.present else preview
        except Refusal as refusal:
            return replace(preview, unreadable=refusal.message)

    def card(self, mission: Mission) -> CandidateCard:
        cost_usd = mission_cost(self.view, mission.mission_id)
        return CandidateCard(self.of(mission), opinion_on(self.view, mission), cost_usd)

    def target(self, brain: Brain) -> Target:
        if brain.brain_id not in self._targets:
            root = primary_root(self.app, brain)
            branch = target_of(self.app, brain, root)
            tip = self.app.repositories.commit(root, f"refs/heads/{branch}") if branch else None
            self._targets[brain.brain_id] = Target(root, branch, tip)
        return self._targets[brain.brain_id]

    def rivals(self, preview: LandingPreview) -> list[Rival]:
        if preview.merge is None or preview.merge.arrived:
            return []
        own, root = preview.candidate, self.target(preview.brain).root
        paths, found = set(own.paths), []
        waiting = self.view.of(Board).in_group([preview.brain.brain_id], BoardGroup.WAITING, MAX_RIVALS_SOUGHT)
        near = [(m, c) for m in waiting if (c := m.candidate) and c.commit != own.commit and paths & set(c.paths)]
        for mission, other in near[:MAX_RIVALS_MERGED]:
            clones = clones_of(self.app, preview.brain, own, other)
            try:
                conflicts = self.app.previews.conflicts(root, clones, own.commit, other.commit)
            except Refusal:
                continue  # Its own page says why it cannot be read.
            if conflicts:
                found.append(Rival(mission, conflicts))
        return found

    def _with_git(self, preview: LandingPreview) -> LandingPreview:
        app, blocks = self.app, self.view.of(Blocks)
        mission, candidate, brain = preview.mission, preview.candidate, preview.brain
        root, target, tip = self.target(brain)
        clones, waiting = clones_of(app, brain, candidate), mission.phase is Phase.MERGE_WAIT
        merge = app.previews.merge(root, clones, tip, candidate.commit) if tip and waiting else None
        # Against the primary's own tip, since the candidate's clone may hold commits that would come along.
        onto, commit = (tip if merge and not merge.arrived else candidate.base), candidate.commit
        if not waiting and (done := self.view.of(Receipts).by_mission.get(mission.mission_id)):
            onto, commit = (f"{landed}^", landed) if (landed := done.receipt.landed_commit) else (onto, commit)
        files = app.previews.diff(root, clones, onto, commit) if onto else []
        gate = gate_of(app, brain, blocks.get(mission.block_id), root)
        merged = merge.tree if merge and merge.tree else candidate.tree
        green = is_green(app, self.view, brain.brain_id, gate, candidate.tree)
        fenced = fences(blocks.of_brain(brain.brain_id))
        return replace(
            preview,
            target=target,
            merge=merge,
            files=tuple(files),
            concerns=tuple(concerns(files, gate or Gate(candidate.command)).items()),
            fenced=tuple(file.path for file in files if covering(fenced, file.path)),
            gate=gate.command if gate else None,
            gates_on_land=not rules.proves(candidate, merged, gate, known_green=green),
            gates_on_stamp=not rules.proves(candidate, candidate.tree, gate, known_green=green),
        )
