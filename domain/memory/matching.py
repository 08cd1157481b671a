"""Which claims fit a task or a question."""

import re
from collections import defaultdict
from collections.abc import Iterable
from math import log

from remit.domain.memory.events import Subject
from remit.domain.memory.state import Claim
from remit.domain.notes import Tier
from remit.domain.ranking.words import terms_in
from remit.domain.values import Value

MAX_QUERY_TERMS = 48
MAX_QUERY_PATHS = 12
TELLING_SHARE = 0.1
TELLING_COUNT = 5
"""A word alone makes a claim fit only if this few claims have it, or no more than that share of them."""

_FILE_NAME = re.compile(r"(?<![\w-])[\w-]{1,80}+\.[A-Za-z]\w{0,7}+")
_NUMBER = re.compile(r"\b\d{4,20}\b")
_FACET = "@"
# Nearly every task has some of these, so that sharing them says nothing.
_ROUTINE = frozenset(
    terms_in(
        """add always bug change code file first fix get issue make mission need never new one py remove run set src
        support task test update use work"""
    )
)


class ClaimPostings(Value, frozen=True):
    """The newest claims that have a term, out of `total`, on a shelf of `shelved`."""

    term: str
    claim_ids: tuple[str, ...]
    total: int
    shelved: int


def terms_of_claim(claim: Claim) -> set[str]:
    """List the terms that find a claim. In the medulla it has no paths or block, since those are one brain's."""
    words = set(_terms(claim.text))
    if claim.tier is Tier.MEDULLA:
        return words | set(facets(Subject(runner_id=claim.subject.runner_id)))
    cited = Subject(tuple(pin.path for pin in claim.evidence if pin.brain_id == claim.brain_id))
    named = (f"{_FACET}name {name}" for name in _FILE_NAME.findall(claim.text))
    return {*words, *named, *facets(claim.subject), *facets(cited)}


def terms_of_task(task: str, subject: Subject) -> list[str]:
    paths = subject.paths[:MAX_QUERY_PATHS]
    words = [term for term in _terms(task) if term not in _ROUTINE][:MAX_QUERY_TERMS]
    names = dict.fromkeys(f"{_FACET}name {path.rpartition('/')[2]}" for path in paths)
    return [*words, *names, *facets(Subject(paths, subject.block_id, subject.runner_id))]


def terms_of_question(question: str) -> list[str]:
    """List the terms of a question. Any of its words may be the path of a file that a claim cites."""
    paths = tuple(dict.fromkeys(question.split()))[:MAX_QUERY_PATHS]
    words = _terms(question)[:MAX_QUERY_TERMS]
    return words and [*words, *facets(Subject(paths))]


def scores(found: Iterable[ClaimPostings], *, strict: bool) -> dict[str, float]:
    """Score the claims that fit, rare terms most. If `strict`, as for a packet, one common word is not enough."""
    weights: dict[str, float] = defaultdict(float)
    fitting: set[str] = set()
    for postings in found:
        rare = postings.total <= max(TELLING_COUNT, TELLING_SHARE * postings.shelved)
        enough = rare or not strict or postings.term.startswith(_FACET)
        fitting.update(postings.claim_ids if enough else weights.keys() & postings.claim_ids)
        weight = 1 + log(postings.shelved / postings.total)
        for claim_id in postings.claim_ids:
            weights[claim_id] += weight
    return {claim_id: weights[claim_id] for claim_id in fitting}


def facets(subject: Subject) -> list[str]:
    named = [("block", subject.block_id), ("runner", subject.runner_id), *(("path", path) for path in subject.paths)]
    return [f"{_FACET}{facet} {value}" for facet, value in named if value]


def _terms(text: str) -> list[str]:
    """Split a text into terms, long numbers included: in a claim they are a port, a year or a ticket."""
    return list(dict.fromkeys((*terms_in(text), *_NUMBER.findall(text))))
