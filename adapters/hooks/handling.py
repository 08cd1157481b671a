"""From a program's own event, through its translator and the one dispatcher, to an answer in its own shape."""

import json
import os
from collections.abc import Callable
from contextlib import closing
from importlib import import_module
from typing import Protocol, cast

from remit.adapters.bootstrap import LOCK_WAIT_S, Remit
from remit.adapters.hooks.payload import Payload, parse
from remit.adapters.process.host_processes import agent_process
from remit.domain.callers import caller_in
from remit.domain.sessions.agents import top_level
from remit.domain.sessions.hook_events import Answer, HookEvent, Moment
from remit.service.sessions.dispatch import dispatch
from remit.service.sessions.hook import Hook
from remit.service.sessions.record_step import InTime

STEP_WAIT_S = 1.0
"""For the lock. A beat that waited longer would be stale, whereas a spawn or a stop is worth the usual wait."""
MAX_TAIL = 20_000
"""A hook catches a projection up by this many events at most, and never rebuilds one."""


class Translator(Protocol):
    """The module that is named for a program. It holds that program's words, and no rule."""

    def translate(self, payload: Payload) -> HookEvent | None: ...
    def render(self, payload: Payload, answer: Answer) -> object: ...


def handle(program: str, sent: bytes, hook_parent: int, reply: Callable[[str], None], in_time: InTime) -> None:
    payload = parse(sent)
    translator = cast(Translator, import_module(f"remit.adapters.hooks.{program}"))
    if (event := translator.translate(payload)) is None:
        return

    def say(answer: Answer) -> None:
        reply(json.dumps(translator.render(payload, answer)) if answer.context or answer.packet else "")

    def drop(error: Exception) -> None:
        from remit.adapters.hooks.drops import record_error

        record_error(payload.hook_event_name, error)

    with closing(Remit(wait_s=STEP_WAIT_S if event.moment is Moment.STEP else LOCK_WAIT_S, max_tail=MAX_TAIL)) as app:
        name = caller_in(os.environ, event.cwd).agent
        agent = top_level(event.program, event.session, name, agent_process(app.host, hook_parent))
        dispatch(Hook(app, event, agent.child(event.child) if event.child else agent, say, in_time, drop))
