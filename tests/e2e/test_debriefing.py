"""`remit debrief`, `replay` and `calibration`."""

import json
import shutil

import pytest

from remit.domain.delegation import grading
from remit.domain.delegation.decide import add_evidence
from remit.domain.delegation.grades import Check, Outcome
from remit.service.delegation.debriefs import DebriefRequest, debrief
from remit.service.delegation.lookup import load_delegation
from tests.support.repository import Repository

TASK = "Round the discount to whole cents"
PRICES, INVOICE = "shop/prices.py", "billing/invoice.py"


@pytest.fixture
def name(remit):
    return remit("delegate", TASK, "--path", PRICES, "--path", "docs", "--fence", "tests/*.py")["delegation_id"]


def classes(result):
    return {graded["path"]: graded["class"] for graded in result["paths"]}


def test_each_path_gets_the_first_class_that_fits_and_the_worst_is_the_verdict(remit, repo, name):
    expected = {
        "tests/test_cart.py": "breach",
        PRICES: "expected_change",
        "docs/née new.md": "in_scope",
        "shop/cart.py": "dependent_contact",
        "other/shop/prices.py": "unpredicted",
    }
    repo.write(dict.fromkeys(expected, "changed\n"))
    result = remit("debrief", name, "--outcome", "success")
    assert classes(result) == expected
    assert result["counts"] == dict.fromkeys(expected.values(), 1)
    assert (result["verdict"], result["caveats"]) == ("breach", ["outcome_unverified"])
    assert result["learned"]["taught"] == []
    assert remit("delegations")["delegations"][0]["touched"] == sorted(expected)


@pytest.mark.parametrize("removed", [False, True])
def test_a_fenced_commit_in_a_worktree_that_was_made_meanwhile_is_a_doubt(remit, repo, name, removed):
    further = repo.worktree("further")
    further.commit("Loosen", {"tests/test_cart.py": "changed\n", "free.txt": "new\n"})
    if removed:
        repo.git("worktree", "remove", further.root)
    repo.write({PRICES: "changed\n"})
    result = remit("debrief", name, "--outcome", "success")
    (doubt,) = result["seen"]["doubts"]
    assert (result["verdict"], "attribution_uncertain" in result["caveats"]) == ("stayed", True)
    assert "further" in doubt
    assert doubt.endswith(": tests/test_cart.py.")


def test_another_delegations_or_a_missions_commit_is_no_doubt(remit, repo, name):
    sibling = repo.worktree("sibling")
    remit.at(sibling)("delegate", "Test the cart", "--path", "tests")
    sibling.commit("Test", {"tests/test_cart.py": "changed\n"})
    repo.git("worktree", "add", "-b", "remit/msn_1", runners := repo.root.parent / "runners")
    Repository(runners).commit("Test", {"tests/test_more.py": "new\n"})
    repo.write({PRICES: "changed\n"})
    assert remit("debrief", name, "--outcome", "success")["caveats"] == ["outcome_unverified"]


def test_a_clean_verified_run_has_no_caveat_and_stores_no_claim(remit, repo, name):
    repo.write({PRICES: "changed\n"})
    result = remit("debrief", "--outcome", "success", "--verify", f"grep changed {PRICES} > left-behind")
    assert (result["verdict"], result["caveats"], list(classes(result))) == ("stayed", [], [PRICES])
    assert result["learned"] == {"claims": [], "lesson": None, "taught": []}


def test_a_claim_of_success_that_its_check_refutes_is_a_failure(remit, name):
    result = remit("debrief", name, "--outcome", "success", "--verify", "echo 1 failed; exit 3")
    assert (result["outcome"], result["caveats"]) == ("failure", ["claim_contradicted", "empty_diff"])


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("--verify", "no-such-program"), "gate_unrunnable"),
        (("--verify", " "), "invalid_input"),
        (("--touched", "../outside.py"), "invalid_input"),
        (("--touched", "tests"), "invalid_input"),
        (("--worktree", "nowhere"), "invalid_input"),
        (("--diff", "README.md"), "invalid_input"),
    ],
)
def test_a_slip_does_not_spend_the_one_outcome(remit, name, arguments, code):
    assert remit.refused("debrief", name, *arguments)["refused"] == code
    assert remit("delegations")["delegations"][0]["status"] == "live"


def test_the_report_gives_the_id_and_outcome_and_its_findings_ride_the_next_packet(remit, repo, name):
    finding = "The discount must round half to even"
    repo.write({PRICES: "def discount():\n    pass\n"})
    report = f"Done.\n\n**[remit {name}]**\n**Outcome:** partial\n**Findings:**\n- {finding}\n"
    result = remit("debrief", "--report", "-", "--subagent", "coder", stdin=report)
    assert (result["delegation_id"], result["outcome"], len(result["learned"]["claims"])) == (name, "partial", 1)
    packet = remit("delegate", TASK)
    assert [(note["text"], note["author"]) for note in packet["context"]["memory"]] == [(finding, "coder")]
    assert finding in packet["prompt_markdown"]


def test_a_report_for_another_delegation_is_refused(remit, name):
    refusal = remit.refused("debrief", name, "--report", "-", stdin="[remit dlg_000000000000]\nOUTCOME: success")
    assert refusal["refused"] == "report_mismatch"


def test_an_unknown_id_and_another_brains_worktree_are_refused(remit, name, tmp_path):
    assert remit.refused("debrief", "dlg_nothing")["refused"] == "unknown_delegation"
    other = Repository.create(tmp_path / "other", {"a.py": "a = 1\n"})
    assert remit.at(other).refused("debrief", name)["refused"] == "brain_mismatch"


def test_of_racing_debriefs_exactly_one_is_recorded(remit, name):
    racers = [remit.start("--json", "debrief", name, "--outcome", "success", "--verify", "sleep 0.3") for _ in range(4)]
    answers = [json.loads(racer.communicate()[0]).get("refused") for racer in racers]
    assert sorted(answers, key=str) == [None, *["already_debriefed"] * 3]
    assert remit("calibration")["rows"] == 1


def test_a_diff_or_touched_paths_replace_the_worktree(remit, repo, name):
    repo.write({PRICES: "changed\n"})
    result = remit("debrief", name, "--touched", "./billing/invoice.py", "--touched", repo.root / "docs/a b.md")
    assert classes(result) == {INVOICE: "unpredicted", "docs/a b.md": "in_scope"}
    assert (result["outcome"], result["seen"]["drifted"]) == ("partial", [PRICES])
    remit("delegate", TASK)
    assert list(classes(remit("debrief", "--diff", "-", stdin=repo.git("diff")))) == [PRICES]


def test_a_fence_holds_however_a_diff_spells_the_path(remit, repo, name):
    diff = f"--- /backup/test_cart.py\n+++ {repo.root}/tests/test_cart.py\n@@ -1 +1 @@\n-a\n+b\n"
    assert classes(remit("debrief", "--diff", "-", stdin=diff)) == {"tests/test_cart.py": "breach"}


def test_both_delegations_that_shared_a_worktree_are_marked_and_a_later_one_is_not(remit, repo, name):
    second = remit("delegate", TASK)["delegation_id"]
    apart = remit.at(repo.worktree("apart"))
    third = apart("delegate", TASK)["delegation_id"]
    assert remit.refused("debrief")["refused"] == "ambiguous_id"
    assert remit("debrief", name)["seen"]["siblings"] == [second]
    assert "sibling_overlap" in remit("debrief", second)["caveats"]
    assert "sibling_overlap" not in apart("debrief", third)["caveats"]
    assert "sibling_overlap" not in remit("debrief", remit("delegate", TASK)["delegation_id"])["caveats"]


def test_a_file_that_was_unpredicted_is_offered_for_the_same_task_unless_the_work_failed(remit, repo):
    def offered():
        return INVOICE in [anchor["path"] for anchor in remit("delegate", TASK, "--max-nodes", 3)["anchors"]]

    def work(outcome):
        name = remit("delegate", TASK, "--path", PRICES)["delegation_id"]
        return remit("--agent", "grader", "debrief", name, "--outcome", outcome, "--touched", INVOICE)["learned"]

    assert work("failure")["taught"] == []
    assert not offered()
    learned = work("success")
    assert learned["taught"] == [INVOICE]
    assert learned["lesson"]
    assert offered()


def test_what_only_other_agents_edited_is_not_charged(app, caller, repo, name):
    repo.write({PRICES: "mine\n", "tests/test_cart.py": "the parent's\n"})
    request = DebriefRequest(name, report="All done.", edited_by_others=frozenset({"tests/test_cart.py"}))
    result = debrief(app, caller, request)
    assert (result.verdict, result.outcome, result.seen.uncharged) == ("stayed", "partial", ("tests/test_cart.py",))
    assert "outcome_unstated" in result.caveats


def test_a_later_gate_amends_the_outcome_and_makes_no_second_row(app, caller, remit, repo, name):
    def after(check):
        with app.log.transaction() as log:
            [added] = add_evidence(load_delegation(log, name), check, log.now)
            log.append(added)
        counted = remit("calibration")
        return remit("delegations")["delegations"][0]["outcome"], counted["rows"], counted["trusted"]["rows"]

    repo.write({PRICES: "changed\n"})
    debrief(app, caller, DebriefRequest(name, Outcome.SUCCESS))
    assert remit("calibration")["trusted"]["rows"] == 0
    assert after(Check("pytest", 1)) == ("failure", 1, 1)
    assert after(Check("pytest", 0)) == ("success", 1, 1)
    assert remit("replay", "--all")["changed"] == 0
    assert remit("log", "audit")["ok"]


def test_replay_needs_no_repository_appends_nothing_and_shows_what_new_rules_change(remit, repo, name, monkeypatch):
    repo.write({"tests/test_cart.py": "changed\n"})
    remit("debrief", name, "--outcome", "success")
    shutil.rmtree(repo.root)
    outside = remit.at(repo.root.parent).as_agent("auditor")
    head = remit.at(repo.root.parent)("log", "head")
    (graded,) = outside("replay", name[4:10])["recorded"]["paths"]
    assert (graded["class"], graded["rule"], graded["pattern"]) == ("breach", "must_not_touch", "tests/*.py")
    assert "must_not_touch: tests/*.py" in outside.text("replay", name)

    monkeypatch.setattr(grading, "covering", lambda patterns, path: None)
    everything = outside("replay", "--all")
    assert (everything["replayed"], everything["changed"]) == (1, 1)
    assert [found["what"] for found in everything["changes"][0]["differences"]] == ["verdict", "class"]
    assert remit.at(repo.root.parent)("log", "head") == head
