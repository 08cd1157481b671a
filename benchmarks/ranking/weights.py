"""Fit the shipped weights, and measure them on repositories that they did not see.

`python -m benchmarks.ranking.weights CLONE[@COMMIT]... [--write FILE] [--leave-one-out] [--keep FOLDER]`

docs/ranking.md lists the repositories and commits behind domain/ranking/shipped.py.
"""

import argparse
import json
import pickle
import tempfile
from collections import deque
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean

from msgspec.structs import astuple

from remit.adapters.codemap.codemap import CodeMap
from remit.adapters.git import program
from remit.domain.checkouts import Checkout
from remit.domain.ranking.cases import Case, Trial, stretches, trial_of
from remit.domain.ranking.fitting import fit
from remit.domain.ranking.history import History
from remit.domain.ranking.scoring import attempt, calibration_error, reliability, score
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.survey import Parameters, Precedent
from remit.domain.ranking.tree import Tree
from remit.service.backtest import replay

COMMITS = 2400
COMMITS_PER_BASE = 200
CASES = 800
"""Each repository gives its latest stretches until it has given this many, so that none outweighs the others."""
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


def trials_of(repository: str, folder: Path) -> list[Trial]:
    clone, _, commit = repository.partition("@")
    git_dir = program.text(clone, "rev-parse", "--absolute-git-dir")
    head = program.text(clone, "rev-parse", commit or "HEAD")
    kept = folder / f"{head}.trials"
    if kept.exists():
        return pickle.loads(kept.read_bytes())
    checkout, codemap = Checkout(git_dir, git_dir, git_dir, None), CodeMap(folder / "index")
    runs = list(stretches(codemap.commits(checkout, head, COMMITS), COMMITS_PER_BASE))
    while sum(len(run.cases) for run in runs[1:]) >= CASES:
        del runs[0]
    trials = replay(codemap, checkout, runs, Conditions())
    kept.write_bytes(pickle.dumps(trials))
    return trials


def leave_one_out(trials: dict[str, list[Trial]], folder: Path) -> None:
    """Each repository is scored by weights fitted on the others. They are kept, for other measures to use."""
    rows = []
    for left_out, own in trials.items():
        weights = fit([trial for name, others in trials.items() if name != left_out for trial in others], {}, STIFFNESS)
        (folder / f"without-{len(rows) + 1}.json").write_text(json.dumps(weights))
        attempts = [attempt(trial, Parameters("", weights, SHIPPED.thresholds)) for trial in own]
        refused = fmean(not each.offered for each in attempts)
        rows.append((*astuple(score(attempts)), refused, calibration_error(reliability(attempts))))
        print(*(f"{100 * value:5.1f}" for value in rows[-1]), f"{len(own):5}", left_out, flush=True)
    print(*(f"{100 * fmean(column):5.1f}" for column in zip(*rows, strict=True)), "      mean")


def _literal(values: dict[str, float]) -> str:
    return "{\n" + "".join(f'        "{name}": {value},\n' for name, value in values.items()) + "    }"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking.weights", description=__doc__)
    parser.add_argument("repositories", nargs="+", metavar="CLONE[@COMMIT]")
    parser.add_argument("--write", type=Path, metavar="FILE", help="write the module there, and not to the terminal")
    parser.add_argument("--leave-one-out", action="store_true", help="also score each by the weights of the others")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the trials there, and use those that it has")
    options = parser.parse_args()
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory(prefix="remit-bench-") as folder:
        Path(folder).mkdir(parents=True, exist_ok=True)
        trials = {repository: trials_of(repository, Path(folder)) for repository in options.repositories}
        weights = fit([trial for own in trials.values() for trial in own], {}, STIFFNESS)
        module = _MODULE.format(weights=_literal(weights), thresholds=_literal(SHIPPED.thresholds))
        (options.write.write_text if options.write else print)(module)
        if options.leave_one_out:
            print("first  in 5 recall  all refused error cases")
            leave_one_out(trials, Path(folder))


if __name__ == "__main__":
    main()
