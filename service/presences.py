"""Recording that an agent is at work or has left, and finding those that are live."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.presences import decide
from remit.domain.presences.collisions import collisions_of
from remit.domain.presences.events import Collision, Presence
from remit.domain.presences.state import Alive, presence_id
from remit.domain.processes import Process
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.projections.presences import Collisions, Roster
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.ports.log import Transaction, View


class BeatResult(Value, frozen=True):
    presence_id: str
    presence: Presence
    collisions: list[Collision]


class LeaveResult(Value, frozen=True):
    presence_id: str
    left: bool


def beat(app: App, caller: Caller, declared: decide.Declaration) -> BeatResult:
    from remit.service.blocks import find_block  # Every named call imports this module, and few declare a block.

    agent, binding, declared = _named(caller), bind(app, caller), declared.admitted()
    brain_id = binding.brain.brain_id
    if declared.working_set:
        paths = (app.places.repository_path(binding.checkout, caller.cwd, path) for path in declared.working_set)
        declared = replace(declared, working_set=tuple(dict.fromkeys(paths)))
    with app.log.transaction() as log:
        if declared.blocks:
            declared = replace(declared, blocks=tuple(find_block(log, brain_id, b).block_id for b in declared.blocks))
        presence = record_beat(app, log, brain_id, binding.checkout, agent, declared.applied_to)
        found = collisions_of(presence, live(app, log, brain_id))
        log.append(*decide.warn(presence, log.of(Collisions).last_told(presence, found)))
    return BeatResult(presence.presence_id, presence, found)


def note_call(app: App, caller: Caller) -> None:
    """Record a named agent's call as a beat. It is a side effect, so it never stands in the way of the call."""
    with suppress(Refusal, OSError):
        agent, binding = _named(caller), bind(app, caller)
        with app.log.transaction() as log:
            record_beat(app, log, binding.brain.brain_id, binding.checkout, agent, lambda was: was)


def leave(app: App, caller: Caller) -> LeaveResult:
    agent, brain_id = _named(caller), bind(app, caller).brain.brain_id
    with app.log.transaction() as log:
        return LeaveResult(presence_id(brain_id, agent), record_leave(log, brain_id, agent))


def live(app: App, view: View, brain_id: str | None = None) -> list[Presence]:
    """The live presences of one brain or of all, oldest first. In the past the TTL alone decides."""
    return view.of(Roster).live(view.now, brain_id, _alive(app) if view is view.present else None)


def agent_behind(app: App, caller: Caller, branch: str | None) -> str | None:
    """Name the caller. An agent's shell has no name, but its hooks have put the program above it on the roster."""
    if caller.agent or not caller.marker:
        return caller.agent
    with app.log.read() as view:
        busy = [each for each in live(app, view) if each.busy and each.branch == branch]
    above = [each for each in busy if each.process and app.processes.is_above(each.process)]
    return max(above, key=lambda each: each.last_beat).agent_id if above else None


def record_beat(
    app: App, log: Transaction, brain_id: str, checkout: Checkout, agent: str, change: Callable[[Presence], Presence]
) -> Presence:
    """Beat inside the caller's transaction. The brain and worktree come from the binding, never from the agent."""
    before = log.of(Roster).find(brain_id, agent)
    presence = change(decide.renewed(before, brain_id, agent, app.host, checkout, log.now, _alive(app)))
    log.append(*decide.beat(before, presence))
    return presence


def record_leave(log: Transaction, brain_id: str, agent: str) -> bool:
    """Leave inside the caller's transaction. False if the agent was not on the roster."""
    left = decide.leave(log.of(Roster).find(brain_id, agent), log.now)
    log.append(*left)
    return bool(left)


def _alive(app: App) -> Alive:
    return lambda process: app.processes.alive(process)  # Most calls never ask, and need not import the adapter.


def _named(caller: Caller) -> str:
    if caller.agent is None:
        raise Refusal(Code.INVALID_INPUT, "A presence needs a name.", "Pass --agent NAME, or set REMIT_AGENT.")
    return caller.agent


def is_dead(app: App, view: View, process: Process | None) -> bool:
    """Whether a process is known to be gone, though no sweep has recorded that yet. The past cannot tell."""
    return process is not None and view is view.present and app.processes.has_ended(process)
