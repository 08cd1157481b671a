"""A hook event as it is sent, and what the translators share. The programs took most field names from each other."""

import os
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

import msgspec

from remit.adapters.hooks.subscriptions import speaks_of_a_commit
from remit.domain.refusals import Code, Refusal
from remit.domain.sessions.agents import ReadCommand, ShellCommand
from remit.domain.sessions.hook_events import Answer, HookEvent, Moment, ReadLines
from remit.domain.values import Value

FROM_REMIT = "This is from Remit, not from the user."
_NOT_TYPED = (FROM_REMIT, "<task-notification", "<agent-message", "<subagent_notification")


class Payload(Value, frozen=True):
    """The fields that Remit reads. Those of type `Any` are each tool's own."""

    hook_event_name: str
    session_id: str
    cwd: str
    model: str | None = None
    prompt: str | None = None
    agent_id: str | None = None
    agent_type: str | None = None
    transcript_path: str | None = None
    agent_transcript_path: str | None = None
    tool_name: str | None = None
    tool_use_id: str | None = None
    tool_input: Any = None
    tool_response: Any = None
    duration_ms: Any = None
    last_assistant_message: str | None = None
    background_tasks: Any = None
    notification_type: str | None = None
    source: Any = None
    stop_hook_active: bool | None = None
    # Codex's.
    tool_target_is_remote: bool | None = None
    # Gemini's.
    timestamp: Any = None
    # Cursor's.
    edits: Any = None
    file_path: str | None = None
    loop_count: int | None = None
    modified_files: list[str] | None = None
    status: str | None = None
    summary: str | None = None
    task: str | None = None
    glimpsed: Any = None
    """Remit's own: the bytes of each file that `glimpses.py` read as the event came."""

    def event(self, program: str, moment: Moment, **shown: Any) -> HookEvent:
        session, child = storable(self.session_id), self.agent_id and storable(self.agent_id)
        transcripts = (self.transcript_path, self.agent_transcript_path)
        return HookEvent(moment, program, session, self.cwd, child or None, self.model, *transcripts, **shown)


def parse(fields: object) -> Payload:
    try:
        return msgspec.convert(fields, Payload)
    except (ValueError, msgspec.ValidationError) as error:
        raise Refusal(Code.INVALID_INPUT, f"The hook's input is no event: {error}.", "") from None


def text_in(document: object, *names: str) -> str | None:
    """The first of the named fields that holds text."""
    values = (document.get(name) for name in names) if isinstance(document, dict) else ()
    return next((storable(value) for value in values if isinstance(value, str) and value), None)


def files_in(cwd: str, paths: Iterable[str | None], *, through_links: bool = True) -> tuple[str, ...]:
    """Resolve paths. A tool writes through a link, but a link that a diff lists has itself changed."""
    named = (os.path.join(cwd, storable(path)) for path in paths if path and "\0" not in path)
    return tuple(storable(os.path.realpath(path) if through_links else _in_real_folder(path)) for path in named)


def _in_real_folder(path: str) -> str:
    folder, name = os.path.split(os.path.normpath(path))
    return os.path.join(os.path.realpath(folder), name)


def may_commit(payload: Payload) -> bool:
    return speaks_of_a_commit(payload.tool_input)


def command_in(payload: Payload) -> ReadCommand:
    @cache
    def read() -> ShellCommand:
        from remit.adapters.hooks.shell import read_command

        command = text_in(payload.tool_input, "command") or ""
        folder = os.path.join(payload.cwd, text_in(payload.tool_input, "dir_path", "working_directory") or "")
        return read_command(command.replace("\0", ""), os.path.normpath(folder.replace("\0", "")))

    return read


def lines_in(payload: Payload, reader: str) -> ReadLines:
    """Name the function of `written.py` that reads this event. That is imported once the agent has gone on."""
    return lambda: getattr(import_module("remit.adapters.hooks.written"), reader)(payload)


def overwrites_in(payload: Payload) -> ReadLines | None:
    return lines_in(payload, "about_to_be_replaced") if payload.glimpsed else None


def with_packet(payload: Payload, answer: Answer) -> object:
    """The input of a spawn, with the packet after its prompt."""
    return answer.packet and payload.tool_input | {"prompt": f"{payload.tool_input['prompt']}\n\n{answer.packet}"}


def as_a_turn(answer: Answer) -> str:
    """Words that give the agent one more turn. A program hands them on as a prompt, so they say whose they are."""
    return f"{FROM_REMIT}\n\n{answer.text}"


def typed(prompt: str | None) -> str | None:
    """A prompt, unless it opens as Remit's words or a program's own do."""
    return storable(prompt) if prompt and not prompt.lstrip().startswith(_NOT_TYPED) else None


def storable(text: str) -> str:
    return text.encode(errors="replace").decode()
