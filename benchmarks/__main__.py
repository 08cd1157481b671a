"""`make bench`: prints each ratio, and exits 1 if a target is missed."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import Protocol

from benchmarks.scale import SHORT, Home, passes

OWN_PROGRAMS = ("hall", "mcp")
PARTS = ("passes", "hook", "transcript", "answers", "append", "gate", "branches", "table", *OWN_PROGRAMS)


class Line(Protocol):
    @property
    def holds(self) -> bool: ...


def lines(part: str, folder: Path, events: int, large: Path | None) -> Iterator[Line]:
    """A part is imported only when its turn comes, since a child's peak memory starts at its parent's."""
    if part == "passes":
        yield from passes(Home(folder, events))
        return
    module = import_module(f"benchmarks.{'table.whole' if part == 'table' else part}")
    match part:
        case "hook":
            yield from module.figures(Home(folder, events))
        case "transcript":
            yield from module.figures(Home(folder, SHORT))
        case "answers":
            yield from module.figures(Home(folder, events), Home(folder, SHORT))
        case "append":
            yield module.measure(folder)
        case "table":
            yield from module.rows(folder, events, large)
        case _:
            yield from module.figures(folder)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000, help="the length of the long log")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the logs there, and use those that it has")
    parser.add_argument("--repository", type=Path, help="a large one for the table, in place of one that is made up")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, dest="parts")
    options = parser.parse_args()
    if options.events <= SHORT:
        parser.error(f"--events must be over {SHORT:,}, which is the short log")
    large, missed = options.repository and options.repository.resolve(), False
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory(prefix="remit-bench-") as folder:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for part in (each for each in PARTS if each in options.parts):
            if part in OWN_PROGRAMS:
                missed |= subprocess.run([sys.executable, "-m", f"benchmarks.{part}"]).returncode != 0
                continue
            for line in lines(part, Path(folder).resolve(), options.events, large):
                print(line, flush=True)
                missed |= not line.holds
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
