"""What MCP tools say of themselves, and how they read their arguments."""

import pytest

from remit.adapters.mcp.arguments import ignored, parse
from remit.adapters.mcp.catalogue import TOOLS, named
from remit.adapters.mcp.tool import Tool, input_schema
from remit.domain.refusals import Refusal

ADDED_BY_CLIENTS = (
    *("wait_for_previous", "waitForPreviousTools", "task_progress", "toolCallId", "session_id", "conversation_id"),
    *("request_id", "correlation_id", "_meta", "description", "explanation", "reason", "timeout", "context"),
)
PLAUSIBLE = {"class": "bug", "feedback": "wrong", "phase": "executing", "tasks": [{"key": "a", "title": "A"}]}


def test_a_tool_cannot_be_defined_without_its_effect():
    with pytest.raises(TypeError, match="effect"):

        class Silent(Tool):
            name = "silent"


@pytest.mark.parametrize("tool", [*TOOLS, named("list_peers"), named("delegate__adder")], ids=lambda tool: tool.name)
def test_what_a_client_adds_changes_nothing(tool):
    needed = {name: PLAUSIBLE.get(name, "x") for name in input_schema(tool).get("required", ())}
    assert parse(tool, needed | dict.fromkeys(ADDED_BY_CLIENTS, True)) == parse(tool, needed)


@pytest.mark.parametrize(
    ("tool", "given", "meant"),
    [
        ("north", "tsak", "task"),
        ("north", "Task", "task"),
        ("north", "work_tree", "worktree"),
        ("delegate", "fence", "fences"),
        ("delegate", "fenses", "fences"),
        ("delegate", "maxNodes", "max_nodes"),
        ("board", "mission", "mission_id"),
        ("board", "misson_id", "mission_id"),
        ("presence", "tll", "ttl"),
        ("report", "clas", "class"),
        ("delegate", "must_not_touch", "fences"),
        ("delegate", "mayTouch", "paths"),
        ("debrief", "id", "delegation_id"),
        ("debrief", "status", "outcome"),
        ("mission_open", "dependsOn", "after"),
    ],
)
def test_a_misspelt_argument_is_named_with_the_one_that_was_meant(tool, given, meant):
    with pytest.raises(Refusal) as refused:
        parse(named(tool), {given: "x", "wait_for_previous": True})
    assert refused.value.message == f"{given}: unknown key, did you mean {meant}?"


@pytest.mark.parametrize("given", ["verify", "Verify", "verfy", "verify_command"])
def test_a_debrief_is_not_recorded_without_the_check_that_it_asked_for(given):
    with pytest.raises(Refusal, match=f"{given}: not offered here"):
        parse(named("debrief"), {given: "pytest"})


def test_one_value_in_place_of_a_list_is_refused_in_the_words_of_json():
    with pytest.raises(Refusal, match="evidence: Input should be a list"):
        parse(named("memory_add"), {"text": "Prices are in cents.", "evidence": "README.md"})


def test_another_name_that_a_tool_accepts_is_no_misspelling():
    tasks = PLAUSIBLE["tasks"]
    assert parse(named("plan_add"), {"task": tasks}) == parse(named("plan_add"), {"tasks": tasks})


def test_a_wrong_guess_is_never_ignored_in_silence():
    assert ignored(named("north"), ["task", "wait_for_previous"]) is None
    assert ignored(named("north"), ["query"]) == "Ignored, since north has no such argument: query."
    with pytest.raises(Refusal, match=r"query: Field required; Ignored.*: words"):
        parse(named("memory_recall"), {"words": "discount"})
