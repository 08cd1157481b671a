"""The `Stacker` port, in git's plumbing."""

from collections.abc import Sequence
from pathlib import Path

from remit.adapters.git import lfs_objects, submodule_pointers
from remit.adapters.git import program as git
from remit.adapters.git.branch_history import REPLACED_REFS
from remit.adapters.git.commits import Author, make_commit, scratch_commit
from remit.adapters.git.merges import Merger
from remit.adapters.git.worktree_list import holder_of
from remit.domain.limits import MAX_NAMED_PATHS
from remit.domain.missions.titles import StockSubject
from remit.domain.refusals import Code, Refusal
from remit.service.ports.stacking import Unmerged


class GitStacker:
    def copy_commit(self, root: str, clone: str, commit: str, since: str | None) -> bool:
        if Path(clone) == Path(root, ".git"):
            return git.has_commit(root, commit)
        if not git.has_commit(root, commit):
            git.lookup(root, *submodule_pointers.FETCH, "--", clone, commit)
        if (held := git.has_commit(root, commit)) and Path(clone).is_dir():
            lfs_objects.copy(root, clone, commit, since)
        return held

    def combine(self, root: str, commits: Sequence[str], squashed: Sequence[str]) -> str:
        merger, independent = Merger(root), git.text(root, "merge-base", "--independent", *commits).split()
        joined, *others = (commit for commit in dict.fromkeys(commits) if commit in independent)
        squashed = squashed if joined == commits[0] else ()
        for other in others:
            # A squash conflicts with work that was built on its original, unless git is told that they are the same.
            side = scratch_commit(root, f"{joined}^{{tree}}", [joined, *squashed]) if squashed else joined
            if not (merged := merger.merge(side, other)).clean:
                message = f"The work that it builds on conflicts in {', '.join(merged.conflicts[:MAX_NAMED_PATHS])}."
                next_move = "Send one of its predecessors back, to merge what it conflicts with."
                raise Refusal(Code.MERGE_CONFLICT, message, next_move, paths=list(merged.conflicts[:MAX_NAMED_PATHS]))
            joined = make_commit(root, merged.tree, [joined, other], "Merge the work that comes before")
        return joined

    def move_onto(self, root: str, branch: str, tip: str, old: str | None, new: str, *, eager: bool) -> Unmerged | None:
        ref, merger = f"refs/heads/{branch}", Merger(root)
        if folder := holder_of(root, branch):
            message = f"Its branch is checked out in {folder}, so Remit cannot bring it up to date."
            raise Refusal(Code.BRANCH_TAKEN, message, "Switch that worktree to another branch.", branch=branch)
        was = git.resolve(root, ref) or ""

        def move(commit: str) -> None:
            git.run(root, "update-ref", "-m", "remit: build on its predecessors", ref, commit, was)

        if old is None or tip == old:
            move(new)
            return None
        if not git.text(root, "rev-list", "-1", "--no-merges", old, f"^{new}", "--"):  # They have only gone on.
            if git.is_ancestor(root, new, tip):
                move(tip)
            elif (merged := merger.merge(tip, new)).clean:
                move(make_commit(root, merged.tree, [tip, new], "Merge the newer work that comes before"))
            else:
                return Unmerged(new, merged.conflicts)
            return None
        # What was under it has been amended or turned down, and a merge would land it. Its own change is made anew.
        merged = merger.apply(new, old, tip)
        if not merged.clean and not eager:
            return Unmerged(tip, merged.conflicts)
        git.run(root, "update-ref", f"{REPLACED_REFS}{branch}/{tip[:12]}", tip)
        if merged.clean:
            move(_as_one_commit(root, merged.tree, new, old, tip))
            return None
        change = _as_one_commit(root, f"{tip}^{{tree}}", old, old, tip)
        git.run(root, "update-ref", f"{REPLACED_REFS}{branch}/{change[:12]}", change)
        move(new)
        return Unmerged(change, merged.conflicts, is_picked=True)

    def begin_pick(self, worktree: str, commit: str) -> list[str]:
        git.run(worktree, "cherry-pick", "--no-commit", commit, ok=(0, 1))
        return git.conflicted_paths(worktree)


def _as_one_commit(root: str, tree: str, parent: str, old: str, tip: str) -> str:
    """Make one commit with the messages of those between `old` and `tip`, by the author of the first."""
    listing = ("rev-list", "--reverse", "--no-merges", "--no-commit-header", "--format=%an%x00%ae%x00%B%x00")
    fields = [each.strip() for each in git.text(root, *listing, tip, f"^{old}", "--").split("\0")]
    message = "\n\n".join(filter(None, fields[2::3])) or StockSubject.OF_A_MERGE
    return make_commit(root, tree, [parent], f"{message}\n", Author(*fields[:2]) if fields[0] else None)
