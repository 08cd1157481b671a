"""The files that are worth a close look, and all that speaks for each of them and for their functions."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

from remit.domain.ranking import history_features, matching
from remit.domain.ranking.function_matching import Functions, function_signals
from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import FileKind
from remit.domain.ranking.links import Links, links_of
from remit.domain.ranking.references import References, by_file, follow
from remit.domain.ranking.shortlist import Guidance, shortlist
from remit.domain.ranking.signals import Signals, Weights, scores_of
from remit.domain.ranking.tasks import Task
from remit.domain.ranking.tree import Tree
from remit.domain.values import Value

OPENED = 10
"""So many of the likeliest files have their functions read."""
OPENED_BY_REFERENCE = 3
"""And so many of those that the task names a function of, and of those that these call."""


class Candidates(Value, frozen=True):
    """The files worth a close look, in path order. Signals and links refer to one by its position in that order."""

    paths: list[str]
    kinds: list[int]
    signals: Signals
    links: Callable[[int], Links]
    pulled: Sequence[float]
    functions: Functions
    is_for_report: bool


def gather(tree: Tree, history: History, task: Task, guidance: Guidance, weights: Weights) -> Candidates:
    """Gather the candidates' signals. `weights` only decide which files have their functions read."""
    references, voted = follow(tree, task, guidance.functions), history_features.votes(history, task)
    linked = cache(lambda file: links_of(tree, history, file))
    files = shortlist(tree, history, task, guidance, references, voted, linked)
    if not files:
        return Candidates([], [], {}, lambda position: {}, [], Functions(), task.is_report)
    positions = {file: position for position, file in enumerate(files)}
    paths, kinds = [tree.paths[file] for file in files], [tree.kinds[file] for file in files]

    def links(position: int) -> Links:
        found = linked(files[position]).items()
        return {link: {positions[file]: to[file] for file in to.keys() & positions.keys()} for link, to in found}

    signals = (
        matching.body_signals(tree, task, files)
        | matching.wording_signals(tree, task, files)
        | matching.path_signals(tree, task, files)
        | history_features.history_signals(history, task, voted, paths, kinds)
        | history_features.kind_signals(history, task, kinds, [tree.lengths[file] for file in files])
        | _reference_signals(tree, task, references, files)
        | {"precedent.needed": [guidance.needed.get(path, 0.0) for path in paths]}
    )
    pulled = list(map(guidance.pull, files))
    opened = _to_open(tree, dict(zip(files, scores_of(signals, weights, pulled), strict=True)), references)
    functions = function_signals(tree, task, references, {file: positions[file] for file in opened})
    return Candidates(paths, kinds, signals, links, pulled, functions, task.is_report)


def _to_open(tree: Tree, scores: Mapping[int, float], references: References) -> Iterator[int]:
    """Choose among the files that have `scores` those whose functions are read."""
    yield from islice(filter(tree.functions, sorted(scores, key=lambda file: -scores[file])), OPENED)
    for strengths in map(by_file, (references.named, references.called)):
        pointed_at = sorted((-strengths[file], tree.paths[file], file) for file in strengths if file in scores)
        yield from (file for _, _, file in pointed_at[:OPENED_BY_REFERENCE])


def _reference_signals(tree: Tree, task: Task, references: References, files: Sequence[int]) -> Signals:
    named, called = by_file(references.named), by_file(references.called)
    return {
        "reference.named": [math.sqrt(named.get(file, 0.0)) for file in files],
        "reference.called": [math.sqrt(called.get(file, 0.0)) for file in files],
        "kind.code_if_report": [task.is_report and tree.kinds[file] <= FileKind.TEST for file in files],
    }
