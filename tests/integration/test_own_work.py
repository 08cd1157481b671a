"""A mission's gate proves that mission's work, from wherever it is asked."""

import pytest

from tests.support.plain_shop import repo  # noqa: F401
from tests.support.repository import Repository

WORK = {"notes.txt": "work"}


@pytest.fixture
def tree(remit, repo):
    remit("brain", "set", "--gate", "test ! -e broken")
    return repo.worktree("fix")


@pytest.fixture
def mission(remit, tree):
    return remit.at(tree)("mission", "open", "Mend it")["mission_id"]


def gated(remit, mission):
    candidate = remit("mission", "gate", mission)["candidate"]
    return candidate["branch"], candidate["paths"]


def test_broken_work_is_red_from_the_primary_checkout_whatever_lies_around_there(remit, repo, tree, mission):
    tree.commit("Break", {"broken": ""})
    repo.write({"README.md": "unsaved"})
    assert remit.refused("mission", "gate", mission)["refused"] == "gate_failed"
    tree.write({"broken": None, **WORK})
    assert remit.refused("mission", "gate", mission)["refused"] == "worktree_dirty"
    tree.commit("Mend")
    assert gated(remit, mission) == ("fix", ["notes.txt"])


def test_a_branch_is_gated_with_no_worktree_and_not_the_callers_other_work(remit, repo, tree, mission):
    tree.commit("Work", WORK)
    repo.git("worktree", "remove", tree.root)
    repo.git("tag", "fix")
    (other := repo.worktree("other")).commit("Other", {"other.txt": ""})
    assert gated(remit.at(other), mission) == ("fix", ["notes.txt"])
    repo.git("branch", "-D", "fix")
    assert "is in no checkout" in remit.at(other).refused("mission", "gate", mission)["message"]


def test_a_branch_is_found_in_another_clone(remit, repo, tree, tmp_path):
    repo.git("clone", "-q", repo.root, tmp_path / "clone")
    (clone := Repository(tmp_path / "clone")).git("switch", "-qc", "far")
    mission = remit.at(clone)("mission", "open", "Mend it")["mission_id"]
    clone.commit("Work", WORK)
    assert gated(remit, mission) == ("far", ["notes.txt"])


@pytest.mark.parametrize("move", [("branch", "-m"), ("switch", "-qc")])
def test_a_mission_follows_a_rename_or_a_switch_before_any_work(remit, tree, mission, move):
    tree.git(*move, "better-name")
    tree.commit("Work", WORK)
    assert gated(remit.at(tree), mission) == ("better-name", ["notes.txt"])


def test_no_candidate_is_made_without_work(remit, repo, tree, mission):
    repo.commit("Earlier", WORK)
    on_target = remit("mission", "open", "Mend it too")["mission_id"]
    for each in (mission, on_target):
        assert "holds no work" in remit.refused("mission", "gate", each)["message"]
    tree.commit("Nothing")
    assert "holds no work" in remit.refused("mission", "gate", mission)["message"]


def test_work_that_is_in_the_target_already_still_names_its_files(remit, repo, tree, mission):
    tree.commit("Work", WORK)
    repo.git("merge", "-q", "fix")
    assert gated(remit, mission) == ("fix", ["notes.txt"])
    on_target = remit("mission", "open", "Mend it too")["mission_id"]
    repo.commit("More", {"more.txt": ""})
    assert gated(remit, on_target) == gated(remit, on_target) == (None, ["more.txt"])
