"""What the sweep starts by itself: charters in an armed brain, under the ceiling, and the judge."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from remit.domain.refusals import Refusal
from remit.domain.stamps import digest
from remit.projections.attempts import Opinions
from remit.projections.brains import Brains
from remit.service.owner import arming
from remit.service.queries.runners import arming_of
from tests.support.owner import offer
from tests.support.repository import Repository
from tests.support.runners import ADD_TEST, FAULT, GATE, MEND, arm, repo, runners, till, workers_inline

__all__ = ["repo", "runners", "till", "workers_inline"]

pytestmark = pytest.mark.usefixtures("till", "workers_inline")


def state(app):
    with app.log.read() as view:
        return arming_of(app, view, view.of(Brains).named("shop"))


def charter(remit, what=FAULT):
    remit("report", "add", "--class", "bug", "--what", what)
    return remit("sweep", "--wait")["charters"][0]["mission_id"]


def shown(remit, mission_id):
    return remit("mission", "show", mission_id)


def test_a_charter_waits_until_its_brain_is_armed_and_is_then_proven_red_first(remit, runners, till):
    runners.add("fixer", f'cat > "$D/packet"; {ADD_TEST}; {MEND}')
    mission_id = charter(remit)
    assert (shown(remit, mission_id)["waits"]["code"], runners.calls("fixer")) == ("not_armed", [])
    arm(till, "fixer")
    remit("sweep", "--dry-run")
    remit("pause")
    remit("sweep", "--wait")
    assert runners.calls("fixer") == []
    remit("resume")
    remit("sweep", "--wait")
    assert shown(remit, mission_id)["candidate"]["red_first"] == "proven"

    till.send_back(mission_id, "Shorter, please.")
    remit("sweep", "--wait")
    assert all(said in runners.left("packet") for said in ("Write the failing test first", FAULT, "Shorter, please."))


@pytest.mark.parametrize(
    ("test", "red_first"),
    [
        ("echo true > tests/test_idle.sh", "not_proven"),
        ("true", "no_test"),
        ("echo '#[test]' >> lib/total.sh", "inseparable"),
    ],
)
def test_a_fix_whose_test_was_not_seen_red_says_so(remit, runners, till, test, red_first):
    runners.add("fixer", f"{MEND}; {test}")
    arm(till, "fixer")
    assert shown(remit, charter(remit))["candidate"]["red_first"] == red_first


def test_a_charter_whose_gate_is_blind_waits_and_is_not_checked_again_until_the_tree_changes(
    remit, repo, runners, till
):
    remit("brain", "set", "--gate", f"echo run >> {runners.folder}/gates; {GATE}")
    runners.add("fixer", "echo 'echo paper' > bin/receipt.sh")
    arm(till, "fixer")
    mission_id = charter(remit, "bin/receipt.sh prints the wrong word")
    events = remit("log", "verify")["events"]
    remit("sweep", "--wait")
    assert (shown(remit, mission_id)["waits"]["code"], runners.calls("fixer")) == ("gate_blind", [])
    assert (runners.left("gates").count("run"), remit("log", "verify")["events"]) == (2, events)
    assert "gate_blind" in remit.text("tray", "--json")

    repo.commit("Test the receipt", {"tests/test_receipt.sh": "sh bin/receipt.sh\n"})
    remit("sweep", "--wait")
    assert shown(remit, mission_id)["phase"] == "merge_wait"


@pytest.mark.parametrize("change", ["gate", "gate and back", "setup", "target", "file", "file trusted again"])
def test_a_change_to_what_was_ratified_disarms_the_brain(app, remit, repo, runners, till, change):
    runners.add("fixer")
    stale = arm(till, "fixer")
    assert state(app).armed == stale
    repo.git("branch", "other")
    if change.startswith("file"):
        runners.write("fixer", "echo other")
    else:
        remit("brain", "set", f"--{change.split()[0]}", "other")
    if change == "gate and back":
        remit("brain", "set", "--gate", GATE)
    elif change == "file trusted again":
        remit("runner", "trust", "fixer")
    assert (state(app).armed, "changed" in state(app).lapsed) == (None, True)
    if change != "gate and back":
        with pytest.raises(Refusal):
            arming.arm(app, stale.brain_id, stale.runner_id, digest(stale), till.stamp())


def test_sweeps_at_once_start_no_charter_twice_and_pass_no_cap(remit, runners, till):
    runners.add("slow", "sleep 60")
    charters = [charter(remit, f"total in lib/total.sh {what}") for what in ("subtracts", "rounds", "overflows")]
    arm(till, "slow")
    sweeps = [remit.start("--json", "sweep") for _ in range(4)]
    started = [mission_id for sweep in sweeps for mission_id in json.loads(sweep.communicate()[0])["started"]]
    for mission_id in charters:
        remit("mission", "cancel", mission_id)
    assert sorted(started) == sorted(charters[:2])
    remit("log", "audit")


def test_the_daily_ceiling_counts_an_unknown_cost_as_the_cap_and_holds_until_the_next_day(remit, runners, till):
    runners.add("fixer", "exit 1", max_cost_usd=6)
    arm(till, "fixer")
    charter(remit)
    second = charter(remit, "total in lib/total.sh ignores its third number")
    remit("sweep", "--wait")
    assert (shown(remit, second)["waits"]["code"], runners.calls("fixer")) == ("cap_reached", ["work"])
    with freeze_time(datetime.now(UTC) + timedelta(days=1)):
        remit("sweep", "--wait")
    assert runners.calls("fixer") == ["work", "work"]


@pytest.mark.parametrize("code", ["cap_reached", "runner_unavailable"])
def test_a_charter_that_waits_for_money_or_its_runner_is_never_abandoned(remit, runners, till, code):
    runners.priced("fixer", "Try again in 9 days.", status="unavailable", max_cost_usd=11)
    if code == "runner_unavailable":
        remit.refused("run", "fixer", "task")
    arm(till, "fixer")
    mission_id = charter(remit)
    with freeze_time(datetime.now(UTC) + timedelta(days=8)):
        assert (remit("sweep")["closed"], shown(remit, mission_id)["waits"]["code"]) == ([], code)


@pytest.mark.parametrize(
    ("script", "decision", "abstained"),
    [
        ('grep -q "^+total" && rm -r lib && echo "REJECT: no test"', "REJECT", False),
        ("echo APPROVE; exit 1", "CHANGE", True),
    ],
)
def test_the_judges_opinion_stands_beside_the_candidate_and_moves_nothing(
    app, remit, runners, till, script, decision, abstained
):
    runners.add("fixer", MEND)
    runners.add("critic", script, capability="review-runner")
    remit("brain", "set", "--judge", "critic")
    mission_id = remit("mission", "open", FAULT)["mission_id"]
    opinion = remit("mission", "spawn", mission_id, "--runner", "fixer", "--wait")["opinion"]
    assert (opinion["decision"], "abstained" in opinion["gist"], remit("board")["bell"]) == (decision, abstained, 1)
    till.land(mission_id)
    with app.log.read() as view:
        record = view.of(Opinions).record([view.of(Brains).named("shop").brain_id])
    assert (record.abstentions, record.overridden) == (abstained, not abstained)


def test_a_judge_that_waits_on_the_ceiling_shows_in_the_tray_until_it_has_read(remit, repo, runners, till):
    runners.add("fixer", MEND)
    runners.add("critic", "echo APPROVE", capability="review-runner", max_cost_usd=11)
    remit("brain", "set", "--judge", "critic")
    arm(till, "fixer")
    by_hand, _ = offer(remit, repo, "by-hand", {"README.md": "# A till\n"})
    missions = (by_hand, charter(remit))
    held = {each["mission_id"]: each["wait"]["message"] for each in remit("tray")["held"]}
    figures = "$0.00 is spent, $2.00 is charged for unknown costs, and $0.00 is reserved."
    said = f"The judge critic may cost $11.00, more than is left of today's $10.00: {figures}"
    assert held == dict.fromkeys(missions, said)
    remit("runner", "limits", "--daily-usd", 30)
    remit("sweep", "--wait")
    assert (remit("tray")["held"], runners.calls("critic")) == ([], ["work", "work"])


def test_the_judge_is_not_given_a_report_whose_brain_has_been_isolated(remit, runners, till, tmp_path):
    vault = remit.at(Repository.create(tmp_path / "vault", {"README.md": ""}))
    vault("north")
    vault("report", "add", "--class", "bug", "--what", FAULT, "--repo", "shop")
    runners.add("fixer", f"{ADD_TEST}; {MEND}")
    runners.add("critic", "echo APPROVE", capability="review-runner")
    arm(till, "fixer")
    assert remit("sweep", "--wait")["charters"]
    remit("brain", "set", "--judge", "critic")
    vault("brain", "isolate")
    remit("sweep", "--wait")
    assert (runners.calls("fixer"), runners.calls("critic")) == (["work"], [])
    with till.app.log.read() as view:
        (opinion,) = view.of(Opinions).opinions.range()
    assert (opinion.abstained, "isolated" in opinion.gist) == (True, True)


def test_a_judge_does_not_review_its_own_work(remit, runners):
    runners.add("both", f"{MEND}; echo APPROVE", capability="review-runner")
    remit("brain", "set", "--judge", "both")
    opinion = remit("mission", "spawn", remit("mission", "open", FAULT)["mission_id"], "--runner", "both", "--wait")[
        "opinion"
    ]
    assert (opinion["abstained"], runners.calls("both")) == (True, ["work"])


def test_the_sweep_has_any_candidate_of_an_armed_brain_judged_once(remit, repo, runners, till):
    runners.add("fixer")
    runners.add("critic", "echo APPROVE", capability="review-runner")
    remit("brain", "set", "--judge", "critic")
    mission_id, _ = offer(remit, repo, "by-hand", {"README.md": "# A till\n"})
    remit("sweep", "--wait")
    assert runners.calls("critic") == []
    arm(till, "fixer")
    for _ in range(2):
        remit("sweep", "--wait")
    assert (shown(remit, mission_id)["opinion"]["decision"], runners.calls("critic")) == ("APPROVE", ["work"])


def test_a_charter_is_told_the_gate_of_the_day_on_which_it_starts(remit, runners, till):
    runners.add("fixer", f'cat > "$D/packet"; {ADD_TEST}; {MEND}')
    mission_id = charter(remit)
    remit("brain", "set", "--gate", "cat tests/*.sh | sh -e")
    arm(till, "fixer")
    remit("sweep", "--wait")
    assert (runners.left("packet").count("| sh -e`"), GATE in runners.left("packet")) == (2, False)
    fork = remit.run("run", "--fork", shown(remit, mission_id)["run_ids"][0])
    assert (fork.exit_code, GATE in runners.left("packet")) == (0, False)


def test_a_gate_that_can_no_longer_run_holds_the_work_and_counts_against_nobody(remit, runners, till):
    (tool := runners.folder / "tool").symlink_to("/bin/true")
    remit("brain", "set", "--gate", f"{tool} && {GATE}")
    runners.add("fixer", f"{ADD_TEST}; {MEND}; rm {tool}")
    arm(till, "fixer")
    mission = shown(remit, mission_id := charter(remit))
    assert (mission["phase"], mission["waits"]["code"]) == ("executing", "gate_unrunnable")
    assert (runners.calls("fixer"), remit("calibration")["rows"]) == (["work"], 0)
    assert remit("runner", "list")["runners"][0]["runs"] == 0
    assert [held["mission_id"] for held in remit("tray")["held"]] == [mission_id]
    tool.symlink_to("/bin/true")
    assert remit("mission", "gate", mission_id)["phase"] == "merge_wait"
    assert shown(remit, mission_id)["waits"] is None
