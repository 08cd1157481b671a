"""A parent agent has merged the branch of its sub-agent, whose mission a hook opened and nobody gated."""

import pytest

from tests.support.claude import Claude
from tests.support.hall import Visitor
from tests.support.owner import offer
from tests.support.plain_shop import repo  # noqa: F401


@pytest.fixture
def helper(remit, repo):
    """The sub-agent's mission and worktree, with one commit."""
    remit("brain", "set", "--gate", "true", "--target", "trunk", "--squash")
    work = repo.worktree("agent-a1")
    Claude(work.root).edit("README.md")
    work.commit("Help", {"README.md": "helped\n"})
    (mission,) = remit("board")["missions"]
    return mission["mission_id"], work


def test_one_signature_lands_the_parent_and_ends_the_mission_that_it_carries(helper, app, remit, repo):
    carried, work = helper
    parent, _ = offer(remit, repo, "parent", {"README.md": "helped, and then edited\n"}, on=["agent-a1"])
    sibling, _ = offer(remit, repo, "sibling", {"sibling": ""}, on=["agent-a1"])
    repo.git("worktree", "remove", work.root)
    repo.git("branch", "-D", "agent-a1")
    remit("board")
    hall = Visitor(app)
    hall.add_passkey()
    page = hall.open("/")
    assert "Carries the work of Help" in page.text

    hall.submit(page.form("Land", parent))

    shown = remit("mission", "show", carried)
    assert (shown["state"], shown["receipt"]["ungated"], shown["receipt"]["landed_with"]) == ("landed", True, parent)
    hall.press("/", "Land", sibling)  # The squash of what it carries is no conflict.
    assert ((repo.root / "sibling").exists(), (repo.root / "README.md").read_text()) == (
        True,
        "helped, and then edited\n",
    )
    remit("log", "verify")


def test_the_subject_is_of_the_parents_own_commits(helper, app, remit, repo):
    work = repo.worktree("worktree-2265b1")
    (parent := Claude(work.root, "two")).send("UserPromptSubmit", prompt="A private prompt")
    work.git("merge", "--no-ff", "--no-edit", "agent-a1")
    parent.edit("own")
    work.commit("Do the whole")
    (own,) = (each["mission_id"] for each in remit("board")["missions"] if each["mission_id"] != helper[0])
    remit.at(work)("mission", "gate", own)
    Visitor(app).press("/", "Land")
    assert repo.git("log", "-1", "--format=%s") == "Do the whole"


@pytest.mark.parametrize("commits", [True, False])
def test_a_carried_mission_that_has_gone_on_stays_open(helper, app, remit, repo, commits):
    carried, work = helper
    parent, _ = offer(remit, repo, "parent", {"README.md": "helped, and then edited\n"}, on=["agent-a1"])
    form = (hall := Visitor(app)).open("/").form("Land", parent)
    work.write({"more": "more\n"})
    if commits:
        work.commit("More")

    hall.submit(form)

    assert [remit("mission", "show", name)["phase"] for name in (parent, carried)] == ["landed", "executing"]
