"""The portfolio, read from the claims: what each brain holds, and what has crossed between brains."""

from collections import Counter
from collections.abc import Iterable, Iterator

from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.events import Event
from remit.domain.instants import Instant, plus
from remit.domain.memory.state import MEDULLA, STALE_AFTER_S, Claim
from remit.domain.notes import ClaimState, Note
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value, each, require
from remit.projections.brains import Brains
from remit.projections.claims import Claims, RecordedClaims
from remit.projections.projection import fold

RECENT = 20
_COUNTED = tuple(state for state in ClaimState if state is not ClaimState.DEMOTED)


class BrainClaims(Value, frozen=True):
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
    brains: list[BrainClaims]
    crossings: list[Note]
    """The latest promotions."""
    reuse_events: int
    excluded_count: int
    now: Instant


class Reuse(Value, frozen=True):
    claim_id: str
    givers: frozenset[str]
    taker: str
    agent: str | None
    at: Instant


def crossed(claims: Claims, sight: Sight) -> list[Claim]:
    """All that the medulla has ever held. Each promotion is a deliberate act, so there are few."""
    return [claim for claim in claims.descending(MEDULLA) if claim.open_to(sight)]


def reuses(medulla: list[Claim], sight: Sight) -> Iterator[Reuse]:
    """One for each brain that was served another's claim, unless the claim has been marked wrong."""
    for claim in medulla:
        for taking in claim.takings if claim.state is not ClaimState.WRONG else ():
            if sight.open_to(taking.brain_id):
                yield Reuse(claim.claim_id, claim.givers - {taking.brain_id}, taking.brain_id, taking.agent, taking.at)


def portfolio_in(events: Iterable[Event], now: Instant | None = None) -> Portfolio:
    """Each brain's claims in a log, and what has crossed between brains. Ages count to `now`, or to the last event."""
    if not (log := list(each(events, Event))):
        raise Refusal(Code.INVALID_INPUT, "There are no events.", "An iterator is read once: keep them in a list.")
    require(now := now or log[-1].at, str)
    brains = fold(Brains, log)
    sight = Sight(None, brains.isolated(), owner=True)
    return summarise(brains.listed(), RecordedClaims(fold(Claims, log), brains, sight, now))


def summarise(brains: list[Brain], reader: RecordedClaims, recent: int = RECENT) -> Portfolio:
    medulla = crossed(reader.claims, reader.sight)
    reused = list(reuses(medulla, reader.sight))
    promoted = [claim for claim in medulla if not claim.children and claim.state is not ClaimState.DEMOTED]
    promoted.sort(key=lambda claim: claim.origins[0].promoted_at or "", reverse=True)
    shown = [brain for brain in brains if reader.sight.sees(brain.brain_id)]
    return Portfolio(
        brains=[_brain_claims(reader, brain, promoted, reused) for brain in shown],
        crossings=[reader.note(claim) for claim in promoted[:recent]],
        reuse_events=len(reused),
        excluded_count=len(brains) - len(shown),
        now=reader.now,
    )


def _brain_claims(reader: RecordedClaims, brain: Brain, promoted: list[Claim], reused: list[Reuse]) -> BrainClaims:
    """Count one brain's claims. Only one confirmed lately can be fresh, so only those have their evidence checked."""
    name = brain.brain_id
    counts = {state: reader.claims.count(name, state) for state in _COUNTED}
    standing = counts[ClaimState.AUTHORED] + counts[ClaimState.VERIFIED]
    today = Counter(map(reader.state, reader.claims.confirmed_since(name, plus(reader.now, -STALE_AFTER_S))))
    fresh = {state: today[state] for state in (ClaimState.AUTHORED, ClaimState.VERIFIED)}
    return BrainClaims(
        brain_id=name,
        name=brain.name,
        isolated=name in reader.sight.isolated,
        claims=counts | fresh | {ClaimState.STALE: standing - sum(fresh.values())},
        freshness=sum(fresh.values()) / standing if standing else None,
        gave=sum(claim.brain_id == name and claim.stands for claim in promoted),
        reused=sum(name in reuse.givers for reuse in reused),
        took=sum(reuse.taker == name for reuse in reused),
    )
