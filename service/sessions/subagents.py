"""Following a sub-agent, which works in the caller's directory, from its start to its grade."""

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.limits import MAX_TEXT_BYTES
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.domain.sessions import decide, unnamed
from remit.domain.sessions.events import ChildMeasured, baseline_stream
from remit.domain.sessions.hook_events import Authors
from remit.domain.sessions.match_spawn import SpawnMatch, matches
from remit.domain.sessions.state import session_of
from remit.domain.sessions.steps import split_edits
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.blocks import fences
from remit.service.brains.binding import bind
from remit.service.delegation.lifecycle import withdraw
from remit.service.delegation.lookup import load_delegation
from remit.service.ports.log import Transaction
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
        if not session.awaits_start(name):
            return None
        graded = [spawn for spawn in session.spawns.values() if not spawn.asked.read_only]
        packets = (load_delegation(view, spawn.delegation_id).packet for spawn in graded if spawn.delegation_id)
        fenced = {*fences(view, brain_id), *(fence for packet in packets for fence in packet.scope.must_not_touch)}
    measured = app.changes.baseline(checkout, sorted(fenced)) if graded else None
    baseline = measured if in_time() else None  # A later one could already hold its work.
    with app.log.transaction() as log:
        log.append(*decide.start(session_of(log.events(session_id)), seen, brain_id, checkout.root, baseline, log.now))
        known = bind_packets(log, session_id).get(name)
    return known.spawn.asked.title if known else None


def observe(app: App, caller: Caller, seen: decide.Sighting) -> list[SpawnMatch]:
    """Record a sub-agent's stop, or which spawn is its own. Gives those that only the caller is to grade."""
    session_id, checkout = seen.child.session_id, app.places.locate(caller.cwd)
    worktree = checkout.root if checkout else caller.cwd
    seen = replace(seen, report=seen.report and mask(seen.report)[-REPORT_CHARACTERS:])
    with app.log.transaction() as log:
        session = session_of(log.events(session_id))
        if not session.follows(seen.child.name, seen.spawn_id):
            return []
        log.append(*decide.match(session, seen, log.now))
        bind_packets(log, session_id)
        settlement = decide.settle(session_of(log.events(session_id)), seen, worktree, log.now)
        log.append(*settlement.events)
    return settlement.to_grade


def who_stopped(app: App, session_id: str, task: str | None, report: str) -> str | None:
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
            stream = reversed(log.events(baseline_stream(session_id, name)))
            measured = next((event for event in stream if isinstance(event, ChildMeasured)), None)
            log.append(*decide.bind_packet(known, load_delegation(log, known.spawn.delegation_id), measured, log.now))
    return found


def grade(app: App, caller: Caller, known: SpawnMatch, authors: Authors) -> None:
    """Debrief a sub-agent that has stopped, and leave its parent a notice if the grade is bad."""
    from remit.service.delegation.debriefs import DebriefRequest, debrief  # Most events leave nothing to grade.
    from remit.service.delegation.primary_checkout import edits_in

    child, asked, delegation_id = known.child, known.spawn.asked, known.spawn.delegation_id
    if delegation_id is None or child.worktree is None:
        return
    with app.log.read() as view:
        delegation = load_delegation(view, delegation_id)
        measured_at = child.started_at if delegation.rebound else None
        edits = edits_in(view, child.worktree, delegation.baseline.nested, measured_at or asked.at)
        unheard = view.of(Steps).waiting(delegation.brain_id, child.name)
    if not decide.is_gradable(known.spawn, unheard):
        with app.log.transaction() as log:
            withdraw(log, delegation_id)
        return
    own, by_others = split_edits(edits, child.name)
    in_doubt = False
    if authors is not Authors.NAMED:
        own, by_others, in_doubt = unnamed.split_edits(edits, child, asked.parent)
    checkout = app.places.locate(child.worktree)
    is_gone = checkout is None or checkout.root != child.worktree  # Then the edits that were seen are all we know.
    request = DebriefRequest(
        delegation_id,
        report=child.report,
        subagent=child.name,
        worktree=child.worktree,
        touched=tuple(f"./{path}" for path in own) if is_gone else None,
        edited_by_others=by_others,
        only=frozenset(own) if in_doubt else None,
        id_is_certain=True,
    )
    try:
        graded = debrief(app, replace(caller, cwd=asked.worktree, agent=asked.parent), request)
    except Refusal as refusal:
        if refusal.code is Code.ALREADY_DEBRIEFED:  # An agent did its own bookkeeping.
            return
        next_move = f"Run `remit debrief {delegation_id}` in the worktree that holds the work."
        raise Refusal(refusal.code, refusal.message, next_move, **refusal.evidence) from refusal
    with app.log.transaction() as log:
        log.append(*decide.report_grade(asked, delegation_id, graded, graded.seen, log.now))
