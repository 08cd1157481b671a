"""What earlier, graded delegations say of a task."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest

from remit.domain.ranking.kinds import FileKind, is_prose, kind_of
from remit.domain.ranking.survey import Precedent
from remit.domain.ranking.tasks import Task
from remit.domain.ranking.words import terms_in, terms_of

CLOSELY_READ = 8
SAME_TASK = 0.7
"""From this likeness on, what the earlier packet missed is offered whatever its score."""

Alike = list[tuple[float, Precedent]]
"""Precedents, each with its likeness to a task, from 0 to 1."""


def likenesses(precedents: Sequence[Precedent], text: str, task: Task) -> Alike:
    """Measure how like the task each precedent is. A substring search picks the few worth splitting into terms."""
    if not precedents:
        return []
    said = {term for word in task.words for term in terms_of(word)}
    # A word that the tree lacks is as telling as its rarest.
    worths = dict.fromkeys(
        sorted(terms_in(" ".join(task.unknown[:10]))), max((term.worth for term in task.terms), default=1.0)
    )
    worths |= {term.text: term.worth for term in task.terms}
    whole = sum(worths.values()) or 1.0

    def roughly(precedent: Precedent) -> tuple[bool, float]:
        lowered = precedent.task.lower()
        return precedent.task == text, sum(worth for term, worth in worths.items() if term.rstrip("i") in lowered)

    def closely(precedent: Precedent) -> float:
        if precedent.task == text:
            return 1.0
        terms = set(terms_in(precedent.task))
        covered = sum(worth for term, worth in worths.items() if term in terms) / whole
        return float(covered * (len(terms & said) / max(1, len(terms))) ** 0.25)

    scored = ((closely(precedent), precedent) for precedent in nlargest(CLOSELY_READ, precedents, key=roughly))
    return [(likeness, precedent) for likeness, precedent in scored if likeness and precedent.weight]


def needed(alike: Alike) -> dict[str, float]:
    """Measure how strongly the precedents speak for each path, from 0 to 1.

    A doc, a changelog or a manifest comes along with any change, so it takes two precedents to speak for one.
    """
    strengths: dict[str, list[float]] = defaultdict(list)
    for likeness, precedent in alike:
        for path in precedent.paths:
            strengths[path].append(likeness * precedent.weight)

    def strength(path: str) -> float:
        strongest, second = nlargest(2, [*strengths[path], 0.0])
        return second if is_prose(path) or kind_of(path) is FileKind.CONFIG else strongest

    return {path: strength(path) for path in strengths}


def missed_before(alike: Alike) -> list[str]:
    return list(dict.fromkeys(path for likeness, each in alike if likeness >= SAME_TASK for path in each.missed))
