"""Following a sub-agent from its start to its stop, in whatever order the events come."""

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.delegation.last_message import read_last_message
from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.secrets import mask
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.events import (
    ChildMeasured,
    ChildSettled,
    ChildStarted,
    ChildStopped,
    ChildTied,
    Clue,
    PacketAssigned,
    SessionEnded,
    baseline_stream,
)
from remit.domain.sessions.match_spawn import Tie, recognise, ties, unsure
from remit.domain.sessions.notices import LATE_PACKET
from remit.domain.sessions.state import Session, session_of
from remit.domain.sessions.steps import NoticeLeft
from remit.domain.values import Value
from remit.service.app import App
from remit.service.blocks import fences
from remit.service.brains.binding import bind
from remit.service.delegation.lifecycle import withdraw
from remit.service.delegation.lookup import load_delegation
from remit.service.ports.log import Transaction
from remit.service.sessions.record_step import InTime

REPORT_CHARACTERS = MAX_TEXT_BYTES // 4
"""The protocol closes a message, so the end of a longer one is kept."""


class Sighting(Value, frozen=True):
    """What one event shows of a sub-agent, which works in the caller's directory."""

    child: Agent
    kind: str | None = None
    prompt: str | None = None
    """From its transcript."""
    spawn_id: str | None = None
    report: str | None = None
    """Its last message, if it has stopped."""


class Ending(Value, frozen=True):
    due: list[Tie]
    untied: list[str]
    """Sub-agents that had a packet, of which nothing ever showed which."""


def start(app: App, caller: Caller, seen: Sighting, in_time: InTime) -> str | None:
    """Measure its worktree before it does anything there. Gives the title of its task, if that is known."""
    session_id, name = seen.child.session_id, seen.child.name
    binding = bind(app, caller)
    brain_id, checkout = binding.brain.brain_id, binding.checkout
    with app.log.read() as view:
        session = session_of(view.events(session_id))
        if not session.spawns or _has_started(session, name):
            return None
        graded = [spawn for spawn in session.spawns.values() if not spawn.asked.read_only]
        packets = (load_delegation(view, spawn.delegation_id).packet for spawn in graded if spawn.delegation_id)
        fenced = {*fences(view, brain_id), *(fence for packet in packets for fence in packet.scope.must_not_touch)}
    baseline = app.changes.baseline(checkout, sorted(fenced)) if graded else None
    is_clean = in_time()  # A later one could already hold its work.

    with app.log.transaction() as log:
        session = session_of(log.events(session_id))
        if _has_started(session, name):
            return None
        log.append(ChildStarted(session_id, name, seen.kind, checkout.root, at=log.now))
        if baseline and is_clean:
            log.append(ChildMeasured(session_id, name, brain_id, baseline, at=log.now))
        log.append(*_tied(log, session, seen))
        tie = advance(log, session_id).get(name)
    return tie.spawn.asked.title if tie else None


def follow(app: App, caller: Caller, seen: Sighting) -> list[Tie]:
    """Take in a tie or a stop. Gives the sub-agents that the caller is now to debrief, and nobody else will."""
    session_id, name = seen.child.session_id, seen.child.name
    checkout = app.places.locate(caller.cwd)
    worktree = checkout.root if checkout else caller.cwd
    seen = replace(seen, report=seen.report and mask(seen.report)[-REPORT_CHARACTERS:])
    with app.log.transaction() as log:
        session = session_of(log.events(session_id))
        is_over = name in session.settled and seen.spawn_id not in session.spawns
        if is_over or not (session.spawns or name in session.children):
            return []
        log.append(*_tied(log, session, seen))
        advance(log, session_id)
        session = session_of(log.events(session_id))
        if seen.report is None or _has_stopped(session, name):
            return _settle(log, session_id, session)
        stopped = ChildStopped(session_id, name, seen.kind, worktree, seen.report, at=log.now)
        session = session_of([stopped], session)
        if options := unsure(session, ties(session)).get(name):
            log.append(replace(stopped, report="") if all(spawn.asked.read_only for spawn in options) else stopped)
        return _settle(log, session_id, session)


def end(app: App, session_id: str) -> Ending:
    """A sub-agent that was cut off is graded on what it left. The packet of one that never ran expires now."""
    with app.log.transaction() as log:
        session = session_of(log.events(session_id))
        if session == Session():
            return Ending([], [])
        known = ties(session)
        due = [tie for tie in known.values() if tie.child.worktree]
        options = unsure(session, known)
        ran = [tie.spawn for tie in due] + [spawn for spawns in options.values() for spawn in spawns]
        for spawn in session.spawns.values():
            if spawn.delegation_id and not spawn.asked.brought and spawn not in ran:
                withdraw(log, spawn.delegation_id)
        log.append(*(_settled(log, session_id, tie) for tie in due), SessionEnded(session_id, at=log.now))
    return Ending(due, [name for name, spawns in options.items() if any(spawn.delegation_id for spawn in spawns)])


def advance(log: Transaction, session_id: str) -> dict[str, Tie]:
    """Bind each delegation to the worktree in which its sub-agent started, and pass on a packet that came late."""
    known = ties(session_of(log.events(session_id)))
    for name, tie in known.items():
        if tie.spawn.delegation_id is None:
            continue
        delegation = load_delegation(log, tie.spawn.delegation_id)
        for measured in log.events(baseline_stream(session_id, name))[-1:]:
            assert isinstance(measured, ChildMeasured)
            is_its_own = (measured.at, measured.brain_id) == (tie.child.started_at, delegation.brain_id)
            if is_its_own and not delegation.debriefed and delegation.baseline != measured.baseline:
                log.append(delegation.rebind(measured.baseline, log.now))
        if not tie.spawn.delivered and tie.child.report is None:
            log.append(
                NoticeLeft(delegation.brain_id, name, LATE_PACKET, delegation.delegation_id, at=log.now),
                PacketAssigned(session_id, tie.spawn.asked.spawn_id, delegation.delegation_id, True, at=log.now),
            )
    return known


def _tied(log: Transaction, session: Session, seen: Sighting) -> list[ChildTied]:
    """The program's word replaces any other. Of the rest, the first holds."""
    child = session.children.get(seen.child.name)
    clue = child.clue if child else None
    found: tuple[str, Clue] | None = None
    if seen.spawn_id and clue is not Clue.PROGRAM:
        found = seen.spawn_id, Clue.PROGRAM
    elif clue is None:
        found = recognise(session, seen.prompt, read_last_message(seen.report or "").delegation_id)
    return [ChildTied(seen.child.session_id, seen.child.name, *found, at=log.now)] if found else []


def _settle(log: Transaction, session_id: str, session: Session) -> list[Tie]:
    """A sub-agent that has stopped waits only while more than one spawn may be its own."""
    known = ties(session)
    waiting = unsure(session, known)
    stopped = [child for child in session.children.values() if child.report is not None]
    for child in stopped:
        if child.name in known:
            log.append(_settled(log, session_id, known[child.name]))
        elif child.name not in waiting:
            log.append(ChildSettled(session_id, child.name, None, None, at=log.now))
    return [known[child.name] for child in stopped if child.name in known]


def _settled(log: Transaction, session_id: str, tie: Tie) -> ChildSettled:
    return ChildSettled(session_id, tie.child.name, tie.spawn.asked.spawn_id, tie.clue, at=log.now)


def _has_started(session: Session, name: str) -> bool:
    return name in session.settled or (name in session.children and session.children[name].worktree is not None)


def _has_stopped(session: Session, name: str) -> bool:
    return name in session.children and session.children[name].report is not None
