"""A runner's worktree, in which a test plays the agent with a shell."""

import subprocess

import pytest

from remit.domain.gates import Gate
from tests.support.repository import Repository
from tests.support.upstream import add_origin

NOTES = {"README.md": "# Notes\n", "notes.md": "one\n", "other.txt": "one\n", ".gitignore": "lib/\n*.log\n"}


class Agent:
    def __init__(self, app, repo, setup=None):
        self.workspaces, self.repo = app.workspaces, repo
        self.place = app.workspaces.open("one", str(repo.root), "remit/one", repo.head, Gate("", setup), lambda: False)

    def runs(self, script):
        """`$PRIMARY` is the owner's checkout."""
        variables = self.place.variables | {"PRIMARY": str(self.repo.root)}
        subprocess.run(["sh", "-c", script], cwd=self.place.folder, env=variables, capture_output=True)
        return self

    def commit(self):
        return self.workspaces.commit("one", "fixer", "Work")

    def close(self):
        return self.workspaces.close("one", str(self.repo.root), "fixer", "trunk")

    def changed(self):
        return self.repo.git("diff", "--name-only", "trunk...remit/one").splitlines()


@pytest.fixture
def repo(tmp_path):
    return Repository.copied(tmp_path / "shop", NOTES)


def paths_by_kind(warnings):
    return {each.kind: list(each.paths) for each in warnings}


def add_submodule(repo, path, files):
    source = Repository.create(repo.root.parent / f"source-{path.replace('/', '-')}", files)
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", source.root, path)
    repo.commit(f"Add {path}")
    return Repository(repo.root / path)


def advance_upstream(repo, files):
    """Give the repository an `origin` that a colleague has committed to, and fetch it. The colleague's is returned."""
    colleague = add_origin(repo)
    colleague.commit("By a colleague", files)
    repo.git("fetch", "-q", "--no-recurse-submodules")
    return colleague


def install_hook(repo, path, script):
    repo.write({path: script})
    (repo.root / path).chmod(0o755)
