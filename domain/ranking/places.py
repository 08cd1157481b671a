"""Choosing the functions that a packet points at, and the definitions that it lists beside each anchor."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate

from remit.domain.ranking.candidates import Candidates
from remit.domain.ranking.model import Ranking
from remit.domain.ranking.survey import MAX_PLACES, Place, Symbol
from remit.domain.ranking.tasks import Task
from remit.domain.ranking.tree import Tree
from remit.domain.ranking.words import WORD, name_key

MAX_SYMBOLS = 4
SYMBOL_SHARE = 0.2
"""A function is listed beside its anchor if it is at least this likely, against the best of its file."""


class Places:
    def __init__(self, candidates: Candidates, ranking: Ranking, seeded: Collection[tuple[str, int]]) -> None:
        """`seeded` has the path and line of each function that a seed names."""
        self._files, self._functions = candidates.functions.files, candidates.functions.functions
        self._paths = [candidates.paths[file] for file in self._files]
        self._seeded = {at for at in ranking.order if (self._paths[at], self._functions[at].line) in seeded}
        self._order = sorted(ranking.order, key=lambda at: at not in self._seeded)
        self._ranking = ranking

    def best(self, anchors: Mapping[int, float]) -> tuple[Place, ...]:
        """The likeliest functions of the anchors, which are given by position with their probabilities.

        None is likelier than its file. One that a seed names leads, as its anchor does.
        """
        probabilities = self._ranking.probabilities
        chances = {
            at: min(probabilities[at], anchors[file]) for at in self._order if (file := self._files[at]) in anchors
        }
        top = sorted(chances, key=lambda at: (at not in self._seeded, -chances[at]))[:MAX_PLACES]
        falling = list(accumulate((chances[at] for at in reversed(top)), max))[::-1]
        return tuple(map(self._place, top, falling))

    def lines_in(self, position: int) -> list[int]:
        """Where the likeliest functions of one anchor begin, best first."""
        own, shares = [at for at in self._order if self._files[at] == position], self._ranking.shares
        floor = SYMBOL_SHARE * max((shares[at] for at in own), default=0.0)
        return [self._functions[at].line for at in own if shares[at] >= floor or at in self._seeded]

    def _place(self, at: int, probability: float) -> Place:
        function = self._functions[at]
        return Place(self._paths[at], function.qualified_name, function.line, function.end_line, round(probability, 3))


def symbols(tree: Tree, task: Task, file: int, seed: str | None, lines: Sequence[int]) -> tuple[Symbol, ...]:
    """The types and values that a seed or the task names, and then the functions that begin at `lines`."""
    named = {name.text for name in task.names} | set(map(name_key, WORD.findall(seed or "")))
    functions = {(each.line, each.name) for each in tree.functions(file)}
    defined = [Symbol(each.name, each.kind, each.line) for each in tree.definitions(file)]
    others = [each for each in defined if (each.line, each.name) not in functions and name_key(each.name) in named]
    by_line = {each.line: each for each in defined if (each.line, each.name) in functions}
    return (*others[: MAX_SYMBOLS // 2 if lines else MAX_SYMBOLS], *map(by_line.__getitem__, lines))[:MAX_SYMBOLS]
