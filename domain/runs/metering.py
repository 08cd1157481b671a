"""The tokens of one call of an agent program, and their price where the program gives none."""

from collections.abc import Sequence
from itertools import pairwise

import msgspec
from msgspec.structs import replace

from remit.domain.instants import Instant
from remit.domain.runners.spec import Format
from remit.domain.runs.events import CallUsage
from remit.domain.runs.printed_events import claudes_events, events_in, last_object
from remit.domain.runs.replies import Reply
from remit.domain.usage import lines
from remit.domain.usage.lines import ModelResponse
from remit.domain.usage.tokens import ListPrice, ModelUsage, Tokens, total_usd
from remit.domain.values import Value


class _ClaudeResult(Value, frozen=True):
    type: str = ""
    usage: lines.ClaudeUsage | None = None
    models: dict[str, lines.ClaudeModelTotal] = msgspec.field(default_factory=dict, name="modelUsage")


class _CodexEvent(Value, frozen=True):
    type: str = ""
    thread_id: str | None = None
    usage: lines.CodexUsage | None = None


class _GeminiRequests(Value, frozen=True, rename="camel"):
    total_requests: lines.Count = None


class _GeminiModel(Value, frozen=True):
    tokens: lines.GeminiTokens = lines.GeminiTokens()
    api: _GeminiRequests = _GeminiRequests()


class _GeminiStats(Value, frozen=True):
    models: dict[str, _GeminiModel] = msgspec.field(default_factory=dict)


class _GeminiResult(Value, frozen=True):
    stats: _GeminiStats = _GeminiStats()


class CallOutput(Value, frozen=True):
    """What a call left, from which its usage is read."""

    form: Format
    command: Sequence[str]
    stdout: str
    started_at: Instant
    rollouts: Sequence[ModelResponse] = ()
    """For Codex, whose output names no model and leaves out its sub-agents, the responses in its own files."""


def codex_thread_in(stdout: str) -> str | None:
    return next((event.thread_id for event in events_in(stdout, _CodexEvent) if event.type == "thread.started"), None)


def metered(reply: Reply, output: CallOutput, price: ListPrice) -> Reply:
    """Add a call's usage to its reply. List prices stand in for a missing cost, if they cover the whole call.

    So a call with an unknown model, or one that was cut short, still has no cost, and is charged its run's cap.
    """
    if output.form not in _METERS:
        return reply
    usage = _METERS[output.form](output, reply, price)
    reply = replace(reply, program=output.form.value, usage=usage if usage.models else None)
    if reply.cost_usd is None and usage.models and not usage.lower_bound:
        return replace(reply, cost_usd=total_usd(each.usd for each in usage.models))
    return reply


def _claude(output: CallOutput, reply: Reply, price: ListPrice) -> CallUsage:
    """Take its result's totals or, from a stream that has none, each response."""
    text = output.stdout.removeprefix("\ufeff").strip()
    if reply.cost_usd is None:
        found = (lines.usage_in("claude", line.encode(errors="replace")) for line in text.split("\n"))
        responses = lines.once_each(each for each in found if isinstance(each, ModelResponse))
        return CallUsage(_by_model(responses, output.started_at, price), at_list_prices=True, lower_bound=True)
    said = claudes_events(text, _ClaudeResult)
    result = next((each for each in reversed(said) if each.type == "result"), _ClaudeResult())
    unnamed = (ModelUsage(None, result.usage.tokens, reply.cost_usd),) if result.usage and result.usage.tokens else ()
    return CallUsage(lines.claude_models(result.models, reply.cost_usd) or unnamed)


def _codex(output: CallOutput, reply: Reply, price: ListPrice) -> CallUsage:
    """Take its rollouts, unless they hold less than it printed. Both run on over a thread that it resumes."""
    turns = [event for event in events_in(output.stdout, _CodexEvent) if event.type.startswith("turn.")]
    printed = next((event.usage.tokens for event in reversed(turns) if event.usage), Tokens())
    responses = output.rollouts
    if responses and {"resume", "fork"} & set(output.command):
        responses, printed = [each for each in responses if (each.at or "") >= output.started_at], Tokens()
    models = _by_model(responses, output.started_at, price)
    if sum(each.tokens.input for each in models) < printed.input:
        model = responses[0].model if responses else _codex_model(output.command)
        models = (ModelUsage(model, printed, price(model, printed, output.started_at, None)),)
    has_ended = bool(turns) and turns[-1].type != "turn.started"
    return CallUsage(models, at_list_prices=True, lower_bound=not has_ended)


def _gemini(output: CallOutput, reply: Reply, price: ListPrice) -> CallUsage:
    result, models = last_object(output.stdout.removeprefix("\ufeff").strip(), _GeminiResult), []
    for given, each in result.stats.models.items() if result else ():
        model, tokens, requests = lines.model_name(given), each.tokens.tokens, each.api.total_requests
        if tokens:
            models.append(ModelUsage(model, tokens, price(model, tokens, output.started_at, requests)))
    return CallUsage(tuple(models), at_list_prices=True)


def _by_model(responses: Sequence[ModelResponse], at: Instant, price: ListPrice) -> tuple[ModelUsage, ...]:
    groups: dict[str | None, list[Tokens]] = {}
    for each in responses:
        groups.setdefault(each.model, []).append(each.tokens)
    return tuple(
        ModelUsage(model, sum(group, Tokens()), total_usd(price(model, tokens, at, 1) for tokens in group))
        for model, group in groups.items()
    )


def _codex_model(command: Sequence[str]) -> str | None:
    """The model that a command line chooses. A flag outranks a setting."""
    words = [part for word in command for part in (word.split("=", 1) if word.startswith("--") else [word])]
    flags = [value for flag, value in pairwise(words) if flag in ("-m", "--model")]
    pairs = (value.partition("=") for flag, value in pairwise(words) if flag in ("-c", "--config"))
    settings = [value.strip("\"' ") for name, _, value in pairs if name.strip() == "model"]
    return lines.model_name([None, *settings, *flags][-1])


_METERS = {Format.CLAUDE: _claude, Format.CODEX: _codex, Format.GEMINI: _gemini}
