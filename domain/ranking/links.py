"""How a change to one file draws in others: its tests, its imports and what has changed with it."""

from collections import defaultdict
from enum import StrEnum

from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import FileKind, subject_of
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.words import WORD, name_key

CO_CHANGES = 60
"""How many of a file's latest commits are looked at."""
MAX_NAMESAKES = 100


class Link(StrEnum):
    TEST = "test"
    """A test named after the file."""
    CO_CHANGE = "co_change"
    IMPORTED = "imported"
    IMPORTER = "importer"


Links = dict[Link, dict[int, float]]
"""The strength, at most 1, of each link to each other file."""


def links_of(tree: Tree, history: History, file: int) -> Links:
    imports, importers = tree.imports(file), tree.importers(file)
    return {
        Link.TEST: tests_named_after(tree, file),
        Link.CO_CHANGE: _co_changes(tree, history, file),
        Link.IMPORTED: dict.fromkeys(imports, (len(imports) or 1) ** -0.25),
        Link.IMPORTER: dict.fromkeys(importers, (len(importers) or 1) ** -0.25),
    }


def tests_named_after(tree: Tree, file: int) -> dict[int, float]:
    """Score tests by name and nearness of path: for `net/socket.rs`, both `socket_test` and `net_socket`."""
    path = tree.paths[file]
    subject, folder = subject_of(path), name_key(path.rpartition("/")[0].rpartition("/")[2])
    namesakes = {other for key in (subject, folder + subject) for other in tree.postings(Field.SUBJECT + key).counts}
    tests = [other for other in namesakes if other != file and tree.kinds[other] == FileKind.TEST]
    if len(tests) > MAX_NAMESAKES:
        tests = [test for test in tests if folder in name_key(tree.paths[test])]
    own = _words(path)
    nearness = {test: (len(own & (its := _words(tree.paths[test]))) + 1) / (len(own | its) + 1) for test in tests}
    nearest = max(nearness.values(), default=1.0)
    return {test: (near / nearest) ** 3 for test, near in nearness.items()}


def _words(path: str) -> set[str]:
    return set(WORD.findall(path.replace("_", " ")))


def _co_changes(tree: Tree, history: History, file: int) -> dict[int, float]:
    ages = history.record_of(tree.paths[file]).ages[:CO_CHANGES]
    shares: defaultdict[str, float] = defaultdict(float)
    for age in ages:
        paths = history.files_of(age)
        share = min(1, 3 / len(paths)) / (len(ages) + 2)
        for path in paths:
            shares[path] += share
    return {other: share for path, share in shares.items() if (other := tree.numbers.get(path, file)) != file}
