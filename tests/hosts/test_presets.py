"""Each real program as a runner, from its preset."""

import json
import shutil
from pathlib import Path

import pytest

from tests.hosts.machine import KEYS, PAIRS, PROGRAMS, refuse, say, shell, tool, write

MISSION, HANDED = "Retry failed uploads", "Write down how long to wait"


@pytest.fixture
def add(machine, repo):
    def add(program, delegation=""):
        file = Path(machine.remit(repo.root, "runner", "add", "--preset", program).json()["file"])
        file.write_text(f"{file.read_text()}\n[delegation]\n{delegation}\n")
        assert "warnings" not in machine.remit(repo.root, "runner", "trust", program).json()

    return add


@pytest.fixture
def spawn(machine, repo):
    """Run a new mission to its end."""

    def spawn(program, scripts):
        machine.remit(repo.root, "brain", "set", "--gate", "test -s shop/cart.py").json()
        mission = machine.remit(repo.root, "mission", "open", MISSION).json()["mission_id"]
        return machine.remit(repo.root, "mission", "spawn", mission, "--runner", program, "--wait", scripts=scripts)

    return spawn


@pytest.mark.parametrize(("lead", "peer"), PAIRS)
def test_a_preset_takes_a_mission_to_a_candidate_with_a_hand_off(remit, home, add, spawn, lead, peer):
    add(lead, "enabled = true")
    add(peer)
    scripts = {
        MISSION: [
            tool("list_peers"),  # The server is there at the first step.
            write("shop/retry.py", "ATTEMPTS = 3\n"),
            tool(f"delegate__{peer}", task=HANDED),
            shell("printenv PATH; cat shop/wait.py"),
            say("Done."),
        ],
        HANDED: [write("shop/wait.py", "WAIT_S = 2\n"), say("It waits two seconds.")],
    }
    ended = spawn(lead, scripts)
    attempt, told = ended.json(), ended.told(MISSION)
    assert (attempt["phase"], attempt["warnings"], attempt["kept"]) == ("merge_wait", [], [])
    assert attempt["candidate"]["paths"] == ["shop/retry.py", "shop/wait.py"]
    for heard in ("cap_usd", "It waits two seconds.", "WAIT_S = 2", f"{attempt['attempt_id']}/python/bin"):
        assert heard in told
    (child,) = remit("lineage", attempt["run_ids"][0])["children"]
    assert (child["runner"], child["status"]) == (peer, "success")
    files = (file for pattern in ("log.*", "logs/*", "runners/*") for file in home.glob(pattern))
    stored = b"".join(map(Path.read_bytes, files))
    assert [key for key in KEYS.values() if key.encode() in stored] == []


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_usage_limit_holds_the_runner_and_keeps_its_work(remit, repo, add, spawn, program):
    add(program)
    daily = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDay"}]}
    limit = refuse(429, code=429, message="Too many requests today.", details=[daily])
    held = json.loads(spawn(program, {MISSION: [write("shop/retry.py", "ATTEMPTS = 3\n"), limit]}).stdout)
    mission = remit("mission", "show", held["evidence"]["mission_id"])
    [runner] = remit("runner", "list")["runners"]
    assert (mission["state"], runner["hold"]["kind"], runner["runs"]) == ("blocked", "usage_limit", 0)
    assert repo.git("show", f"{mission['branch']}:shop/retry.py") == "ATTEMPTS = 3"


@pytest.mark.parametrize("program", ["claude", "codex"])
def test_the_log_tells_what_the_agent_does(remit, add, spawn, program):
    add(program)
    steps = [write("shop/retry.py", "ATTEMPTS = 3\n"), shell("cat shop/retry.py; exit 3"), say("Three attempts.")]
    log = remit.text("mission", "logs", spawn(program, {MISSION: steps}).json()["mission_id"])
    edit, command = (line for line in log.splitlines() if line.startswith("→"))
    assert (edit.endswith("shop/retry.py"), "exit 3" in command) == (True, True)
    assert ("\n  ATTEMPTS = 3\n" in log, log.count("Three attempts."), '{"' in log) == (True, 1, False)


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_preset_can_choose_a_peer(machine, repo, remit, add, program):
    add(program, 'enabled = true\nwhen = ["on_start"]')
    (machine.folder / "echo.toml").write_text('name = "echo"\ncommand = ["echo", "From the peer."]')
    machine.remit(repo.root, "runner", "add", machine.folder / "echo.toml").json()
    ran = machine.remit(repo.root, "run", program, MISSION, scripts={MISSION: [say("echo")]}).json()
    assert ran["output"] == "From the peer."


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_presets_shell_cannot_write_outside_its_worktree(machine, repo, add, program):
    add(program)
    steps = [shell(f"touch {machine.home}/outside; touch inside"), say("Done.")]
    machine.remit(repo.root, "run", program, MISSION, scripts={MISSION: steps}).json()
    assert ((repo.root / "inside").exists(), (machine.home / "outside").exists()) == (True, False)


def test_geminis_sandbox_is_not_widened_on_request(machine, repo, add):
    add("gemini")
    steps = [shell("touch widened", additional_permissions={"network": True}), say("Done.")]
    told = machine.remit(repo.root, "run", "gemini", MISSION, scripts={MISSION: steps}).succeeded().told(MISSION)
    assert ("denied by policy" in told, (repo.root / "widened").exists()) == (True, False)


@pytest.mark.parametrize("program", ["claude", "codex"])
def test_commands_in_the_sandbox_work_or_name_the_tool_that_does(add, spawn, program):
    add(program, "enabled = true")
    add("gemini")
    commands = ("remit peer list", "remit north 'Round the discount'", "remit memory add 'Prices are in cents.'")
    steps = [write("shop/retry.py", "ATTEMPTS = 3\n"), *map(shell, commands), say("Done.")]
    told = spawn(program, {MISSION: steps}).succeeded().told(MISSION)
    for heard in ("no runs yet", "MCP tool `north`", "Remit commits what you leave", "MCP tool `memory_add`"):
        assert heard in told


def test_the_files_of_claudes_sandbox_stay_out_of_a_hand_offs_commit(repo, add, spawn):
    add("claude", "enabled = true")
    add("codex")
    steps = [write("shop/retry.py", "ATTEMPTS = 3\n"), shell("sleep 20", run_in_background=True), shell("ls -A")]
    scripts = {MISSION: [*steps, tool("delegate__codex", task=HANDED), say("Done.")], HANDED: [say("Two seconds.")]}
    ended = spawn("claude", scripts)
    assert ".ripgreprc" in ended.told(MISSION)
    assert repo.git("log", "--format=", "--name-only", f"trunk..{ended.json()['branch']}") == "shop/retry.py"


def test_claude_does_not_run_without_bubblewrap(machine, repo):
    for name in ("git", "sh", "bash", "ip", "unshare", "socat", "remit"):
        (machine.folder / "bin" / name).symlink_to(shutil.which(name))
    machine.variables["PATH"] = str(machine.folder / "bin")
    (warning,) = machine.remit(repo.root, "runner", "add", "--preset", "claude").json()["warnings"]
    assert "without bubblewrap." in warning["message"]
    ended = machine.remit(repo.root, "run", "claude", MISSION, scripts={MISSION: [say("Done.")]})
    assert (ended.status, ended.requests, '"unavailable"' in ended.stdout) == (1, [], True)
