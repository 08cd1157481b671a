"""Landing on a target whose upstream has moved, and landing work that was there before."""

import pytest

from remit.adapters.git import targets
from remit.domain.refusals import Refusal
from remit.service.owner.landing_recovery import recover_landings
from tests.support.hall import Visitor
from tests.support.owner import Owner, offer
from tests.support.plain_shop import repo  # noqa: F401
from tests.support.repository import Repository
from tests.support.upstream import colleague  # noqa: F401


@pytest.fixture
def owner(app, remit, colleague):
    remit("brain", "set", "--gate", "! { test -e left && test -e right; }", "--target", "trunk")
    return Owner(app)


def pushed(colleague, repo, files):
    colleague.commit("Theirs", files)
    repo.git("fetch", "-q")
    return colleague.head


def refusal(owner, mission):
    with pytest.raises(Refusal) as raised:
        owner.land(mission)
    return raised.value


def kinds(remit, mission):
    return [each["kind"] for each in remit("mission", "show", mission)["warnings"]]


@pytest.mark.parametrize("squash", [False, True])
def test_a_target_that_is_behind_moves_once_to_a_merge_on_the_upstreams_tip(owner, app, remit, repo, colleague, squash):
    remit("brain", "set", "--squash" if squash else "--no-squash")
    old, (mission, _) = repo.head, offer(remit, repo, "work", {"work.txt": "work\n"})
    theirs, hall = pushed(colleague, repo, {"theirs.txt": "theirs\n"}), Visitor(app)
    page = hall.open(f"/missions/{mission}").text
    assert (f"trunk, on top of origin/trunk, in {repo.root}." in page, "theirs.txt" in page) == (True, False)

    assert f"on top of origin/trunk, in {repo.root}." in hall.press("/", "Land").text

    assert repo.git("rev-parse", "HEAD^", "trunk@{1}").split() == [theirs, old]
    assert (repo.git("status", "--porcelain"), (repo.root / "theirs.txt").exists()) == ("", True)
    assert "theirs.txt" not in hall.open(f"/missions/{mission}").text
    assert remit("log", "verify")["git_witnesses"] == 1


def test_the_merge_with_the_upstream_is_what_is_gated(owner, remit, repo, colleague):
    old, (mission, _) = repo.head, offer(remit, repo, "work", {"left": "left\n"})
    pushed(colleague, repo, {"right": "right\n"})
    assert (refusal(owner, mission).code, repo.head) == ("gate_failed", old)


def test_recovery_merges_onto_the_upstream_that_was_stamped(owner, app, remit, repo, colleague, monkeypatch):
    mission, work = offer(remit, repo, "work", {"work.txt": "work\n"})
    theirs = pushed(colleague, repo, {"theirs.txt": "theirs\n"})
    with monkeypatch.context() as crash:
        crash.setattr(targets, "advance", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            owner.land(mission)
    pushed(colleague, repo, {"later.txt": "later\n"})
    assert recover_landings(app) == []
    assert (repo.git("log", "-1", "--format=%P").split(), repo.git("status", "-s")) == ([theirs, work.head], "")


def test_a_diverged_target_is_pointed_out_and_never_takes_a_colleagues_commits(owner, app, remit, repo, colleague):
    (plain, _), (rebased, work) = (offer(remit, repo, name, {f"{name}.txt": name}) for name in "ab")
    pushed(colleague, repo, {"theirs.txt": "theirs\n"})
    work.git("rebase", "origin/trunk")
    remit.at(work)("mission", "gate", rebased)
    mine, hall = repo.commit("Mine", {"mine.txt": "mine\n"}), Visitor(app)
    for shown in (hall.open("/").text, remit.text("tray"), hall.open(f"/missions/{plain}").text):
        assert shown.count("trunk was 1 ahead of origin/trunk and 1 behind") == 1
    warned = {name: [each["kind"] for each in found] for name, found in remit("tray")["warnings"].items()}
    assert warned == {plain: ["target_diverged"], rebased: ["needs_pull", "target_diverged"]}
    assert "theirs.txt" not in hall.open(f"/missions/{rebased}").text

    assert (refusal(owner, rebased).code, repo.head) == ("target_diverged", mine)
    assert "has diverged from its upstream" in hall.press(f"/missions/{plain}", "Land").text
    assert repo.git("rev-parse", "HEAD^") == mine
    repo.git("merge", "origin/trunk")
    assert owner.land(rebased).warnings == ()


@pytest.mark.parametrize("diverged", [False, True])
def test_work_that_only_the_upstream_holds_is_stamped_and_moves_nothing(owner, remit, repo, colleague, diverged):
    mission, _ = offer(remit, repo, "work", {"work.txt": "work\n"})
    pushed(colleague, repo, {"work.txt": "work\n"})
    tip = repo.commit("Mine") if diverged else repo.head
    assert remit("tray")["already_merged"] == {mission: "origin/trunk"}
    assert (owner.land(mission).way, repo.head) == ("arrived", tip)
    assert "It had reached origin/trunk" in " ".join(remit.text("mission", "show", mission).split())


# Reverted work

TAKE_AND_REVERT = {
    "merge": ("merge --no-ff work", "revert -m1 HEAD"),
    "fast-forward": ("merge --ff-only work", "revert HEAD HEAD^"),
    "squash": ("merge --squash work", "commit -m Squashed", "revert HEAD"),
    "rebase": ("commit --allow-empty -m Other", "cherry-pick work^ work", "revert HEAD HEAD^"),
    "by hand": ("merge work", "checkout work~2 -- README.md", "rm work.txt", "commit -m Undo"),
    "in part": ("merge work", "revert HEAD^"),
    "its first commit": ("merge work^", "revert HEAD"),
}


@pytest.fixture
def mission(owner, remit, repo):
    """A candidate of two commits, on the branch `work`."""
    name, work = offer(remit, repo, "work", {"README.md": "work\n"})
    work.commit("More", {"work.txt": "work\n"})
    remit.at(work)("mission", "gate", name)
    return name


def play(repo, *steps):
    for step in steps:
        repo.git(*step.split())


@pytest.mark.parametrize("how", TAKE_AND_REVERT)
def test_reverted_work_is_not_in_the_target_and_landing_brings_it_back(owner, remit, repo, mission, how):
    play(repo, *TAKE_AND_REVERT[how])
    repo.commit("Later", {"later.txt": "later\n"})
    assert (remit("tray")["already_merged"], kinds(remit, mission)) == ({}, ["reverted"])
    assert owner.land(mission).way == "merged"
    assert [(repo.root / name).read_text() for name in ("README.md", "work.txt")] == ["work\n"] * 2
    assert (repo.root / "later.txt").exists()


@pytest.mark.parametrize("how", ["merge", "squash", "by hand"])
def test_reverted_work_whose_lines_have_changed_since_says_why_it_cannot_land(owner, repo, mission, how):
    play(repo, *TAKE_AND_REVERT[how])
    repo.commit("Later", {"README.md": "later\n"})
    refused = refusal(owner, mission)
    assert (refused.code, "was reverted" in refused.message) == ("merge_conflict", True)


def test_a_candidate_that_builds_on_its_own_reverted_work_says_what_it_leaves_out(remit, repo, mission):
    play(repo, *TAKE_AND_REVERT["merge"])
    (work := Repository(repo.root.with_name("shop-work"))).commit("Mend", {"mend.txt": "mend\n"})
    remit.at(work)("mission", "gate", mission)
    assert "Landing adds only what follows" in remit("tray")["warnings"][mission][0]["text"]


def test_work_that_was_restored_edited_or_moved_is_still_in_the_target(remit, repo, mission):
    play(repo, *TAKE_AND_REVERT["merge"], "revert HEAD", "mv work.txt moved.txt")
    repo.commit("Revert to a plainer text", {"README.md": "edited\n"})
    assert remit("tray")["already_merged"] == {mission: "trunk"}


def test_a_revert_that_only_the_upstream_has_counts(owner, remit, repo, colleague, mission):
    repo.git("merge", "work")
    play(colleague, f"pull -q {repo.root} trunk", "revert HEAD HEAD^")
    repo.git("fetch", "-q")
    assert remit("tray")["already_merged"] == {}
    repo.commit("Mine")
    assert refusal(owner, mission).code == "target_diverged"
    repo.git("reset", "--hard", "HEAD^")
    owner.land(mission)
    assert (repo.root / "work.txt").exists()
