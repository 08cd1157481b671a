"""A warm `remit delegate` against the import floor, and a cold index against one a tenth of its size.

`python -m benchmarks.ranking.speed [--keep FOLDER] [--cold CHECKOUT... --against COMMAND]`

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
from benchmarks.ranking.synthetic import Project

ROUNDS = 21
COLD_ROUNDS = 3
SIZES = ((1_000, 2_000, 3.5), (10_000, 20_000, 6.0))
"""Files, commits, and the most import floors that a warm delegate may take."""
MAX_MEGABYTES = 300
MAX_GROWTH = 11.0
"""For ten times the files."""


def repository(folder: Path, files: int, commits: int) -> Path:
    root = folder / f"files-{files}"
    if not root.exists():
        Project(files).write(root, commits)
    return root


def process(root: Path, home: Path, *command: str, stdin: Callable[[], str] = str) -> Process:
    """With compiled bytecode, as an installed Remit has."""
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(home.with_name("bytecode"))}
    return Process(*command, cwd=root, environment=os.environ | bytecode | {"REMIT_HOME": str(home)}, stdin=stdin)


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


def figures(folder: Path, checkouts: list[Path], rival: str | None) -> Iterator[Figure]:
    home = folder / "home"
    for size in SIZES:
        yield from warm(folder, *size)
    small, large = in_turns(COLD_ROUNDS, [cold(repository(folder, *size[:2]), home) for size in SIZES])
    yield Figure("cold, 10,000", "cold, 1,000", large, small, MAX_GROWTH)
    for root in checkouts if rival else ():
        times = in_turns(COLD_ROUNDS, [cold(root, home), process(root, home, *shlex.split(rival))])
        yield Figure(f"cold, {root.name}", "the other indexer", *times, 1.0)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking.speed", description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the repositories there, or use those it has")
    parser.add_argument("--cold", type=Path, nargs="+", default=[], metavar="CHECKOUT", help="index these from nothing")
    parser.add_argument("--against", metavar="COMMAND", help="another indexer, run from nothing in each of them")
    options = parser.parse_args()
    missed = False
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory(prefix="remit-bench-") as folder:
        for figure in figures(Path(folder).resolve(), options.cold, options.against):
            print(figure, flush=True)
            missed |= not figure.holds
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
