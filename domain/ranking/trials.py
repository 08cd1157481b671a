"""A case with its candidates gathered, so that it can be ranked under any weights without its repository."""

from array import array
from collections.abc import Sequence

from remit.domain.paths import covering
from remit.domain.ranking.candidates import Candidates, gather
from remit.domain.ranking.cases import Case
from remit.domain.ranking.history import History
from remit.domain.ranking.links import Link, Links
from remit.domain.ranking.matching import Signals
from remit.domain.ranking.precedents import likenesses, needed
from remit.domain.ranking.ranker import support_of
from remit.domain.ranking.survey import Precedent
from remit.domain.ranking.tasks import read_task
from remit.domain.ranking.tree import Tree
from remit.domain.values import Value

_LINKS = tuple(Link)


class Trial(Value, frozen=True):
    candidates: Candidates
    answer: frozenset[str]
    support: float
    weight: float = 1.0


class _PackedLinks:
    """Links in arrays. Thousands of trials are held at once, and dictionaries would take ten times the memory."""

    def __init__(self, candidates: Candidates) -> None:
        self._starts, self._slots, self._strengths = array("I", [0]), array("H"), array("f")
        for place in range(len(candidates.paths)):
            for link, others in candidates.links(place).items():
                self._slots.extend(other * len(_LINKS) + _LINKS.index(link) for other in others)
                self._strengths.extend(others.values())
            self._starts.append(len(self._slots))

    def __call__(self, place: int) -> Links:
        links: Links = {link: {} for link in _LINKS}
        for index in range(self._starts[place], self._starts[place + 1]):
            other, link = divmod(self._slots[index], len(_LINKS))
            links[_LINKS[link]][other] = self._strengths[index]
        return links


def trial_of(tree: Tree, history: History, case: Case, precedents: Sequence[Precedent] = ()) -> Trial | None:
    """Gather a case's candidates. None if none of its files was there yet: no packet could have named them."""
    answer = frozenset(path for path in case.paths if path in tree.numbers)
    if not answer:
        return None
    task = read_task(tree, history, case.task)
    alike = likenesses(precedents, case.task, task)
    found = gather(tree, history, task, needed(alike), lambda file: not covering(task.forbidden, tree.paths[file]))
    signals: Signals = {name: array("f", column) for name, column in found.signals.items()}
    packed = Candidates(found.paths, found.kinds, signals, _PackedLinks(found))
    return Trial(packed, answer, support_of(tree, task, alike), case.weight)
