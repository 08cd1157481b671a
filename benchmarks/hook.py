"""An edit hook as a whole process on a long log, against the import floor.

`python -m benchmarks.hook [--events N] [--keep FOLDER]` exits 1 if the target is missed.
"""

import argparse
import resource
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, in_turns
from benchmarks.scale import LIVE_AGENTS, Home

EVENTS = 200_000
ROUNDS = 100
TARGET = 1.6


class _Metered:
    """Keeps the processor time of each run. A hook reaps its worker, so that counts too."""

    def __init__(self, work: Callable[[], None]) -> None:
        self._work = work
        self.seconds: list[float] = []

    def __call__(self) -> None:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        self._work()
        self.seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def figures(home: Home) -> Iterator[Figure]:
    for number in range(LIVE_AGENTS):
        home.remit(f"--agent=live-{number}", "presence", "beat", "--ttl=600", f"--path=part{number}")()
    hook, floor = home.edit_hook(), home.run(sys.executable, "-c", "import eventsourcing.sqlite")
    in_turns(3, [hook, floor])  # The first edit on a branch asks git for the target, and hears of the others.
    before, works = home.events, [_Metered(hook), _Metered(floor)]
    waited = in_turns(ROUNDS, works)
    if home.events - before < ROUNDS:  # A hook exits 0 whatever went wrong.
        raise SystemExit(f"{ROUNDS} edits appended {home.events - before} events.")
    yield Figure("edit hook", "import floor", *waited, TARGET)
    yield Figure("  its CPU time", "import floor", *(median(work.seconds) for work in works), None)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hook", description=__doc__)
    parser.add_argument("--events", type=int, default=EVENTS, help="the length of the log")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the log there, or use the one that it has")
    options = parser.parse_args()
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory(prefix="remit-bench-") as folder:
        Path(folder).mkdir(parents=True, exist_ok=True)
        measured = list(figures(Home(Path(folder).resolve(), options.events)))
    print(*measured, sep="\n")
    return int(not all(figure.holds for figure in measured))


if __name__ == "__main__":
    sys.exit(main())
