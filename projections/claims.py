"""Every claim, and an index of their words."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.memory.claim import Claim, born, evolve, statement_of
from remit.domain.memory.crossing import copy_of
from remit.domain.memory.events import (
    ClaimAuthored,
    ClaimDemoted,
    ClaimEvent,
    ClaimMeasured,
    ClaimPromoted,
    ClaimRestated,
    ClaimRuled,
    ClaimServed,
    ClaimTried,
    Feedback,
    MergeApproved,
    MergeProposed,
)
from remit.domain.memory.matching import Postings, terms_of_claim
from remit.domain.memory.merging import merged
from remit.domain.memory.notes import Kind, State
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, add, key

PAGE = 32
"""Claims in one row of the index. A packet reads a term's last two rows, however many it has."""


class Page(Value, frozen=True):
    total: int
    """The claims with this term, up to and including this page."""
    claim_ids: tuple[str, ...]


class Shelved(Value, frozen=True):
    order: str
    claim_id: str


class Claims(Projection):
    folds = (
        *(ClaimAuthored, ClaimRestated, ClaimTried, ClaimMeasured, ClaimRuled),
        *(ClaimPromoted, ClaimDemoted, MergeProposed, MergeApproved, ClaimServed),
    )
    claims = Table(Claim)
    shelves = Table(Shelved, order=lambda shelved: shelved.order)
    statements = Table(tuple[str, ...])
    pages = Table(Page)
    sizes = Table(int)
    helped = Table(Shelved, order=lambda shelved: shelved.order)
    served = Table(Instant)

    def apply(self, event: ClaimEvent, position: int) -> None:
        match event:
            case ClaimAuthored():
                self._shelve(born(event), position)
            case ClaimPromoted(origin=origin):
                self._shelve(copy_of(self[origin.claim_id], event), position, origin.claim_id)
            case MergeProposed(children=children):
                self._shelve(merged([self[child] for child in children], event), position, *children)
            case ClaimServed():
                self.served.put(key(event.brain_id, event.claim_id), event.at)
            case _:
                self._change(event)

    def _shelve(self, claim: Claim, position: int, *parents: str) -> None:
        name = claim.claim_id
        if before := self.claims.get(name):
            claim = replace(claim, derived=before.derived)
        else:
            add(self.sizes, key(claim.shelf, claim.kind))
            said = key(claim.shelf, statement_of(claim.text))
            self.statements.put(said, (*(self.statements.get(said) or ()), name))
            self._index(claim, terms_of_claim(claim))
        self.claims.put(name, claim)
        self.shelves.put(name, Shelved(key(claim.shelf, position), name))
        for parent in map(self.__getitem__, parents):
            self.claims.put(parent.claim_id, replace(parent, derived=tuple(dict.fromkeys((*parent.derived, name)))))

    def _index(self, claim: Claim, terms: Iterable[str]) -> None:
        for term in terms:
            last = key(claim.shelf, claim.kind, term)
            page = self.pages.get(last) or Page(0, ())
            if len(page.claim_ids) == PAGE:
                self.pages.put(last + key(page.total), page)
                page = Page(page.total, ())
            self.pages.put(last, Page(page.total + 1, (*page.claim_ids, claim.claim_id)))

    def _change(self, event: ClaimEvent) -> None:
        before = self[event.claim_id]
        self.claims.put(event.claim_id, claim := evolve(before, event))
        if claim.evidence != before.evidence:
            self._index(claim, terms_of_claim(claim) - terms_of_claim(before))
        if isinstance(event, MergeApproved):
            for child in map(self.__getitem__, claim.children):
                if child.shelf == claim.shelf:
                    self.claims.put(child.claim_id, replace(child, merged_into=claim.claim_id))
        elif isinstance(event, ClaimTried) and event.feedback is Feedback.HELPED and event.by:
            helper = key(event.brain_id, event.by)
            self.helped.put(helper + claim.claim_id, Shelved(helper + event.at, claim.claim_id))
        elif not claim.stands:
            self._fall(claim)

    def _fall(self, claim: Claim) -> None:
        """Words that were refuted or taken back must not ride on in a copy or a merge."""
        for derived in map(self.__getitem__, claim.derived):
            if derived.stands or derived.state is State.PROPOSED:
                self.claims.put(derived.claim_id, fallen := replace(derived, state=claim.state, proof=None))
                self._fall(fallen)

    def __getitem__(self, claim_id: str) -> Claim:
        return self.claims[claim_id]

    def stating(self, shelf: str, text: str) -> list[Claim]:
        return [self[name] for name in self.statements.get(key(shelf, statement_of(text))) or ()]

    def latest(self, shelf: str, limit: int | None = None) -> list[Claim]:
        """Newest first."""
        return [self[row.claim_id] for row in self.shelves.under(key(shelf), reverse=True, limit=limit)]

    def size(self, shelf: str, kind: Kind) -> int:
        return self.sizes.get(key(shelf, kind)) or 0

    def postings(self, shelf: str, kind: Kind, terms: Iterable[str], depth: int) -> Iterator[Postings]:
        """For each term, the claims on its last `depth` pages."""
        shelved = self.size(shelf, kind)
        for term in terms if shelved else ():
            last = key(shelf, kind, term)
            if page := self.pages.get(last):
                earlier = range(page.total - len(page.claim_ids), 0, -PAGE)[: depth - 1]
                older = (name for total in earlier for name in self.pages[last + key(total)].claim_ids)
                yield Postings(term, (*page.claim_ids, *older), page.total, max(shelved, page.total))

    def found_helpful(self, brain_id: str, agent: str, since: Instant) -> list[Claim]:
        helper = key(brain_id, agent)
        return [self[row.claim_id] for row in self.helped.range(helper + since, helper + LAST)]

    def was_served(self, brain_id: str, claim_id: str) -> bool:
        return self.served.get(key(brain_id, claim_id)) is not None
