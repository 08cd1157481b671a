"""`remit cost`: one day of a long log against the same day of a short one, and reading a long transcript."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import PROGRAM, Figure, in_turns
from benchmarks.scale import DAILY_ROUNDS, PASS_ROUNDS, SHORT, Home
from remit.domain.instants import from_epoch
from remit.domain.usage import decide
from remit.domain.usage.events import Cursor, TranscriptNamed, TranscriptsClosed
from remit.domain.usage.lines import ModelResponse
from remit.domain.usage.tokens import Tokens
from remit.projections.transcripts import Transcripts

MODEL = "claude-opus-5-6"
SESSIONS, RESPONSES = 12, 50
LONG_RESPONSES, RESULT_BYTES = 5_000, 20_000
PARSE_EVERY_LINE = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"


def figures(long: Home, short: Home) -> Iterator[Figure]:
    """Both logs get the same sessions today, which stay open, so that only their past differs."""
    since = from_epoch(time.time())
    for home in (long, short):
        for number in range(SESSIONS):
            _hook(home, "Stop", _transcript(home, f"{since}-{number}", RESPONSES))
    days = [home.remit("cost", "--json", "--since", since) for home in (long, short)]
    floor = short.run(sys.executable, "-c", "import eventsourcing.sqlite")
    day_s, short_s, floor_s = in_turns(DAILY_ROUNDS, [*days, floor])
    yield Figure("cost --since", f"{SHORT:,} events", day_s, short_s, 1.3)
    yield Figure("cost --since", "import floor", day_s, floor_s, None)
    everything = long.remit("cost", "--json", "--by", "day")
    yield Figure("cost", "one day", *in_turns(PASS_ROUNDS, [everything]), day_s, None, everything.megabytes)

    _hook(long, "UserPromptSubmit", file := _transcript(long, f"{since}-long", LONG_RESPONSES))
    parsing, reading = long.run(sys.executable, "-c", PARSE_EVERY_LINE, str(file)), days[0]
    first_s, parsing_s, again_s = (in_turns(1, [process])[0] for process in (reading, parsing, reading))
    yield Figure("cost, 100 MB unread", "parse each line", first_s, parsing_s, None, reading.megabytes)
    yield Figure("cost, 100 MB read", "one day", again_s, day_s, None)
    file.unlink()


def record_session(app, log, brain_id: str, agent: str) -> None:
    """Give the year a short session that is long over, through the rules that count a real one."""
    session_id, known = app.new_id("ses"), log.of(Transcripts)
    who = (session_id, brain_id, "codex", session_id, agent, None)
    log.append(TranscriptNamed(*who, app.host, "/gone.jsonl", None, None, True, at=log.now))
    session, transcript = known.sessions[session_id], known.file(session_id, "/gone.jsonl")
    responses = [ModelResponse(f"{session_id}-{n}", log.now, MODEL, Tokens(40_000, 500, 38_000)) for n in range(20)]
    passage, blank = (
        decide.UsagePassage(Cursor(1), responses),
        decide.blank_spend(session, transcript, None, True, log.now),
    )
    log.append(*decide.read(session, transcript, passage, blank, known.counted, known.total_of, app.prices))
    log.append(TranscriptsClosed(session_id, brain_id, at=log.now))


def _transcript(home: Home, name: str, responses: int) -> Path:
    with (file := home.folder / f"{name}.jsonl").open("w") as lines:
        for number in range(responses):
            usage = {"input_tokens": 10 + number, "cache_read_input_tokens": 40_000, "output_tokens": 500}
            message = {"id": f"{name}-{number}", "model": MODEL, "usage": usage}
            for line in ({"type": "assistant", "message": message}, {"type": "user", "result": "x" * RESULT_BYTES}):
                print(json.dumps(line | {"timestamp": from_epoch(time.time())}), file=lines)
    return file


def _hook(home: Home, name: str, file: Path) -> None:
    event = {"hook_event_name": name, "session_id": file.stem, "transcript_path": str(file), "prompt": "Go on"}
    home.run(PROGRAM, "hook", "claude", stdin=lambda: json.dumps(event | {"cwd": str(home.folder / "first")}))()
