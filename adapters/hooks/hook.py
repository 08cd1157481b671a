"""One hook event, with all that its handler needs."""

from collections.abc import Callable

from remit.adapters.bootstrap import Remit
from remit.adapters.hooks.payload import Payload, answer_line
from remit.domain.callers import Caller
from remit.domain.sessions.agents import Agent, AgentStep
from remit.service.sessions.record_step import InTime, record_step


class Hook:
    def __init__(
        self, app: Remit, payload: Payload, agent: Agent, answer: Callable[[str], None], in_time: InTime
    ) -> None:
        self.app = app
        self.payload = payload
        self.agent = agent
        self.caller = Caller(payload.cwd, agent.name, marker="hook", confined=True)
        self.in_time = in_time
        self._answer = answer

    def say(self, context: list[str], updated_input: object = None) -> None:
        """Answer the agent program. The last answer that comes in time counts, and the work may go on after it."""
        self._answer(answer_line(self.payload, context, updated_input))

    def beat(self, step: AgentStep, *, listens: bool = True) -> list[str]:
        """Beat, and give what the agent is to hear. A late beat is left out: the agent may have ended meanwhile."""
        if not self.in_time():
            return []
        return record_step(self.app, self.caller, self.agent, step, self.in_time if listens else None)[0]
