"""Reading what an agent program printed. A cost that it does not report is unknown, not zero."""

import json
from collections.abc import Iterator
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from remit.domain.processes import Exited
from remit.domain.runners.spec import Format, Spec
from remit.domain.runs.events import RunStatus
from remit.domain.values import Value

Form = TypeVar("Form")
_MOST = 1e9
_QUOTED_CHARACTERS = 2_000


class Reply(Value, frozen=True):
    status: RunStatus
    output: str
    cost_usd: float | None = None
    turns: int | None = None
    remark: str = ""
    complete: bool = False
    """Whether the rest of standard output is bookkeeping, which tells a reader nothing more."""


class _Plain(Value, frozen=True):
    status: object = None
    output: object = ""
    cost_usd: object = None
    turns: object = None


class _Claude(Value, frozen=True):
    type: str = ""
    subtype: str = ""
    is_error: bool = False
    result: str | None = None
    errors: tuple[str, ...] = ()
    total_cost_usd: object = None
    num_turns: object = None


class _CodexPart(Value, frozen=True):
    type: str = ""
    text: str = ""
    message: str = ""


class _Codex(_CodexPart, frozen=True):
    item: _CodexPart = _CodexPart()
    error: _CodexPart = _CodexPart()


class _GeminiError(Value, frozen=True):
    message: str = ""


class _Gemini(Value, frozen=True):
    response: str | None = None
    error: _GeminiError | None = None


def reply_of(spec: Spec, exited: Exited, budget: float, *, stopped: bool) -> Reply:
    """Judge how a call came out, from its exit and what it printed. The cost that it printed counts in any case."""
    reply = read_reply(spec.output, exited.stdout)
    if exited.status == 0 and reply.status is RunStatus.SUCCESS:
        return reply
    if exited.timed_out:
        status = RunStatus.TIMEOUT
    elif exited.status is None or stopped:
        status = RunStatus.CANCELLED
    elif reply.status is RunStatus.BUDGET or (reply.cost_usd and reply.cost_usd >= budget):
        status = RunStatus.BUDGET
    else:
        status = RunStatus.FAILURE
    said = "" if exited.status is None else f" {reply.remark}".rstrip()
    tail = f"{reply.output[-_QUOTED_CHARACTERS:]}\n{exited.errors}".strip() if reply.complete else exited.tail
    return replace(reply, status=status, remark=f"{spec.name} {exited.described(spec.timeout_s)}{said}\n{tail}".strip())


def read_reply(form: Format, stdout: str) -> Reply:
    text = stdout.removeprefix("\ufeff").strip()
    readers = {Format.JSON: _json, Format.CLAUDE: _claude, Format.CODEX: _codex, Format.GEMINI: _gemini}
    if form is Format.TEXT:
        return Reply(RunStatus.SUCCESS, text)
    if (reply := readers[form](text)) is None:
        return Reply(RunStatus.FAILURE, text, remark=f"It printed no result in the {form} format.")
    # JSON can spell half a character, which UTF-8 cannot.
    output, remark = (each.encode(errors="replace").decode() for each in (reply.output, reply.remark))
    return replace(reply, output=output, remark=remark, complete=form is not Format.JSON)


def _json(text: str) -> Reply | None:
    said = _decoded(text.rpartition("\n")[2], _Plain)
    if said is None:
        return None
    output = "" if said.output is None else said.output
    output = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False, separators=(",", ":"))
    figures = (_amount(said.cost_usd), _count(said.turns))
    if str(said.status).strip().lower() == "success":
        return Reply(RunStatus.SUCCESS, output, *figures)
    return Reply(RunStatus.FAILURE, output, *figures, remark="It did not report success.")


def _claude(text: str) -> Reply | None:
    """Read one object, or with `--verbose` a list of them, or with `stream-json` one on each line."""
    whole = _decoded(text, _Claude)
    said = [whole] if whole else _decoded(text, list[_Claude]) or list(_lines(text, _Claude))
    result = next((each for each in reversed(said) if each.type == "result"), None)
    if result is None:
        return None
    status = RunStatus.FAILURE if result.is_error or result.subtype.startswith("error") else RunStatus.SUCCESS
    status = RunStatus.BUDGET if result.subtype == "error_max_budget_usd" else status
    figures = (_amount(result.total_cost_usd), _count(result.num_turns))
    return Reply(status, result.result or "", *figures, remark=" ".join(result.errors))


def _codex(text: str) -> Reply | None:
    """Read a stream of events, whose last turn decides, since an error need not be fatal. It reports no cost."""
    events = list(_lines(text, _Codex))
    turns = [event for event in events if event.type in ("turn.completed", "turn.failed")]
    items = (event.item for event in reversed(events) if event.type == "item.completed")
    output = next((item.text for item in items if item.type == "agent_message"), "")
    if not turns:
        return None
    status = RunStatus.SUCCESS if turns[-1].type == "turn.completed" else RunStatus.FAILURE
    return Reply(status, output, None, len(turns), turns[-1].error.message)


def _gemini(text: str) -> Reply | None:
    """Read one indented object, after whatever the program's extensions printed. It reports no cost."""
    said = _decoded(text, _Gemini) or _decoded("{" + text.rpartition("\n{")[2], _Gemini)
    if said and said.error:
        return Reply(RunStatus.FAILURE, said.response or "", remark=said.error.message)
    return Reply(RunStatus.SUCCESS, said.response) if said and said.response is not None else None


def _lines(text: str, form: type[Form]) -> Iterator[Form]:
    return (found for line in text.split("\n") if (found := _decoded(line, form)) is not None)


def _decoded(text: str, form: type[Form]) -> Form | None:
    """Decode JSON as leniently as Python and JavaScript write it, so that one odd value does not lose a paid answer."""
    try:
        return msgspec.convert(json.loads(text), form)
    except (ValueError, msgspec.ValidationError, RecursionError):
        return None


def _amount(value: object) -> float | None:
    """Read a figure. A negative cost would mint money, so it is as unknown as one that is no number."""
    try:
        amount = msgspec.convert(value, float, strict=False)
    except msgspec.ValidationError:
        return None
    return amount if 0 <= amount < _MOST else None


def _count(value: object) -> int | None:
    return None if (amount := _amount(value)) is None else int(amount)
