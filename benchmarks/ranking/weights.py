"""Fit the shipped weights, and measure them on repositories that they did not see.

`python -m benchmarks.ranking.weights CLONE[@COMMIT]... [--reports CASES CLONE]... [--write FILE] [--leave-one-out]`

Each CLONE gives its commits as cases, and each file of CASES its bug reports, in the form that `reports.py` describes.
docs/benchmarks.md lists the repositories and commits behind domain/ranking/shipped.py.
"""

import argparse
import json
import pickle
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean

from msgspec.structs import astuple, replace

from benchmarks.ranking import reports
from benchmarks.ranking.labels import changed_functions, checkout_of
from remit.adapters.codemap.codemap import CodeMap
from remit.adapters.git import program
from remit.domain.checkouts import Checkout
from remit.domain.ranking.cases import Case, Stretch, Trial, stretches, trial_of
from remit.domain.ranking.fitting import Labels, file_labels, fit, fit_lists, fit_odds, rounded
from remit.domain.ranking.history import History
from remit.domain.ranking.model import rank
from remit.domain.ranking.scoring import attempt, calibration_error, reliability, score
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.survey import MAX_ANCHORS, MAX_PLACES, Parameters, Precedent
from remit.domain.ranking.tree import Tree
from remit.service.backtest import replay

COMMITS = 2400
COMMITS_PER_BASE = 200
CASES = 800
"""Each repository gives its latest stretches until it has given this many, so that none outweighs the others."""
REPORT_WEIGHT = 3.0
"""A real report counts as so many commits."""
STIFFNESS = 3.0

_MODULE = '''"""The parameters that rank until a brain is tuned. benchmarks/ranking/weights.py writes this file."""

from remit.domain.ranking.survey import Parameters

SHIPPED = Parameters(
    name="shipped",
    weights={weights},
    thresholds={thresholds},
)
'''


class Conditions:
    """Most cases are tried plainly. Some have earlier cases as precedents, and a few no history, as in real use."""

    def __init__(self) -> None:
        self._earlier: deque[Precedent] = deque(maxlen=40)
        self._tried = 0

    def __call__(self, tree: Tree, history: History, case: Case) -> Trial | None:
        self._tried += 1
        precedents = tuple(self._earlier) if self._tried % 5 == 4 else ()
        self._earlier.append(Precedent(case.task, case.paths, (), 1.0))
        return trial_of(tree, history if self._tried % 20 else History(), case, precedents)


def fit_all(trials: Sequence[Trial]) -> dict[str, float]:
    """Fit the functions' own signals, then the files, which use them, and then the places, which use both.

    A function is fitted beside its file's share, so that its own weights say only what the file's do not.
    """
    labelled = [(trial, _function_labels(trial)) for trial in trials if trial.function_labels]

    def lists(weights: dict[str, float], signals_of: Callable) -> list:
        return [
            (signals_of(trial, rank(trial.candidates, weights)[1].signals), labels, trial.weight)
            for trial, labels in labelled
        ]

    def beside_file(trial: Trial, placed: dict) -> dict:
        return trial.candidates.functions.signals | {"place.file": placed["place.file"]}

    weights = fit(trials, fit_lists(lists(fit(trials, {}, STIFFNESS), beside_file), STIFFNESS), STIFFNESS)
    weights |= fit_lists(lists(weights, lambda trial, placed: placed), STIFFNESS)
    return calibrated(trials, weights)


def calibrated(trials: Sequence[Trial], weights: dict[str, float]) -> dict[str, float]:
    """Fit the odds. Only real reports set a report's, since a commit that quotes an example changes more files."""
    telling = [each for each in trials if each.weight == REPORT_WEIGHT or not each.candidates.is_for_report]
    telling = [each for each in telling if each.candidates.paths]
    files = ((rank(each.candidates, weights)[0], file_labels(each)) for each in telling)
    weights = weights | fit_odds(files, MAX_ANCHORS, {}, STIFFNESS)
    places = ((rank(each.candidates, weights)[1], _function_labels(each)) for each in telling if each.function_labels)
    return rounded(weights | fit_odds(places, MAX_PLACES, {}, STIFFNESS))


def _function_labels(trial: Trial) -> Labels:
    paths, pairs = trial.candidates.paths, zip(trial.candidates.functions.files, trial.function_labels, strict=True)
    return [None if paths[file] in trial.unjudged else label for file, label in pairs]


def _kept(file: Path, make: Callable[[], list]) -> list:
    if not file.exists():
        file.write_bytes(pickle.dumps(make()))
    return pickle.loads(file.read_bytes())


def commit_trials(checkout: Checkout, commit: str, folder: Path) -> list[Trial]:
    head, codemap = program.text(checkout.root, "rev-parse", commit or "HEAD"), CodeMap(folder / "index")

    def labelled(case: Case) -> Case:
        return replace(case, functions=changed_functions(checkout.root, case))

    def latest() -> list[Stretch]:
        runs = list(stretches(codemap.commits(checkout, head, COMMITS), COMMITS_PER_BASE))
        while sum(len(run.cases) for run in runs[1:]) >= CASES:
            del runs[0]
        return [Stretch(run.base, tuple(map(labelled, run.cases))) for run in runs]

    runs = _kept(folder / f"{head}.cases", latest)
    return _kept(folder / f"{head}.trials", lambda: replay(codemap, checkout, runs, Conditions()))


def report_trials(file: Path, checkout: Checkout, folder: Path) -> list[Trial]:
    def tried() -> list[Trial]:
        return replay(CodeMap(folder / "index"), checkout, reports.read_reports(file, checkout), reports.report_trial)

    return [replace(trial, weight=REPORT_WEIGHT) for trial in _kept(folder / f"{file.stem}.trials", tried)]


def leave_one_out(
    commits: dict[Checkout, list[Trial]], filed: dict[Checkout, list[Trial]], files: dict[Checkout, Path], folder: Path
) -> None:
    """Score each repository by weights fitted on the others. Those are kept, for other measures to use."""
    without = {}
    for number, left_out in enumerate(commits | filed, 1):
        others = [trial for each in (commits, filed) for name in each if name != left_out for trial in each[name]]
        without[left_out] = Parameters("", fit_all(others), SHIPPED.thresholds)
        (folder / f"without-{number}.json").write_text(json.dumps(without[left_out].weights))
    print("first  in 5 recall  all refused error cases")
    rows = []
    for checkout, own in commits.items():
        attempts = [attempt(trial, without[checkout]) for trial in own]
        refused = fmean(not each.offered for each in attempts)
        rows.append((*astuple(score(attempts)), refused, calibration_error(reliability(attempts))))
        print(*(f"{100 * value:5.1f}" for value in rows[-1]), f"{len(own):5}", checkout.root, flush=True)
    print(*(f"{100 * fmean(column):5.1f}" for column in zip(*rows, strict=True)), "      mean")
    if files:
        reports.print_scores(CodeMap(folder / "index"), files, without.__getitem__)


def _literal(values: dict[str, float]) -> str:
    return "{\n" + "".join(f'        "{name}": {value},\n' for name, value in values.items()) + "    }"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking.weights", description=__doc__)
    parser.add_argument("repositories", nargs="+", metavar="CLONE[@COMMIT]")
    parser.add_argument("--reports", nargs=2, action="append", default=[], metavar=("CASES", "CLONE"))
    parser.add_argument("--write", type=Path, metavar="FILE", help="write the module there, and not to the terminal")
    parser.add_argument("--leave-one-out", action="store_true", help="also score each by the weights of the others")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the trials there, and use those that it has")
    options = parser.parse_args()
    heads = {checkout_of(clone): commit for clone, _, commit in (each.partition("@") for each in options.repositories)}
    files = {checkout_of(clone): Path(file) for file, clone in options.reports}
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory(prefix="remit-bench-") as name:
        (folder := Path(name)).mkdir(parents=True, exist_ok=True)
        commits = {checkout: commit_trials(checkout, commit, folder) for checkout, commit in heads.items()}
        filed = {checkout: report_trials(file, checkout, folder) for checkout, file in files.items()}
        weights = fit_all([trial for own in (*commits.values(), *filed.values()) for trial in own])
        module = _MODULE.format(weights=_literal(weights), thresholds=_literal(SHIPPED.thresholds))
        (options.write.write_text if options.write else print)(module)
        if options.leave_one_out:
            leave_one_out(commits, filed, files, folder)


if __name__ == "__main__":
    main()
