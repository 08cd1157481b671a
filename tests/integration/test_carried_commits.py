"""Which missions' commits a candidate carries, in stacks that were made with git alone."""

import pytest

from remit.projections.board import Board
from remit.service.queries.candidate_standing import Standings
from tests.support.claude import Claude
from tests.support.hall import Visitor
from tests.support.owner import Owner, offer
from tests.support.plain_shop import repo  # noqa: F401


@pytest.fixture
def owner(app, remit):
    remit("brain", "set", "--gate", "true", "--target", "trunk", "--squash")
    return Owner(app)


def carried(app, mission_id):
    with app.log.read() as view:
        found = Standings(app).carried(view, view.of(Board)[mission_id])
    return [(each.mission.mission_id, each.footing) for each in found]


def rebase_on_a_moved_target(repo, work):
    repo.commit("Move on", {"moved": ""})
    work.git("rebase", "trunk")


def test_a_predecessor_is_followed_through_a_send_back_an_amend_and_a_rejection(owner, app, remit, repo):
    low, work = offer(remit, repo, "low", {"low": "1\n"})
    high, _ = offer(remit, repo, "high", {"high": "1\n"}, on=["low"])
    assert (carried(app, low), carried(app, high)) == ([], [(low, "waiting")])

    owner.send_back(low, "More.")
    assert carried(app, high) == [(low, "unfinished")]

    work.commit("More", {"low": "2\n"})
    remit.at(work)("mission", "gate", low)
    assert carried(app, high) == [(low, "waiting")]

    work.git("reset", "--hard", "trunk")
    work.commit("Another way", {"low": "3\n"})
    remit.at(work)("mission", "gate", low)
    assert carried(app, high) == [(low, "replaced")]

    owner.reject(low)
    assert carried(app, high) == [(low, "failed")]


def test_a_branch_cut_from_ungated_work_carries_it_and_not_the_other_way_round(owner, app, remit, repo):
    work = repo.worktree("low")
    work.commit("First", {"low": "1\n"})
    low = remit.at(work)("mission", "open", "Low")["mission_id"]
    high, _ = offer(remit, repo, "high", {"high": "1\n"}, on=["low"])
    assert carried(app, high) == [(low, "unfinished")]

    work.commit("Second", {"low": "2\n"})
    remit.at(work)("mission", "gate", low)
    assert (carried(app, low), carried(app, high)) == ([], [(low, "waiting")])

    owner.land(low)
    assert carried(app, high) == [(low, "arrived")]


def test_a_commit_that_a_rebase_left_at_a_tip_is_that_branchs(owner, app, remit, repo):
    low, work = offer(remit, repo, "low", {"low": "1\n"})
    rebase_on_a_moved_target(repo, work)
    high, _ = offer(remit, repo, "high", {"high": "1\n"}, on=["low"])
    assert carried(app, high) == [(low, "waiting")]


def test_a_branch_cut_from_the_middle_of_rebased_work_carries_it(owner, app, remit, repo):
    low, work = offer(remit, repo, "low", {"low": "1\n"})
    work.commit("Second", {"low": "2\n"})
    rebase_on_a_moved_target(repo, work)
    remit.at(work)("mission", "gate", low)
    high, _ = offer(remit, repo, "high", {"high": "1\n"}, on=["low^"])
    assert carried(app, high) == [(low, "waiting")]


def test_a_dependant_that_was_rebased_by_itself_still_carries_the_work_beneath(owner, app, remit, repo):
    low, _ = offer(remit, repo, "low", {"low": "1\n"})
    high, work = offer(remit, repo, "high", {"high": "1\n"}, on=["low"])
    rebase_on_a_moved_target(repo, work)
    remit.at(work)("mission", "gate", high)
    assert (carried(app, low), carried(app, high)) == ([], [(low, "waiting")])

    owner.land(low)
    assert carried(app, high) == [(low, "arrived")]


def test_rebased_work_lands_under_its_first_own_subject(owner, remit, repo):
    repo.worktree("low").commit("Beneath", {"low": "1\n"})
    work = repo.worktree("work")
    work.git("merge", "low")
    Claude(work.root).edit("shop/cart.txt")
    work.commit("Round the cart")
    work.commit("Mend a typo", {"typo": ""})
    rebase_on_a_moved_target(repo, work)
    [name] = (each["mission_id"] for each in remit("board")["missions"])
    remit("mission", "gate", name)
    owner.land(name)
    assert repo.git("log", "-1", "--format=%s") == "Round the cart"


def test_a_rebased_dependant_is_no_rival_of_the_work_beneath_it(owner, app, remit, repo):
    low, _ = offer(remit, repo, "low", {"shared": "1\n"})
    high, work = offer(remit, repo, "high", {"shared": "1\n2\n"}, on=["low"])
    rebase_on_a_moved_target(repo, work)
    remit.at(work)("mission", "gate", high)
    assert not [name for name in (low, high) if "Conflicts with" in Visitor(app).open(f"/missions/{name}").text]
    owner.land_all(low, high)
    assert (repo.root / "shared").read_text() == "1\n2\n"
