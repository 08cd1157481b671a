"""Asking memory. It is pulled, never pushed: by default a brain sees its own claims and the medulla."""

from collections.abc import Iterable
from enum import StrEnum
from heapq import merge
from itertools import islice

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.limits import MAX_TEXT_BYTES, within
from remit.domain.memory.matching import terms_of_question
from remit.domain.memory.state import MEDULLA, Claim
from remit.domain.notes import ClaimKind, ClaimState
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import bind, sight
from remit.service.memory.packet_claims import record_serving
from remit.service.memory.reader import Reader
from remit.service.memory.views import ClaimView, claim_view
from remit.service.ports.log import At, View

RECALLED = 10
LISTED = 50
_PAGES = 64
_SCANNED = 1_000


class Reach(StrEnum):
    PROJECT = "project"
    MEDULLA = "medulla"
    ALL_BRAINS = "all-brains"


class Recall(Value, frozen=True):
    claims: list[ClaimView]
    more: bool
    excluded_count: int
    """Brains left out by isolation."""


def recall(
    app: App, caller: Caller, query: str, reach: Reach | None = None, limit: int = RECALLED, at: At = None
) -> Recall:
    """The best first. A claim that was refuted still shows, after the others, so that nobody learns it again."""
    within("query", len(query.encode()), MAX_TEXT_BYTES)
    root = standing_in(app, caller, required=reach in (None, Reach.PROJECT))
    with app.log.read(at) as view:
        reader = Reader(app, view, sight(app, view, caller), root)
        shelves, excluded = _shelves(view, reader.sight, reach)
        if terms := terms_of_question(query):
            found: Iterable[Claim] = reader.search(shelves, list(ClaimKind), terms, depth=_PAGES, strict=False)
        else:  # A sign or a stop word is in no index.
            wanted = query.strip().casefold()
            found = (claim for claim in _newest(reader, shelves, _SCANNED) if wanted in claim.text.casefold())
        in_effect = (claim for claim in found if claim.state not in (ClaimState.PROPOSED, ClaimState.DEMOTED))
        best = sorted(islice(in_effect, 3 * limit), key=lambda claim: not claim.stands)
        shown = [claim_view(reader, claim) for claim in best[:limit]]
        own = reader.sight.own
        taken = [c.claim_id for c in best[:limit] if c.stands and c.shelf == MEDULLA and c.givers != {own}]
        news = own and at is None and [name for name in taken if not reader.claims.was_served(own, name)]
    if own and news:
        with app.log.transaction() as log:
            record_serving(log, own, news, caller.agent)
    return Recall(shown, len(best) > limit, excluded)


def list_claims(app: App, caller: Caller, reach: Reach | None = None, limit: int = LISTED, at: At = None) -> Recall:
    """The last confirmed first, with the merges that wait. Browsing is no reuse, so it appends nothing."""
    root = standing_in(app, caller, required=reach in (None, Reach.PROJECT))
    with app.log.read(at) as view:
        reader = Reader(app, view, sight(app, view, caller), root)
        shelves, excluded = _shelves(view, reader.sight, reach)
        return claims_on(reader, shelves, limit, excluded)


def claims_on(reader: Reader, shelves: Iterable[str], limit: int = LISTED, excluded_count: int = 0) -> Recall:
    """A shelf is a brain's id, or `MEDULLA`."""
    found = _newest(reader, shelves, limit + 1)
    return Recall([claim_view(reader, claim) for claim in found[:limit]], len(found) > limit, excluded_count)


def show(app: App, caller: Caller, typed: str, at: At = None) -> ClaimView:
    root = standing_in(app, caller, required=False)
    with app.log.read(at) as view:
        reader = Reader(app, view, sight(app, view, caller), root)
        return claim_view(reader, reader.find(typed))


def standing_in(app: App, caller: Caller, *, required: bool) -> str | None:
    """The caller's worktree, whose brain is registered if this is its first use."""
    return bind(app, caller).checkout.root if required or app.places.locate(caller.cwd) else None


def _shelves(view: View, seen: Sight, reach: Reach | None) -> tuple[list[str], int]:
    own = [seen.own] if seen.own else []
    if reach is Reach.PROJECT:
        return own, 0
    others = [brain.brain_id for brain in view.of(Brains).all() if brain.brain_id != seen.own]
    if reach is Reach.ALL_BRAINS:
        visible = [brain_id for brain_id in others if seen.sees(brain_id)]
        return [*own, MEDULLA, *visible], len(others) - len(visible)
    return [*(() if reach else own), MEDULLA], sum(not seen.open_to(brain_id) for brain_id in others)


def _newest(reader: Reader, shelves: Iterable[str], limit: int) -> list[Claim]:
    each = (reader.claims.descending(shelf) for shelf in shelves)
    claims = merge(*each, key=lambda claim: claim.confirmed_at, reverse=True)
    shown = (c for c in claims if c.state is not ClaimState.DEMOTED and reader.reaches(c) and reader.current(c) is c)
    return list(islice(shown, limit))
