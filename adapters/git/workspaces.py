"""The `Workspaces` port, on real worktrees under the home."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from remit.adapters.git import program as git
from remit.adapters.git import worktrees
from remit.adapters.git.environments import for_agent, own_environment
from remit.adapters.git.gates import TAIL_CHARACTERS, TIMEOUT_S
from remit.adapters.git.snapshots import path_name
from remit.adapters.git.workspace import Workspace, commit_tree, identity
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
        environment = own_environment(Path(workspace.root), root, gate)
        # Compiled files would count as the agent's work, in a repository that does not ignore them.
        variables = for_agent(environment) | {"PYTHONDONTWRITEBYTECODE": "1"}
        if git.lookup(workspace.root, "var", "GIT_COMMITTER_IDENT") is None:
            variables |= identity("Remit runner")
        if environment.setup:
            command, given = (
                environment.shell(environment.setup),
                environment.variables | {"PYTHONDONTWRITEBYTECODE": "1"},
            )
            ended = supervise(command, workspace.root, given, TIMEOUT_S, stop=stop, included=environment.included)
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
        worktrees.discard_leftovers(self._throwaways)
        with suppress(FileNotFoundError), worktrees.held(workspace.place):
            if workspace.note.exists() and Path(workspace.root).exists() and not _kept_on_branch(workspace, author):
                return workspace.root
            workspace.note.unlink(missing_ok=True)  # So that anyone can finish a removal that is cut short.
            worktrees.discard(workspace.place)
        # Until git forgets a worktree whose folder has gone, the branch counts as checked out.
        git.run(root, "worktree", "remove", "--force", "--force", workspace.root, ok=(0, 128))
        return None

    @contextmanager
    def reading(self, root: str, commit: str) -> Iterator[Workplace]:
        with worktrees.throwaway(self._throwaways, root, commit) as tree:
            yield Workplace(str(tree), for_agent(own_environment(tree, root, Gate(""))))

    def branch(self, root: str, branch: str, commit: str) -> None:
        if git.lookup(root, "rev-parse", "-q", "--verify", f"refs/heads/{branch}") is None:
            git.run(root, "update-ref", "-m", "remit: start a branch", f"refs/heads/{branch}", commit, "")

    def drop_branch(self, root: str, branch: str, kept_by: str) -> None:
        ref = f"refs/heads/{branch}"
        free = git.lookup(root, "for-each-ref", "--format=%(worktreepath)", ref) == ""
        if free and git.lookup(root, "merge-base", "--is-ancestor", ref, kept_by) is not None:
            git.lookup(root, "update-ref", "-d", ref)

    def paths(self, root: str, commit: str) -> list[str]:
        return list(_entries(root, commit))

    def variant(self, root: str, base: str, files: Mapping[str, bytes]) -> str:
        """Make a commit in which these files have other content. Links and submodules stay as they are."""
        texts = set(files.values())
        blobs = {text: git.text(root, "hash-object", "-w", "--stdin", stdin=text).encode() for text in texts}
        found = ((entry, files[path]) for path, entry in _entries(root, base).items() if path in files)
        return self._changed(root, base, [(mode, blobs[text], name) for (mode, _, name), text in found if mode < b"12"])

    def mixture(self, root: str, base: str, commit: str, paths: Sequence[str]) -> str:
        before, after = _entries(root, base), _entries(root, commit)
        gone = [(b"0", *before[path][1:]) for path in paths if path not in after]
        return self._changed(root, base, gone + [after[path] for path in paths if path in after])

    def diff(self, root: str, base: str, commit: str) -> str:
        patch = git.run(root, "diff-tree", "-r", "-p", "-M", base, commit).stdout
        return patch[:MAX_DIFF_BYTES].decode(errors="replace")

    def _changed(self, root: str, base: str, changes: Iterable[tuple[bytes, bytes, bytes]]) -> str:
        """Make a commit on no branch, without a worktree, for a gate to be tried on."""
        with TemporaryDirectory(dir=self._scratch) as folder:
            index = {"GIT_INDEX_FILE": f"{folder}/index"}
            git.run(root, "-c", "core.splitIndex=false", "read-tree", "--no-sparse-checkout", base, env=index)
            listed = b"".join(b"%b %b\t%b\0" % change for change in changes)
            git.run(root, "-c", "core.splitIndex=false", "update-index", "-z", "--index-info", stdin=listed, env=index)
            return commit_tree(root, git.text(root, "write-tree", env=index), [base], "Remit", "A variant for the gate")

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


def _entries(root: str, commit: str) -> dict[str, tuple[bytes, bytes, bytes]]:
    """The mode, object and raw name of each path."""
    records = (record.partition(b"\t") for record in git.run(root, "ls-tree", "-r", "-z", commit).stdout.split(b"\0"))
    return {path_name(name): (facts.split()[0], facts.split()[2], name) for facts, _, name in records if name}
