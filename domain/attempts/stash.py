"""What to do about the stash after a runner's work. All worktrees of a repository share one."""

from collections.abc import Iterable, Sequence

from remit.domain.values import Value


class StashEntry(Value, frozen=True):
    commit: str
    message: str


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


def repair(start: Stash, uses: Sequence[StashUse], now: Stash, branch: str, *, removed_unseen: bool) -> StashRepair:
    """Undo what the runner did to the stash, and nothing that anyone else did meanwhile.

    With `removed_unseen` it removed entries and it is not known which, so all that have gone come back.
    """
    seen = _distinct([*start, *(entry for use in uses for entry in (*use.before, *use.after)), *now])
    pushed = {entry for use in uses for entry in use.after if entry not in use.before}
    removed = {entry for use in uses for entry in use.before if entry not in use.after}

    def is_own(entry: StashEntry) -> bool:
        """One that it pushed in the owner's checkout holds the owner's changes."""
        place = entry.message.partition(": ")[0].removeprefix("WIP on ").removeprefix("On ")
        return entry not in start and (place == branch or (place == "(no branch)" and entry in pushed))

    others = [entry for entry in seen if not is_own(entry)]
    popped_again = {use.applied for use in uses} & pushed
    gone = (entry for entry in others if entry not in now and entry not in popped_again)
    restored = tuple(entry for entry in gone if removed_unseen or entry in removed)
    applied = _distinct(
        use.applied for use in uses if use.applied in others and use.applied not in pushed and use.applied
    )
    wanted = tuple(entry for entry in others if entry in now or entry in restored)
    return StashRepair(restored, applied, tuple(filter(is_own, now)), wanted)


def _distinct(entries: Iterable[StashEntry]) -> Stash:
    return tuple(dict.fromkeys(entries))
