"""Whole commands on a long log: passes over all of it against the floor, and daily work against a short log."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

from benchmarks.figures import PROGRAM, Figure, Process, in_turns

SHORT = 1_000
LIVE_AGENTS = 12
PASS_ROUNDS = 3
DAILY_ROUNDS = 25
FLOOR = """
import hashlib, sqlite3, sys
for row in sqlite3.connect(sys.argv[1]).execute("SELECT * FROM remit_events ORDER BY rowid"):
    hashlib.sha256(row[4]).digest()
"""


class Home:
    """A log of about `events` events, made now unless an earlier run has left it in `folder`."""

    def __init__(self, folder: Path, events: int) -> None:
        self.folder = folder / str(events)
        self.root, self.file = self.folder / "first", self.folder / "home" / "log.sqlite"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "REMIT_HOME": str(self.file.parent)}
        if not (made := self.folder / "made").exists():
            print(f"Making a log of {events:,} events.", file=sys.stderr)
            shutil.rmtree(self.folder, ignore_errors=True)
            maker = ("nice", sys.executable, "-m", "benchmarks.year", self.folder, str(events))
            subprocess.run(maker, cwd=Path(__file__).parent.parent, env=self.environment, check=True)
            made.touch()
        self.remit("sweep")()

    @property
    def events(self) -> int:
        with closing(sqlite3.connect(self.file)) as connection:
            return connection.execute("SELECT max(rowid) FROM remit_events").fetchone()[0]

    def run(self, *command: str, stdin=str, **variables: str) -> Process:
        return Process(*command, cwd=self.root, environment=self.environment | variables, stdin=stdin)

    def remit(self, *arguments: str, **variables: str) -> Process:
        return self.run(PROGRAM, *arguments, **variables)

    def answer(self, *arguments: str) -> dict:
        command = (PROGRAM, "--json", *arguments)
        return json.loads(subprocess.check_output(command, cwd=self.root, env=self.environment))

    def edit_hook(self) -> Process:
        """Each edit is of another file, so that each appends a beat."""
        root, numbers = self.root, count()

        def event() -> str:
            edit = {"tool_name": "Edit", "tool_input": {"file_path": f"{root}/domain/new_{next(numbers)}.py"}}
            return json.dumps({"hook_event_name": "PreToolUse", "session_id": "benchmark", "cwd": str(root), **edit})

        return self.run(PROGRAM, "hook", "claude", stdin=event)


def passes(home: Home) -> Iterator[Figure]:
    middle = str(home.events // 2)
    works = {
        "verify": (home.remit("log", "verify"), 3, None),
        "rebuild": (home.remit("log", "rebuild"), 5, 300),
        "board --at": (home.remit("board", "--at", str(home.events - 1)), 2, None),
        "presence --at": (home.remit("presence", "list", "--at", middle), 2, None),
        "north --at": (home.remit("north", "--at", str(home.events - 1)), 2, None),
        "export": (home.remit("log", "export"), None, None),
    }
    floor = home.run(sys.executable, "-c", FLOOR, str(home.file))
    floor()
    floor_s, *taken = in_turns(PASS_ROUNDS, [floor, *(process for process, _, _ in works.values())])
    for (name, (process, target, limit)), seconds in zip(works.items(), taken, strict=True):
        yield Figure(name, "read and hash", seconds, floor_s, target, process.megabytes, limit)
    with tempfile.TemporaryDirectory(dir=home.folder) as scratch:
        home.run("sh", "-c", '"$0" log export > "$1"', PROGRAM, f"{scratch}/export")()
        importing = home.remit("log", "import", f"{scratch}/export", REMIT_HOME=f"{scratch}/home")
        yield Figure("import", "read and hash", *in_turns(1, [importing]), floor_s, None, importing.megabytes)


def daily(long: Home, short: Home) -> Iterator[Figure]:
    """Both logs have the same agents at work, so that only their past differs."""
    homes = (long, short)
    for home in homes:
        for number in range(LIVE_AGENTS):
            home.remit(f"--agent=live-{number}", "presence", "beat", "--ttl=600", f"--path=part{number}")()
    commands = {"board": ["board"], "north": ["north"], "presence list": ["presence", "list"], "idle sweep": ["sweep"]}
    pairs = {name: [home.remit(*command) for home in homes] for name, command in commands.items()}
    pairs["edit hook"] = [home.edit_hook() for home in homes]
    for name, pair in pairs.items():
        before = long.events
        yield Figure(name, f"{SHORT:,} events", *in_turns(DAILY_ROUNDS, pair), 1.3)
        # A hook exits 0 whatever went wrong, and a sweep with work to do is not the one that is meant.
        if (long.events - before >= DAILY_ROUNDS) != (name == "edit hook"):
            raise SystemExit(f"{name} appended {long.events - before} events in {DAILY_ROUNDS} rounds.")
