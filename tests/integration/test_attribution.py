"""Whose change is it? Each scenario runs on real git."""

import os

import pytest

from tests.support.repository import Repository
from tests.support.watching import CART, INVOICE, PRICES, certain, watch


@pytest.fixture
def clone(repo, tmp_path):
    """A clone of `repo`, which is its upstream."""
    repo.git("clone", "-q", repo.root, tmp_path / "clone")
    return Repository(tmp_path / "clone")


def test_committed_staged_unstaged_untracked_deleted_and_renamed_work_is_all_found(repo):
    since = watch(repo)
    repo.commit("Work", {CART: "committed\n"})
    repo.write({"staged.py": "1\n"})
    repo.git("add", "staged.py")
    repo.git("mv", INVOICE, "billing/bill.py")
    repo.write({PRICES: "unstaged\n", "new/untracked.py": "2\n", "README.md": None})
    assert certain(since()) == {
        CART: "modified",
        "staged.py": "added",
        PRICES: "modified",
        "new/untracked.py": "added",
        "README.md": "deleted",
        INVOICE: "deleted",
        "billing/bill.py": "added",
    }


def test_what_was_already_dirty_is_not_charged_even_if_the_agent_commits_it(repo):
    repo.write({PRICES: "mine\n", "notes.txt": "mine\n", "README.md": None, INVOICE: "mine\n"})
    since = watch(repo)
    repo.commit("Everything", {CART: "agent\n", INVOICE: "mine, then the agent's\n"})
    assert certain(since()) == {CART: "modified", INVOICE: "modified"}


def test_discarding_the_owners_dirty_work_is_charged(repo):
    repo.write({PRICES: "mine\n", "notes.txt": "mine\n", "README.md": None})
    since = watch(repo)
    repo.git("checkout", "--", ".")
    repo.write({"notes.txt": None})
    assert certain(since()) == {PRICES: "modified", "notes.txt": "deleted", "README.md": "added"}


def test_an_edit_that_was_undone_and_a_touched_file_are_no_change(repo):
    original = (repo.root / CART).read_text()
    since = watch(repo)
    repo.commit("Try", {CART: "attempt\n", "scrap.py": "1\n"})
    repo.write({CART: original, "scrap.py": None})
    os.utime(repo.root / PRICES, (1, 1))
    repo.git("rm", "-q", "--cached", INVOICE)
    charged, found = since()
    assert (charged, found.unlike_packet) == ({}, ())


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_what_a_pull_brings_in_is_drift_and_not_the_agents(repo, clone, how):
    clone.commit("Earlier work", {"earlier.py": "1\n"})
    since = watch(clone)
    clone.commit("Work", {CART: "agent\n"})
    repo.commit("Upstream", {PRICES: "upstream\n", "README.md": None})
    clone.git("pull", "-q", how, "--no-edit")
    assert certain(since()) == {CART: "modified"}
    assert since()[1].unlike_packet == ("README.md", CART, PRICES)


def test_a_pull_with_nothing_to_bring_raises_no_doubt(clone):
    since = watch(clone)
    clone.git("pull", "-q", "--no-rebase")
    assert certain(since()) == {}


def test_amending_an_older_commit_charges_only_the_amendment(repo):
    repo.commit("Mine", {PRICES: "mine\n"})
    since = watch(repo)
    repo.write({CART: "agent\n"})
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert certain(since()) == {CART: "modified"}


def test_switching_to_a_branch_does_not_charge_what_it_holds(repo):
    repo.git("checkout", "-qb", "other")
    repo.commit("Other", {PRICES: "other\n"})
    repo.git("checkout", "-q", "trunk")
    since = watch(repo)
    repo.git("checkout", "-q", "other")
    repo.git("branch", "-m", "renamed")
    repo.commit("Work", {CART: "agent\n"})
    assert certain(since()) == {CART: "modified"}


def test_of_a_conflicted_merge_only_the_resolution_is_charged(repo, clone):
    clone.commit("Earlier", {CART: "ours\n"})
    repo.commit("Upstream", {CART: "theirs\n", PRICES: "upstream\n"})
    since = watch(clone)
    with pytest.raises(AssertionError):
        clone.git("pull", "-q", "--no-rebase")
    charged, found = since()
    assert (charged, len(found.doubts)) == ({CART: "modified"}, 1)
    clone.commit("Merge", {CART: "resolved\n"})
    assert certain(since()) == {CART: "modified"}


@pytest.mark.parametrize("message", [None, "My own words"])
def test_a_squash_merge_is_uncertain(repo, message):
    repo.worktree("other").commit("Other", {PRICES: "other\n"})
    since = watch(repo)
    repo.git("merge", "-q", "--squash", "other")
    if message:
        repo.git("commit", "-qm", message)
    assert "squash" in since()[1].doubts[0]


def test_popping_an_older_stash_is_uncertain(repo):
    repo.write({PRICES: "mine\n"})
    repo.git("stash", "-q")
    since = watch(repo)
    repo.git("stash", "pop", "-q")
    assert "stash" in since()[1].doubts[0]


def test_a_pull_into_a_file_that_was_already_dirty_is_uncertain(repo, clone):
    lines = [f"line {number}\n" for number in range(20)]
    repo.commit("Long", {PRICES: "".join(lines)})
    clone.git("pull", "-q")
    clone.write({PRICES: "".join(["mine\n", *lines])})
    since = watch(clone)
    repo.commit("Upstream", {PRICES: "".join([*lines, "upstream\n"])})
    clone.git("pull", "-q", "--rebase", "--autostash")
    assert "already dirty" in since()[1].doubts[0]


def test_a_worktree_made_later_starts_from_its_own_first_commit(repo, tmp_path):
    older = repo.head
    repo.commit("Newer", {PRICES: "newer\n"})
    repo.write({"notes.txt": "mine\n"})
    since = watch(repo)
    repo.git("worktree", "add", "-qb", "child", repo.root / ".claude/worktrees/child", older)
    child = Repository(repo.root / ".claude/worktrees/child")
    child.commit("Work", {CART: "agent\n"})
    child.write({INVOICE: "agent\n"})
    assert certain(since(child)) == {CART: "modified", INVOICE: "modified"}
    assert certain(since(repo)) == {}


def test_a_bare_repositorys_worktrees_work(repo, tmp_path):
    repo.git("clone", "-q", "--bare", repo.root, tmp_path / "bare.git")
    bare = Repository(tmp_path / "bare.git")
    since = watch(bare.worktree("first"))
    later = bare.worktree("later")
    later.commit("Work", {CART: "agent\n"})
    assert certain(since(later)) == {CART: "modified"}


def test_a_submodule_is_charged_when_its_commit_moves(repo, clone):
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", clone.root, "library")
    since = watch(repo)
    repo.commit("Add the library")
    assert certain(since()) == {}
    Repository(repo.root / "library").commit("Work", {CART: "agent\n"})
    assert certain(since()) == {"library": "modified", f"library/{CART}": "modified"}


def test_an_older_worktree_that_was_not_measured_is_uncertain(repo):
    other = repo.worktree("other")
    other.write({PRICES: "mine\n"})
    since = watch(repo)
    other.write({CART: "agent\n"})
    charged, found = since(other)
    assert charged == {CART: "modified"}
    assert found.doubts


def test_a_repository_that_was_moved_keeps_its_baseline(repo, tmp_path):
    repo.write({PRICES: "mine\n"})
    since = watch(repo)
    repo.commit("Work", {CART: "agent\n"})
    assert certain(since(Repository(repo.root.rename(tmp_path / "moved")))) == {CART: "modified"}


def test_a_commit_cannot_hide_by_wiping_the_reflog(repo):
    since = watch(repo)
    repo.commit("Work", {CART: "agent\n"})
    repo.git("reflog", "expire", "--expire=now", "--all")
    charged, found = since()
    assert charged == {CART: "modified"}
    assert found.doubts


def test_pruning_older_reflog_entries_changes_nothing(repo, clone):
    clone.commit("Earlier", {"earlier.py": "1\n"})
    since = watch(clone)
    clone.git("reflog", "delete", "HEAD@{1}")
    clone.commit("Work", {CART: "agent\n"})
    repo.commit("Upstream", {PRICES: "upstream\n"})
    clone.git("pull", "-q", "--rebase")
    assert certain(since()) == {CART: "modified"}


def test_a_repository_with_no_commit_works(tmp_path):
    repo = Repository.create(tmp_path / "new", {})
    repo.write({"mine.py": "1\n"})
    since = watch(repo)
    repo.write({"first.py": "2\n"})
    assert certain(since()) == {"first.py": "added"}
    repo.commit("First")
    assert certain(since()) == {"first.py": "added"}


def test_line_endings_that_git_converts_are_no_change(repo):
    repo.git("config", "core.autocrlf", "true")
    since = watch(repo)
    (repo.root / CART).write_bytes((repo.root / CART).read_bytes().replace(b"\n", b"\r\n"))
    assert certain(since()) == {}


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_fenced_file_that_git_was_told_not_to_look_at_is_watched(repo, flag):
    repo.git("update-index", flag, INVOICE, CART)
    repo.write({CART: "the owner's own settings\n"})
    since = watch(repo, ["billing", CART])
    repo.write({INVOICE: "changed\n"})
    assert certain(since()) == {INVOICE: "modified"}
