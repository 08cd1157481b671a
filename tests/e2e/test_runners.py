"""Trusting runners, and running one."""

import json
import os
import signal
import subprocess
import time
import tomllib
from pathlib import Path

import pytest

from tests.support.repository import Repository
from tests.support.runners import eventually, gone, runners, says

__all__ = ["runners"]


def listed(remit):
    return {runner["name"]: runner for runner in remit("runner", "list")["runners"]}


def test_a_run_gets_its_task_twice_its_budget_and_an_agents_environment(remit, repo, runners):
    script = 'cat; cat "$1"; echo " $2 $REMIT_BUDGET_USD $REMIT_RUN $AI_AGENT $PWD {other}"'
    runners.add("echo", command=["sh", "-c", script, "sh", "{packet_file}", "{budget_usd}"], max_cost_usd=1.5)
    ran = remit("run", "echo", "{spec_dir} é")
    assert ran["output"] == f"{{spec_dir}} é{{spec_dir}} é 1.5 1.5 {ran['run_id']} remit {repo.root} {{other}}"
    assert (ran["status"], ran["cost_usd"], ran["turns"], ran["delegated_cost_usd"]) == ("success", None, None, 0)


def test_a_changed_file_is_untrusted_and_unparsed_until_it_is_trusted_again(remit, runners):
    added = runners.add("fixer", "echo one")
    runners.write("fixer").write_text("not = toml =")
    assert remit.refused("run", "fixer", "task")["refused"] == "untrusted_runner"
    assert listed(remit)["fixer"]["state"] == "changed"
    runners.write("fixer", "echo two")
    assert remit("runner", "trust", "fixer")["runner_id"] == added["runner_id"]
    assert remit("run", "FIXER", "task")["output"] == "two"


def test_an_agent_cannot_change_what_may_run(remit, runners):
    runners.add("fixer")
    for act in (("add", runners.write("new")), ("trust", "fixer"), ("remove", "fixer"), ("limits", "--daily-usd", 99)):
        assert remit.as_agent("a").refused("runner", *act)["refused"] == "owner_only"


def test_a_runner_is_refused_outside_its_brains(remit, runners, tmp_path):
    runners.add("fixer", brains=["Shop"])
    assert remit("run", "fixer", "task")["status"] == "success"
    for elsewhere in (Repository.create(tmp_path / "blog", {"a.py": ""}), runners.folder):
        assert remit.at(elsewhere).refused("run", "fixer", "task")["refused"] == "workspace_not_allowed"


def test_a_new_runner_with_an_old_name_starts_from_nothing(remit, runners):
    runners.priced("fixer", cost=0.5, first='[ "$(cat)" = easy ] || exit 1')
    remit("run", "fixer", "easy")
    remit.refused("run", "fixer", "hard")
    fitness = lambda: [listed(remit)["fixer"][key] for key in ("runs", "success_rate", "mean_cost_usd")]  # noqa: E731
    assert fitness() == [2, 0.5, 0.5]
    remit("runner", "remove", "fixer")
    runners.add("fixer")
    assert fitness() == [0, None, None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('name = "a"\ncommand = "python agent.py"', "give a list"),
        ('name = "a"\ncommand = ["x"]\nmax_cost = 1', "max_cost: unknown key"),
        ('name = "a"\ncommand = ["x"]\nmax_cost_usd = nan', "max_cost_usd"),
        ('name = "a"\ncommand = ["x"]\n[delegation]\nmax_depth = 6', "delegation.max_depth"),
        ('name = "a"\ncommand = ["x"]\n[delegation]\nenabled = true\nwhen = ["on_start"]', "`ask`"),
        ('name = "../a"\ncommand = ["x"]', "name"),
        ('name = "a"\ncommand = ["x", "--key", "ghp_' + "a1" * 15 + '"]', "secret"),
        ("name = a", "line 1"),
    ],
)
def test_a_faulty_spec_is_refused_with_its_cause(remit, tmp_path, text, cause):
    (tmp_path / "a.toml").write_text(text)
    assert cause in remit.refused("runner", "add", tmp_path / "a.toml")["message"]


def test_a_spec_saved_on_windows_is_the_same_spec(remit, tmp_path):
    (tmp_path / "a.toml").write_text('\ufeffname = "a"\r\n\r\ncommand = ["echo", "hi"]\r\noutput = "Text"\r\n')
    remit("runner", "add", tmp_path / "a.toml")
    assert remit("run", "a", "task")["output"] == "hi"


@pytest.mark.parametrize(
    ("program", "printed", "sandbox", "cost"),
    [
        ("claude", [{"type": "result", "result": "Done.", "total_cost_usd": 0.02}], '"enabled": true', 0.02),
        (
            "codex",
            [
                {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}},
                {"type": "turn.completed"},
            ],
            "-s workspace-write",
            None,
        ),
    ],
)
def test_a_preset_runs_its_program_in_its_sandbox_under_crons_path(remit, tmp_path, program, printed, sandbox, cost):
    lines = "\n".join(map(json.dumps, printed))
    (tmp_path / program).write_text(f"#!/bin/sh\necho \"$@\" > {tmp_path}/flags\necho '{lines}'\n")
    (tmp_path / program).chmod(0o755)
    for needed in ("bwrap", "socat"):
        (tmp_path / needed).symlink_to("/usr/bin/true")
    owner = remit.with_env(PATH=f"{tmp_path}:/usr/bin:/bin")
    assert owner("runner", "add", "--preset", program)["brains"] == ["shop"]
    ran = remit.with_env(PATH="/usr/bin:/bin")("run", program, "task")
    assert (ran["output"], ran["cost_usd"], sandbox in (tmp_path / "flags").read_text()) == ("Done.", cost, True)
    blog = Repository.create(tmp_path / "blog", {"a.py": ""})
    assert owner.at(blog)("runner", "add", "--preset", program)["name"] == f"{program}-blog"


def test_a_presets_mcp_server_imports_nothing_from_the_worktree_that_the_agent_edits(remit, tmp_path):
    command = tomllib.loads(Path(remit("runner", "add", "--preset", "claude")["file"]).read_text())["command"]
    server = json.loads(command[command.index("--mcp-config") + 1])["mcpServers"]["remit"]
    (tmp_path / "click.py").write_text("half an edit")
    in_mission = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([server["command"], *server["args"], "--help"], env=in_mission, check=True, capture_output=True)


def test_a_failed_verify_goes_back_to_the_agent_with_what_is_left_of_its_budget(remit, runners):
    answer = f'if grep -q "want 42"; then {says("42", 0.5)}; else {says("41", 0.5)}; fi'
    script = f'echo $REMIT_BUDGET_USD >> "$D/budgets"; {answer}'
    runners.add("sums", script, output="json", verify='grep -q 42 || { echo "want $((6 * 7))"; exit 1; }')
    ran = remit("run", "sums", "task")
    assert (ran["output"], ran["cost_usd"], ran["turns"], runners.left("budgets")) == ("42", 1.0, 2, "2.0\n1.5\n")


def test_an_overrun_is_recorded_as_it_was_and_stops_further_spending(remit, runners):
    runners.priced("dear", cost=5, verify="false", retries=3)
    ran = remit.refused("run", "dear", "task")
    assert (ran["status"], ran["cost_usd"], runners.calls("dear")) == ("budget", 5, ["work"])


def test_a_program_that_is_not_there_fails_with_its_name(remit, runners):
    runners.add("absent", command=["no-such-agent"])
    assert "no-such-agent: No such file" in remit.refused("run", "absent", "task")["remark"]


def test_a_program_that_says_why_it_failed_is_not_quoted_with_its_statistics(remit, runners):
    result = {"type": "result", "subtype": "error_max_turns", "errors": ["Too many turns"], "usage": {"tokens": 9}}
    runners.add("claude", f"echo '{json.dumps(result)}'; echo warning >&2; exit 1", output="claude")
    assert remit.refused("run", "claude", "task")["remark"] == "claude exited with status 1. Too many turns\nwarning"


def test_a_long_answer_keeps_its_cost_and_its_end_and_says_that_it_was_cut(remit, runners):
    start, end = '{"status": "success", "cost_usd": 0.7, "output": "', 'end"}'
    runners.add("long", f"printf '{start}'; yes 'a b' | tr -d '\\n' | head -c 1500000; echo '{end}'", output="json")
    ran = remit("run", "long", "task")
    assert (ran["cost_usd"], ran["output"][:25], ran["output"][-3:]) == (0.7, "[Its start was left out.]", "end")


def test_a_timeout_ends_the_whole_process_tree(remit, runners):
    runners.add("slow", """trap '' TERM; sleep 60 & echo $! > "$D/pid"; wait""", timeout_s=0.5)
    assert remit.refused("run", "slow", "task")["status"] == "timeout"
    assert gone(runners.pid())


def test_a_run_is_a_presence_until_it_is_interrupted(remit, runners):
    runners.add("slow", 'echo $$ > "$D/pid"; sleep 60')
    with remit.start("--json", "run", "slow", "task") as process:
        pid = runners.pid()
        assert [(p["agent_id"], p["kind"]) for p in remit("presence", "list")["presences"]] == [("slow", "runner")]
        process.send_signal(signal.SIGINT)
        assert json.loads(process.stdout.read())["status"] == "cancelled"
    assert gone(pid)
    assert remit("presence", "list")["presences"] == []


def test_a_killed_run_takes_its_agent_along_and_is_closed_by_the_sweep(remit, runners):
    runners.add("slow", 'echo $$ > "$D/pid"; sleep 60')
    with remit.start("run", "slow", "task") as process:
        pid = runners.pid()
        process.kill()
    eventually(lambda: gone(pid))
    remit("sweep")
    assert [(run["status"], run["cost_usd"]) for run in remit("lineage")["runs"]] == [("cancelled", None)]


def test_a_flood_of_output_is_bounded_and_a_secret_in_it_is_masked(remit, runners, home):
    runners.add("loud", "yes 0123456789 | head -c 6000000; printf '\\nghp_%s' a1a1a1a1a1a1a1a1; printf a1a1a1a1a1a1")
    ran = remit("run", "loud", "task")
    kept = b"".join(file.read_bytes() for file in (home / "logs").iterdir())
    assert (ran["output"][-8:], len(kept) < 2_300_000, b"ghp_" in kept) == ("[masked]", True, False)


def test_a_fork_repeats_the_task_and_shows_under_its_run(remit, runners):
    runners.add("first", "cat")
    runners.add("second", "tr a-z A-Z")
    run_id = remit("run", "first", "task")["run_id"]
    assert [remit("run", *name, "--fork", run_id[:8])["output"] for name in ((), ("second",))] == ["task", "TASK"]
    assert [(c["kind"], c["runner"]) for c in remit("lineage", run_id)["children"]] == [
        ("fork", "first"),
        ("fork", "second"),
    ]
    assert listed(remit)["first"]["runs"] == 1


def test_nothing_of_an_isolated_brain_shows_to_an_agent_elsewhere(remit, runners, tmp_path):
    vault = remit.at(Repository.create(tmp_path / "vault", {"a.py": ""}))
    runners.add("shared", brains=["vault", "shop"])
    runners.add("vaults-own", brains=["vault"])
    run_id = vault("run", "shared", "the plan")["run_id"]
    vault("brain", "isolate")
    agent = remit.as_agent("a")
    assert "vault" not in agent.text("runner", "list", "--json")
    assert (listed(agent)["shared"]["runs"], agent("runner", "tune", "shared")["runs"], agent("lineage")["runs"]) == (
        0,
        0,
        [],
    )
    for command in (("lineage", run_id), ("run", "--fork", run_id)):
        assert agent.refused(*command)["refused"] == "unknown_run"
    assert agent.refused("run", "vaults-own", "task")["refused"] == "unknown_runner"
    assert listed(remit)["shared"]["runs"] == 1


def test_time_asleep_does_not_use_up_a_timeout(remit, runners):
    runners.add("slow", 'echo $$ > "$D/pid"; until [ -e "$D/awake" ]; do sleep 0.05; done; sleep 0.1', timeout_s=1.5)
    with remit.start("run", "slow", "task") as run:
        runners.pid()
        run.send_signal(signal.SIGSTOP)
        time.sleep(1.6)
        remit("sweep")
        assert remit("lineage")["runs"][0]["status"] == "running"
        run.send_signal(signal.SIGCONT)
        (runners.folder / "awake").touch()
        assert run.wait() == 0
