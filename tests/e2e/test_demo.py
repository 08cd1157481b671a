"""`remit demo`, as a new user runs it."""

import json
import os
import pty
import re
import signal
from pathlib import Path

import httpx
import pytest

from remit.adapters.demo.story import RECORDING
from tests.support.command import Command


@pytest.fixture
def newcomer(tmp_path):
    """In no repository, with no git identity, and with a folder for temporary files that a shell would split."""
    (tmp_path / "scratch é").mkdir()
    return Command(tmp_path).with_env(TMPDIR=tmp_path / "scratch é")


def test_the_demo_proves_a_fix_and_lands_nothing(newcomer, home):
    output, _ = newcomer.as_agent("curious").start("demo", "--json", "--keep").communicate()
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


def test_on_a_terminal_the_demo_ends_in_the_hall_and_then_cleans_up(newcomer, tmp_path):
    ours, theirs = pty.openpty()
    process = newcomer.start("demo", "--no-open", stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    with open(ours, encoding="utf-8") as terminal:
        try:
            link = next(found[0] for line in terminal if (found := re.search(r"http://localhost:\S+", line)))
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=30) as browser:
                page = browser.get(link)
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()
    assert "/missions/msn_" in str(page.url)
    assert "year % 400" in re.sub(r"</?span[^>]*>", "", page.text)
    assert (process.returncode, list((tmp_path / "scratch é").iterdir())) == (0, [])
