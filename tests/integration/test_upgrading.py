"""A home that 0.1.0 left: its log of format 1, and the repository `till` as a bundle.

The log ends with a passkey, tuned ranking in `zoo`, `till` armed with the runner `mender`, and its candidate waiting.
"""

from pathlib import Path

import pytest

from remit.adapters import machine
from tests.e2e.test_backtest_and_tune import TOPICS, project
from tests.support.authenticator import Passkey
from tests.support.command import Command
from tests.support.hall import Visitor
from tests.support.repository import Repository
from tests.support.runners import ADD_TEST, MEND, runners, says

__all__ = ["runners"]

FIXTURES = Path(__file__).parents[1] / "fixtures"
HOST, PASSKEY = "laptop", 1


@pytest.fixture
def outside(tmp_path, monkeypatch):
    """The command outside any repository, on that log and its host."""
    monkeypatch.setattr(machine, "_machine", lambda: HOST)
    outside = Command(tmp_path)
    outside("log", "import", FIXTURES / "format-1.jsonl")
    return outside


@pytest.fixture
def repo(tmp_path):
    Repository(tmp_path).git("clone", "-q", "--mirror", FIXTURES / "format-1.bundle", "till/.git")
    repo = Repository(tmp_path / "till")
    for setting in (
        "core.bare false",
        "user.name Test",
        "user.email test@example.invalid",
        "--remove-section remote.origin",
    ):
        repo.git("config", *setting.split())
    repo.git("reset", "-q", "--hard")
    return repo


def test_the_candidate_that_waited_lands_with_the_old_passkey_and_no_other_way(database, outside, app, remit, repo):
    remit("brain", "link", "till")  # The checkout is not where the log last saw it.
    [waiting] = remit("board")["missions"]
    owner, start = Visitor(app), repo.head
    assert (owner.press("/?brain=till", "Land").status, repo.head) == (403, start)

    owner.passkey = Passkey(PASSKEY)
    owner.press("/?brain=till", "Land")
    assert remit("mission", "show", waiting["mission_id"])["state"] == "landed"
    assert "+" in (repo.root / "lib/total.sh").read_text()
    assert (remit("log", "audit")["stamps"]["signed"] > 9, database.format()) == (True, 2)
    assert [run["agent"] for run in remit("why", "lib/total.sh")["lines"]] == [None]  # 0.1.0 kept no lines.


def test_activity_cost_and_replay_answer_from_what_it_recorded(outside):
    [run] = outside("activity", "--by", "mender")["work"]
    assert (run["files"], run["cost_usd"]) == (["lib/total.sh", "tests/test_sum.sh"], 0.25)
    [row] = (each for each in outside("cost")["rows"] if each["agent"] == "mender")
    assert (row["cost_usd"], row["input_tokens"]) == (0.25, None)
    [flip] = outside("replay", "--all", "--fence", "lib", "--by", "mender")["flips"]
    assert (flip["before"], flip["after"], flip["paths"]) == ("stayed", "breach", ["lib/total.sh"])


def test_a_sub_agent_of_then_is_one_piece_of_work(outside):
    [piece] = outside("activity", "--by", "claude-two/a1")["work"]
    assert (piece["files"], piece["verdict"]) == (["tests/test_cart.py"], "unpredicted")


def test_the_brain_stays_armed_until_its_runner_changes(outside, app, remit, runners, monkeypatch):
    remit("brain", "link", "till")
    spec, digest = runners.write("mender", f"{MEND}; {ADD_TEST}; {says(cost=0.25)}", output="json"), app.specs.digest
    monkeypatch.setattr(app.specs, "digest", lambda _: digest(str(spec)))  # The same file, in another place.
    assert "Disarm" in Visitor(app).open("/map?brain=till").buttons
    runners.write("mender", "true")
    assert "Disarm" not in Visitor(app).open("/map?brain=till").buttons


def test_the_parameters_that_it_tuned_still_rank(outside, tmp_path):
    zoo = outside.at(project(tmp_path / "zoo", 60, "examples/{}.py".format))
    zoo("brain", "link", "zoo")
    task = f"Speed up the {TOPICS[60]}"
    assert zoo("delegate", task)["anchors"][0]["path"] == f"examples/{TOPICS[60]}.py"
    assert zoo("tune", "--reset")["reset"]
    assert zoo("delegate", task)["anchors"][0]["path"] == f"src/{TOPICS[60]}.py"
