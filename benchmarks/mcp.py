"""The server's start, against importing the SDK; and a warm `delegate` over MCP, against the import floor.

`python -m benchmarks.mcp [--keep FOLDER]` exits 1 if a target is missed.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from benchmarks.figures import IMPORT_FLOOR, PROGRAM, Figure, in_turns
from benchmarks.ranking.speed import process, repository
from benchmarks.ranking.synthetic import Project

ROUNDS = 41
SIZES = ((1_000, 2_000, 1.0), (10_000, 20_000, 2.5))
"""Files, commits, and the most import floors that a call may take."""
STARTS = 15
LEAST_OF_THE_SDK = "import mcp.server.lowlevel, mcp.server.stdio"
_GREETING = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
_OPENING = (
    [{"id": 1, "method": "initialize", "params": _GREETING}],
    [{"method": "notifications/initialized"}, {"id": 2, "method": "tools/list"}],
)


def start(folder: Path) -> Figure:
    """From the process's start until it has listed its tools. Neither side is timed while it exits."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    variables = os.environ | {"REMIT_HOME": str(folder / "mcp-home")}

    def until_answered(command: list[str], rounds: Sequence[list[dict]], expected: str) -> None:
        with subprocess.Popen(command, cwd=folder, env=variables, **pipes) as process:
            for messages in rounds:
                process.stdin.writelines(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages)
                process.stdin.flush()
                answer = process.stdout.readline()
            process.kill()
        if expected not in answer:
            raise SystemExit(f"{' '.join(command)} said {answer!r}")

    works = [
        lambda: until_answered([PROGRAM, "mcp"], _OPENING, '"north"'),
        lambda: until_answered([sys.executable, "-uc", f"{LEAST_OF_THE_SDK}; print('done')"], [[]], "done"),
    ]
    in_turns(1, works)
    return Figure("MCP start", "importing the SDK", *in_turns(STARTS, works), 1.1)


def measure(folder: Path, files: int, commits: int, target: float) -> Iterator[Figure]:
    """Every task is new. A busy machine can favour the server, so the processor time is given too."""
    root, home, project = repository(folder, files, commits), folder / "mcp-home", Project(files)
    shutil.rmtree(home, ignore_errors=True)
    process(root, home, PROGRAM, "ingest")()
    floor = process(root, home, *IMPORT_FLOOR)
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
    folder.mkdir(parents=True, exist_ok=True)
    yield start(folder)
    for size in SIZES:
        yield from measure(folder, *size)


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
