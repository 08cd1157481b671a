"""Rules for handing a task to a peer. An agent chooses the peer; depth, fitness and money are not its choice."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import Runner
from remit.domain.runners.spec import NO_PEER, Mode, Policy
from remit.domain.runs import events
from remit.domain.runs.budget import RunBudget
from remit.domain.runs.events import Fitness, Lineage, Referral, RunEvent, RunStatus, SkipReason
from remit.domain.runs.state import Run, RunEnding
from remit.domain.values import Value

_QUOTES = " \t\"'`“”‘’«»"
_CLOSEST_FIRST = (
    *("none_fit", "unparsable", "budget", "unavailable"),
    *("below_fitness", "depth", "cycle", "listed", "no_candidates"),
)
_BARS = {
    SkipReason.CYCLE: "has had this task already",
    SkipReason.DEPTH: "would be deeper than hand-offs may go",
    SkipReason.BELOW_FITNESS: "is under this runner's floor for fitness",
    SkipReason.BUDGET: "cannot be paid: the peers' share is spent, or is with another peer",
    SkipReason.UNAVAILABLE: "is held, since it cannot work for now",
    SkipReason.NO_CANDIDATES: "is no peer of this run",
}


class Peer(Value, frozen=True):
    name: str
    runner_id: str
    description: str
    fitness: Fitness
    cap_usd: float
    """What it would be given now."""
    barred: SkipReason | None

    def referral(self, reason: SkipReason) -> Referral:
        return Referral(self.name, self.description, self.fitness.success_rate, self.fitness.runs, reason)


def peers_among(runners: Iterable[Runner], own_id: str, policy: Policy) -> list[Runner]:
    """A runner's peers: all but itself and those that its policy excludes. Neither kind is ever named to its agent."""
    return [runner for runner in runners if runner.runner_id != own_id and not policy.excludes(runner.name)]


def weigh(
    runner: Runner, fitness: Fitness, policy: Policy, budget: RunBudget, chain: Sequence[str], *, held: bool = False
) -> Peer:
    """Work out a peer's cap and what bars it. `chain` has the id of each runner that has or has had the task.

    A peer with too few runs is unmeasured, and so cannot meet a positive floor.
    """
    cap = budget.child_cap(policy.budget_share, runner.spec.max_cost_usd)
    measured = fitness.success_rate if fitness.runs >= policy.min_peer_runs else None
    bars = (
        (SkipReason.CYCLE, runner.runner_id in chain),
        (SkipReason.DEPTH, len(chain) > policy.max_depth),
        (SkipReason.BELOW_FITNESS, (measured or 0.0) < policy.min_peer_success_rate),
        (SkipReason.UNAVAILABLE, held),
        (SkipReason.BUDGET, cap <= 0),
    )
    barred = next((why for why, holds in bars if holds), None)
    return Peer(runner.name, runner.runner_id, runner.spec.description, fitness, cap, barred)


def referrals(peers: Iterable[Peer], otherwise: SkipReason) -> tuple[Referral, ...]:
    """Say of each peer why it was not used: what bars it, or else `otherwise`."""
    found = tuple(peer.referral(peer.barred or otherwise) for peer in peers)
    return found or (Referral(None, None, None, None, SkipReason.NO_CANDIDATES),)


def chosen(reply: RunEnding, offered: Iterable[Peer]) -> Peer | SkipReason:
    """Read a selection, whose first line must be exactly one name. A name in a sentence may be one it warns against."""
    line = reply.output.strip().partition("\n")[0].strip()
    name = line.strip(_QUOTES).removesuffix(".").strip(_QUOTES)
    if reply.status is not RunStatus.SUCCESS:
        return SkipReason.UNPARSABLE
    return SkipReason.NONE_FIT if name.casefold() == NO_PEER else _named(offered, name) or SkipReason.UNPARSABLE


def select(
    run: Run, mode: Mode, peers: Sequence[Peer], choice: Peer | SkipReason, child_id: str, at: Instant
) -> list[RunEvent]:
    """Hand off to the chosen peer if nothing bars it among `peers`, as they are now. Else record why nobody got it."""
    if not run.running:
        return []
    wanted = choice.runner_id if isinstance(choice, Peer) else None
    if peer := next((peer for peer in peers if peer.runner_id == wanted and not peer.barred), None):
        return [
            events.HandOffSelected(*run.ids, mode, peer.name, peer.runner_id, peer.fitness, at=at),
            events.HandOffStarted(*run.ids, mode, peer.name, child_id, run.depth + 1, peer.cap_usd, at=at),
        ]
    unused = referrals(peers, choice if isinstance(choice, SkipReason) else SkipReason.LISTED)
    closest = min((referral.reason for referral in unused), key=_CLOSEST_FIRST.index)
    return [events.HandOffSkipped(*run.ids, mode, closest, run.depth + 1, unused, at=at)]


def awaited_peer(run: Run, peers: Sequence[Peer]) -> Peer | None:
    """Find the held peer that a run's last hand-off should wait for: one that it chose, or any if none is free."""
    tried = {each.peer for each in run.hand_offs if each.status is RunStatus.UNAVAILABLE}
    held = (peer for peer in peers if peer.barred is SkipReason.UNAVAILABLE and peer.cap_usd > 0)
    return next((peer for peer in held if peer.name in tried or all(each.barred for each in peers)), None)


def ask(run: Run, peers: Sequence[Peer], name: str, child_id: str, at: Instant) -> list[RunEvent]:
    """Hand off to the peer that an agent names. Asking for a barred one is recorded, and for a stranger is not."""
    peer = _named(peers, name)
    return select(run, Mode.MODEL_CHOICE, [peer], peer, child_id, at) if peer else []


def refusal(run: Run, peers: Sequence[Peer], name: str) -> Refusal:
    """Tell an agent why `ask` started no hand-off."""
    peer, itself = _named(peers, name), name.strip().casefold() == run.runner.casefold()
    why = (peer and peer.barred) or (SkipReason.CYCLE if itself else SkipReason.NO_CANDIDATES)
    next_move = "Do the task yourself, or see who is left with `remit peer list`."
    return Refusal(Code.HANDOFF_REFUSED, f"{clip(name, 80)} {_BARS[why]}.", next_move, reason=why)


def require_may_ask(run: Run, *, alive: bool) -> None:
    """Refuse unless the run's agent is at work on this host, and its spec lets it choose a peer."""
    if run.current_call is not events.Purpose.WORK or not alive:
        message = "That run is not at work on this host."
        raise Refusal(Code.HANDOFF_REFUSED, message, "Start a new run.", status=run.status)
    if not run.policy.allows(Mode.MODEL_CHOICE):
        message = f"{run.runner} may not choose a peer: its spec does not enable {Mode.MODEL_CHOICE}."
        raise Refusal(Code.HANDOFF_REFUSED, message, "Do the task yourself.")


def child_terms(parent: Run, own: Policy) -> tuple[Policy, Lineage]:
    """A child's policy and lineage. It keeps its `own` policy, but may go no deeper than its parent."""
    lineage = Lineage(events.LineageKind.DELEGATION, parent.run_id, parent.runner_id, parent.depth + 1, parent.chain)
    return replace(own, max_depth=min(own.max_depth, parent.policy.max_depth)), lineage


def _named(peers: Iterable[Peer], name: str) -> Peer | None:
    return next((peer for peer in peers if peer.name.casefold() == name.strip().casefold()), None)
