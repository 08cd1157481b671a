"""Whether the target has every commit of a branch, as it is, rebased or squashed.

That merging the branch would change nothing is not enough to delete it. The same is true of one whose last commit
reverts a part of what was merged, and of one that made a change and took it back.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from remit.adapters.git import program as git
from remit.adapters.git.merges import MAX_PATHS_FOLLOWED, patch_ids

MAX_COMMITS_COMPARED = 500


@dataclass(frozen=True)
class TargetHistory:
    root: str
    env: Mapping[str, str]
    tips: Sequence[str]
    landed: str | None
    """A commit that is known to have been squashed into the target, with all before it."""

    def has_all_of(self, commit: str, base: str | None = None) -> bool:
        """`base` is where a squash may have begun, if that was on top of other work that the target has by now."""
        held = (*self.tips, *filter(None, [self.landed]))
        own = self._lines("rev-list", "--no-merges", "--ignore-missing", commit, "--not", *held, "--")
        if not own:
            return True
        if len(own) > MAX_COMMITS_COMPARED:
            return False
        theirs, patches = self._patches_like(own, commit), self._patches(own)
        if len(patches) == len(own) and theirs.issuperset(patches):
            return True
        trees = self._lines("rev-parse", *(f"{each}^{{tree}}" for each in dict.fromkeys((commit, *own))))
        if trees[0] in trees[1:]:  # Its last commits add up to nothing, so they may have come after the squash.
            return False

        def is_squashed_from(*starts: str) -> bool:
            return not theirs.isdisjoint(self._patches([f"{commit} {start}" for start in starts]))

        if is_squashed_from(*{fork for tip in self.tips for fork in self._lines("merge-base", tip, commit)}):
            return True
        return base is not None and base in own[1:] and is_squashed_from(base) and self.has_all_of(base)

    def _patches_like(self, own: Sequence[str], commit: str) -> set[str]:
        """Hash the first of the target's commits that the branch lacks, and that touch the branch's files."""
        named = git.changed_paths(self.root, "--stdin", stdin=git.as_lines(own), env=self.env)
        paths = sorted(set(named))[:MAX_PATHS_FOLLOWED]
        listing = ("rev-list", "--reverse", "--no-merges", "--full-history", *self.tips, f"^{commit}", "--", *paths)
        return set(self._patches(self._lines(*listing)[:MAX_COMMITS_COMPARED]))

    def _patches(self, commits: Sequence[str]) -> list[str]:
        return patch_ids(self.root, git.as_lines(commits), self.env)

    def _lines(self, *arguments: str) -> list[str]:
        return git.run(self.root, *arguments, env=self.env, ok=(0, 1)).stdout.decode().split()
