"""A warm `remit delegate` against the import floor, and a cold index against one a tenth of its size.

`python -m benchmarks.ranking.speed [--keep FOLDER] [--cold CHECKOUT... --against COMMAND]`

With `--memory FILES...` it measures only the peak memory of a cold index, of that many files. `--functions N` makes
them larger or smaller.

It exits 1 if a target is missed.
"""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import count
from pathlib import Path

from benchmarks.figures import PROGRAM, Figure, Process, in_turns
from benchmarks.ranking.memory import Peak, peak_of
from benchmarks.ranking.synthetic import FUNCTIONS, Project
from remit.domain.ranking.history import MAX_COMMITS

ROUNDS = 21
COLD_ROUNDS = 3
SIZES = ((1_000, 2_000, 3.0), (10_000, 20_000, 4.5))
"""Files, commits, and the most import floors that a warm delegate may take."""
MAX_MEGABYTES = 300
MAX_GROWTH = 11.0
"""For ten times the files."""
COLD_MEGABYTES = {30_000: 300, 200_000: 1000}
"""The most memory that a cold index may take, with its workers and git, for up to so many files."""


def repository(folder: Path, files: int, commits: int, functions: int = FUNCTIONS) -> Path:
    root = folder / (f"files-{files}" if functions == FUNCTIONS else f"files-{files}-functions-{functions}")
    if not root.exists():
        Project(files, functions).write(root, commits)
    return root


def environment(home: Path) -> dict[str, str]:
    """With compiled bytecode, as an installed Remit has."""
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(home.with_name("bytecode"))}
    return os.environ | bytecode | {"REMIT_HOME": str(home)}


def process(root: Path, home: Path, *command: str, stdin: Callable[[], str] = str) -> Process:
    return Process(*command, cwd=root, environment=environment(home), stdin=stdin)


def warm(folder: Path, files: int, commits: int, target: float) -> Iterator[Figure]:
    """Every task is new. The edit is of another content each time, so that it must be read and patched in."""
    root, home, project = repository(folder, files, commits), folder / "home", Project(files)
    shutil.rmtree(home, ignore_errors=True)
    scratch, edits = root / "app" / "scratch.py", count()

    def brief() -> str:
        paragraphs = (f"{project.words(50)}." for _ in range(40))
        return "\n\n".join((*paragraphs, "Do not touch app/settings.py or the docs."))

    def edit() -> str:
        scratch.write_text(f"def {project.words(2, '_')}():\n    return {next(edits)}\n")
        return project.words(20)

    tasks = {"20 words": lambda: project.words(20), "2,000 words": brief, "after an edit": edit}
    works = {name: process(root, home, PROGRAM, "delegate", "--json", "-", stdin=task) for name, task in tasks.items()}
    floor = process(root, home, sys.executable, "-c", "import eventsourcing.sqlite")
    process(root, home, PROGRAM, "ingest")()
    in_turns(2, list(works.values()))
    *times, floor_seconds = in_turns(ROUNDS, [*works.values(), floor])
    scratch.unlink()
    for (name, work), seconds in zip(works.items(), times, strict=True):
        limit = None if name == "after an edit" else target
        yield Figure(f"{files:,} files", name, seconds, floor_seconds, limit, work.megabytes, limit and MAX_MEGABYTES)


def cold(root: Path, home: Path) -> Callable[[], None]:
    def ingest() -> None:
        shutil.rmtree(home, ignore_errors=True)
        process(root, home, PROGRAM, "ingest")()

    return ingest


def cold_memory(folder: Path, files: int, functions: int = FUNCTIONS) -> Peak:
    root, home = repository(folder, files, MAX_COMMITS, functions), folder / "home"
    shutil.rmtree(home, ignore_errors=True)
    limit = next(megabytes for most, megabytes in COLD_MEGABYTES.items() if files <= most)
    return peak_of(f"cold, {files:,} files", (PROGRAM, "ingest"), root, environment(home), limit)


def figures(folder: Path, checkouts: list[Path], rival: str | None) -> Iterator[Figure | Peak]:
    home = folder / "home"
    for size in SIZES:
        yield from warm(folder, *size)
    small, large = in_turns(COLD_ROUNDS, [cold(repository(folder, *size[:2]), home) for size in SIZES])
    yield Figure("cold, 10,000", "cold, 1,000", large, small, MAX_GROWTH)
    yield cold_memory(folder, min(COLD_MEGABYTES))
    for root in checkouts if rival else ():
        times = in_turns(COLD_ROUNDS, [cold(root, home), process(root, home, *shlex.split(rival))])
        yield Figure(f"cold, {root.name}", "the other indexer", *times, 1.0)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking.speed", description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the repositories there, or use those it has")
    parser.add_argument("--cold", type=Path, nargs="+", default=[], metavar="CHECKOUT", help="index these from nothing")
    parser.add_argument("--against", metavar="COMMAND", help="another indexer, run from nothing in each of them")
    parser.add_argument("--memory", type=int, nargs="+", default=[], metavar="FILES", help="measure only cold memory")
    parser.add_argument("--functions", type=int, default=FUNCTIONS, metavar="N", help="in each file, with --memory")
    options = parser.parse_args()
    if not all(5 <= files <= max(COLD_MEGABYTES) for files in options.memory):
        parser.error(f"--memory takes 5 to {max(COLD_MEGABYTES):,} files")
    missed = False
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory(prefix="remit-bench-") as folder:
        place = Path(folder).resolve()
        peaks = (cold_memory(place, files, options.functions) for files in options.memory)
        for figure in peaks if options.memory else figures(place, options.cold, options.against):
            print(figure, flush=True)
            missed |= not figure.holds
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
