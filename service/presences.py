"""Beating, leaving, and seeing who is where."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import asdict, replace

from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.limits import clip, within
from remit.domain.presences.collisions import collisions_of, first_collisions
from remit.domain.presences.events import AgentKind, Beat, Collision, CollisionSurfaced, Intent, Presence, PresenceLeft
from remit.domain.presences.state import MAX_PATH_BYTES, MAX_TTL_S, MAX_WORKING_SET, is_live, is_news, presence_id
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit
from remit.domain.values import Value
from remit.projections.presences import Collisions, Roster
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.ports.log import At, Transaction, View

MAX_THEME_BYTES = 200
MAX_LISTED_COLLISIONS = 1_000
MAX_SURFACED = 5
"""New collisions told at one beat. In a crowd, the rest follow at later ones."""


class Declaration(Value, frozen=True):
    """What an agent says of itself. What it leaves out stays as it was."""

    kind: AgentKind | None = None
    theme: str | None = None
    intent: Intent | None = None
    working_set: tuple[str, ...] | None = None
    blocks: tuple[str, ...] | None = None
    ttl_s: int | None = None


class Beaten(Value, frozen=True):
    presence_id: str
    presence: Presence
    collisions: list[Collision]


class Left(Value, frozen=True):
    presence_id: str
    left: bool


class PresenceList(Value, frozen=True):
    presences: list[Presence]
    collisions: list[Collision]
    collisions_left_out: int


def beat(app: App, caller: Caller, declared: Declaration) -> Beaten:
    from remit.service.blocks import find_block  # A hook shares this module, and declares no block.

    agent, binding = _named(caller), bind(app, caller)
    brain_id = binding.brain.brain_id
    if declared.ttl_s is not None and not 1 <= declared.ttl_s <= MAX_TTL_S:
        raise Refusal(Code.INVALID_INPUT, f"A TTL is from 1 to {MAX_TTL_S} seconds.", "Give one in that range.")
    if declared.theme:
        declared = replace(declared, theme=clip(admit(declared.theme, "theme"), MAX_THEME_BYTES))
    if declared.working_set:
        within("working set", len(declared.working_set), MAX_WORKING_SET, "paths")
        within("path", max(len(path.encode()) for path in declared.working_set), MAX_PATH_BYTES)
        paths = (app.places.repository_path(binding.checkout, caller.cwd, path) for path in declared.working_set)
        declared = replace(declared, working_set=tuple(dict.fromkeys(paths)))

    with app.log.transaction() as log:
        if declared.blocks:
            declared = replace(declared, blocks=tuple(find_block(log, brain_id, b).block_id for b in declared.blocks))
        if declared.intent is None and (declared.working_set or declared.blocks):
            declared = replace(declared, intent=Intent.MUTATE)  # A missed collision costs more than a false one.
        given = {name: value for name, value in asdict(declared).items() if value is not None}
        presence = record_beat(app, log, brain_id, binding.checkout, agent, lambda was: replace(was, **given))
        found = collisions_of(presence, live(app, log, brain_id))
        surface(log, presence, found)
    return Beaten(presence.presence_id, presence, found)


def note_call(app: App, caller: Caller) -> None:
    """Any call by a named agent is a beat. It is a side effect, so it never stands in the way of the call."""
    with suppress(Refusal, OSError):
        agent, binding = _named(caller), bind(app, caller)
        with app.log.transaction() as log:
            record_beat(app, log, binding.brain.brain_id, binding.checkout, agent, lambda was: was)


def leave(app: App, caller: Caller) -> Left:
    agent, brain_id = _named(caller), bind(app, caller).brain.brain_id
    with app.log.transaction() as log:
        return Left(presence_id(brain_id, agent), record_leave(log, brain_id, agent))


def list_presences(app: App, caller: Caller, at: At = None) -> PresenceList:
    brain_id = bind(app, caller).brain.brain_id
    with app.log.read(at) as view:
        present = live(app, view, brain_id)
    return PresenceList(present, *first_collisions(present, MAX_LISTED_COLLISIONS))


def live(app: App, view: View, brain_id: str | None = None) -> list[Presence]:
    """The live presences of one brain or of all, oldest first. In the past the TTL alone decides."""
    alive = (lambda process: app.processes.alive(process)) if view is view.present else None
    return view.of(Roster).live(view.now, brain_id, alive)


def record_beat(
    app: App, log: Transaction, brain_id: str, checkout: Checkout, agent: str, change: Callable[[Presence], Presence]
) -> Presence:
    """Beat inside the caller's transaction. The brain and worktree come from the binding, never from the agent."""
    own_id = presence_id(brain_id, agent)
    before = log.of(Roster).presences.get(own_id)
    if before and is_live(before, log.now, lambda process: app.processes.alive(process)):
        base = replace(before, host=app.host, worktree=checkout.root, branch=checkout.branch, last_beat=log.now)
    else:
        base = Presence(own_id, brain_id, agent, app.host, checkout.root, checkout.branch, log.now, log.now)
    presence = change(base)
    if is_news(before, presence):
        log.append(Beat(presence, at=log.now))
    return presence


def record_leave(log: Transaction, brain_id: str, agent: str) -> bool:
    own_id = presence_id(brain_id, agent)
    if present := log.of(Roster).presences.get(own_id) is not None:
        log.append(PresenceLeft(own_id, at=log.now))
    return present


def surface(log: Transaction, presence: Presence, found: list[Collision]) -> list[Collision]:
    """Those of `found` that this agent has not heard of. They are recorded as told."""
    news = [collision for collision in found if log.of(Collisions).is_news(presence, collision)][:MAX_SURFACED]
    log.append(*(CollisionSurfaced(presence.presence_id, collision, at=log.now) for collision in news))
    return news


def _named(caller: Caller) -> str:
    if caller.agent is None:
        raise Refusal(Code.INVALID_INPUT, "A presence needs a name.", "Pass --agent NAME, or set REMIT_AGENT.")
    return caller.agent
