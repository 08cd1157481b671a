"""Hand-offs between runners, with real subprocesses."""

import json
import random

import pytest

from tests.support.command import PROGRAM
from tests.support.runners import gone, runners, says

__all__ = ["runners"]


def on(*modes, **keys):
    return {"enabled": True, "when": list(modes), **keys}


def router(runners, name, choice, *, ask_cost=0.0, answer="own", mode="on_start", policy=(), **keys):
    ask = f'cat > "$D/{name}.prompt"; {says(choice, ask_cost)}'
    runners.priced(name, answer, 0.0, ask=ask, delegation=on(mode, **dict(policy)), **keys)


def reasons(ran):
    return {referral["harness"]: referral["reason"] for referral in ran["referrals"]}


def walk(node):
    return [node, *(below for child in node["children"] for below in walk(child))]


def test_on_start_a_chosen_peer_does_the_task_and_the_parent_pays(remit, runners):
    runners.priced("expert", "theirs", 0.25, first='cat > "$D/task"; echo $REMIT_BUDGET_USD > "$D/budget"')
    router(runners, "front", "Expert.", ask_cost=0.2)
    ran = remit("run", "front", "the task")
    assert (ran["output"], ran["cost_usd"], ran["delegated_cost_usd"], ran["referrals"]) == ("theirs", 0.45, 0.25, [])
    assert (runners.calls("front"), runners.left("task"), runners.left("budget")) == (["ask"], "the task", "0.9\n")
    assert "- expert: The expert (no runs yet)" in runners.left("front.prompt")

    tree = remit("lineage", ran["run_id"])
    expected = {"parent_run_id": ran["run_id"], "parent_harness_id": tree["runner_id"], "depth": 1, "chain": ["front"]}
    assert tree["children"][0]["lineage"] == {"kind": "delegation"} | expected
    assert "└─ run_" in remit.text("lineage", ran["run_id"])
    remit("log", "audit")


def test_on_verify_fail_a_peer_gets_the_bare_task_once_the_retries_are_spent(remit, runners):
    runners.priced("expert", "right", 0.1, first='cat > "$D/task"')
    router(runners, "front", "expert", mode="on_verify_fail", verify="grep -q right")
    assert remit("run", "front", "the task")["output"] == "right"
    assert (runners.calls("front"), runners.left("task")) == (["work", "work", "ask"], "the task")


@pytest.mark.parametrize(
    ("answer", "status", "adopted"), [("wrong", "success", "verify_failed"), ("right", "failure", "failure")]
)
def test_a_peers_answer_counts_only_if_it_succeeded_and_passes_the_parents_verify(
    remit, runners, answer, status, adopted
):
    runners.priced("expert", answer, 0.1, status)
    router(runners, "front", "expert", verify="grep -q right")
    ran = remit.refused("run", "front", "task")
    assert (ran["status"], ran["cost_usd"], runners.calls("front")) == (adopted, 0.1, ["ask"])


def test_by_model_choice_parallel_children_cannot_spend_the_same_money(remit, runners):
    runners.priced(
        "expert",
        "theirs",
        0.3,
        first='echo $REMIT_BUDGET_USD > "$D/cap"; until [ -s "$D/second" ]; do sleep 0.05; done',
    )
    script = f"""
        echo $REMIT_BUDGET_USD > "$D/own"
        {PROGRAM} peer ask expert part > "$D/first" &
        until [ -s "$D/cap" ]; do sleep 0.05; done
        {PROGRAM} --json peer ask expert other > "$D/second"; wait"""
    runners.priced("front", cost=0.5, first=script, delegation=on("model_choice", budget_share=0.25))
    ran = remit("run", "front", "task")
    assert [runners.left(name) for name in ("own", "cap", "first")] == ["1.5\n", "0.5\n", "theirs\n"]
    assert json.loads(runners.left("second"))["evidence"] == {"reason": "budget"}
    assert (ran["cost_usd"], ran["delegated_cost_usd"]) == (0.8, 0.3)


def test_a_run_can_neither_ask_without_model_choice_nor_start_a_run_of_its_own(remit, runners):
    runners.add("expert")
    runners.add("front", f"{PROGRAM} peer ask expert task 2>&1; {PROGRAM} run expert task 2>&1; true")
    assert (remit("run", "front", "task")["output"].count("handoff_refused"), runners.calls("expert")) == (2, [])
    assert remit.refused("peer", "list")["refused"] == "unknown_run"


@pytest.mark.parametrize(("choice", "reason"), [("None.", "none_fit"), ("not expert", "unparsable")])
def test_when_no_peer_is_named_the_runner_works_and_refers(remit, runners, choice, reason):
    runners.add("expert")
    router(runners, "front", choice)
    ran = remit("run", "front", "task")
    referral = {"harness": "expert", "description": "The expert", "success_rate": None, "total_runs": 0}
    assert (ran["output"], ran["referrals"]) == ("own", [referral | {"reason": reason}])


def test_an_excluded_untrusted_missing_or_foreign_runner_is_no_candidate(remit, runners):
    for name in ("scratch", "changed", "missing"):
        runners.add(name)
    runners.add("foreign", brains=["blog"])
    runners.write("changed", "echo other")
    runners.write("missing").unlink()
    router(runners, "front", "front", policy={"exclude": ["Scratch"]})
    assert (reasons(remit("run", "front", "task")), runners.calls("front")) == ({None: "no_candidates"}, ["work"])


def test_a_peer_is_referred_and_not_chosen_until_it_is_measured_above_the_floor(remit, runners):
    runners.priced("expert", "theirs", 0.1)
    router(runners, "front", "expert", policy={"min_peer_success_rate": 0.7, "min_peer_runs": 2})
    remit("run", "expert", "task")
    assert (reasons(remit("run", "front", "task")), runners.calls("front")) == ({"expert": "below_fitness"}, ["work"])
    remit("run", "expert", "task")
    assert remit("run", "front", "task")["output"] == "theirs"


def test_the_roots_depth_binds_the_tree_and_no_task_goes_back_up_its_chain(remit, runners):
    runners.add("third")
    router(runners, "second", "third", policy={"max_depth": 5})
    router(runners, "first", "second", policy={"max_depth": 1})
    child = remit("lineage", remit("run", "first", "task")["run_id"])["children"][0]
    assert (reasons(child), runners.calls("second")) == ({"first": "cycle", "third": "depth"}, ["work"])


@pytest.mark.parametrize("retries", [0, 1])
def test_no_selection_is_made_with_no_money_left(remit, runners, retries):
    runners.add("expert")
    runners.priced(
        "front", cost=2, verify="false", retries=retries, ask=says("expert"), delegation=on("on_verify_fail")
    )
    assert (reasons(remit.refused("run", "front", "task")), runners.calls("front")) == ({"expert": "budget"}, ["work"])


def test_a_child_that_overruns_its_cap_stops_all_further_spending(remit, runners):
    runners.priced("expert", cost=0.5, max_cost_usd=0.1)
    runners.priced("front", cost=0, first="remit peer ask expert task", verify="false", delegation={"enabled": True})
    ran = remit.refused("run", "front", "task")
    assert (ran["status"], ran["cost_usd"], runners.calls("front")) == ("budget", 0.5, ["work"])


def test_an_agent_that_asks_nobody_still_says_who_fits(remit, runners):
    runners.add("expert")
    runners.add("front", f"{PROGRAM} --json peer list", delegation={"enabled": True})
    ran = remit("run", "front", "task")
    assert ([peer["name"] for peer in json.loads(ran["output"])["peers"]], reasons(ran)) == (
        ["expert"],
        {"expert": "listed"},
    )


@pytest.mark.parametrize(("mode", "timeout_s"), [("on_start", 1), ("model_choice", 5)])
def test_a_parent_that_times_out_stops_its_child(remit, runners, mode, timeout_s):
    runners.add("slow", 'echo $$ > "$D/pid"; sleep 60')
    runners.add("front", f"{PROGRAM} peer ask slow task", ask="echo slow", delegation=on(mode), timeout_s=timeout_s)
    ran = remit.refused("run", "front", "task")
    assert [node["status"] for node in walk(remit("lineage", ran["run_id"]))] == ["timeout", "cancelled"]
    assert gone(runners.pid())


def test_a_dry_run_shows_peers_floors_and_cap_and_spends_nothing(remit, runners):
    runners.add("expert", max_cost_usd=0.3)
    router(runners, "front", "expert", policy={"min_peer_runs": 4})
    plan = remit("run", "front", "task", "--dry-run")
    assert (plan["child_cap_usd"], plan["peers"][0]["cap_usd"], plan["delegation"]["min_peer_runs"]) == (1, 0.3, 4)
    assert (runners.calls("front"), remit("lineage")["runs"]) == ([], [])


def test_tune_proposes_to_exclude_a_peer_that_keeps_failing(remit, runners):
    runners.priced("weak", cost=0.1, status="failure")
    router(runners, "front", "weak")
    for _ in range(3):
        assert remit("runner", "tune", "front")["proposals"] == []
        remit.refused("run", "front", "task")
    assert remit("runner", "tune", "front")["proposals"] == [
        {"key": "exclude", "now": [], "proposed": ["weak"], "evidence": "weak succeeded in 0 of 3 hand-offs."}
    ]


@pytest.mark.parametrize("seed", range(3))
def test_in_a_random_tree_no_cap_passes_the_roots_limit_and_no_chain_repeats_a_runner(remit, runners, seed):
    """Every call spends a part of what it is given, and every selection takes the first peer that it is offered."""
    dice, limits = random.Random(seed), {}
    result = '{"status": "success", "output": "%s", "cost_usd": %.7f}'

    def spend(part):
        return f"""printf '{result}' "$O" $(awk "BEGIN {{ print $REMIT_BUDGET_USD * {part} }}")"""

    for name in "abcde":
        limits[name] = dice.choice([0.4, 1, 3])
        modes = dice.sample(["on_start", "on_verify_fail"], dice.randint(1, 2))
        policy = on(*modes, max_depth=dice.randint(2, 5), budget_share=dice.choice([0.3, 0.5, 1]))
        ask = f"O=$(sed -n 's/^- \\(.\\):.*/\\1/p' | head -1); {spend(0.05)}"
        keys = {"ask": ask, "verify": "false", "retries": dice.randint(0, 1), "delegation": policy}
        runners.add(name, spend(dice.choice([0.1, 0.5])), output="json", max_cost_usd=limits[name], **keys)
    root = dice.choice("abcde")
    nodes = walk(remit("lineage", remit.refused("run", root, "task")["run_id"]))
    assert len(nodes) > 2
    for node in nodes:
        chain = [*(node["lineage"] or {"chain": []})["chain"], node["runner"]]
        assert len(set(chain)) == len(chain)
        assert node["cost_usd"] <= node["cap_usd"] <= min(limits[name] for name in chain)


def test_a_peer_that_is_unavailable_leaves_the_task_with_the_runner_and_is_not_offered_again(remit, runners):
    runners.priced("expert", status="unavailable")
    router(runners, "front", "expert")
    assert [remit("run", "front", "task")["status"] for _ in range(2)] == ["success", "success"]
    assert (runners.calls("expert"), runners.calls("front")) == (["work"], ["ask", "work", "work"])
    assert remit("run", "front", "task", "--dry-run")["peers"][0]["barred"] == "unavailable"
