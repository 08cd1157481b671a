"""A warm `delegate` over MCP, as the official client waits for it, against the import floor.

`python -m benchmarks.mcp [--keep FOLDER]` exits 1 if a target is missed.
"""

import argparse
import os
import resource
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from benchmarks.figures import PROGRAM, Figure, in_turns
from benchmarks.ranking.speed import process, repository
from benchmarks.ranking.synthetic import Project

ROUNDS = 41
SIZES = ((1_000, 2_000, 1.0), (10_000, 20_000, 2.5))
"""Files, commits, and the most import floors that a call may take."""


def measure(folder: Path, files: int, commits: int, target: float) -> Iterator[Figure]:
    """Every task is new. A busy machine can favour the server, so the processor time is given too."""
    root, home, project = repository(folder, files, commits), folder / "mcp-home", Project(files)
    shutil.rmtree(home, ignore_errors=True)
    process(root, home, PROGRAM, "ingest")()
    floor = process(root, home, sys.executable, "-c", "import eventsourcing.sqlite")
    server = StdioServerParameters(command=PROGRAM, args=["mcp"], cwd=root, env=os.environ | {"REMIT_HOME": str(home)})
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(stdio_client(server))) as client:

        def delegate() -> None:
            result = portal.call(client.call_tool, "delegate", {"task": project.words(20)})
            if result.is_error:
                raise SystemExit(f"delegate was refused: {result.content[0].text}")

        in_turns(2, [delegate])
        (serving,) = psutil.Process().children()
        before = _spent(serving)
        waited = in_turns(ROUNDS, [delegate, floor])
        spent = [(now - then) / ROUNDS for now, then in zip(_spent(serving), before, strict=True)]
    yield Figure("MCP delegate", f"floor, {files:,} files", *waited, target)
    yield Figure("  its CPU time", "import floor", *spent, None)


def _spent(server: psutil.Process) -> tuple[float, float]:
    """The processor seconds of the server with its git processes, and of the children that have ended here."""
    return sum(server.cpu_times()[:4]), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def figures(folder: Path) -> Iterator[Figure]:
    return (figure for size in SIZES for figure in measure(folder, *size))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.mcp", description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the repositories there, or use those it has")
    options = parser.parse_args()
    with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory(prefix="remit-bench-") as folder:
        measured = list(figures(Path(folder).resolve()))
    print(*measured, sep="\n")
    return int(not all(figure.holds for figure in measured))


if __name__ == "__main__":
    sys.exit(main())
