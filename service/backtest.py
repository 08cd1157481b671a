"""Replaying a repository's recent commits as tasks, to show how far a packet can be trusted there."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout, Snapshot
from remit.domain.ranking.cases import Case, Stretch, stretches
from remit.domain.ranking.history import History
from remit.domain.ranking.scoring import Backtest, predict, summarise
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.tree import Tree
from remit.domain.refusals import Code, Refusal
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.ports.codemap import CodeMap, Progress, silently
from remit.service.ranking import parameters_of

BASES = 10
"""Each base is a tree to index, so commits share them."""

T = TypeVar("T")


def backtest(app: App, caller: Caller, commits: int, progress: Progress = silently) -> Backtest:
    binding = bind(app, caller)
    with app.log.read() as view:
        parameters = parameters_of(view, binding.brain.brain_id) or SHIPPED
    replayed, runs = recent_stretches(app, binding.checkout, commits)
    pairs = replay(app.codemap, binding.checkout, runs, partial(predict, parameters), progress)
    return summarise(replayed, pairs, parameters)


def recent_stretches(app: App, checkout: Checkout, count: int) -> tuple[int, list[Stretch]]:
    """Read the last commits, and give how many there were, with their cases."""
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
