"""Measure a packet's tests and similar commits on what later commits really changed.

`python -m benchmarks.ranking.covering CLONE@BASE..HEAD...`

Each clone is read at its base. A later commit that changed one source file and some test is a case for the tests: the
file is given, and the tests are the answer. The baseline lists the tests that are named after the file or import it.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.ranking.labels import checkout_of
from remit.adapters.codemap.codemap import CodeMap
from remit.adapters.git import program
from remit.domain.checkouts import Snapshot
from remit.domain.ranking.cases import Case, case_of
from remit.domain.ranking.covering_tests import MAX_TESTS, covering_tests
from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import FileKind, kind_of, split
from remit.domain.ranking.links import tests_named_after
from remit.domain.ranking.ranker import survey
from remit.domain.ranking.survey import Query, Survey
from remit.domain.ranking.tree import Tree
from remit.domain.refusals import Refusal

COLUMNS = "baseline: first   any listed | remit: first   any listed | with a similar commit  which shares a file"


def baseline(tree: Tree, file: int, found: Survey) -> list[str]:
    offered = {anchor.path for anchor in found.anchors}
    named = [test for test, nearness in tests_named_after(tree, file).items() if nearness == 1]
    importing = [test for test in tree.importers(file) if tree.kinds[test] == FileKind.TEST]
    groups = ([tree.paths[test] for test in tests] for tests in (named, importing))
    ordered = (path for paths in groups for path in sorted(paths, key=lambda path: (path not in offered, path)))
    return list(dict.fromkeys(ordered))[:MAX_TESTS]


def measure(cases: list[Case], tree: Tree, history: History) -> list[float]:
    tests, offered, sharing = [], [], []
    ages = {commit: age for age, (commit, _) in history.subjects_of(range(len(history.lengths))).items()}
    for case in cases:
        try:
            found = survey(tree, history, Query(case.task))
        except Refusal:
            continue
        offered.append(100 * bool(found.similar_commits))
        changed = (history.files_of(ages[each.commit]) for each in found.similar_commits)
        sharing += [100 * (not set(paths).isdisjoint(case.paths)) for paths in changed]
        code = [path for path in case.paths if path in tree.numbers and _is_code(path)]
        sources = [tree.numbers[path] for path in code if kind_of(path) is FileKind.SOURCE]
        if len(sources) == 1 and (answer := {path for path in code if kind_of(path) is FileKind.TEST}):
            both = (baseline(tree, sources[0], found), covering_tests(tree, history, sources, found.anchors))
            scores = ((100 * bool(answer & {*each[:1]}), 100 * bool(answer & {*each}), len(each)) for each in both)
            tests.append([value for score in scores for value in score])
    return [*map(fmean, zip(*tests or [[0] * 6], strict=True)), fmean(offered or [0]), fmean(sharing or [0])]


def _is_code(path: str) -> bool:
    return kind_of(f"code.{split(path)[2]}") is FileKind.SOURCE


def row_of(repository: str, codemap: CodeMap) -> list[float]:
    clone, _, commits = repository.partition("@")
    base, head = program.text(clone, "rev-parse", *commits.split("..")).split()
    checkout, later = checkout_of(clone), program.text(clone, "rev-list", commits).split()
    cases = [case_of(commit) for commit in codemap.commits(checkout, head, len(later)) if commit.id in later]
    return codemap.consult(checkout, Snapshot(base, 0, {}), partial(measure, list(filter(None, cases))))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking.covering", description=__doc__)
    parser.add_argument("repositories", nargs="+", metavar="CLONE@BASE..HEAD")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the index there")
    options = parser.parse_args()
    print(COLUMNS)
    with tempfile.TemporaryDirectory(prefix="remit-bench-") as folder:
        rows = []
        for repository in options.repositories:
            rows.append(row_of(repository, CodeMap(options.keep or Path(folder))))
            print(*(f"{value:6.1f}" for value in rows[-1]), repository.partition("@")[0], flush=True)
    print(*(f"{fmean(column):6.1f}" for column in zip(*rows, strict=True)), "mean")


if __name__ == "__main__":
    main()
