"""Which events follow as an agent asks for a sub-agent, and which task its packet is mapped from."""

import re

from remit.domain.delegation.state import Delegation
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.events import Abstained, ChildStarted, ChildTied, Clue, PacketAssigned, Spawned
from remit.domain.sessions.match_spawn import task_digest, title_of
from remit.domain.sessions.prompts import kept_words
from remit.domain.sessions.state import Session
from remit.domain.values import Value

ABSTENTIONS = (Code.UNSCOPABLE, Code.SEEDS_UNRESOLVABLE, Code.NEEDS_INGEST)


class SpawnRequest(Value, frozen=True):
    parent: Agent
    spawn_id: str
    prompt: str | None
    """None if the program hides it."""
    kind: str | None
    description: str | None
    read_only: bool
    child: Agent | None = None
    """Where no event will announce the sub-agent, it starts now, under this name."""


def task_of(session: Session, request: SpawnRequest, brain_id: str) -> str | None:
    """The words to map a packet from. For a hidden task they are its name and the prompt that its parent works on.

    A name alone would be a guess, and a parent that is a sub-agent has a hidden prompt itself.
    """
    if request.prompt is not None:
        return request.prompt
    if request.parent.parent or not session.prompt or not session.prompt.text or session.prompt.brain_id != brain_id:
        return None
    return f"{re.sub('[_-]+', ' ', request.description or '')}\n\n{session.prompt.text}".strip()


def spawn(
    session: Session, request: SpawnRequest, brain_id: str, worktree: str, named: Delegation | None, at: Instant
) -> list[Event]:
    """Record a spawn, unless a hook that is installed twice has done so.

    `named` is the delegation that the prompt names. It can name any, so only an ungraded one of this brain counts.
    """
    session_id, spawn_id = request.parent.session_id, request.spawn_id
    task, earlier = task_digest(request.prompt or ""), session.spawns.get(spawn_id)
    if earlier and earlier.asked.task_digest == task:
        return []
    counts = named and named.brain_id == brain_id and not named.debriefed and not request.read_only
    asked = Spawned(
        session_id=session_id,
        spawn_id=spawn_id,
        brain_id=brain_id,
        parent=request.parent.name,
        worktree=worktree,
        kind=request.kind,
        title=title_of(request.description or request.prompt or ""),
        task_digest=task,
        read_only=request.read_only,
        brought=named.delegation_id if named and counts else None,
        hidden=request.prompt is None,
        task=kept_words(request.prompt or ""),
        at=at,
    )
    if request.child is None:
        return [asked]
    started = ChildStarted(session_id, request.child.name, request.kind, worktree, at=at)
    return [asked, started, ChildTied(session_id, request.child.name, spawn_id, Clue.PROGRAM, at=at)]


def assign_packet(session: Session, spawn_id: str, packet_id: str, in_time: bool, at: Instant) -> list[PacketAssigned]:
    """Give a spawn its packet, unless it ended, or another hook gave it one, while the packet was composed.

    One that cannot join the prompt waits for its sub-agent to be known.
    """
    if (waiting := session.spawns.get(spawn_id)) is None or waiting.delegation_id:
        return []
    return [PacketAssigned(waiting.asked.session_id, spawn_id, packet_id, in_time and not waiting.asked.hidden, at=at)]


def abstain(asked: Spawned, refusal: Refusal | None) -> Abstained:
    """Let a task that is unknown, or cannot be scoped, pass with no packet. Any other refusal stands."""
    if refusal and refusal.code not in ABSTENTIONS:
        raise refusal
    return Abstained(asked.session_id, asked.spawn_id, refusal.code if refusal else Code.UNSCOPABLE, at=asked.at)
