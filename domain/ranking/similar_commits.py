"""The past commits that an agent would look at first: those that said the like, and changed the same files."""

import math
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest

from remit.domain.limits import clip
from remit.domain.ranking.history import History
from remit.domain.ranking.survey import Anchor, PastCommit
from remit.domain.ranking.tasks import Task, rarity
from remit.domain.ranking.vocabulary import ROUTINE
from remit.domain.ranking.words import terms_in
from remit.domain.secrets import mask

MAX_SIMILAR = 2
CLOSELY_READ = 12
SIMILAR = 0.3
"""The least cosine between a commit's subject and the task, once it is discounted for changing less likely files."""
LIKELY = 0.1
TITLE_BYTES = 100


def similar_commits(history: History, task: Task, anchors: Sequence[Anchor]) -> tuple[PastCommit, ...]:
    def telling(term: str) -> float:
        return 0.0 if term in ROUTINE else rarity(len(history.mentions_of(term)), len(history.lengths))

    best = max((anchor.probability or 0.0 for anchor in anchors), default=0.0) or 1.0
    nearness: dict[int, float] = {}
    for anchor in anchors:
        if (share := (anchor.probability or 0.0) / best) >= LIKELY:
            nearness |= {age: max(share, nearness.get(age, 0.0)) for age in history.record_of(anchor.path).ages}
    wanted = {term.text: term.emphasis * telling(term.text) for term in task.terms}
    shared: defaultdict[int, float] = defaultdict(float)
    for term, worth in wanted.items():
        for age in nearness.keys() & history.mentions_of(term):
            shared[age] += worth**2 * nearness[age] ** 0.25 / math.sqrt(history.lengths[age] + 4)

    def likeness(age: int, subject: str) -> float:
        said = {term: telling(term) for term in terms_in(subject)}
        product = sum(worth * wanted.get(term, 0.0) for term, worth in said.items())
        lengths = math.hypot(*said.values()) * math.hypot(*wanted.values())
        return float(product / (lengths or 1.0) * nearness[age] ** 0.25)

    found = history.subjects_of(nlargest(CLOSELY_READ, sorted(shared), key=shared.__getitem__))
    by_subject: dict[str, str] = {}  # A cherry-pick repeats its subject.
    for score, age in sorted(((likeness(age, found[age][1]), -age) for age in found), reverse=True):
        if score >= SIMILAR:
            by_subject.setdefault(found[-age][1], found[-age][0])
    chosen = list(by_subject.items())[:MAX_SIMILAR]
    return tuple(PastCommit(commit, clip(mask(subject), TITLE_BYTES)) for subject, commit in chosen)
