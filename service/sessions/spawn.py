"""Giving a sub-agent its packet as it is spawned."""

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.delegation.packet import holds_packet, packet_id_in
from remit.domain.refusals import Refusal
from remit.domain.sessions import decide
from remit.domain.sessions.events import Spawned
from remit.domain.sessions.state import session_of
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.delegation.lookup import load_delegation
from remit.service.delegation.packets import DelegateRequest, anchors_prompt, compose_packet, record_packet
from remit.service.sessions.packets import stored_prompt
from remit.service.sessions.record_step import InTime
from remit.service.sessions.subagents import bind_packets


def spawn(app: App, caller: Caller, request: decide.SpawnRequest, in_time: InTime) -> str | None:
    """Give what to append to the prompt. The spawn is recorded first, so its sub-agent is never taken for another's."""
    binding = bind(app, caller)
    with app.log.transaction() as log:
        session = session_of(log.events(request.parent.session_id))
        row = log.of(Delegations).rows.get(packet_id_in(request.prompt) or "")
        named = load_delegation(log, row.delegation_id) if row else None
        spawned = decide.spawn(session, request, binding.brain.brain_id, binding.checkout.root, named, log.now)
        log.append(*spawned)
        if holds_packet(request.prompt):
            return None
        if not spawned and (earlier := session.spawns[request.spawn_id].delegation_id):
            return stored_prompt(log, earlier)
    try:
        if request.read_only:
            return anchors_prompt(app, caller, request.prompt)
        return _delegate(app, caller, spawned[0], request.prompt, in_time)
    except Refusal as refusal:
        abstained = decide.abstain(spawned[0], refusal)  # Before the lock, since most refusals stand.
    with app.log.transaction() as log:
        log.append(replace(abstained, at=log.now))
    return None


def _delegate(app: App, caller: Caller, asked: Spawned, task: str, in_time: InTime) -> str | None:
    """Compose and record a packet. One that is too late for the prompt is given at the sub-agent's next step."""
    draft = compose_packet(app, caller, DelegateRequest(task, with_task=False))
    with app.log.transaction() as log:
        session = session_of(log.events(asked.session_id))
        if asked.spawn_id not in session.spawns:
            return None
        packet = record_packet(log, draft)
        assigned = decide.assign_packet(session, asked.spawn_id, packet.delegation_id, in_time(), log.now)
        log.append(*assigned)
        bind_packets(log, asked.session_id)
    return packet.prompt_markdown if assigned[0].delivered else None
