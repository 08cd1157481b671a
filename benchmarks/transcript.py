"""Reading a transcript of 100 MB for its tokens: the first time, and once it has been read."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

from benchmarks.figures import PROGRAM, Figure, in_turns
from benchmarks.scale import DAILY_ROUNDS, Home
from remit.domain.instants import from_epoch

RESPONSES, RESULT_BYTES, OUTPUT = 5_000, 20_000, 500
PARSE_EVERY_LINE = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"


def figures(home: Home) -> Iterator[Figure]:
    """The session's turn has not ended, so no hook has read its transcript."""
    asking = ("cost", "--since", from_epoch(time.time()))
    home.answer(*asking)
    (usual_s,) = in_turns(DAILY_ROUNDS, [home.remit(*asking)])
    _write(file := home.folder / f"{uuid4()}.jsonl")
    event = {"hook_event_name": "UserPromptSubmit", "session_id": file.stem, "transcript_path": str(file)}
    home.run(PROGRAM, "hook", "claude", stdin=lambda: json.dumps(event | {"cwd": str(home.root), "prompt": "Go on"}))()
    parsing, reading = home.run(sys.executable, "-c", PARSE_EVERY_LINE, str(file)), home.remit(*asking)
    first_s, parsing_s = in_turns(1, [reading, parsing])
    yield Figure("cost, 100 MB unread", "parse each line", first_s, parsing_s, None, reading.megabytes)
    yield Figure("cost, 100 MB read", "with no transcript", *in_turns(DAILY_ROUNDS, [reading]), usual_s, None)
    if (counted := home.answer(*asking)["total"]["output_tokens"]) != RESPONSES * OUTPUT:
        raise SystemExit(f"cost counted {counted} output tokens of {RESPONSES * OUTPUT}.")
    file.unlink()


def _write(file: Path) -> None:
    with file.open("w") as lines:
        for number in range(RESPONSES):
            usage = {"input_tokens": 10 + number, "cache_read_input_tokens": 40_000, "output_tokens": OUTPUT}
            message = {"id": f"{file.stem}-{number}", "model": "claude-sonnet-4-5", "usage": usage}
            for line in ({"type": "assistant", "message": message}, {"type": "user", "result": "x" * RESULT_BYTES}):
                print(json.dumps(line | {"timestamp": from_epoch(time.time())}), file=lines)
