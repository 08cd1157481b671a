"""One hook event, with all that its handler needs."""

import json
from collections.abc import Callable

from remit.adapters.bootstrap import Remit
from remit.adapters.hooks.payload import Payload
from remit.domain.callers import Caller
from remit.domain.sessions.agents import Agent, AgentStep
from remit.domain.values import Value
from remit.service.sessions.record_step import InTime, record_step


class Hook(Value, frozen=True):
    app: Remit
    payload: Payload
    agent: Agent
    answer: Callable[[str], None]
    in_time: InTime

    @property
    def caller(self) -> Caller:
        return Caller(self.payload.cwd, self.agent.name, marker="hook", confined=True)

    def say(self, context: list[str], updated_input: object = None) -> None:
        """Answer with nothing but context and a new input, so that no hook decides on a permission.

        The last answer that comes in time counts, and the work may go on after it.
        """
        fields = {"additionalContext": "\n\n".join(context), "updatedInput": updated_input}
        given = {name: value for name, value in fields.items() if value}
        output = {"hookEventName": self.payload.hook_event_name, **given}
        self.answer(json.dumps({"hookSpecificOutput": output}) if given else "")

    def beat(self, step: AgentStep, *, listens: bool = True) -> list[str]:
        """Beat, and give what the agent is to hear. A late beat is left out: the agent may have ended meanwhile."""
        if not self.in_time():
            return []
        return record_step(self.app, self.caller, self.agent, step, self.in_time if listens else None)[0]
