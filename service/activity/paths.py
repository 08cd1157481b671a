"""Reading the path by which a person narrows the record."""

import posixpath
from collections.abc import Iterable
from itertools import chain

from msgspec.structs import replace

from remit.domain.activity.filters import Paths
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.checkouts import Checkout
from remit.domain.paths import is_glob
from remit.service.app import App
from remit.service.brains.binding import sight
from remit.service.ports.log import View


def paths_meant(app: App, view: View, caller: Caller, typed: str) -> Paths:
    """Read a path from the caller's folder or the root, in whichever worktree holds it. The file may be gone."""
    whole = posixpath.normpath(posixpath.join(caller.cwd, typed.replace("\0", "")))
    own = app.places.locate(caller.cwd)
    checkout = app.places.locate(whole) or own
    if checkout is None:
        return from_root(None, typed)
    brain_id = sight(app, view, replace(caller, cwd=checkout.root)).own
    readings = [typed if checkout == own else whole, *([] if is_glob(typed) else [whole])]
    patterns = dict.fromkeys(app.places.repository_path(checkout, caller.cwd, each) for each in readings)
    return Paths(brain_id or "", (*patterns, *_former(app, view, checkout, patterns)))


def from_root(brain_id: str | None, typed: str) -> Paths:
    return Paths(brain_id, (posixpath.normpath(typed.strip().replace("\0", "")),))


def with_former(app: App, view: View, brains: Iterable[Brain], paths: Paths) -> Paths:
    """Add the names that a file has had in these brains' primary checkouts."""
    roots = (clone.root for brain in brains for clone in app.places.clones_here(brain.clones)[:1])
    former = (_former(app, view, checkout, paths.patterns) for checkout in filter(None, map(app.places.locate, roots)))
    return replace(paths, patterns=(*paths.patterns, *chain(*former)))


def _former(app: App, view: View, checkout: Checkout, patterns: Iterable[str]) -> list[str]:
    """Follow a file through its renames. The past knew no later name, and a name that is in use is another file."""
    if view is not view.present or not view.head.position:
        return []
    began = view.event(1).at  # No event has an older name, and a long history takes half a second to follow.
    files = (each for each in patterns if not is_glob(each) and app.blames.has(checkout, each, None))
    found = (name for each in files for name in app.blames.former_paths(checkout, each, began))
    return [name for name in found if not app.blames.has(checkout, name, None)]
