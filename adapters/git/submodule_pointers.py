"""The submodule commits that a landing names. The target must never name one that the owner cannot check out."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from remit.adapters.git import program as git
from remit.adapters.git.submodules import ask, declared, has_commit
from remit.adapters.git.tree_changes import GITLINK, tree_changes
from remit.domain.refusals import Code, Refusal

KEPT_REFS = "refs/remit/kept"
FETCH = (
    *("-c", "protocol.file.allow=always", "-c", "protocol.version=2", "fetch", "--quiet", "--no-tags"),
    *("--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-maintenance"),
)
"""It copies objects from a folder of this machine, and makes or moves no ref."""


class _Pointer(NamedTuple):
    path: str
    commit: str
    is_new: bool
    own: str | None
    """The git directory of the owner's copy."""
    others: list[str]


def any_moved(root: str, old: str, new: str) -> bool:
    return any(change.new_mode == GITLINK for change in tree_changes(root, old, new))


def require(root: str, checkout: str, clone: str, old: str, new: str) -> None:
    """Bring each commit that `new` newly names into the owner's copy of its submodule, or refuse."""
    for pointer in _pointers(root, old, new, _git_dirs(checkout, root), _git_dirs_of_clone(clone), checkout):
        if pointer.own and any(_has(pointer.own, pointer.commit, source) for source in (None, *pointer.others)):
            continue
        # The owner can have no copy of a submodule that is new. They can get one, if the commit was pushed.
        if pointer.is_new and any(_is_held_by(other, pointer.commit, "refs/remotes") for other in pointer.others):
            continue
        message = f"Your copy of the submodule {pointer.path} lacks its commit {pointer.commit[:12]}."
        next_move = "Push that commit from where it was made, and fetch it in your copy. Then land."
        if pointer.is_new:
            next_move = "Push that commit from the worktree that made it, and keep that worktree until it has landed."
        elif pointer.own is None:
            next_move = f"Run `git submodule update --init` in {checkout}, then land."
        evidence = {"paths": [pointer.path], "commit": pointer.commit}
        raise Refusal(Code.CONTENT_MISSING, f"{message} Nothing was changed.", next_move, **evidence)


def keep(root: str, checkout: str, old: str, new: str) -> None:
    """Give each landed commit a ref if it has none, or git would in time prune it."""
    for pointer in _pointers(root, old, new, _git_dirs(checkout, root), [], checkout):
        if pointer.own and _has(pointer.own, pointer.commit) and not _is_held_by(pointer.own, pointer.commit):
            ask(pointer.own, "update-ref", f"{KEPT_REFS}/{pointer.commit}", pointer.commit)


def _pointers(
    holder: str, old: str, new: str, own: Sequence[str], others: Sequence[str], checkout: str, prefix: str = ""
) -> Iterator[_Pointer]:
    """List the pointers that moved, and then those within them. `own` and `others` are where copies are kept."""
    changes = tree_changes(holder, old, new)
    known = {change.old_id for change in changes if change.old_mode == GITLINK}
    for change in changes:
        if change.new_mode != GITLINK or change.new_id is None or change.new_id in known:
            continue
        name, path = _name_of(holder, new, change.path), prefix + change.path
        mine = (os.path.join(checkout, path, ".git"), *(os.path.join(each, "modules", name) for each in own))
        copy = next(filter(None, (git.lookup("/", "rev-parse", "--resolve-git-dir", each) for each in mine)), None)
        theirs = [os.path.join(each, "modules", name) for each in others]
        theirs += [os.path.join(os.path.dirname(each), change.path, ".git") for each in others]
        theirs = [each for each in theirs if os.path.exists(each)]
        yield _Pointer(prefix + change.name, change.new_id, change.old_mode != GITLINK, copy, theirs)
        if copy and change.old_id and _has(copy, change.old_id) and _has(copy, change.new_id):
            yield from _pointers(copy, change.old_id, change.new_id, [copy], theirs, checkout, f"{path}/")


def _name_of(holder: str, commit: str, path: str) -> str:
    name = declared(holder, commit).get(path)
    return name if name and not name.startswith("/") and ".." not in Path(name).parts else path


def _git_dirs(*checkouts: str) -> list[str]:
    return [git.git_dir(checkout) for checkout in dict.fromkeys(checkouts)]


def _git_dirs_of_clone(common_dir: str) -> list[str]:
    """Each worktree of a clone keeps copies of its own."""
    return [common_dir, *map(str, Path(common_dir).glob("worktrees/*"))]


def _has(git_dir: str, commit: str, fetching_from: str | None = None) -> bool:
    if fetching_from:
        ask(git_dir, *FETCH, "--", fetching_from, commit)
    return has_commit(git_dir, commit)


def _is_held_by(git_dir: str, commit: str, refs: str = "refs") -> bool:
    return bool(ask(git_dir, "for-each-ref", "--count=1", "--contains", commit, refs))
