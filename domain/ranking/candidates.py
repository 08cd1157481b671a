"""Choosing the few dozen files that are worth a close look, and gathering what speaks for each."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from itertools import islice

from remit.domain.ranking import history_features, matching
from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import FileKind, split
from remit.domain.ranking.links import Link, Links, links_of
from remit.domain.ranking.matching import Signals
from remit.domain.ranking.tasks import Task
from remit.domain.ranking.tree import Field, Tree
from remit.domain.values import Value

BY_WORDS = 50
BY_VOTES = 15
BY_NAME = 30
BUSIEST = 8
MIN_BUSY_COMMITS = 5
LEADERS = 4
BY_LINK = 3

_APPEAL: dict[int, float] = {
    FileKind.SOURCE: 1.0,
    FileKind.TEST: 0.8,
    FileKind.CONFIG: 0.7,
    FileKind.FOREIGN: 0.3,
    FileKind.OPAQUE: 0.3,
}
_OTHER_APPEAL = 0.6


class Candidates(Value, frozen=True):
    """The files worth a close look, in path order. Signals and links refer to one by its place in that order."""

    paths: list[str]
    kinds: list[int]
    signals: Signals
    links: Callable[[int], Links]


def gather(
    tree: Tree,
    history: History,
    task: Task,
    needed: Mapping[str, float],
    is_open: Callable[[int], bool],
    required: Collection[int] = (),
    fillers: Collection[int] = (),
) -> Candidates:
    """Choose the candidates. Precedents speak for `needed`; `fillers` are taken, best first, with no support."""
    look = matching.first_look(tree, task)
    voted = history_features.votes(history, task)
    linked = cache(lambda file: links_of(tree, history, file))

    def best(scores: Mapping[int, float], count: int, *, routine_too: bool = False) -> list[int]:
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        wanted = (
            file for file in ranked if (routine_too or tree.kinds[file] != FileKind.BOOKKEEPING) and is_open(file)
        )
        return _first(wanted, scores, count, tree)

    def numbered(scores: Mapping[str, float]) -> dict[int, float]:
        return {tree.numbers[path]: score for path, score in scores.items() if path in tree.numbers}

    chosen = best(
        {file: score * _APPEAL.get(tree.kinds[file], _OTHER_APPEAL) for file, score in look.items()}, BY_WORDS
    )
    asked = best(task.named | changelogs_asked_for(tree, task), BY_NAME, routine_too=True)
    for leader in (*chosen[:LEADERS], *asked[:LEADERS], *sorted(required, key=tree.paths.__getitem__)[:LEADERS]):
        for link, others in linked(leader).items():
            is_import = link in (Link.IMPORTED, Link.IMPORTER)
            chosen += best({file: look.get(file, 0.0) for file in others} if is_import else others, BY_LINK)
    chosen += (*asked, *required, *best(numbered(voted), BY_VOTES), *best(numbered(needed), BY_NAME, routine_too=True))
    chosen += best(
        {file: look.get(file, 0.0) + (tree.kinds[file] == FileKind.SOURCE) for file in fillers},
        BUSIEST,
        routine_too=True,
    )
    if chosen:
        busy = (path for path in history.paths[: 10 * BUSIEST] if len(history.record_of(path).ages) >= MIN_BUSY_COMMITS)
        chosen += best(numbered({path: history.record_of(path).company for path in busy}), BUSIEST)

    files = sorted(set(chosen), key=tree.paths.__getitem__)
    places = {file: place for place, file in enumerate(files)}
    paths, kinds = [tree.paths[file] for file in files], [tree.kinds[file] for file in files]
    if not files:
        return Candidates([], [], {}, lambda place: {})

    def links(place: int) -> Links:
        found = linked(files[place]).items()
        return {link: {places[file]: others[file] for file in others.keys() & places.keys()} for link, others in found}

    signals = (
        matching.body_signals(tree, task, files)
        | matching.wording_signals(tree, task, files)
        | matching.path_signals(tree, task, files)
        | history_features.history_signals(history, task, voted, paths, kinds)
        | history_features.kind_signals(history, task, kinds, [tree.lengths[file] for file in files])
        | {"precedent.needed": [needed.get(path, 0.0) for path in paths]}
    )
    return Candidates(paths, kinds, signals, links)


def _first(ranked: Iterator[int], scores: Mapping[int, float], count: int, tree: Tree) -> list[int]:
    """Take the best `count`. A tie for the last place goes by path, since numbers depend on what was cached."""
    kept = list(islice(ranked, count))
    for file in ranked:
        if scores[file] < scores[kept[-1]]:
            break
        kept.append(file)
    return sorted(kept, key=lambda file: (-scores[file], tree.paths[file]))[:count]


def changelogs_asked_for(tree: Tree, task: Task) -> dict[int, float]:
    """Find the changelogs that the task is about. Any other is no candidate, since it repeats every task's words."""
    if "changelog" not in task.title.lower():
        return {}
    stems = ("changelog", "changes", "history", "news")
    found = (file for stem in stems for file in tree.postings(Field.STEM + stem).counts)
    return {file: 1.0 for file in found if split(tree.paths[file])[0] == ""}
