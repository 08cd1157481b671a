"""The lines about usage in each program's transcript. Any other line, and one that makes no sense, is passed over."""

import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Annotated

import msgspec
from msgspec.structs import replace

from remit.domain.instants import Instant, instant
from remit.domain.usage.events import ProgramTotal
from remit.domain.usage.tokens import ModelUsage, Tokens
from remit.domain.values import Value

MAX_MODEL_CHARACTERS = 200
Count = Annotated[int, msgspec.Meta(ge=0, le=10**13)] | None
Dollars = Annotated[float, msgspec.Meta(ge=0, lt=1e9)]
"""A negative figure would mint money."""


class ModelResponse(Value, frozen=True):
    """One answer of a model, as one line shows it."""

    response_id: str
    written_at: str
    model: str | None
    tokens: Tokens
    is_finished: bool = True
    """If not, its output may have been more."""

    @property
    def at(self) -> Instant | None:
        try:
            return instant(datetime.fromisoformat(self.written_at))
        except (ValueError, OverflowError, OSError):
            return None


class _Line(Value, frozen=True):
    type: str = ""
    timestamp: object = None

    @property
    def written_at(self) -> str:
        """A time that is no text is no reason to leave the line's tokens out."""
        return self.timestamp if isinstance(self.timestamp, str) else ""


class _ClaudeCacheWrites(Value, frozen=True):
    ephemeral_1h_input_tokens: Count = 0


class ClaudeUsage(Value, frozen=True):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_creation: _ClaudeCacheWrites | None = None

    @property
    def tokens(self) -> Tokens:
        cached = (self.cache_read_input_tokens, self.cache_creation_input_tokens)
        for_an_hour = self.cache_creation.ephemeral_1h_input_tokens if self.cache_creation else 0
        return _beside_cache(self.input_tokens, self.output_tokens, *cached, for_an_hour)


class ClaudeModelTotal(Value, frozen=True, rename="camel"):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    usd: Dollars = msgspec.field(default=0.0, name="costUSD")


class _ClaudeMessage(Value, frozen=True):
    id: str | None = None
    model: str | None = None
    usage: ClaudeUsage | None = None
    stop_reason: str | None = None


class _ClaudeLine(_Line, frozen=True, rename="camel"):
    message: _ClaudeMessage = _ClaudeMessage()
    usd: Dollars | None = msgspec.field(default=None, name="totalCostUSD")
    model_usage: dict[str, ClaudeModelTotal] = msgspec.field(default_factory=dict)
    start_time: float | str | None = None


class CodexUsage(Value, frozen=True):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0

    @property
    def tokens(self) -> Tokens:
        return Tokens(*(count or 0 for count in msgspec.structs.astuple(self)))


class _CodexRecord(Value, frozen=True):
    response_id: str | None = None
    model: str | None = None
    usage: CodexUsage | None = None


class _CodexLine(_Line, frozen=True):
    payload: _CodexRecord = _CodexRecord()


class GeminiTokens(Value, frozen=True):
    """A transcript says `input` and `output`. A result says `prompt` and `candidates`, and its `input` is uncached."""

    input: Count = 0
    output: Count = 0
    prompt: Count = 0
    candidates: Count = 0
    cached: Count = 0
    thoughts: Count = 0
    tool: Count = 0

    @property
    def tokens(self) -> Tokens:
        given, made = self.prompt or self.input or 0, self.candidates or self.output or 0
        return Tokens(given + (self.tool or 0), made + (self.thoughts or 0), self.cached or 0)


class _GeminiLine(_Line, frozen=True):
    id: str | None = None
    model: str | None = None
    tokens: GeminiTokens | None = None


def usage_in(program: str, line: bytes) -> ModelResponse | ProgramTotal | None:
    """Read one line. Most are long and say nothing of usage, so they are searched before they are decoded."""
    signs, read = _READERS[program]
    if not any(sign in line for sign in signs):
        return None
    try:
        found = read(_as_strict_json(line))
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
    return None if isinstance(found, ModelResponse) and not (found.tokens and found.response_id) else found


def once_each(responses: Iterable[ModelResponse]) -> list[ModelResponse]:
    """Join the lines of each response. It has the time of its first, and the count of the one with most output."""
    joined: dict[str, ModelResponse] = {}
    for line in responses:
        first = joined.setdefault(line.response_id, line)
        if line.tokens.output >= first.tokens.output:
            joined[line.response_id] = replace(line, written_at=first.written_at)
    return list(joined.values())


def claude_models(totals: Mapping[str, ClaudeModelTotal], usd: float) -> tuple[ModelUsage, ...]:
    """Read Claude Code's totals by model. Their dollars are made to add up to `usd`, which has the last word."""
    listed, joined = sum(each.usd for each in totals.values()), dict[str | None, ModelUsage]()
    for name, each in totals.items():
        cached = (each.cache_read_input_tokens, each.cache_creation_input_tokens)
        tokens = _beside_cache(each.input_tokens, each.output_tokens, *cached, 0)
        share = usd * (each.usd / listed if listed else 1 / len(totals))
        known = joined.get(model := model_name(name), ModelUsage(model, Tokens()))
        joined[model] = ModelUsage(model, known.tokens + tokens, round((known.usd or 0) + share, 9))
    return tuple(joined.values())


def model_name(given: str | None) -> str | None:
    """Make a name fit to store. Claude Code's suffix for a long context, as in `[1m]`, names no other model."""
    name = "".join(filter(str.isprintable, (given or "")[:MAX_MODEL_CHARACTERS]))
    return re.sub(r"\[\w+\]$", "", name).strip() or None


def _beside_cache(fresh: Count, output: Count, read: Count, written: Count, for_an_hour: Count) -> Tokens:
    """Anthropic counts cached tokens beside the input, where the others count them in it."""
    read, written = read or 0, written or 0
    return Tokens((fresh or 0) + read + written, output or 0, read, written, min(written, for_an_hour or 0))


def _as_strict_json(line: bytes) -> bytes:
    """Drop a BOM, and spoil the escapes of surrogates: JavaScript writes lone ones, which msgspec refuses."""
    return line.removeprefix(b"\xef\xbb\xbf").replace(b"\\ud", b"\\u0").replace(b"\\uD", b"\\u0")


def _claude(text: bytes) -> ModelResponse | ProgramTotal | None:
    line = msgspec.json.decode(text, type=_ClaudeLine)
    if line.type == "cost-state" and line.usd is not None:
        meter_id = str(line.start_time)[:MAX_MODEL_CHARACTERS]
        return ProgramTotal(line.usd, claude_models(line.model_usage, line.usd), meter_id)
    if line.type != "assistant" or (usage := (message := line.message).usage) is None:
        return None
    model, is_finished = model_name(message.model), message.stop_reason is not None
    return ModelResponse(message.id or "", line.written_at, model, usage.tokens, is_finished)


def _codex(text: bytes) -> ModelResponse | None:
    line = msgspec.json.decode(text, type=_CodexLine)
    if line.type != "token_usage_record" or (usage := (record := line.payload).usage) is None:
        return None
    return ModelResponse(record.response_id or line.written_at, line.written_at, model_name(record.model), usage.tokens)


def _gemini(text: bytes) -> ModelResponse | None:
    line = msgspec.json.decode(text, type=_GeminiLine)
    if line.type != "gemini" or line.tokens is None:
        return None
    return ModelResponse(line.id or "", line.written_at, model_name(line.model), line.tokens.tokens)


_READERS: dict[str, tuple[tuple[bytes, ...], Callable[[bytes], ModelResponse | ProgramTotal | None]]] = {
    "claude": ((b'"usage"', b'"cost-state"'), _claude),
    "codex": ((b'"token_usage_record"',), _codex),
    "gemini": ((b'"tokens"',), _gemini),
}
