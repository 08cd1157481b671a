"""Which brain a caller stands in, and what it may see from there."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec.structs import replace

from remit.domain.brains.events import Clone
from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.service.brains.origins import as_of_today, is_repointed

if TYPE_CHECKING:
    from remit.service.app import App
    from remit.service.ports.log import View


class Binding(Value, frozen=True):
    brain: Brain
    checkout: Checkout
    clone_id: str


def bind(app: App, caller: Caller) -> Binding:
    """The brain that holds the caller's directory, registered now if this is its first use. Call it with no lock."""
    checkout = locate(app, caller)
    clone = app.places.clone(checkout)
    with app.log.read() as view:
        brain = view.of(Brains).holding(app.host, checkout.common_dir)
        relatives = view.of(Brains).relatives(brain) if brain else []
    if brain is None or not brain.has(clone):
        from remit.service.brains.registration import register  # Needed once for each clone.

        follow_origins(app)
        brain = register(app, checkout, clone)
    if any(is_repointed(app, each) for each in (brain, *relatives)):
        brain = _settled(app, brain, checkout, clone)
    return Binding(brain, checkout, clone.clone_id)


def follow_origins(app: App) -> None:
    """Split or move each brain whose clones have been pointed elsewhere, though no command has run in them since."""
    with app.log.read() as view:
        brains = view.of(Brains).all()
    for brain in brains:
        if is_repointed(app, brain):
            from remit.service.brains.splitting import settle  # Needed once for each change of an origin.

            settle(app, brain.brain_id)


def _settled(app: App, brain: Brain, checkout: Checkout, clone: Clone) -> Brain:
    """The clone's brain once all origins are followed. A clone that stays can do without that in a read-only home."""
    try:
        follow_origins(app)
    except Refusal as refusal:
        if refusal.code is not Code.STORE_UNAVAILABLE:
            raise
        if _is_leaving(app, brain, clone):  # To answer from its old brain would show it another repository's records.
            message = f"This checkout needs a brain of its own, since its origin differs now. {refusal.message}"
            next_move = "Run `remit brain list` once where the log can be written, such as outside a sandbox."
            raise Refusal(Code.STORE_UNAVAILABLE, message, next_move, **refusal.evidence) from refusal
    return brain_holding(app, checkout) or brain


def _is_leaving(app: App, brain: Brain, clone: Clone) -> bool:
    return brain.has(clone) and not as_of_today(app, brain).has(clone)


def brain_holding(app: App, checkout: Checkout) -> Brain | None:
    with app.log.read() as view:
        return view.of(Brains).holding(app.host, checkout.common_dir)


def locate(app: App, caller: Caller) -> Checkout:
    checkout = app.places.locate(caller.cwd)
    if checkout is None:
        next_move = "Run it inside a repository, pass `-C DIR`, or start one with `git init`."
        raise Refusal(Code.NEEDS_INGEST, "This folder is not in a git worktree.", next_move, directory=caller.cwd)
    return checkout


def sight(app: App, view: View, caller: Caller, *, owners_view: bool = False) -> Sight:
    """What the caller may see. `owners_view` is for the tray and the log, which show a person everything."""
    brains = view.present.of(Brains)
    checkout = app.places.locate(caller.cwd)
    own, isolated = checkout and _brain_of(app, brains, checkout), brains.isolated()
    if own and checkout and _is_leaving(app, own, app.places.clone(checkout)):
        # It is in a brain that is not registered yet, and that is as closed as the one that it leaves.
        isolated = frozenset(each.brain_id for each in brains.all()) if own.isolated else isolated
        own = None
    owner = owners_view and caller.marker is None
    seen = Sight(own.brain_id if own else None, isolated, caller.confined, owner)
    return _with_withheld(view, seen, for_agent=caller.confined or caller.marker is not None)


def sight_from(view: View, brain_id: str) -> Sight:
    """What an agent of this brain may be given."""
    return _with_withheld(view, Sight(brain_id, view.present.of(Brains).isolated(), confined=True), for_agent=True)


def _with_withheld(view: View, seen: Sight, *, for_agent: bool) -> Sight:
    """Add the records that isolation withholds from a sight, as of today."""
    if seen.owner or not seen.isolated:
        return seen
    from remit.projections.reports import Reports  # Most homes isolate nothing.

    withheld = view.present.of(Reports).withheld_from(seen)
    if any(each.family_id for each in view.present.of(Brains).all()):
        from remit.service.brains.records import of_closed_halves  # Fewer still have split a brain.

        withheld |= of_closed_halves(view, seen, for_agent=for_agent)
    return replace(seen, withheld=withheld)


def _brain_of(app: App, brains: Brains, checkout: Checkout) -> Brain | None:
    """Find a checkout's brain without registering it: a new clone of an isolated one is inside it from the start."""
    clone, brain = app.places.clone(checkout), brains.holding(app.host, checkout.common_dir)
    if brain and brain.has(clone):
        return brain
    from remit.service.brains.registration import recognise  # Needed only until the clone is registered.

    return recognise(app, brains, checkout, clone)


def sight_by_id(app: App, view: View, caller: Caller) -> Sight:
    """What the caller may look up by id. A person outside any repository sees all, having no brain to leak into."""
    return sight(app, view, caller, owners_view=caller.agent is None and app.places.locate(caller.cwd) is None)


def require_own_brain(app: App, caller: Caller, directory: str) -> None:
    """Refuse a directory of any other brain than the caller's, without registering it or saying whose it is."""
    own, checkout = bind(app, caller).brain, app.places.locate(directory)
    if checkout is None or checkout.common_dir not in {clone.common_dir for clone in own.clones}:
        message = f"That folder is no worktree of the brain {own.name}."
        raise Refusal(Code.BRAIN_MISMATCH, message, "Name one of its worktrees, or none.", directory=directory)


def follow_brain(app: App, brain_id: str) -> None:
    """Ask git itself which repository each of a brain's folders holds now. It is for a step that cannot be undone."""
    from remit.service.brains.splitting import settle

    with app.log.read() as view:
        clones = view.of(Brains)[brain_id].clones
    for clone in (each for each in clones if each.host == app.host and not app.places.is_there(each)):
        if (checkout := app.places.locate(clone.root)) and checkout.common_dir == clone.common_dir:
            bind(app, Caller(clone.root))
    settle(app, brain_id)


def primary_root(app: App, brain: Brain) -> str:
    """The brain's primary checkout on this host."""
    clone = brain.primary(app.host)
    if clone is None or not app.places.exists(clone.root):
        raise Refusal(
            Code.OTHER_HOST if clone is None else Code.UNKNOWN_BRAIN,
            f"The brain {brain.name} has no checkout here.",
            f"Run `remit brain link {brain.name}` in its checkout.",
            brain=brain.name,
        )
    return clone.root
