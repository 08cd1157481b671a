"""An export of each format that was ever written must always open.

A fixture is never made again. To add a topic to one, import it into a scratch home, use Remit there, and export it.
"""

import json
import re
from contextlib import suppress
from pathlib import Path

import pytest

from remit import domain
from remit.domain import topics
from remit.domain.log.events import FORMAT

FIXTURES = Path(__file__).parents[1] / "fixtures"
FIRST_BRAIN_ALONE = 147
"""Both fixtures begin with the same events, up to this position."""
RELEASED_TOPICS = {1: 85}
"""How many each released format has. The fixture of one was written by its release."""


def topics_in(number):
    return {json.loads(line)["topic"] for line in (FIXTURES / f"format-{number}.jsonl").read_bytes().splitlines()}


def test_each_formats_fixture_holds_every_one_of_its_topics():
    known = {topic for family in topics.FAMILIES for topic in topics.events_of(family)}
    assert known - topics_in(FORMAT) == set()
    assert {number: len(topics_in(number)) for number in range(1, FORMAT)} == RELEASED_TOPICS


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_log_of_each_format_opens_with_its_head_and_can_go_on(database, remit, number):
    file = FIXTURES / f"format-{number}.jsonl"
    lines = file.read_bytes().splitlines()
    assert remit("log", "import", file)["hash"] == json.loads(lines[-1])["hash"]
    assert remit.run("log", "export").stdout_bytes.splitlines() == lines
    remit("mission", "open", "More work in shop")
    assert remit("log", "audit")["events"] > len(lines)


def test_an_older_log_is_upgraded_once_by_the_first_event_that_is_stored(database, app, remit, tmp_path):
    head = remit("log", "import", FIXTURES / "format-1.jsonl")["position"]
    remit.at(tmp_path)("board", "--all-brains")
    remit("log", "rebuild")
    with suppress(InterruptedError), app.log.transaction() as log:
        log.append(domain.PresenceLeft("prs_1", at=log.now))
        raise InterruptedError
    assert database.format() == 1

    for _ in range(2):
        with app.log.transaction() as log:
            log.append(domain.PresenceLeft("prs_1", at=log.now))
    first, *_, again, upgraded = remit("log", "show", "--stream", "log")["events"]
    assert (again["position"], again["topic"], upgraded["topic"]) == (head + 1, "log.created", "log.upgraded")
    assert again["payload"] == first["payload"] | {"format": FORMAT, "at": again["payload"]["at"]}
    assert (database.format(), remit("log", "audit")["stamps"]["signed"]) == (FORMAT, 9)


def test_every_event_that_can_be_appended_is_found_again_by_its_topic():
    files = Path(domain.__path__[0]).rglob("*.py")
    declared = [topic for file in files for topic in re.findall(r'^    topic = "(.*)"', file.read_text(), re.M)]
    assert len(declared) == len(set(declared)) > 0
    assert [topics.decoder(topic).type.topic for topic in declared] == declared


def test_format_1_still_says_what_it_said(remit, tmp_path):
    outside = remit.at(tmp_path)
    outside("log", "import", FIXTURES / "format-1.jsonl")
    verified, board = outside("log", "verify"), outside("board", "--all-brains", "--at", FIRST_BRAIN_ALONE)
    assert (len(verified["erasures"]), verified["stamps"]["signed"]) == (1, 9)
    assert [(mission["phase"], mission["origin"]) for mission in board["missions"]] == [
        ("merge_wait", "agent"),
        ("landed", "agent"),
        ("landed", "immune"),
    ]
    assert (board["bell"], board["archived"], len(board["delegations"])) == (1, 1, 3)
    assert sorted(report["fate"] for report in outside("report", "list", "--at", FIRST_BRAIN_ALONE)["reports"]) == [
        "dismissed",
        "fixed",
        "refused",
    ]


def test_format_2_still_says_what_it_said(remit, tmp_path):
    outside = remit.at(tmp_path)
    outside("log", "import", FIXTURES / "format-2.jsonl")
    assert outside("log", "verify")["stamps"]["signed"] == 12
    missions = [each for each in outside("board", "--all-brains")["missions"] if each["brain"] in ("kiosk", "till")]
    assert [(each["brain"], each["phase"], len(each["kept"])) for each in missions] == [
        ("kiosk", "judging", 0),
        ("till", "landed", 1),
    ]
    (moved,) = (each for each in outside("delegations")["delegations"] if each["brain"] == "kiosk")
    assert (moved["outcome"], moved["touched"]) == ("failure", ["README.md"])
