"""Remit reads which worktree has a branch from git's files, and must agree with git."""

import shutil

from remit.adapters.git.places import worktrees_by_branch


def test_each_branch_is_found_where_git_says_that_it_is_checked_out(repo, tmp_path):
    for branch, folder in {"a/b": "with space", "é": "é", "moved": "old", "deleted": "deleted"}.items():
        repo.git("worktree", "add", "-b", branch, str(tmp_path / folder))
    repo.git("worktree", "move", str(tmp_path / "old"), str(tmp_path / "new"))
    repo.git("worktree", "add", "--detach", str(tmp_path / "detached"))
    repo.git("branch", "nowhere")
    shutil.rmtree(tmp_path / "deleted")
    (repo.root / ".git/worktrees/half-made").mkdir()
    (repo.root / ".git/worktrees/.DS_Store").touch()

    found = worktrees_by_branch(str(repo.root), str(repo.root / ".git"))

    listed = repo.git("for-each-ref", "--format=%(worktreepath):%(refname:short)", "refs/heads").splitlines()
    expected = {branch: folder or None for folder, branch in (line.split(":") for line in listed)}
    assert {branch: found.get(branch) for branch in expected} == expected
    assert (len(expected), expected["nowhere"]) == (6, None)


def test_a_bare_repositorys_default_branch_is_in_the_worktree_that_has_it(repo, tmp_path):
    repo.git("clone", "--bare", str(repo.root), str(common := tmp_path / "project/.git"))
    repo.git("-C", str(common), "worktree", "add", str(tree := tmp_path / "project/trunk"), "trunk")
    assert worktrees_by_branch(str(common.parent), str(common)) == {"trunk": str(tree)}
