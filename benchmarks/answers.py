"""The four answers for one day or one file, which are the same day and file in a long log and in a short one."""

import json
import os
import time
from collections.abc import Iterator
from unittest.mock import patch

from benchmarks.figures import PROGRAM, Figure, in_turns
from benchmarks.scale import DAILY_ROUNDS, SHORT, Home
from benchmarks.sessions import PROGRAMS, Session
from remit.domain.instants import from_epoch

FILE, OTHER = "domain/paths.py", "domain/limits.py"
"""The year's agents have edited them too, so their history grows with the log."""
TURNS = 8


def figures(long: Home, short: Home) -> Iterator[Figure]:
    homes = {home: _day_in(home) for home in (long, short)}
    questions = {
        "activity --since": (("activity", "--since"), lambda found: len(found["work"])),
        "cost --since": (("cost", "--since"), lambda found: found["total"]["input_tokens"]),
        "replay --all --since": (("replay", "--all", "--fence", FILE, "--since"), lambda found: found["changed"]),
        "log show --since --by": (("log", "show", "--by", "codex", "--since"), lambda found: bool(found["events"])),
        "why FILE": (("why", FILE), lambda found: sum(each["count"] for each in found["agents"] if each["agent"])),
        "activity FILE": (("activity", FILE), lambda found: found["work"][-1]["prompt"]),
    }
    for name, (words, gist) in questions.items():
        asked = {home: (*words, start) if words[-1] == "--since" else words for home, start in homes.items()}
        gists = [gist(_answer(home, each)) for home, each in asked.items()]
        if not gists[0] or gists[0] != gists[1]:
            raise SystemExit(f"{name} does not tell of the same work in both logs: {gists}")
        pair = [home.remit(*each) for home, each in asked.items()]
        yield Figure(name, f"{SHORT:,} events", *in_turns(DAILY_ROUNDS, pair), 1.3)


def _day_in(home: Home) -> str:
    """Have three programs and some sub-agents work, unless an earlier run did, and say when they began."""
    if not (began := home.folder / "day").exists():
        start = from_epoch(time.time())
        with patch.dict(os.environ, HOME=str(home.folder.parent), REMIT_HOME=str(home.file.parent)):
            for number, (kind, model) in enumerate(PROGRAMS):
                _work(kind(home.folder / "first", home.folder / "transcripts", f"day{number}", model))
        began.write_text(start)
    return began.read_text()


def _work(session: Session) -> None:
    for turn in range(TURNS):
        constant = f"{session.program.upper()}_LIMIT_{turn}"
        session.prompt(f"Add {constant} to the paths, and say in the limits where it is used.")
        session.append(FILE, f"{constant} = {turn} * len(EVERYTHING)\n")
        if session.program == "claude":
            session.delegate(
                f"a{turn}", "claude-haiku-4-5", f"Halve it in {FILE}", (FILE, f"HALF_{constant} = {turn}\n")
            )
        session.append(OTHER, f"# See {constant}.\n")
        session.stop()
    session.end()


def _answer(home: Home, words: tuple[str, ...]) -> dict:
    """The first call also folds the projections."""
    file = home.folder / "answer.json"
    home.run("sh", "-c", 'file=$1; shift; "$0" --json "$@" > "$file"', PROGRAM, str(file), *words)()
    return json.loads(file.read_text())
