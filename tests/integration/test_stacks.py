"""A mission that comes after another is measured by its own change."""

import pytest

from remit.domain.stamps import Stamp, StampOrigin
from remit.service.owner.erasure import erase, preview
from tests.support.owner import Owner
from tests.support.plain_shop import repo  # noqa: F401


@pytest.fixture(autouse=True)
def gate(remit):
    remit("brain", "set", "--gate", "true")


def by_hand(remit, repo, name, *after):
    """Do a mission on a branch that has merged its predecessors', and give the mission with its candidate."""
    tree = repo.worktree(name)
    for each in after:
        tree.git("merge", "-q", "--no-edit", each["candidate"]["commit"])
    flags = [word for each in after for word in ("--after", each["mission_id"])]
    mission_id = remit.at(tree)("mission", "open", name, *flags)["mission_id"]
    tree.commit(name, {f"{name}.txt": name})
    return remit("mission", "gate", mission_id)


def test_a_stacked_candidate_holds_only_its_own_change(remit, repo):
    model = by_hand(remit, repo, "model")
    left, right = by_hand(remit, repo, "left", model), by_hand(remit, repo, "right", model)
    top = by_hand(remit, repo, "top", left, right)["candidate"]
    assert (left["candidate"]["paths"], left["candidate"]["base"]) == (["left.txt"], model["candidate"]["commit"])
    assert top["paths"] == ["top.txt"]
    assert [each["mission_id"] for each in top["stacked_on"]] == [left["mission_id"], right["mission_id"]]


def test_a_brief_is_kept_masked_and_makes_a_mission_of_its_own(remit, repo, tmp_path):
    here = remit.at(repo.worktree("feature"))
    first = here("mission", "open", "First")["mission_id"]
    (tmp_path / "brief.md").write_bytes(b"\xef\xbb\xbfUse it.\r\npassword=hunter2hunter2\r\n")
    second = here("mission", "open", "Second", "--task", tmp_path / "brief.md", "--after", first[4:10])["mission_id"]
    shown = remit("mission", "show", second)
    assert (shown["after"], shown["branch"]) == ([first], None)
    assert shown["brief"].startswith("Use it.\npassword=")
    assert "hunter2" not in shown["brief"]
    assert here.refused("mission", "open", "Third", "--after", "msn_nothing")["refused"] == "unknown_mission"


def test_a_rejected_predecessors_commits_count_as_the_change_of_whoever_carries_them(app, remit, repo):
    model = by_hand(remit, repo, "model")
    Owner(app).reject(model["mission_id"])
    assert by_hand(remit, repo, "view", model)["candidate"]["paths"] == ["model.txt", "view.txt"]


def test_a_brief_can_be_erased_from_a_plan(app, remit):
    plan = 'title = "Cards"\n[[task]]\nkey = "a"\ntitle = "Add"\nbrief = "Ask Zebulon Quartz"\n'
    remit("plan", "add", "-", stdin=plan)
    shown = preview(app, "Zebulon Quartz")
    erase(app, "Zebulon Quartz", shown.subject, Stamp(StampOrigin.UI, shown.seen))
    assert "Zebulon" not in remit.text("log", "export") + remit.text("plan", "show")
