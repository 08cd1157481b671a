"""A session's open spawns and sub-agents, as its events tell them."""

from collections.abc import Iterable
from functools import reduce
from typing import TypeVar

from msgspec import field
from msgspec.structs import replace

from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.sessions import events
from remit.domain.sessions.events import ChildStarted, ChildStopped, ChildTied, Clue, Spawned
from remit.domain.values import Value

T = TypeVar("T")


class Spawn(Value, frozen=True):
    asked: Spawned
    delegation_id: str | None
    delivered: bool = True
    came_late: bool = False
    """Its packet did not join the prompt, so that packet's baseline may already hold some of the sub-agent's work."""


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
    continued_at: Instant | None = None
    beside_others_since: Instant | None = None
    """If others of the session were at work in its worktree at the same time, when the first of them all began."""

    @property
    def working_since(self) -> Instant | None:
        return self.continued_at or self.started_at


class Settled(Value, frozen=True):
    """A sub-agent that is over, unless it is continued."""

    child: Child
    spawn: Spawn | None
    report_digest: str | None


class Session(Value, frozen=True):
    spawns: dict[str, Spawn] = field(default_factory=dict)
    children: dict[str, Child] = field(default_factory=dict)
    settled: dict[str, Settled] = field(default_factory=dict)
    """They outlast the session's end, since it can be resumed."""
    prompt: events.PromptSeen | None = None

    def awaits_start(self, name: str) -> bool:
        """Whether a sub-agent of this name would be starting for the first time, from a spawn that was seen."""
        return bool(self.spawns) and name not in self.settled and self.children.get(name, Child(name)).worktree is None

    def has_stopped(self, name: str) -> bool:
        return self.children.get(name, Child(name)).report is not None

    def can_continue(self, name: str) -> bool:
        """Whether it has stopped, and has a packet whose grade more work would change."""
        if (over := self.settled.get(name)) is None:
            return self.has_stopped(name)
        return bool(over.spawn and over.spawn.delegation_id and over.spawn.asked.spawn_id not in self.spawns)

    def may_grade_at_return(self, *, has_report: bool) -> bool:
        """Whether a call's return can settle a sub-agent: one that has stopped unmatched, or whose report it brings."""
        return bool(self.spawns) and (has_report or any(map(self.has_stopped, self.children)))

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
            before = session.spawns[event.spawn_id]
            spawn = Spawn(before.asked, event.delegation_id, event.delivered, before.came_late or not event.delivered)
            return replace(session, spawns=session.spawns | {event.spawn_id: spawn})
        case ChildStarted():
            return _with_child(session, _evolve_child(session, event), begins=True)
        case ChildTied() | ChildStopped():
            return _with_child(session, _evolve_child(session, event))
        case events.ChildContinued():
            over = session.settled.get(event.child)
            child = over.child if over else session.children[event.child]
            if over and over.spawn:
                session = replace(session, spawns=session.spawns | {over.spawn.asked.spawn_id: over.spawn})
            again = replace(child, worktree=child.worktree or event.worktree, report=None, beside_others_since=None)
            return _with_child(session, replace(again, continued_at=event.at), begins=True)
        case events.ChildSettled(child=name, spawn_id=spawn_id):
            child = replace(session.children.get(name, Child(name)), spawn_id=spawn_id, clue=event.clue)
            settled = session.settled | {name: Settled(child, session.spawns.get(spawn_id or ""), event.report_digest)}
            return Session(
                _without(session.spawns, spawn_id), _without(session.children, name), settled, session.prompt
            )
        case events.PromptSeen():
            return replace(session, prompt=event)
        case events.SessionEnded():
            return Session(settled=session.settled)
    return session


def _with_child(session: Session, child: Child, *, begins: bool = False) -> Session:
    children = session.children | {child.name: child}
    at_work = [each for each in children.values() if each.worktree == child.worktree and each.report is None]
    if begins and len(at_work) > 1:
        first = min(filter(None, (each.working_since for each in at_work)))
        children |= {x.name: replace(x, beside_others_since=x.beside_others_since or first) for x in at_work}
    return replace(session, children=children, settled=_without(session.settled, child.name))


def _without(named: dict[str, T], name: str | None) -> dict[str, T]:
    return {key: value for key, value in named.items() if key != name}


def _evolve_child(session: Session, event: ChildStarted | ChildTied | ChildStopped) -> Child:
    child = session.children.get(event.child)
    if isinstance(event, ChildTied):
        return replace(child or Child(event.child), spawn_id=event.spawn_id, clue=event.clue)
    fitting = (name for name, spawn in session.spawns.items() if _same_kind(spawn.asked.kind, event.kind))
    child = child or Child(event.child, tuple(fitting))
    if isinstance(event, ChildStarted):
        return replace(child, worktree=event.worktree, started_at=event.at)
    return replace(child, worktree=child.worktree or event.worktree, report=event.report)


def _same_kind(asked: str | None, seen: str | None) -> bool:
    return asked is None or seen is None or asked.casefold() == seen.casefold()
