"""Which files earlier tasks needed, found at the same cost however long the history is."""

import re
from collections import Counter
from collections.abc import Collection
from hashlib import sha256

from msgspec.structs import replace

from remit.domain.delegation.events import Amended, Debriefed, Delegated, DelegationMoved, EvidenceAdded, Graded
from remit.domain.delegation.grades import Outcome
from remit.domain.delegation.learned_paths import missed_paths, needed_paths, weight_of
from remit.domain.limits import clip
from remit.domain.ranking.survey import Precedent
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import Table, key

MAX_PRECEDENTS = 40
MAX_TASK_BYTES = 2_000
KEYWORDS_PER_TASK = 24
DELEGATIONS_PER_KEYWORD = 8


class IndexedPrecedent(Value, frozen=True):
    keywords: tuple[str, ...]
    precedent: Precedent
    posted_in: str | None = None
    """The brain under whose keywords it stands, once it teaches something."""


class Precedents(Projection):
    """For each graded task, the files that it needed, indexed by its keywords."""

    version = 4
    folds = (Delegated, Debriefed, EvidenceAdded, Amended, DelegationMoved)

    entries = Table(IndexedPrecedent)
    postings = Table(tuple[str, ...])
    """The latest delegations with each keyword, newest first."""

    def apply(self, event: Delegated | Graded | EvidenceAdded | DelegationMoved, position: int) -> None:
        name = event.delegation_id
        if isinstance(event, Delegated):
            task = event.packet.task
            self.entries.put(
                name, IndexedPrecedent(_keywords(task), Precedent(clip(task, MAX_TASK_BYTES), (), (), 0.0))
            )
        elif isinstance(event, Graded):
            self._teach(event)
        elif isinstance(event, DelegationMoved):
            if (entry := self.entries[name]).posted_in:
                self._post(name, entry, entry.precedent, event.brain_id)
        elif (entry := self.entries[name]).posted_in:
            weighed = replace(entry.precedent, weight=weight_of(event.outcome, event.caveats))
            self.entries.put(name, replace(entry, precedent=weighed))

    def _teach(self, event: Graded) -> None:
        """Index what a grade teaches. One that teaches nothing keeps its task, since it may be corrected."""
        name, grade = event.delegation_id, event.grade
        entry = self.entries[name]
        # A success that a check refuted is kept, with no weight, since a later gate can bear it out.
        paths = () if event.seen.claimed is Outcome.FAILURE else needed_paths(grade)
        missed, weight = (missed_paths(grade), weight_of(grade.outcome, grade.caveats)) if paths else ((), 0.0)
        self._post(
            name, entry, Precedent(entry.precedent.task, paths, missed, weight), event.brain_id if paths else None
        )

    def _post(self, name: str, entry: IndexedPrecedent, precedent: Precedent, brain_id: str | None) -> None:
        self.entries.put(name, IndexedPrecedent(entry.keywords, precedent, brain_id))
        for keyword in entry.keywords if brain_id != entry.posted_in else ():
            if entry.posted_in:
                others = tuple(each for each in self.postings.get(key(entry.posted_in, keyword)) or () if each != name)
                self.postings.put_or_delete(key(entry.posted_in, keyword), others or None)
            if brain_id:
                earlier = self.postings.get(key(brain_id, keyword)) or ()
                self.postings.put(key(brain_id, keyword), (name, *earlier)[:DELEGATIONS_PER_KEYWORD])

    def like(self, brain_id: str, task: str, withheld: Collection[str] = ()) -> tuple[Precedent, ...]:
        """Precedents that share keywords with a task. How alike they really are is for the ranker to weigh."""
        keywords = _keywords(task)
        votes: Counter[str] = Counter()
        for keyword in keywords:
            found = self.postings.get(key(brain_id, keyword)) or ()
            votes.update(dict.fromkeys(found, len(keywords) if keyword == keywords[0] else 1))
        entries = (self.entries[name] for name, _ in votes.most_common(MAX_PRECEDENTS) if name not in withheld)
        return tuple(
            # A long task is stored clipped, and must still be known as itself.
            replace(entry.precedent, task=task) if entry.keywords[0] == keywords[0] else entry.precedent
            for entry in entries
            if entry.precedent.weight
        )


def _keywords(task: str) -> tuple[str, ...]:
    """A digest of all the words, then the starts of the longest ones, which are the likeliest to be rare."""
    words = re.findall(r"[^\W_]+", task.lower())
    longest = sorted((word for word in dict.fromkeys(words) if len(word) > 2), key=len, reverse=True)
    starts = list(dict.fromkeys(word[:6] for word in longest))
    return sha256(" ".join(words).encode()).hexdigest()[:16], *starts[:KEYWORDS_PER_TASK]
