"""What Remit counts of each real program, against what the program says and the scripted model served."""

import json

import pytest

from tests.hosts.machine import PROGRAMS, report, say, sub_agent, write
from tests.support.transcripts import append

PROMPT, TASK = "Have the uploader retry failed uploads", "Retry failed uploads with backoff in the uploader"
SCRIPTS = {
    PROMPT: [*sub_agent("retry_uploads", TASK), say("Done.")],
    TASK: [write("shop/retry.py", "ATTEMPTS = 3\n"), report("OUTCOME: success")],
}


@pytest.fixture
def cost(machine, repo):
    return lambda: machine.remit(repo.root, "cost").json()


def install(machine, repo, program):
    machine.remit(repo.root, "install", program, "--user").json()
    machine.trust(program, repo.root)


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_session_and_its_sub_agent_cost_what_was_served(machine, repo, cost, program):
    install(machine, repo, program)
    served = [each["cue"] for each in machine.agent(program, repo.root, SCRIPTS).requests]
    shown = cost()
    parent, child = sorted(shown["rows"], key=lambda row: row["agent"])
    for row, cue in ((parent, PROMPT), (child, TASK)):
        assert (row["input_tokens"], row["output_tokens"]) == (1000 * served.count(cue), 100 * served.count(cue))
    assert child["agent"] == machine.remit(repo.root, "why", "shop/retry.py").json()["lines"][0]["agent"]
    assert (shown["total"]["lower_bound"], shown["total"]["at_list_prices"]) == (False, program != "claude")
    assert shown["total"]["cost_usd"] > 0


def test_a_resumed_compacted_and_forked_session_matches_claude_codes_own_total(machine, repo, cost):
    install(machine, repo, "claude")
    first = json.loads(machine.agent("claude", repo.root, SCRIPTS).stdout)
    assert cost()["total"]["cost_usd"] == pytest.approx(first["total_cost_usd"])
    for more in (["-p", "Go on"], ["-p", "/compact"], ["--fork-session", "-p", "Try another way"]):
        command = ["claude", "--output-format", "json", "--resume", first["session_id"], *more]
        own = machine.run(repo.root, command, SCRIPTS).json()["total_cost_usd"]  # A fork's includes its original's.
        assert own > first["total_cost_usd"]
        assert cost()["total"]["cost_usd"] == pytest.approx(own)


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_runner_whose_program_has_the_users_hooks_counts_once(machine, repo, cost, program):
    install(machine, repo, program)
    machine.remit(repo.root, "runner", "add", "--preset", program).json()
    ended = machine.remit(repo.root, "run", program, PROMPT, scripts=SCRIPTS)
    (row,) = cost()["rows"]
    assert (row["agent"], row["cost_usd"]) == (program, pytest.approx(ended.json()["cost_usd"]))
    assert ended.json()["cost"]["unknown_usd"] == 0
    routed = row["input_tokens"] - 1000 * len(ended.requests)
    assert routed > 0 if program == "gemini" else routed == 0


def test_a_session_that_is_cleared_costs_what_was_served_before_and_after(machine, repo, cost, tmp_path):
    install(machine, repo, "claude")
    typed = ({"type": "user", "message": {"role": "user", "content": text}} for text in ("Hello", "/clear", "Go on"))
    append(tmp_path / "typed.jsonl", *typed)
    claude = "claude -p --verbose --input-format stream-json --output-format stream-json"
    ended = machine.run(repo.root, ["sh", "-c", f'{claude} < "$0"', tmp_path / "typed.jsonl"])
    shown = cost()
    assert (len(shown["rows"]), shown["total"]["input_tokens"]) == (2, 1000 * len(ended.requests))
    assert (shown["total"]["output_tokens"], shown["total"]["lower_bound"]) == (100 * len(ended.requests), False)
