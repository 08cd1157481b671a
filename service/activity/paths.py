"""Reading the path by which a person narrows the record."""

import posixpath

from msgspec.structs import replace

from remit.domain.activity.filters import Paths
from remit.domain.callers import Caller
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
    return Paths(brain_id or "", tuple(patterns))


def from_root(brain_id: str | None, typed: str) -> Paths:
    return Paths(brain_id, (posixpath.normpath(typed.strip().replace("\0", "")),))
