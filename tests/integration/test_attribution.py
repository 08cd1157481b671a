"""Whose change is it? Each scenario runs on real git."""

import os
import shutil
import time

import pytest

from remit.adapters.git.changes import GitChanges
from remit.adapters.git.places import GitPlaces
from tests.support.repository import Repository

CART, PRICES, INVOICE = "shop/cart.py", "shop/prices.py", "billing/invoice.py"


@pytest.fixture
def watch(tmp_path):
    """Takes a baseline, and gives a function that tells what has happened since."""
    changes, places = GitChanges(tmp_path / "scratch"), GitPlaces("local")

    def start(repo, fences=()):
        time.sleep(0.02)  # Files are dated by a coarse clock.
        baseline = changes.baseline(places.locate(repo.root), fences)
        time.sleep(0.02)

        def since(where=repo):
            found = changes.since(places.locate(where.root), baseline, fences, baseline.snapshot)
            return {change.path: change.status for change in found.changes}, found

        return since

    return start


def certain(result):
    charged, found = result
    assert found.doubts == ()
    return charged


@pytest.fixture
def clone(repo, tmp_path):
    """A clone of `repo`, which is its upstream."""
    repo.git("clone", "-q", repo.root, tmp_path / "clone")
    return Repository(tmp_path / "clone")


def test_committed_staged_unstaged_untracked_deleted_and_renamed_work_is_all_found(repo, watch):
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


def test_what_was_already_dirty_is_not_charged_even_if_the_agent_commits_it(repo, watch):
    repo.write({PRICES: "mine\n", "notes.txt": "mine\n", "README.md": None, INVOICE: "mine\n"})
    since = watch(repo)
    repo.commit("Everything", {CART: "agent\n", INVOICE: "mine, then the agent's\n"})
    assert certain(since()) == {CART: "modified", INVOICE: "modified"}


def test_discarding_the_owners_dirty_work_is_charged(repo, watch):
    repo.write({PRICES: "mine\n", "notes.txt": "mine\n", "README.md": None})
    since = watch(repo)
    repo.git("checkout", "--", ".")
    repo.write({"notes.txt": None})
    assert certain(since()) == {PRICES: "modified", "notes.txt": "deleted", "README.md": "added"}


def test_an_edit_that_was_undone_and_a_touched_file_are_no_change(repo, watch):
    original = (repo.root / CART).read_text()
    since = watch(repo)
    repo.commit("Try", {CART: "attempt\n", "scrap.py": "1\n"})
    repo.write({CART: original, "scrap.py": None})
    os.utime(repo.root / PRICES, (1, 1))
    repo.git("rm", "-q", "--cached", INVOICE)
    charged, found = since()
    assert (charged, found.unlike_packet) == ({}, ())


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_what_a_pull_brings_in_is_drift_and_not_the_agents(repo, clone, watch, how):
    clone.commit("Earlier work", {"earlier.py": "1\n"})
    since = watch(clone)
    clone.commit("Work", {CART: "agent\n"})
    repo.commit("Upstream", {PRICES: "upstream\n", "README.md": None})
    clone.git("pull", "-q", how, "--no-edit")
    assert certain(since()) == {CART: "modified"}
    assert since()[1].unlike_packet == ("README.md", CART, PRICES)


def test_a_pull_with_nothing_to_bring_raises_no_doubt(clone, watch):
    since = watch(clone)
    clone.git("pull", "-q", "--no-rebase")
    assert certain(since()) == {}


def test_amending_an_older_commit_charges_only_the_amendment(repo, watch):
    repo.commit("Mine", {PRICES: "mine\n"})
    since = watch(repo)
    repo.write({CART: "agent\n"})
    repo.git("commit", "-qa", "--amend", "--no-edit")
    assert certain(since()) == {CART: "modified"}


def test_switching_to_a_branch_does_not_charge_what_it_holds(repo, watch):
    repo.git("checkout", "-qb", "other")
    repo.commit("Other", {PRICES: "other\n"})
    repo.git("checkout", "-q", "trunk")
    since = watch(repo)
    repo.git("checkout", "-q", "other")
    repo.git("branch", "-m", "renamed")
    repo.commit("Work", {CART: "agent\n"})
    assert certain(since()) == {CART: "modified"}


def test_of_a_conflicted_merge_only_the_resolution_is_charged(repo, clone, watch):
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
def test_a_squash_merge_is_uncertain(repo, watch, message):
    repo.worktree("other").commit("Other", {PRICES: "other\n"})
    since = watch(repo)
    repo.git("merge", "-q", "--squash", "other")
    if message:
        repo.git("commit", "-qm", message)
    assert "squash" in since()[1].doubts[0]


def test_popping_an_older_stash_is_uncertain(repo, watch):
    repo.write({PRICES: "mine\n"})
    repo.git("stash", "-q")
    since = watch(repo)
    repo.git("stash", "pop", "-q")
    assert "stash" in since()[1].doubts[0]


def test_a_pull_into_a_file_that_was_already_dirty_is_uncertain(repo, clone, watch):
    lines = [f"line {number}\n" for number in range(20)]
    repo.commit("Long", {PRICES: "".join(lines)})
    clone.git("pull", "-q")
    clone.write({PRICES: "".join(["mine\n", *lines])})
    since = watch(clone)
    repo.commit("Upstream", {PRICES: "".join([*lines, "upstream\n"])})
    clone.git("pull", "-q", "--rebase", "--autostash")
    assert "already dirty" in since()[1].doubts[0]


def test_a_worktree_made_later_starts_from_its_own_first_commit(repo, watch, tmp_path):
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


def test_an_older_worktree_that_was_not_measured_is_uncertain(repo, watch):
    other = repo.worktree("other")
    other.write({PRICES: "mine\n"})
    since = watch(repo)
    other.write({CART: "agent\n"})
    charged, found = since(other)
    assert charged == {CART: "modified"}
    assert found.doubts


def test_a_repository_that_was_moved_keeps_its_baseline(repo, watch, tmp_path):
    repo.write({PRICES: "mine\n"})
    since = watch(repo)
    repo.commit("Work", {CART: "agent\n"})
    assert certain(since(Repository(repo.root.rename(tmp_path / "moved")))) == {CART: "modified"}


def test_a_commit_cannot_hide_by_wiping_the_reflog(repo, watch):
    since = watch(repo)
    repo.commit("Work", {CART: "agent\n"})
    repo.git("reflog", "expire", "--expire=now", "--all")
    charged, found = since()
    assert charged == {CART: "modified"}
    assert found.doubts


def test_pruning_older_reflog_entries_changes_nothing(repo, clone, watch):
    clone.commit("Earlier", {"earlier.py": "1\n"})
    since = watch(clone)
    clone.git("reflog", "delete", "HEAD@{1}")
    clone.commit("Work", {CART: "agent\n"})
    repo.commit("Upstream", {PRICES: "upstream\n"})
    clone.git("pull", "-q", "--rebase")
    assert certain(since()) == {CART: "modified"}


def test_a_repository_with_no_commit_works(tmp_path, watch):
    repo = Repository.create(tmp_path / "new", {})
    repo.write({"mine.py": "1\n"})
    since = watch(repo)
    repo.write({"first.py": "2\n"})
    assert certain(since()) == {"first.py": "added"}
    repo.commit("First")
    assert certain(since()) == {"first.py": "added"}


def test_names_with_spaces_line_breaks_and_any_script_work(repo, watch):
    names = ["with space.py", "数据/größe.py", 'quo"te\nbreak.py', "-dash", ":(top)x"]
    stray = os.path.join(os.fsencode(repo.root), b"latin\xe9.txt")
    with open(stray, "w") as file:
        file.write("mine")
    since = watch(repo)
    repo.write(dict.fromkeys(names, "1\n"))
    assert certain(since()) == dict.fromkeys(names, "added")
    repo.commit("All")
    assert certain(since()) == dict.fromkeys(names, "added")


def test_a_symlink_is_its_target_name_and_a_mode_is_a_change(repo, watch, tmp_path):
    (tmp_path / "outside").write_text("1")
    (repo.root / "link").symlink_to(tmp_path / "outside")
    since = watch(repo)
    (tmp_path / "outside").write_text("2")
    (repo.root / "dangling").symlink_to("nowhere")
    (repo.root / CART).chmod(0o755)
    assert certain(since()) == {"dangling": "added", CART: "modified"}


def test_a_fenced_file_is_watched_though_git_ignores_it(repo, watch):
    repo.commit("Ignore", {".gitignore": "__pycache__/\n.env\n*.key\nvault/\n"})
    repo.write({".env": "A=1\n", "vault/a": "1", "billing/old.key": "1", "other.key": "1"})
    since = watch(repo, fences=(".env", "vault", "billing"))
    assert certain(since()) == {}
    repo.write({".env": "A=2\n", "vault/b": "2", "billing/old.key": None, "other.key": "2"})
    assert certain(since()) == {".env": "modified", "vault/b": "added", "billing/old.key": "deleted"}


def test_a_glob_reaches_into_an_ignored_folder_but_not_into_another_worktree(repo, watch):
    repo.commit("Ignore", {".gitignore": "certs/\n.claude/\n", "public.pem": "1"})
    since = watch(repo, fences=("*.pem",))
    repo.git("worktree", "add", "-qb", "child", repo.root / ".claude/worktrees/child")
    repo.write({"certs/site.pem": "1", "certs/notes.txt": "1"})
    assert certain(since()) == {"certs/site.pem": "added"}


def test_running_the_tests_of_a_fenced_folder_is_no_breach(repo, watch):
    since = watch(repo, fences=("tests", "shop/**"))
    repo.write({"tests/__pycache__/test_cart.pyc": "1", "shop/__pycache__/cart.pyc": "1"})
    assert certain(since()) == {}


def test_a_large_ignored_folder_is_watched_as_a_whole(repo, watch):
    repo.commit("Ignore", {".gitignore": "node_modules/\n"})
    repo.write({f"node_modules/p{number}/index.js": "1" for number in range(210)})
    since = watch(repo, fences=("node_modules",))
    assert certain(since()) == {}
    repo.write({"node_modules/p7/index.js": "22"})
    assert certain(since()) == {"node_modules": "modified"}


def test_files_that_a_changed_ignore_rule_uncovers_are_not_charged(repo, watch):
    repo.write({".env": "A=1\n", "shop/__pycache__/cart.pyc": "1"})
    since = watch(repo, fences=(".env",))
    repo.write({".gitignore": ""})
    assert certain(since()) == {".gitignore": "modified"}


def test_line_ending_conversion_does_not_make_the_owners_file_the_agents(repo, watch):
    repo.git("config", "core.autocrlf", "true")
    (repo.root / PRICES).write_bytes(b"mine\r\n")
    since = watch(repo)
    repo.commit("Work", {CART: "agent\n"})
    assert certain(since()) == {CART: "modified"}


def test_reading_writes_nothing_to_the_repository_and_ignores_a_hooks_environment(repo, clone, watch, monkeypatch):
    def state():
        return {file: file.read_bytes() for file in (repo.root / ".git").rglob("*") if file.is_file()}

    repo.git("update-index", "--split-index")
    os.utime(repo.root / PRICES, (1, 1))
    before = state()
    monkeypatch.setenv("GIT_DIR", str(clone.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(clone.root / ".git/index"))
    since = watch(repo)
    repo.write({CART: "agent\n"})
    assert certain(since()) == {CART: "modified"}
    assert state() == before


def test_a_damaged_or_deleted_copy_of_the_index_is_made_anew(repo, watch, tmp_path):
    since = watch(repo)
    repo.write({CART: "agent\n"})
    for copy in (tmp_path / "scratch/indexes").iterdir():
        copy.write_bytes(b"not an index, by any means, at all")
    assert certain(since()) == {CART: "modified"}
    shutil.rmtree(tmp_path / "scratch")
    assert certain(since()) == {CART: "modified"}
