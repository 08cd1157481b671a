"""Following a sub-agent, which works in the caller's directory, from its start to its stop."""

from msgspec.structs import replace

from remit.domain.blocks.state import fences
from remit.domain.callers import Caller
from remit.domain.instants import Instant
from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.secrets import mask
from remit.domain.sessions import decide
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.events import ChildMeasured, baseline_stream
from remit.domain.sessions.match_spawn import SpawnMatch, matches
from remit.domain.sessions.state import session_of
from remit.projections.blocks import Blocks
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.delegation.lifecycle import withdraw
from remit.service.delegation.lookup import load_delegation
from remit.service.ports.log import Transaction, View
from remit.service.sessions.record_step import InTime

REPORT_CHARACTERS = MAX_TEXT_BYTES // 4
"""The protocol closes a message, so the end of a longer one is kept."""


def start(app: App, caller: Caller, seen: decide.Sighting, in_time: InTime) -> str | None:
    """Measure its worktree before it does anything there. Gives the title of its task, if that is known."""
    session_id, name = seen.child.session_id, seen.child.name
    binding = bind(app, caller)
    brain_id, checkout = binding.brain.brain_id, binding.checkout
    with app.log.read() as view:
        session = session_of(view.events(session_id))
        if not (session.awaits_start(name) or session.can_continue(name)):
            return None
        over = session.settled.get(name)
        spawns = [over.spawn] if over and over.spawn else session.spawns.values()
        graded = [spawn for spawn in spawns if not spawn.asked.read_only]
        packets = (load_delegation(view, spawn.delegation_id).packet for spawn in graded if spawn.delegation_id)
        fenced = {fence for packet in packets for fence in packet.scope.must_not_touch}
        fenced.update(fences(view.of(Blocks).of_brain(brain_id)))
    measured = app.changes.baseline(checkout, sorted(fenced)) if graded else None
    baseline = measured if in_time() else None  # A later one could already hold its work.
    with app.log.transaction() as log:
        log.append(*decide.start(session_of(log.events(session_id)), seen, brain_id, checkout.root, baseline, log.now))
        known = bind_packets(log, session_id).get(name)
    return known.spawn.asked.title if known else None


def resume(app: App, caller: Caller, child: Agent, in_time: InTime) -> str | None:
    """Start a sub-agent that has stopped. One that has yet to start is left to the event that names its spawn."""
    with app.log.read() as view:
        if not session_of(view.events(child.session_id)).can_continue(child.name):
            return None
    return start(app, caller, decide.Sighting(child), in_time)


def observe(app: App, caller: Caller, seen: decide.Sighting) -> list[SpawnMatch]:
    """Record a sub-agent's stop, or which spawn is its own. Gives those that only the caller is to grade."""
    session_id, checkout = seen.child.session_id, app.places.locate(caller.cwd)
    worktree = checkout.root if checkout else caller.cwd
    seen = replace(seen, report=seen.report and mask(seen.report)[-REPORT_CHARACTERS:])
    with app.log.transaction() as log:
        log.append(*decide.went_on(session_of(log.events(session_id)), seen, worktree, log.now))
        session = session_of(log.events(session_id))
        if not session.follows(seen.child.name, seen.spawn_id):
            return []
        log.append(*decide.match(session, seen, log.now))
        bind_packets(log, session_id)
        settlement = decide.settle(session_of(log.events(session_id)), seen, worktree, log.now)
        log.append(*settlement.events)
    return settlement.to_grade


def who_stopped(app: App, session_id: str, task: str | None, report: str) -> str | None:
    from remit.domain.sessions import unnamed  # It reads reports, which a sub-agent's start need not load.

    with app.log.read() as view:
        return unnamed.who_stopped(session_of(view.events(session_id)), task, report)


def end_session(app: App, session_id: str) -> decide.Settlement:
    with app.log.transaction() as log:
        settlement = decide.end(session_of(log.events(session_id)), session_id, log.now)
        for delegation_id in settlement.to_withdraw:
            withdraw(log, delegation_id)
        log.append(*settlement.events)
    return settlement


def bind_packets(log: Transaction, session_id: str) -> dict[str, SpawnMatch]:
    """Bind the packet of each sub-agent whose spawn is known, and give those sub-agents by name."""
    found = matches(session_of(log.events(session_id)))
    for name, known in found.items():
        if known.spawn.delegation_id:
            measured = measured_at(log, session_id, name, known.child.started_at)
            log.append(*decide.bind_packet(known, load_delegation(log, known.spawn.delegation_id), measured, log.now))
    return found


def measured_at(view: View, session_id: str, name: str, start: Instant | None) -> ChildMeasured | None:
    """Find how a sub-agent's worktree was at one of its starts."""
    stream = reversed(view.events(baseline_stream(session_id, name)))
    return next((event for event in stream if isinstance(event, ChildMeasured) and event.at == start), None)
