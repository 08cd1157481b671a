"""What an agent leaves uncommitted, and the one press that commits, gates and lands work."""

import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from freezegun import freeze_time

from remit.adapters.git import targets
from remit.domain.sessions.left_edits import branch_for, offered
from tests.support import transcripts
from tests.support.claude import Claude
from tests.support.forge import Remote
from tests.support.hall import Form, Visitor
from tests.support.runners import workers_inline

__all__ = ["workers_inline"]

CART, NEW = "shop/cart.py", "shop/né w*.py"
LAND = "Commit and land"


def append(claude, path, line="# changed"):
    file = claude.cwd / path
    content = f"{file.read_text() if file.exists() else ''}{line}\n"
    call = {"tool_name": "Write", "tool_input": {"file_path": str(file), "content": content}}
    claude.send("PreToolUse", **call)
    file.write_text(content)
    claude.send("PostToolUse", **call, tool_response={"type": "update"})


def work(repo, *paths, stop=True, line="# changed"):
    claude = Claude(repo.root)
    claude.send("UserPromptSubmit", prompt="Round the cart")
    for path in paths:
        append(claude, path, line)
    if stop:
        claude.send("Stop")


def press(owner, form, **typed):
    """Give all that the owner reads, from the press until its work has ended."""
    first = owner.submit(form, **typed)
    owner.wait()
    return f"{first.text} {owner.open('/').text}"


def ticked(page):
    return {
        box["aria-label"].removeprefix("Select "): "checked" in box
        for _, box in page.tags
        if box.get("form", "").startswith("commit-") and "aria-label" in box
    }


def state(repo):
    return repo.git("status", "--porcelain", "--branch"), repo.git("diff"), repo.git("diff", "--cached"), repo.head


def states(remit):
    return [each["state"] for each in remit("board")["missions"]]


@pytest.fixture
def owner(app, remit, workers_inline):
    remit("brain", "set", "--gate", "! grep -rh broken shop")
    return Visitor(app)


@pytest.fixture(autouse=True)
def identity(repo):
    repo.git("config", "user.name", "Test")
    repo.git("config", "user.email", "test@example.invalid")


@pytest.mark.parametrize("place", ["target", "branch", "worktree"])
def test_one_press_lands_only_the_agents_files_and_the_owners_stay_as_they_were(owner, remit, repo, place):
    if place == "branch":
        repo.git("switch", "-c", "work")
    here = repo.worktree("work") if place == "worktree" else repo
    here.write({"notes.txt": "mine\n", "shop/né was.py": "mine\n", "shop/prices.py": "staged\n"})
    here.git("add", "shop/prices.py")
    before, old = state(here)[:3], repo.head
    work(here, CART, NEW)
    (left,) = remit("tray")["left_edits"]
    assert (left["files"], left["other_files"], left["title"]) == ([CART, NEW], 3, "Round the cart")

    press(owner, owner.open("/").selection(LAND))
    assert state(here)[:3] == before
    assert repo.git("diff", "--name-only", "-z", old, "trunk").split("\0")[:-1] == [CART, NEW]
    assert repo.git("log", "-1", "--format=%s", "trunk") == "Change cart.py, né w*.py"
    assert "round" not in repo.git("log", "--all", "--reflog", "--format=%B %D").lower()  # git keeps no prompt.
    assert (remit("tray")["left_edits"], states(remit), remit("log", "audit")["ok"]) == ([], ["landed"], True)


def test_the_turn_that_left_the_edits_and_its_cost_count_for_their_mission(owner, remit, repo):
    claude = Claude(repo.root)
    for number, prompt in enumerate(("How are prices stored?", "Round the cart")):
        claude.send("UserPromptSubmit", prompt=prompt)
        if number:
            append(claude, CART)
        transcripts.append(Path.home() / "one.jsonl", transcripts.claude_line(number))
        claude.send("Stop")
    press(owner, owner.open("/").selection(LAND))
    (name,) = (each["mission_id"] for each in remit("board")["missions"])
    assert [each["fate"] and each["fate"]["state"] for each in remit("activity")["work"]] == [None, "landed"]
    spent = {row["mission"]: row["output_tokens"] for row in remit("cost", "--by", "mission")["rows"]}
    assert spent == {None: 100, name: 100}
    assert remit("mission", "show", name)["usage"]["output_tokens"] == 100
    assert "cost unknown" not in owner.open(f"/missions/{name}").text


@pytest.mark.parametrize("line", ["# broken", "# sent back"])
def test_the_agent_on_the_target_hears_what_became_of_its_edits(owner, remit, repo, line):
    work(repo, CART, line=line)
    press(owner, Form("/acts/commit-edits", owner.open("/").selection(LAND).fields))
    if line == "# sent back":
        owner.press(f"/missions/{remit('board')['missions'][0]['mission_id']}", "Send back", note=line)
    heard = (claude := Claude(repo.root)).send("UserPromptSubmit", prompt="Go on").context
    assert line in heard
    assert "do not commit" in heard
    repo.git("restore", CART)
    append(claude, CART)
    claude.send("Stop")
    press(owner, owner.open("/").selection(LAND))
    assert states(remit) == ["landed"]


def test_an_agent_goes_on_after_a_landing_on_the_same_branch(owner, remit, repo):
    here = repo.worktree("work")
    for line in ("# one", "# two"):
        work(here, CART, line=line)
        press(owner, owner.open("/").selection(LAND))
        assert repo.git("show", f"trunk:{CART}").endswith(line)
    assert states(remit) == ["landed", "landed"]


def test_edits_that_a_person_takes_along_to_a_new_branch_keep_their_button(owner, remit, repo):
    work(repo, CART)
    repo.git("switch", "-c", "mine")
    press(owner, owner.open("/").selection(LAND))
    assert (repo.git("show", f"trunk:{CART}").endswith("# changed"), repo.git("status", "--porcelain")) == (True, "")


@pytest.mark.parametrize("on_a_branch", [False, True])
def test_renames_deletions_modes_links_and_converted_line_ends_land_as_they_are(owner, remit, repo, on_a_branch):
    remit("brain", "set", "--squash")
    repo.commit("Convert", {".gitattributes": "*.bat text eol=crlf\n", "old.txt": "old\n", "run.sh": "true\n"})
    if on_a_branch:
        repo.git("switch", "-c", "work")
    work(repo, NEW)
    script = f"mv {CART} basket.py; rm old.txt; chmod +x run.sh; ln -s run.sh link; printf 'a\\r\\n' > go.bat"
    subprocess.run(["sh", "-c", script], cwd=repo.root, check=True)
    press(owner, owner.open("/").selection(LAND, ":"))
    assert (states(remit), repo.git("status", "--porcelain"), repo.git("diff", "trunk")) == (["landed"], "", "")
    assert (repo.root / "go.bat").read_bytes() == b"a\r\n"


def test_a_landing_that_fails_midway_leaves_the_edits_uncommitted_in_the_checkout(owner, remit, repo, monkeypatch):
    work(repo, CART, NEW)
    before, update = (state(repo), (repo.root / NEW).read_text()), targets._update_files

    def fail(*arguments):
        update(*arguments)
        raise OSError("No space left on device")

    monkeypatch.setattr(targets, "_update_files", fail)
    assert "No space left" in press(owner, owner.open("/").selection(LAND))
    assert ((state(repo), (repo.root / NEW).read_text()), states(remit)) == (before, ["waiting"])


def test_a_file_that_is_saved_after_its_gate_is_not_overwritten(owner, remit, repo):
    work(repo, CART)
    press(owner, Form("/acts/commit-edits", owner.open("/").selection(LAND).fields))
    repo.write({CART: "mine\n"})
    assert "target_dirty" in owner.press("/", "Land").text
    assert (repo.root / CART).read_text() == "mine\n"


def test_a_huge_file_of_the_owners_does_not_hide_the_agents_edits(owner, repo):
    with (repo.root / "data.bin").open("wb") as file:
        file.truncate(60_000_000)
    work(repo, CART)
    assert ticked(owner.open("/")) == {CART: True}


def test_red_edits_stay_in_the_checkout_and_the_next_press_goes_on_with_their_mission(owner, remit, repo):
    work(repo, CART, line="# broken")
    before = state(repo)
    assert "What it printed# broken" in press(owner, owner.open("/").selection(LAND))
    assert (state(repo), states(remit)) == (before, ["red"])

    repo.git("restore", CART)
    work(repo, CART, NEW)
    press(owner, owner.open("/").selection(LAND))
    assert (repo.git("status", "--porcelain"), states(remit)) == ("", ["landed"])


def test_a_copy_of_edits_that_were_since_discarded_is_never_replaced(owner, remit, repo):
    work(repo, CART, line="# broken")
    press(owner, owner.open("/").selection(LAND))
    repo.git("restore", CART)
    work(repo, NEW)
    press(owner, owner.open("/").selection(LAND))
    assert sorted(states(remit)) == ["landed", "red"]
    assert repo.git("show", f"change-cart-py:{CART}").endswith("# broken")


def test_edits_that_were_only_gated_show_once_and_land_later(owner, remit, repo):
    work(repo, CART, NEW)
    before = state(repo)
    press(owner, Form("/acts/commit-edits", owner.open("/").selection(LAND).fields), text="--Round it")
    assert (state(repo), states(remit), remit("tray")["left_edits"]) == (before, ["waiting"], [])
    owner.press("/", "Land")
    assert (repo.git("status", "--porcelain"), repo.git("log", "-1", "--format=%s")) == ("", "--Round it")


@pytest.mark.parametrize("own", ["added", "removed"])
def test_a_file_with_lines_of_the_owners_is_not_ticked(owner, repo, own):
    lines = (repo.root / CART).read_text().splitlines(keepends=True)
    repo.write({CART: "".join(["print('mine')\n", *lines] if own == "added" else lines[1:]), "notes.txt": "mine\n"})
    work(repo, CART, NEW)
    assert ticked(owner.open("/")) == {NEW: True, CART: False, "notes.txt": False}


def test_a_denied_edit_does_not_make_the_owners_change_the_agents(remit, repo):
    repo.write({CART: "mine\n"})
    with freeze_time(datetime.now(UTC) + timedelta(seconds=5)):
        (claude := Claude(repo.root)).about_to_edit(CART)
        claude.send("Stop")
    assert remit("tray")["left_edits"] == []


def test_committed_work_lands_at_one_signed_press_beside_the_owners_untracked_file(owner, remit, repo):
    work(here := repo.worktree("work"), CART)
    here.commit("Round to cents")
    here.write({"notes.txt": "broken\n"})
    owner.add_passkey()
    press(owner, owner.open("/").form("Gate and land"))
    assert (repo.git("log", "-1", "--format=%s"), states(remit)) == ("Round to cents", ["landed"])
    assert remit("log", "verify")["ok"]


def test_a_passkey_lands_no_edits_that_have_no_commit_to_sign(owner, remit, repo):
    work(repo, CART)
    owner.add_passkey()
    form = owner.open("/").selection("Commit and gate")
    assert "passkey_required" in press(owner, Form("/acts/commit-and-land", form.fields))
    press(owner, form)
    assert states(remit) == ["waiting"]


def test_green_work_with_a_warning_waits_for_a_second_press(owner, remit, repo):
    work(repo, "conftest.py")
    assert "a warning that you had not seen" in press(owner, owner.open("/").selection(LAND))
    assert states(remit) == ["waiting"]


def test_a_commit_that_the_page_did_not_show_is_not_landed(owner, remit, repo):
    work(here := repo.worktree("work"), CART)
    here.commit("Round to cents")
    form, head = owner.open("/").form("Gate and land"), repo.head
    here.commit("Unseen", {"more.txt": "1\n"})
    assert "stale_scope" in press(owner, form)
    assert repo.head == head


def test_a_gate_that_cannot_run_shows_its_output_in_the_tray(owner, remit, repo):
    remit("brain", "set", "--gate", "echo Looking | tr L C; no-such-linter")
    work(here := repo.worktree("work"), CART)
    here.commit("Round to cents")
    press(owner, owner.open("/").form("Gate and land"))
    assert "Cooking" in owner.open("/").text
    assert "could not run" in remit.text("tray")


def test_a_shell_edit_counts_where_the_program_names_it(remit, repo):
    claude = Claude(repo.root)
    claude.run(f"echo '# named' >> {CART}", changed=[CART])
    claude.run("echo '# unseen' >> shop/prices.py")
    claude.send("Stop")
    assert [(each["files"], each["other_files"]) for each in remit("tray")["left_edits"]] == [([CART], 1)]


def test_nothing_is_offered_during_a_turn_or_in_the_past(remit, repo):
    work(repo, CART, stop=False)
    assert remit("tray")["left_edits"] == []
    Claude(repo.root).send("Stop")
    assert len(remit("tray")["left_edits"]) == 1
    assert remit("tray", "--at", remit("log", "verify")["events"] - 1)["left_edits"] == []


def test_a_persons_edit_after_the_commit_is_not_the_agents(remit, repo):
    with freeze_time(datetime.now(UTC) - timedelta(hours=1)):
        work(repo, CART)
    repo.git("commit", "-am", "Round")
    repo.write({CART: "by hand\n"})
    assert remit("tray")["left_edits"] == []


@pytest.mark.parametrize("on_a_branch", [False, True])
@pytest.mark.parametrize(
    ("trouble", "code"),
    [
        ("edited", "stale_scope"),
        ("staged", "worktree_dirty"),
        ("locked", "target_busy"),
        ("no message", "invalid_input"),
    ],
)
def test_a_refused_press_leaves_the_checkout_as_it_was(owner, repo, on_a_branch, trouble, code):
    if on_a_branch:
        repo.git("switch", "-c", "work")
    if trouble == "staged":
        repo.write({CART: "only in the index\n"})
        repo.git("add", CART)
        repo.git("restore", "--source=HEAD", CART)
    work(repo, CART, NEW)
    form = owner.open("/").selection(LAND)
    if trouble == "edited":
        repo.write({NEW: "later\n"})
    if trouble == "locked":
        repo.write({".git/index.lock": ""})
    before = (state(repo), repo.git("branch"))
    assert code in press(owner, form, text=" " if trouble == "no message" else "Round")
    assert (state(repo), repo.git("branch")) == before


def test_an_unignored_environment_does_not_crowd_out_the_owners_other_files():
    dirty = dict.fromkeys([*(f".venv/lib/{n}.py" for n in range(100)), "src/a.py", "src/b.py", "zz.txt"], "blob")
    assert {"src/a.py", "src/b.py", "zz.txt"} == offered(["src/a.py"], dirty).keys()


@pytest.mark.parametrize(("message", "name"), [("Fix: it!", "fix-it-2"), ("Docs", "docs-2"), ("修正", "edits")])
def test_a_branch_takes_a_free_name(message, name):
    assert branch_for(message, ["fix-it", "docs/old"]) == name


@pytest.mark.parametrize(("is_discarded", "expected"), [(True, ["landed", "waiting"]), (False, ["landed"])])
def test_a_waiting_copy_is_replaced_only_by_edits_that_go_on_from_it(owner, remit, repo, is_discarded, expected):
    work(repo, CART, line="# first")
    press(owner, Form("/acts/commit-edits", owner.open("/").selection(LAND).fields))
    if is_discarded:
        repo.git("restore", CART)
    work(repo, CART, line="# second")
    press(owner, owner.open("/").selection(LAND))
    assert sorted(states(remit)) == expected
    assert repo.git("log", "--branches", "-S# first")


def test_a_prompt_whose_work_has_landed_titles_no_later_edits(owner, remit, repo):
    claude = Claude(repo.root)
    for prompt, line in (("Round the cart", "# broken"), ("Mend it", "# mended"), ("Add a tax", "# tax")):
        repo.git("restore", CART)
        claude.send("UserPromptSubmit", prompt=prompt)
        append(claude, CART, line)
        claude.send("Stop")
        press(owner, owner.open("/").selection(LAND))
    assert sorted(each["title"] for each in remit("board")["missions"]) == ["Add a tax", "Round the cart"]


def test_what_a_person_commits_for_an_agent_that_went_on_after_a_landing_is_ready(owner, remit, repo):
    claude = Claude((here := repo.worktree("work")).root)
    for prompt in ("Round the cart", "Mend it", "Add a tax"):
        claude.send("UserPromptSubmit", prompt=prompt)
        append(claude, CART)
        claude.send("Stop")
        here.commit("Work")
        if prompt == "Mend it":
            press(owner, owner.open("/").form("Gate and land"))
    found = {each["title"]: each["state"] for each in remit("board")["missions"]}
    assert found == {"Round the cart": "landed", "Add a tax": "ready"}


def test_a_link_that_a_shell_makes_is_no_edit_of_the_file_that_it_points_to(remit, repo):
    repo.write({CART: "mine\n"})
    (claude := Claude(repo.root)).run(f"ln -s {CART} link.py", changed=["link.py"])
    claude.send("Stop")
    assert remit("tray")["left_edits"][0]["files"] == ["link.py"]


def test_rejected_edits_that_stay_in_the_checkout_do_not_land_unseen_with_the_next(owner, remit, repo):
    work(repo, CART, line="# unwanted")
    press(owner, Form("/acts/commit-edits", owner.open("/").selection(LAND).fields))
    owner.reject(remit("board")["missions"][0]["mission_id"])
    work(repo, NEW)
    assert ticked(page := owner.open("/")) == {NEW: True, CART: False}
    assert "you rejected this" in page.text
    assert "a warning that you had not seen" in press(owner, page.selection(LAND, ":"))


def test_a_second_session_whose_edits_join_a_copy_shares_its_fate(owner, remit, repo):
    work(repo, CART)
    press(owner, Form("/acts/commit-edits", owner.open("/").selection(LAND).fields))
    (second := Claude(repo.root, "two")).send("UserPromptSubmit", prompt="Add a tax")
    append(second, NEW)
    second.send("Stop")
    press(owner, owner.open("/").selection(LAND))
    assert states(remit) == ["landed"]
    assert [each["fate"] and each["fate"]["state"] for each in remit("activity")["work"]] == ["landed", "landed"]


def test_edits_that_were_squashed_upstream_are_not_offered_again_and_keep_their_stamp(owner, remit, repo):
    origin = Remote.of(repo)
    repo.git("branch", "-u", "origin/trunk")
    work(repo, CART)
    press(owner, Form("/acts/commit-edits", owner.open("/").selection(LAND).fields))
    (mission,) = remit("board")["missions"]
    repo.git("push", "origin", mission["branch"])
    origin.commit_on("trunk", "Squashed", tree_of=mission["branch"])
    repo.git("fetch")
    owner.press("/", "Stamp all")
    assert (states(remit), remit("tray")["left_edits"]) == (["landed"], [])

    repo.git("reset", "--hard", "origin/trunk")
    said = remit("why", CART)["lines"][-1]
    assert (said["mission"]["mission_id"], said["stamp"]["way"]) == (mission["mission_id"], "arrived")
    work(repo, CART, line="# more")
    assert remit("tray")["left_edits"][0]["files"] == [CART]
