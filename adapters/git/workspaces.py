"""The `Workspaces` port, on real worktrees under the home."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from remit.adapters.git import hooks, worktrees
from remit.adapters.git import program as git
from remit.adapters.git.commits import make_commit, scratch_commit
from remit.adapters.git.environments import for_agent, own_environment, run_in
from remit.adapters.git.file_versions import committed_warnings, entries
from remit.adapters.git.folders import held
from remit.adapters.git.gates import TAIL_CHARACTERS, TIMEOUT_S
from remit.adapters.git.half_merges import carry_over
from remit.adapters.git.preparation import remove_placed
from remit.adapters.git.runner_watch import RunnerWatch
from remit.adapters.git.tree_changes import index_of
from remit.adapters.git.unfinished import conflicts_in
from remit.adapters.git.workspace import RUNNER, Workspace
from remit.adapters.git.worktree_list import holder_of
from remit.domain.attempts.leftovers import Leftovers
from remit.domain.gates import Gate
from remit.domain.missions.committable import message_warnings
from remit.domain.missions.pre_commit import PreCommitHook
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.refusals import Code, Refusal
from remit.service.ports.processes import Stop
from remit.service.ports.runners import Workplace

MAX_DIFF_BYTES = 1024 * 1024


class GitWorkspaces:
    def __init__(self, folder: Path, throwaways: Path, scratch: Path, kept: Path) -> None:
        self._folder = folder.resolve()
        self._throwaways = throwaways
        self._scratch = scratch
        self._kept = kept

    def folder(self, name: str) -> str:
        return self._named(name).root

    def open(self, name: str, root: str, branch: str, start: str, gate: Gate, stop: Stop) -> Workplace:
        workspace = self._named(name)
        workspace.place.mkdir()
        if git.resolve(root, f"refs/heads/{branch}") is None:
            git.run(root, "update-ref", "-m", "remit: start a branch", f"refs/heads/{branch}", start, "")
        worktrees.add_worktree(root, Path(workspace.root), branch)
        environment = own_environment(Path(workspace.root), root, gate)
        # Compiled files would count as the agent's work, in a repository that does not ignore them.
        variables = for_agent(environment) | {"PYTHONDONTWRITEBYTECODE": "1"}
        if git.lookup(workspace.root, "var", "GIT_COMMITTER_IDENT") is None:
            variables |= RUNNER.variables("AUTHOR", "COMMITTER")
        if environment.setup:
            given = dataclasses.replace(environment, variables=environment.variables | {"PYTHONDONTWRITEBYTECODE": "1"})
            ended = run_in(Path(workspace.root), given, gate, environment.setup, TIMEOUT_S, stop)
            if ended.status != 0:
                next_move = "Mend it with `remit brain set --setup CMD`."
                raise Refusal(
                    Code.GATE_UNRUNNABLE, "The set-up failed.", next_move, output_tail=ended.tail(TAIL_CHARACTERS)
                )
        workspace.hand_over(branch)
        return Workplace(workspace.root, RunnerWatch(workspace, root).start(variables), tuple(environment.included))

    def start_of(self, name: str) -> str:
        return self._named(name).opened.start

    def commit(self, name: str, author: str, message: str) -> str:
        with held((workspace := self._named(name)).place):
            return workspace.commit(author, message)

    def adopt(self, name: str, commit: str, author: str, *, replacing: bool) -> bool:
        with held((workspace := self._named(name)).place):
            return workspace.adopt(commit, author, replacing=replacing)

    def left_out(self, name: str) -> list[CandidateWarning]:
        return self._named(name).uncommitted().warnings()

    def begin_merge(self, name: str, commit: str) -> list[str]:
        return self._named(name).begin_merge(commit)

    def take_up(self, name: str, earlier: str) -> list[str]:
        old, new = self._named(earlier), self._named(name)
        with suppress(Refusal, OSError), held(old.place):
            if Path(old.root, ".git").is_file() and carry_over(old, new):
                old.note.unlink()
                worktrees.discard(old.place)
        return conflicts_in(new.uncommitted(), under_way=True)

    def close(self, name: str, root: str, author: str, target: str | None = None) -> Leftovers:
        workspace, kept, left = self._named(name), self._kept / name, Leftovers()
        worktrees.discard_leftovers(self._throwaways)
        with suppress(FileNotFoundError), held(workspace.place):
            if workspace.note.exists():
                left = workspace.put_away(author, root, target, kept) if Path(workspace.root).exists() else left
                outside = (*RunnerWatch(workspace, root).finish(target), *workspace.keep_neighbours(root, kept))
                left = replace(left, warnings=(*left.warnings, *outside))
            if left.worktree:
                remove_placed(Path(left.worktree))
            else:
                workspace.note.unlink(missing_ok=True)  # So that anyone can finish a removal that is cut short.
                worktrees.discard(workspace.place)
        if not left.worktree:  # Until git forgets a worktree whose folder has gone, the branch counts as checked out.
            git.run(root, "worktree", "remove", "--force", "--force", workspace.root, ok=(0, 128))
        return replace(left, files=str(kept) if kept.exists() else None)

    def free_branch(self, name: str) -> None:
        if Path(root := self._named(name).root, ".git").is_file():
            git.lookup(root, "update-ref", "--no-deref", "HEAD", "HEAD")

    def kept(self) -> list[str]:
        closed = (
            each for each in map(Workspace, self._folder.iterdir()) if each.note.exists() and not each.watch.exists()
        )
        return [
            *map(str, sorted(self._kept.glob("*"))),
            *sorted(each.root for each in closed if Path(each.root).exists()),
        ]

    @contextmanager
    def reading(self, root: str, commit: str, target: str | None) -> Iterator[Workplace]:
        with worktrees.throwaway(self._throwaways, root, commit) as tree:
            environment = own_environment(tree, root, Gate("", target=target))
            yield Workplace(str(tree), for_agent(environment), tuple(environment.included))

    def join(self, root: str, branch: str, tip: str, work: str, message: str) -> bool:
        ref = f"refs/heads/{branch}"
        if holder_of(root, branch):  # Someone is working on it.
            return True
        joined = git.text(root, "merge-base", "--independent", tip, work)
        if "\n" in joined:
            if (tree := git.lookup(root, "merge-tree", "--write-tree", tip, work)) is None:
                return False
            joined = make_commit(root, tree, [tip, work], message)
        was = work if git.resolve(root, ref) else ""
        git.run(root, "update-ref", "-m", "remit: begin a retry", ref, joined, was)
        return True

    def committed_warnings(self, root: str, base: str, commit: str) -> list[CandidateWarning]:
        listed = git.run(root, "rev-list", "--no-commit-header", "--format=%H %B%x00", f"{base}..{commit}", "--").stdout
        messages = dict(record.lstrip("\n").partition(" ")[::2] for record in git.fields(listed))
        return [*message_warnings(messages), *committed_warnings(root, base, commit)]

    def pre_commit(self, root: str, folder: str | None = None) -> PreCommitHook | None:
        return hooks.pre_commit(root, folder)

    def drop_branch(self, root: str, branch: str, kept_by: str) -> None:
        ref = f"refs/heads/{branch}"
        if not holder_of(root, branch) and git.is_ancestor(root, ref, kept_by):
            git.lookup(root, "update-ref", "-d", ref)

    def paths(self, root: str, commit: str) -> list[str]:
        return list(entries(root, commit))

    def variant(self, root: str, base: str, files: Mapping[str, bytes]) -> str:
        """Make a commit in which these files have other content. Links and submodules stay as they are."""
        texts = set(files.values())
        blobs = {text: git.text(root, "hash-object", "-w", "--stdin", stdin=text).encode() for text in texts}
        found = ((entry, files[path]) for path, entry in entries(root, base).items() if path in files)
        return self._changed(root, base, [(mode, blobs[text], name) for (mode, _, name), text in found if mode < b"12"])

    def mixture(self, root: str, base: str, commit: str, paths: Sequence[str]) -> str:
        before, after = entries(root, base), entries(root, commit)
        gone = [(b"0", *before[path][1:]) for path in paths if path not in after]
        return self._changed(root, base, gone + [after[path] for path in paths if path in after])

    def diff(self, root: str, base: str, commit: str) -> str:
        patch = git.run(root, "diff-tree", "-r", "-p", "-M", base, commit).stdout
        return patch[:MAX_DIFF_BYTES].decode(errors="replace")

    def _changed(self, root: str, base: str, changes: Iterable[tuple[bytes, bytes, bytes]]) -> str:
        """Make a commit on no branch, without a worktree, for a gate to be tried on."""
        with index_of(root, base, self._scratch) as index:
            listed = b"".join(b"%b %b\t%b\0" % change for change in changes)
            git.run(root, "-c", "core.splitIndex=false", "update-index", "-z", "--index-info", stdin=listed, env=index)
            return scratch_commit(root, git.text(root, "write-tree", env=index), [base])

    def _named(self, name: str) -> Workspace:
        return Workspace(self._folder / name)
