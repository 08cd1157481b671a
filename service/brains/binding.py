"""Which brain a caller stands in, and what it may see from there."""

from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.ports.log import View


class Binding(Value, frozen=True):
    brain: Brain
    checkout: Checkout


def bind(app: App, caller: Caller) -> Binding:
    """The brain that holds the caller's directory, registered now if this is its first use. Call it with no lock."""
    checkout = locate(app, caller)
    clone, brain = app.places.clone(checkout), brain_holding(app, checkout)
    if brain is None or not brain.has(clone):
        from remit.service.brains.registration import register  # Needed once for each clone.

        brain = register(app, checkout, clone)
    return Binding(brain, checkout)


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
    own = checkout and _brain_of(app, brains, checkout)
    return Sight(
        own=own.brain_id if own else None,
        isolated=brains.isolated(),
        confined=caller.confined,
        owner=owners_view and caller.marker is None,
    )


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
