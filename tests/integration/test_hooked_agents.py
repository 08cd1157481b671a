"""Presences, collisions and missions of agents that were never asked to say anything."""

import subprocess
from datetime import timedelta

import pytest
from freezegun import freeze_time

from tests.support.claude import Claude
from tests.support.repository import SHOP, Repository

PAST_THE_TTL = timedelta(seconds=121)


@pytest.fixture
def claude(repo):
    return Claude(repo.root)


@pytest.fixture
def clock():
    with freeze_time("2030-01-01", real_asyncio=True, ignore=["subprocess", "threading", "selectors"]) as frozen:
        yield frozen


def roster(remit):
    return {presence["agent_id"]: presence for presence in remit("presence", "list")["presences"]}


def test_a_session_starts_with_north_and_leaves_when_it_ends(claude, remit):
    assert 'Brain "shop"' in claude.send("SessionStart", source="startup").context
    assert list(roster(remit)) == ["claude-one"]
    claude.child("a").start()
    assert roster(remit)["claude-one/a"]["parent"] == "claude-one"
    claude.send("SessionEnd", reason="other")
    assert roster(remit) == {}


def test_sessions_whose_ids_start_alike_are_two_agents(repo, remit):
    for last in "12":
        Claude(repo.root, f"00000000-0000-4000-8000-00000000000{last}").send("UserPromptSubmit")
    assert len(roster(remit)) == 2


def test_an_agent_that_was_given_a_name_keeps_it(claude, remit, monkeypatch):
    monkeypatch.setenv("REMIT_AGENT", "coder")
    claude.send("UserPromptSubmit")
    assert list(roster(remit)) == ["coder"]


def test_two_agents_about_to_edit_one_file_are_each_warned_once(repo, claude):
    other = Claude(repo.worktree("other").root, "two")
    assert claude.about_to_edit("shop/cart.py").context == ""
    warning = "claude-one and claude-two are both changing shop/cart.py"
    assert warning in other.about_to_edit("shop/cart.py").context
    assert claude.send("Stop").context == ""
    assert warning in claude.send("UserPromptSubmit").context
    assert claude.edit("shop/cart.py").context == other.edit("shop/cart.py").context == ""


def test_separate_worktrees_with_separate_files_are_quiet(repo, claude):
    claude.edit("shop/cart.py")
    assert Claude(repo.worktree("other").root, "two").edit("shop/prices.py").context == ""


def test_a_warning_that_could_not_arrive_in_time_is_given_at_the_next_step(repo, claude):
    Claude(repo.root, "two").edit("shop/cart.py")
    assert claude.about_to_edit("shop/cart.py", in_time=lambda: False).context == ""
    assert "shop/cart.py" in claude.send("PreToolUse", tool_name="Bash", tool_input={"command": "ls"}).context


def test_the_edited_file_decides_the_worktree_wherever_the_shell_stands(repo, claude, remit):
    worktree = repo.worktree("feature")
    claude.about_to_edit(worktree.root / "new/folder/file.py")
    claude.send("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    presence = roster(remit)["claude-one"]
    assert (presence["worktree"], presence["branch"]) == (str(worktree.root), "feature")
    assert presence["working_set"] == ["new/folder/file.py"]


def test_an_agent_that_edited_another_brain_leaves_that_one_too(claude, remit, tmp_path):
    other = Repository.create(tmp_path / "other", SHOP)
    claude.about_to_edit(other.root / "README.md")
    assert list(roster(remit.at(other))) == ["claude-one"]
    claude.send("SessionEnd")
    assert roster(remit.at(other)) == {}


@pytest.mark.parametrize("path", ["../notes.md", ".git/config"])
def test_a_file_that_is_no_part_of_a_brain_is_no_edit(claude, remit, path):
    claude.about_to_edit(path)
    assert roster(remit)["claude-one"]["intent"] == "read"


def test_a_notebook_and_a_symlink_count_as_the_files_that_they_change(repo, claude, remit):
    (repo.root / "CLAUDE.md").symlink_to("README.md")
    claude.about_to_edit("CLAUDE.md")
    claude.send("PreToolUse", tool_name="NotebookEdit", tool_input={"notebook_path": "plots.ipynb"})
    assert roster(remit)["claude-one"]["working_set"] == ["README.md", "plots.ipynb"]


def test_an_agent_in_a_long_step_stays_and_a_killed_one_goes(repo, remit, clock):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as program:
        Claude(repo.root, pid=program.pid).send("UserPromptSubmit")
        clock.tick(timedelta(hours=1))
        assert list(roster(remit)) == ["claude-one"]
        program.kill()
    assert roster(remit) == {}


@pytest.mark.parametrize("ending", [{"name": "Stop"}, {"name": "Notification", "notification_type": "idle_prompt"}])
def test_an_agent_that_waits_for_its_user_lapses(claude, remit, clock, ending):
    claude.edit("shop/cart.py")
    claude.send(**ending)
    clock.tick(PAST_THE_TTL)
    assert roster(remit) == {}


def test_a_sub_agent_in_the_background_outlasts_the_turn_and_an_interrupted_one_does_not(claude, remit, clock):
    claude.child("running").start()
    claude.child("cut").start()
    claude.send("Stop", background_tasks=[{"id": "running", "type": "subagent", "status": "running"}])
    clock.tick(PAST_THE_TTL)
    assert list(roster(remit)) == ["claude-one/running"]


def test_the_first_edit_on_a_branch_opens_its_one_mission_and_the_target_has_none(repo, claude, remit):
    claude.edit("shop/cart.py")
    assert remit("board")["missions"] == []
    repo.git("switch", "-qc", "discounts")
    claude.edit("shop/cart.py")
    Claude(repo.root, "two").edit("shop/prices.py")
    assert [(each["branch"], each["origin"], each["phase"]) for each in remit("board")["missions"]] == [
        ("discounts", "hook", "executing")
    ]


def test_a_target_that_the_owner_sets_outranks_the_one_that_hooks_remember(repo, claude, remit):
    claude.edit("shop/cart.py")
    repo.git("branch", "release")
    remit("brain", "set", "--target", "release")
    Claude(repo.root, "two").edit("shop/prices.py")
    assert [mission["branch"] for mission in remit("board")["missions"]] == ["trunk"]


def test_hooks_record_nothing_during_a_pause(claude, remit):
    assert remit("pause")["paused"]
    head = remit("log", "verify")["head"]
    assert claude.send("SessionStart").output == claude.edit("README.md").output == claude.spawn().heard.output == {}
    assert remit("log", "verify")["head"] == head
    assert not remit("resume")["paused"]
    assert claude.spawn().heard.prompt


@pytest.mark.parametrize("command", [["pause"], ["resume"], ["notify", "set", "true"]])
def test_an_agent_can_neither_pause_nor_resume_nor_set_what_is_run(remit, command):
    assert remit.as_agent("coder").refused(*command)["refused"] == "owner_only"


def test_the_notification_command_is_set_and_cleared_and_holds_no_secret(remit):
    assert remit("notify", "set", "say ready")["notify_command"] == "say ready"
    assert remit.refused("notify", "set", "curl https://me:hunter2@example.invalid")["refused"] == "holds_secret"
    assert remit("notify", "set", "")["notify_command"] is None


@pytest.mark.parametrize("call", [["north"], ["presence", "beat", "--path", "shop"]])
def test_a_call_of_its_own_does_not_hide_an_agents_first_edit_on_a_branch(repo, claude, remit, call):
    claude.edit("shop/cart.py")
    repo.git("switch", "-qc", "discounts")
    remit.as_agent("claude-one")(*call)
    claude.edit("shop/cart.py")
    assert [each["branch"] for each in remit("board")["missions"]] == ["discounts"]


def test_the_block_that_an_agent_names_for_a_hooks_mission_holds_at_the_gate(repo, claude, remit):
    remit("brain", "set", "--gate", "true")
    repo.git("switch", "-qc", "discounts")
    claude.about_to_edit("shop/cart.py")
    named = remit("mission", "open", "Bill the discount", "--block", "billing")
    remit("mission", "open", "Round the discount")
    repo.commit("Round", {"shop/cart.py": ""})
    assert remit("mission", "gate", named["mission_id"])["block_id"] == named["block_id"]
