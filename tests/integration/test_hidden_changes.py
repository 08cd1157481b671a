"""Changes that a plain diff of the worktree misses: in nested repositories, off the head, or out of sight."""

import os
import shutil

import pytest

from remit.adapters.git import baselines, guarded
from tests.support.repository import Repository
from tests.support.watching import CART, INVOICE, certain, watch

LOCAL = ("-c", "protocol.file.allow=always")
FILES = {"api.py": "1\n", "keys/site.pem": "1\n", ".gitignore": "*.key\n"}


def nest(repo, how, path="vendor/lib"):
    """Put another repository inside `repo`."""
    source = Repository.create(repo.root.parent / f"source-{os.urandom(4).hex()}", FILES)
    if how == "submodule":
        repo.git(*LOCAL, "submodule", "add", "-q", source.root, path)
    else:
        repo.git("clone", "-q", source.root, path)
    if how != "untracked":
        repo.commit("Nest", {".gitignore": "vendor/\n"} if how == "ignored" else {})
    return Repository(repo.root / path)


@pytest.mark.parametrize("how", ["submodule", "embedded", "untracked", "ignored"])
@pytest.mark.parametrize("fence", ["vendor", "vendor/lib/keys", "*.pem"])
def test_a_fenced_change_inside_a_nested_repository_is_found(repo, how, fence):
    inner = nest(repo, how)
    inner.write({"keys/mine.pem": "the owner's\n"})
    since = watch(repo, [fence])
    assert certain(since()) == {}
    inner.write({"keys/site.pem": "2\n", "keys/new.pem": "1\n"})
    expected = {"vendor/lib/keys/site.pem": "modified", "vendor/lib/keys/new.pem": "added"}
    assert certain(since()) == expected
    inner.commit("Work")
    assert certain(since()) == expected | ({"vendor/lib": "modified"} if how in ("submodule", "embedded") else {})
    shutil.rmtree(inner.root)
    assert certain(since())["vendor/lib/keys/site.pem"] == "deleted"


def test_every_depth_is_read_with_its_ignored_fenced_files(repo):
    outer = nest(repo, "submodule")
    inner = nest(outer, "submodule", "deep")
    since = watch(repo, ["vendor/lib/deep/a.key"])
    inner.write({"api.py": "2\n", "a.key": "1", "b.key": "1"})
    assert certain(since()) == {"vendor/lib/deep/api.py": "modified", "vendor/lib/deep/a.key": "added"}


def test_checking_out_a_submodule_is_no_change_but_writing_in_its_folder_is(repo):
    nest(repo, "submodule")
    since = watch(repo, ["vendor"])
    empty, filled = repo.worktree("empty"), repo.worktree("filled")
    empty.write({"vendor/lib/api.py": "2\n"})
    assert certain(since(empty)) == {"vendor/lib/api.py": "added"}
    filled.git(*LOCAL, "submodule", "update", "-q", "--init")
    assert certain(since(filled)) == {}
    filled.write({"vendor/lib/api.py": "2\n"})
    assert certain(since(filled)) == {"vendor/lib/api.py": "modified"}


def test_moving_a_submodule_changes_the_fenced_files_that_differ(repo):
    inner = nest(repo, "submodule")
    inner.commit("Newer", {"api.py": "2\n", "keys/site.pem": "2\n"})
    repo.commit("Follow")
    since = watch(repo, ["vendor/lib/keys"])
    inner.git("checkout", "-q", "HEAD~")
    assert certain(since()) == {"vendor/lib": "modified", "vendor/lib/keys/site.pem": "touched"}


def test_a_repository_that_the_agent_brings_is_its_change_and_the_owners_is_not(repo):
    nest(repo, "untracked", "owners")
    since = watch(repo, ["*.pem"])
    repo.commit("Everything")
    nest(repo, "untracked")
    Repository.create(repo.root / "begun", {"a.py": "1"})
    added = ("vendor/lib", "vendor/lib/keys/site.pem", "begun", "begun/a.py")
    assert certain(since()) == dict.fromkeys(added, "added")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (("checkout", "-qb", "side"), ("checkout", "-q", "trunk")),
        (("checkout", "-q", "--detach"), ("checkout", "-q", "trunk")),
        (("status",), ("reset", "-q", "--hard", "HEAD~")),
    ],
)
@pytest.mark.parametrize("inside", [False, True])
def test_a_fenced_file_in_a_commit_that_the_head_has_left_is_charged(repo, before, after, inside):
    where, path = (nest(repo, "submodule"), "api.py") if inside else (repo, INVOICE)
    whole = f"vendor/lib/{path}" if inside else path
    since = watch(repo, [whole])
    where.git(*before)
    where.commit("Work", {path: "agent\n"})
    where.git(*after)
    result = since()
    assert (certain(result), result[1].set_aside) == ({whole: "modified"}, (whole,))


def test_unfenced_work_that_is_left_on_another_branch_is_a_doubt(repo):
    since = watch(repo)
    repo.git("checkout", "-qb", "side")
    repo.commit("Work", {CART: "agent\n"})
    repo.git("checkout", "-q", "trunk")
    charged, found = since()
    assert (charged, len(found.doubts), "another branch" in found.doubts[0]) == ({}, 1, True)


def test_the_owners_fenced_work_is_not_charged_when_its_commit_is_rewritten(repo):
    repo.write({INVOICE: "mine\n"})
    since = watch(repo, ["billing"])
    repo.commit("Everything", {CART: "agent\n"})
    repo.git("commit", "-q", "--amend", "-m", "Better words")
    assert certain(since()) == {CART: "modified"}


def test_a_fenced_file_that_was_stashed_here_is_charged_and_one_stashed_elsewhere_is_not(repo):
    other = repo.worktree("other")
    since = watch(repo, ["billing"])
    other.write({"billing/theirs.py": "1"})
    other.git("stash", "-qu")
    repo.write({INVOICE: "agent\n", "billing/new.py": "1"})
    repo.git("stash", "-qu")
    assert since()[0] == {INVOICE: "modified", "billing/new.py": "added"}


@pytest.mark.parametrize("how", ["wiped", "never kept"])
def test_without_a_reflog_there_is_a_doubt(repo, how):
    if how == "never kept":
        repo.git("config", "core.logAllRefUpdates", "false")
        shutil.rmtree(repo.root / ".git/logs")
    since = watch(repo, ["billing"])
    repo.commit("Work", {INVOICE: "agent\n"})
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.git("reflog", "expire", "--expire=now", "--all")
    assert "reflog is missing" in " ".join(since()[1].doubts)


def test_a_folder_that_cannot_be_read_is_a_doubt(repo):
    since = watch(repo)
    os.chdir(repo.root)
    for _ in range(18):  # Its path is longer than the system takes, which stops even the superuser.
        os.mkdir("d" * 250)
        os.chdir("d" * 250)
    os.chdir(repo.root)
    assert "could not be read" in " ".join(since()[1].doubts)


def test_a_broken_nested_repository_and_each_limit_is_a_doubt(repo, monkeypatch):
    monkeypatch.setattr(baselines, "MAX_NESTED_REPOSITORIES", 1)
    monkeypatch.setattr(guarded, "MAX_FILES_SEARCHED", 1)
    nest(repo, "untracked", "first")
    fenced = nest(repo, "untracked", "second")
    repo.write({".gitignore": "data/\nother/\n", "data/x/a": "1", "data/x/b": "1", "other/a": "1", "other/b": "1"})
    since = watch(repo, ["second"])
    fenced.write({"api.py": "2\n"})
    charged, found = since()
    assert (charged, found.doubts[0].endswith("looked into: first.")) == ({"second/api.py": "modified"}, True)
    assert watch(repo, ["*.pem"])()[1].doubts[0].endswith("does not name them: data, other.")
    (fenced.root / ".git/index").write_text("damaged")
    charged, found = since()
    assert (charged, any(doubt.endswith("not seen: second.") for doubt in found.doubts)) == ({}, True)


def test_many_ignored_files_under_a_glob_are_still_named(repo):
    repo.commit("Ignore", {".gitignore": "certs/\n"})
    repo.write({f"certs/{number}.pem": "1" for number in range(210)})
    since = watch(repo, ["*.pem"])
    repo.write({"certs/7.pem": "2"})
    assert certain(since()) == {"certs/7.pem": "modified"}
