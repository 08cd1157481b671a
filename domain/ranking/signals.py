"""The candidates for a task, and what speaks for each."""

import math
from heapq import nsmallest

from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import FileKind
from remit.domain.ranking.matching import first_look
from remit.domain.ranking.tasks import Task
from remit.domain.ranking.tree import Tree

PRIOR = {FileKind.SOURCE: 0.0, FileKind.TEST: -1.5}


def rank(tree: Tree, history: History, task: Task, allowed, extra) -> dict[int, float]:  # type: ignore[no-untyped-def]
    look = first_look(tree, task)
    best = max(look.values(), default=1.0)
    scores = {
        file: 6 * look.get(file, 0) / best
        + PRIOR.get(FileKind(tree.kinds[file]), -2.5)
        + 5 * task.named.get(file, 0)
        + 5 * extra.get(file, 0)
        for file in {*look, *task.named, *extra}
        if allowed(file)
    }
    top = nsmallest(50, scores, key=lambda file: (-scores[file], tree.paths[file]))
    total = sum(math.exp(scores[file]) for file in top)
    return {file: 0.95 * math.exp(scores[file]) / total for file in top}
