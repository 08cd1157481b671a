"""Every brain's memory side by side, and what has crossed between them."""

from collections import Counter

from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.instants import Instant, plus
from remit.domain.memory.state import STALE_AFTER_S, Claim
from remit.domain.notes import ClaimState, Note
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.projections.portfolio import Reuse, crossed, reuses
from remit.service.app import App
from remit.service.brains.binding import sight
from remit.service.memory.reader import ClaimReader
from remit.service.ports.log import At, View
from remit.service.queries.claims import worktree_of

RECENT = 20
_COUNTED = (
    ClaimState.AUTHORED,
    ClaimState.VERIFIED,
    ClaimState.STALE,
    ClaimState.OUTDATED,
    ClaimState.WRONG,
    ClaimState.PROPOSED,
)


class Holding(Value, frozen=True):
    brain_id: str
    name: str
    isolated: bool
    claims: dict[ClaimState, int]
    freshness: float | None
    """The share of its standing claims that are not stale."""
    gave: int
    """Its promotions that stand in the medulla."""
    reused: int
    """How often other brains have reused them."""
    took: int
    """The claims of other brains that it has reused."""


class Portfolio(Value, frozen=True):
    brains: list[Holding]
    crossings: list[Note]
    """The latest promotions."""
    reuse_events: int
    excluded_count: int
    now: Instant


def portfolio(app: App, caller: Caller, at: At = None) -> Portfolio:
    root = worktree_of(app, caller, required=False)
    with app.log.read(at) as view:
        return portfolio_of(view, ClaimReader(app, view, sight(app, view, caller), root))


def portfolio_of(view: View, reader: ClaimReader, recent: int = RECENT) -> Portfolio:
    medulla = crossed(reader.claims, reader.sight)
    reused = list(reuses(medulla, reader.sight))
    promoted = [claim for claim in medulla if not claim.children and claim.state is not ClaimState.DEMOTED]
    promoted.sort(key=lambda claim: claim.origins[0].promoted_at or "", reverse=True)
    brains = view.of(Brains).all()
    shown = [brain for brain in brains if reader.sight.sees(brain.brain_id)]
    return Portfolio(
        brains=[_holding(view, reader, brain, promoted, reused) for brain in shown],
        crossings=[reader.note(claim) for claim in promoted[:recent]],
        reuse_events=len(reused),
        excluded_count=len(brains) - len(shown),
        now=view.now,
    )


def _holding(view: View, reader: ClaimReader, brain: Brain, promoted: list[Claim], reused: list[Reuse]) -> Holding:
    """Only a claim that was confirmed lately can be fresh, so only those are checked against their evidence."""
    name = brain.brain_id
    counts = {state: reader.claims.count(name, state) for state in _COUNTED}
    standing = counts[ClaimState.AUTHORED] + counts[ClaimState.VERIFIED]
    today = Counter(map(reader.state, reader.claims.confirmed_since(name, plus(view.now, -STALE_AFTER_S))))
    fresh = {state: today[state] for state in (ClaimState.AUTHORED, ClaimState.VERIFIED)}
    return Holding(
        brain_id=name,
        name=brain.name,
        isolated=name in reader.sight.isolated,
        claims=counts | fresh | {ClaimState.STALE: standing - sum(fresh.values())},
        freshness=sum(fresh.values()) / standing if standing else None,
        gave=sum(claim.brain_id == name and claim.stands for claim in promoted),
        reused=sum(name in reuse.givers for reuse in reused),
        took=sum(reuse.taker == name for reuse in reused),
    )
