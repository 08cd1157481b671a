"""A commit's own work, in a clone whose target has an upstream."""

import pytest

from remit.adapters.git.repositories import GitRepositories
from tests.support.upstream import colleague  # noqa: F401

git = GitRepositories()


def own_paths(work):
    root = str(work.root)
    return git.changed_paths(root, git.fork_point(root, "trunk", work.head), work.head)


def test_the_newer_tip_is_the_fetched_one_only_while_the_target_has_nothing_of_its_own(repo, colleague):
    def tips():
        found = git.target_tips(str(repo.root), "trunk")
        return found.newest, found.ahead, found.behind

    start, theirs = repo.head, colleague.commit("Theirs", {"theirs.txt": ""})
    assert tips() == (start, 0, 0)
    repo.git("fetch", "-q")
    assert tips() == (theirs, 0, 1)
    mine = repo.commit("Mine")
    assert tips() == (mine, 1, 1)


def test_the_tracked_branch_outranks_the_twin_in_origin(repo, colleague):
    repo.git("remote", "add", "company", colleague.root)
    theirs = colleague.commit("Theirs")
    repo.git("fetch", "-q", "company")
    repo.git("branch", "-u", "company/trunk")
    found = git.target_tips(str(repo.root), "trunk")
    assert (found.upstream, found.newest) == ("company/trunk", theirs)


@pytest.mark.parametrize("unpushed", [False, True])
@pytest.mark.parametrize("catch_up", ["rebase", "merge"])
def test_neither_a_colleagues_commits_nor_the_owners_are_a_branchs_own(repo, colleague, catch_up, unpushed):
    if unpushed:
        repo.commit("Mine", {"mine.txt": "mine\n"})
    work = repo.worktree("work")
    work.commit("Work", {"work.txt": "work\n"})
    colleague.commit("Theirs", {"theirs.txt": "theirs\n"})
    repo.git("fetch", "-q")
    assert own_paths(work) == ["work.txt"]
    work.git(catch_up, "origin/trunk")
    assert own_paths(work) == ["work.txt"]
