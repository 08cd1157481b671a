"""The README's first screen: `remit install`, an agent works, and the owner presses. The hooks are real processes."""

import json
import subprocess
from pathlib import Path

import pytest

from remit.adapters.hooks import pending
from tests.support.claude import Claude
from tests.support.hall import Visitor

PROMPT = "Round prices to whole cents"


class Installed(Claude):
    """Claude Code, as it runs the hooks that its settings name."""

    def send(self, name, **fields):
        settings = json.loads((Path.home() / ".claude/settings.json").read_text())
        command = settings["hooks"][name][0]["hooks"][0]["command"]
        subprocess.run(["sh", "-c", command], input=self.event(name, **fields), text=True, check=True)
        pending.wait_for(pending.listed())


@pytest.mark.parametrize(("on_a_branch", "button"), [(True, "Gate and land"), (False, "Commit and land")])
def test_a_newcomer_lands_an_agents_work_with_one_press(app, remit, repo, on_a_branch, button):
    repo.git("config", "user.name", "Test")
    repo.git("config", "user.email", "test@example.invalid")
    repo.commit("Add a test target", {"Makefile": "test:\n\tgrep -q changed shop/prices.py\n"})
    (Path.home() / ".claude").mkdir()
    assert "`remit hall`" in remit.text("install")

    claude = Installed(repo.root)
    claude.send("UserPromptSubmit", prompt=PROMPT)
    if on_a_branch:
        claude.run("git switch -c cents")
    file = repo.root / "shop/prices.py"
    call = {"tool_name": "Write", "tool_input": {"file_path": str(file), "content": f"{file.read_text()}# changed\n"}}
    claude.send("PreToolUse", **call)
    claude.write("shop/prices.py")
    claude.send("PostToolUse", **call, tool_response={"type": "update"})
    if on_a_branch:
        claude.run("git commit -am 'Round to cents'")
    claude.send("Stop")
    assert PROMPT in remit.text("tray")

    owner = Visitor(app)
    owner.submit(owner.open("/").selection(button), text="Round to cents")
    owner.wait()

    assert repo.git("show", "trunk:shop/prices.py").endswith("# changed")
    assert (repo.git("status", "--porcelain"), repo.git("log", "-1", "--format=%s", "trunk")) == ("", "Round to cents")
    assert [(each["title"], each["state"]) for each in remit("board")["missions"]] == [(PROMPT, "landed")]
    assert remit("log", "audit")["ok"]
