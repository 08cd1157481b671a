"""Real hook processes, and the transcripts that they name."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from remit.adapters.hooks import pending
from tests.support.claude import Claude
from tests.support.command import PROGRAM
from tests.support.runners import eventually
from tests.support.transcripts import OPUS, USD, append, claude_line, cost_state


def hook(event, **variables):
    subprocess.run([PROGRAM, "hook", "claude"], input=event.encode(), env=os.environ | variables, check=True)


def test_no_hook_waits_for_a_read(remit, repo, tmp_path):
    """The table of prices is a module that loads only once it is let."""
    (tmp_path / "slow").mkdir()
    (tmp_path / "slow/genai_prices.py").write_text(
        "import os, sys, time\n"
        f"open({str(tmp_path / 'loading')!r}, 'w').close()\n"
        f"while not os.path.exists({str(tmp_path / 'go')!r}): time.sleep(0.01)\n"
        f"sys.path.remove({str(tmp_path / 'slow')!r}); del sys.modules['genai_prices']; import genai_prices\n"
    )
    append(Path.home() / "one.jsonl", claude_line(1))
    try:
        hook(Claude(repo.root).event("Stop"), PYTHONPATH=str(tmp_path / "slow"))
        eventually((tmp_path / "loading").exists)
        assert (len(pending.listed()), pending.listed("one"), pending.of_agents()) == (1, [], [])
    finally:
        (tmp_path / "go").touch()
    eventually(lambda: not pending.listed())
    (Path.home() / "one.jsonl").unlink()
    assert remit("cost")["total"]["cost_usd"] == pytest.approx(USD[OPUS])


@pytest.mark.parametrize(("variables", "waits"), [({}, True), ({"AI_AGENT": "claude"}, False)])
def test_only_a_persons_command_waits_for_a_read(repo, variables, waits):
    reading = pending.enter_aside()
    spy = "import time; time.sleep = lambda _: exit('waited'); from remit.adapters.main import main; main()"
    try:
        done = subprocess.run([sys.executable, "-c", spy, "--help"], env=os.environ | variables, capture_output=True)
    finally:
        pending.leave(reading)
    assert (done.returncode, b"waited" in done.stderr) == (int(waits), waits)


def test_a_runners_own_hooks_count_nothing_even_where_it_only_chooses_a_peer(remit, repo):
    append(Path.home() / "one.jsonl", claude_line(1))
    hook(Claude(repo.root).event("Stop"), REMIT_AGENT="claude", REMIT_BUDGET_USD="2.0")
    pending.wait_for(pending.listed())
    assert remit("cost")["rows"] == []


def test_the_command_loads_no_prices_when_nothing_is_new(repo):
    append(Path.home() / "one.jsonl", claude_line(1), cost_state({OPUS: 1}))
    Claude(repo.root).send("SessionEnd")
    command = [sys.executable, "-X", "importtime", PROGRAM, "cost", "--json"]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True)
    assert (json.loads(done.stdout)["total"]["input_tokens"], "genai_prices" in done.stderr) == (1500, False)
