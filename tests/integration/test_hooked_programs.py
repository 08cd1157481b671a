"""Codex, Gemini CLI and Cursor are on the same record as Claude Code, as far as each shows its work."""

import re
from pathlib import Path

import pytest

from remit.adapters.hooks.received import Received
from tests.support.claude import INVOICES, RETRIES, Claude
from tests.support.hooked import Codex, Cursor, Gemini, context

UPLOADER, INVOICE, CART = "shop/uploader.py", "billing/invoice.py", "shop/cart.py"
INSTALLED = [("cursor",), ("claude",), ("cursor", "claude", "cursor")]


@pytest.fixture
def codex(repo):
    return Codex(repo.root)


@pytest.fixture
def gemini(repo):
    return Gemini(repo.root)


@pytest.fixture
def rows(remit):
    return lambda: sorted(remit("delegations")["delegations"], key=lambda row: row["touched"] or [])


@pytest.fixture
def roster(remit):
    return lambda: remit("presence", "list")["presences"]


@pytest.mark.parametrize("program", [Codex, Gemini, Cursor])
def test_each_program_hears_once_of_a_collision_with_another_and_opens_its_branchs_mission(repo, remit, program):
    repo.git("switch", "-qc", "fix")
    agent, claude = program(repo.root), Claude(repo.root)
    assert agent.edit(CART) == ""
    assert [mission["branch"] for mission in remit("board")["missions"]] == ["fix"]
    assert f"{program.program}-" in claude.edit(CART).context
    assert agent.edit(CART).count(f"are both changing {CART}") == 1
    assert agent.edit(CART) == ""


@pytest.mark.parametrize(
    ("program", "before", "tool", "end"),
    [(Gemini, "BeforeTool", "run_shell_command", "AfterAgent"), (Cursor, "preToolUse", "Shell", "stop")],
)
def test_a_commit_that_a_shell_makes_on_the_target_is_its_agents(repo, remit, program, before, tool, end):
    agent, call = program(repo.root), {"tool_name": tool, "tool_input": {"command": "git commit -am Mine"}}
    assert not Received(agent.program, agent.event(before, **call).encode(), 1).is_quiet
    assert not agent.send(before, **call)
    repo.commit("Mine", {CART: "# mine\n"})
    mine = repo.git("rev-parse", "HEAD").strip()
    repo.commit("The owner's", {INVOICE: "# theirs\n"})
    agent.send(end)
    [mission] = remit("board")["missions"]
    assert [each["commit"] for each in mission["work"]["commits"]] == [mine]


def test_a_patch_names_every_file_that_it_adds_changes_moves_or_deletes(repo, roster):
    lines = ["*** Add File: new file.py\r", "+*** Add File: quoted.py", "*** Update File: cart.py"]
    lines += [
        "*** Move to: basket.py",
        "*** Add File: no\0file",
        "@@",
        " *** Delete File: quoted.py",
        f"*** Delete File: ../{INVOICE}",
    ]
    codex = Codex(repo.root / "shop")
    codex.send("PreToolUse", **codex.patching(*lines))
    codex.send("PreToolUse", **codex.editing("remote.py") | {"tool_target_is_remote": True})
    assert set(roster()[0]["working_set"]) == {"shop/new file.py", CART, "shop/basket.py", INVOICE}


def test_codexs_sub_agents_get_their_own_packets_as_they_start_and_are_graded(codex, rows):
    codex.send("UserPromptSubmit", prompt="Make the shop better")
    first, second = codex.spawn("retry_uploader"), codex.spawn("render_invoice", message=RETRIES)
    packets = [context(child.send("SubagentStart")) for child in (second, first)]
    assert [re.search(r"\w+/\w+\.py", packet)[0] for packet in packets] == [INVOICE, UPLOADER]
    assert "cannot read your task" in packets[0]
    first.edit(UPLOADER)
    second.edit(INVOICE)
    assert first.stop() == second.stop("OUTCOME: failure") == {}
    assert [(row["touched"], row["outcome"]) for row in rows()] == [([INVOICE], "failure"), ([UPLOADER], "success")]
    assert codex.send("Stop", stop_hook_active=True) == {}
    turn = codex.send("Stop", stop_hook_active=False)
    assert (turn["decision"], "'render_invoice'" in turn["reason"]) == ("block", True)
    assert codex.send("Stop", stop_hook_active=False) == {}


@pytest.mark.parametrize("last", ["success", "failure"])
def test_a_follow_up_task_is_graded_though_codex_announces_no_start_for_it(codex, rows, roster, last):
    codex.send("UserPromptSubmit", prompt=RETRIES)
    child = codex.spawn("retries")
    child.send("SubagentStart")
    child.edit(UPLOADER)
    child.stop("OUTCOME: success")
    codex.write("README.md")
    child.send("PreToolUse", tool_name="Bash", tool_input={"command": "python fix.py"})
    child.write(INVOICE)
    child.edit(CART)
    assert [each["theme"] for each in roster() if each["parent"]] == ["retries"]
    child.stop(f"OUTCOME: {last}")
    assert [(row["outcome"], row["touched"]) for row in rows()] == [(last, [INVOICE, CART, UPLOADER])]


def test_a_sub_agent_with_a_hidden_task_is_not_faulted_for_changing_nothing(codex, rows):
    codex.send("UserPromptSubmit", prompt=RETRIES)
    child = codex.spawn("find_callers")
    child.send("SubagentStart")
    child.stop()
    assert ([row["status"] for row in rows()], codex.send("Stop")) == (["graded"], {})


def test_a_hidden_tasks_grade_says_so_and_tests_no_prediction(codex, rows, remit):
    codex.send("UserPromptSubmit", prompt=RETRIES)
    child = codex.spawn("mend_docs")
    child.send("SubagentStart")
    child.edit("README.md")
    child.stop()
    assert codex.send("Stop") == {}
    remit("debrief", rows()[0]["delegation_id"], "--amend", "--reason", "One more.", "--touched", CART)
    assert ("task_hidden" in rows()[0]["caveats"], remit("calibration")["rows"]) == (True, 0)


def test_a_name_alone_gets_no_packet_and_its_sub_agent_is_still_on_the_roster(codex, rows, roster):
    child = codex.spawn("retry_uploader", message=RETRIES)
    assert child.send("SubagentStart") == {}
    assert [each["theme"] for each in roster() if each["parent"]] == ["retry_uploader"]
    codex.send("UserPromptSubmit", prompt=RETRIES)
    assert child.spawn("retry_uploader").send("SubagentStart") == {}
    child.stop()
    assert rows() == []


@pytest.mark.parametrize("obstacle", ["late", "no rollout"])
def test_a_sub_agent_that_never_heard_its_packet_is_not_graded_against_it(codex, rows, obstacle):
    codex.send("UserPromptSubmit", prompt=RETRIES)
    children = [codex.spawn("retries"), codex.spawn("backoff")]
    for child in children:
        rollout = Path(child.own["transcript_path"])
        hidden = rollout.rename(rollout.with_suffix(".away")) if obstacle == "no rollout" else rollout
        assert child.send("SubagentStart", in_time=lambda: obstacle != "late") == {}
        hidden.rename(rollout)
    for child in children:
        child.write(UPLOADER)
        child.stop()
    assert [row["status"] for row in rows()] == ["expired"] * 2


def test_a_prompt_is_kept_masked_and_remits_own_turn_is_no_prompt(codex, remit):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    codex.send("UserPromptSubmit", prompt=f"{RETRIES} with {token}")
    codex.send("UserPromptSubmit", prompt=f"This is from Remit, not from the user.\n\n{INVOICES}")
    shown = remit.run("--json", "log", "show").stdout
    assert (f"{RETRIES} with [masked]" in shown, token in shown, INVOICES in shown) == (True, False, False)


def test_geminis_lone_sub_agent_is_charged_with_all_that_changes_while_its_parent_waits(gemini, rows, roster):
    gemini.edit(CART)
    call = gemini.spawn(RETRIES)
    assert call["prompt"].startswith(f"{RETRIES}\n\n# Remit packet dlg_")
    gemini.edit(UPLOADER)
    gemini.write(INVOICE)
    assert [each["working_set"] for each in roster()] == [[CART], [UPLOADER]]
    assert INVOICE in gemini.returned(call)
    [row] = rows()
    assert (row["touched"], row["outcome"]) == ([INVOICE, UPLOADER], "success")
    assert "attribution_uncertain" not in row["caveats"]
    assert len(roster()) == 1


def test_the_same_task_twice_in_a_row_is_two_sub_agents(gemini, rows):
    for path in (UPLOADER, CART):
        gemini.spawn(RETRIES)
        gemini.edit(path)
        gemini.returned({"agent_name": "generalist", "prompt": RETRIES})
    assert [row["touched"] for row in rows()] == [[CART], [UPLOADER]]


def test_side_by_side_nobody_is_charged_or_told_where_the_author_is_unknown(repo, gemini, rows):
    Claude(repo.root).edit("README.md")
    first, second = gemini.spawn(RETRIES), gemini.spawn(INVOICES)
    assert gemini.edit(UPLOADER) == gemini.edit(INVOICE) == ""
    gemini.write(CART)
    heard = gemini.returned(second) + gemini.returned(first, wrote=[UPLOADER])
    assert ("collision" in heard, "graded" in heard) == (True, False)
    assert [row["touched"] for row in rows()] == [[], [UPLOADER]]
    assert all("attribution_uncertain" in row["caveats"] for row in rows())


def test_an_interrupted_sub_agent_is_not_charged_with_the_next_turn(gemini, rows, roster):
    gemini.spawn(RETRIES)
    gemini.edit(UPLOADER)
    gemini.send("BeforeAgent", prompt="Never mind")
    gemini.edit(CART)
    assert [(row["touched"], row["outcome"]) for row in rows()] == [([UPLOADER], "partial")]
    assert [each["working_set"] for each in roster()] == [[CART]]


def test_gemini_gets_one_more_turn_for_a_grade_that_it_has_not_heard(gemini):
    gemini.spawn(RETRIES)
    gemini.edit(INVOICE)
    assert gemini.send("AfterAgent", stop_hook_active=True) == {}
    turn = gemini.send("AfterAgent", stop_hook_active=False)
    assert (turn["decision"], INVOICE in turn["reason"]) == ("deny", True)


def test_a_kind_of_geminis_that_only_reads_gets_anchors_and_no_grade(gemini, rows):
    call = gemini.spawn(RETRIES, "codebase_investigator")
    gemini.returned(call)
    assert (UPLOADER in call["prompt"], rows()) == (True, [])


@pytest.mark.parametrize("installed", INSTALLED, ids="+".join)
def test_cursor_is_counted_and_told_once_through_whichever_hooks_it_runs(repo, rows, roster, installed):
    cursor = Cursor(repo.root, installed=installed)
    [north] = cursor.send("sessionStart")
    assert "shop" in north["additional_context"]
    first, second = cursor.spawn(RETRIES), cursor.spawn(INVOICES)
    for path in (UPLOADER, INVOICE, CART):
        cursor.edit(path)
    cursor.stop(first["prompt"], UPLOADER)
    assert [row["status"] for row in rows()] == ["live", "graded"]
    cursor.stop(second["description"], INVOICE, CART)
    assert [row["touched"] for row in rows()] == [[INVOICE, CART], [UPLOADER]]
    assert cursor.send("stop", status="aborted", loop_count=0) == []
    assert cursor.send("stop", status="completed", loop_count=1) == []
    [turn] = cursor.send("stop", status="completed", loop_count=0)
    assert CART in turn["followup_message"]
    assert [each["agent_id"] for each in roster()] == ["cursor-one"]
    cursor.send("sessionEnd")
    assert roster() == []


def test_a_stop_that_fits_none_of_several_sub_agents_grades_none(repo, rows):
    cursor = Cursor(repo.root)
    cursor.spawn(RETRIES), cursor.spawn(INVOICES)
    cursor.stop("Something else")
    assert [row["status"] for row in rows()] == ["live"] * 2


def test_claude_gets_no_second_turn_in_a_row(repo):
    claude = Claude(repo.root)
    claude.spawn()
    child = claude.child("a")
    child.start()
    child.stop("OUTCOME: failure")
    assert claude.send("Stop", stop_hook_active=True).context == ""
    assert "failure" in claude.send("Stop", stop_hook_active=False).context
