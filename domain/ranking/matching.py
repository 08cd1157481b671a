"""How well the words of a task match each file: its body, its definitions and its path."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from remit.domain.ranking.tasks import Task, Term, rarity
from remit.domain.ranking.tree import Field, Tree

K1 = 1.2
B = 0.6
DETAIL_WEIGHT = 0.4

Scores = dict[int, float]


def weight(term: Term) -> float:
    return term.title + DETAIL_WEIGHT * term.detail


def first_look(tree: Tree, task: Task) -> Scores:
    """A quick score for every file that shares a term with the task. It only picks the candidates."""
    scores: defaultdict[int, float] = defaultdict(float)
    damping = dampings(tree)
    for term in (*task.terms, *task.phrases):
        worth = weight(term) * term.rarity
        for file, count in tree.postings(term.text).counts.items():
            scores[file] += worth * count / (count + damping[file])
    for field, share in ((Field.FILE_NAME, 0.5), (Field.FOLDER, 0.25), (Field.DEFINITION, 0.2)):
        for term in task.terms:
            holders = tree.postings(field + term.text).counts
            worth = share * weight(term) * rarity(len(holders), len(tree.numbers))
            for file in holders:
                scores[file] += worth
    return scores


def dampings(tree: Tree) -> list[float]:
    """BM25's allowance for each file's length."""
    slope = K1 * B * len(tree.numbers) / max(1, sum(tree.lengths))
    floor = K1 * (1 - B)
    return [floor + slope * length for length in tree.lengths]


def region_scores(tree: Tree, terms: Iterable[Term], file: int) -> dict[int, float]:
    """How much of the task each region of a file holds, by the region's bit."""
    scores: defaultdict[int, float] = defaultdict(float)
    for term in terms:
        regions = tree.postings(term.text).regions.get(file, 0)
        worth = weight(term) * term.rarity
        while regions:
            bit = regions & -regions
            scores[bit] += worth
            regions ^= bit
    return scores


def relative(column: Sequence[float]) -> list[float]:
    """As shares of the best, so that a weight means the same for any task and any repository."""
    best = max(column, default=0.0)
    return [value / best for value in column] if best > 0 else list(column)
