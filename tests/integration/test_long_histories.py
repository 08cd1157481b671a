"""What Remit leaves unread in a long log or a long history, to be quick, and that its answers stay right."""

import json
from contextlib import closing

import pytest

from remit.adapters.bootstrap import Remit
from remit.adapters.git.blames import GitBlames
from remit.adapters.git.merged_work import MergedWorkCache
from remit.adapters.git.message_search import on_any_branch
from remit.adapters.git.places import GitPlaces
from remit.adapters.install import checks
from remit.domain.callers import Caller
from remit.domain.landing.upstream import TargetTips
from tests.support.chains import beats


@pytest.fixture
def search(tmp_path):
    return lambda root: sorted(on_any_branch(str(root), f"{root}/.git", "Mark: ", tmp_path / "kept/search").values())


def mark(repo, name):
    repo.git("commit", "--allow-empty", "-m", f"Work\n\nSome prose.\nMark: {name}")


def test_a_search_of_messages_follows_what_the_branches_gain_and_lose(repo, search):
    assert search(repo.root) == []
    mark(repo, "kept")
    mark(repo, "dropped")
    assert search(repo.root) == search(repo.root) == ["Mark: dropped", "Mark: kept"]

    repo.git("reset", "--hard", "HEAD^")
    mark(repo.worktree("side"), "aside")
    assert search(repo.root) == ["Mark: aside", "Mark: kept"]


def test_a_search_of_messages_starts_again_once_its_last_tip_is_pruned(repo, search):
    mark(repo, "kept")
    mark(repo, "pruned")
    search(repo.root)
    repo.git("reset", "--hard", "HEAD^")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("prune")
    assert search(repo.root) == ["Mark: kept"]


def test_a_search_of_messages_sees_what_a_shallow_clone_fetches_later(repo, search, tmp_path):
    mark(repo, "deep")
    mark(repo, "top")
    repo.git("clone", "--depth=1", f"file://{repo.root}", clone := tmp_path / "shallow")
    assert search(clone) == ["Mark: top"]
    repo.git("-C", clone, "fetch", "--unshallow")
    assert search(clone) == ["Mark: deep", "Mark: top"]


@pytest.mark.parametrize(("from_the_end", "status"), [(None, "ok"), (2, "fail"), (3, "ok")])
def test_doctor_checks_the_end_of_a_long_log_and_says_so(remit, repo, monkeypatch, from_the_end, status):
    monkeypatch.setattr(checks, "MAX_EVENTS_VERIFIED", 3)
    with closing(Remit()) as app:
        beats(app, *"abcdef")
        if from_the_end:
            with app.location.database().writing() as session:
                last = "(SELECT max(rowid) FROM remit_events)"
                session.execute(f"UPDATE remit_events SET originator_id = 'x' WHERE rowid = {last} - {from_the_end}")
            assert json.loads(remit.run("--json", "log", "verify").stdout)["refused"] == "chain_broken"

    [log] = (each for each in checks.diagnose(Caller(str(repo.root))).checks if each.name == "log")

    assert log.status == status
    assert ("over the last 3" in log.detail and "remit log verify" in log.next_move) == (status == "ok")


def test_work_is_not_merged_while_the_target_keeps_a_file_that_it_took_back(repo, tmp_path):
    base, work = repo.head, repo.worktree("work")
    work.commit("Add two", {"kept.txt": "1\n", "draft.txt": "1\n"})
    repo.git("merge", "work")
    work.git("rm", "draft.txt")
    work.git("commit", "-m", "Drop the draft")

    def holder():
        cache = MergedWorkCache(str(repo.root), clone := f"{repo.root}/.git", tmp_path / "merged")
        return cache.holder(TargetTips("trunk", repo.head), work.head, base, clone)

    assert holder() is None
    repo.git("merge", "work")
    assert holder() == "trunk"


def test_renames_are_followed_only_as_far_back_as_the_log_could_know_them(repo, monkeypatch):
    repo.git("switch", "--orphan", "old")
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2019-01-01T00:00:00Z")
    repo.commit("Start", {"first.txt": "words\n"})
    for old, new, day in (("first", "second", "2019-02"), ("second", "third", "2020-05"), ("third", "last", "2021-01")):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{day}-01T00:00:00Z")
        repo.git("mv", f"{old}.txt", f"{new}.txt")
        repo.commit("Rename")
    checkout = GitPlaces("").locate(str(repo.root))
    assert GitBlames().former_paths(checkout, "last.txt", "2020-06-01T00:00:00.000Z") == ["third.txt", "second.txt"]


def test_a_rename_on_a_merged_branch_is_followed_whatever_git_is_set_to_follow(repo):
    repo.git("config", "log.follow", "true")
    repo.commit("Add", {"old.txt": "words\n", "kept.txt": "others\n"})
    repo.git("switch", "-c", "side")
    repo.git("mv", "old.txt", "new.txt")
    repo.commit("Rename")
    repo.git("switch", "-")
    repo.git("merge", "--no-ff", "-m", "Merge", "side")
    repo.commit("Edit", {"new.txt": "words\nmore\n"})
    checkout, since = GitPlaces("").locate(str(repo.root)), "2020-01-01T00:00:00.000Z"
    assert [GitBlames().former_paths(checkout, name, since) for name in ("new.txt", "kept.txt")] == [["old.txt"], []]
