"""A candidate as the owner weighs it: what would land, what would happen first, and what stands in the way."""

from typing import NamedTuple

from msgspec.structs import replace

from remit.domain.blocks.state import fences
from remit.domain.brains.state import Brain
from remit.domain.gates import Gate, GateResult, GateRun
from remit.domain.landing import decide as rules
from remit.domain.landing.events import LandingGated
from remit.domain.landing.merges import Merge
from remit.domain.landing.review import Concern, FileDiff, concerns
from remit.domain.missions.letters import Candidate, Phase
from remit.domain.missions.state import Mission
from remit.domain.paths import covering
from remit.domain.refusals import Refusal
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board, Shelf
from remit.projections.brains import Brains
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import clones_of, gate_of, target_of
from remit.service.ports.log import View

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
    red: GateRun | None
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


class Rival(Value, frozen=True):
    mission: Mission
    paths: tuple[str, ...]


class Target(NamedTuple):
    root: str
    """The primary checkout."""
    branch: str | None
    tip: str | None


class LandingPreviews:
    """For one view. It asks git about each brain once, and about the past not at all."""

    def __init__(self, app: App, view: View) -> None:
        self._app, self._view = app, view
        self._targets: dict[str, Target] = {}

    def of(self, mission: Mission) -> LandingPreview:
        view, candidate = self._view, mission.candidate
        assert candidate is not None
        last = view.of(Receipts).last_command(mission.brain_id, mission.block_id)
        runs = [run for commit, run in self.landing_runs(mission) if commit == candidate.commit]
        prospect = LandingPreview(
            mission=mission,
            candidate=candidate,
            brain=view.of(Brains)[mission.brain_id],
            subject=rules.subject_of(mission),
            obstacle=rules.obstacle(candidate, view.of(Blocks).of_brain(mission.brain_id), view.now),
            earlier_command=last if last != candidate.command else None,
            red=runs[-1] if runs and runs[-1].result is not GateResult.GREEN else None,
        )
        try:
            return self._with_git(prospect) if view is view.present else prospect
        except Refusal as refusal:
            return replace(prospect, unreadable=refusal.message)

    def target(self, brain: Brain) -> Target:
        if brain.brain_id not in self._targets:
            root = primary_root(self._app, brain)
            branch = target_of(self._app, brain, root)
            tip = self._app.repositories.commit(root, f"refs/heads/{branch}") if branch else None
            self._targets[brain.brain_id] = Target(root, branch, tip)
        return self._targets[brain.brain_id]

    def landing_runs(self, mission: Mission) -> list[tuple[str, GateRun]]:
        events = self._view.events(f"landing:{mission.mission_id}")
        return [(event.commit, event.run) for event in events if isinstance(event, LandingGated)]

    def rivals(self, prospect: LandingPreview) -> list[Rival]:
        """The other waiting candidates that this one conflicts with."""
        if prospect.merge is None or prospect.merge.arrived:
            return []
        own, root = prospect.candidate, self.target(prospect.brain).root
        paths, found = set(own.paths), []
        waiting = self._view.of(Board).shelved([prospect.brain.brain_id], Shelf.WAITING, MAX_RIVALS_SOUGHT)
        near = [(m, c) for m in waiting if (c := m.candidate) and c.commit != own.commit and paths & set(c.paths)]
        for mission, other in near[:MAX_RIVALS_MERGED]:
            clones = clones_of(self._app, prospect.brain, own, other)
            try:
                conflicts = self._app.previews.conflicts(root, clones, own.commit, other.commit)
            except Refusal:
                continue  # Its own page says why it cannot be read.
            if conflicts:
                found.append(Rival(mission, conflicts))
        return found

    def _with_git(self, prospect: LandingPreview) -> LandingPreview:
        app, blocks = self._app, self._view.of(Blocks)
        mission, candidate, brain = prospect.mission, prospect.candidate, prospect.brain
        root, target, tip = self.target(brain)
        clones, waiting = clones_of(app, brain, candidate), mission.phase is Phase.MERGE_WAIT
        merge = app.previews.merge(root, clones, tip, candidate.commit) if tip and waiting else None
        # Against the primary's own tip, since the candidate's clone may hold commits that would come along.
        onto, commit = (tip if merge and not merge.arrived else candidate.base), candidate.commit
        if not waiting and (done := self._view.of(Receipts).by_mission.get(mission.mission_id)):
            onto, commit = (f"{landed}^", landed) if (landed := done.receipt.landed_commit) else (onto, commit)
        files = app.previews.diff(root, clones, onto, commit) if onto else []
        gate = gate_of(app, brain, blocks.get(mission.block_id), root)
        fenced = fences(blocks.of_brain(brain.brain_id))
        return replace(
            prospect,
            target=target,
            merge=merge,
            files=tuple(files),
            concerns=tuple(concerns(files, gate or Gate(candidate.command)).items()),
            fenced=tuple(file.path for file in files if covering(fenced, file.path)),
            gate=gate.command if gate else None,
            gates_on_land=not rules.proves(candidate, merge.tree if merge and merge.tree else candidate.tree, gate),
            gates_on_stamp=not rules.proves(candidate, candidate.tree, gate),
        )
