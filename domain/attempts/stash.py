"""What to do about the stash after a runner's work. All worktrees of a repository share one."""

from collections.abc import Container, Sequence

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
    """One `git stash` command of the runner's."""

    before: Stash
    after: Stash
    applied: StashEntry | None = None


class StashRepair(Value, frozen=True):
    restored: Stash
    """The entries of others that the runner removed."""
    applied: Stash
    """The entries of others that it brought into its work."""
    own: Stash
    """Its own entries that are still there. They move out, or the owner's next `git stash pop` would take one."""
    wanted: Stash
    """The stash as it should be."""


def repair(
    start: Stash, uses: Sequence[StashUse], now: Stash, branch: str, elsewhere: Container[str], *, removed_unseen: bool
) -> StashRepair:
    """Undo what the runner on `branch` did to the stash, and nothing that anyone else did meanwhile.

    `elsewhere` is what the other worktrees have checked out: an entry made there holds someone else's changes.
    With `removed_unseen` it removed entries and it is not known which, so all that have gone come back.
    """
    seen = dict.fromkeys([*start, *(entry for use in uses for entry in (*use.before, *use.after)), *now])
    pushed = {entry for use in uses for entry in use.after if entry not in use.before}
    removed = {entry for use in uses for entry in use.before if entry not in use.after}
    applied = {use.applied for use in uses}

    def is_own(entry: StashEntry) -> bool:
        return entry not in start and (entry.branch == branch or (entry in pushed and entry.branch not in elsewhere))

    others = [entry for entry in seen if not is_own(entry)]
    gone = (entry for entry in others if entry not in now and entry not in pushed & applied)
    restored = tuple(entry for entry in gone if removed_unseen or entry in removed)
    taken = tuple(entry for entry in others if entry in applied - pushed)
    wanted = tuple(entry for entry in others if entry in now or entry in restored)
    return StashRepair(restored, taken, tuple(filter(is_own, now)), wanted)
