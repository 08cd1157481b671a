"""`remit debrief --amend`: one outcome, which everything that learned from it follows."""

from contextlib import closing

import pytest
from freezegun import freeze_time

from remit.adapters.bootstrap import Remit
from remit.projections import rows
from remit.projections.calibration import Calibrations
from remit.projections.precedents import Precedents
from tests.support.hall import Visitor

TASK = "Round the discount to whole cents"
PRICES, INVOICE, UPLOADER = "shop/prices.py", "billing/invoice.py", "shop/uploader.py"
WHY = ("--amend", "--reason", "The edit was my own")


@pytest.fixture
def name(remit):
    return remit("delegate", TASK, "--path", PRICES, "--fence", "billing")["delegation_id"]


def standing(remit):
    return {claim["text"]: claim for claim in remit("memory", "list")["claims"] if claim["state"] == "authored"}


def test_what_is_not_given_stays_and_replay_shows_both_grades(app, remit, repo, name):
    repo.write({PRICES: "agent\n", INVOICE: "owner\n"})
    remit("debrief", name, "--outcome", "success", "--evidence", "Seen to work", "--subagent", "editor")
    assert len(remit("tray")["badly_graded"]) == 1
    repo.write({UPLOADER: "later work\n"})
    result = remit("debrief", name, *WHY, "--touched", PRICES)
    assert (result["verdict"], result["outcome"], result["caveats"]) == ("stayed", "success", [])
    assert (result["subagent"], result["seen"]["evidence"]) == ("editor", "Seen to work")

    [row] = remit("delegations")["delegations"]
    assert (row["verdict"], row["touched"], remit("tray")["badly_graded"]) == ("stayed", [PRICES], [])
    replayed = remit("replay", name)
    [amendment] = replayed["amendments"]
    assert (replayed["recorded"]["verdict"], replayed["changed"]) == ("stayed", False)
    assert (amendment["earlier_grade"]["verdict"], amendment["reason"]) == ("breach", WHY[2])
    for shown in (remit.text("replay", name), Visitor(app).open(f"/delegations/{name}").text):
        assert all(words in shown for words in ("breach", "stayed", WHY[2]))
    assert remit.refused("debrief", name)["refused"] == "already_debriefed"


def test_the_owners_word_or_a_new_check_replaces_a_check_that_failed(remit, repo, name):
    repo.write({PRICES: "agent\n"})
    remit("debrief", name, "--outcome", "success", "--verify", "echo 1 failed; exit 1")
    assert remit("debrief", name, *WHY, "--finding", "Cents are whole")["outcome"] == "failure"
    repo.write({INVOICE: "later work\n"})
    verified = remit("debrief", name, *WHY, "--verify", "true")
    assert (verified["outcome"], verified["verdict"], verified["caveats"]) == ("success", "stayed", [])
    assert remit("debrief", name, *WHY, "--verify", "echo 2 failed; exit 1")["outcome"] == "failure"
    said = remit("debrief", name, *WHY, "--outcome", "success")
    assert (said["outcome"], said["caveats"]) == ("success", ["outcome_unverified"])
    assert remit("debrief", name, *WHY, "--worktree", ".")["verdict"] == "breach"


@pytest.mark.parametrize(
    "wrong",
    [
        ("--touched", INVOICE, "--outcome", "success"),
        ("--touched", "README.md", "--outcome", "failure"),
        ("--diff", "/dev/null"),
    ],
)
def test_calibration_and_precedents_end_as_if_the_grade_had_been_right(remit, tmp_path, wrong):
    right = ("--touched", PRICES, "--touched", UPLOADER, "--outcome", "success", "--evidence", "Seen")

    def learned(command, home, *debriefs):
        with freeze_time("2030-01-01") as clock:
            packet = command("delegate", TASK, "--fence", "billing")
            for arguments in debriefs:
                command("debrief", packet["delegation_id"], *arguments)
                clock.move_to("2030-01-03")
        with closing(Remit({"REMIT_HOME": str(home)})) as each, each.log.read() as view:
            found, brain = view.of(Calibrations), packet["binding"]["brain_id"]
            bins = [(b.low, b.offered, b.touched, round(b.stated, 9)) for b in found.reliability(brain)]
            return found.of(brain), found.over_time(brain), bins, view.of(Precedents).like(brain, TASK)

    homes = [tmp_path / each for each in "abcd"]
    at = [(remit.with_env(REMIT_HOME=home), home) for home in homes]
    assert learned(*at[0], wrong, (*WHY, *right)) == learned(*at[1], right)
    back = (*WHY, "--evidence", "", *wrong, *(() if "--outcome" in wrong else ("--outcome", "partial")))
    assert learned(*at[2], right, back) == learned(*at[3], back[len(WHY) :])


def test_the_claims_of_a_grade_follow_its_correction(remit, name):
    remit("debrief", name, "--touched", UPLOADER, "--finding", "Cents are floats", "--subagent", "editor")
    first = standing(remit)
    assert [UPLOADER in text for text in sorted(first)] == [False, True]
    remit("debrief", name, *WHY, "--touched", PRICES, "--subagent", "linter")
    assert {text: claim["author"] for text, claim in standing(remit).items()} == {"Cents are floats": "linter"}
    remit("debrief", name, *WHY, "--finding", "Cents are whole")
    assert list(standing(remit)) == ["Cents are whole"]
    remit("debrief", name, *WHY, "--touched", UPLOADER, "--finding", "Cents are floats")
    assert standing(remit).keys() == first.keys()


def test_the_lessons_of_its_ended_mission_follow_too(remit, name):
    mission = remit("mission", "open", TASK, "--delegation", name)["mission_id"]
    remit("debrief", name, "--touched", INVOICE)
    remit("mission", "post", mission, "--phase", "failed")
    assert ["was breached" in text for text in standing(remit)] == [True]
    remit("debrief", name, *WHY, "--touched", PRICES)
    assert standing(remit) == {}
    remit("debrief", name, *WHY, "--touched", INVOICE)
    assert len(standing(remit)) == 1


def test_only_the_owner_amends_and_only_a_grade_and_with_a_reason(remit, name):
    assert remit.refused("debrief", name, *WHY)["refused"] == "invalid_transition"
    remit("debrief", name)
    assert remit.as_agent("editor").refused("debrief", name, *WHY)["refused"] == "owner_only"
    assert remit.refused("debrief", name, "--amend", "--reason", " ")["refused"] == "invalid_input"
    for partial in ((name, "--amend"), (name, "--reason", "Why"), WHY):
        assert remit.run("debrief", *partial).exit_code == 2
    assert remit("replay", name)["amendments"] == []


def test_a_finding_is_offered_only_for_the_paths_of_its_latest_grade(remit, name):
    def found_by():
        return [path for path in (PRICES, UPLOADER) if finding in remit.text("memory", "recall", path)]

    finding = "Cents are floats"
    remit("debrief", name, "--touched", UPLOADER, "--finding", finding)
    for path in (PRICES, UPLOADER, PRICES):
        remit("debrief", name, *WHY, "--touched", path)
        assert found_by() == [path]


def test_an_amendment_that_gives_no_fact_reads_the_worktree_again(remit, repo, name):
    repo.write({PRICES: "agent\n", INVOICE: "owner\n"})
    remit("debrief", name, "--outcome", "success")
    repo.git("checkout", "--", INVOICE)
    result = remit("debrief", name, *WHY)
    assert ([each["path"] for each in result["paths"]], result["outcome"]) == ([PRICES], "success")


def test_a_breach_stays_in_the_tray_however_many_good_grades_follow(remit, name, monkeypatch):
    monkeypatch.setattr(rows, "_FIRST_READ", 1)
    remit("debrief", name, "--touched", INVOICE)
    for _ in range(2):
        remit("debrief", remit("delegate", TASK)["delegation_id"], "--touched", PRICES)
    assert [row["delegation_id"] for row in remit("tray")["badly_graded"]] == [name]


def test_a_finding_that_another_debrief_left_too_outlives_the_amendment(remit, name):
    for each in (name, remit("delegate", TASK)["delegation_id"]):
        remit("debrief", each, "--touched", PRICES, "--finding", "Cents are floats")
    remit("debrief", name, *WHY, "--finding", "Cents are whole")
    assert sorted(standing(remit)) == ["Cents are floats", "Cents are whole"]
