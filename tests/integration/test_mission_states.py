"""A mission's state is read from git, with no sweep in between, and every view agrees."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from remit.adapters.git import dirty_worktrees
from remit.adapters.hall.pages import tray as tray_page
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Draft, Phase
from remit.domain.stamps import Stamp, StampOrigin
from remit.service.missions.lifecycle import start_mission
from remit.service.owner.erasure import erase, preview
from tests.support.claude import Claude
from tests.support.hall import Visitor
from tests.support.owner import Owner, offer
from tests.support.plain_shop import repo  # noqa: F401
from tests.support.repository import Repository

CART, PRICES = "shop/cart.txt", "shop/prices.txt"


@pytest.fixture(autouse=True)
def gate(remit):
    remit("brain", "set", "--gate", "test ! -e broken", "--target", "trunk")


def play(repo, *steps):
    for step in steps:
        repo.git(*step.split())


def begun(repo, branch="work"):
    """A worktree where a hooked agent has edited the cart. No hook sees what follows, as if it had been killed."""
    worktree = repo.worktree(branch)
    claude = Claude(worktree.root, branch)
    claude.edit(CART)
    claude.send("SessionEnd")
    return worktree


def only(remit, *options):
    [mission] = remit("board", *options)["missions"]
    return mission


def a_week_on():
    return freeze_time(datetime.now(UTC) + timedelta(days=8))


def test_a_mission_follows_its_branch_and_the_past_keeps_each_state(remit, repo):
    work, seen = repo.worktree("work"), {}

    def state():
        shown = only(remit)
        assert remit.at(work)("north")["mission"]["state"] == shown["state"]
        seen[remit("log", "verify")["head"]["position"]] = shown["state"]
        return shown["state"]

    claude = Claude(work.root)
    claude.edit(CART)
    assert state() == "working"
    claude.send("SessionEnd")
    assert state() == "uncommitted"
    work.commit("Break it", {"broken": ""})
    assert state() == "ready"
    remit.refused("mission", "gate", only(remit)["mission_id"])
    assert state() == "red"
    work.commit("Mend it", {"broken": None})
    assert state() == "ready"
    remit("mission", "gate", only(remit)["mission_id"])
    assert state() == "waiting"
    repo.git("merge", "work")
    assert state() == "merged"
    repo.git("reset", "--hard", "ORIG_HEAD")
    assert state() == "waiting"
    assert {at: only(remit, "--at", at)["state"] for at in seen} == seen
    assert (state(), len(seen)) == ("waiting", 8)


def test_an_agent_whose_turn_has_ended_is_not_at_work(remit, repo):
    claude = Claude((work := repo.worktree("work")).root)
    claude.edit(CART)
    work.commit("Work")
    claude.send("Stop")
    assert only(remit)["state"] == "ready"


REMOVE = ("worktree remove ../shop-work", "branch -D work")
SQUASH = ("merge --squash work", "commit -m Squashed")
MERGED_UNSEEN = {
    "fast-forward": ("merge work",),
    "merge": ("merge --no-ff work",),
    "squash": ("merge --squash work", "commit -m Squashed"),
    "rebase": ("commit --allow-empty -m Other", "-C ../shop-work rebase trunk", "merge work"),
    "picked": ("commit --allow-empty -m Other", "cherry-pick work^ work"),
    "fast-forward, deleted": ("merge work", *REMOVE),
    "merge, deleted, no reflog": ("merge --no-ff work", *REMOVE, "reflog expire --expire=all --all"),
    "squash, deleted": ("merge --squash work", "commit -m Squashed", "-C ../shop-work switch --detach", REMOVE[1]),
    "squash, all removed": (*SQUASH, *REMOVE),
    "squash, all removed, packed": (*SQUASH, *REMOVE, "gc --cruft"),
    "squash, made again": (*SQUASH, *REMOVE, "branch work"),
    "rebased, squash, all removed": ("commit --allow-empty -m Other", "-C ../shop-work rebase trunk", *SQUASH, *REMOVE),
    "picked, all removed": ("commit --allow-empty -m Other", "cherry-pick work^ work", *REMOVE),
    "merge, made again": ("merge --no-ff work", *REMOVE, "branch work"),
    "squash, reset": ("merge --squash work", "commit -m Squashed", "-C ../shop-work reset --hard trunk"),
    "squash, caught up": ("merge --squash work", "commit -m Squashed", "-C ../shop-work merge trunk"),
    "merge, caught up": ("merge --no-ff work", "-C ../shop-work merge trunk"),
    "renamed": ("branch -m work better", "merge better"),
}


@pytest.mark.parametrize("how", MERGED_UNSEEN)
def test_work_that_was_merged_before_anyone_looked_is_merged_and_never_abandoned(remit, repo, how):
    work = begun(repo)
    work.commit("Round the cart")
    work.commit("Round the prices", {PRICES: "rounded\n"})
    play(repo, *MERGED_UNSEEN[how])
    repo.commit("Later", {"later": ""})
    with a_week_on():
        assert remit("sweep")["closed"] == []
        shown = remit("mission", "show", only(remit)["mission_id"])
    assert (shown["state"], shown["title"]) == ("merged", "Round the cart")
    assert [each["path"] for each in shown["files"]] == [CART, PRICES]


def test_a_commit_that_followed_the_last_look_is_found_in_its_squash(remit, repo):
    (work := begun(repo)).commit("Round the cart")
    assert only(remit)["state"] == "ready"
    work.commit("Round it otherwise", {CART: "otherwise\n"})
    play(repo, *SQUASH, *REMOVE)
    assert (only(remit)["state"], len(only(remit)["work"]["commits"])) == ("merged", 2)


@pytest.mark.parametrize(("path", "given_up"), [(CART, 0), (PRICES, 1)])
def test_anothers_squash_is_never_taken_for_discarded_work(remit, repo, path, given_up):
    begun(repo, "tried").commit("Try it")
    repo.worktree("work").commit("A person's", {path: "mine\n"})
    play(repo, "worktree remove ../shop-tried", "branch -D tried", *SQUASH, *REMOVE)
    assert (only(remit)["state"], only(remit)["work"].get("commit")) == ("gone", None)
    with a_week_on():
        assert len(remit("sweep")["closed"]) == given_up


def test_a_squash_that_no_hook_ties_to_its_mission_is_in_doubt_and_not_abandoned(remit, repo):
    remit.at(work := repo.worktree("work"))("mission", "open", "Work")
    work.commit("Round the cart", {CART: "rounded\n"})
    play(repo, *SQUASH, *REMOVE)
    with a_week_on():
        assert remit("sweep")["closed"] == []
    assert only(remit)["state"] == "gone"
    assert "may be merged" in remit.text("tray")


def test_a_fast_forward_that_names_no_branch_is_not_abandoned(remit, repo):
    (work := begun(repo)).commit("Round the cart")
    play(repo, f"merge {work.head}", *REMOVE)
    with a_week_on():
        assert (remit("sweep")["closed"], only(remit)["work"]["may_be_merged"]) == ([], True)


def squashed_with(repo, lines, message="Rounding (#7)"):
    """As when a pull request gains a commit on the forge, which the mission's own branch never gets."""
    work = begun(repo)
    work.commit("Round the cart", {CART: "one\ntwo\nthree\n"})
    repo.commit(message, {CART: lines})
    return work


def test_a_squash_that_also_holds_a_reviewers_lines_is_merged(app, remit, repo):
    squashed_with(repo, "one\nand a half\ntwo\nthree\nfour\n")
    assert only(remit)["state"] == "merged"
    Visitor(app).press("/", "Stamp all")
    assert only(remit)["state"] == "landed"


@pytest.mark.parametrize(("lines", "then"), [("one\n2\nthree\n", REMOVE), ("three\ntwo\none\n", ())])
def test_a_squash_in_which_a_reviewer_changed_a_line_is_in_doubt_and_not_abandoned(app, remit, repo, lines, then):
    squashed_with(repo, lines)
    remit("board")
    play(repo, *then)
    repo.commit("Later", {"later": ""})
    assert "may be merged" in Visitor(app).open("/").text
    with a_week_on():
        assert remit("sweep")["closed"] == []
    assert only(remit)["state"] == ("gone" if then else "ready")
    assert "may be merged" in remit.text("tray")


@pytest.mark.parametrize("lines", ["one\n2\n3\n", ""])
def test_other_work_on_the_same_lines_is_no_squash(remit, repo, lines):
    squashed_with(repo, lines)
    assert only(remit)["state"] == "ready"
    with a_week_on():
        assert len(remit("sweep")["closed"]) == 1


@pytest.mark.parametrize(
    ("message", "in_doubt"),
    [("Round the cart (#7)", True), ("Rounding (#7)\n\n* Round the cart\n\n* Review", True), ("Round the cart", None)],
)
def test_a_forges_squash_that_names_the_work_is_in_doubt_whatever_its_lines(remit, repo, message, in_doubt):
    squashed_with(repo, "1\n2\n3\n", message)
    assert (only(remit)["state"], only(remit)["work"].get("may_be_merged")) == ("ready", in_doubt)


def test_lines_that_the_work_removes_and_the_target_rewrites_are_no_squash(remit, repo):
    begun(repo).commit("Empty the cart", {CART: ""})
    repo.commit("Rewrite the cart", {CART: "other\n"})
    assert (only(remit)["state"], only(remit)["work"].get("may_be_merged")) == ("ready", None)


def test_a_squash_whose_own_commits_were_pruned_unseen_is_in_doubt_and_not_abandoned(remit, repo):
    begun(repo).commit("Round the cart")
    assert only(remit)["state"] == "ready"
    play(repo, *SQUASH, *REMOVE, "reflog expire --expire=all --all", "gc --prune=now")
    with a_week_on():
        assert remit("sweep")["closed"] == []
    assert "may be merged" in remit.text("tray")


@pytest.mark.parametrize(("changed", "is_closed"), [(CART, False), (PRICES, True)])
def test_work_that_was_pruned_before_any_look_is_in_doubt_if_the_target_changed_its_files(
    remit, repo, changed, is_closed
):
    begun(repo).commit("Round the cart")
    repo.commit("Meanwhile", {"other": ""})
    repo.commit("Rounding (#7)", {changed: "rounded\n"})
    play(repo, *REMOVE, "reflog expire --expire=all --all", "gc --prune=now")
    with a_week_on():
        assert bool(remit("sweep")["closed"]) == is_closed


@pytest.mark.parametrize("is_reverted", [False, True])
def test_a_branch_that_is_used_again_after_a_squash_has_only_its_new_work(app, remit, repo, is_reverted):
    remit("brain", "set", "--squash")
    first, work = offer(remit, repo, "work", {CART: "rounded\n"})
    Owner(app).land(first)
    play(repo, *["revert HEAD"] * is_reverted)
    work.commit("Raise the prices", {PRICES: "higher\n"})
    second = remit.at(work)("mission", "open", "Prices")["mission_id"]
    titles, files = ["Work on work", "Raise the prices"][not is_reverted :], [CART, PRICES][not is_reverted :]
    assert [each["title"] for each in remit("mission", "show", second)["work"]["commits"]] == titles
    assert remit("mission", "gate", second)["candidate"]["paths"] == files
    shown = remit("mission", "show", second)
    assert (len(shown["work"]["commits"]), [each["path"] for each in shown["files"]]) == (len(titles), files)


def test_work_on_top_of_commits_that_were_squashed_by_hand_lands_without_a_conflict(app, remit, repo):
    (work := repo.worktree("work")).commit("Round the cart", {CART: "rounded\n"})
    repo.commit("Rounding (#7)", {CART: "rounded\n"})
    with freeze_time(datetime.now(UTC) + timedelta(seconds=2)):
        mission_id = remit.at(work)("mission", "open", "Round twice")["mission_id"]
        work.commit("Round it again", {CART: "rounded twice\n"})
        remit("mission", "gate", mission_id)
        assert [each["title"] for each in only(remit)["work"]["commits"]] == ["Round it again"]
        Visitor(app).press("/", "Land")
    assert (repo.root / CART).read_text() == "rounded twice\n"


@pytest.mark.parametrize("how", ["reset --hard HEAD^", "revert HEAD"])
def test_a_landing_that_was_undone_in_git_says_so(app, remit, repo, how):
    remit("brain", "set", "--squash")
    mission_id, _ = offer(remit, repo, "work", {CART: "rounded\n"})
    Owner(app).land(mission_id)
    assert not remit("mission", "show", mission_id).get("warnings")
    play(repo, how)
    assert [each["kind"] for each in remit("mission", "show", mission_id)["warnings"]] == ["landing_undone"]
    assert "The target no longer holds this work" in Visitor(app).open(f"/missions/{mission_id}").text


def test_doctor_says_when_the_target_is_no_branch_here(remit, repo):
    play(repo, "branch -m trunk main")
    assert "There is no branch trunk here" in remit.run("doctor").stdout


def test_a_mission_that_goes_on_after_its_own_squash_has_only_the_rest_to_land(app, remit, repo):
    mission_id = remit.at(work := repo.worktree("work"))("mission", "open", "Round")["mission_id"]
    work.commit("Round the cart", {CART: "rounded\n"})
    remit("mission", "gate", mission_id)
    repo.commit("Rounding (#7)", {CART: "rounded\n"})
    assert only(remit)["state"] == "merged"
    for count in ("twice", "thrice"):
        work.commit(f"Round {count}", {CART: f"rounded {count}\n"})
        remit("mission", "gate", mission_id)
    assert [each["title"] for each in only(remit)["work"]["commits"]] == ["Round twice", "Round thrice"]
    Visitor(app).press("/", "Land")
    assert (repo.root / CART).read_text() == "rounded thrice\n"


def squashed_and_taken_up(remit, repo):
    """Give the worktree of a mission whose two files were squashed into the target."""
    remit.at(work := repo.worktree("work"))("mission", "open", "Round")
    work.commit("Round the cart", {CART: "rounded\n"})
    work.commit("Print it", {"debug.py": "print()\n"})
    repo.commit("Rounding (#7)", {CART: "rounded\n", "debug.py": "print()\n"})
    assert only(remit)["state"] == "merged"
    return work


def test_a_commit_that_only_takes_back_squashed_work_is_not_merged_until_it_lands(app, remit, repo):
    squashed_and_taken_up(remit, repo).commit("Print nothing", {"debug.py": None})
    assert only(remit)["state"] == "ready"
    remit("mission", "gate", only(remit)["mission_id"])
    Visitor(app).press("/", "Land")
    assert not (repo.root / "debug.py").exists()


def test_a_branch_that_goes_on_warns_of_squashed_work_that_the_target_took_back(remit, repo):
    squashed_and_taken_up(remit, repo).commit("Tax it", {"tax.py": "1\n"})
    repo.commit("Print nothing", {"debug.py": None})
    remit("mission", "gate", mission_id := only(remit)["mission_id"])
    warned = remit("mission", "show", mission_id)["warnings"]
    assert [(each["kind"], each["paths"]) for each in warned] == [("reverted", ["debug.py"])]


NOT_MERGED = {
    "edits thrown away": ("gone", "-C ../shop-work reset --hard trunk"),
    "reset, then the target moved": ("gone", "commit --allow-empty -m Other", "-C ../shop-work reset --hard trunk"),
    "deleted": ("gone", *REMOVE),
    "undone": ("gone", "-C ../shop-work revert HEAD"),
    "reverted in the target": ("ready", "merge --no-ff work", "revert -m1 HEAD"),
    "worktree removed": ("ready", REMOVE[0]),
    "renamed": ("ready", "branch -m work better"),
}


@pytest.mark.parametrize("how", NOT_MERGED)
def test_work_that_the_target_lacks_is_not_merged(remit, repo, how):
    begun(repo).commit("Round the cart")
    assert only(remit)["state"] == "ready"
    state, *steps = NOT_MERGED[how]
    play(repo, *steps)
    assert only(remit)["state"] == state


def test_a_branch_with_no_commits_of_its_own_is_not_merged(app, remit, repo):
    landed, first = offer(remit, repo, "first", {"first": ""})
    repo.git("worktree", "add", "-b", "stacked", "../stacked", "first")
    places = (repo.worktree("fresh"), Repository(repo.root.with_name("stacked")))
    names = [remit.at(place)("mission", "open", "Later")["mission_id"] for place in places]
    Owner(app).land(landed)
    places[0].git("merge", "trunk")
    names.append(remit.at(first)("mission", "open", "More on the same branch")["mission_id"])
    assert [remit("mission", "show", name)["state"] for name in names] == ["queued"] * 3


def test_a_renamed_branch_keeps_its_one_mission(remit, repo):
    work = begun(repo)
    work.git("branch", "-m", "better")
    Claude(work.root, "another").edit(PRICES)
    assert only(remit)["branch"] == "better"


def test_work_in_a_second_clone_is_merged_once_that_has_fetched_it(remit, repo, tmp_path):
    play(repo, "clone -q --bare . ../origin.git", "remote add origin ../origin.git", "clone -q ../origin.git ../two")
    remit("board")
    second = Repository(tmp_path / "two")
    second.git("switch", "-c", "work")
    name = remit.at(second)("mission", "open", "Work")["mission_id"]
    second.commit("Work", {"work": ""})
    assert only(remit)["state"] == "ready"
    second.git("push", "origin", "work:trunk")
    assert remit("tray")["already_merged"] == {name: "origin/trunk"}
    shutil.rmtree(second.root)
    assert only(remit)["state"] == "merged"


def test_work_that_was_given_up_on_and_then_merged_is_not_abandoned(app, remit, repo):
    begun(repo).commit("Round the cart")
    with a_week_on():
        assert len(remit("sweep")["closed"]) == 1
        assert only(remit)["reason"] == "abandoned"
        repo.git("merge", "work")
        tray = remit("tray")
        assert (tray["failed"], tray["failures"], list(tray["already_merged"].values())) == ([], 0, ["trunk"])
        Visitor(app).press("/", "Stamp all")
        assert only(remit)["state"] == "landed"


def test_a_recent_commit_keeps_a_mission_with_no_recent_letter(remit, repo, monkeypatch):
    work = begun(repo)
    monkeypatch.setenv("GIT_COMMITTER_DATE", (datetime.now(UTC) + timedelta(days=5)).isoformat(timespec="seconds"))
    work.commit("Still at it")
    with a_week_on():
        assert remit("sweep")["closed"] == []


def test_the_sweep_records_a_change_once_and_not_in_a_dry_run_or_a_pause(remit, repo):
    begun(repo).commit("Round the cart")
    [name] = remit("sweep", "--dry-run")["observed"]
    remit("pause")
    assert remit("sweep")["observed"] == []
    remit("resume")
    assert remit("sweep")["observed"] == [name]
    repo.commit("The target moves", {"other": ""})
    assert remit("sweep")["observed"] == []


def test_a_stamped_mission_has_landed_once_its_work_is_merged(app, remit, repo):
    name, _ = offer(remit, repo, "work", {"work": ""})
    Owner(app).stamp_only(name)
    assert only(remit)["state"] == "stamped"
    play(repo, "merge --squash work", "commit -m Squashed")
    assert only(remit)["state"] == "landed"


def test_stamp_all_closes_ungated_work_which_colours_no_block(app, remit, repo):
    gated, _ = offer(remit, repo, "gated", {"billing/invoice.txt": "new\n"})
    (work := begun(repo)).commit("Round the cart")
    play(repo, "merge work", "merge gated")
    hall = Visitor(app)
    page = hall.open("/")
    assert page.text.count("trunk ungated") == 1

    work.commit("More", {PRICES: "more\n"})
    assert "stale_head" in hall.send(page.form("Stamp all")).text
    repo.git("merge", "work")
    hall.press("/", "Stamp all")
    shown = {each["mission_id"]: remit("mission", "show", each["mission_id"]) for each in remit("board")["missions"]}
    assert {(name == gated, each["state"], each["receipt"]["ungated"]) for name, each in shown.items()} == {
        (True, "landed", False),
        (False, "landed", True),
    }
    assert [a["class"] for tag, a in hall.open("/map").tags if tag == "article" and "fresh" in a["class"]] != []
    assert [len(each["receipt"]["block_versions"]) for each in shown.values() if each["receipt"]["ungated"]] == [0]
    assert remit("log", "verify")["ok"]


def test_an_agent_on_the_target_has_a_mission_of_its_own_commits_alone(app, remit, repo, tmp_path):
    play(repo, "clone -q --bare . ../origin.git", "remote add origin ../origin.git", "clone -q ../origin.git ../two")
    claude, colleague = Claude(repo.root), Repository(tmp_path / "two")
    claude.edit(CART)
    assert remit("board")["missions"] == []
    repo.commit("Round the cart")
    repo.commit("A person's", {"README.md": "mine\n"})
    claude.edit(CART)
    repo.commit("Round it again")
    repo.commit("A person's, in the same file", {CART: "mine\n"})
    claude.run("echo new > new && git add new && git -c user.name=A -c user.email=a@example.invalid commit -m Shell")
    colleague.commit("Pulled", {PRICES: "theirs\n"})
    colleague.git("push")
    repo.git("pull", "--rebase", "origin", "trunk")

    shown = remit("mission", "show", only(remit)["mission_id"])
    commits = shown["work"]["commits"]
    assert [each["title"] for each in commits] == ["Round the cart", "Round it again", "Shell"]
    assert {each["commit"] for each in commits} <= set(repo.git("rev-list", "trunk").split())
    assert (shown["state"], [each["path"] for each in shown["files"]]) == ("merged", ["new", CART])

    Visitor(app).press("/", "Stamp all")
    claude.edit(PRICES)
    repo.commit("Round the prices")
    remit("board")
    claude.edit(PRICES)
    repo.commit("Round them again")
    assert [(m["state"], m["title"], len(m["work"]["commits"])) for m in remit("board")["missions"]] == [
        ("merged", "Round the prices", 2),
        ("landed", "Round the cart", 3),
    ]
    repo.git("reset", "--hard", "HEAD^^")
    assert remit("board")["missions"][0]["state"] == "gone"


def from_a_shell(remit, *words):
    """Run a command as an agent's shell does: with no name, below the program whose hooks have run."""
    return json.loads(remit.with_env(AI_AGENT="1").start("--json", *words).communicate()[0])["mission_id"]


def commits_by_title(remit):
    works = {each["title"]: each["work"] or {} for each in remit("board")["missions"]}
    return {title: [each["title"] for each in work.get("commits", ())] for title, work in works.items()}


def test_a_mission_that_an_agent_opens_on_the_target_takes_its_commits_from_then_on(remit, repo):
    claude = Claude(repo.root)
    claude.edit(CART)
    repo.commit("Before")
    claude.edit(PRICES)
    name = from_a_shell(remit, "mission", "open", "Rounding")
    repo.commit("Round the prices")
    claude.send("Stop")
    assert commits_by_title(remit) == {"Before": ["Before"], "Rounding": ["Round the prices"]}
    assert remit("mission", "show", name)["state"] == "merged"
    remit("mission", "gate", name)
    claude.edit(CART)
    repo.commit("After")
    assert commits_by_title(remit) == {"Before": ["Before"], "Rounding": ["Round the prices"], "After": ["After"]}


def test_missions_written_down_for_later_take_no_commits_until_one_is_taken_up(remit, repo):
    claude = Claude(repo.root)
    claude.edit(CART)
    first, _ = (from_a_shell(remit, "mission", "open", title) for title in ("First", "Second"))
    repo.commit("Aside")
    from_a_shell(remit, "mission", "post", first, "--phase", "executing")
    claude.edit(PRICES)
    repo.commit("Begin")
    assert commits_by_title(remit) == {"Aside": ["Aside"], "First": ["Begin"], "Second": []}


def test_a_mission_on_the_target_whose_commits_no_hook_told_of_is_not_abandoned(remit, repo):
    remit("mission", "open", "Rounding")
    repo.commit("Round the cart", {CART: "rounded\n"})
    untouched = remit("mission", "open", "Never begun")["mission_id"]
    with a_week_on():
        remit("sweep")
        assert [each["mission_id"] for each in remit("board")["missions"] if each["reason"]] == [untouched]


def test_what_is_committed_on_the_target_after_an_agents_turn_is_not_its(remit, repo):
    claude = Claude(repo.root)
    claude.edit(CART)
    repo.commit("Round the cart")
    claude.edit(PRICES)
    claude.send("Stop")
    repo.commit("A person's", {PRICES: "mine\n"})
    for _ in range(2):
        assert [each["title"] for each in only(remit)["work"]["commits"]] == ["Round the cart"]
        claude.send("SessionEnd")


def test_what_a_person_commits_between_turns_is_no_work_of_the_next_and_lends_it_no_title(remit, repo):
    claude = Claude(repo.root)
    claude.send("UserPromptSubmit", prompt="Round the cart")
    claude.edit(CART)
    claude.send("Stop")
    repo.commit("A person's")
    claude.send("UserPromptSubmit", prompt="Add a tax")
    claude.edit(PRICES)
    assert remit("board")["missions"] == []
    repo.commit("Tax")
    for prompt in ("Thanks", "Bye"):
        claude.send("Stop")
        assert commits_by_title(remit) == {"Add a tax": ["Tax"]}
        claude.send("UserPromptSubmit", prompt=prompt)


def test_an_agent_that_takes_its_edits_to_a_new_branch_has_its_mission_there(remit, repo):
    claude = Claude(repo.root)
    claude.edit(CART)
    repo.git("switch", "-c", "work")
    repo.commit("Round the cart")
    claude.send("Stop")
    assert (only(remit)["branch"], only(remit)["state"]) == ("work", "ready")
    play(repo, "switch trunk", "merge work")
    repo.commit("A person's", {CART: "mine\n"})
    assert only(remit)["state"] == "merged"


def test_a_prompt_names_the_mission_and_never_a_commit(app, remit, repo):
    claude = Claude((work := repo.worktree("worktree-2265b1")).root)
    token = "ghp_" + "aB3dE6gH9j" * 4
    for prompt in ("<task-notification>done", f"Fix the rounding with {token}\nIt is urgent", "Go on"):
        claude.send("UserPromptSubmit", prompt=prompt)
    claude.edit(CART)
    mission = only(remit)
    assert (mission["title"].startswith("Fix the rounding with "), mission["title_source"]) == (True, "prompt")
    assert "urgent" not in mission["title"]
    assert token not in remit.text("log", "export")
    work.commit("wip")
    work.commit("Round to cents", {PRICES: "cents\n"})
    remit("mission", "gate", mission["mission_id"])
    Owner(app).land(mission["mission_id"])
    assert repo.git("log", "-1", "--format=%s") == "Round to cents"


def test_a_prompts_title_can_be_erased_and_enters_no_commit_through_a_retry(app, remit, repo):
    claude, secret = Claude((work := repo.worktree("work")).root), "plum orchard at dawn"
    claude.send("UserPromptSubmit", prompt=f"Log in with {secret} and round the cart")
    claude.edit(CART)
    work.commit("Round to cents")
    claude.send("SessionEnd")
    name = only(remit)["mission_id"]
    remit("mission", "post", name, "--phase", "failed")
    retry = remit("mission", "retry", name)["mission_id"]
    assert secret in remit("mission", "show", retry)["title"]
    remit("mission", "gate", retry)
    Owner(app).land(retry)
    assert repo.git("log", "-1", "--format=%s", "trunk") == "Round to cents"
    assert "plum" not in repo.git("log", "--all", "--reflog", "--decorate")

    shown = preview(app, secret)
    erase(app, secret, shown.subject, Stamp(StampOrigin.UI, shown.seen))
    assert {each["title"] for each in remit("board")["missions"]} == {"Log in with [erased] and round the cart"}
    assert "orchard" not in remit.text("log", "export")


def test_a_title_with_no_prompt_comes_from_the_commits_until_the_owner_gives_one(remit, repo):
    work = begun(repo, "worktree-2265b1")
    assert only(remit)["title"] == f"Changes to {CART}"
    work.commit("Round to cents")
    assert only(remit)["title"] == "Round to cents"
    remit.at(work)("mission", "open", "Rounding")
    work.git("commit", "--amend", "-m", "Another subject")
    assert only(remit)["title"] == "Rounding"


@pytest.mark.parametrize("prompt", ["yes", "Yes, go ahead.", "continue please", "# Task\nRound the cart", "OK, do it!"])
def test_a_prompt_that_says_nothing_of_the_work_gives_way_to_the_commits(remit, repo, prompt):
    claude = Claude((work := repo.worktree("work")).root)
    claude.send("UserPromptSubmit", prompt=prompt)
    claude.edit(CART)
    work.commit("Round to cents")
    assert only(remit)["title"] == "Round to cents"


def test_a_greeting_leaves_the_title_to_the_next_prompt(remit, repo):
    claude = Claude(repo.worktree("work").root)
    claude.send("UserPromptSubmit", prompt="Hello!")
    claude.send("UserPromptSubmit", prompt="Round the cart")
    claude.edit(CART)
    assert only(remit)["title"] == "Round the cart"


def test_work_made_and_merged_in_the_second_that_a_letter_opened_its_mission_is_merged(app, remit, repo, monkeypatch):
    brain_id = remit("north")["binding"]["brain_id"]
    with freeze_time(datetime.now(UTC) + timedelta(seconds=5)) as clock, app.log.transaction() as log:
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{clock():%Y-%m-%dT%H:%M:%S}Z")
        start_mission(app, log, brain_id, Opener.LETTER, Draft(Phase.EXECUTING, title="Round", branch="work"))
    repo.worktree("work").commit("Round the cart", {CART: "rounded\n"})
    repo.git("merge", "work")
    assert only(remit)["state"] == "merged"


def test_a_commit_that_was_sent_back_is_marked_until_the_branch_moves(app, remit, repo):
    name, work = offer(remit, repo, "work", {"work": "1\n"})
    Owner(app).send_back(name, "No")

    def views():
        texts = (remit.text("tray"), remit.text("board"), remit.text("mission", "show", name))
        return [*texts, Visitor(app).open("/").text]

    assert all("sent back" in each for each in views())
    assert "gate --ready" not in remit.text("tray")
    work.commit("Mend it", {"work": "2\n"})
    assert not any("sent back" in each for each in (remit.text("tray"), Visitor(app).open("/").text))
    assert "gate --ready" in remit.text("tray")


def test_a_mission_shows_its_subagents_and_its_uncommitted_diff(app, remit, repo):
    claude = Claude((work := repo.worktree("work")).root)
    call, child = claude.spawn("Round the total in shop/cart.txt"), claude.child("a")
    child.start()
    child.edit(CART)
    child.stop("OUTCOME: success\nFINDING: Totals are floats.")
    claude.returned(call, child)
    claude.send("SessionEnd")
    work.write({"new.txt": "untracked\n"})
    name, objects = only(remit)["mission_id"], repo.git("count-objects")

    [subagent] = remit("mission", "show", name)["subagents"]
    assert (subagent["verdict"], subagent["findings"]) == ("stayed", ["Totals are floats."])
    for shown in (remit.text("mission", "show", name, "--diff"), Visitor(app).open(f"/missions/{name}").text):
        for words in ("uncommitted", "Round the total", "stayed", "Totals are floats.", "# changed", "untracked"):
            assert words in shown
    assert (repo.git("count-objects"), work.git("diff", "--cached")) == (objects, "")


def test_the_board_the_tray_and_the_hall_agree_and_put_what_needs_the_owner_first(app, remit, repo):
    remit("mission", "open", "Not begun")
    begun(repo, "dirty")
    for name in ("committed", "taken"):
        begun(repo, name).commit(f"Work on {name}", {name: ""})
    offer(remit, repo, "gated", {"gated": ""})
    repo.git("merge", "taken")

    missions = remit("board")["missions"]
    assert [each["state"] for each in missions] == ["waiting", "merged", "ready", "uncommitted", "queued"]
    grouped = [(group["state"], each["mission_id"]) for group in remit("tray")["groups"] for each in group["missions"]]
    assert grouped == [(each["state"], each["mission_id"]) for each in missions]
    names = [each["mission_id"] for each in missions]
    for shown in (remit.text("tray"), Visitor(app).open("/").html):
        assert sorted(names, key=shown.index) == names


def test_the_hall_names_each_candidate_once_and_can_tick_those_that_have_no_card(app, remit, repo, monkeypatch):
    monkeypatch.setattr(tray_page, "CANDIDATES", 2)
    names = [offer(remit, repo, name, {name: ""}, f"Work on {name}")[0] for name in "abc"]
    page = Visitor(app).open("/")
    assert [page.text.count(f"Work on {name}") for name in "abc"] == [1, 1, 1]
    assert [each.split(":")[0] for each in page.selection("Land all").fields["subjects"] if each] == names


def test_git_is_asked_only_about_what_has_moved(remit, repo, tmp_path, monkeypatch):
    monkeypatch.setattr(dirty_worktrees, "MAX_READ_AT_ONCE", 2)
    monkeypatch.setattr(dirty_worktrees, "READ_IN_TURN", 1)
    worktrees = [begun(repo, name) for name in "abc"]
    for work in worktrees:
        work.commit("Work", {work.root.name: ""})

    def sweep():
        (trace := tmp_path / "trace").unlink(missing_ok=True)
        observed = remit.with_env(GIT_TRACE=trace)("sweep")["observed"]
        asked = trace.read_text()
        return (
            len(observed),
            asked.count("git status "),
            asked.count("git merge-tree") + asked.count("merge-base --all"),
        )

    assert (sweep(), sweep()) == ((3, 3, 0), (0, 1, 0))
    repo.git("merge", "--squash", "a")
    repo.commit("Squashed")
    assert sweep() == (1, 2, 1)
    monkeypatch.setattr(dirty_worktrees, "MAX_READ_AT_ONCE", 1)
    worktrees[1].write({CART: "edited by hand\n"})
    assert sorted(sweep() for _ in range(2)) == [(0, 1, 0), (1, 1, 0)]


def test_a_view_is_right_and_does_not_wait_while_the_log_is_locked(app, remit, repo):
    begun(repo).commit("Round the cart")
    with app.log.transaction():
        printed, _ = remit.start("--json", "board").communicate(timeout=30)
    assert json.loads(printed)["missions"][0]["state"] == "ready"


def test_a_failed_mission_shows_its_diff_and_not_what_its_branch_went_on_to(remit, repo):
    work = begun(repo)
    name = only(remit)["mission_id"]
    work.commit("Round the cart")
    remit("mission", "post", name, "--phase", "failed")
    assert [each["path"] for each in remit("mission", "show", name)["files"]] == [CART]
    (work.root / PRICES).write_text("another's\n")
    later = (datetime.now(UTC) + timedelta(hours=1)).isoformat(timespec="seconds")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", later)
        work.commit("Other work")
    assert [each["path"] for each in remit("mission", "show", name)["files"]] == [CART]
