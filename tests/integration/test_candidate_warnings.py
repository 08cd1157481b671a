"""What the owner is shown of a candidate, beside its green gate."""

import pytest

from tests.support.hall import Visitor
from tests.support.owner import Owner, offer
from tests.support.plain_shop import repo  # noqa: F401
from tests.support.repository import SHOP, Repository


@pytest.fixture
def hall(app, remit):
    remit("brain", "set", "--gate", "true", "--target", "trunk")
    return Visitor(app)


def everywhere(hall, remit, mission):
    """The card, the page, and the two commands' text."""
    screens = (" ".join(remit.text(*words).split()) for words in (["tray"], ["mission", "show", mission]))
    return [hall.open("/").text, hall.open(f"/missions/{mission}").text, *screens]


@pytest.mark.parametrize("where", ["worktree", "second clone", "amended"])
def test_a_branch_with_newer_commits_says_so_and_offers_to_gate_them(hall, remit, repo, tmp_path, where):
    repo.git("clone", "-q", repo.root, tmp_path / "clone")
    mission, work = offer(
        remit, Repository(tmp_path / "clone") if where == "second clone" else repo, "work", {"a": "a"}
    )
    work.write({"b": "b"})
    work.git("add", "b")
    work.git("commit", "-m", "More", *(["--amend"] if where == "amended" else []))
    screens = everywhere(hall, remit, mission)
    assert [(each.count("work has 1 commit beyond"), each.count("Gate the newest")) for each in screens] == [(1, 1)] * 4
    assert [f"remit mission gate {mission}" in each for each in screens] == [False, False, True, True]

    assert "Gate the newest" not in hall.press("/", "Gate the newest").buttons
    hall.press("/", "Land")
    assert (repo.root / "b").exists()


def test_the_gravest_warning_comes_first_and_land_is_not_urged(hall, remit, repo):
    mission, _ = offer(remit, repo, "work", {"node_modules/a/a.js": "a", "a.md": "<<<<<<< a\na\n=======\n>>>>>>> b\n"})
    for shown in everywhere(hall, remit, mission):
        assert shown.index("It adds conflict markers") < shown.index("Its commits hold installed packages")
    assert ("button", "primary") not in [(tag, each.get("class")) for tag, each in hall.open("/").tags]


def test_the_tray_looks_only_into_the_candidates_whose_files_the_target_has_touched(hall, remit, repo, tmp_path):
    squashed, *_ = (offer(remit, repo, name, {name: name})[0] for name in "abc")
    repo.commit("Squashed", {"a": "a"})
    assert remit.with_env(GIT_TRACE=tmp_path / "trace")("tray")["already_merged"] == {squashed: "trunk"}
    asked = (tmp_path / "trace").read_text()
    assert (asked.count("git merge-base --all"), asked.count("git merge-tree")) == (1, 0)


def test_the_terminal_tells_of_a_conflict_as_the_hall_does(hall, remit, repo):
    mission, _ = offer(remit, repo, "work", {"README.md": "work\n"})
    repo.commit("Mine", {"README.md": "mine\n"})
    assert [each.lower().count("conflicts with") for each in everywhere(hall, remit, mission)] == [1] * 4
    assert remit("tray")["warnings"][mission][0]["paths"] == ["README.md"]


def test_a_conflict_is_sent_back_from_the_tray_with_no_typing(hall, remit, repo):
    mission, _ = offer(remit, repo, "work", {"README.md": "work\n"})
    repo.commit("Mine", {"README.md": "mine\n"})
    assert "Land" not in [*hall.open("/").buttons, *hall.open(f"/missions/{mission}").buttons]
    hall.press("/", "Send back")
    [told] = remit("mission", "show", mission)["feedback"]
    assert (told["target"], told["paths"]) == ("trunk", ["README.md"])


def test_newer_commits_are_not_left_behind_without_a_word(hall, remit, repo):
    (merged, first), (landed, second) = (offer(remit, repo, name, {name: name}) for name in "ab")
    repo.git("merge", "a")
    for work in (first, second):
        work.commit("More", {f"more-{work.root.name}": "more"})
    assert "Stamp all" not in hall.open("/").buttons
    assert "They stay on the branch." in hall.press("/", "Land", landed).text
    assert remit("mission", "show", landed)["receipt"]["warnings"][0]["kind"] == "newer_commits"
    repo.git("merge", "a")
    assert remit("tray")["already_merged"] == {merged: "trunk"}


@pytest.mark.parametrize("taken", ["merge --ff-only bad", "merge bad^", "cherry-pick -x bad"])
def test_a_candidate_that_carries_a_rejected_missions_commits_says_so(hall, app, remit, repo, taken):
    rejected, bad = offer(remit, repo, "bad", {"one": "1\n"})
    bad.commit("Two", {"two": "2\n"})
    remit.at(bad)("mission", "gate", rejected)
    Owner(app).reject(rejected)
    remit("mission", "archive", rejected)
    offer(remit, repo, "innocent", {"one": "another\n"})
    work = repo.worktree("work")
    work.git(*taken.split())
    work.commit("Own", {"own": "own\n"})
    mission = remit.at(work)("mission", "open", "Work")["mission_id"]
    remit.at(work)("mission", "gate", mission)
    assert list(remit("tray")["warnings"]) == [mission]
    for shown in everywhere(hall, remit, mission):
        assert f"It carries commits of a rejected mission. See {rejected}." in shown


def test_a_renamed_file_is_a_rename(hall, app, remit, repo):
    repo.commit("Add Python", SHOP)
    remit("block", "set", "billing", "--path", "billing", "--human-only")
    Owner(app).ratify()
    moves = {"tests/test_cart.py": "tests/test_basket.py", "billing/invoice.py": "shop/invoice.py"}
    files = dict.fromkeys(moves) | {new: SHOP[old] for old, new in moves.items()} | {"z.lock": "x\n" * 2000}
    mission, _ = offer(remit, repo, "work", files | {"shop/invoice.py": SHOP["billing/invoice.py"] + "x = 1\n"})
    text = hall.open(f"/missions/{mission}").text
    for words in ("renamed from tests/test_cart.py +0 −0", "+x = 1", "Changes a human-only block: billing/invoice.py"):
        assert words in text
    assert ("Deletes existing tests" in text, "def test_total" in text) == (False, False)


def test_a_conflict_between_candidates_names_only_files_that_both_changed(hall, remit, repo):
    first, _ = offer(remit, repo, "a", {"README.md": "a\n", "shop/cart.txt": "a\n"}, "First")
    repo.commit("Meanwhile", {"shop/cart.txt": "trunk\n"})
    second, _ = offer(remit, repo, "b", {"README.md": "b\n"}, "Second")
    offer(remit, repo, "c", {"README.md": "a\n"}, "Third")
    assert "another candidate, First, in README.md Gate green" in hall.open(f"/missions/{second}").text
    assert "Third" not in hall.open(f"/missions/{first}").text


def test_a_candidate_whose_commit_is_gone_gets_a_sentence(hall, remit, repo):
    mission, work = offer(remit, repo, "work", {"a": "a"})
    for step in (f"worktree remove {work.root}", "branch -D work", "gc -q --prune=now"):
        repo.git(*step.split())
    for shown in everywhere(hall, remit, mission):
        assert (shown.count("is no longer in its repository."), "fatal" in shown) == (1, False)
    assert "Land" not in hall.open("/").buttons
    assert "is no longer in its repository." in hall.reject(mission).text
