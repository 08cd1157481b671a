"""Who is asking."""

from collections.abc import Mapping

from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.domain.values import Value

# `CLAUDECODE` is not among them: a person's own IDE terminal has it too.
AGENT_MARKERS = (
    *("AI_AGENT", "CLAUDE_CODE_CHILD_SESSION", "CODEX_THREAD_ID", "CURSOR_AGENT", "GEMINI_CLI", "OPENCODE"),
    *("REMIT_RUN", "AGENT"),
)
MAX_NAME_LENGTH = 120
_SHORTEST_TOKEN = 15
"""A shorter name is not masked, which spares every call by a named agent the import of the rules."""


class Caller(Value, frozen=True):
    cwd: str
    agent: str | None = None
    """The name that it gave. It attributes an act, and grants nothing."""
    marker: str | None = None
    """What shows that this is an agent or a runner, and not a person."""
    run_id: str | None = None
    confined: bool = False
    """True over MCP."""
    sandboxed: bool = False
    """True for a command in an agent's shell that may not write to the home."""

    @property
    def named(self) -> str | None:
        """Its name or, for an agent that gave none, what shows it to be one. None is a person."""
        return self.agent or (f"an agent ({self.marker})" if self.marker else None)


def caller_in(environment: Mapping[str, str], cwd: str, agent: str | None = None) -> Caller:
    name = agent or environment.get("REMIT_AGENT")
    return Caller(cwd, admit_name(name) if name else None, marker_in(environment), environment.get("REMIT_RUN") or None)


def marker_in(environment: Mapping[str, str]) -> str | None:
    """The variable that shows an agent's environment. `AGENT` is a common word, so only OpenCode's value counts."""
    found = (marker for marker in AGENT_MARKERS if environment.get(marker))
    return next((marker for marker in found if marker != "AGENT" or environment[marker] == "1"), None)


def admit_name(name: str) -> str:
    """Refuse a name that is not one short line, since it stands in keys, tables and prompts."""
    if not name.strip() or not name.isprintable() or len(name) > MAX_NAME_LENGTH:
        message = f"A name is one line of 1 to {MAX_NAME_LENGTH} printable characters."
        raise Refusal(Code.INVALID_INPUT, message, "Choose a plainer name.")
    return mask(name.strip()) if len(name) >= _SHORTEST_TOKEN else name.strip()


def top_level_name(agent: str) -> str:
    """Name the agent of the session in which a sub-agent runs. A session's own agent keeps its name."""
    return agent.partition("/")[0]


def require_owner(caller: Caller, act: str) -> None:
    """Refuse an agent, which may not change what counts as proof, or what may be run."""
    if caller.marker:
        raise Refusal(
            Code.OWNER_ONLY,
            f"Only the owner may {act}, and this is an agent's environment.",
            "Ask the owner to run it in a terminal of their own.",
            marker=caller.marker,
        )
