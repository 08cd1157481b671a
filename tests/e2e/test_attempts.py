"""A runner attempts a mission: from the checks before any spend to a candidate, or a failure with its reason."""

import json
import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from remit.domain.gates import Gate
from tests.support.command import PROGRAM
from tests.support.hall import Visitor
from tests.support.runners import ADD_TEST, FAULT, MEND, eventually, gone, repo, runners, till, workers_inline

__all__ = ["repo", "runners", "till", "workers_inline"]

pytestmark = pytest.mark.usefixtures("till")
inline = pytest.mark.usefixtures("workers_inline")
WAIT = 'echo $$ > "$D/pid"; sleep 60'


def opened(remit):
    return remit("mission", "open", FAULT)["mission_id"]


def spawned(remit, mission_id=None, runner="fixer"):
    mission_id = mission_id or opened(remit)
    remit.run("mission", "spawn", mission_id, "--runner", runner, "--wait")
    return remit("mission", "show", mission_id)


def worktrees(repo):
    return [line.split()[0] for line in repo.git("worktree", "list").splitlines()[1:]]


def test_a_spawn_makes_a_candidate_from_the_target_and_leaves_the_checkout_alone(remit, repo, runners):
    runners.priced("fixer", cost=0.25, first=f'cat > "$D/packet"; {MEND}; echo working >&2')
    remit("brain", "set", "--setup", "echo built > from-set-up")
    repo.git("checkout", "-qb", "owners-own")
    repo.commit("Unrelated", {"notes.txt": "mine"})
    repo.write({"lib/total.sh": "unsaved"})
    mission = spawned(remit)
    assert (mission["phase"], mission["candidate"]["paths"], mission["cost_usd"]) == (
        "merge_wait",
        ["lib/total.sh"],
        0.25,
    )
    assert repo.git("rev-parse", mission["branch"]) == mission["candidate"]["commit"]
    assert (worktrees(repo), (repo.root / "lib/total.sh").read_text()) == ([], "unsaved")
    assert FAULT in runners.left("packet")
    assert "working" in remit.text("mission", "logs", mission["mission_id"], "-f")
    assert [(d["verdict"], d["touched"]) for d in remit("delegations")["delegations"]] == [("stayed", ["lib/total.sh"])]


@inline
def test_a_red_gate_goes_back_to_the_agent_with_its_output(remit, runners):
    runners.add("fixer", f'if grep -q "test_sum.sh is red"; then {MEND}; else {ADD_TEST}; fi')
    mission = spawned(remit)
    assert [letter["phase"] for letter in mission["letters"]][1:] == ["executing", "gate", "executing", "merge_wait"]


@inline
@pytest.mark.parametrize(
    ("script", "keys", "reason"),
    [
        (f"{ADD_TEST}; exit 3", {}, "agent_failed"),
        ("true", {}, "no_change"),
        (f"{ADD_TEST}; {MEND}; echo x >> bin/receipt.sh", {}, "breach"),
        (ADD_TEST, {}, "gate_failed"),
        (f"{ADD_TEST}; sleep 60", {"timeout_s": 0.5}, "timeout"),
        (f"""{ADD_TEST}; echo '{{"status": "success", "cost_usd": 3}}'""", {"output": "json"}, "budget"),
    ],
)
def test_a_failed_attempt_names_its_reason_and_keeps_the_work_on_its_branch(
    remit, repo, runners, till, script, keys, reason
):
    remit("block", "set", "receipts", "--path", "bin", "--human-only")
    till.ratify("receipts")
    runners.add("fixer", script, **keys)
    mission = spawned(remit)
    assert (mission["phase"], mission["reason"], worktrees(repo)) == ("failed", reason, [])
    assert ("test_sum" in repo.git("ls-tree", "-r", mission["branch"])) == (reason != "no_change")


@inline
@pytest.mark.parametrize(("gate", "code"), [("no-such-tester", "gate_unrunnable"), ("false", "base_red")])
def test_nothing_is_spent_on_a_gate_that_cannot_pass(remit, repo, runners, gate, code):
    runners.add("fixer", MEND)
    remit("brain", "set", "--gate", gate)
    mission_id = opened(remit)
    assert remit.refused("mission", "spawn", mission_id, "--runner", "fixer", "--wait")["refused"] == code
    assert (remit("mission", "show", mission_id)["phase"], runners.calls("fixer")) == ("judging", [])
    remit("brain", "set", "--gate", "true")
    assert spawned(remit, mission_id)["phase"] == "merge_wait"


@inline
def test_commits_on_another_branch_are_kept_and_so_is_a_worktree_with_a_repository_inside(remit, repo, runners):
    runners.add("fixer", f"git checkout -q --detach; {MEND}; git commit -qam Own; git init -q inner; echo x > inner/f")
    mission = spawned(remit)
    assert repo.git("log", "-1", "--format=%s", mission["branch"]) == "Own"
    assert [os.listdir(f"{kept}/inner").count("f") for kept in worktrees(repo)] == [1]


@pytest.mark.parametrize(("leaving", "kept"), [("git commit -q --allow-empty -m Aside", True), ("true", False)])
def test_a_worktree_stays_while_it_alone_knows_a_commit_that_was_left_on_no_branch(app, repo, leaving, kept):
    place = app.workspaces.open("one", str(repo.root), "remit/one", repo.head, Gate(""), lambda: False)
    script = f"git checkout -q --detach && {leaving} && git checkout -q -"
    subprocess.run(script, shell=True, cwd=place.folder, env=place.variables, check=True)
    assert app.workspaces.close("one", str(repo.root), "fixer").kept == ([place.folder] if kept else [])


@inline
def test_a_retry_goes_on_from_the_failed_missions_work(remit, runners):
    runners.add("tester", ADD_TEST, retries=0)
    runners.add("fixer", f'cat > "$D/packet"; {MEND}')
    failed = spawned(remit, runner="tester")
    retried = spawned(remit, remit("mission", "retry", failed["mission_id"])["mission_id"])
    assert (retried["origin"], retried["candidate"]["paths"]) == ("retry", ["lib/total.sh", "tests/test_sum.sh"])
    assert all(said in runners.left("packet") for said in (FAULT, "test_sum.sh is red"))


@inline
def test_a_mission_that_is_sent_back_gets_another_attempt_with_the_owners_note(remit, runners, till):
    runners.add("fixer", f'if grep -q "Test it too"; then {ADD_TEST}; else {MEND}; fi')
    mission_id = spawned(remit)["mission_id"]
    till.send_back(mission_id, "Test it too.")
    remit("sweep", "--wait")
    assert remit("mission", "show", mission_id)["candidate"]["paths"] == ["lib/total.sh", "tests/test_sum.sh"]


@inline
def test_a_runner_finds_the_merge_of_a_conflict_that_was_sent_back_under_way(remit, repo, runners, till):
    resolve = "git checkout --ours lib/total.sh && git add lib/total.sh"
    runners.add("fixer", f'if grep -q "It conflicts with .trunk"; then {resolve}; else {MEND}; fi')
    mission_id = spawned(remit)["mission_id"]
    tip = repo.commit("Meanwhile", {"lib/total.sh": "total() { echo 0; }\n", "NEWS": ""})
    till.send_back(mission_id, "")
    remit("sweep", "--wait")
    shown = remit("mission", "show", mission_id)
    assert (shown["candidate"]["base"], shown["candidate"]["paths"]) == (tip, ["lib/total.sh"])
    assert [each["delivered_to"] for each in shown["feedback"]] == ["fixer"]
    assert till.land(mission_id).landed_commit == repo.head


@inline
def test_a_peer_that_takes_over_starts_clean_and_its_commit_is_gated(remit, repo, runners):
    runners.add("expert", MEND)
    policy = {"enabled": True, "when": ["on_verify_fail"]}
    runners.add("fixer", "echo false > tests/test_bad.sh", retries=0, ask="echo expert", delegation=policy)
    mission = spawned(remit)
    assert (mission["candidate"]["paths"], worktrees(repo)) == (["lib/total.sh"], [])
    assert "test_bad.sh" in repo.git("log", "--full-history", "-m", "--name-only", mission["branch"])
    assert repo.git("branch", "--list", "remit/*").split() == [mission["branch"]]


@inline
def test_the_work_of_a_peer_that_failed_can_be_found_from_its_mission(remit, repo, runners):
    runners.add("expert", f"{MEND}; exit 1")
    runners.add("fixer", ask="echo expert", delegation={"enabled": True, "when": ["on_start"]})
    mission = spawned(remit, remit("mission", "open", "Do better")["mission_id"])
    tree = remit("lineage", mission["run_ids"][0])
    branch = f"{mission['branch']}-{tree['children'][0]['run_id']}"
    assert (mission["reason"], branch in mission["letters"][-1]["note"]) == ("agent_failed", True)
    assert repo.git("diff", "--name-only", "trunk", branch) == "lib/total.sh"
    assert [node["task"] for node in (tree, *tree["children"])] == ["Do better"] * 2
    assert "no packet" in remit.text("mission", "logs", mission["mission_id"])


@inline
def test_a_peer_that_is_asked_midway_has_its_commit_merged_into_the_agents_worktree(remit, runners):
    runners.add("expert", f"test -f tests/test_sum.sh && {MEND}")
    runners.add(
        "fixer", f"{ADD_TEST}; {PROGRAM} peer ask expert mend && sh tests/test_sum.sh", delegation={"enabled": True}
    )
    assert spawned(remit)["candidate"]["paths"] == ["lib/total.sh", "tests/test_sum.sh"]


def test_an_attempt_is_claimed_once_and_one_over_the_cap_waits_for_a_slot(remit, repo, runners):
    runners.add("slow", f"{ADD_TEST}; {WAIT}")
    runners.add("fixer", MEND)
    remit("runner", "limits", "--concurrent", 1)
    first, second = opened(remit), opened(remit)
    racers = [remit.start("--json", "mission", "spawn", first, "--runner", "slow") for _ in range(3)]
    answers = [json.loads(racer.communicate()[0]).get("refused", "") for racer in racers]
    assert sorted(answers) == ["", "already_claimed", "already_claimed"]
    assert remit("mission", "spawn", second, "--runner", "fixer")["state"] == "queued"

    pid = runners.pid()
    assert remit("mission", "cancel", first)["reason"] == "cancelled"
    assert gone(pid)
    assert "test_sum" in repo.git("ls-tree", "-r", f"remit/{first}")
    eventually(lambda: remit("mission", "show", second)["phase"] == "merge_wait")


@pytest.mark.parametrize("fault", ["killed worker", "vanished worktree"])
def test_an_attempt_that_died_is_abandoned_and_frees_its_slot(remit, repo, runners, fault):
    runners.add("slow", f"{ADD_TEST}; {WAIT}")
    mission_id = remit("mission", "spawn", opened(remit), "--runner", "slow")["mission_id"]
    agent = psutil.Process(runners.pid())
    if fault == "killed worker":
        os.kill(agent.ppid(), signal.SIGKILL)
    else:
        shutil.rmtree(agent.cwd())
    eventually(lambda: gone(agent.pid))
    assert remit.with_env(REMIT_HOST="elsewhere")("sweep")["closed"] == []
    remit("sweep", "--wait")
    mission = remit("mission", "show", mission_id)
    assert (mission["reason"], [a["state"] for a in mission["attempts"]], worktrees(repo)) == (
        "abandoned",
        ["ended"],
        [],
    )
    assert ("test_sum" in repo.git("ls-tree", "-r", mission["branch"])) == (fault == "killed worker")
    assert remit("presence", "list")["presences"] == []


def test_a_dead_attempt_shows_at_once_and_a_dry_run_gives_its_slot_away_as_the_sweep_does(app, remit, runners):
    runners.add("slow", WAIT)
    runners.add("fixer", MEND)
    remit("runner", "limits", "--concurrent", 1)
    dead, waiting = (
        remit("mission", "spawn", opened(remit), "--runner", name)["mission_id"] for name in ("slow", "fixer")
    )
    agent = psutil.Process(runners.pid())
    os.kill(worker := agent.ppid(), signal.SIGKILL)
    eventually(lambda: gone(agent.pid) and gone(worker))
    shown = remit("mission", "show", dead)
    assert (shown["state"], shown["waits"]["code"]) == ("blocked", "worker_gone")
    assert [each["status"] for each in remit("activity")["work"] if each["run_id"]] == ["interrupted"]
    page = Visitor(app).open(f"/missions/{dead}").text
    assert ("has lost its worker" in page, "is at work" in page) == (True, False)
    for tick in (remit("sweep", "--dry-run"), remit("sweep", "--wait")):
        assert (tick["closed"], tick["started"]) == ([dead], [waiting])


def test_an_agent_cannot_spawn(remit, runners):
    runners.add("fixer", MEND)
    assert (
        remit.as_agent("a").refused("mission", "spawn", opened(remit), "--runner", "fixer")["refused"] == "owner_only"
    )


def test_a_removal_that_was_cut_short_is_finished_and_not_taken_for_work(app, repo, monkeypatch):
    place = app.workspaces.open("one", str(repo.root), "remit/one", repo.head, Gate(""), lambda: False)
    with monkeypatch.context() as killed:
        killed.setattr("remit.adapters.git.worktrees.remove_folder", lambda path: sys.exit())
        with pytest.raises(SystemExit):
            app.workspaces.close("one", str(repo.root), "fixer")
    assert (app.workspaces.close("one", str(repo.root), "fixer").kept, os.path.exists(place.folder)) == ([], False)


@inline
def test_a_runner_goes_on_from_the_commits_on_the_missions_own_branch(remit, runners, repo):
    mission_id = opened(remit.at(work := repo.worktree("work")))
    begun = work.commit("Begin with the test", {"tests/test_sum.sh": "true\n"})
    runners.add("fixer", MEND)
    candidate = remit("mission", "spawn", mission_id, "--runner", "fixer", "--wait")["candidate"]
    assert (candidate["paths"], work.head) == (["lib/total.sh", "tests/test_sum.sh"], begun)
