"""What to do about the stash after a runner's work. All worktrees of a repository share one."""

import math
from collections.abc import Container, Sequence
from enum import StrEnum

from remit.domain.values import Value

DETACHED = "(no branch)"


class StashEntry(Value, frozen=True):
    commit: str
    message: str

    @property
    def branch(self) -> str:
        """Where it was made, as git says in its message."""
        return self.message.partition(": ")[0].removeprefix("WIP on ").removeprefix("On ")


Stash = tuple[StashEntry, ...]
"""Oldest first."""


class StashUse(Value, frozen=True):
    """One `git stash` command of the runner's, around which the stash was listed."""

    before: Stash
    after: Stash
    applied: StashEntry | None = None


class StashAct(StrEnum):
    PUSH = "push"
    APPLY = "apply"
    DROP = "drop"
    CLEAR = "clear"


class TracedUse(Value, frozen=True):
    """Something that the runner did to the stash, of which only its command line is known. A pop is two."""

    act: StashAct
    depth: int = 0


class StashEvidence(Value, frozen=True):
    start: Stash
    now: Stash
    uses: Sequence[StashUse]
    traced: Sequence[TracedUse]
    meanwhile: Stash
    """What anyone stashed during the run, whether or not it is still there."""
    in_work: frozenset[StashEntry]
    """The entries whose every line the runner's work holds."""


class StashRepair(Value, frozen=True):
    restored: Stash
    """The entries of others that the runner removed."""
    applied: Stash
    """The entries of others that it brought into its work."""
    own: Stash
    """Its own entries that are still there. They move out, or the owner's next `git stash pop` would take one."""
    wanted: Stash
    """The stash as it should be."""
    is_unsure: bool
    """Whether some that are restored may have been dropped by their owner."""


def repair(seen: StashEvidence, branches: Container[str], elsewhere: Container[str]) -> StashRepair:
    """Undo what the runner did to the stash, and nothing that anyone else did meanwhile.

    It has been on `branches`. `elsewhere` is what the other worktrees have checked out: an entry made there holds
    someone else's changes. If it removed entries of others and it is not known which, all that have gone come back.
    """
    start, uses, now = seen.start, seen.uses, seen.now
    listed = dict.fromkeys([*start, *(entry for use in uses for entry in (*use.before, *use.after)), *now])
    pushed = {entry for use in uses for entry in use.after if entry not in use.before}
    removed = {entry for use in uses for entry in use.before if entry not in use.after}
    applied = {use.applied for use in uses}

    def is_own(entry: StashEntry) -> bool:
        return entry not in start and entry.branch not in elsewhere and (entry in pushed or entry.branch in branches)

    own, commits = tuple(filter(is_own, now)), {entry.commit for entry in listed}
    spent = sum(is_own(entry) for entry in removed - pushed)
    has_applied, removals = _done_to_others(seen.traced, spent, left=len(set(own) - pushed))
    unlisted = (entry for entry in seen.meanwhile if removals and entry.commit not in commits)
    others = [entry for entry in (*listed, *unlisted) if not is_own(entry)]
    gone = (entry for entry in others if entry not in now and entry not in pushed & applied)
    restored = tuple(entry for entry in gone if removals or entry in removed or entry in seen.in_work)
    if has_applied:
        applied.update([entry for entry in others if entry in seen.in_work] or others)
    wanted = tuple(entry for entry in others if entry in now or entry in restored)
    taken = tuple(entry for entry in wanted if entry in applied - pushed)
    return StashRepair(restored, taken, own, wanted, is_unsure=0 < removals < len(set(restored) - removed))


def _done_to_others(traced: Sequence[TracedUse], spent: int, left: int) -> tuple[bool, float]:
    """Say whether the commands applied an entry that they had not made, and how many such they removed.

    Of those that they made, listed commands removed `spent`, and `left` are still there.
    """
    own, has_applied, removals = -spent, False, 0.0
    for use in traced:
        if use.act is StashAct.CLEAR:
            own, removals = 0, math.inf
        elif use.act is StashAct.PUSH:
            own += 1
        elif use.depth < own:
            own -= use.act is StashAct.DROP
        elif use.act is StashAct.APPLY:
            has_applied = True
        else:
            removals += 1
    # If more of its own are left than should be, someone stashed on top of them, and the runner took that instead.
    missed = min(max(left - max(own, 0), 0), sum(use.act is StashAct.DROP for use in traced))
    return has_applied, removals + missed
