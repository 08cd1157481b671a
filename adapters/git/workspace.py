"""One worktree in which a runner works, and keeping all its work on its branch."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from remit.adapters.git import program as git
from remit.adapters.git.snapshots import content_id, path_name
from remit.adapters.git.worktrees import TREE
from remit.domain.values import Value


class Opened(Value, frozen=True):
    """How a worktree was opened. It is kept beside the worktree, for whichever process has to close it."""

    branch: str
    start: str
    set_up: dict[str, str | None]
    """What the set-up left, by content. It is not the agent's work."""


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
        left = {path_name(path): self._content(path) for path in self._dirty()}
        (new := self.note.with_suffix(".new")).write_bytes(msgspec.json.encode(Opened(branch, self._head(), left)))
        new.replace(self.note)

    def commit(self, author: str, message: str) -> str:
        """Commit what the agent left, dropping no commit, though it has left its branch or is merging."""
        ref, head = f"refs/heads/{self.opened.branch}", self._head()
        if paths := [path for path in self._work() if not path.endswith(b"/")]:
            listed = b"\0".join(paths) + b"\0"
            git.run(self.root, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)
        tree, tip = git.text(self.root, "write-tree"), git.lookup(self.root, "rev-parse", "-q", "--verify", ref)
        parents = [head, tip] if tip and not self.holds(head, tip) else [head]
        if len(parents) > 1 or tree != git.text(self.root, "rev-parse", "HEAD^{tree}"):
            head = commit_tree(self.root, tree, parents, author, message)
        if git.lookup(self.root, "symbolic-ref", "-q", "HEAD") != ref:
            git.run(self.root, "symbolic-ref", "HEAD", ref)
        if head != tip:
            self._move(head)
        return head

    def adopt(self, commit: str, author: str, *, replacing: bool) -> bool:
        own = self.commit(author, "Keep the work from before a hand-off")
        if self.holds(commit, own):
            adopted = commit
        elif replacing:
            adopted = commit_tree(self.root, f"{commit}^{{tree}}", [own, commit], author, "Take a peer's work instead")
        elif tree := git.lookup(self.root, "merge-tree", "--write-tree", own, commit):
            adopted = commit_tree(self.root, tree, [own, commit], author, "Merge a peer's work")
        else:
            return False
        git.run(self.root, "update-index", "-q", "--refresh", ok=(0, 1))
        if git.lookup(self.root, "read-tree", "-m", "-u", own, adopted) is None:
            return False
        self._move(adopted)
        return True

    def all_on_branch(self) -> bool:
        """Whether the branch holds all the work. No commit here holds a nested repository, or work in a submodule."""
        moved = git.text(self.root, "diff-tree", "-r", self.opened.start, "HEAD")
        in_submodule = any(line.split()[1] == "160000" for line in moved.splitlines())
        return not (self._work() or in_submodule or self._left_behind())

    def holds(self, commit: str, ancestor: str) -> bool:
        return git.lookup(self.root, "merge-base", "--is-ancestor", ancestor, commit) is not None

    def _left_behind(self) -> bool:
        """Whether the agent walked away from a commit on no branch. Only this worktree's reflog knows of it."""
        steps = git.text(self.root, "reflog", "show", "--format=%gs", "HEAD", "--")
        left = re.findall(r"^checkout: moving from ([0-9a-f]{40,64}) to ", steps, re.M)
        return bool(left and git.text(self.root, "rev-list", "-1", *set(left), "--not", "--glob=refs/*", "--"))

    def _move(self, commit: str) -> None:
        """Move the head, with a message that makes a debrief read the step as the agent's own."""
        git.run(self.root, "update-ref", "-m", "commit: kept by Remit", "HEAD", commit)

    def _head(self) -> str:
        return git.text(self.root, "rev-parse", "HEAD")

    def _work(self) -> list[bytes]:
        set_up = self.opened.set_up
        return [
            path
            for path in self._dirty()
            if path_name(path) not in set_up or set_up[path_name(path)] != self._content(path)
        ]

    def _dirty(self) -> list[bytes]:
        status = git.run(self.root, "status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=none")
        return [record[3:] for record in status.stdout.split(b"\0")[:-1]]

    def _content(self, path: bytes) -> str | None:
        return content_id(os.fsencode(self.root), path, None)


def identity(name: str) -> dict[str, str]:
    """Give git an author, so that a commit can be made where no user is configured."""
    facts = {"NAME": name, "EMAIL": "runner@remit.invalid"}
    return {f"GIT_{role}_{fact}": value for role in ("AUTHOR", "COMMITTER") for fact, value in facts.items()}


def commit_tree(root: str, tree: str, parents: Sequence[str], author: str, message: str) -> str:
    flags = (part for parent in parents for part in ("-p", parent))
    return git.text(root, "commit-tree", "--no-gpg-sign", *flags, tree, stdin=message.encode(), env=identity(author))
