"""From a program's own event, through its translator and the one dispatcher, to an answer in its own shape."""

import json
import os
from collections.abc import Callable
from contextlib import closing
from importlib import import_module
from typing import Protocol, cast

from msgspec.structs import replace

from remit.adapters.bootstrap import LOCK_WAIT_S, Remit
from remit.adapters.hooks.payload import Payload, parse
from remit.adapters.hooks.received import Received
from remit.domain.callers import caller_in
from remit.domain.processes import Process
from remit.domain.sessions.agents import top_level
from remit.domain.sessions.hook_events import Answer, HookEvent, Moment
from remit.service.sessions.dispatch import dispatch
from remit.service.sessions.hook import Hook
from remit.service.sessions.record_step import InTime

STEP_WAIT_S = 1.0
"""For the lock, at a step that the agent waits for. Any other hook is worth the usual wait."""
MAX_TAIL = 20_000
"""A hook catches a projection up by this many events at most, and never rebuilds one."""


class Translator(Protocol):
    """The module that is named for a program. It holds that program's words, and no rule."""

    def translate(self, payload: Payload) -> HookEvent | None: ...
    def render(self, payload: Payload, answer: Answer) -> object: ...


def handle(
    received: Received,
    reply: Callable[[str], None],
    in_time: InTime,
    release: Callable[[], None] = lambda: None,
    step_aside: Callable[[], bool] = lambda: True,
) -> None:
    payload = replace(parse(received.fields), glimpsed=received.glimpsed)
    translator = cast(Translator, import_module(f"remit.adapters.hooks.{received.program}"))
    if (event := translator.translate(payload)) is None:
        return
    event = replace(event, hears=event.hears and not received.is_quiet)

    def say(answer: Answer) -> None:
        reply(json.dumps(translator.render(payload, answer)) if answer.context or answer.packet else "")

    def drop(error: Exception) -> None:
        from remit.adapters.hooks.drops import record_error

        record_error(received.name, error)

    is_hurried = event.moment is Moment.STEP and not received.is_quiet
    with closing(Remit(wait_s=STEP_WAIT_S if is_hurried else LOCK_WAIT_S, max_tail=MAX_TAIL)) as app:
        if event.moment is Moment.SESSION_START:
            from remit.adapters.hooks.repeated_starts import is_copy

            if is_copy(received, app.home_folder):
                return
        process = Process(app.host, received.agent.pid, received.agent.started) if received.agent else None
        agent = top_level(event.program, event.session, caller_in(os.environ, event.cwd).agent, process)
        agent = agent.child(event.child) if event.child else agent
        dispatch(Hook(app, event, received, agent, say, in_time, release, step_aside, drop))
        release()  # Closing the store syncs the disk.
