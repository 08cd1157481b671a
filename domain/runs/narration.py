"""Telling a program's stream of events as a person would follow it: its words, its calls, and what went wrong."""

from collections.abc import Iterator

from remit.domain.limits import clip
from remit.domain.runners.spec import Format
from remit.domain.runs.printed_events import ClaudeEvent, CodexEvent, decoded
from remit.domain.secrets import mask

MAX_CALL_BYTES = 300
FAILURE_LINES = 10
_SUBJECTS = ("command", "file_path", "pattern", "url", "query", "description", "task")
"""The arguments that best say what a call is about."""


class Narrator:
    FORMS = (Format.CLAUDE, Format.CODEX)

    def __init__(self, form: Format) -> None:
        self._tell = self._claude if form is Format.CLAUDE else self._codex
        self._last_words = ""

    def tell(self, line: str) -> str:
        """Retell a line that is an event. Any other stays as it is."""
        told = self._tell(line)
        return line if told is None else "".join(f"{each}\n" for each in told if each)

    def _claude(self, line: str) -> list[str] | None:
        event = decoded(line, ClaudeEvent)
        if not (event and event.type):
            return None
        if event.type == "result":
            return [self._words(event.result or ""), *event.errors]
        if event.subtype == "api_retry":
            return [f"The service failed ({event.error or 'no cause given'}), and is tried again."]
        return [event.content] if isinstance(event.content, str) else list(self._message(event))

    def _message(self, event: ClaudeEvent) -> Iterator[str]:
        for block in event.blocks:
            if block.type == "tool_use":
                given = block.input if isinstance(block.input, dict) else {}
                yield _call(block.name, next((str(given[name]) for name in _SUBJECTS if name in given), ""))
            elif block.is_error and isinstance(block.content, str):
                yield _failure(block.content)
            elif event.type == "assistant":
                yield self._words(block.text)

    def _codex(self, line: str) -> list[str] | None:
        event = decoded(line, CodexEvent)
        if not (event and event.type):
            return None
        item = event.item
        if event.type == "item.started":
            return [_call(item.type, item.command or item.tool or " ".join(each.path for each in item.changes))]
        if item.status == "failed":
            return [_failure(item.aggregated_output.strip() or "It failed.")]
        return [self._words(item.text or item.message or event.message or event.error.message)]

    def _words(self, text: str) -> str:
        """Each program repeats its last words, or its error, as it ends."""
        if text.strip() in ("", self._last_words):
            return ""
        self._last_words = text.strip()
        return self._last_words


def _call(tool: str, subject: str) -> str:
    return clip(_masked(f"→ {tool} {subject}"), MAX_CALL_BYTES)


def _failure(output: str) -> str:
    return "\n".join(f"  {clip(line, MAX_CALL_BYTES)}" for line in _masked(output).splitlines()[-FAILURE_LINES:])


def _masked(text: str) -> str:
    """Mask before any cut, since a piece of a secret loses its shape. JSON can spell half a character."""
    return mask(text.encode(errors="replace").decode())
