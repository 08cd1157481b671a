"""Committing some of a checkout's changes. Nothing here writes a file of the worktree, so no work can be lost."""

import os
from collections.abc import Sequence
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git.commits import make_commit
from remit.adapters.git.targets import require_at_rest
from remit.adapters.git.tree_changes import differing_from, index_of, stage, tree_changes
from remit.domain.limits import MAX_NAMED_PATHS
from remit.domain.refusals import Code, Refusal


def commit_files(root: str, head: str, paths: Sequence[str], message: str, scratch_dir: Path) -> str:
    require_at_rest(root)
    with index_of(root, head, scratch_dir) as index:
        adding = ("-c", "core.splitIndex=false", "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        git.run(root, *adding, stdin=b"".join(os.fsencode(path) + b"\0" for path in paths), env=index)
        tree = git.text(root, "write-tree", env=index)
    if not (changed := {each.path for each in tree_changes(root, head, tree)}):
        raise Refusal(Code.INVALID_INPUT, "Those files hold no change that git would commit.", "Tick others.")
    if staged := sorted(changed & differing_from(root, head) & differing_from(root, tree)):
        message = f"You have staged another version of {staged[0]}, which this would replace. Nothing was changed."
        raise Refusal(
            Code.WORKTREE_DIRTY, message, "Commit or unstage that version first.", paths=staged[:MAX_NAMED_PATHS]
        )
    return make_commit(root, tree, [head], message)


def set_branch(root: str, branch: str, old: str | None, new: str, note: str) -> None:
    git.run(root, "update-ref", "--create-reflog", "-m", note, f"refs/heads/{branch}", new, old or "")


def advance_to_own_files(root: str, branch: str, old: str, new: str) -> None:
    """The index goes first. If the branch then fails to move, the files are only staged."""
    subject = git.text(root, "rev-list", "-1", "--no-commit-header", "--format=%s", new)
    stage(root, tree_changes(root, old, new))
    set_branch(root, branch, old, new, f"commit: {subject}")
