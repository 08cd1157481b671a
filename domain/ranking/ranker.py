"""Answering a query: which files to offer, what follows from them, and when to abstain."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from remit.domain.paths import covering
from remit.domain.ranking import seeds, signals
from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import Kind
from remit.domain.ranking.matching import region_scores
from remit.domain.ranking.survey import (
    MAX_ANCHORS,
    MAX_DEPENDENTS,
    Anchor,
    Parameters,
    Query,
    Sufficiency,
    Survey,
    Symbol,
)
from remit.domain.ranking.tasks import Task, read_task
from remit.domain.ranking.tree import Tree
from remit.domain.refusals import Code, Refusal


def survey(tree: Tree, history: History, query: Query) -> Survey:
    if not any(tree.lengths):
        raise Refusal(Code.NEEDS_INGEST, "This repository has no text file to read.", "Add some code, then try again.")
    task = read_task(tree, query.task)
    seeded = {file for seed in query.seeds for file in seeds.files_of(tree, seed)}
    if query.seeds and not seeded:
        raise seeds.unresolvable(tree, query.seeds)
    closed = (*query.fences, *task.forbidden)
    inside = {f for p, f in tree.numbers.items() if covering(query.scope, p)} if query.scope else set()
    extra = {
        tree.numbers[p]: 1.0 for x in query.precedents if x.task == query.task for p in x.paths if p in tree.numbers
    }
    extra |= dict.fromkeys(inside, 0.0) | dict.fromkeys(seeded, 3.0)
    allowed: Callable[[int], bool] = lambda f: (
        not covering(closed, tree.paths[f]) and (not inside or f in inside or f in seeded)
    )
    ranked = signals.rank(tree, history, task, allowed, extra)
    if not query.scope and (not ranked or (task.support < 0.1 and not seeded and not task.named)):
        raise Refusal(
            Code.UNSCOPABLE,
            "Nothing in the repository supports this task.",
            "Name a file with --seed or --path.",
            unknown_words=task.unknown[:10],
        )
    top = list(ranked)[:MAX_ANCHORS]
    anchors = tuple(
        Anchor(tree.paths[f], round(ranked[f], 3), ("shares the task's words",), _symbols(tree, task, f)) for f in top
    )
    possible = [f for f in top if not query.scope or f in inside]
    expected = [f for f in possible if ranked[f] >= 0.3] or possible[:1]
    dependents = _dependents(tree, expected)
    return Survey(
        anchors,
        tuple(tree.paths[f] for f in expected) or query.scope[:1],
        tuple(tree.paths[f] for f in dependents[:MAX_DEPENDENTS]),
        tuple(tree.paths[f] for f in dependents if tree.kinds[f] == Kind.TEST)[:5],
        task.forbidden,
        Sufficiency.SUFFICIENT,
        tuple(f"The dependents of {tree.paths[f]} are unknown." for f in expected if not tree.is_parsed(f)),
        tree.fingerprint,
        query.parameters or Parameters("shipped", {}, {}),
    )


def _dependents(tree: Tree, expected: Sequence[int]) -> list[int]:
    lists = [sorted(tree.importers(f), key=tree.paths.__getitem__) for f in expected]
    return list(dict.fromkeys(f for row in zip_longest(*lists) for f in row if f is not None and f not in expected))


def _symbols(tree: Tree, task: Task, file: int) -> tuple[Symbol, ...]:
    scores = region_scores(tree, task.terms, file)
    spans = sorted(tree.definitions(file), key=lambda s: -scores.get(s.regions & -s.regions, 0))
    return tuple(Symbol(s.name, s.kind, s.line) for s in spans[:4])
