"""Gates that run in a worker: for all that is ready, by themselves, and for a client that cannot wait."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

import pytest

from remit.adapters.runners.programs import HostPrograms
from remit.domain.attempts import gating
from remit.domain.callers import Caller
from remit.domain.refusals import Refusal
from remit.domain.stamps import digest
from remit.projections.brains import Brains
from remit.service.attempts.gate import StillRunning, gate_or_return
from remit.service.attempts.gate import gate as gate_and_wait
from remit.service.attempts.worker import work
from remit.service.owner import arming, attempts
from remit.service.runners.arming import offer_for
from tests.support.claude import Claude
from tests.support.hall import Visitor
from tests.support.mcp import connected
from tests.support.owner import Owner
from tests.support.plain_shop import repo  # noqa: F401
from tests.support.runners import eventually, runners, workers_inline  # noqa: F401

CART = "shop/cart.txt"


class Gate:
    """It notes each commit that it runs on, waits while it is held, and is red where a file is called `broken`."""

    def __init__(self, folder):
        self.ran, self.hold = folder / "ran", folder / "hold"
        self.ran.touch()
        self.command = (
            f'echo "$(git rev-parse HEAD)$AGENTS_KEY" >> {self.ran}; '
            f"while [ -e {self.hold} ]; do sleep 0.02; done; test ! -e broken"
        )

    @property
    def commits(self):
        return self.ran.read_text().split()


@pytest.fixture(autouse=True)
def gate(remit, tmp_path):
    gate = Gate(tmp_path)
    remit("brain", "set", "--gate", gate.command, "--target", "trunk")
    yield gate
    gate.hold.unlink(missing_ok=True)


@pytest.fixture
def finish(app, monkeypatch):
    """Workers hold their slots, and do nothing until this is called."""
    started = []

    def start_worker(programs, attempt_id, log, **_):
        started.append(attempt_id)
        return programs.this_process()

    def finish():
        while started:
            work(app, started.pop(0))

    monkeypatch.setattr(HostPrograms, "start_worker", start_worker)
    return finish


def arm(app, runner_id="", gates=True):
    with app.log.read() as view:
        offer = offer_for(app, view, view.of(Brains).named("shop"), runner_id)
    arming.arm(app, offer.brain_id, runner_id, digest(offer), Owner(app).stamp(), gates=gates)
    return offer.brain_id


def worked(repo, branch="work", files=None, last="Stop"):
    tree = repo.worktree(branch)
    claude = Claude(tree.root, branch)
    claude.edit(CART)
    tree.commit(f"Do {branch}", files or {branch: ""})
    if last:
        claude.send(last)
    return tree, claude


def missions(remit):
    return {each["branch"]: each for each in remit("board")["missions"]}


def states(remit):
    return {branch: each["state"] for branch, each in missions(remit).items()}


@pytest.mark.usefixtures("workers_inline")
def test_all_that_is_ready_is_gated_and_a_red_one_stops_no_other(app, remit, repo, gate):
    assert remit("mission", "gate", "--ready") == {"missions": []}
    bad, good = worked(repo, "bad", {"broken": ""})[0], worked(repo, "good")[0]
    worked(repo, "busy", last=None)
    worked(repo, "dirty")[0].write({"more": ""})
    answer = remit.refused("mission", "gate", "--ready")
    red, green = answer["missions"]
    assert answer["refused"] == "gate_failed"
    assert (red["result"], red["refusal"]["refused"], red["candidate"]) == ("red", "gate_failed", None)
    assert (green["result"], green["refusal"], green["candidate"]["commit"]) == ("green", None, good.head)
    assert states(remit) == {"bad": "red", "good": "waiting", "busy": "working", "dirty": "uncommitted"}
    Owner(app).send_back(green["mission_id"], "No")
    assert "Gate all" not in Visitor(app).open("/").buttons
    assert "No mission is ready" in remit.text("mission", "gate", "--ready")
    assert sorted(gate.commits) == sorted([bad.head, good.head])
    assert remit.with_env(REMIT_RUN="run_1").refused("mission", "gate", "--ready")["refused"] == "owner_only"


def test_the_button_gates_what_its_page_showed_within_the_slots(app, remit, repo, gate, finish):
    remit("runner", "limits", "--concurrent", "1")
    first, second, moved = (worked(repo, name)[0] for name in ("first", "second", "moved"))
    form = (owner := Visitor(app)).open("/").form("Gate all")
    moved.commit("More", {"more": ""})
    page = owner.submit(form)
    assert states(remit) == {"first": "working", "second": "blocked", "moved": "ready"}
    assert f"The gate is running on {first.head[:8]}" in page.text
    assert "Do moved: stale_scope" in page.text
    finish()
    assert gate.commits == [first.head, second.head]
    assert remit("log", "verify")["ok"]


def test_an_armed_brain_gates_each_commit_once_as_its_agent_stops(app, remit, repo, gate, finish):
    arm(app)
    tree, claude = worked(repo, files={"broken": ""})
    assert (states(remit), gate.commits) == ({"work": "working"}, [])
    finish()
    commits = [tree.head]
    assert "Mend what fails" in claude.edit(CART).context
    tree.git("checkout", ".")
    claude.send("Stop")
    assert (states(remit), remit("sweep")["gating"]) == ({"work": "red"}, [])
    for files, last in (({"broken": None}, "Stop"), ({"later": ""}, "SessionEnd")):
        commits.append(tree.commit("Go on", files))
        claude.send(last)
        finish()
        assert missions(remit)["work"]["candidate"]["commit"] == tree.head
    mission_id = missions(remit)["work"]["mission_id"]
    Owner(app).send_back(mission_id, "No")
    assert (remit("sweep")["gating"], gate.commits) == ([], commits)


def test_a_sweep_gates_what_no_hook_did_but_not_while_paused_dirty_or_worked_on(app, remit, repo, gate, finish):
    tree, claude = worked(repo)
    assert remit("sweep")["gating"] == []
    arm(app)
    remit("pause")
    assert remit("sweep")["gating"] == []
    remit("resume")
    assert remit("sweep", "--dry-run")["gating"] == remit("sweep")["gating"] == [missions(remit)["work"]["mission_id"]]
    finish()
    tree.commit("More", {"more": ""})
    tree.write({"more": "unfinished"})
    assert remit("sweep")["gating"] == []
    claude.edit(CART)
    tree.commit("Finish")
    assert (remit("sweep")["gating"], len(gate.commits)) == ([], 1)


def test_a_gate_that_is_no_longer_due_when_its_turn_comes_does_not_run(app, remit, repo, gate, finish):
    remit("runner", "limits", "--concurrent", "1")
    arm(app)
    (edited, agent), (moved, _), *_ = (worked(repo, name) for name in ("edited", "moved", "archived", "stopped"))
    found = missions(remit)
    shown = remit("mission", "show", found["stopped"]["mission_id"])
    assert (shown["state"], shown["waits"]["code"]) == ("blocked", "queued")
    agent.edit(CART)
    edited.git("checkout", ".")
    moved.commit("More", {"more": ""})
    remit("mission", "archive", found["archived"]["mission_id"])
    attempts.stop(app, shown["mission_id"], shown["attempts"][0]["attempt_id"], Owner(app).stamp())
    finish()
    assert (remit("sweep")["gating"], gate.commits) == ([], [moved.head])
    assert states(remit) == {"edited": "working", "moved": "waiting", "stopped": "ready"}


def test_a_pause_or_the_end_of_the_arming_holds_back_a_gate_that_was_ordered(app, remit, repo, gate, finish):
    brain_id, (_, claude) = arm(app), worked(repo, last=None)

    def order_then(interfere):
        claude.send("Stop")
        assert states(remit) == {"work": "working"}
        said = interfere()
        finish()
        assert (remit("sweep")["gating"], gate.commits) == ([], [])
        return said

    order_then(lambda: remit("pause"))
    remit("resume")
    order_then(lambda: arming.disarm(app, brain_id, Owner(app).stamp()))
    arm(app)
    assert "no longer armed" not in remit.text("brain", "set", "--no-fetch")
    assert "no longer armed" in order_then(lambda: remit.text("brain", "set", "--setup", "true"))


def test_a_sub_agents_branch_is_gated_as_it_stops_though_its_parent_works_on(app, remit, repo, finish):
    arm(app)
    _, parent = worked(repo, last=None)
    tree = repo.worktree("child")
    child = Claude(tree.root, parent.session, {"agent_id": "a1", "agent_type": "general-purpose"})
    child.edit(CART)
    tree.commit("Help", {"help": ""})
    child.send("SubagentStop", last_assistant_message="Done")
    finish()
    assert states(remit) == {"work": "working", "child": "waiting"}


def test_an_idle_agent_whose_process_is_unknown_keeps_nothing_from_being_ready(remit, repo):
    claude = Claude((tree := repo.worktree("work")).root, pid=2**22 + 1)
    claude.edit(CART)
    tree.commit("Work", {"work": ""})
    claude.send("Stop")
    assert [each["process"] for each in remit("presence", "list")["presences"]] == [None]
    assert states(remit) == {"work": "ready"}


def test_a_gate_that_cannot_run_says_so_on_its_card_and_is_not_repeated(app, remit, repo, finish):
    remit("brain", "set", "--env", "NOT_SET")
    arm(app)
    worked(repo)
    finish()
    mission = missions(remit)["work"]
    assert (mission["state"], mission["gate"]["refusal"]["code"]) == ("ready", "gate_unrunnable")
    assert remit("sweep")["gating"] == []


def test_no_judge_is_paid_for_a_candidate_that_nobody_asked_for(app, remit, repo, runners, finish):
    runners.add("critic", "echo APPROVE", capability="review-runner")
    remit("brain", "set", "--judge", "critic")
    remit("runner", "limits", "--daily-usd", "100")
    arm(app, runners.add("fixer")["runner_id"])
    worked(repo)
    finish()
    assert (states(remit), remit("sweep")["started"]) == ({"work": "waiting"}, [])


def test_a_killed_gate_leaves_its_mission_ready_and_a_sweep_takes_it_up(app, remit, repo, gate, finish):
    tree, _ = worked(repo)
    gate.hold.touch()
    process = remit.at(tree).start("mission", "gate", missions(remit)["work"]["mission_id"])
    eventually(lambda: gate.commits)
    assert states(remit) == {"work": "working"}
    process.kill()
    process.communicate()
    assert states(remit) == {"work": "ready"}
    gate.hold.unlink()
    arm(app)
    assert remit("sweep")["closed"] == []
    finish()
    assert states(remit) == {"work": "waiting"}


def test_a_caller_who_waits_for_anothers_gate_takes_it_over_if_that_is_interrupted(app, remit, repo, gate):
    tree, _ = worked(repo)
    asking = partial(gate_and_wait, app, Caller(str(tree.root)), missions(remit)["work"]["mission_id"])
    interrupted, has_joined = Event(), Event()
    gate.hold.touch()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(asking, interrupted.is_set)
        eventually(lambda: gate.commits)
        impatient, second = pool.submit(asking, lambda: True), pool.submit(asking, has_joined.set)
        left = impatient.exception()
        has_joined.wait()
        interrupted.set()
        stopped = first.exception()
        gate.hold.unlink()
    assert (stopped.code, "goes on" in left.message) == ("gate_interrupted", True)
    assert second.result().candidate.commit == tree.head


@pytest.mark.parametrize("patience_s", [0.0, 60.0])
def test_a_call_for_a_branch_with_no_work_is_refused_and_writes_nothing(app, remit, repo, monkeypatch, patience_s):
    monkeypatch.setattr(gating, "PATIENCE_S", patience_s)
    tree = repo.worktree("empty")
    mission_id = remit.at(tree)("mission", "open", "Nothing yet")["mission_id"]
    before = remit("log", "show")
    with pytest.raises(Refusal, match="holds no work"):
        gate_or_return(app, Caller(str(tree.root)), mission_id)
    assert remit("log", "show") == before


@pytest.mark.parametrize("files", [{"fine": ""}, {"broken": ""}])
def test_an_impatient_call_returns_and_later_ones_get_its_run(app, remit, repo, gate, finish, monkeypatch, files):
    monkeypatch.setattr(gating, "PATIENCE_S", 0.0)
    remit("runner", "limits", "--concurrent", "1")
    tree, _ = worked(repo, files=files)
    arm(app)
    worked(repo, "other")

    def call():
        try:
            return gate_or_return(app, Caller(str(tree.root), "coder", "MCP"), missions(remit)["work"]["mission_id"])
        except Refusal as refusal:
            return refusal.code, refusal.evidence["exit_status"]

    assert isinstance(first := call(), StillRunning)
    tree.write({"unfinished": ""})
    assert call() == first
    tree.write({"unfinished": None})
    finish()
    assert (answer := call()) == call()
    assert answer == ("gate_failed", 1) if "broken" in files else answer.candidate.commit == tree.head
    assert gate.commits.count(tree.head) == 1


def test_a_gate_outlives_its_server_gets_no_key_of_the_agents_and_is_picked_up(app, remit, repo, gate):
    tree, _ = worked(repo)
    asked = {"mission_id": missions(remit)["work"]["mission_id"]}
    gate.hold.touch()
    with connected(tree.root, AGENTS_KEY="-leaked") as session:
        call = session.portal.start_task_soon(session.client.call_tool, "mission_gate", asked)
        eventually(lambda: gate.commits)
        call.cancel()
    gate.hold.unlink()
    eventually(lambda: states(remit) == {"work": "waiting"})
    assert gate_or_return(app, Caller(str(tree.root)), asked["mission_id"]).candidate.commit == tree.head
    assert gate.commits == [tree.head]
