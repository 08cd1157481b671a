"""Views of runners: their fitness, what their history suggests, and what a brain could be armed with."""

from msgspec.structs import asdict

from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.missions.letters import Capability
from remit.domain.refusals import Refusal
from remit.domain.runners.arming import ArmingStatus, own_gates, require_builders
from remit.domain.runners.events import Arming, Runner
from remit.domain.runners.holds import RunnerHold
from remit.domain.runners.trust import Trust, trust_of
from remit.domain.runs.hand_offs import peers_among
from remit.domain.runs.tuning import Proposal, proposals
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.runners import Runners
from remit.projections.runs import NO_BRAIN, Runs
from remit.service.app import App
from remit.service.brains.binding import sight
from remit.service.ports.log import At, View
from remit.service.ports.runners import RunnerFault
from remit.service.runners.arming import arming_status, follow_armings, offer_for
from remit.service.runners.trust import find_runner, is_visible, usable, visible_brains

TUNED_ON_RUNS = 200


class RunnerSummary(Value, frozen=True):
    runner_id: str
    name: str
    description: str
    capability: Capability
    trusted: bool
    state: Trust
    brains: tuple[str, ...] | None
    max_cost_usd: float
    file: str | None
    """For the owner alone: it may lie in an isolated brain."""
    runs: int
    success_rate: float | None
    mean_cost_usd: float | None
    hold: RunnerHold | None


class RunnerList(Value, frozen=True):
    runners: list[RunnerSummary]


class RunnerAdvice(Value, frozen=True):
    runner: str
    runs: int
    proposals: list[Proposal]


class ArmingState(ArmingStatus, frozen=True, kw_only=True):
    block_gates: dict[str, str]
    gating: Arming | None
    """The offer with no runner."""
    offers: list[Arming]
    problem: str | None
    """Why there is no offer with a runner."""


def list_runners(app: App, caller: Caller, at: At = None) -> RunnerList:
    follow_armings(app)
    with app.log.read(at) as view:
        return RunnerList(summaries(app, view, sight(app, view, caller, owners_view=True)))


def faults_of(app: App, caller: Caller, name: str) -> list[RunnerFault]:
    """Say why a runner will not work well here. One that was trusted on another host has nothing to try."""
    with app.log.read() as view:
        runner = find_runner(view, sight(app, view, caller, owners_view=True), name)
    return app.specs.faults(runner) if runner.host == app.host else []


def summaries(app: App, view: View, seen: Sight) -> list[RunnerSummary]:
    return [summary(app, view, seen, runner) for runner in view.of(Runners).all() if is_visible(view, seen, runner)]


def summary(app: App, view: View, seen: Sight, runner: Runner) -> RunnerSummary:
    """A view of the past cannot read the runner's file as it was, and takes it as it was trusted."""
    spec = runner.spec
    state = trust_of(runner, app.specs.digest if view is view.present else lambda file: runner.file_digest)
    return RunnerSummary(
        runner_id=runner.runner_id,
        name=spec.name,
        description=spec.description,
        capability=spec.capability,
        trusted=state is Trust.TRUSTED,
        state=state,
        brains=spec.brains and visible_brains(view, seen, runner),
        max_cost_usd=spec.max_cost_usd,
        file=runner.file if seen.owner else None,
        hold=view.of(Runners).held(view.now).get(runner.runner_id),
        **asdict(view.of(Runs).fitness(runner.runner_id, seen.open_to)),
    )


def arming_of(app: App, view: View, brain: Brain) -> ArmingState:
    """Whether a brain is armed, with an offer for each runner that may build there, and one only to gate.

    The past has no offers.
    """
    gating, offers, problem = None, [], None
    try:
        if view is view.present:
            gating = offer_for(app, view, brain, "")
            builders = require_builders(usable(app, view, brain))
            offers = [offer_for(app, view, brain, each.runner_id) for each in builders]
    except Refusal as refusal:
        problem = f"{refusal.message} {refusal.next_move}"
    status, gates = asdict(arming_status(app, view, brain)), own_gates(view.of(Blocks).of_brain(brain.brain_id))
    return ArmingState(**status, block_gates=gates, gating=gating, offers=offers, problem=problem)


def tune(app: App, caller: Caller, name: str) -> RunnerAdvice:
    with app.log.read() as view:
        seen, runs = sight(app, view, caller, owners_view=True), view.of(Runs)
        runner = find_runner(view, seen, name)
        ended = (
            run for run in runs.under(runner.runner_id, TUNED_ON_RUNS) if run.counts_for_fitness and not run.running
        )
        history = [run for run in ended if seen.open_to(run.setting.brain_id or NO_BRAIN)]
        peers = {
            peer.name: runs.fitness(peer.runner_id, seen.open_to)
            for peer in peers_among(view.of(Runners).all(), runner.runner_id, runner.spec.delegation)
            if is_visible(view, seen, peer) and trust_of(peer, app.specs.digest) is Trust.TRUSTED
        }
    return RunnerAdvice(runner.name, len(history), proposals(runner.spec, history, peers))
