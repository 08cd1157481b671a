"""Replaying a repository's recent commits as tasks, to show how far a packet can be trusted there."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.ranking.cases import Case, Stretch, stretches
from remit.domain.ranking.events import Scores
from remit.domain.ranking.history import History
from remit.domain.ranking.ranker import survey
from remit.domain.ranking.scoring import Bin, Prediction, bm25, calibration_error, reliability, score
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.survey import Parameters, Query
from remit.domain.ranking.tree import Tree
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.ports.codemap import CodeMap, Progress, silently
from remit.service.ranking import parameters_of

BASES = 10
"""Each base is a tree to index, so commits share them."""
FEW_CASES = 50

T = TypeVar("T")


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


def backtest(app: App, caller: Caller, commits: int, progress: Progress = silently) -> Backtest:
    binding = bind(app, caller)
    with app.log.read() as view:
        parameters = parameters_of(view, binding.brain.brain_id) or SHIPPED
    replayed, runs = recent_stretches(app, binding.checkout, commits)
    pairs = replay(app.codemap, binding.checkout, runs, partial(_both_attempts, parameters), progress)
    if not pairs:
        raise Refusal(
            Code.NOT_ENOUGH_HISTORY,
            "No recent commit can serve as a case: one needs a message of four words and a change to existing code.",
            "Try again when there are more commits, with a larger --commits, or after `git fetch --unshallow`.",
            commits=replayed,
        )
    ours, baseline = zip(*pairs, strict=True)
    bins = reliability(ours)
    non_claims = ["A commit message is written after its change, so real tasks are somewhat harder."]
    if len(pairs) < FEW_CASES:
        non_claims.append(f"With fewer than {FEW_CASES} cases, these figures are rough.")
    if parameters is not SHIPPED:
        non_claims.append("The tuned parameters may have been fitted on some of these cases.")
    abstained = round(sum(not each.offered for each in ours) / len(ours), 4)
    return Backtest(
        replayed,
        len(pairs),
        parameters.name,
        score(ours),
        score(baseline),
        abstained,
        calibration_error(bins),
        bins,
        non_claims,
    )


def recent_stretches(app: App, checkout: Checkout, count: int) -> tuple[int, list[Stretch]]:
    """How many commits there were, and their cases."""
    head = app.changes.snapshot(checkout).head
    commits = app.codemap.commits(checkout, head, count) if head else []
    return len(commits), list(stretches(commits, max(1, len(commits) // BASES)))


def replay(
    codemap: CodeMap,
    checkout: Checkout,
    runs: Sequence[Stretch],
    try_case: Callable[[Tree, History, Case], T | None],
    progress: Progress = silently,
) -> list[T]:
    """Try each case against the tree and the history of its base, and so with nothing from after it."""

    def try_all(cases: Sequence[Case], tree: Tree, history: History) -> list[T]:
        return [result for case in cases if (result := try_case(tree, history, case)) is not None]

    results: list[T] = []
    for done, run in enumerate(runs):
        progress(done, len(runs))
        try:
            results += codemap.consult(checkout, Snapshot(run.base, 0, {}), partial(try_all, run.cases))
        except Refusal as refusal:
            if refusal.code is not Code.GIT_FAILED:  # A base can be gone: pruned, or outside a partial clone.
                raise
    return results


def _both_attempts(
    parameters: Parameters, tree: Tree, history: History, case: Case
) -> tuple[Prediction, Prediction] | None:
    answer = frozenset(path for path in case.paths if path in tree.numbers)
    if not answer:
        return None
    try:
        anchors = survey(tree, history, Query(case.task, parameters=parameters)).anchors
    except Refusal:
        anchors = ()
    ours = Prediction(
        tuple(anchor.path for anchor in anchors), answer, tuple(anchor.probability or 0 for anchor in anchors)
    )
    return ours, Prediction(bm25(tree, case.task), answer)
