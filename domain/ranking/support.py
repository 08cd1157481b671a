"""Whether a repository has anything to say about a task."""

from remit.domain.ranking.precedents import SAME_TASK, Alike
from remit.domain.ranking.tasks import Task
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.vocabulary import ROUTINE
from remit.domain.ranking.words import parts_of, terms_of

RICH_TREE_TERMS = 30_000
"""A tree with fewer terms lacks many ordinary words, so each that it has counts for more."""
OFF_TOPIC = 0.75
"""The discount for a task that has no routine word, and no word of any file's name."""


def support_of(tree: Tree, task: Task, alike: Alike) -> float:
    """The share of the task's words that the tree has, routine ones counting half.

    It is 1 if the task names something in the tree, or has been done before.
    """
    is_named = bool(task.named) or any(name.is_code for name in task.names)
    if is_named or any(likeness >= SAME_TASK for likeness, _ in alike):
        return 1.0
    unknown = {*task.unknown, *filter(_is_scrambled, task.words)}
    words = [word for word in task.words if len(word) > 2 or not word.isascii()]
    telling = [word not in unknown for word in words if terms_of(word)[-1] not in ROUTINE]
    routine = [word not in unknown for word in words if terms_of(word)[-1] in ROUTINE]
    overall = (sum(telling) + sum(routine) / 2) / (len(telling) + len(routine) / 2 or 1)
    scarcity = max(1.0, RICH_TREE_TERMS / max(1, sum(tree.lengths))) ** 0.5
    is_on_topic = bool(routine or tree.frequencies(Field.FILE_NAME + term.text for term in task.terms))
    return min(1.0, max(overall, scarcity * sum(telling) / (len(telling) or 1)) * (1 if is_on_topic else OFF_TOPIC))


def _is_scrambled(word: str) -> bool:
    """Whether it looks random. Such text falls into many short parts, and any large tree has some of those."""
    parts = parts_of(word)
    return len(parts) > 3 and len(word) < 3 * len(parts)
