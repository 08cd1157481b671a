"""`install`, `uninstall` and `doctor`, on settings as people really keep them."""

import json
import os
import tomllib
from pathlib import Path

import pytest

from tests.support.command import PROGRAM

LOCAL = ".claude/settings.local.json"
THEIRS = {
    "permissions": {"allow": ["Bash(ls:*)"]},
    "hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "audit // all"}]}],
        "Stop": [],
    },
    "note": "naïve",
}
JSON_FILES = {
    "indented": json.dumps(THEIRS, indent=2) + "\n",
    "tabs and no last break": json.dumps(THEIRS, indent="\t", ensure_ascii=False),
    "one line": json.dumps(THEIRS),
    "BOM and CRLF": "\ufeff" + json.dumps(THEIRS, indent=4).replace("\n", "\r\n") + "\r\n",
    "comments": '// mine\n{\n  "hooks": { /* none yet */ },\n  "model": "opus" // the best\n}\n',
    "last commas": '{\n  "enabledMcpjsonServers": ["docs",],\n  "hooks": {\n  },\n}\n',
    "approved already": '{"enabledMcpjsonServers": ["remit"]}',
    "empty object": "{}",
    "blank": "\n",
}
TOML_FILES = {
    "no last break": 'model = "o4"',
    "comments": '# mine\n[mcp_servers.docs]\ncommand = "docs" # fast\n\n# next\n[profiles.ci]\nx = 1\n\n',
    "BOM and CRLF": '\ufeffmodel = "o4"\r\n[mcp_servers]\r\n',
    "dotted keys": 'mcp_servers.docs.command = "docs"\nmodel = "o4"\n',
    "inline table": 'mcp_servers = {docs = {command = "docs"}}\nmodel = "o4"\n',
    "blank": "",
}


def save(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
    return file


def checks(remit):
    return json.loads(remit.run("--json", "doctor").stdout)["checks"]


def failures(remit):
    return [(check["detail"], check["next_move"]) for check in checks(remit) if check["status"] == "fail"]


def test_one_install_gives_claude_hooks_and_an_approved_server_and_leaves_the_worktree_clean(repo, remit):
    exclude = (repo.root / ".git/info/exclude").read_bytes()
    assert remit("install", "claude")["changed"]
    settings = json.loads((repo.root / LOCAL).read_text())
    assert {"SessionStart", "PreToolUse", "PostToolUse", "SubagentStart", "SubagentStop"} < settings["hooks"].keys()
    assert settings["hooks"]["Stop"][0]["hooks"][0]["command"] == f"{PROGRAM} hook claude"
    assert settings["enabledMcpjsonServers"] == ["remit"]
    servers = json.loads((repo.root / ".mcp.json").read_text())["mcpServers"]
    assert servers == {"remit": {"command": PROGRAM, "args": ["mcp"]}}
    assert repo.git("status", "--porcelain") == ""
    assert remit("doctor")["ok"]
    assert not remit("install", "claude")["changed"]
    remit("uninstall", "claude")
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert not (repo.root / ".claude").exists()
    assert (repo.root / ".git/info/exclude").read_bytes() == exclude


@pytest.mark.parametrize("text", JSON_FILES.values(), ids=JSON_FILES)
def test_uninstall_gives_back_the_same_json(repo, remit, text):
    file = save(repo.root / LOCAL, text)
    remit("install", "claude")
    installed = file.read_bytes()
    assert failures(remit) == []
    assert (b"\n" in installed.replace(b"\r\n", b"")) != ("\r\n" in text) or "\n" not in text
    remit("install", "claude")
    assert file.read_bytes() == installed
    remit("uninstall", "claude")
    assert file.read_bytes() == text.encode()


@pytest.mark.parametrize("text", TOML_FILES.values(), ids=TOML_FILES)
def test_uninstall_gives_back_the_same_toml(remit, home, text):
    file = save(Path.home() / ".codex/config.toml", text)
    remit("install", "codex")
    before, after = (tomllib.loads(data.decode("utf-8-sig")) for data in (text.encode(), file.read_bytes()))
    assert after["mcp_servers"].pop("remit") == {"command": PROGRAM, "args": ["mcp"], "env": {"REMIT_HOME": str(home)}}
    assert after == {"mcp_servers": {}} | before
    assert not remit("install", "codex")["changed"]
    remit("uninstall", "codex")
    assert file.read_bytes() == text.encode()


def test_what_the_user_added_since_stays(repo, remit):
    remit("install", "claude")
    settings = json.loads((repo.root / LOCAL).read_text())
    own = {"type": "command", "command": "say done && remit hook claude"}
    settings["hooks"]["Stop"][0]["hooks"].append(own)
    save(repo.root / LOCAL, json.dumps(settings | {"model": "opus"}, indent=2))
    remit("uninstall")
    assert json.loads((repo.root / LOCAL).read_text()) == {"hooks": {"Stop": [{"hooks": [own]}]}, "model": "opus"}


def test_uninstall_alone_takes_back_every_install_whatever_other_programs_files_hold(repo, remit):
    save(repo.root / ".gemini/settings.json", "not JSON")
    for program in ("claude", "codex"):
        remit("install", program)
    assert [file["action"] for file in remit("uninstall")["files"]] == ["removed"] * 4


def test_an_install_registers_the_brain_so_that_doctor_checks_its_gate(remit):
    remit("install", "claude")
    assert {"target", "gate"} <= {check["name"] for check in remit("doctor")["checks"]}


def test_a_comment_below_remits_table_stays(remit):
    remit("install", "codex")
    file = Path.home() / ".codex/config.toml"
    file.write_text(file.read_text() + "\n# for CI\n[profiles.ci]\nx = 1\n")
    remit("uninstall", "codex")
    assert file.read_text().strip() == "# for CI\n[profiles.ci]\nx = 1"


@pytest.mark.parametrize(
    ("arguments", "place"),
    [
        (["cursor"], "shop/.cursor/mcp.json"),
        (["Gemini"], "shop/.gemini/settings.json"),
        (["cursor", "--user"], "user/.cursor/mcp.json"),
        (["gemini", "--user"], "user/.gemini/settings.json"),
        (["claude", "--user"], "user/.claude.json"),
    ],
)
def test_each_program_gets_the_server_where_it_looks(repo, remit, tmp_path, arguments, place, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    remit("install", *arguments)
    assert json.loads((tmp_path / place).read_text())["mcpServers"]["remit"]["command"] == PROGRAM
    assert failures(remit) == []
    remit("uninstall", *arguments)
    assert os.listdir(Path.home()) == []
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_symlinked_dotfile_stays_a_link_with_its_mode(remit, tmp_path):
    real = save(tmp_path / "dotfiles/claude.json", "{}\n")
    real.chmod(0o640)
    link = Path.home() / ".claude/settings.json"
    link.parent.mkdir()
    link.symlink_to(real)
    remit("install", "claude", "--user")
    assert link.is_symlink()
    assert "hooks" in json.loads(real.read_text())
    assert (real.stat().st_mode & 0o777, os.listdir(real.parent)) == (0o640, ["claude.json"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"a": 1\n"b": 2}', "line 3"),
        (b"[]", "no JSON object"),
        (b'{"mcpServers": null}', "`mcpServers` is not"),
        (b'{"mcpServers": {"remit": {"url": "https://example.invalid"}}}', "another MCP server"),
        ("{}".encode("utf-16"), "UTF-8"),
        (b'{"a": ' + b"[" * 5000, "deeply"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_understood_is_refused_and_nothing_is_written(repo, remit, content, cause):
    (repo.root / ".mcp.json").write_bytes(content)
    refusal = remit.refused("install", "claude")
    assert refusal["refused"] == "settings_unreadable"
    assert cause in refusal["message"]
    assert (repo.root / ".mcp.json").read_bytes() == content
    assert not (repo.root / ".claude").exists()


def test_a_server_that_the_team_shares_is_left_to_them(repo, remit):
    repo.commit("Share", {".mcp.json": '{"mcpServers": {"remit": {"command": "uvx", "args": ["remit", "mcp"]}}}'})
    for command in ("install", "uninstall"):
        remit(command, "claude")
        assert repo.git("status", "--porcelain") == ""


def test_a_tracked_file_that_had_to_change_is_pointed_out(repo, remit):
    repo.commit("Share", {".mcp.json": '{"mcpServers": {"docs": {"command": "docs"}}}'})
    assert ".mcp.json shows in `git status`" in remit.text("install", "claude")


def test_outside_a_repository_install_points_to_the_user_flag(remit, tmp_path):
    assert "--user" in remit.at(tmp_path).refused("install", "claude")["next_move"]


def test_doctor_finds_a_program_that_has_moved_and_install_mends_it(repo, remit):
    assert "remit install" in remit.refused("doctor")["next_move"]
    remit("install", "claude")
    good = {file: file.read_text() for file in (repo.root / LOCAL, repo.root / ".mcp.json")}
    for file, text in good.items():
        file.write_text(text.replace(PROGRAM, "/gone/remit"))
    assert failures(remit) == [("Its settings run /gone/remit, which is not there.", "Run `remit install claude`.")]
    remit("install", "claude")
    assert all(json.loads(file.read_text()) == json.loads(text) for file, text in good.items())


def test_doctor_names_a_missing_hook_a_switch_that_turns_hooks_off_and_a_pause(repo, remit):
    remit("install", "claude")
    settings = json.loads((repo.root / LOCAL).read_text())
    del settings["hooks"]["SubagentStop"]
    save(repo.root / LOCAL, json.dumps(settings | {"disableAllHooks": True}))
    remit("pause")
    shown = remit.run("doctor").stdout
    assert all(words in shown for words in ("hooks.SubagentStop", "disableAllHooks", "remit resume"))


def test_doctor_goes_on_past_a_damaged_log(remit, home):
    remit("install", "claude")
    (home / "log.sqlite").write_bytes(b"not a database" * 100)
    found = {check["name"]: check["status"] for check in checks(remit)}
    assert (found["log"], found["claude"]) == ("fail", "ok")


def test_doctor_names_a_runner_whose_spec_has_changed(remit, tmp_path):
    spec = 'name = "fixer"\ndescription = "Fixes"\ncapability = "build-runner"\ncommand = ["true"]\n'
    remit("runner", "add", save(tmp_path / "fixer.toml", spec))
    assert "fixer" not in remit.run("doctor").stdout
    save(tmp_path / "fixer.toml", f"{spec}retries = 2\n")
    assert "remit runner trust fixer" in remit.run("doctor").stdout
