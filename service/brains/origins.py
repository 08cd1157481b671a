"""Reading the origins of a brain's clones."""

from __future__ import annotations

from typing import TYPE_CHECKING

from remit.domain.brains.events import Clone, CloneOrigin
from remit.domain.brains.origins import normal_origin
from remit.domain.brains.state import Brain
from remit.domain.checkouts import Checkout

if TYPE_CHECKING:
    from remit.service.app import App


def is_repointed(app: App, brain: Brain) -> bool:
    """Whether a clone's origin is no longer as it was last seen. It starts no git, so every command can ask."""
    known = {each.clone_id: each.written for each in brain.origins}
    return any(name not in known or known[name] != written for name, (_, written) in _written(app, brain).items())


def as_of_today(app: App, brain: Brain) -> Brain:
    """The brain as it will be once its clones' origins are followed. It appends nothing."""
    if not is_repointed(app, brain):
        return brain
    from remit.domain.brains.addresses import regroup

    return regroup(brain, origins_today(app, brain)).applied_to(brain)


def origins_today(app: App, brain: Brain) -> list[CloneOrigin]:
    """Ask git for the origin of each of the brain's clones that is here."""
    found = []
    for name, (clone, written) in _written(app, brain).items():
        # A bare repository outlives the worktree in which it was first used.
        folder = clone.root if app.places.exists(f"{clone.root}/.git") else clone.common_dir
        origin = origin_of(app, Checkout(folder, clone.common_dir, clone.common_dir, None))
        found.append(CloneOrigin(name, origin or written, written))
    return found


def origin_of(app: App, checkout: Checkout) -> str | None:
    """The checkout's origin in normal form. A local origin that is a worktree stands for its whole repository."""
    url = app.repositories.origin(checkout)
    source = app.places.locate(url) if url and url.startswith("/") else None
    return normal_origin(source.common_dir if source and source.root == url else url) if url else None


def written_origin(app: App, clone: Clone) -> str | None:
    """The clone's origin as its configuration file spells it, in normal form."""
    url = app.places.written_origin(clone)
    return normal_origin(url) if url else None


def _written(app: App, brain: Brain) -> dict[str, tuple[Clone, str | None]]:
    return {clone.clone_id: (clone, written_origin(app, clone)) for clone in app.places.clones_here(brain.clones)}
