"""Measuring a worktree, with the submodules and other repositories that lie in it at any depth."""

import os
import re
import time
from itertools import islice
from pathlib import Path

from msgspec.structs import asdict, replace

from remit.adapters.git import program, reflogs
from remit.adapters.git.content_ids import ContentIds
from remit.adapters.git.fences import Fences
from remit.adapters.git.guarded import GuardedFiles
from remit.adapters.git.places import GitPlaces
from remit.adapters.git.snapshots import path_name, read_status
from remit.domain.checkouts import Checkout
from remit.domain.delegation.changes import Baseline, Obstacle, RepositoryBaseline
from remit.domain.refusals import Refusal

# Each costs two git processes, and a packet must wait for them.
MAX_NESTED_REPOSITORIES = 64
MAX_FENCED_NAMED = 20

# In `ls-files -v -s`: a submodule, and a file marked assume-unchanged or skip-worktree, as local settings often are.
_SUBMODULE = re.compile(rb"\0. 160000 [^\t]*\t([^\0]*)")
_OVERLOOKED = re.compile(rb"\0[hsS] 1[02][^\t]*\t([^\0]*)")
_TRACKED = re.compile(rb"\0[^\t]*\t([^\0]*)")


def measure(checkout: Checkout, scratch_dir: Path, fences: Fences) -> Baseline:
    """The whole baseline. Past the limit, the repositories that no fence reaches are the first to go unread."""
    taken = time.clock_gettime(time.CLOCK_REALTIME)
    own, waiting = _measure_one(checkout, scratch_dir, fences)
    nested: dict[str, RepositoryBaseline] = {}
    unread, clones = dict(own.unread), {checkout.common_dir}
    while waiting:
        path = next((path for path in waiting if fences.reach(f"{path}/")), next(iter(waiting)))
        folder, ignored = waiting.pop(path)
        inner = checkout_at(folder)
        if inner and inner.common_dir in clones:  # Another worktree, which is another agent's.
            continue
        if inner is None or len(nested) >= MAX_NESTED_REPOSITORIES:
            unread[path] = Obstacle.TOO_MANY_REPOSITORIES if inner else Obstacle.UNREADABLE
            continue
        try:
            found, deeper = _measure_one(inner, scratch_dir, fences.inside(path))
        except Refusal:
            unread[path] = Obstacle.UNREADABLE
            continue
        clones.add(inner.common_dir)
        nested[path] = replace(found, ignored=ignored)
        waiting |= {f"{path}/{name}": (where, ignored or hidden) for name, (where, hidden) in deeper.items()}
    return Baseline(**asdict(replace(own, unread=unread)), nested=nested, taken=taken, branch=checkout.branch)


def checkout_at(folder: str) -> Checkout | None:
    """The repository whose root is this very folder."""
    try:
        found = GitPlaces("").locate(folder)
    except OSError:
        return None
    return found if found and found.root == folder else None


def _measure_one(
    checkout: Checkout, scratch_dir: Path, fences: Fences
) -> tuple[RepositoryBaseline, dict[str, tuple[str, bool]]]:
    """Measure one repository. Gives too those directly inside it: each one's folder, and whether git ignores it."""
    root, ids = os.fsencode(checkout.root), ContentIds(checkout.root, scratch_dir)
    status = read_status(checkout, scratch_dir, ids.of, ignored=bool(fences.patterns))
    index = b"\0" + program.run(checkout.root, "ls-files", "-v", "-s", "-z").stdout
    guarded = GuardedFiles(checkout.root, fences, ids.of)
    guarded.watch_fenced((*status.ignored, *_OVERLOOKED.findall(index)))
    inside = dict.fromkeys(guarded.repositories, True) | dict.fromkeys(status.repositories, False)
    for path in _SUBMODULE.findall(index):
        if os.path.lexists(os.path.join(root, path, b".git")):
            inside[path] = False
        else:
            guarded.watch_all(path)
    ids.save()
    tracked = (path_name(found[1]) for found in _TRACKED.finditer(index)) if fences.prefix and fences.reach("") else ()
    measured = RepositoryBaseline(
        *(checkout.root, checkout.git_dir, status.snapshot, guarded.contents, reflogs.newest_stash(checkout)),
        unread=dict.fromkeys(status.unreadable, Obstacle.UNREADABLE) | guarded.unread,
        fenced=tuple(islice(filter(fences.cover, tracked), MAX_FENCED_NAMED)),
    )
    return measured, {
        path_name(path): (os.fsdecode(os.path.join(root, path)), hidden) for path, hidden in inside.items()
    }
