"""What `remit why` adds to `git blame`, and what a long log adds to that."""

import os
import sys
from collections.abc import Iterator
from random import Random
from unittest.mock import patch

from benchmarks.figures import Figure, in_turns
from benchmarks.scale import SHORT, Home
from benchmarks.why_generated import AGENTS
from benchmarks.why_history import Line, Worktree

FILE = "ledger.py"
LINES, EDITS, EDITS_OF_A_COMMIT = 600, 120, 3
ROUNDS = 25


def blames(long: Home, short: Home) -> Iterator[Figure]:
    """Both logs have the same edits of one file, by four agents in forty commits."""
    for home in (long, short):
        if not (home.folder / "first" / FILE).exists():
            _write(home)
    asking = [home.remit("why", FILE) for home in (long, short)]
    floors = [short.run("git", "blame", FILE), short.run(sys.executable, "-c", "import eventsourcing.sqlite")]
    for each in asking:  # The first call folds the projections.
        each()
    long_s, short_s, blame_s, floor_s = in_turns(ROUNDS, [*asking, *floors])
    yield Figure("why, beyond git blame", "import floor", short_s - blame_s, floor_s, 4)
    yield Figure("why", f"{SHORT:,} events", long_s, short_s, 1.3)


def _write(home: Home) -> None:
    random, tree = Random(0), Worktree(home.folder / "first")
    tree.save(FILE, [Line(f"entry_{number} = balance({number})", None) for number in range(LINES)])
    tree.commit()
    with patch.dict(os.environ, HOME=str(home.folder.parent), REMIT_HOME=str(home.file.parent)):
        for edit in range(EDITS):
            start, texts = random.randrange(LINES), [f"fee_{edit}_{each} = charge({each})" for each in range(5)]
            random.choice(AGENTS).replace(tree, FILE, start, start + random.randrange(3), texts)
            if edit % EDITS_OF_A_COMMIT == 0:
                tree.commit()
