"""One worktree in which a runner works, and keeping all its work: on its branch, or in a folder that is named."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec

from remit.adapters.git import file_versions, submodule_work, upstreams
from remit.adapters.git import program as git
from remit.adapters.git.branch_history import detached_heads_left, reflog
from remit.adapters.git.commits import Author, make_commit
from remit.adapters.git.packages.bundler import GEMS
from remit.adapters.git.submodule_work import SubmoduleWork
from remit.adapters.git.uncommitted import FileState, Uncommitted, file_state
from remit.adapters.git.unfinished import require_finished
from remit.adapters.git.worktrees import TREE
from remit.domain.attempts.leftovers import Leftovers, commits_aside
from remit.domain.missions.titles import StockSubject
from remit.domain.missions.warnings import CandidateWarning, WarningKind, warning
from remit.domain.refusals import Refusal
from remit.domain.values import Value

RUNNER = Author("Remit runner", "runner@remit.invalid")
_MAKES_COMMIT = re.compile(r"(commit|revert|cherry-pick|am)\b|merge .*: Merge made|(rebase|pull).*\((pick|continue)\)")


class Opened(Value, frozen=True):
    """How a worktree was opened. It is kept beside the worktree, for whichever process has to close it."""

    branch: str
    start: str
    untouched: dict[str, FileState] = msgspec.field(default_factory=dict)
    """What the set-up left. It is not the agent's work."""
    beside: tuple[str, ...] = ()
    """What Remit had put beside the worktree."""


class Workspace:
    def __init__(self, place: Path) -> None:
        self.place = place
        self.root = str(place / TREE)
        self.note = place / "opened.json"  # While it exists, what changes in the worktree is the agent's.
        self.watch = place / "watch"

    @property
    def opened(self) -> Opened:
        return msgspec.json.decode(self.note.read_bytes(), type=Opened)

    def hand_over(self, branch: str) -> None:
        """Note that all that changes from now on is the agent's."""
        opened = Opened(branch, self._head(), self._look({}).states(), tuple(os.listdir(self.place)))
        (new := self.note.with_suffix(".new")).write_bytes(msgspec.json.encode(opened))
        new.replace(self.note)

    def uncommitted(self) -> Uncommitted:
        return self._look(self.opened.untouched)

    def commit(self, author: str, message: str) -> str:
        """Commit the agent's work, dropping no commit, though it has left its branch. It refuses in mid-merge."""
        ref, head, left = f"refs/heads/{self.opened.branch}", self._head(), self.uncommitted()
        concluded = require_finished(left)
        left.stage(file_versions.entries(self.root, self.opened.start))
        tree, tip = git.text(self.root, "write-tree"), git.resolve(self.root, ref)
        parents = [head, *left.merging]
        if tip and tip != head and not any(git.is_ancestor(self.root, tip, parent) for parent in parents):
            parents.append(tip)
        if len(parents) > 1 or tree != git.tree_of(self.root, head):
            head = make_commit(self.root, tree, parents, message, RUNNER._replace(name=author))
        if git.lookup(self.root, "symbolic-ref", "-q", "HEAD") != ref:
            git.run(self.root, "symbolic-ref", "HEAD", ref)
        if head != tip:
            self._move(head, "commit (merge)" if left.merging else "commit")
        if concluded:
            git.run(self.root, concluded, "--quit")
        return head

    def adopt(self, commit: str, author: str, *, replacing: bool) -> bool:
        own, by = self.commit(author, StockSubject.BEFORE_HAND_OFF), RUNNER._replace(name=author)
        if git.is_ancestor(self.root, own, commit):
            adopted = commit
        elif replacing:
            adopted = make_commit(self.root, f"{commit}^{{tree}}", [own, commit], StockSubject.PEERS_INSTEAD, by)
        elif tree := git.lookup(self.root, "merge-tree", "--write-tree", own, commit):
            adopted = make_commit(self.root, tree, [own, commit], StockSubject.PEERS_MERGED, by)
        else:
            return False
        git.run(self.root, "update-index", "-q", "--refresh", ok=(0, 1))
        if git.lookup(self.root, "read-tree", "-m", "-u", own, adopted) is None:
            return False
        self._move(adopted)
        return True

    def begin_merge(self, commit: str) -> list[str]:
        flags = ("--quiet", "--no-commit", "--no-ff", "--no-autostash", "--no-verify-signatures", "--no-squash")
        git.run(self.root, "merge", *flags, commit, env=RUNNER.variables("AUTHOR", "COMMITTER"), ok=(0, 1))
        return git.conflicted_paths(self.root)

    def put_away(self, author: str, checkout: str, target: str | None, kept: Path) -> Leftovers:
        """Commit what is left, and move to `kept` the files that must stay out. If more remains, the worktree stays.

        Where git fails, or a merge is unfinished, nothing is known to be safe, so it stays just as it is.
        """
        try:
            if not Path(self.root, ".git").is_file():
                return Leftovers(self.root)
            head = self.commit(author, StockSubject.LEFT)
            left, submodules, detached = self.uncommitted(), self._share_submodules(checkout), self.left_behind()
            aside = [*self._side_branches(target), *(commit[:12] for commit in detached)]
            lacking = left.warnings(self._committed_paths(target) if left.left_out else ())
            warnings = (*lacking, *submodule_work.warnings_of(submodules), *commits_aside(aside))
            if detached or left.repositories or any(each.stranded for each in submodules):
                git.run(self.root, "update-ref", "--no-deref", "HEAD", head)  # The next attempt needs the branch.
                return Leftovers(self.root, warnings=warnings)
            for path in left.to_keep:
                (moved := kept / left.on_disk(path).relative_to(self.root)).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(left.on_disk(path), moved)
            return Leftovers(warnings=warnings)
        except (Refusal, OSError):
            return Leftovers(self.root)

    def keep_neighbours(self, root: str, kept: Path) -> list[CandidateWarning]:
        """Move to `kept` what the agent made beside its worktree, such as by `git worktree add ../other`."""
        if not self.opened.beside:  # An earlier version opened it.
            return []
        own, moved = {*self.opened.beside, self.note.name, self.watch.name, GEMS}, []
        for path in (each for each in list(self.place.iterdir()) if each.name not in own):
            (folder := kept / "beside-the-worktree").mkdir(parents=True, exist_ok=True)
            moved.append(str(shutil.move(path, folder / path.name)))
            if (folder / path.name / ".git").is_file():
                git.lookup(root, "worktree", "repair", moved[-1])
        return [warning(WarningKind.FILES_BESIDE, moved)] if moved else []

    def own_commits(self) -> set[str]:
        """The commits that were made in this worktree."""
        return {commit for commit, action in reflog(self.root, "HEAD") if _MAKES_COMMIT.match(action)}

    def touched(self) -> list[str]:
        """The paths that differ from where it began."""
        listed = git.run(self.root, "diff", "-z", "--name-only", "--no-renames", self.opened.start, "--", ok=(0, 128))
        return git.fields(listed.stdout)

    def changed_lines(self, target: str | None) -> set[bytes]:
        """The lines that its branch adds and removes."""
        return file_versions.changed_lines(self.root, "diff-index", self._fork_point(target))

    def branches_visited(self) -> set[str]:
        moves = (re.match(r"checkout: moving from \S+ to (\S+)", action) for _, action in reflog(self.root, "HEAD"))
        return {self.opened.branch, *(found[1] for found in moves if found)}

    def _look(self, set_up: Mapping[str, FileState]) -> Uncommitted:
        """Read what is uncommitted, also in files marked assume-unchanged or skip-worktree, which git hides."""
        records = git.run(self.root, "ls-files", "-z", "-v").stdout.split(b"\0")
        assumed = [record[2:] for record in records if record[:1] in (b"h", b"s")]
        skipped = [record[2:] for record in records if record[:1] in (b"s", b"S") and file_state(self.root, record[2:])]
        for flag, paths in (("--no-assume-unchanged", assumed), ("--no-skip-worktree", skipped)):
            if paths:
                git.run(self.root, "update-index", flag, "-z", "--stdin", stdin=b"\0".join([*paths, b""]))
        return Uncommitted(self.root, set_up)

    def _committed_paths(self, target: str | None) -> list[str]:
        return git.changed_paths(self.root, self._fork_point(target), "HEAD")

    def _fork_point(self, target: str | None) -> str:
        """Where its branch leaves the target, so that what it has merged in from there is not its work."""
        tip = upstreams.tips(self.root, target).newest if target else None
        return (tip and git.lookup(self.root, "merge-base", "HEAD", tip)) or self.opened.start

    def _share_submodules(self, checkout: str) -> list[SubmoduleWork]:
        git_dir = git.common_dir(self.root)
        return list(submodule_work.copy_to_owner(self.root, self.opened.start, checkout, git_dir))

    def left_behind(self) -> list[str]:
        """The commits on no branch that the agent walked away from. Only this worktree's reflog knows of them."""
        left = detached_heads_left(self.root)
        unheld = git.text(self.root, "rev-list", *left, "--not", "--glob=refs/*", "--").split() if left else ()
        return [commit for commit in left if commit in unheld]

    def _side_branches(self, target: str | None) -> list[str]:
        """The other branches that end in a commit of the agent's which its own lacks."""
        asked = ("for-each-ref", "--no-merged=HEAD", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
        tips, own = (line.split() for line in git.text(self.root, *asked).splitlines()), self.own_commits()
        return [branch for commit, branch in tips if commit in own and branch != target]

    def _move(self, commit: str, action: str = "commit") -> None:
        """Move the head, with a message that makes a debrief read the step as the agent's own."""
        git.run(self.root, "update-ref", "-m", f"{action}: kept by Remit", "HEAD", commit)

    def _head(self) -> str:
        return git.text(self.root, "rev-parse", "HEAD")
