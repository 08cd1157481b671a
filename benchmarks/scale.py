"""A home with a log of any length, and the passes over a long one against their floor."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.figures import PROGRAM, Figure, Process, in_turns

SHORT = 1_000
LIVE_AGENTS = 12
PASS_ROUNDS = 3
DAILY_ROUNDS = 11
FLOOR = """
import hashlib, sqlite3, sys
for row in sqlite3.connect(sys.argv[1]).execute("SELECT * FROM remit_events ORDER BY rowid"):
    hashlib.sha256(row[4]).digest()
"""


class Home:
    """A log of about `events` events, as it was when made: now, or by an earlier run that left it in `folder`."""

    def __init__(self, folder: Path, events: int) -> None:
        self.folder = folder / str(events)
        self.root, self.file = self.folder / "first", self.folder / "home" / "log.sqlite"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "REMIT_HOME": str(self.file.parent)}
        shutil.rmtree(self.folder, ignore_errors=True)
        if (made := folder / f"{events}.made").exists():
            shutil.copytree(made, self.folder, symlinks=True)
            self.remit("sweep")()
        else:
            print(f"Making a log of {events:,} events.", file=sys.stderr)
            maker = (sys.executable, "-m", "benchmarks.year", self.folder, str(events))
            subprocess.run(maker, cwd=Path(__file__).parent.parent, env=self.environment, check=True)
            self.remit("sweep")()
            shutil.copytree(self.folder, folder / f"{events}.draft", symlinks=True, dirs_exist_ok=True).rename(made)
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


def passes(home: Home) -> Iterator[Figure]:
    middle, late = str(home.events // 2), str(home.events * 99 // 100)  # Of the very end, stored rows would answer.
    works = {
        "verify": (home.remit("log", "verify"), 3, None),
        "rebuild": (home.remit("log", "rebuild"), 5, 300),
        "board --at": (home.remit("board", "--at", late), 2, None),
        "presence --at": (home.remit("presence", "list", "--at", middle), 2, None),
        "north --at": (home.remit("north", "--at", late), 2, None),
        "tray --at": (home.remit("tray", "--at", late), 2, None),
        "log show --by": (home.remit("log", "show", "--by", "nobody"), 2, None),
        "export": (home.remit("log", "export"), None, None),
    }
    floor = home.run(sys.executable, "-c", FLOOR, str(home.file))
    floor()
    floor_s, *taken = in_turns(PASS_ROUNDS, [floor, *(process for process, _, _ in works.values())])
    for (name, (process, target, limit)), seconds in zip(works.items(), taken, strict=True):
        yield Figure(name, "read and hash", seconds, floor_s, target, process.megabytes, limit)
    auditing = home.remit("log", "audit")
    yield Figure("audit", "read and hash", *in_turns(1, [auditing]), floor_s, None, auditing.megabytes)
    with tempfile.TemporaryDirectory(dir=home.folder) as scratch:
        home.run("sh", "-c", '"$0" log export > "$1"', PROGRAM, f"{scratch}/export")()
        importing = home.remit("log", "import", f"{scratch}/export", REMIT_HOME=f"{scratch}/home")
        yield Figure("import", "read and hash", *in_turns(1, [importing]), floor_s, None, importing.megabytes)
