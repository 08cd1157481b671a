"""`remit demo`, as a new user runs it."""

import json
import re
import signal
from pathlib import Path

import httpx
import pytest

from remit.adapters.demo.story import RECORDING
from tests.support.browser import Terminal, recording_browser
from tests.support.command import Command


@pytest.fixture
def newcomer(tmp_path):
    """In no repository, with no git identity, and with a folder for temporary files that a shell would split."""
    (tmp_path / "scratch é").mkdir()
    return Command(tmp_path).with_env(TMPDIR=tmp_path / "scratch é")


def test_the_demo_proves_a_fix_and_lands_nothing(newcomer, home):
    output, _ = newcomer.as_agent("curious").start("demo", "--json", "--keep", "--no-open").communicate()
    shown = json.loads(output)
    assert (shown["ok"], shown["verdict"], shown["phase"], shown["red_first"]) == (
        True,
        "stayed",
        "merge_wait",
        "proven",
    )
    assert not home.exists()

    kept = Command(Path(shown["repository"])).with_env(REMIT_HOME=shown["home"])
    assert kept("log", "audit")["events"] == shown["events"]
    plan = kept("plan", "show", shown["plan_id"])
    assert ([task["state"] for task in plan["missions"]], len(plan["turns"])) == (["waiting"] * 3, 1)
    runs = [each for each in kept("activity")["work"] if each["run_id"]]
    assert [each["cost_usd"] for each in runs] == [0] * 4
    assert {row["agent"]: row["cost_usd"] for row in kept("cost")["rows"]} == {"fixer": 0, "builder": 0}
    recorded, log = RECORDING.read_text().splitlines(), kept.text("log", "export").splitlines()
    assert log[: len(recorded)] == recorded
    assert [line for line in log[len(recorded) :] if json.loads(json.loads(line)["payload"]).get("stamp")] == []


def test_on_a_terminal_the_demo_ends_in_the_hall_and_cleans_up_when_that_closes(newcomer, tmp_path):
    program, arguments = recording_browser(tmp_path)
    with Terminal(newcomer.with_env(BROWSER=program), "demo") as terminal:
        link, given = terminal.link(), arguments()
        [file] = Path.home().glob("remit-*")
        assert (given, file.stat().st_mode & 0o777, link in file.read_text()) == (file.as_uri(), 0o600, True)
        with httpx.Client(follow_redirects=True, trust_env=False, timeout=30) as browser:
            page = browser.get(link)
        terminal.process.send_signal(signal.SIGHUP)
        assert terminal.process.wait(60) == 0
    assert "/missions/msn_" in str(page.url)
    assert "year % 400" in re.sub(r"</?span[^>]*>", "", page.text)
    assert (file.exists(), list((tmp_path / "scratch é").iterdir())) == (False, [])
