"""A session's open spawns and sub-agents, as its events tell them."""

from collections.abc import Iterable
from functools import reduce

from msgspec import field
from msgspec.structs import replace

from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.sessions import events
from remit.domain.sessions.events import ChildStarted, ChildStopped, ChildTied, Clue, Spawned
from remit.domain.values import Value


class Spawn(Value, frozen=True):
    asked: Spawned
    delegation_id: str | None
    delivered: bool = True


class Child(Value, frozen=True):
    name: str
    candidates: tuple[str, ...] = ()
    """The spawns of its kind that were open when it appeared."""
    spawn_id: str | None = None
    clue: Clue | None = None
    worktree: str | None = None
    started_at: Instant | None = None
    report: str | None = None
    """Its last message, once it has stopped."""
    beside_others: bool = False
    """Another sub-agent of the session was at work in its worktree at the same time."""


class Session(Value, frozen=True):
    spawns: dict[str, Spawn] = field(default_factory=dict)
    children: dict[str, Child] = field(default_factory=dict)
    settled: frozenset[str] = frozenset()
    """A sub-agent that is continued starts and stops again, and is not graded again."""
    prompt: events.PromptSeen | None = None

    def awaits_start(self, name: str) -> bool:
        """Whether a sub-agent of this name would be starting for the first time, from a spawn that was seen."""
        return bool(self.spawns) and name not in self.settled and self.children.get(name, Child(name)).worktree is None

    def has_stopped(self, name: str) -> bool:
        return self.children.get(name, Child(name)).report is not None

    def follows(self, name: str, spawn_id: str | None) -> bool:
        """Whether news of this sub-agent matters. Once it is settled, only a new spawn of its own makes it."""
        return spawn_id in self.spawns if name in self.settled else bool(self.spawns or name in self.children)


def session_of(history: Iterable[Event]) -> Session:
    return reduce(evolve, history, Session())


def evolve(session: Session, event: Event) -> Session:
    match event:
        case Spawned():
            return replace(session, spawns=session.spawns | {event.spawn_id: Spawn(event, event.brought)})
        case events.PacketAssigned():
            spawn = Spawn(session.spawns[event.spawn_id].asked, event.delegation_id, event.delivered)
            return replace(session, spawns=session.spawns | {event.spawn_id: spawn})
        case ChildStarted() | ChildTied() | ChildStopped():
            child = _evolve_child(session, event)
            children = session.children | {child.name: child}
            if isinstance(event, ChildStarted):
                children |= _side_by_side(children.values(), event.worktree)
            return replace(session, children=children, settled=session.settled - {child.name})
        case events.ChildSettled():
            return Session(
                {spawn_id: spawn for spawn_id, spawn in session.spawns.items() if spawn_id != event.spawn_id},
                {name: child for name, child in session.children.items() if name != event.child},
                session.settled | {event.child},
                session.prompt,
            )
        case events.PromptSeen():
            return replace(session, prompt=event)
        case events.SessionEnded():
            return Session()
    return session


def _evolve_child(session: Session, event: ChildStarted | ChildTied | ChildStopped) -> Child:
    child = session.children.get(event.child)
    if isinstance(event, ChildTied):
        return replace(child or Child(event.child), spawn_id=event.spawn_id, clue=event.clue)
    fitting = (name for name, spawn in session.spawns.items() if _same_kind(spawn.asked.kind, event.kind))
    child = child or Child(event.child, tuple(fitting))
    if isinstance(event, ChildStarted):
        return replace(child, worktree=event.worktree, started_at=event.at)
    return replace(child, worktree=child.worktree or event.worktree, report=event.report)


def _side_by_side(children: Iterable[Child], worktree: str) -> dict[str, Child]:
    at_work = [child for child in children if child.worktree == worktree and child.report is None]
    return {child.name: replace(child, beside_others=True) for child in at_work} if len(at_work) > 1 else {}


def _same_kind(asked: str | None, seen: str | None) -> bool:
    return asked is None or seen is None or asked.casefold() == seen.casefold()
