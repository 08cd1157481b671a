"""Telling from git's own words in a commit message that landed work was reverted."""

import re
from collections.abc import Collection, Sequence

from remit.domain.values import Value

SIGN = "This reverts commit"


class Revert(Value, frozen=True):
    commit: str
    parent: str
    names: tuple[str, ...]
    """The commits that it reverts, which `git revert --reference` abbreviates."""

    def undoes(self, commits: Collection[str]) -> bool:
        return any(commit.startswith(self.names) for commit in commits)


def revert_in(commit: str, parent: str, message: str) -> Revert | None:
    names = tuple(re.findall(rf"{SIGN} ([0-9a-f]{{7,64}})\b", message))
    return Revert(commit, parent, names) if names else None


def standing(newest_first: Sequence[Revert]) -> list[Revert]:
    """Keep the reverts of work that hold: leave out one that was reverted in turn, and the one that did that."""
    kept: list[Revert] = []
    for revert in newest_first:
        if not any(later.undoes([revert.commit]) for later in kept):
            kept.append(revert)
    commits = [each.commit for each in newest_first]
    return [each for each in kept if not each.undoes(commits)]
