"""`why`, `activity`, `cost` and `replay`, for the same day and the same files in a long log and in a short one."""

import os
import time
from collections.abc import Iterator
from random import Random
from unittest.mock import patch

from benchmarks.figures import IMPORT_FLOOR, Figure, compared, in_turns
from benchmarks.scale import DAILY_ROUNDS, PASS_ROUNDS, SHORT, Home
from benchmarks.sessions import PROGRAMS, Session
from benchmarks.why_generated import AGENTS
from benchmarks.why_history import Line, Worktree
from remit.domain.instants import from_epoch

OLD_FILE, OTHER_FILE = "domain/paths.py", "domain/limits.py"
"""The year's agents edit these too, so their history grows with the log."""
BUSY_FILE, LINES, EDITS, EDITS_OF_A_COMMIT = "ledger.py", 600, 120, 3
TURNS = 8
REPLAY = ("replay", "--all", "--ignore", "*.lock", "--allow", "service", "--fence", OLD_FILE)


def _lines_by_agents(found: dict) -> int:
    return sum(each["count"] for each in found["agents"] if each["agent"])


QUESTIONS = {
    "why FILE": (("why", OLD_FILE), _lines_by_agents),
    "why, 120 edits": (("why", BUSY_FILE), _lines_by_agents),
    "activity --since": (("activity", "--since"), lambda found: len(found["work"])),
    "activity FILE": (("activity", OLD_FILE), lambda found: found["work"][-1]["prompt"]),
    "cost --since": (("cost", "--since"), lambda found: found["total"]["input_tokens"]),
    "replay --since": ((*REPLAY, "--since"), lambda found: found["changed"]),
    "log show --since --by": (("log", "show", "--by", "codex", "--since"), lambda found: bool(found["events"])),
}
"""Each command, and a part of its answer that must be the same in both logs."""


def figures(long: Home, short: Home) -> Iterator[Figure]:
    days = {home: _day_in(home) for home in (long, short)}
    for name, (words, gist) in QUESTIONS.items():
        asked = {home: (*words, start) if words[-1] == "--since" else words for home, start in days.items()}
        gists = [gist(home.answer(*each)) for home, each in asked.items()]  # This also folds the projections.
        if not gists[0] or gists[0] != gists[1]:
            raise SystemExit(f"{name} does not tell of the same work in both logs: {gists}")
        pair = [home.remit(*each) for home, each in asked.items()]
        yield compared(name, f"{SHORT:,} events", pair, 1.3)

    floors = [short.run("git", "blame", BUSY_FILE), short.run(*IMPORT_FLOOR)]
    why_s, blame_s, floor_s = in_turns(DAILY_ROUNDS, [short.remit("why", BUSY_FILE), *floors])
    yield Figure("why, beyond git blame", "import floor", why_s - blame_s, floor_s, 4)

    for words in (("cost", "--by", "day"), REPLAY):
        pair = [year := long.remit(*words), long.remit(*words, "--since", days[long])]
        yield Figure(f"{words[0]}, all time", "one day", *in_turns(PASS_ROUNDS, pair), None, year.megabytes)


def _day_in(home: Home) -> str:
    """Have three programs and some sub-agents work, unless an earlier run did, and say when they began."""
    if not (began := home.folder / "day").exists():
        start = from_epoch(time.time())
        with patch.dict(os.environ, home.environment):
            _edit_busy_file(Worktree(home.root))
            for number, (kind, model) in enumerate(PROGRAMS):
                _work(kind(home.root, home.folder / "transcripts", f"day{number}", model))
        began.write_text(start)
    return began.read_text()


def _edit_busy_file(tree: Worktree) -> None:
    """Four agents edit it all over, in forty commits."""
    random = Random(0)
    tree.save(BUSY_FILE, [Line(f"entry_{number} = balance({number})", None) for number in range(LINES)])
    tree.commit()
    for edit in range(EDITS):
        start, texts = random.randrange(LINES), [f"fee_{edit}_{each} = charge({each})" for each in range(5)]
        random.choice(AGENTS).replace(tree, BUSY_FILE, start, start + random.randrange(3), texts)
        if (edit + 1) % EDITS_OF_A_COMMIT == 0:
            tree.commit()


def _work(session: Session) -> None:
    for turn in range(TURNS):
        constant = f"{session.program.upper()}_LIMIT_{turn}"
        session.prompt(f"Add {constant} to the paths, and say in the limits where it is used.")
        session.append(OLD_FILE, f"{constant} = {turn} * len(EVERYTHING)\n")
        if session.program == "claude":
            edit = (OLD_FILE, f"HALF_{constant} = {turn}\n")
            session.delegate(f"a{turn}", "claude-haiku-4-5", f"Halve it in {OLD_FILE}", edit)
        session.append(OTHER_FILE, f"# See {constant}.\n")
        session.stop()
    session.end()
