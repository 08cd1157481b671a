"""Finds a run's peers, and starts the child that a hand-off needs."""

from collections.abc import Sequence

from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Policy
from remit.domain.runs.budget import RunBudget
from remit.domain.runs.events import HandOffSelected, HandOffStarted, RunEvent
from remit.domain.runs.hand_offs import Peer, child_terms, peers_among, require_may_ask, weigh
from remit.domain.runs.state import Run
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.brains.binding import sight
from remit.service.ports.log import Transaction, View
from remit.service.runners.trust import usable
from remit.service.runs.lifecycle import start_run


def weigh_peers(
    app: App, view: View, brain_id: str | None, policy: Policy, budget: RunBudget, chain: Sequence[str]
) -> list[Peer]:
    """Weigh the peers of the first runner in `chain`. Fitness leaves out what isolation keeps from this brain."""
    brains, runs, held = view.of(Brains), view.of(Runs), view.of(Runners).held(view.now)
    seen = Sight(brain_id, brains.isolated())
    return [
        weigh(
            runner, runs.fitness(runner.runner_id, seen.open_to), policy, budget, chain, held=runner.runner_id in held
        )
        for runner in peers_among(usable(app, view, brains[brain_id] if brain_id else None), chain[0], policy)
    ]


def peers_of(app: App, view: View, run_id: str) -> list[Peer]:
    run = view.of(Runs)[run_id]
    chain = [each.runner_id for each in view.of(Runs).delegators(run)]
    return weigh_peers(app, view, run.setting.brain_id, run.policy, run.budget, chain)


def asking_run(app: App, view: View, caller: Caller, *, only_looks: bool = False) -> Run:
    """The caller's own run, if it may ask for a peer. A look needs no sight of its process, which a sandbox hides."""
    if caller.run_id is None:
        raise Refusal(Code.UNKNOWN_RUN, "Only a run has peers, and REMIT_RUN is not set.", "See `remit run --dry-run`.")
    run = view.of(Runs).find(sight(app, view, caller), caller.run_id)
    require_may_ask(run, alive=run.process.host == app.host if only_looks else app.processes.alive(run.process))
    return run


def record_hand_off(
    app: App, log: Transaction, parent: Run, decided: Sequence[RunEvent], task: str
) -> tuple[Run, Runner] | None:
    """Append what was decided, and start the child if there is one, in the transaction that weighed its cap."""
    log.append(*decided)
    match decided:
        case [HandOffSelected(peer_id=peer_id), HandOffStarted(child_run_id=run_id, cap_usd=cap)]:
            runner, setting = log.of(Runners).runners[peer_id], parent.setting
            if setting.workspace:
                setting = replace(setting, workspace=run_id, folder=app.workspaces.folder(run_id))
            policy, lineage = child_terms(parent, runner.spec.delegation)
            child = start_run(app, log, run_id, runner, task, setting, cap_usd=cap, policy=policy, lineage=lineage)
            return child, runner
    return None
