"""One hook event, with all that its handler needs."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from remit.domain.callers import Caller
from remit.domain.sessions.agents import Agent, AgentStep
from remit.domain.sessions.hook_events import Answer, HookEvent
from remit.domain.values import Value
from remit.service.sessions.record_step import InTime, record_step

if TYPE_CHECKING:
    from remit.service.app import App


class Arrival(Protocol):
    """When an event came. Its agent may have gone on since."""

    def age_s(self) -> float: ...

    def precedes_change_of(self, file: str) -> bool:
        """Whether a file was written or removed afterwards."""


class Hook(Value, frozen=True):
    app: App
    event: HookEvent
    arrival: Arrival
    agent: Agent
    say: Callable[[Answer], None]
    """The last answer that comes in time counts, and the work may go on after it."""
    in_time: InTime
    release: Callable[[], None]
    """Lets the agent go on, with nothing more to hear. Later hooks and commands wait for the rest of the work."""
    step_aside: Callable[[], bool]
    """After `release`, stops hooks from waiting for the rest, as commands still do. False if the agent still waits."""
    drop: Callable[[Exception], None]
    """Notes, for `doctor`, a failure that is to stop nothing else."""

    @property
    def caller(self) -> Caller:
        return Caller(self.event.cwd, self.agent.name, marker="hook", confined=True)

    def hears(self) -> bool:
        """Whether what is said now reaches the agent. Nothing else may be recorded as told."""
        return self.event.hears and self.in_time()

    def beat(self, step: AgentStep, *, listens: bool = True, is_last: bool = False) -> list[str]:
        """Beat, and give what the agent is to hear. A late beat is left out: the agent may have ended meanwhile.

        If nothing else is to be said, `is_last` lets the agent go on as soon as there is no news.
        """
        if not self.in_time():
            return []
        hears, release = self.hears if listens else None, self.release if is_last else None
        return record_step(self.app, self.caller, self.agent, step, hears, release)[0]
