"""Giving a sub-agent its packet as it is spawned."""

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.delegation.packet import holds_packet, packet_id_in
from remit.domain.refusals import Refusal
from remit.domain.sessions import spawns
from remit.domain.sessions.events import Spawned
from remit.domain.sessions.state import Spawn, session_of
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.delegation.excerpts import with_excerpts
from remit.service.delegation.lookup import load_delegation
from remit.service.delegation.packets import DelegateRequest, anchors_prompt, compose_packet, record_packet
from remit.service.sessions.packets import shown_prompt
from remit.service.sessions.record_step import InTime
from remit.service.sessions.subagents import bind_packets


def spawn(app: App, caller: Caller, request: spawns.SpawnRequest, in_time: InTime) -> str | None:
    """Give what to append to the prompt. The spawn is recorded first, so its sub-agent is never taken for another's."""
    binding, session_id = bind(app, caller), request.parent.session_id
    brain_id = binding.brain.brain_id
    with app.log.transaction() as log:
        row = log.of(Delegations).rows.get(packet_id_in(request.prompt or "") or "")
        named = load_delegation(log, row.delegation_id) if row else None
        spawned = spawns.spawn(
            session_of(log.events(session_id)), request, brain_id, binding.checkout.root, named, log.now
        )
        log.append(*spawned)
        session = session_of(log.events(session_id))
        own, task = session.spawns[request.spawn_id], spawns.task_of(session, request, brain_id)
    if holds_packet(request.prompt or ""):
        return None
    if own.delegation_id:
        return _given_already(app, own)
    try:
        if task is None:
            abstained = spawns.abstain(own.asked, None)
        elif request.read_only:
            return anchors_prompt(app, caller, task)
        else:
            return _delegate(app, caller, own.asked, task, in_time)
    except Refusal as refusal:
        abstained = spawns.abstain(own.asked, refusal)  # Before the lock, since most refusals stand.
    if spawned:
        with app.log.transaction() as log:
            log.append(replace(abstained, at=log.now))
    return None


def _delegate(app: App, caller: Caller, asked: Spawned, task: str, in_time: InTime) -> str | None:
    draft = compose_packet(app, caller, DelegateRequest(task, with_task=False))
    with app.log.transaction() as log:
        session = session_of(log.events(asked.session_id))
        assigned = spawns.assign_packet(session, asked.spawn_id, draft.packet.delegation_id, in_time(), log.now)
        if assigned:
            packet = record_packet(log, draft)
            log.append(*assigned)
            bind_packets(log, asked.session_id)
    if not assigned:
        return _given_already(app, session.spawns.get(asked.spawn_id))
    root = draft.event.baseline.root
    return with_excerpts(app, packet, packet.prompt_markdown, root) if assigned[0].delivered else None


def _given_already(app: App, own: Spawn | None) -> str | None:
    """The packet that another hook gave. Each replaces the whole prompt, so the sub-agent still reads it once."""
    return shown_prompt(app, own.delegation_id) if own and own.delegation_id and not own.asked.hidden else None
