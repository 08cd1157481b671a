"""A repository's first use, and finding it again after a move."""

import posixpath

from remit.domain.brains.events import BrainRegistered, Clone, CloneJoined, CloneLeft
from remit.domain.brains.state import Brain, free_name
from remit.domain.callers import Caller, require_owner
from remit.domain.checkouts import Checkout
from remit.domain.refusals import Code, Refusal
from remit.domain.text import printable_line
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.blocks import proposals
from remit.service.brains.binding import locate, sight
from remit.service.brains.recognising import origin_of, recognise, sharing
from remit.service.ports.log import Transaction


def register(app: App, checkout: Checkout, clone: Clone) -> Brain:
    origin = origin_of(app, checkout)
    first_commit = app.repositories.commit(checkout.root)
    files = app.repositories.files(checkout)
    with app.log.read() as view:
        earlier = view.of(Brains).holding(app.host, clone.common_dir)
        known = recognise(app, view.of(Brains), checkout, clone)

    with app.log.transaction() as log:
        brains = log.of(Brains)
        holder = brains.holding(app.host, clone.common_dir)
        if holder and holder != earlier:
            return holder
        brain = brains[known.brain_id] if known else sharing(brains, origin, clone)  # One may have come meanwhile.
        if brain:
            was_primary = (first := brain.primary(app.host)) is not None and first.common_dir == clone.common_dir
            _join(log, brain, clone, brain.origin or origin, primary=was_primary)
            return brains[brain.brain_id]
        if holder:
            log.append(CloneLeft(holder.brain_id, clone, at=log.now))
        brain_id = app.new_id("brn")
        name = free_name(_folder_name(clone), [other.name for other in brains.all()])
        log.append(BrainRegistered(brain_id, name, origin, first_commit, clone, at=log.now))
        log.append(*proposals(app, log, brain_id, files))
        return brains[brain_id]


def link(app: App, caller: Caller, name: str) -> Brain:
    """Make this checkout the brain's, and its primary one if the old one is gone."""
    checkout = locate(app, caller)
    clone, origin = app.places.clone(checkout), origin_of(app, checkout)
    with app.log.transaction() as log:
        brains, seen = log.of(Brains), sight(app, log, caller, owners_view=True)
        brain = brains.named(name)
        if brain is None or not seen.sees(brain.brain_id):
            raise Refusal(Code.UNKNOWN_BRAIN, f"No brain is named {name!r}.", "See `remit brain list`.", name=name)
        if seen.own in seen.isolated:
            require_owner(caller, "move a checkout out of an isolated brain")
        gone = [known for known in brain.clones if known.host == app.host and not app.places.exists(known.common_dir)]
        first = brain.primary(app.host)
        log.append(*(CloneLeft(brain.brain_id, known, at=log.now) for known in gone))
        _join(log, brain, clone, origin, primary=first is None or first in gone or first.common_dir == clone.common_dir)
        return brains[brain.brain_id]


def _join(log: Transaction, brain: Brain, clone: Clone, origin: str | None, *, primary: bool) -> None:
    holder = log.of(Brains).holding(clone.host, clone.common_dir)
    if holder and holder.brain_id != brain.brain_id:
        log.append(CloneLeft(holder.brain_id, clone, at=log.now))
    log.append(CloneJoined(brain.brain_id, clone, origin, primary, at=log.now))


def _folder_name(clone: Clone) -> str:
    """`shop` for `shop/.git`, `shop.git` and `shop/.bare` alike, and for a submodule checked out at `shop`."""
    parent, name = posixpath.split(clone.common_dir)
    folder = posixpath.basename(parent) if name.startswith(".") else name.removesuffix(".git")
    return printable_line(folder) or "repository"
