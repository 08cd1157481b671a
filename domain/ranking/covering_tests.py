"""Which tests cover a file, by their names, their imports, and how often they have changed with it.

`python -m benchmarks.ranking.covering` measures the rule on the tests that real commits changed.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import FileKind, kind_of, split, subject_words
from remit.domain.ranking.links import tests_named_after
from remit.domain.ranking.survey import Anchor
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.vocabulary import listed
from remit.domain.ranking.words import parts_of
from remit.domain.values import Value

MAX_TESTS = 5
RECENT_CHANGES = 40
MAX_GO_BETWEENS = 8
MAX_WEIGHED = 100
ENOUGH = 1.0
"""The score of a test that is the only one to import the file, and has nothing else for it."""
MAX_GAP = 3.0
"""A test that scores this much less than the best is left out, once history has shown which tests matter."""
TELLING_HISTORY = 3

_TEST_WORDS = listed("test tests spec specs")
_SUPPORT = listed("testdata fixtures fixture snapshots mocks support helper helpers util utils common setup mod")
_TESTS_BY_FOLDER = listed("rs js mjs cjs jsx ts tsx")
"""The languages in which a file of any name in a folder of tests is one."""


class _Ties(Value, frozen=True):
    """What ties a test to a file, each from 0 to 1."""

    named: float
    shared_words: float
    imports: float
    changed_together: float
    ranked: float
    """The chance that the task changes the test, which tells apart the many tests of a central file."""
    nearness: float

    @property
    def score(self) -> float:
        by_name = self.named + 2 * self.shared_words
        by_change = 3 * math.sqrt(self.changed_together) + 4 * math.sqrt(self.ranked)
        return by_name + by_change + self.imports + self.nearness

    @property
    def is_direct(self) -> bool:
        return self.named == 1 or self.imports > 0


def covering_tests(tree: Tree, history: History, files: Sequence[int], anchors: Sequence[Anchor]) -> tuple[str, ...]:
    """The tests of the files that are expected to change, one for each in turn. A test among them covers itself."""
    chances = {anchor.path: anchor.probability or 0.0 for anchor in anchors}
    rows = zip_longest(*(_tests_of(tree, history, file, chances) for file in files))
    return tuple(dict.fromkeys(path for row in rows for path in row if path))[:MAX_TESTS]


def holds_tests(path: str) -> bool:
    """Whether a file of the kind `TEST` has tests of its own, and is not data or a helper for others."""
    folder, name = split(path)[0], path.rpartition("/")[2]
    stem, _, suffix = name.rpartition(".")
    words, folders = parts_of(stem), {part.strip("_") for part in folder.split("/")}
    is_helper = not words or (words[-1] in _SUPPORT and not (suffix == "py" and stem.startswith("test_")))
    if is_helper or not {"testdata", "fixtures"}.isdisjoint(folders):
        return False
    if words[0] == "test" or words[-1] in _TEST_WORDS:
        return kind_of(f"code.{suffix}") is FileKind.SOURCE
    return suffix in _TESTS_BY_FOLDER and _SUPPORT.isdisjoint(folders)


def _tests_of(tree: Tree, history: History, file: int, chances: Mapping[str, float]) -> list[str]:
    path = tree.paths[file]
    if tree.kinds[file] == FileKind.TEST and holds_tests(path):
        return [path]
    ages = [age for age in history.record_of(path).ages[:RECENT_CHANGES] if history.kinds[age] >> FileKind.TEST & 1]
    is_code = tree.kinds[file] == FileKind.SOURCE
    ties = _ties(tree, file, _changed_with(tree, history, ages) if is_code else {}, chances)
    scores = {test: each.score for test, each in ties.items() if is_code or each.imports}
    floor = max(ENOUGH, max(scores.values(), default=0.0) - MAX_GAP)
    kept = (test for test in scores if scores[test] >= floor or (len(ages) < TELLING_HISTORY and ties[test].is_direct))
    return sorted(kept, key=lambda test: (-scores[test], test))[:MAX_TESTS]


def _ties(tree: Tree, file: int, together: Mapping[int, float], chances: Mapping[str, float]) -> dict[str, _Ties]:
    paths = tree.paths
    named, words, imports = tests_named_after(tree, file), subject_words(paths[file]), _importing(tree, file)
    ranked = [tree.numbers[path] for path in chances]
    akin = {test for word in words for test in tree.postings(Field.SUBJECT + word).counts}.intersection(ranked)
    tests = (test for test in {*named, *together, *imports, *akin} if tree.kinds[test] == FileKind.TEST)
    # Thousands of tests can import one file. Those with any other tie are weighed first.
    first = sorted(tests, key=lambda test: (not (test in named or test in together or test in ranked), paths[test]))
    return {
        paths[test]: _Ties(
            named.get(test, 0.0),
            _overlap(words, subject_words(paths[test])),
            imports.get(test, 0.0),
            together.get(test, 0.0),
            chances.get(paths[test], 0.0),
            _overlap(paths[file].split("/")[:-1], paths[test].split("/")[:-1]),
        )
        for test in first[:MAX_WEIGHED]
        if holds_tests(paths[test])
    }


def _importing(tree: Tree, file: int) -> dict[int, float]:
    """The tests that import a file, each worth less the more there are. If none does, those that import its users."""

    def of_kind(kind: FileKind, imported: int) -> list[int]:
        return [other for other in tree.importers(imported) if tree.kinds[other] == kind]

    if direct := of_kind(FileKind.TEST, file):
        return dict.fromkeys(direct, len(direct) ** -0.25)
    users = sorted(of_kind(FileKind.SOURCE, file), key=tree.paths.__getitem__)[:MAX_GO_BETWEENS]
    indirect = {test for user in users for test in of_kind(FileKind.TEST, user)}
    return dict.fromkeys(indirect, (len(indirect) or 1) ** -0.25 / 2)


def _changed_with(tree: Tree, history: History, ages: Sequence[int]) -> dict[int, float]:
    """Each file's share of these commits. A wide commit counts for less."""
    shares: Counter[str] = Counter()
    for changed in map(history.files_of, ages):
        shares.update(dict.fromkeys(changed, min(1, 3 / len(changed)) / (len(ages) + 1)))
    return {tree.numbers[path]: share for path, share in shares.items() if path in tree.numbers}


def _overlap(own: Sequence[str], other: Sequence[str]) -> float:
    return len(set(own) & set(other)) / (len({*own, *other}) or 1)
