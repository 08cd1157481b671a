"""What Remit knows of a repository without starting git is what git would say."""

from remit.adapters.git import program as git
from tests.support.workspaces import add_submodule


def test_the_git_folders_are_the_ones_that_git_names(repo, tmp_path):
    repo.git("clone", "--bare", repo.root, bare := tmp_path / "bare.git")
    places = (repo.root, repo.root / "shop", repo.worktree("work").root, add_submodule(repo, "lib", {"a": ""}).root)
    for place in map(str, (*places, bare)):
        named = repo.git("-C", place, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
        assert [git.git_dir(place), git.common_dir(place)] == named.splitlines()


def test_the_tree_of_a_commit_is_remembered_and_that_of_a_branch_is_not(repo, tmp_path, monkeypatch):
    root, first = str(repo.root), repo.head
    before = git.tree_of(root, "trunk")
    repo.commit("Change", {"new.txt": ""})
    assert git.tree_of(root, "trunk") == repo.git("rev-parse", "trunk^{tree}") != before

    monkeypatch.setenv("GIT_TRACE", str(trace := tmp_path / "trace"))
    assert git.tree_of(root, first) == git.tree_of(root, first) == before
    assert trace.read_text().count("git rev-parse") == 1
