"""Giving a sub-agent its packet as it is spawned."""

from remit.domain.callers import Caller
from remit.domain.delegation.packet import holds_packet, packet_id_in
from remit.domain.limits import clip
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.domain.sessions.agents import Agent
from remit.domain.sessions.events import Abstained, PacketAssigned, Spawned
from remit.domain.sessions.match_spawn import task_digest
from remit.domain.sessions.state import session_of
from remit.domain.values import Value
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.delegation.packets import DelegateRequest, anchors_prompt, compose_packet, record_packet
from remit.service.ports.log import View
from remit.service.sessions.children import advance
from remit.service.sessions.packets import stored_prompt
from remit.service.sessions.record_step import InTime

MAX_TITLE_BYTES = 120
ABSTENTIONS = (Code.UNSCOPABLE, Code.SEEDS_UNRESOLVABLE, Code.NEEDS_INGEST)


class SpawnRequest(Value, frozen=True):
    spawn_id: str
    prompt: str
    kind: str | None
    description: str | None
    read_only: bool


def spawn(app: App, caller: Caller, parent: Agent, request: SpawnRequest, in_time: InTime) -> str | None:
    """What to append to the prompt. The spawn is recorded first, so that its sub-agent is never taken for another's."""
    binding = bind(app, caller)
    with app.log.transaction() as log:
        asked = Spawned(
            session_id=parent.session_id,
            spawn_id=request.spawn_id,
            brain_id=binding.brain.brain_id,
            parent=parent.name,
            worktree=binding.checkout.root,
            kind=request.kind,
            title=clip(mask(request.description or request.prompt), MAX_TITLE_BYTES),
            task_digest=task_digest(request.prompt),
            read_only=request.read_only,
            brought=None if request.read_only else _brought(log, binding.brain.brain_id, request.prompt),
            at=log.now,
        )
        earlier = session_of(log.events(parent.session_id)).spawns.get(request.spawn_id)
        if earlier and earlier.delegation_id and earlier.asked.task_digest == asked.task_digest:  # Hooked twice.
            return None if holds_packet(request.prompt) else stored_prompt(log, earlier.delegation_id)
        log.append(asked)
    if holds_packet(request.prompt):
        return None
    try:
        if request.read_only:
            return anchors_prompt(app, caller, request.prompt)
        return _delegate(app, caller, asked, request.prompt, in_time)
    except Refusal as refusal:
        if refusal.code not in ABSTENTIONS:
            raise
        with app.log.transaction() as log:
            log.append(Abstained(parent.session_id, request.spawn_id, refusal.code, at=log.now))
        return None


def _delegate(app: App, caller: Caller, asked: Spawned, task: str, in_time: InTime) -> str | None:
    """A packet that is too late for the prompt is given at the sub-agent's next step, if it is still at work."""
    draft = compose_packet(app, caller, DelegateRequest(task, with_task=False))
    with app.log.transaction() as log:
        if asked.spawn_id not in session_of(log.events(asked.session_id)).spawns:
            return None
        packet, delivered = record_packet(log, draft), in_time()
        log.append(PacketAssigned(asked.session_id, asked.spawn_id, packet.delegation_id, delivered, at=log.now))
        advance(log, asked.session_id)
    return packet.prompt_markdown if delivered else None


def _brought(view: View, brain_id: str, prompt: str) -> str | None:
    """A prompt can name any id, so only an ungraded delegation of this brain counts."""
    row = view.of(Delegations).rows.get(packet_id_in(prompt) or "")
    return row.delegation_id if row and row.brain_id == brain_id and row.verdict is None else None
