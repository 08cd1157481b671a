"""Whether a repository has anything to say about a task."""

from remit.domain.ranking.precedents import SAME_TASK, Alike
from remit.domain.ranking.tasks import Task
from remit.domain.ranking.tree import Tree

RICH_TREE_TERMS = 30_000
"""A tree with fewer terms lacks many ordinary words, so each that it has counts for more."""


def support_of(tree: Tree, task: Task, alike: Alike) -> float:
    """The share of the task's words that the tree has, or 1 if the task names something in it or was done before."""
    is_named = bool(task.named) or any(name.is_code for name in task.names)
    if is_named or any(likeness >= SAME_TASK for likeness, _ in alike):
        return 1.0
    return min(1.0, task.support * max(1.0, RICH_TREE_TERMS / max(1, sum(tree.lengths))) ** 0.5)
