"""Each real program as a person runs it, after `remit install`."""

import json

import pytest

from tests.hosts.machine import PAIRS, PROGRAMS, follow_up, report, say, shell, sub_agent, tool, write

PROMPT = "Have the uploader retry failed uploads"
TASK = "Retry failed uploads with backoff in the uploader"
RETRY = write("shop/retry.py", "ATTEMPTS = 3\n")


@pytest.fixture
def install(machine, repo):
    def install(*programs):
        for program in programs:
            machine.remit(repo.root, "install", program, "--user").json()
            machine.trust(program, repo.root)

    return install


def health(machine, repo, name):
    checks = json.loads(machine.remit(repo.root, "doctor").stdout)["checks"]
    return {check["status"] for check in checks if check["name"] == name}


@pytest.mark.parametrize("program", PROGRAMS)
def test_an_installed_program_is_oriented_and_has_the_tools(machine, repo, remit, program):
    machine.remit(repo.root, "install").json()
    assert (health(machine, repo, program) == {"ok"}) is (program == "claude"), "The others need the user's trust."
    machine.trust(program, repo.root)
    assert health(machine, repo, program) == {"ok"}

    steps = [tool("north", task="Round the discount"), tool("memory_add", text="Prices are in cents.")]
    told = machine.agent(program, repo.root, {PROMPT: [*steps, say("Done.")]}).told(PROMPT)
    assert "# Remit north" in told
    assert "shop/prices.py" in told
    # Claude Code asks before a tool that records, and here nobody answers.
    remembered = [claim["text"] for claim in remit("memory", "list")["claims"]]
    assert remembered == ([] if program == "claude" else ["Prices are in cents."])
    assert health(machine, repo, "hooks") == set(), "No event was dropped."


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_sub_agent_gets_a_packet_and_its_diff_is_graded(machine, repo, remit, install, program):
    install(program)
    scripts = {
        PROMPT: [*sub_agent("retry_uploads", TASK), say("Done.")],
        TASK: [RETRY, report("Added retries.\n\nOUTCOME: success\nDEVIATIONS: none\nFINDINGS: none")],
    }
    ended = machine.agent(program, repo.root, scripts)
    (row,) = remit("delegations")["delegations"]
    assert (row["status"], row["outcome"], row["touched"]) == ("graded", "success", ["shop/retry.py"])
    assert f"[remit {row['delegation_id']}]" in ended.told(TASK)
    assert "shop/uploader.py" in ended.told(TASK)


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_sessions_prompt_models_tokens_and_lines_are_on_the_record(machine, repo, install, program):
    install(program)
    scripts = {PROMPT: [*sub_agent("retry_uploads", TASK), say("Done.")], TASK: [RETRY, report("OUTCOME: success")]}
    requests = machine.agent(program, repo.root, scripts).requests
    turn, child = machine.remit(repo.root, "activity").json()["work"]
    task = "retry_uploads" if program == "codex" else TASK
    assert [(each["program"], each["prompt"], each["files"], each["status"]) for each in (turn, child)] == [
        (program, PROMPT, [], "finished"),
        (program, task, ["shop/retry.py"], "finished"),
    ]
    assert (child["parent"], child["session"], len(child["models"])) == (turn["agent"], turn["session"], 1)
    responses = [sum(each["cue"] == cue for each in requests) for cue in (PROMPT, TASK)]
    assert [each["usage"]["input_tokens"] for each in (turn, child)] == [1000 * count for count in responses]
    assert machine.remit(repo.root, "cost").json()["total"]["output_tokens"] == 100 * sum(responses)
    (line,) = machine.remit(repo.root, "why", "shop/retry.py").json()["lines"]
    assert (line["agent"], line["model"], line["prompt"]) == (child["agent"], child["models"][0], task)


def test_a_follow_up_task_in_codex_amends_its_sub_agents_grade(machine, repo, install):
    install("codex")
    done = report("OUTCOME: success")
    scripts = {
        PROMPT: [*sub_agent("retry_uploads", TASK), *follow_up("retry_uploads", "Say so, too."), say("Done.")],
        TASK: [RETRY, done, shell("echo '# It retries.' >> shop/uploader.py"), done],
    }
    machine.agent("codex", repo.root, scripts)
    (row,) = machine.remit(repo.root, "delegations").json()["delegations"]
    assert (row["outcome"], row["touched"]) == ("success", ["shop/retry.py", "shop/uploader.py"])


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_two_programs_that_change_one_file_collide(machine, repo, remit, install, first, second):
    install(first, second)
    script = {PROMPT: [RETRY, say("Done.")]}
    with machine.working(first, repo.worktree("one").root, script) as finish:
        with machine.working(second, repo.worktree("two").root, script) as finish_second:
            (collision,) = remit("presence", "list")["collisions"]
            told = finish_second().succeeded().told(PROMPT)
        finish().succeeded()
    assert (collision["kind"], collision["overlap"]) == ("path", ["shop/retry.py"])
    assert {agent.partition("-")[0] for agent in collision["agents"]} == {first, second}
    assert "are both changing shop/retry.py" in told
