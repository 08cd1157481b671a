"""Which files earlier tasks needed, found at the same cost however long the history is."""

import re
from collections import Counter
from hashlib import sha256

from msgspec.structs import replace

from remit.domain.delegation.events import Debriefed, Delegated, EvidenceAdded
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


class Precedents(Projection):
    """For each graded task, the files that it needed, indexed by its keywords."""

    version = 2
    folds = (Delegated, Debriefed, EvidenceAdded)

    entries = Table(IndexedPrecedent)
    postings = Table(tuple[str, ...])
    """The latest delegations with each keyword, newest first."""

    def apply(self, event: Delegated | Debriefed | EvidenceAdded, position: int) -> None:
        name = event.delegation_id
        if isinstance(event, Delegated):
            task = event.packet.task
            self.entries.put(
                name, IndexedPrecedent(_keywords(task), Precedent(clip(task, MAX_TASK_BYTES), (), (), 0.0))
            )
        elif isinstance(event, Debriefed):
            self._teach(event)
        elif entry := self.entries.get(name):
            weighed = replace(entry.precedent, weight=weight_of(event.outcome, event.caveats))
            self.entries.put(name, replace(entry, precedent=weighed))

    def _teach(self, event: Debriefed) -> None:
        name, grade = event.delegation_id, event.grade
        entry = self.entries[name]
        # A success that a check refuted is kept, with no weight, since a later gate can bear it out.
        if not (paths := needed_paths(grade)) or event.seen.claimed is Outcome.FAILURE:
            self.entries.delete(name)
            return
        precedent = Precedent(entry.precedent.task, paths, missed_paths(grade), weight_of(grade.outcome, grade.caveats))
        self.entries.put(name, replace(entry, precedent=precedent))
        for keyword in entry.keywords:
            earlier = self.postings.get(key(event.brain_id, keyword)) or ()
            self.postings.put(key(event.brain_id, keyword), (name, *earlier)[:DELEGATIONS_PER_KEYWORD])

    def like(self, brain_id: str, task: str) -> tuple[Precedent, ...]:
        """Precedents that share keywords with a task. How alike they really are is for the ranker to weigh."""
        keywords = _keywords(task)
        votes: Counter[str] = Counter()
        for keyword in keywords:
            found = self.postings.get(key(brain_id, keyword)) or ()
            votes.update(dict.fromkeys(found, len(keywords) if keyword == keywords[0] else 1))
        entries = (self.entries[name] for name, _ in votes.most_common(MAX_PRECEDENTS))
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
