"""Work that an agent committed or stashed in its worktree, and that the worktree no longer holds."""

import re
from collections.abc import Iterator, Sequence

from remit.adapters.git import program, reflogs
from remit.adapters.git.snapshots import path_name
from remit.domain.checkouts import Checkout
from remit.domain.delegation.changes import ChangeStatus, status_of
from remit.domain.delegation.reflog import MoveKind, Step
from remit.domain.values import Value

_RAW = ("diff-tree", "--stdin", "-r", "-z", "-c", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-commit-id")


class Version(Value, frozen=True):
    """A path as a commit or a stash left it."""

    path: str
    status: ChangeStatus
    blob: str | None


def left_behind(checkout: Checkout, steps: Sequence[Step], head: str | None) -> tuple[list[Version], bool]:
    """What the agent's commits changed, of those that the head does not hold; and whether a branch holds one."""
    made = [step for step in steps if step.new and step.kind in (MoveKind.COMMIT, MoveKind.MERGE_COMMIT)]
    commits = [step.new for step in made if step.new and step.new != head]
    if not commits:
        return [], False
    off_head = _unreachable(checkout, commits, head) if head else set(commits)
    if not off_head:
        return [], False
    left = (step for step in made if step.new in off_head)
    versions = list(_versions(checkout, [step.question for step in left]))
    return versions, bool(off_head - _unreachable(checkout, commits, "--branches"))


def stashed(checkout: Checkout, steps: Sequence[Step], head: str | None, since: float) -> list[Version]:
    """What the stashes made here since a moment hold. All worktrees share the stash, so an entry's branch decides."""
    switched = (re.match(r"checkout: moving from (\S+) to (\S+)", step.message) for step in steps)
    branches = {checkout.branch, "(no branch)", *(name for found in switched if found for name in found.groups())}
    heads = {head, *(step.old for step in steps)}
    questions = []
    for second, entry in reflogs.stashes(checkout):
        named = re.match(r"(?:WIP on|On) ([^:]+):", entry.message)
        if second >= int(since) and (named is None or named[1] in branches):
            listed = program.lookup(checkout.root, "rev-list", "--parents", "-1", entry.new or "", "--") or ""
            if len(commits := listed.split()) >= 3 and commits[1] in heads:
                files, base, index, *untracked = commits
                questions += [f"{files} {base}", f"{index} {base}", *untracked]
    return list(_versions(checkout, questions))


def _unreachable(checkout: Checkout, commits: Sequence[str], others: str) -> set[str]:
    asked = program.as_lines(commits)
    listed = program.text(checkout.root, "rev-list", "--ignore-missing", "--stdin", "--not", others, "--", stdin=asked)
    return set(listed.split()) & set(commits)


def _versions(checkout: Checkout, questions: Sequence[str]) -> Iterator[Version]:
    if not questions:
        return
    asked = program.as_lines(questions)
    raw = program.run(checkout.root, *_RAW, stdin=asked).stdout.split(b"\0")
    for summary, name in zip(raw[0:-1:2], raw[1::2], strict=True):
        *_, blob, letters = summary.decode().split()
        exists = bool(blob.strip("0"))
        status = status_of(existed=set(letters) != {"A"}, exists=exists)
        yield Version(path_name(name), status, blob if exists else None)
