"""Which pieces of work a question about a time, an agent or a path is about."""

from remit.domain.callers import top_level_name
from remit.domain.instants import Instant
from remit.domain.paths import covering
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value

PROGRAMS = ("claude", "codex", "gemini", "cursor")


class Filters(Value, frozen=True):
    since: Instant | None = None
    until: Instant | None = None
    """The first moment that is left out."""
    by: str | None = None
    path: str | None = None
    """As it was typed."""

    def __post_init__(self) -> None:
        if self.since and self.until and self.since >= self.until:
            next_move = "Give the earlier time as the start, and the later one as the end."
            raise Refusal(Code.INVALID_INPUT, "No time lies between those two.", next_move)
        if self.by is not None and not self.by.strip():
            raise Refusal(Code.INVALID_INPUT, "The agent's name is empty.", "Name an agent, a program or a runner.")


NO_FILTERS = Filters()


class Paths(Value, frozen=True):
    """What a typed path may mean, from the root of one brain or, where none is known, of any."""

    brain_id: str | None
    patterns: tuple[str, ...]

    def covers(self, path: str) -> bool:
        return covering(self.patterns, path) is not None


def _is_named(agent: str, by: str) -> bool:
    """Whether `by` names an agent, the session's agent above it, or the program after which that is called."""
    return by in (agent, top_level_name(agent)) or (by in PROGRAMS and agent.startswith(f"{by}-"))


def names_any(by: str, *names: str | None) -> bool:
    """Whether `by` names any of those who did some work or gave it out, in any letter case."""
    return any(_is_named(name.casefold(), by.casefold()) for name in names if name)
