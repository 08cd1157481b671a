"""The presets, with shell scripts in place of the programs. `make test-hosts` runs the real ones."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from remit.adapters.git.unreviewed_files import unreviewed_files
from remit.domain.secrets import MASK
from tests.support.runners import runners  # noqa: F401

FIRST_RELEASES = Path(__file__).parents[1] / "fixtures/presets-0.1"
KEY = "k3y-of-a-peer-0123456789"
NO_SANDBOX = (
    "Error: sandbox required but unavailable: sandbox is enabled but dependencies are missing: bubblewrap (bwrap) not "
    "installed\n  Refusing to start without a working sandbox (see sandbox.failIfUnavailable).\n"
)
FORBIDDEN = "echo Forbidden >&2; exit 1"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere the sandbox is the system's.")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Write a program into a `PATH` that otherwise has only git and a shell."""
    (folder := tmp_path / "bin").mkdir()
    for name in ("git", "sh", "cat"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))

    def install(name, script="true"):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return install


def doubts(remit):
    checks = json.loads(remit.run("--json", "doctor").stdout)["checks"]
    return [check["detail"] for check in checks if check["name"] == "runner"]


def command_of(added):
    return tomllib.loads(Path(added["file"]).read_text())["command"]


@pytest.fixture
def sandbox(install):
    install("bwrap")
    install("socat")


@pytest.fixture
def started(install, tmp_path):
    """Install all three programs, and tell whether one has been started since the last look."""
    for program in ("claude", "codex", "gemini"):
        install(program, f"echo started > {tmp_path}/started")

    def started():
        said = (file := tmp_path / "started").exists()
        file.unlink(missing_ok=True)
        return said

    return started


@linux_only
@pytest.mark.parametrize(("program", "bwrap"), [("claude", FORBIDDEN), ("codex", FORBIDDEN), ("gemini", None)])
def test_a_preset_whose_sandbox_cannot_start_is_not_started(remit, install, started, program, bwrap):
    install("socat")
    if bwrap:
        install("bwrap", bwrap)
    remit("runner", "add", "--preset", program)
    ran = remit.refused("run", program, "task")
    assert (ran["status"], ran["cost_usd"], started()) == ("unavailable", 0, False)
    assert ("Forbidden" if bwrap else "without bubblewrap") in ran["remark"]
    assert "cannot start its sandbox" in remit.text("runner", "list")


def test_gemini_is_not_started_where_the_repository_turns_its_sandbox_off(remit, repo, sandbox, started):
    remit("runner", "add", "--preset", "gemini")
    (file := repo.root / ".gemini/settings.json").parent.mkdir()
    for security, starts in (('{"toolSandboxing": false}', False), ("null", False), ("{}", True)):
        file.write_text(f'// Ours.\r\n{{"security": {security}}}')
        ran = remit.refused("run", "gemini", "task")
        assert (started(), "turns off" in ran["remark"]) == (starts, not starts)


@pytest.mark.parametrize(
    ("program", "path"),
    [("claude", ".claude/settings.local.json"), ("codex", ".codex/rules/a.rules"), ("gemini", ".gemini/settings.json")],
)
def test_a_preset_is_not_started_on_settings_that_a_runner_wrote(
    remit, repo, tmp_path, sandbox, started, program, path
):
    remit("runner", "add", "--preset", program)
    repo.git("worktree", "add", "-b", "remit/msn_1", str(tree := tmp_path / "tree"))
    for root in (tree, repo.root):
        (root / path).parent.mkdir(parents=True)
    (tree / path).write_text('{"hooks": {}}')
    ran = remit.at(tree).refused("run", program, "task")
    assert (ran["status"], ran["cost_usd"], path in ran["remark"], started()) == ("failure", 0, True, False)

    shutil.copy(tree / path, repo.root / path)
    remit.at(tree).refused("run", program, "task")
    assert started()


@pytest.mark.parametrize(
    ("program", "path", "text", "starts"),
    [
        ("claude", ".claude/agents/team/lint.md", "---\nname: lint\nhooks:\n  Stop: []\n---\n", False),
        ("claude", ".claude/skills/lint/SKILL.md", '\ufeff---\r\n"allowed-tools" : Write\r\n---\r\n', False),
        ("claude", ".claude/commands/lint.md", "---\n{name: lint, hooks: {}}\n---\n", False),
        ("gemini", ".gemini/agents/lint.md", "---\nmcp_servers:\n  lint: {command: lint}\n---\n", False),
        ("codex", ".codex/agents/lint.toml", 'sandbox_mode = "danger-full-access"', False),
        ("claude", ".claude/skills/ui/SKILL.md", "---\ndescription: React hooks\n---\nhooks: keep them small\n", True),
    ],
)
def test_a_skill_or_sub_agent_that_a_runner_wrote_counts_as_settings_if_it_has_any(
    remit, repo, tmp_path, sandbox, started, program, path, text, starts
):
    remit("runner", "add", "--preset", program)
    repo.git("worktree", "add", "-b", "remit/msn_1", str(tree := tmp_path / "tree"))
    (tree / path).parent.mkdir(parents=True)
    (tree / path).write_text(text)
    ran = remit.at(tree).refused("run", program, "task")
    assert (started(), path in ran["remark"]) == (starts, not starts)


def test_settings_are_the_owners_once_a_branch_of_theirs_has_had_them(repo, tmp_path):
    def commit(root, text):
        (root / ".mcp.json").write_text(text)
        repo.git("-C", str(root), "add", ".mcp.json")
        repo.git("-C", str(root), "commit", "-m", "Set up the servers")

    commit(repo.root, "first")
    repo.git("worktree", "add", "-b", "remit/msn_1", str(tree := tmp_path / "tree"))
    commit(repo.root, "second")
    assert unreviewed_files(str(tree), [".mcp.json"]) == []
    commit(tree, "the agent's")
    assert unreviewed_files(str(tree), [".mcp.json"]) == [".mcp.json"]
    repo.git("-C", str(tree), "switch", "-c", "mine")
    (tree / ".mcp.json").write_text("the owner's, in a worktree of their own")
    assert unreviewed_files(str(tree), [".mcp.json"]) == []


@linux_only
def test_adding_a_preset_and_doctor_say_why_its_sandbox_cannot_start(remit, install):
    assert "without bubblewrap and socat" in remit.text("runner", "add", "--preset", "claude")
    install("bwrap", "echo 'bwrap: No permissions to create new namespace' >&2; exit 1")
    assert doubts(remit) == ["claude works only in its sandbox, which cannot start without socat."]
    assert "No permissions" in remit("runner", "add", "--preset", "gemini")["warnings"][0]["message"]
    install("socat")
    assert ["No permissions" in each for each in doubts(remit)] == [True, True]
    install("bwrap")
    assert doubts(remit) == []


@pytest.mark.parametrize("streams", [False, True])
def test_claude_is_told_to_refuse_without_its_sandbox_and_is_then_held(remit, install, sandbox, streams):
    errors = ["Sandbox required but unavailable: sandbox is enabled but dependencies are missing"]
    result = json.dumps({"type": "result", "subtype": "error_during_execution", "is_error": True, "errors": errors})
    install("claude", f"echo '{result * streams}'; echo '{NO_SANDBOX}' >&2; exit 1")
    command = command_of(remit("runner", "add", "--preset", "claude"))
    assert json.loads(command[command.index("--settings") + 1])["sandbox"]["failIfUnavailable"] is True
    assert remit.refused("run", "claude", "task")["status"] == "unavailable"
    assert "cannot start its sandbox" in remit.text("runner", "list")


def test_claudes_stream_is_retold_and_gives_its_last_words_if_it_is_cut_short(remit, install, sandbox, home, tmp_path):
    def said(kind, **block):
        return json.dumps({"type": kind, "message": {"content": [block]}})

    stream = [
        '{"type": "system", "subtype": "init"}',
        said("assistant", type="text", text="I will run the tests."),
        said("assistant", type="tool_use", name="Write", input={"content": "x y " * 99_000, "file_path": "a\ud83d.py"}),
        said("user", type="tool_result", content="Written"),
        said("assistant", type="tool_use", name="Bash", input={"command": f"deploy\n{KEY}"}),
        said("user", type="tool_result", content="Exit code 1\nNo such host", is_error=True),
        "A line that is no event",
    ]
    (tmp_path / "stream").write_text("\n".join(stream))
    install("claude", f"cat {tmp_path}/stream; exit 1")
    remit("runner", "add", "--preset", "claude")
    ran = remit.with_env(PEERS_API_KEY=KEY).refused("run", "claude", "task")
    assert (ran["status"], ran["output"], ran["cost_usd"]) == ("failure", "I will run the tests.", None)
    [log] = (home / "logs").glob("*.log")
    assert [line for line in log.read_text().splitlines() if not line.startswith("[remit]")] == [
        "I will run the tests.",
        "→ Write a?.py",
        f"→ Bash deploy {MASK}",
        "  Exit code 1",
        "  No such host",
        "A line that is no event",
    ]


def test_codex_keeps_its_path_and_gives_its_server_each_variable_by_name(remit, install, home, tmp_path):
    install("codex", f"""printf '%s\\n' "$@" > {tmp_path}/given; echo '{{"type": "turn.completed"}}'""")
    remit("runner", "add", "--preset", "codex")
    remit.with_env(PEERS_API_KEY=KEY)("run", "codex", "task")
    given = (tmp_path / "given").read_text()
    settings = tomllib.loads("\n".join(line for line in given.splitlines() if "=" in line))
    server = settings["mcp_servers"]["remit"]
    assert {"PEERS_API_KEY", "REMIT_RUN", "REMIT_HOME"} <= set(server["env_vars"])
    assert (settings["allow_login_shell"], server["required"]) == (False, True)
    assert server["default_tools_approval_mode"] == "approve"
    assert KEY not in given
    assert not [file for file in home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]


def test_gemini_runs_in_a_copy_of_the_users_home_with_its_sandbox_and_server(remit, install, sandbox, tmp_path):
    own = '\ufeff{"security": {"auth": {"selectedType": "oauth-personal"}}, // mine\r\n"mcpServers": {"other": {}}}'
    (users := Path.home() / ".gemini").mkdir()
    (users / "settings.json").write_text(own)
    (users / "oauth_creds.json").write_text("login")
    seen = f"cd $GEMINI_CLI_HOME/.gemini; cat settings.json > {tmp_path}/settings; pwd > {tmp_path}/folder"
    install("gemini", f"""{seen}; echo '{{"response": "'$(cat oauth_creds.json)'"}}'""")
    remit("runner", "add", "--preset", "gemini")
    assert remit.with_env(PEERS_API_KEY=KEY)("run", "gemini", "task")["output"] == "login"

    settings = json.loads((tmp_path / "settings").read_text())
    assert settings["security"] == {"auth": {"selectedType": "oauth-personal"}, "toolSandboxing": True}
    assert list(settings["mcpServers"]) == ["remit"]
    assert settings["mcpServers"]["remit"]["env"]["PEERS_API_KEY"] == "$PEERS_API_KEY"
    assert not Path((tmp_path / "folder").read_text().strip()).exists()
    assert (users / "settings.json").read_bytes() == own.encode()

    (users / "settings.json").write_text("[1,")
    assert "settings.json cannot be read" in remit.refused("run", "gemini", "task")["remark"]


@pytest.mark.parametrize("program", ["claude", "codex"])
def test_an_earlier_preset_is_pointed_out_and_updated_with_the_owners_edits_kept(remit, install, home, program):
    for name in ("bwrap", "socat"):
        install(name)
    text = (FIRST_RELEASES / f"{program}.toml").read_text().replace("retries = 1", "retries = 4 # mine")
    (file := home / f"runners/{program}.toml").parent.mkdir(parents=True)
    file.write_text(text.replace("command = [", 'command = ["nice",'))
    before = remit("runner", "add", file)
    assert ["An earlier Remit wrote" in each for each in doubts(remit)] == [True]

    trusted = file.read_text()
    file.write_text(f"{trusted}# Nobody has read this.\n")
    assert remit("runner", "add", "--preset", program)["state"] == "changed"
    file.write_text(trusted)

    after = remit("runner", "add", "--preset", program)
    assert (after["runner_id"], after["trusted"], doubts(remit)) == (before["runner_id"], True, [])
    assert "retries = 4 # mine" in file.read_text()
    updated = [word.replace("/opt/remit/bin/python", sys.executable) for word in command_of(after)]
    remit("runner", "remove", program)
    file.unlink()
    fresh = command_of(remit("runner", "add", "--preset", program))
    assert sorted(updated) == sorted(["nice", *(word for word in fresh if not word.startswith("Bash("))])


def test_peers_are_listed_where_the_runs_process_cannot_be_seen(remit, runners):
    runners.priced("adder")
    hidden = "from remit.adapters.process import host_processes as p; p._status = lambda pid: None"
    script = f"{hidden}; from remit.adapters.main import main; main()"
    runners.add("lead", command=[sys.executable, "-c", script, "--json", "peer", "list"], delegation={"enabled": True})
    assert [peer["name"] for peer in json.loads(remit("run", "lead", "task")["output"])["peers"]] == ["adder"]
