"""What `install` gives each program, and what `doctor` makes of trust and of an older installation."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.support.command import PROGRAM

SPAWNS_AND_EDITS = "collaborationspawn_agent|apply_patch|Bash"
AS_CODEX_HASHES_IT = "sha256:2c693abe7e21a7b5f1b2226779f3b8285f119eae463197f65770e143516e74b9"
"""From Codex 0.177.4, for `/opt/remit hook codex` at `PreToolUse` with that matcher and a timeout of 10."""


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    """A `PATH` with git and no agent program."""
    (tools := tmp_path / "tools").mkdir()
    (tools / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tools))
    return tools


def save(name, value):
    (file := Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(value if isinstance(value, str) else json.dumps(value, indent=2))
    return file


def load(name):
    return json.loads((Path.home() / name).read_text())


def users_files():
    return {file: file.read_bytes() for file in Path.home().rglob("*") if file.is_file()}


def said_of(remit, program):
    checks = json.loads(remit.run("--json", "doctor").stdout)["checks"]
    return [(check["status"], check["detail"]) for check in checks if check["name"] == program]


@pytest.mark.parametrize("outside", [False, True])
def test_with_no_name_every_program_that_is_found_gets_it_for_the_user(repo, remit, tools, tmp_path, outside):
    remit = remit.at(tmp_path) if outside else remit
    assert "remit install claude|" in remit.refused("install")["next_move"]
    for name in ("codex", "cursor-agent", "opencode"):
        (tools / name).symlink_to(tools / "git")
    save(".gemini/settings.json", '{"hooks": {}} // mine')
    before = users_files()
    done = remit("install")
    assert (done["programs"], done["user"]) == (["codex", "cursor", "gemini", "opencode"], True)
    assert ["/hooks" in each["next_move"] for each in done["to_trust"]] == [True, False]
    assert load(".config/opencode/opencode.json") == {"mcp": {"remit": {"command": [PROGRAM, "mcp"], "type": "local"}}}
    installed = users_files()
    assert not any(b"trusted_hash" in content or file.name.startswith("trusted") for file, content in installed.items())
    assert not remit("install")["changed"]
    assert users_files() == installed
    remit("uninstall")
    assert users_files() == before
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_uninstall_in_a_worktree_leaves_what_was_installed_for_the_user_by_name(remit):
    remit("install", "cursor", "--user")
    assert not remit("uninstall")["changed"]


def test_each_program_gets_hooks_in_its_own_shape_and_unit(remit):
    for program in ("codex", "gemini", "cursor"):
        remit("install", program, "--user")
    hook = {"type": "command", "command": f"{PROGRAM} hook codex", "timeout": 10}
    assert load(".codex/hooks.json")["hooks"]["PreToolUse"] == [{"matcher": SPAWNS_AND_EDITS, "hooks": [hook]}]
    hook |= {"command": f"{PROGRAM} hook gemini", "timeout": 10_000}
    assert load(".gemini/settings.json")["hooks"]["AfterAgent"] == [{"hooks": [hook]}]
    cursor = load(".cursor/hooks.json")
    assert (cursor["version"], cursor["hooks"]["stop"]) == (1, [{"command": f"{PROGRAM} hook cursor", "timeout": 10}])


def test_cursors_version_stays_for_hooks_that_the_user_has_added(remit):
    remit("install", "cursor", "--user")
    settings = load(".cursor/hooks.json")
    settings["hooks"]["stop"].append({"command": "say done"})
    save(".cursor/hooks.json", settings)
    remit("uninstall", "cursor", "--user")
    assert load(".cursor/hooks.json") == {"version": 1, "hooks": {"stop": [{"command": "say done"}]}}


def test_claude_may_run_the_reading_tools_and_no_others_unasked(remit):
    remit("install", "claude", "--user")
    settings = load(".claude/settings.json")
    allowed = {name.removeprefix("mcp__remit__") for name in settings["permissions"]["allow"]}
    assert {"north", "board", "memory_recall"} <= allowed
    assert not allowed & {"mcp__remit", "*", "mission_gate", "delegate", "debrief", "memory_add", "mission_post"}
    assert settings["bashEditDiffEnabled"] is True


@pytest.mark.parametrize("choice", [True, False])
def test_what_the_user_had_chosen_outlasts_install_and_uninstall(repo, remit, choice):
    theirs = {"permissions": {"allow": ["mcp__remit__north"]}, "bashEditDiffEnabled": choice}
    save(".claude/settings.json", theirs)
    remit("install", "claude", "--user")
    remit("install", "claude")
    assert load(".claude/settings.json")["bashEditDiffEnabled"] is choice
    assert "bashEditDiffEnabled" not in load(repo.root / ".claude/settings.local.json")
    remit("uninstall", "claude", "--user")
    assert load(".claude/settings.json") == theirs


def test_an_older_installation_works_and_doctor_says_what_installing_again_would_add(remit):
    server = {"mcpServers": {"remit": {"command": PROGRAM, "args": ["mcp"]}}}
    save(".cursor/mcp.json", server)
    remit("install", "claude", "--user")
    hooks = load(".claude/settings.json")["hooks"]
    hooks["PostToolUse"][0]["matcher"] = "Agent|Task|Edit|MultiEdit|Write|NotebookEdit"
    save(".claude/settings.json", {"hooks": hooks})
    assert remit("doctor")["ok"]
    for program, lacking in (("claude", "hooks.PostToolUse, permissions.allow, bash"), ("cursor", "hooks.stop")):
        [(status, detail)] = said_of(remit, program)
        assert (status, lacking in detail) == ("warn", True)
        remit("install", program, "--user")
        assert [status for status, _ in said_of(remit, program)] == ["ok"]


@pytest.mark.parametrize(
    ("place", "state", "timeout", "is_trusted"),
    [("1:0", "", 10, True), ("0:0", "", 10, False), ("1:0", "enabled = false", 10, False), ("1:0", "", 9, False)],
)
def test_codex_must_trust_a_hook_as_it_is_and_where_it_is(remit, place, state, timeout, is_trusted):
    own = {
        "matcher": SPAWNS_AND_EDITS,
        "hooks": [{"type": "command", "command": "/opt/remit hook codex", "timeout": timeout}],
    }
    file = save(".codex/hooks.json", {"hooks": {"PreToolUse": [{"hooks": []}, own]}})
    save(
        ".codex/config.toml",
        f'[hooks.state."{file}:pre_tool_use:{place}"]\ntrusted_hash = "{AS_CODEX_HASHES_IT}"\n{state}',
    )
    distrust = [status for status, detail in said_of(remit, "codex") if "until you trust" in detail]
    assert distrust == ([] if is_trusted else ["fail"])


def test_mending_a_path_keeps_each_of_codexs_hooks_in_its_place(remit):
    theirs = {"hooks": [{"type": "command", "command": "say done"}]}
    own = {"hooks": [{"type": "command", "command": "/gone/remit hook codex", "timeout": 20}]}
    save(".codex/hooks.json", {"hooks": {"Stop": [own, theirs]}})
    remit("install", "codex")
    own["hooks"][0]["command"] = f"{PROGRAM} hook codex"
    assert load(".codex/hooks.json")["hooks"]["Stop"] == [own, theirs]


@pytest.mark.parametrize(
    ("rules", "status"),
    [
        ({}, "fail"),
        ({"shop": "TRUST_FOLDER"}, "ok"),
        ({"sho": "TRUST_FOLDER"}, "fail"),
        ({"other": "TRUST_PARENT"}, "ok"),
        ({"": "TRUST_FOLDER", "shop": "DO_NOT_TRUST"}, "fail"),
    ],
)
def test_gemini_must_trust_the_folder(remit, tmp_path, rules, status):
    save(".gemini/trustedFolders.json", {os.fspath(tmp_path / name): rule for name, rule in rules.items()})
    assert bool(remit("install", "gemini", "--user")["to_trust"]) is (status == "fail")
    assert [found for found, _ in said_of(remit, "gemini")] == [status]


def test_a_server_that_the_team_shares_is_no_fault_beside_an_installation_for_the_user(repo, remit):
    repo.commit("Share", {".mcp.json": '{"mcpServers": {"remit": {"command": "remit", "args": ["mcp"]}}}'})
    remit("install", "claude", "--user")
    assert [status for status, _ in said_of(remit, "claude")] == ["ok"]


@pytest.mark.parametrize(
    ("program", "file", "settings", "named"),
    [
        ("claude", "{repo}/.claude/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
        ("gemini", "{repo}/.gemini/settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"disabled": [f"{PROGRAM} hook gemini"]}}, "disabled"),
        ("gemini", ".gemini/settings.json", {"mcp": {"allowed": ["github"]}}, "mcp.allowed"),
        ("gemini", ".gemini/settings.json", {"mcp": {"excluded": ["remit"]}}, "mcp.excluded"),
        ("gemini", ".gemini/settings.json", {"mcp": {"allowed": ["remit"], "excluded": ["github"]}}, None),
        ("opencode", "{repo}/opencode.json", {"mcp": {"remit": {"enabled": False}}}, "mcp.remit.enabled"),
        ("claude", "{repo}/.claude/settings.json", '{"broken": ', None),
    ],
)
def test_doctor_names_a_setting_that_turns_remit_off(repo, remit, program, file, settings, named):
    save(".gemini/trustedFolders.json", {str(repo.root): "TRUST_FOLDER"})
    save(file.format(repo=repo.root), settings)
    remit("install", program, "--user")
    [(status, detail)] = said_of(remit, program)
    assert (status, (named or "Installed") in detail) == ("fail" if named else "ok", True)


def test_a_worktree_can_turn_hooks_on_again(repo, remit):
    save(".claude/settings.json", {"disableAllHooks": True})
    save(repo.root / ".claude/settings.local.json", {"disableAllHooks": False})
    remit("install", "claude", "--user")
    assert [status for status, _ in said_of(remit, "claude")] == ["ok"]


@pytest.mark.parametrize("was_there", [False, True])
def test_the_schema_that_opencode_adds_does_not_keep_a_file_that_remit_made(repo, remit, was_there):
    file, schema = repo.root / "opencode.json", {"$schema": "https://opencode.ai/config.json"}
    if was_there:
        save(file, schema)
    remit("install", "opencode")
    save(file, schema | load(file))
    remit("uninstall")
    assert file.exists() is was_there
