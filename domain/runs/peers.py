"""Who may take a task over, and for how much."""

from collections.abc import Collection, Iterable, Sequence

from remit.domain.runners.events import Runner
from remit.domain.runners.spec import Policy
from remit.domain.runs.budget import RunBudget
from remit.domain.runs.events import Fitness, Referral, SkipReason
from remit.domain.values import Value

NONE = "none"
_ASIDE = " \t\"'`“”‘’«»"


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


def weigh(runner: Runner, fitness: Fitness, policy: Policy, budget: RunBudget, chain: Sequence[str]) -> Peer:
    """`chain` has the id of each runner that the task has passed through, the one that holds it included."""
    cap = budget.child_cap(policy.budget_share, runner.spec.max_cost_usd)
    bars = (
        (SkipReason.CYCLE, runner.runner_id in chain),
        (SkipReason.DEPTH, len(chain) > policy.max_depth),
        (SkipReason.BELOW_FITNESS, not is_fit(fitness, policy)),
        (SkipReason.BUDGET, cap <= 0),
    )
    barred = next((why for why, holds in bars if holds), None)
    return Peer(runner.name, runner.runner_id, runner.spec.description, fitness, cap, barred)


def is_fit(fitness: Fitness, policy: Policy) -> bool:
    """A peer with too few runs is unmeasured, and so cannot meet a positive floor."""
    measured = fitness.success_rate if fitness.runs >= policy.min_peer_runs else None
    return (measured or 0.0) >= policy.min_peer_success_rate


def referrals(peers: Iterable[Peer], otherwise: SkipReason) -> tuple[Referral, ...]:
    found = tuple(peer.referral(peer.barred or otherwise) for peer in peers)
    return found or (Referral(None, None, None, None, SkipReason.NO_CANDIDATES),)


def reason_of(peers: Collection[Peer], otherwise: SkipReason) -> SkipReason:
    """Why nothing was chosen, in one word: that of the peer that came closest."""
    reasons = {peer.barred or otherwise for peer in peers}
    closest_first = (
        SkipReason.NONE_FIT,
        SkipReason.UNPARSABLE,
        SkipReason.BUDGET,
        SkipReason.BELOW_FITNESS,
        SkipReason.DEPTH,
        SkipReason.CYCLE,
        SkipReason.LISTED,
    )
    return next((why for why in closest_first if why in reasons), SkipReason.NO_CANDIDATES)


def chosen(reply: str, offered: Iterable[Peer]) -> Peer | SkipReason:
    """The first line must be exactly one name. A name found inside a sentence may be one that it warns against."""
    line = reply.strip().partition("\n")[0].strip()
    name = line.strip(_ASIDE).removesuffix(".").strip(_ASIDE).casefold()
    if name == NONE:
        return SkipReason.NONE_FIT
    return next((peer for peer in offered if peer.name.casefold() == name), SkipReason.UNPARSABLE)
