"""Saying why a file is offered, from the signals that raised it most, and which of its definitions matter."""

from collections import defaultdict
from collections.abc import Iterable

from remit.domain.ranking.candidates import Candidates
from remit.domain.ranking.links import Link
from remit.domain.ranking.model import LEADERS, Ranking
from remit.domain.ranking.signals import Weights
from remit.domain.ranking.tasks import Task, Term
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.words import name_key, parts_of, terms_of

MAX_REASONS = 3
MIN_LIFT = 0.3
MAX_WORDS = 4

_LINKS = {
    Link.TEST: "tests {}",
    Link.CO_CHANGE: "has changed together with {}",
    Link.IMPORTED: "imported by {}",
    Link.IMPORTER: "imports {}",
}


class Reasons:
    def __init__(self, tree: Tree, task: Task, candidates: Candidates, ranking: Ranking, weights: Weights) -> None:
        self._tree = tree
        self._task = task
        self._candidates = candidates
        self._ranking = ranking
        self._terms = [
            (name.partition(".")[0], weights.get(name, 0.0), column, sum(column) / len(column))
            for name, column in ranking.signals.items()
        ]

    def of(self, position: int, seed: str | None, was_missed: bool) -> tuple[str, ...]:
        """Give the reasons for a file: each family of signals that lifts it above the other candidates."""
        lifts: defaultdict[str, float] = defaultdict(float)
        for family, weight, column, mean in self._terms:
            lifts[family] += weight * (column[position] - mean)
        reasons = [f"seed {seed}"] * bool(seed) + ["an earlier packet for this task missed it"] * was_missed
        for family in sorted(lifts, key=lifts.__getitem__, reverse=True):
            if len(reasons) == MAX_REASONS or (reasons and lifts[family] < MIN_LIFT):
                break
            if (reason := self._say(family, position)) and reason not in reasons:
                reasons.append(reason)
        return tuple(reasons) or ("within the declared scope",)

    def _say(self, family: str, position: int) -> str | None:
        """Word one reason, or give None where there is nothing true to say."""
        file, signals = self._tree.numbers[self._candidates.paths[position]], self._ranking.signals
        match family:
            case "body":
                return self._held_words("mentions", self._task.terms, file, Field.BODY)
            case "path" if file in self._task.named:
                return "named in the task"
            case "path":
                return self._held_words("path has", self._task.terms, file, Field.FILE_NAME, Field.FOLDER)
            case "definition":
                exactly = self._held_words("defines", self._task.names, file, Field.DEFINES)
                return exactly or self._held_words("a definition's name has", self._task.terms, file, Field.DEFINITION)
            case "history" if signals["history.votes"][position]:
                return "changed by commits with similar messages"
            case "activity" if not signals["activity.never"][position]:
                return "changes often or lately"
            case "reference" if signals["reference.named"][position]:
                return self._held_words("defines", self._task.names, file, Field.DEFINES)
            case "functions" if position in self._candidates.functions.files:
                return "has a function that fits the task"
            case "precedent" if signals["precedent.needed"][position]:
                return "a similar task needed it"
        return self._linked(Link(family), position) if family in _LINKS else None

    def _held_words(self, verb: str, terms: Iterable[Term], file: int, *fields: Field) -> str | None:
        held = (
            term for term in terms if any(file in self._tree.postings(field + term.text).counts for field in fields)
        )
        words = list(dict.fromkeys(self._spelling(term, file) for term in held))
        return f"{verb} {', '.join(words[:MAX_WORDS])}" if words else None

    def _spelling(self, term: Term, file: int) -> str:
        """Spell a term as the task's whole identifier if the file has that, and otherwise as the part alone."""
        whole = terms_of(term.word)[-1]
        if term.text in (whole, name_key(term.word)) or file in self._tree.postings(whole).counts:
            return term.word
        return next((part for part in parts_of(term.word) if term.text in terms_of(part)), term.text)

    def _linked(self, link: Link, position: int) -> str | None:
        leaders = self._ranking.order[:LEADERS]
        lent = {
            leader: self._ranking.shares[leader] * self._candidates.links(leader)[link].get(position, 0.0)
            for leader in leaders
        }
        leader = max(lent, key=lent.__getitem__)
        return _LINKS[link].format(self._candidates.paths[leader]) if lent[leader] else None
