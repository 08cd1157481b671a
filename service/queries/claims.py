"""Finding, listing and showing claims. By default a brain sees only its own and the medulla."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from heapq import merge
from itertools import islice

from msgspec.structs import asdict

from remit.domain.callers import Caller
from remit.domain.ids import id_prefix
from remit.domain.instants import Instant
from remit.domain.limits import MAX_TEXT_BYTES, within
from remit.domain.memory import decide
from remit.domain.memory.copies import original_of, twin_of
from remit.domain.memory.events import Proof
from remit.domain.memory.matching import terms_of_question
from remit.domain.memory.promotion import is_promotable
from remit.domain.memory.state import MEDULLA, Claim
from remit.domain.notes import ClaimKind, ClaimState, EvidenceState, Note, Reach
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.projections.claims import Claims
from remit.service.app import App
from remit.service.brains.binding import bind, sight
from remit.service.memory.reader import ClaimReader
from remit.service.ports.log import At

RECALLED = 10
LISTED = 50
_PAGES = 64
_SCANNED = 1_000
_SHORTEST_ID = 4
"""Fewer characters are searched as a word, since many ids start with them."""


class Cited(Value, frozen=True):
    brain: str
    path: str
    standing: EvidenceState


class ClaimView(Note, frozen=True, kw_only=True):
    """A claim in full."""

    brain: str
    kind: ClaimKind
    confidence: float
    proof: Proof | None
    evidence: tuple[Cited, ...]
    created_at: Instant
    confirmed_at: Instant
    children: tuple[str, ...]
    merged_into: str | None


class AddedClaim(ClaimView, frozen=True, kw_only=True):
    deduped: bool
    """The brain already had this statement."""


class ClaimRow(Value, frozen=True):
    """A claim and its copy in the medulla, which the owner sees as one."""

    claim: ClaimView
    copy: Note | None
    promotable: bool


class Recall(Value, frozen=True):
    claims: list[ClaimView]
    more: bool
    excluded_count: int
    """Brains left out by isolation."""


def recall(
    app: App, caller: Caller, query: str, reach: Reach | None = None, limit: int = RECALLED, at: At = None
) -> Recall:
    """Find the claims that fit a query, best first. A refuted one shows last, so that nobody learns it again."""
    within("query", len(query.encode()), MAX_TEXT_BYTES)
    with open_reader(app, caller, at, needs_brain=reach in (None, Reach.PROJECT)) as reader:
        shelves, excluded = _shelves(reader, reach)
        in_effect = (claim for claim in _fitting(reader, shelves, query) if claim.in_effect)
        best = sorted(islice(in_effect, 3 * limit), key=lambda claim: not claim.stands)
        shown = [claim_view(reader, claim) for claim in best[:limit]]
        own = reader.sight.own
        taken = [claim.claim_id for claim in best[:limit] if claim.stands and claim.is_foreign_to(own)]
        news = own and at is None and decide.serve(reader.claims, taken, own, caller.agent, reader.now)
    if own and news:
        with app.log.transaction() as log:
            log.append(*decide.serve(log.of(Claims), taken, own, caller.agent, log.now))
    return Recall(shown, len(best) > limit, excluded)


def list_claims(app: App, caller: Caller, reach: Reach | None = None, limit: int = LISTED, at: At = None) -> Recall:
    """List the latest claims, with the merges that wait. Browsing is no reuse, so it appends nothing."""
    with open_reader(app, caller, at, needs_brain=reach in (None, Reach.PROJECT)) as reader:
        shelves, excluded = _shelves(reader, reach)
        return claims_on(reader, shelves, limit, excluded)


def claims_on(reader: ClaimReader, shelves: Iterable[str], limit: int = LISTED, excluded_count: int = 0) -> Recall:
    """List the latest claims on some shelves. A shelf is a brain's id, or `MEDULLA`."""
    found = _newest(reader, shelves, limit + 1)
    return Recall([claim_view(reader, claim) for claim in found[:limit]], len(found) > limit, excluded_count)


def claim_rows(reader: ClaimReader, brain_ids: Iterable[str], query: str, limit: int) -> tuple[list[ClaimRow], bool]:
    """List the claims of some brains and the medulla, each with its copy, and say whether there are more.

    They are those that fit the words, path or id in `query`, or else the latest. The latest stand in the order in which
    they were written, so that a ruling moves no row.
    """
    within("query", len(query.encode()), MAX_TEXT_BYTES)
    claims, shelves, most = reader.claims, [*brain_ids, MEDULLA], 2 * limit + 1  # A row may be found twice.
    if not query:
        found: Iterable[Claim] = _newest(reader, shelves, most)
    else:
        by_id = claims.starting(id_prefix("clm", query), most) if len(query) >= _SHORTEST_ID else []
        found = [claim for claim in by_id if claim.shelf in shelves] or (
            claim for claim in _fitting(reader, shelves, query) if claim.state is not ClaimState.DEMOTED
        )
    originals = list(dict.fromkeys(original_of(claims, claim) for claim in islice(found, most)))
    shown = originals[:limit] if query else sorted(originals[:limit], key=lambda each: each.created_at, reverse=True)
    return [_row(reader, claim) for claim in shown], len(originals) > limit


def show(app: App, caller: Caller, typed: str, at: At = None) -> ClaimView:
    with open_reader(app, caller, at) as reader:
        return claim_view(reader, reader.find(typed))


def added(app: App, caller: Caller, claim_id: str, deduped: bool) -> AddedClaim:
    return AddedClaim(**asdict(show(app, caller, claim_id)), deduped=deduped)


def claim_view(reader: ClaimReader, claim: Claim) -> ClaimView:
    current = reader.current(claim).claim_id
    return ClaimView(
        **asdict(reader.note(claim, whole=True)),
        brain=reader.brains[claim.brain_id].name,
        kind=claim.kind,
        confidence=claim.confidence,
        proof=claim.proof,
        evidence=tuple(Cited(reader.brains[p.brain_id].name, p.path, reader.evidence_state(p)) for p in claim.evidence),
        created_at=claim.created_at,
        confirmed_at=claim.confirmed_at,
        children=claim.children,
        merged_into=None if current == claim.claim_id else current,
    )


@contextmanager
def open_reader(app: App, caller: Caller, at: At, *, needs_brain: bool = False) -> Iterator[ClaimReader]:
    """Read claims from the caller's worktree, whose brain is registered if this is its first use."""
    root = bind(app, caller).checkout.root if needs_brain or app.places.locate(caller.cwd) else None
    with app.log.read(at) as view:
        yield ClaimReader(app, view, sight(app, view, caller), root)


def _shelves(reader: ClaimReader, reach: Reach | None) -> tuple[list[str], int]:
    seen = reader.sight
    own = [seen.own] if seen.own else []
    if reach is Reach.PROJECT:
        return own, 0
    brains = reader.view.of(Brains)
    listed = [brain.brain_id for brain in brains.listed()]
    if reach is Reach.ALL_BRAINS:
        others = [brain.brain_id for brain in brains.all() if brain.brain_id != seen.own and seen.sees(brain.brain_id)]
        return [*own, MEDULLA, *others], sum(not seen.sees(brain_id) for brain_id in listed)
    return [*(() if reach else own), MEDULLA], sum(not seen.open_to(brain_id) for brain_id in listed)


def _row(reader: ClaimReader, claim: Claim) -> ClaimRow:
    shown, twin = claim_view(reader, claim), twin_of(reader.claims, claim)
    copy = reader.note(twin) if twin else None
    return ClaimRow(shown, copy, is_promotable(claim, shown.state, twin, reader.brains[claim.brain_id]))


def _fitting(reader: ClaimReader, shelves: Iterable[str], query: str) -> Iterable[Claim]:
    if terms := terms_of_question(query):
        return reader.search(shelves, list(ClaimKind), terms, depth=_PAGES, strict=False)
    wanted = query.strip().casefold()  # A sign or a stop word is in no index.
    return (claim for claim in _newest(reader, shelves, _SCANNED) if wanted in claim.text.casefold())


def _newest(reader: ClaimReader, shelves: Iterable[str], limit: int) -> list[Claim]:
    each = (reader.claims.descending(shelf) for shelf in shelves)
    claims = merge(*each, key=lambda claim: claim.confirmed_at, reverse=True)
    shown = (c for c in claims if c.state is not ClaimState.DEMOTED and reader.reaches(c) and reader.current(c) is c)
    return list(islice(shown, limit))
