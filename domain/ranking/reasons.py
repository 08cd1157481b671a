"""Saying why a file is offered, from the signals that raised it most, and which of its definitions matter."""

from collections import defaultdict
from collections.abc import Iterable

from remit.domain.ranking.candidates import Candidates
from remit.domain.ranking.links import Link
from remit.domain.ranking.matching import region_scores
from remit.domain.ranking.model import LEADERS, Ranking, Weights
from remit.domain.ranking.survey import Symbol
from remit.domain.ranking.tasks import Task, Term
from remit.domain.ranking.tree import Field, Span, Tree
from remit.domain.ranking.words import WORD, name_key, parts_of, terms_of

MAX_REASONS = 3
MIN_LIFT = 0.3
MAX_WORDS = 4
MAX_SYMBOLS = 4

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

    def of(self, place: int, seed: str | None, was_missed: bool) -> tuple[str, ...]:
        """Give the reasons for a file: each family of signals that lifts it above the other candidates."""
        lifts: defaultdict[str, float] = defaultdict(float)
        for family, weight, column, mean in self._terms:
            lifts[family] += weight * (column[place] - mean)
        reasons = [f"seed {seed}"] * bool(seed) + ["an earlier packet for this task missed it"] * was_missed
        for family in sorted(lifts, key=lifts.__getitem__, reverse=True):
            if len(reasons) == MAX_REASONS or (reasons and lifts[family] < MIN_LIFT):
                break
            if reason := self._say(family, place):
                reasons.append(reason)
        return tuple(reasons) or ("within the declared scope",)

    def _say(self, family: str, place: int) -> str | None:
        """Word one reason, or give None where there is nothing true to say."""
        file, signals = self._tree.numbers[self._candidates.paths[place]], self._ranking.signals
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
            case "history" if signals["history.votes"][place]:
                return "changed by commits with similar messages"
            case "activity" if not signals["activity.never"][place]:
                return "changes often or lately"
            case "precedent" if signals["precedent.needed"][place]:
                return "a similar task needed it"
        return self._linked(Link(family), place) if family in _LINKS else None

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

    def _linked(self, link: Link, place: int) -> str | None:
        leaders = self._ranking.order[:LEADERS]
        lent = {
            leader: self._ranking.shares[leader] * self._candidates.links(leader)[link].get(place, 0.0)
            for leader in leaders
        }
        leader = max(lent, key=lent.__getitem__)
        return _LINKS[link].format(self._candidates.paths[leader]) if lent[leader] else None


def symbols(tree: Tree, task: Task, file: int, seed: str | None) -> tuple[Symbol, ...]:
    """The definitions that the task or a seed names, then those whose names and bodies hold most of its words."""
    (regions,) = region_scores(tree, task.terms, [file])
    worths = {term.text: term.worth for term in task.terms}
    named = {name.text for name in task.names if name.is_code} | set(map(name_key, WORD.findall(seed or "")))
    in_names = 0
    for term in task.terms:
        in_names |= tree.postings(Field.DEFINITION + term.text).regions.get(file, 0)

    def relevance(span: Span) -> tuple[bool, float]:
        opening = span.regions & -span.regions
        name = sum(worths.get(term, 0.0) for term in terms_of(span.name)) if opening & in_names else 0.0
        # A class covers its methods' regions, and a match there is the method's.
        is_small = span.regions < opening << 3
        body = max(regions.get(span.regions & opening << shift, 0.0) for shift in range(3 if is_small else 1))
        return name_key(span.name) in named, name + body

    scored = sorted(
        ((relevance(span), span) for span in tree.definitions(file)), key=lambda pair: pair[0], reverse=True
    )
    floor = max((score for (_, score), _ in scored), default=0.0) / 2
    relevant = [span for (is_named, score), span in scored if is_named or score > floor or (seed and not floor)]
    return tuple(Symbol(span.name, span.kind, span.line) for span in relevant[:MAX_SYMBOLS])
