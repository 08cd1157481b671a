"""The `Workspaces` port, on real worktrees under the home."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from remit.adapters.git import program as git
from remit.adapters.git import variants, worktrees
from remit.adapters.git.environments import own_environment
from remit.adapters.git.gates import TAIL_CHARACTERS, TIMEOUT_S
from remit.adapters.git.workspace import Workspace
from remit.adapters.process.supervision import supervise
from remit.domain.gates import Gate
from remit.domain.refusals import Code, Refusal
from remit.service.ports.runners import Stop, Workplace

MAX_DIFF_BYTES = 1024 * 1024


class GitWorkspaces:
    def __init__(self, folder: Path, throwaways: Path, scratch: Path) -> None:
        self._folder = folder.resolve()
        self._throwaways = throwaways
        self._scratch = scratch

    def folder(self, name: str) -> str:
        return self._named(name).root

    def open(self, name: str, root: str, branch: str, start: str, gate: Gate, stop: Stop) -> Workplace:
        workspace = self._named(name)
        workspace.place.mkdir()
        self.branch(root, branch, start)
        worktrees.add_worktree(root, Path(workspace.root), branch)
        environment = own_environment(
            Path(workspace.root), workspace.place / "python", worktrees.checkouts_of(root), gate
        )
        # Compiled files would count as the agent's work, in a repository that does not ignore them.
        variables = environment.variables | {"PYTHONDONTWRITEBYTECODE": "1"}
        if git.lookup(workspace.root, "var", "GIT_COMMITTER_IDENT") is None:
            variables |= variants.identity("Remit runner")
        if gate.setup:
            ended = supervise(environment.shell(gate.setup), workspace.root, variables, TIMEOUT_S, stop=stop)
            if ended.status != 0:
                next_move = "Mend it with `remit brain set --setup CMD`."
                raise Refusal(
                    Code.GATE_UNRUNNABLE, "The set-up failed.", next_move, output_tail=ended.tail(TAIL_CHARACTERS)
                )
        workspace.hand_over(branch)
        return Workplace(workspace.root, variables)

    def start_of(self, name: str) -> str:
        return self._named(name).opened.start

    def commit(self, name: str, author: str, message: str) -> str:
        with worktrees.held((workspace := self._named(name)).place):
            return workspace.commit(author, message)

    def adopt(self, name: str, commit: str, author: str, *, replacing: bool) -> bool:
        with worktrees.held((workspace := self._named(name)).place):
            return workspace.adopt(commit, author, replacing=replacing)

    def close(self, name: str, root: str, author: str) -> str | None:
        workspace = self._named(name)
        tree = Path(workspace.root)
        worktrees.discard_leftovers(self._throwaways)
        with suppress(FileNotFoundError), worktrees.held(workspace.place):
            if workspace.handed_over and tree.exists() and not _kept_on_branch(workspace, author):
                return workspace.root
            workspace.take_back()
            worktrees.remove_worktree(tree)
            worktrees.remove_folder(workspace.place)
        worktrees.forget_worktree(root, tree)
        return None

    @contextmanager
    def reading(self, root: str, commit: str) -> Iterator[Workplace]:
        with worktrees.throwaway(self._throwaways, root, commit) as tree:
            yield Workplace(
                str(tree),
                own_environment(tree, tree.parent / "python", worktrees.checkouts_of(root), Gate("")).variables,
            )

    def branch(self, root: str, branch: str, commit: str) -> None:
        if git.lookup(root, "rev-parse", "-q", "--verify", f"refs/heads/{branch}") is None:
            git.run(root, "update-ref", "-m", "remit: start a branch", f"refs/heads/{branch}", commit, "")

    def drop_branch(self, root: str, branch: str, kept_by: str) -> None:
        ref = f"refs/heads/{branch}"
        free = git.lookup(root, "for-each-ref", "--format=%(worktreepath)", ref) == ""
        if free and git.lookup(root, "merge-base", "--is-ancestor", ref, kept_by) is not None:
            git.lookup(root, "update-ref", "-d", ref)

    def paths(self, root: str, commit: str) -> list[str]:
        return list(variants.entries(root, commit))

    def variant(self, root: str, base: str, files: Mapping[str, bytes]) -> str:
        return variants.with_content(self._scratch, root, base, files)

    def mixture(self, root: str, base: str, commit: str, paths: Sequence[str]) -> str:
        return variants.with_paths_of(self._scratch, root, base, commit, paths)

    def diff(self, root: str, base: str, commit: str) -> str:
        patch = git.run(root, "diff-tree", "-r", "-p", "-M", base, commit).stdout
        return patch[:MAX_DIFF_BYTES].decode(errors="replace")

    def _named(self, name: str) -> Workspace:
        return Workspace(self._folder / name)


def _kept_on_branch(workspace: Workspace, author: str) -> bool:
    """Commit what is left, and say whether the branch holds it all. Where git fails, nothing is known to be safe."""
    try:
        if not Path(workspace.root, ".git").is_file():
            return False
        workspace.commit(author, "Keep what the runner left uncommitted")
        return workspace.all_on_branch()
    except Refusal:
        return False
