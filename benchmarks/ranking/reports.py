"""Score packets on real bug reports whose fixes are known.

`python -m benchmarks.ranking.reports CASES CLONE [CASES CLONE]...`

CASES has a JSON object on each line: `issue` is the report, `base` the commit before its fix, and `changed` maps each
source file of the fix to the numbers of the lines that it changed there. It does not say which tests the fix changed,
so tests are taken out of a packet before it is scored. A refusal is a miss.
"""

import argparse
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import msgspec
from msgspec.structs import replace

from benchmarks.ranking.labels import checkout_of, functions_at
from remit.adapters.codemap.codemap import CodeMap
from remit.domain.checkouts import Checkout
from remit.domain.ranking.cases import Case, Stretch, Trial, trial_of
from remit.domain.ranking.history import History
from remit.domain.ranking.kinds import FileKind, kind_of
from remit.domain.ranking.ranker import survey
from remit.domain.ranking.scoring import Prediction, calibration_error, reliability
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.survey import Parameters, Query
from remit.domain.ranking.tree import Tree
from remit.domain.refusals import Refusal
from remit.service.backtest import replay

Outcome = tuple[Prediction, Prediction]
"""What a packet offered for one report: its files, and its functions."""


class _Report(msgspec.Struct):
    issue: str
    base: str
    changed: dict[str, list[int]]


def read_reports(file: Path, checkout: Checkout) -> list[Stretch]:
    stretches = []
    for report in msgspec.json.Decoder(_Report).decode_lines(file.read_text(encoding="utf-8-sig")):
        functions = frozenset(
            (path, name)
            for path, lines in report.changed.items()
            for name, first, last in functions_at(checkout.root, report.base, path)
            if any(first <= line <= last for line in lines)
        )
        stretches.append(Stretch(report.base, (Case(report.issue, tuple(report.changed), functions=functions),)))
    return stretches


def report_trial(tree: Tree, history: History, case: Case) -> Trial | None:
    trial = trial_of(tree, history, case)
    return trial and replace(trial, unjudged=frozenset(p for p in trial.candidates.paths if not _is_judged(p, case)))


def outcome_of(parameters: Parameters, tree: Tree, history: History, case: Case) -> Outcome:
    try:
        found = survey(tree, history, Query(case.task, parameters=parameters))
        anchors, places = found.anchors, found.places
    except Refusal:
        anchors, places = (), ()
    files = [(each.path, each.probability) for each in anchors if _is_judged(each.path, case)]
    functions = [(f"{each.path}:{each.name}", each.probability) for each in places if _is_judged(each.path, case)]
    return _prediction(files, case.paths), _prediction(functions, [f"{path}:{name}" for path, name in case.functions])


def print_scores(codemap: CodeMap, files: Mapping[Checkout, Path], ranker: Callable[[Checkout], Parameters]) -> None:
    print("first  in 3  in 5 functions  errors of files, places  cases")
    every = []
    for checkout, file in files.items():
        own = replay(codemap, checkout, read_reports(file, checkout), partial(outcome_of, ranker(checkout)))
        print(_row(own, file.stem), flush=True)
        every += own
    print(_row(every, "all"))


def _row(outcomes: Sequence[Outcome], name: str) -> str:
    """A case whose fix changed no function has no score for functions."""
    files, functions = zip(*outcomes, strict=True)
    scores = (
        fmean(each.marks[0] for each in files),
        *(fmean(each.answer <= set(each.offered[:count]) for each in files) for count in (3, 5)),
        fmean([each.answer <= set(each.offered[:5]) for each in functions if each.answer] or [0]),
        *(calibration_error(reliability(each)) or 0 for each in (files, functions)),
    )
    cells = (f"{100 * score:{width}.1f}" for score, width in zip(scores, (5, 5, 5, 9, 16, 7), strict=True))
    return f"{' '.join(cells)} {len(files):6} {name}"


def _prediction(offers: Sequence[tuple[str, float]], answer: Sequence[str]) -> Prediction:
    return Prediction(tuple(name for name, _ in offers), frozenset(answer), tuple(chance for _, chance in offers))


def _is_judged(path: str, case: Case) -> bool:
    return path in case.paths or kind_of(path) is not FileKind.TEST


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking.reports", description=__doc__)
    parser.add_argument("pairs", nargs="+", metavar="CASES CLONE")
    words = parser.parse_args().pairs
    if len(words) % 2:
        parser.error("each file of cases needs its clone")
    files = dict(zip(map(checkout_of, words[1::2]), map(Path, words[::2]), strict=True))
    with tempfile.TemporaryDirectory(prefix="remit-bench-") as folder:
        print_scores(CodeMap(Path(folder)), files, lambda checkout: SHIPPED)


if __name__ == "__main__":
    main()
