"""What runners spend, by the tokens that their programs report."""

import json
from pathlib import Path

import pytest

from tests.support.runners import ADD_TEST, MEND, repo, runners, till, workers_inline  # noqa: F401
from tests.support.transcripts import (
    ASTRA,
    FLASH,
    HAIKU,
    OPUS,
    USD,
    append,
    claude_line,
    codex_head,
    codex_lines,
    model_usage,
)

STARTED = [{"type": "thread.started", "thread_id": "t-1"}, {"type": "turn.started"}]
DONE = {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}}


@pytest.fixture
def printing(runners):
    def add(name, form, *events, first="true", words=(), **keys):
        append(runners.folder / f"{name}.out", *events)
        command = ["sh", "-c", f'{first}; cat "$0/{name}.out"', "{spec_dir}", *words]
        runners.add(name, output=form, command=command, **keys)

    return add


def turn(responses):
    counts = {"input_tokens": 1000, "cached_input_tokens": 300, "output_tokens": 100}
    return {"type": "turn.completed", "usage": {name: count * responses for name, count in counts.items()}}


def keep_rollouts(model=ASTRA):
    day = Path.home() / ".codex/sessions/2026/03/01"
    append(day / "rollout-a-t-1.jsonl", codex_head("t-1"), *codex_lines(1, model), *codex_lines(2, model))
    append(day / "rollout-b-t-2.jsonl", codex_head("t-2", "t-1"), *codex_lines(3, model))


def rows(remit, by):
    listed = remit("cost", "--by", by)["rows"]
    return {row[by]: (row["input_tokens"], row["output_tokens"], pytest.approx(row["cost_usd"])) for row in listed}


def test_a_codex_run_costs_its_tokens_and_its_sub_agents_and_not_its_cap(remit, printing):
    keep_rollouts()
    printing("codex", "codex", *STARTED, DONE, turn(2))
    ran = remit("run", "codex", "Say done")
    assert (ran["cost_usd"], ran["cost"]["unknown_usd"]) == (pytest.approx(3 * USD[ASTRA]), 0)
    assert rows(remit, "model") == {ASTRA: (3000, 300, 3 * USD[ASTRA])}
    assert "$0.03 at list prices" in remit.text("lineage", ran["run_id"])


@pytest.mark.parametrize("words", [("-m", ASTRA), (f"--model={ASTRA}",), ("-c", f'model="{ASTRA}"')])
def test_with_no_rollout_the_command_names_the_model_and_a_sum_is_no_long_request(remit, printing, words):
    printing("codex", "codex", *STARTED, DONE, turn(400), words=words, max_cost_usd=9)
    assert remit("run", "codex", "Say done")["cost_usd"] == pytest.approx(400 * USD[ASTRA])


@pytest.mark.parametrize("model", ["homemade", None])
def test_an_unpriced_run_has_tokens_and_is_still_charged_its_cap(remit, printing, model):
    if model:
        keep_rollouts(model)
    printing("codex", "codex", *STARTED, DONE, turn(3))
    ran = remit("run", "codex", "Say done")
    assert (ran["cost_usd"], ran["cost"]["unknown_usd"]) == (None, 2)
    assert rows(remit, "model") == {model: (3000, 300, None)}


def test_a_codex_run_that_outspends_its_cap_gets_no_retry(remit, printing):
    keep_rollouts()
    printing("codex", "codex", *STARTED, DONE, turn(2), max_cost_usd=0.01, verify="false")
    assert json.loads(remit.run("--json", "run", "codex", "Say done").stdout)["status"] == "budget"
    assert rows(remit, "agent") == {"codex": (3000, 300, 3 * USD[ASTRA])}


@pytest.mark.parametrize("form", ["claude", "codex"])
def test_a_run_that_is_cut_short_is_a_lower_bound_and_is_charged_its_cap(remit, printing, form):
    keep_rollouts()
    printing("cut", form, *(STARTED if form == "codex" else [claude_line(1), claude_line(1)]))
    assert json.loads(remit.run("--json", "run", "cut", "Say done").stdout)["cost"]["unknown_usd"] == 2
    total = remit("cost")["total"]
    expected = 3 * USD[ASTRA] if form == "codex" else USD[OPUS]
    assert (total["cost_usd"], total["lower_bound"]) == (pytest.approx(expected), True)


def test_claude_keeps_its_own_dollars_gemini_is_priced_and_a_silent_runner_is_left_out(remit, runners, printing):
    models = model_usage({OPUS: 2, HAIKU: 1}, factor=2)
    own = 2 * (2 * USD[OPUS] + USD[HAIKU])
    printing("claude", "claude", {"type": "result", "result": "Done.", "total_cost_usd": own, "modelUsage": models})
    tokens = {"input": 5600, "prompt": 8000, "candidates": 800, "cached": 2400, "thoughts": 160}
    stats = {"models": {FLASH: {"api": {"totalRequests": 8}, "tokens": tokens}}}
    printing("gemini", "gemini", {"response": "Done.", "stats": stats})
    runners.priced("script", cost=0.25)
    runners.add("silent")
    for name in ("claude", "gemini", "script", "silent"):
        remit("run", name, "Say done")
    assert rows(remit, "agent") == {
        "claude": (4500, 300, own),
        "gemini": (8000, 960, 8 * USD[FLASH]),
        "script": (None, None, 0.25),
        "silent": (None, None, None),
    }
    listed = {row["program"]: row["at_list_prices"] for row in remit("cost", "--by", "program")["rows"]}
    assert listed == {"claude": False, "gemini": True, None: False}
    assert "leaves out 1 call of runners" in remit.text("cost")


def test_a_hand_off_counts_once_under_the_peer(remit, runners, printing):
    keep_rollouts()
    printing("codex", "codex", *STARTED, DONE, turn(2))
    choice = """echo '{"status": "success", "output": "codex", "cost_usd": 0.1}'"""
    runners.add("lead", output="json", ask=choice, delegation={"enabled": True, "when": ["on_start"]})
    whole = remit("run", "lead", "Say done")["cost_usd"]
    assert rows(remit, "agent") == {"lead": (None, None, 0.1), "codex": (3000, 300, 3 * USD[ASTRA])}
    assert remit("cost")["total"]["cost_usd"] == pytest.approx(whole)


@pytest.mark.usefixtures("workers_inline")
def test_a_judge_adds_to_a_missions_cost_and_gets_no_credit_for_it(remit, runners, till):
    runners.priced("builder", cost=0.5, first=f"{MEND}; {ADD_TEST}")
    runners.priced("judge", "APPROVE: fine", cost=0.25, capability="review-runner")
    remit("brain", "set", "--judge", "judge")
    mission_id = remit("mission", "open", "Add, and do not subtract")["mission_id"]
    remit("mission", "spawn", mission_id, "--runner", "builder", "--wait")
    remit("sweep", "--wait")
    till.land(mission_id)
    outcomes = {row["agent"]: row["outcomes"] for row in remit("cost")["rows"]}
    assert (outcomes["builder"]["missions_cost_usd"], outcomes["judge"]) == (0.5, None)
    assert outcomes["builder"]["first_gate"] == {"count": 1, "of": 1, "rate": None}
    assert rows(remit, "mission") == {mission_id: (None, None, 0.75)}
