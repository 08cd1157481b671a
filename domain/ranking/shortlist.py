"""Choosing the few dozen files that are worth a close look."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import islice

from msgspec import field

from remit.domain.ranking import matching
from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import FileKind, split
from remit.domain.ranking.links import Link, Links
from remit.domain.ranking.prohibitions import is_declined
from remit.domain.ranking.references import References, Site, by_file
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
BY_REFERENCE = 5

_APPEAL: dict[int, float] = {
    FileKind.SOURCE: 1.0,
    FileKind.TEST: 0.8,
    FileKind.CONFIG: 0.7,
    FileKind.FOREIGN: 0.3,
    FileKind.OPAQUE: 0.3,
}
_OTHER_APPEAL = 0.6


class Guidance(Value, frozen=True):
    """What the caller and earlier tasks say of where to look."""

    is_open: Callable[[int], bool]
    needed: Mapping[str, float] = field(default_factory=dict)
    """How strongly precedents speak for each path."""
    required: Collection[int] = ()
    fillers: Collection[int] = ()
    """Files that are taken, best first, with no support."""
    functions: Collection[Site] = ()
    """Those that a seed names."""
    pull: Callable[[int], float] = lambda file: 0.0
    """Added to a file's score at the start, so that it spreads along the links too."""


def shortlist(
    tree: Tree,
    history: History,
    task: Task,
    guidance: Guidance,
    references: References,
    voted: Mapping[str, float],
    linked: Callable[[int], Links],
) -> list[int]:
    """Take the best files by each kind of evidence, in path order."""
    look, required = matching.first_look(tree, task), sorted(guidance.required, key=tree.paths.__getitem__)

    def best(scores: Mapping[int, float], count: int, *, routine_too: bool = False) -> list[int]:
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        wanted = (file for file in ranked if routine_too or tree.kinds[file] != FileKind.BOOKKEEPING)
        return _first(filter(guidance.is_open, wanted), scores, count, tree)

    def numbered(scores: Mapping[str, float]) -> dict[int, float]:
        return {tree.numbers[path]: score for path, score in scores.items() if path in tree.numbers}

    appealing = {file: score * _APPEAL.get(tree.kinds[file], _OTHER_APPEAL) for file, score in look.items()}
    chosen = best(appealing, BY_WORDS)
    asked = best(task.named | changelogs_asked_for(tree, task), BY_NAME, routine_too=True)
    for leader in (*chosen[:LEADERS], *asked[:LEADERS], *required[:LEADERS]):
        for link, others in linked(leader).items():
            is_import = link in (Link.IMPORTED, Link.IMPORTER)
            chosen += best({file: look.get(file, 0.0) for file in others} if is_import else others, BY_LINK)
    chosen += (*asked, *required, *best(numbered(voted), BY_VOTES))
    chosen += best(numbered(guidance.needed), BY_NAME, routine_too=True)
    chosen += (*best(by_file(references.named), BY_REFERENCE), *best(by_file(references.called), BY_REFERENCE))
    fillers = {file: look.get(file, 0.0) + (tree.kinds[file] == FileKind.SOURCE) for file in guidance.fillers}
    chosen += best(fillers, BUSIEST, routine_too=True)
    if chosen:
        busy = (path for path in history.paths[: 10 * BUSIEST] if len(history.record_of(path).ages) >= MIN_BUSY_COMMITS)
        chosen += best(numbered({path: history.record_of(path).company for path in busy}), BUSIEST)
    return sorted(set(chosen), key=tree.paths.__getitem__)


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
    if "changelog" not in task.title.lower() or is_declined(task.title.lower(), "changelog"):
        return {}
    stems = ("changelog", "changes", "history", "news")
    found = (file for stem in stems for file in tree.postings(Field.STEM + stem).counts)
    return {file: 1.0 for file in found if split(tree.paths[file])[0] == ""}
