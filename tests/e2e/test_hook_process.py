"""`remit hook claude` as the real process that an agent waits for."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial

import pytest

from remit.adapters.hooks import pending
from remit.adapters.hooks.handling import handle
from remit.adapters.hooks.received import Received
from tests.support.claude import Claude
from tests.support.command import PROGRAM
from tests.support.hooked import Gemini
from tests.support.runners import eventually

HANG_S = 30
"""Far past the limit, so that only a hook that waits for its obstacle fails on a busy machine."""


@pytest.fixture
def claude(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return Claude(repo.root)


def hook(event, *, command=(PROGRAM, "hook", "claude"), **variables):
    data = event if isinstance(event, bytes) else event.encode()
    done = subprocess.run(command, input=data, env=os.environ | variables, capture_output=True, timeout=HANG_S)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else None


def dropped(remit):
    pending.wait_for(pending.listed())
    return {each["code"] for each in json.loads(remit.run("--json", "doctor").stdout)["dropped"]}


def test_the_installed_command_warns_of_a_collision_and_knows_the_program_behind_the_shell(repo, claude, remit):
    remit("install", "claude")
    settings = json.loads((repo.root / ".claude/settings.local.json").read_text())
    command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    Claude(repo.root, "two").edit("shop/cart.py")
    event = "\ufeff" + claude.event("PreToolUse", **claude.editing("shop/cart.py")) + "\r\n"
    said = eventually(lambda: hook(event, command=["sh", "-c", f"{command}; true"]))
    assert said.keys() == {"hookEventName", "additionalContext"}
    assert "shop/cart.py" in said["additionalContext"]
    assert {presence["process"]["pid"] for presence in remit("presence", "list")["presences"]} == {os.getpid()}


@pytest.mark.parametrize("event", [b"", b"\xff\xfe{", b"[]", b'{"hook_event_name": 3}', b"[" * 100_000], ids=range(5))
def test_bad_input_is_dropped_and_shows_in_doctor(claude, remit, event):
    assert hook(event) is None
    assert eventually(lambda: "invalid_input" in dropped(remit))


@pytest.mark.parametrize("arguments", [[], ["opencode"], ["--nonsense"]])
def test_wrong_usage_never_blocks_the_agent(claude, remit, arguments):
    assert hook(claude.event("Stop"), command=[PROGRAM, "hook", *arguments]) is None
    assert dropped(remit) == {"invalid_input"}


def test_input_that_never_ends_is_not_waited_for(claude, remit):
    with remit.start("hook", "claude") as process:
        assert process.wait(HANG_S) == 0


def test_a_folder_outside_any_repository_is_dropped(claude, remit, tmp_path):
    assert hook(Claude(tmp_path).event("UserPromptSubmit")) is None
    assert eventually(lambda: "needs_ingest" in dropped(remit))


def test_a_locked_store_is_not_waited_for(claude, remit, home):
    claude.edit("README.md")
    with closing(sqlite3.connect(home / "log.sqlite", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert hook(claude.event("PreToolUse", **claude.editing("shop/cart.py"))) is None
    assert dropped(remit) & {"store_busy", "too_slow"}


def test_what_was_dropped_shows_even_when_the_home_is_the_broken_thing(claude, remit, home):
    home.write_text("not a folder")
    assert hook(claude.event("UserPromptSubmit")) is None
    assert eventually(lambda: "system_error" in dropped(remit))
    assert remit.refused("doctor")["evidence"] == {"check": "home"}


def test_a_broken_installation_never_blocks_the_agent(claude, remit, tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/msgspec.py").write_text("raise ImportError('no msgspec')")
    assert hook(claude.event("UserPromptSubmit"), PYTHONPATH=str(tmp_path / "broken")) is None
    assert "no msgspec" in remit.run("doctor").stdout
    assert "no msgspec" not in remit.as_agent("coder").run("doctor").stdout


def test_two_installations_that_run_in_turn_say_north_once_for_each_start(claude, remit, tmp_path):
    remit("ingest")
    (other := tmp_path / "remit").symlink_to(PROGRAM)
    for source in ("startup", "compact"):
        start = claude.event("SessionStart", source=source)
        assert "Remit north" in eventually(partial(hook, start))["additionalContext"]
        assert hook(start, command=(other, "hook", "claude")) is None


def test_a_first_session_gets_north_and_goes_on_while_its_index_is_built(claude, home):
    def is_indexed():
        return any(file.is_file() for file in home.glob("index/**/*"))

    said, at_release = [], []
    start = Received("claude", claude.event("SessionStart").encode(), os.getpid())
    handle(start, said.append, lambda: True, lambda: at_release.append((len(said), is_indexed())))
    assert at_release[0] == (1, False)
    assert "Remit north" in said[0]
    assert is_indexed()


def test_a_stop_lets_the_agent_go_on_and_the_next_command_sees_its_debrief(claude, remit, home, tmp_path):
    claude.spawn()
    child = claude.child("a")
    child.start()
    child.edit("shop/uploader.py")
    go, slow_git = tmp_path / "go", tmp_path / "slow/git"
    slow_git.parent.mkdir()
    slow_git.write_text(f'#!/bin/sh\nuntil [ -e {go} ]; do sleep 0.1; done\nexec {shutil.which("git")} "$@"\n')
    slow_git.chmod(0o755)
    try:
        stop = child.event("SubagentStop", last_assistant_message="OUTCOME: success")
        assert hook(stop, PATH=f"{slow_git.parent}:{os.environ['PATH']}") is None
        with remit.start("--json", "delegations") as command:
            go.touch()
            assert json.load(command.stdout)["delegations"][0]["touched"] == ["shop/uploader.py"]
    finally:
        go.touch()
    assert dropped(remit) == set()


def test_hooks_with_nothing_to_say_outlast_a_locked_store_in_order(repo, claude, remit, home):
    claude.edit("README.md")
    gemini, paths = Gemini(repo.root), ["shop/c.py", "shop/a.py", "shop/b.py"]
    command = ["sh", "-c", f"{PROGRAM} hook gemini; true"]
    with closing(sqlite3.connect(home / "log.sqlite", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        for path in paths:
            assert hook(gemini.event("BeforeTool", **gemini.editing(path)), command=command) is None
        waiting = pending.listed()
    assert len(waiting) == len(paths)
    pending.wait_for(waiting, HANG_S)
    presence = remit("presence", "list")["presences"][-1]
    assert (presence["working_set"], presence["process"]["pid"]) == (paths, os.getpid())
    assert dropped(remit) == set()


@pytest.mark.parametrize(
    ("session", "is_edit", "waits"), [("one", False, True), ("two", True, True), ("two", False, False)]
)
def test_a_hook_comes_after_its_sessions_work_and_after_other_sessions_edits(claude, session, is_edit, waits):
    enter = f"from remit.adapters.hooks import pending; pending.enter({session!r}, {is_edit})"
    subprocess.run([sys.executable, "-c", enter], check=True)
    hook(claude.event("UserPromptSubmit"))
    assert eventually(lambda: not pending.listed()) if waits else pending.listed()  # Who waits clears a dead worker's.


def test_a_worker_that_was_killed_holds_nobody_up_and_shows_in_doctor(claude, remit):
    subprocess.run(
        [sys.executable, "-c", "from remit.adapters.hooks import pending; pending.enter('one', False)"], check=True
    )
    assert dropped(remit) == {"system_error"}
    assert pending.listed() == []


@pytest.mark.parametrize(("program", "name"), [("claude", "SessionStart"), ("codex", "SessionEnd")])
def test_an_agent_that_remit_runs_is_left_alone(claude, home, program, name):
    assert hook(claude.event(name), command=[PROGRAM, "hook", program], REMIT_RUN="run_0123456789ab") is None
    assert not home.exists()


def loaded_by_an_edit(claude):
    probe = (
        "import os, sys; sys.modules.pop('pathlib', None);"  # An editable install has loaded it.
        "from remit.adapters.hooks.handling import handle;"
        "from remit.adapters.hooks.received import Received;"
        "handle(Received('claude', sys.stdin.buffer.read(), os.getppid()), len, lambda: True); print(*sys.modules)"
    )
    event = claude.event("PreToolUse", **claude.editing("shop/cart.py"))
    return subprocess.check_output([sys.executable, "-c", probe], input=event, text=True).split()


def test_the_first_edit_of_a_sessions_own_agent_does_not_load_the_session(claude):
    loaded = loaded_by_an_edit(claude)
    assert "remit.domain.sessions.branches" in loaded
    assert "remit.domain.sessions.state" not in loaded


def test_an_ordinary_edit_starts_no_program_and_loads_nothing_slow(claude):
    claude.edit("README.md")
    loaded = loaded_by_an_edit(claude)
    slow = {"click", "delegation", "missions", "pathlib", "pathspec", "psutil", "pydantic", "subprocess"}
    assert "remit.service.sessions.record_step" in loaded
    assert [name for name in loaded if slow & set(name.split("."))] == []
