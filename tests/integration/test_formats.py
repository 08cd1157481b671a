"""An export of each format that was ever written must always open. A fixture is never made again."""

import json
import re
from pathlib import Path

import pytest

from remit import domain
from remit.domain import topics
from remit.domain.log.events import FORMAT

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_log_of_each_format_opens_with_its_head_and_can_go_on(database, remit, number):
    file = FIXTURES / f"format-{number}.jsonl"
    lines = file.read_bytes().splitlines()
    assert remit("log", "import", file)["hash"] == json.loads(lines[-1])["hash"]
    assert remit.run("log", "export").stdout_bytes.splitlines() == lines
    remit("mission", "open", "More work in shop")
    assert remit("log", "audit")["events"] > len(lines)


def test_every_event_that_can_be_appended_is_found_again_by_its_topic():
    files = Path(domain.__path__[0]).rglob("*.py")
    declared = [topic for file in files for topic in re.findall(r'^    topic = "(.*)"', file.read_text(), re.M)]
    assert len(declared) == len(set(declared)) > 0
    assert [topics.decoder(topic).type.topic for topic in declared] == declared


def test_format_1_still_says_what_it_said(remit, tmp_path):
    outside = remit.at(tmp_path)
    outside("log", "import", FIXTURES / "format-1.jsonl")
    verified, board = outside("log", "verify"), outside("board", "--all-brains")
    assert (len(verified["erasures"]), verified["stamps"]["signed"]) == (1, 3)
    assert [(mission["phase"], mission["origin"]) for mission in board["missions"]] == [
        ("merge_wait", "agent"),
        ("landed", "agent"),
        ("landed", "immune"),
    ]
    assert (board["bell"], board["archived"], len(board["delegations"])) == (1, 1, 3)
    assert sorted(report["fate"] for report in outside("report", "list")["reports"]) == [
        "dismissed",
        "fixed",
        "refused",
    ]
