"""A durable append with its projection, against a raw insert that is as durable."""

import sqlite3
import tempfile
from contextlib import closing
from itertools import count
from pathlib import Path

import msgspec

from benchmarks.figures import Figure, in_turns
from remit.adapters.bootstrap import Remit
from remit.domain.presences.events import Beat, Presence
from remit.projections.presences import Roster

AGENTS = 24
APPENDS = 500
"""In one turn: enough for each side to pay for a checkpoint of its WAL."""
ROUNDS = 31


def _beat(number: int, now: str) -> Beat:
    agent = f"{number % AGENTS:012x}"
    place = ("hst_0123456789ab", "/home/owner/work/shop", "main")
    return Beat(Presence(f"prs_{agent}", "brn_0123456789ab", agent, *place, now, now, working_set=("a/b.py",)), at=now)


def measure(folder: Path) -> Figure:
    with (
        tempfile.TemporaryDirectory(dir=folder) as home,
        closing(Remit({"REMIT_HOME": home})) as app,
        closing(sqlite3.connect(f"{home}/raw.sqlite", isolation_level=None)) as raw,
    ):
        raw.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
            " CREATE TABLE events (stream TEXT, version INTEGER, topic TEXT, state BLOB, PRIMARY KEY (stream, version))"
        )
        payload, numbers = msgspec.json.encode(_beat(0, "2030-01-01T00:00:00.000Z")), count()

        def append() -> None:
            for _, number in zip(range(APPENDS), numbers, strict=False):
                with app.log.transaction() as log:
                    log.of(Roster)
                    log.append(_beat(number, log.now))

        def insert() -> None:
            for _, number in zip(range(APPENDS), numbers, strict=False):
                row = (f"prs_{number % AGENTS:012x}", number, Beat.topic, payload)
                raw.execute("INSERT INTO events VALUES (?, ?, ?, ?)", row)

        ours, floor = in_turns(ROUNDS, [append, insert])
    return Figure("append", "a raw insert", ours / APPENDS, floor / APPENDS, 2.5)
