"""Every claim, and an index of their words."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.instants import Instant, elapsed
from remit.domain.limits import clip
from remit.domain.memory.copies import evolve_twin, twin_of
from remit.domain.memory.events import (
    ClaimAuthored,
    ClaimCorrected,
    ClaimDemoted,
    ClaimEvent,
    ClaimMeasured,
    ClaimMoved,
    ClaimPromoted,
    ClaimRestated,
    ClaimRuled,
    ClaimServed,
    ClaimTried,
    Feedback,
    MergeApproved,
    MergeProposed,
    Pin,
)
from remit.domain.memory.matching import ClaimPostings, terms_of_claim
from remit.domain.memory.merges import merged
from remit.domain.memory.promotion import copy_of
from remit.domain.memory.state import MEDULLA, Claim, FirstUse, born, evolve, fallen, statement_of
from remit.domain.notes import NOTE_BYTES, ClaimKind, ClaimOrigin, ClaimState, EvidenceState, Note
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, add, key

PAGE = 32
"""Claims in one row of the index. A packet reads a term's last two rows, however many it has."""


class Page(Value, frozen=True):
    total: int
    """The claims with this term, up to and including this page."""
    claim_ids: tuple[str, ...]


class Mark(Value, frozen=True):
    """An agent's latest word that a claim helped."""

    brain_id: str
    agent: str
    at: Instant
    claim_id: str


class Claims(Projection):
    version = 4
    folds = (
        *(ClaimAuthored, ClaimRestated, ClaimTried, ClaimMeasured, ClaimRuled, ClaimCorrected, ClaimMoved),
        *(ClaimPromoted, ClaimDemoted, MergeProposed, MergeApproved, ClaimServed),
    )
    claims = Table(Claim, order=lambda claim: key(claim.shelf, claim.confirmed_at))
    ids = Table(str)
    statements = Table(tuple[str, ...])
    pages = Table(Page)
    lost = Table(tuple[str, ...])
    """The claims that a term's pages still hold, though they no longer have it. A page is never rewritten."""
    counts = Table(int)
    marks = Table(Mark, order=lambda mark: key(mark.brain_id, mark.agent, mark.at))
    served = Table(Instant)

    def apply(self, event: ClaimEvent, position: int) -> None:
        match event:
            case ClaimAuthored():
                self._shelve(born(event))
            case ClaimPromoted(origin=origin):
                self._shelve(copy_of(self[origin.claim_id], event), origin.claim_id)
                self._supersede(event.supersedes, self[event.claim_id])
            case MergeProposed(children=children):
                self._shelve(merged([self[child] for child in children], event), *children)
            case ClaimServed():
                self._serve(self[event.claim_id], event)
            case ClaimMoved():
                self._move(self[event.claim_id], event)
            case _:
                self._change(self[event.claim_id], event)

    def _put(self, claim: Claim) -> None:
        if before := self.claims.get(claim.claim_id):
            add(self.counts, key(before.shelf, before.state), -1)
        add(self.counts, key(claim.shelf, claim.state))
        self.claims.put(claim.claim_id, claim)

    def _shelve(self, claim: Claim, *parents: str) -> None:
        name = claim.claim_id
        if before := self.claims.get(name):
            claim = replace(claim, derived=before.derived, takings=before.takings)
        else:
            self.ids.put(name, name)
            self._enter(claim)
        self._put(claim)
        for parent in map(self.__getitem__, parents):
            self._put(replace(parent, derived=tuple(dict.fromkeys((*parent.derived, name)))))

    def _enter(self, claim: Claim) -> None:
        add(self.counts, key(claim.shelf, claim.kind))
        said = key(claim.shelf, statement_of(claim.text))
        self.statements.put(said, (*(self.statements.get(said) or ()), claim.claim_id))
        self._index(claim, terms_of_claim(claim))

    def _move(self, before: Claim, event: ClaimMoved) -> None:
        """Put a claim on another shelf."""
        add(self.counts, key(before.shelf, before.kind), -1)
        self._unindex(before, terms_of_claim(before))
        said = key(before.shelf, statement_of(before.text))
        self.statements.put(said, tuple(name for name in self.statements[said] if name != before.claim_id))
        self._put(claim := evolve(before, event))
        self._enter(claim)

    def _index(self, claim: Claim, terms: Iterable[str]) -> None:
        index = key(claim.shelf, claim.kind)
        for term in terms:
            last = index + key(term)
            if claim.claim_id in (lost := self.lost.get(last) or ()):
                self.lost.put_or_delete(last, tuple(name for name in lost if name != claim.claim_id) or None)
                continue
            page = self.pages.get(last) or Page(0, ())
            if len(page.claim_ids) == PAGE:
                self.pages.put(last + key(page.total), page)
                page = Page(page.total, ())
            self.pages.put(last, Page(page.total + 1, (*page.claim_ids, claim.claim_id)))

    def _unindex(self, claim: Claim, terms: Iterable[str]) -> None:
        for term in terms:
            last = key(claim.shelf, claim.kind) + key(term)
            self.lost.put(last, (*(self.lost.get(last) or ()), claim.claim_id))

    def _change(self, before: Claim, event: ClaimEvent) -> None:
        self._update(before, claim := evolve(before, event))
        if (twin := twin_of(self, claim)) and (after := evolve_twin(twin, event)):
            self._update(twin, after)
        if isinstance(event, MergeApproved):
            self._supersede(claim.children, claim)
        elif isinstance(event, ClaimTried) and event.feedback is Feedback.HELPED and event.by:
            mark = Mark(event.brain_id, event.by, event.at, claim.claim_id)
            self.marks.put(key(mark.brain_id, mark.agent, mark.claim_id), mark)

    def _update(self, before: Claim, claim: Claim) -> None:
        self._put(claim)
        if (claim.evidence, claim.subject) != (before.evidence, before.subject):
            earlier, terms = terms_of_claim(before), terms_of_claim(claim)
            self._index(claim, terms - earlier)
            self._unindex(claim, earlier - terms)
        if not claim.stands and claim.state is not before.state:
            self._fall(claim)

    def _supersede(self, claim_ids: Iterable[str], by: Claim) -> None:
        """Point claims at the one that stands for them. A brain's own merge leaves the medulla as it is."""
        for claim in map(self.__getitem__, claim_ids):
            if claim.shelf == by.shelf:
                self._put(replace(claim, merged_into=by.claim_id))

    def _fall(self, claim: Claim) -> None:
        for derived in map(self.__getitem__, claim.derived):
            if after := fallen(derived, claim.state):
                self._put(after)
                self._fall(after)

    def _serve(self, claim: Claim, event: ClaimServed) -> None:
        """Count a claim as served. A merge of claims that the brain already had is not taken a second time."""
        taker = event.brain_id
        self.served.put(key(taker, claim.claim_id), event.at)
        add(self.counts, key(taker, "lessons served"), claim.kind is ClaimKind.PROCESS)
        parts = [self[child] for child in claim.children] or [claim]
        news = (part for part in parts if part is claim or not self.was_served(taker, part.claim_id))
        if claim.shelf == MEDULLA and any(part.givers != {taker} for part in news):
            self._put(replace(claim, takings=(*claim.takings, FirstUse(taker, event.agent, event.at))))

    def __getitem__(self, claim_id: str) -> Claim:
        return self.claims[claim_id]

    def get(self, claim_id: str) -> Claim | None:
        return self.claims.get(claim_id)

    def starting(self, prefix: str, limit: int) -> list[Claim]:
        return [self[name] for name in self.ids.under(prefix, limit=limit)]

    def stating(self, shelf: str, text: str) -> list[Claim]:
        return [self[name] for name in self.statements.get(key(shelf, statement_of(text))) or ()]

    def descending(self, shelf: str) -> Iterator[Claim]:
        """The last confirmed first."""
        return self.claims.descending(key(shelf))

    def confirmed_since(self, shelf: str, since: Instant) -> list[Claim]:
        return self.claims.range(key(shelf, since), key(shelf) + LAST)

    def count(self, shelf: str, sort: ClaimKind | ClaimState) -> int:
        return self.counts.get(key(shelf, sort)) or 0

    def postings(self, shelf: str, kind: ClaimKind, terms: Iterable[str], depth: int) -> Iterator[ClaimPostings]:
        """For each term, the claims on its last `depth` pages."""
        shelved, index = self.count(shelf, kind), key(shelf, kind)
        for term in terms if shelved else ():
            last = index + key(term)
            if page := self.pages.get(last):
                earlier = range(page.total - len(page.claim_ids), 0, -PAGE)[: depth - 1]
                older = (name for total in earlier for name in self.pages[last + key(total)].claim_ids)
                names = (*page.claim_ids, *older)
                if lost := set(self.lost.get(last) or ()):
                    names = tuple(name for name in names if name not in lost)
                yield ClaimPostings(term, names, page.total, max(shelved, page.total))

    def found_helpful(self, brain_id: str, agent: str, since: Instant) -> list[Claim]:
        marks = self.marks.range(key(brain_id, agent, since), key(brain_id, agent) + LAST)
        return [self[mark.claim_id] for mark in marks]

    def lessons_served(self, brain_id: str) -> int:
        return self.counts.get(key(brain_id, "lessons served")) or 0

    def was_served(self, brain_id: str, claim_id: str) -> bool:
        return self.served.get(key(brain_id, claim_id)) is not None


class RecordedClaims:
    """Reads claims at a moment from the log alone, which cannot tell whether a cited file has changed."""

    def __init__(self, claims: Claims, brains: Brains, sight: Sight, now: Instant) -> None:
        self.claims, self.brains, self.sight, self.now = claims, brains, sight, now

    def evidence_state(self, pin: Pin) -> EvidenceState:
        return EvidenceState.UNVERIFIABLE

    def state(self, claim: Claim) -> ClaimState:
        if claim.stands and (
            claim.lapsed(self.now) or EvidenceState.CHANGED in map(self.evidence_state, claim.evidence)
        ):
            return ClaimState.STALE
        return claim.state

    def note(self, claim: Claim, *, whole: bool = False) -> Note:
        origins = claim.origins
        if claim.shelf != MEDULLA:
            origins = (ClaimOrigin(self.brains[claim.brain_id].name, claim.brain_id, claim.claim_id), *origins)
        return Note(
            claim_id=claim.claim_id,
            text=claim.text if whole else clip(claim.text, NOTE_BYTES),
            tier=claim.tier,
            origin=origins[0] if origins else None,
            state=self.state(claim),
            age=int(elapsed(claim.created_at, self.now)),
            author=claim.author,
            also_from=origins[1:],
            crossed=bool(claim.origins) or claim.brain_id != self.sight.own,
            evidence_unverifiable=EvidenceState.UNVERIFIABLE in map(self.evidence_state, claim.evidence),
        )
