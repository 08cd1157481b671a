"""One worktree in which a runner works, and keeping all its work: on its branch, or in a folder that is named."""

import re
import shutil
from pathlib import Path

import msgspec

from remit.adapters.git import file_versions, submodule_work
from remit.adapters.git import program as git
from remit.adapters.git.commits import Author, make_commit
from remit.adapters.git.submodule_work import SubmoduleWork
from remit.adapters.git.uncommitted import FileState, Uncommitted
from remit.adapters.git.unfinished import require_finished
from remit.adapters.git.worktrees import TREE
from remit.domain.attempts.leftovers import Leftovers, commits_aside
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


class Workspace:
    def __init__(self, place: Path) -> None:
        self.place = place
        self.root = str(place / TREE)
        self.note = place / "opened.json"  # While it exists, what changes in the worktree is the agent's.

    @property
    def opened(self) -> Opened:
        return msgspec.json.decode(self.note.read_bytes(), type=Opened)

    def hand_over(self, branch: str) -> None:
        """Note that all that changes from now on is the agent's."""
        opened = Opened(branch, self._head(), Uncommitted(self.root, {}).states())
        (new := self.note.with_suffix(".new")).write_bytes(msgspec.json.encode(opened))
        new.replace(self.note)

    def uncommitted(self) -> Uncommitted:
        return Uncommitted(self.root, self.opened.untouched)

    def commit(self, author: str, message: str) -> str:
        """Commit the agent's work, dropping no commit, though it has left its branch. It refuses in mid-merge."""
        ref, head, left = f"refs/heads/{self.opened.branch}", self._head(), self.uncommitted()
        concluded = require_finished(left)
        left.stage(file_versions.entries(self.root, self.opened.start))
        tree, tip = git.text(self.root, "write-tree"), git.lookup(self.root, "rev-parse", "-q", "--verify", ref)
        parents = [head, *left.merging]
        if tip and not any(self._holds(parent, tip) for parent in parents):
            parents.append(tip)
        if len(parents) > 1 or tree != git.text(self.root, "rev-parse", "HEAD^{tree}"):
            head = make_commit(self.root, tree, parents, message, RUNNER._replace(name=author))
        if git.lookup(self.root, "symbolic-ref", "-q", "HEAD") != ref:
            git.run(self.root, "symbolic-ref", "HEAD", ref)
        if head != tip:
            self._move(head, "commit (merge)" if left.merging else "commit")
        if concluded:
            git.run(self.root, concluded, "--quit")
        return head

    def adopt(self, commit: str, author: str, *, replacing: bool) -> bool:
        own, by = self.commit(author, "Keep the work from before a hand-off"), RUNNER._replace(name=author)
        if self._holds(commit, own):
            adopted = commit
        elif replacing:
            adopted = make_commit(self.root, f"{commit}^{{tree}}", [own, commit], "Take a peer's work instead", by)
        elif tree := git.lookup(self.root, "merge-tree", "--write-tree", own, commit):
            adopted = make_commit(self.root, tree, [own, commit], "Merge a peer's work", by)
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
        return git.fields(git.run(self.root, "diff-files", "-z", "--name-only", "--diff-filter=U").stdout)

    def put_away(self, author: str, checkout: str, target: str | None, kept: Path) -> Leftovers:
        """Commit what is left, and move to `kept` the files that must stay out. If more remains, the worktree stays.

        Where git fails, or a merge is unfinished, nothing is known to be safe, so it stays just as it is.
        """
        try:
            if not Path(self.root, ".git").is_file():
                return Leftovers(self.root)
            head = self.commit(author, "Keep what the runner left uncommitted")
            left, submodules, detached = self.uncommitted(), self._share_submodules(checkout), self._left_behind()
            aside = [*self._side_branches(target), *(commit[:12] for commit in detached)]
            warnings = (*left.warnings(), *submodule_work.warnings_of(submodules), *commits_aside(aside))
            if detached or left.repositories or any(each.stranded for each in submodules):
                git.run(self.root, "update-ref", "--no-deref", "HEAD", head)  # The next attempt needs the branch.
                return Leftovers(self.root, warnings=warnings)
            for path in left.to_keep:
                (moved := kept / left.on_disk(path).relative_to(self.root)).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(left.on_disk(path), moved)
            return Leftovers(warnings=warnings)
        except (Refusal, OSError):
            return Leftovers(self.root)

    def own_commits(self) -> set[str]:
        """The commits that were made in this worktree."""
        lines = (git.lookup(self.root, "reflog", "show", "--format=%H %gs", "HEAD", "--") or "").split("\n")
        return {commit for commit, _, action in (line.partition(" ") for line in lines) if _MAKES_COMMIT.match(action)}

    def touched(self) -> list[str]:
        """The paths that differ from where it began."""
        listed = git.run(self.root, "diff", "-z", "--name-only", "--no-renames", self.opened.start, "--", ok=(0, 128))
        return git.fields(listed.stdout)

    def changed_lines(self, target_tip: str | None) -> set[bytes]:
        """The lines that it adds and removes, less those that it has merged in from the target."""
        base = git.lookup(self.root, "merge-base", "HEAD", self.opened.start, *filter(None, [target_tip]))
        return file_versions.changed_lines(self.root, "diff-index", base or self.opened.start)

    def branches_visited(self) -> set[str]:
        steps = git.lookup(self.root, "reflog", "show", "--format=%gs", "HEAD", "--") or ""
        return {self.opened.branch, *re.findall(r"^checkout: moving from \S+ to (\S+)", steps, re.M)}

    def _holds(self, commit: str, ancestor: str) -> bool:
        return git.lookup(self.root, "merge-base", "--is-ancestor", ancestor, commit) is not None

    def _share_submodules(self, checkout: str) -> list[SubmoduleWork]:
        git_dir = git.text(self.root, "rev-parse", "--path-format=absolute", "--git-common-dir")
        return list(submodule_work.copy_to_owner(self.root, self.opened.start, checkout, git_dir))

    def _left_behind(self) -> list[str]:
        """The commits on no branch that the agent walked away from. Only this worktree's reflog knows of them."""
        steps = git.text(self.root, "reflog", "show", "--format=%gs", "HEAD", "--")
        left = dict.fromkeys(re.findall(r"^checkout: moving from ([0-9a-f]{40,64}) to ", steps, re.M))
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
