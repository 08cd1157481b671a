"""`make bench`: prints each ratio, and exits 1 if a target is missed."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from benchmarks import hook, scale
from benchmarks.figures import Figure

OWN_PROGRAMS = ("hall", "mcp")
PARTS = ("passes", "daily", "hook", "append", "gate", "branches", "transcript", "answers", *OWN_PROGRAMS)


def figures(folder: Path, events: int, parts: list[str]) -> Iterator[Figure]:
    if "passes" in parts:
        yield from scale.passes(scale.Home(folder, events))
    if "daily" in parts:
        yield from scale.daily(scale.Home(folder, events), scale.Home(folder, scale.SHORT))
    if "hook" in parts:
        yield from hook.figures(scale.Home(folder, events))
    if "append" in parts:
        from benchmarks import append  # Only now, since a child's peak memory starts at its parent's.

        yield append.measure(folder)
    if "gate" in parts:
        from benchmarks import gate

        yield from gate.figures(folder)
    if "branches" in parts:
        from benchmarks import branches

        yield from branches.figures(folder)
    if "transcript" in parts:
        from benchmarks import transcript

        yield from transcript.figures(scale.Home(folder, scale.SHORT))
    if "answers" in parts:  # Last, since it adds commits and agents to both homes.
        from benchmarks import answers

        yield from answers.figures(scale.Home(folder, events), scale.Home(folder, scale.SHORT))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000, help="the length of the long log")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the logs there, and use those that it has")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, dest="parts")
    options = parser.parse_args()
    missed = False
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory(prefix="remit-bench-") as folder:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for figure in figures(Path(folder).resolve(), options.events, options.parts):
            print(figure, flush=True)
            missed |= not figure.holds
    for name in (name for name in OWN_PROGRAMS if name in options.parts):
        missed |= subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode != 0
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
