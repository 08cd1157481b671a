"""Measuring rankings against what was really changed, with BM25 as the baseline."""

from collections.abc import Sequence

from remit.domain.ranking import model
from remit.domain.ranking.cases import Case, Trial
from remit.domain.ranking.events import Scores
from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import FileKind
from remit.domain.ranking.matching import dampings
from remit.domain.ranking.ranker import survey
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.survey import MAX_ANCHORS, Parameters, Query
from remit.domain.ranking.tasks import rarity
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.words import terms_in
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

BINS = 10
FEW_CASES = 50


class Prediction(Value, frozen=True):
    """What was offered for one case. An abstention offers nothing, and so is a miss."""

    offered: tuple[str, ...]
    answer: frozenset[str]
    probabilities: tuple[float, ...] = ()

    @property
    def marks(self) -> tuple[float, float, float, float]:
        """Mark the case on each measure, in the order of `Scores`."""
        right = [path in self.answer for path in self.offered]
        return any(right[:1]), any(right[:5]), sum(right) / len(self.answer), sum(right) == len(self.answer)


Pair = tuple[Prediction, Prediction]
"""Remit's prediction for one case, and BM25's."""


class ReliabilityBin(Value, frozen=True):
    """The anchors whose probability fell in one tenth of the range."""

    low: float
    high: float
    anchors: int
    predicted: float
    changed: float


def attempt(trial: Trial, parameters: Parameters) -> Prediction:
    if trial.support < parameters.thresholds["support"]:
        return Prediction((), trial.answer)
    ranking, _ = model.rank(trial.candidates, parameters.weights)
    top = ranking.order[:MAX_ANCHORS]
    paths = tuple(trial.candidates.paths[position] for position in top)
    return Prediction(paths, trial.answer, tuple(ranking.probabilities[position] for position in top))


def bm25(tree: Tree, task: str) -> tuple[str, ...]:
    """The baseline: textbook BM25 over each file's body and path."""
    damping = dampings(tree, k1=1.2, b=0.75)
    scores: dict[int, float] = {}
    for term in terms_in(task):
        counts = dict(tree.postings(term).counts)
        for field in (Field.FILE_NAME, Field.FOLDER):
            counts |= {file: counts.get(file, 0) + 1 for file in tree.postings(field + term).counts}
        worth = rarity(len(counts), len(tree.numbers))
        for file, count in counts.items():
            scores[file] = scores.get(file, 0.0) + worth * count / (count + damping[file])
    ranked = sorted(
        (-score, tree.paths[file]) for file, score in scores.items() if tree.kinds[file] != FileKind.BOOKKEEPING
    )
    return tuple(path for _, path in ranked[:MAX_ANCHORS])


def score(attempts: Sequence[Prediction]) -> Scores:
    columns = zip(*(each.marks for each in attempts), strict=True)
    return Scores(*(round(sum(column) / len(attempts), 4) for column in columns))


def reliability(attempts: Sequence[Prediction]) -> list[ReliabilityBin]:
    """Group the anchors by tenths of probability, leaving out the empty ones."""
    bins: list[list[tuple[float, bool]]] = [[] for _ in range(BINS)]
    for each in attempts:
        for path, probability in zip(each.offered, each.probabilities, strict=True):
            bins[min(int(probability * BINS), BINS - 1)].append((probability, path in each.answer))
    return [
        ReliabilityBin(
            index / BINS,
            (index + 1) / BINS,
            len(held),
            *(round(sum(side) / len(held), 4) for side in zip(*held, strict=True)),
        )
        for index, held in enumerate(bins)
        if held
    ]


def calibration_error(bins: Sequence[ReliabilityBin]) -> float | None:
    """The mean gap between what was predicted and what happened, over all anchors."""
    anchors = sum(each.anchors for each in bins)
    gap = sum(each.anchors * abs(each.predicted - each.changed) for each in bins)
    return round(gap / anchors, 4) if anchors else None


class Backtest(Value, frozen=True):
    commits: int
    cases: int
    parameters: str
    remit: Scores
    bm25: Scores
    abstained: float
    calibration_error: float | None
    reliability: list[ReliabilityBin]
    non_claims: list[str]


def predict(parameters: Parameters, tree: Tree, history: History, case: Case) -> Pair | None:
    """Rank one case both ways. None if none of its files was there yet."""
    answer = frozenset(path for path in case.paths if path in tree.numbers)
    if not answer:
        return None
    try:
        anchors = survey(tree, history, Query(case.task, parameters=parameters)).anchors
    except Refusal:
        anchors = ()
    paths, probabilities = tuple(each.path for each in anchors), tuple(each.probability or 0 for each in anchors)
    return Prediction(paths, answer, probabilities), Prediction(bm25(tree, case.task), answer)


def summarise(commits: int, pairs: Sequence[Pair], parameters: Parameters) -> Backtest:
    """Score the predictions, and say what the figures do not show."""
    if not pairs:
        raise Refusal(
            Code.NOT_ENOUGH_HISTORY,
            "No recent commit can serve as a case: one needs a message of four words and a change to existing code.",
            "Try again when there are more commits, with a larger --commits, or after `git fetch --unshallow`.",
            commits=commits,
        )
    ours, baseline = zip(*pairs, strict=True)
    bins = reliability(ours)
    non_claims = ["A commit message is written after its change, so real tasks are somewhat harder."]
    if len(pairs) < FEW_CASES:
        non_claims.append(f"With fewer than {FEW_CASES} cases, these figures are rough.")
    if parameters is not SHIPPED:
        non_claims.append("The tuned parameters may have been fitted on some of these cases.")
    abstained = round(sum(not each.offered for each in ours) / len(ours), 4)
    error = calibration_error(bins)
    return Backtest(
        commits, len(ours), parameters.name, score(ours), score(baseline), abstained, error, bins, non_claims
    )
