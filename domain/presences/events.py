"""A live agent, its collisions, and the events of both."""

from enum import StrEnum

from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.processes import Process
from remit.domain.values import Value

DEFAULT_TTL_S = 120


class AgentKind(StrEnum):
    ORCHESTRATOR = "orchestrator"
    EXECUTOR = "executor"
    POOL_HAND = "pool-hand"
    RUNNER = "runner"
    ORACLE = "oracle"
    HUMAN_UI = "human-ui"


class Intent(StrEnum):
    READ = "read"
    MUTATE = "mutate"


class Presence(Value, frozen=True, gc=False):
    presence_id: str
    brain_id: str
    agent_id: str
    host: str
    worktree: str
    branch: str | None
    since: Instant
    last_beat: Instant
    kind: AgentKind = AgentKind.EXECUTOR
    theme: str | None = None
    intent: Intent = Intent.READ
    working_set: tuple[str, ...] = ()
    blocks: tuple[str, ...] = ()
    ttl_s: int = DEFAULT_TTL_S
    parent: str | None = None
    """The agent that spawned it."""
    process: Process | None = None
    busy: bool = False
    """In the middle of a step, during which it cannot beat. It then stays for as long as its process lives."""
    hooked: bool = False
    """Its hooks say when it is `busy`, even where they cannot find its process."""


class Overlap(StrEnum):
    PATH = "path"
    BLOCK = "block"
    WORKTREE = "worktree"


class Collision(Value, frozen=True, gc=False):
    brain_id: str
    agents: tuple[str, str]
    kind: Overlap
    overlap: tuple[str, ...]


class Beat(Event, frozen=True):
    """An agent is alive. It carries the whole presence, so that a view of the past folds only a short window."""

    topic = "presence.beat"
    presence: Presence

    @property
    def stream(self) -> str:
        return self.presence.presence_id


class PresenceLeft(Event, frozen=True):
    """An agent left the roster."""

    topic = "presence.left"
    presence_id: str

    @property
    def stream(self) -> str:
        return self.presence_id


class CollisionSurfaced(Event, frozen=True):
    """One agent was told of one collision, and need not be told again."""

    topic = "presence.warned"
    presence_id: str
    collision: Collision

    @property
    def stream(self) -> str:
        return self.presence_id
