"""Scoring the ranker beside BM25 on a repository's own commits."""

from collections.abc import Sequence

from remit.domain.ranking.cases import Case
from remit.domain.ranking.events import Scores
from remit.domain.ranking.history import History
from remit.domain.ranking.ranker import survey
from remit.domain.ranking.scoring import Bin, Prediction, bm25, calibration_error, reliability, score
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.survey import Parameters, Query
from remit.domain.ranking.tree import Tree
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

FEW_CASES = 50

Pair = tuple[Prediction, Prediction]
"""Remit's prediction for one case, and BM25's."""


class Backtest(Value, frozen=True):
    commits: int
    cases: int
    parameters: str
    remit: Scores
    bm25: Scores
    abstained: float
    calibration_error: float | None
    reliability: list[Bin]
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
