"""Views of whom a task could be handed to, before a run and during one."""

from remit.domain.callers import Caller
from remit.domain.runners.spec import Policy
from remit.domain.runs.budget import RunBudget
from remit.domain.runs.events import Referral
from remit.domain.runs.hand_offs import Peer
from remit.domain.values import Value
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.runs.commands import resolve
from remit.service.runs.hand_offs import asking_run, peers_of, weigh_peers


class PeerList(Value, frozen=True):
    run_id: str
    peers: list[Peer]
    """Those that can be asked now."""
    referrals: list[Referral]
    """The others, each with what bars it."""


class DryRun(Value, frozen=True):
    runner: str
    max_cost_usd: float
    budget_usd: float
    """What its own program would be given."""
    child_cap_usd: float | None
    """The most that a first peer would be given."""
    delegation: Policy
    peers: list[Peer]
    dry_run: bool = True


def list_peers(app: App, caller: Caller) -> PeerList:
    with app.log.read() as view:
        run = asking_run(app, view, caller, only_looks=True)
        peers = peers_of(app, view, run.run_id)
    barred = [peer.referral(peer.barred) for peer in peers if peer.barred]
    return PeerList(run.run_id, [peer for peer in peers if not peer.barred], barred)


def dry_run(app: App, caller: Caller, name: str | None, fork_of: str | None) -> DryRun:
    brain = bind(app, caller).brain if app.places.locate(caller.cwd) else None
    with app.log.read() as view:
        runner, _ = resolve(app, view, caller, brain, name, fork_of)
        policy, budget = runner.spec.delegation, RunBudget(runner.spec.max_cost_usd)
        peers = weigh_peers(app, view, brain.brain_id if brain else None, policy, budget, [runner.runner_id])
    own = (runner.name, budget.limit, budget.agent_budget(policy.set_aside))
    if not policy.enabled:
        return DryRun(*own, None, policy, [])
    return DryRun(*own, budget.child_cap(policy.budget_share, budget.limit), policy, peers)
