"""Reading what an agent program printed. A cost that it does not report is unknown, not zero."""

import json

import msgspec
from msgspec.structs import replace

from remit.domain.processes import Exited
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import OutageKind
from remit.domain.runners.outages import Outage, outage_in
from remit.domain.runners.spec import Format, Spec
from remit.domain.runs.events import CallUsage, RunStatus
from remit.domain.runs.printed_events import ClaudeEvent, CodexEvent, claudes_events, decoded, events_in, last_object
from remit.domain.values import Value

_MOST = 1e9
_QUOTED_CHARACTERS = 2_000
_GEMINI_NO_LOGIN = 41


class Reply(Value, frozen=True):
    status: RunStatus
    output: str
    cost_usd: float | None = None
    turns: int | None = None
    remark: str = ""
    complete: bool = False
    """Whether the rest of standard output is bookkeeping, which tells a reader nothing more."""
    outage: Outage | None = None
    shows_work: bool = False
    """Whether its output shows that the agent had begun."""
    program: str | None = None
    usage: CallUsage | None = None


class _Plain(Value, frozen=True):
    status: object = None
    output: object = ""
    cost_usd: object = None
    turns: object = None
    resets_at: object = None


class _GeminiError(Value, frozen=True):
    message: str = ""
    code: object = None


class _Gemini(Value, frozen=True):
    response: str | None = None
    error: _GeminiError | None = None


def reply_of(spec: Spec, exited: Exited, budget: float, *, stopped: bool) -> Reply:
    """Judge how a call came out, from its exit and what it printed. The cost that it printed counts in any case."""
    reply = read_reply(spec.output, exited.stdout) if exited.started else Reply(RunStatus.FAILURE, "", 0.0)
    if exited.status == 0 and reply.status is RunStatus.SUCCESS:
        return reply
    reply = _with_error_apart(spec.output, reply, exited)
    if exited.timed_out:
        status = RunStatus.TIMEOUT
    elif exited.status is None or stopped:
        status = RunStatus.CANCELLED
    elif reply.status is RunStatus.BUDGET or (reply.cost_usd and reply.cost_usd >= budget):
        status = RunStatus.BUDGET
    else:
        status = RunStatus.UNAVAILABLE if reply.outage else RunStatus.FAILURE
    said = "" if exited.status is None else f" {reply.remark}".rstrip()
    tail = f"{reply.output[-_QUOTED_CHARACTERS:]}\n{exited.errors}".strip() if reply.complete else exited.tail
    return replace(reply, status=status, remark=f"{spec.name} {exited.described(spec.timeout_s)}{said}\n{tail}".strip())


def priced(reply: Reply, *, changed_files: bool) -> Reply:
    """An outage that reports no cost was free, unless its agent had begun: then the cost is unknown."""
    is_free = reply.outage and reply.cost_usd is None and not (reply.shows_work or reply.usage or changed_files)
    return replace(reply, cost_usd=0.0) if is_free else reply


def not_started(refusal: Refusal) -> Reply:
    """The reply of a program that was refused its start. A cause in one worktree fails that run, and holds no other."""
    remark = f"{refusal.message} {refusal.next_move}"
    if refusal.code is Code.UNTRUSTED_RUNNER:
        return Reply(RunStatus.FAILURE, "", 0.0, 0, remark)
    kind = OutageKind(str(refusal.evidence.get("outage", OutageKind.UNSTATED)))
    return Reply(RunStatus.UNAVAILABLE, "", 0.0, 0, remark, outage=Outage(kind))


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


def _with_error_apart(form: Format, reply: Reply, exited: Exited) -> Reply:
    """Read an error that is in no result: Gemini CLI's on standard error, or the one line of `claude -p`."""
    if form is Format.GEMINI and not reply.complete and (error := _gemini(exited.errors.strip())):
        return error
    line = exited.stdout.strip() or exited.errors.strip()
    is_claudes = "\n" not in line and (" · " in line or line.startswith("API Error: "))
    is_claudes = is_claudes or line.startswith("Error: sandbox ")
    if exited.status and is_claudes and not (reply.complete or reply.outage) and (outage := outage_in(line)):
        return replace(reply, outage=outage)
    return reply


def _json(text: str) -> Reply | None:
    said = decoded(text.rpartition("\n")[2], _Plain)
    if said is None:
        return None
    output = "" if said.output is None else said.output
    output = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False, separators=(",", ":"))
    figures = (_amount(said.cost_usd), _count(said.turns))
    status = str(said.status).strip().lower()
    if status == RunStatus.SUCCESS:
        return Reply(RunStatus.SUCCESS, output, *figures)
    if status == RunStatus.UNAVAILABLE:
        kind = known.kind if (known := outage_in(output)) else OutageKind.UNSTATED
        outage = Outage(kind, f"resets {said.resets_at}" if said.resets_at else output)
        return Reply(RunStatus.FAILURE, output, *figures, "It is unavailable.", outage=outage)
    return Reply(RunStatus.FAILURE, output, *figures, remark="It did not report success.")


def _claude(text: str) -> Reply | None:
    said = claudes_events(text, ClaudeEvent)
    result = next((each for each in reversed(said) if each.type == "result"), None)
    own = [each for each in said if each.type == "assistant" and not each.parent_tool_use_id]
    last_words = next((block.text for each in own[::-1] for block in each.blocks[::-1] if block.text), "")
    if result is None:
        cut_short = Reply(RunStatus.FAILURE, last_words, remark="It gave no result.", shows_work=bool(own))
        return cut_short if any(each.type in ("system", "assistant") for each in said) else None
    status = RunStatus.FAILURE if result.is_error or result.subtype.startswith("error") else RunStatus.SUCCESS
    status = RunStatus.BUDGET if result.subtype == "error_max_budget_usd" else status
    errors = " ".join(result.errors)
    has_failed = status is RunStatus.FAILURE
    outage = outage_in(result.result or errors, _count(result.api_error_status)) if has_failed else None
    # One that ran out of turns or money has no `result`.
    output = last_words if result.result is None else result.result
    cost_usd, turns = _amount(result.total_cost_usd), _count(result.num_turns)
    return Reply(status, output, cost_usd, turns, errors, outage=outage, shows_work=(turns or 0) > 1)


def _codex(text: str) -> Reply | None:
    """Read a stream of events, whose last turn decides, since an error need not be fatal. It reports no cost."""
    events = list(events_in(text, CodexEvent))
    turns = [event for event in events if event.type in ("turn.completed", "turn.failed")]
    items = (event.item for event in reversed(events) if event.type == "item.completed")
    output = next((item.text for item in items if item.type == "agent_message"), "")
    if not turns:
        return Reply(RunStatus.FAILURE, output, remark="It ended no turn.") if output else None
    status = RunStatus.SUCCESS if turns[-1].type == "turn.completed" else RunStatus.FAILURE
    outage = outage_in(error := turns[-1].error.message)
    has_worked = len(turns) > 1 or any(event.item.type not in ("", "error") for event in events)
    return Reply(status, output, None, len(turns), error, outage=outage, shows_work=has_worked)


def _gemini(text: str) -> Reply | None:
    """Read its one object. It reports no cost."""
    said = last_object(text, _Gemini)
    if said and said.error:
        error, code = said.error.message, _count(said.error.code)
        outage = Outage(OutageKind.LOGIN) if code == _GEMINI_NO_LOGIN else outage_in(error, code)
        return Reply(
            RunStatus.FAILURE, said.response or "", remark=error, outage=outage, shows_work=bool(said.response)
        )
    return Reply(RunStatus.SUCCESS, said.response) if said and said.response is not None else None


def _amount(value: object) -> float | None:
    """Read a figure. A negative cost would mint money, so it is as unknown as one that is no number."""
    try:
        amount = msgspec.convert(value, float, strict=False)
    except msgspec.ValidationError:
        return None
    return amount if 0 <= amount < _MOST else None


def _count(value: object) -> int | None:
    return None if (amount := _amount(value)) is None else int(amount)
