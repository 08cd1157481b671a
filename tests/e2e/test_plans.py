"""A plan runs unattended: each task on top of its predecessors, and only as the owner started it."""

import pytest

from tests.support.hall import Visitor
from tests.support.mcp import connected
from tests.support.plans import plans
from tests.support.runners import arm, gone, repo, runners, says, till, workers_inline

__all__ = ["plans", "repo", "runners", "till", "workers_inline"]

inline = pytest.mark.usefixtures("workers_inline")


def files(repo, plans, key):
    commit = plans.mission(key)["candidate"]["commit"]
    names = [name for name in repo.git("ls-tree", "--name-only", commit).split() if name.endswith(".txt")]
    return {name: repo.git("show", f"{commit}:{name}") for name in names}


def land_all(till, plans):
    till.land_all(*(each["mission_id"] for each in plans.tasks().values() if each["state"] == "waiting"))


def replace_candidate(remit, repo, plans, key, changes, *flags):
    mission = plans.mission(key)
    repo.git("switch", "-q", mission["branch"])
    repo.write(changes)
    repo.git("add", "-A")
    repo.git("commit", "-qm", "By hand", *flags)
    repo.git("switch", "-q", "-")
    remit("mission", "gate", mission["mission_id"])


@inline
def test_nothing_runs_that_the_owner_has_not_started(remit, plans, till):
    arm(till, "worker")
    ids = plans.add(model="", edited="")
    shown = remit("plan", "show", plans.plan_id)["shown"]
    assert remit("sweep")["started"] == []
    remit("mission", "open", "Add late do-late", "--after", ids["model"])
    start = ("plan", "start", plans.plan_id, "--runner", "worker")
    assert remit.refused(*start, "--shown", shown)["refused"] == "stale_scope"
    assert remit.as_agent("coder").refused(*start)["refused"] == "owner_only"
    remit("pause")
    plans.start()
    remit("mission", "post", ids["edited"], "--phase", "judging", "--note", "And more")
    remit("plan", "add", plans.file(added=""), "--to", plans.plan_id)
    remit("resume")
    assert remit("sweep", "--dry-run")["started"] == [ids["model"]]
    remit("brain", "set", "--gate", "true")
    assert (remit("sweep")["started"], plans.paid()) == ([], [])
    assert [plans.tasks()[key]["waits"]["code"] for key in ("model", "edited", "added")] == ["not_started"] * 3


@inline
def test_dependants_of_a_failed_task_are_blocked_until_the_owner_retries_it(remit, plans):
    ids = plans.add(model="", view="model", page="view")
    plans.script("model", "exit 3")
    plans.start("--budget-usd", 2.25, "--wait")
    assert plans.states() == {"model": "failed", "view": "blocked", "page": "blocked"}
    assert plans.tasks()["page"]["waits"]["message"] == "It needs model, which has failed (agent_failed)."
    plans.script("model", "echo model > model.txt")
    remit("mission", "retry", ids["model"])
    remit("sweep")
    assert plans.paid() == ["model", "model", "view"]
    assert "the plan's $2.25: $0.50 is spent, $1.00 is charged" in plans.tasks()["page"]["waits"]["message"]
    assert remit.refused("mission", "retry", ids["model"])["refused"] == "already_claimed"


@inline
def test_an_amended_predecessor_brings_its_dependants_up_to_date_for_nothing(remit, repo, plans, till):
    ids = plans.add(model="", view="model", page="view")
    plans.start()
    old = plans.mission("model")["candidate"]["commit"]
    replace_candidate(remit, repo, plans, "model", {"model.txt": "better"}, "--amend")
    assert plans.states() == {"model": "waiting", "view": "blocked", "page": "blocked"}
    assert remit.text("sweep", "--dry-run") == f"Would start an unpaid update on {ids['view']}.\n"
    remit("plan", "stop", plans.plan_id)
    remit("sweep")
    assert files(repo, plans, "page") == {"model.txt": "better", "view.txt": "view", "page.txt": "page"}
    page = plans.mission("page")["candidate"]
    assert (page["paths"], len(plans.paid())) == (["page.txt"], 3)
    assert old not in repo.git("rev-list", page["commit"])
    land_all(till, plans)
    assert (set(plans.states().values()), (repo.root / "model.txt").read_text()) == ({"landed"}, "better")


@inline
def test_an_agent_is_paid_where_a_replaced_predecessor_conflicts_or_turns_the_gate_red(remit, repo, plans):
    plans.add(model="", view={"after": ["model"], "paths": []})
    plans.script("view", 'cat model.txt > "$D/conflict"; echo "resolved $$" > model.txt; echo view > view.txt')
    plans.start()
    replace_candidate(remit, repo, plans, "model", {"model.txt": "better\n"}, "--amend")
    remit("sweep")
    assert (plans.paid(), "<<<<<<<" in plans.runners.left("conflict")) == (["model", "view", "view"], True)
    view = plans.mission("view")["candidate"]
    assert (view["paths"], view["base"]) == (["model.txt", "view.txt"], plans.mission("model")["candidate"]["commit"])

    replace_candidate(remit, repo, plans, "model", {"tests/test_view.sh": "[ ! -e view.txt ]"})
    plans.script("view", "rm view.txt")
    remit("sweep")
    assert "tests/test_view.sh is red" in plans.runners.left("view.prompt")
    assert (len(plans.paid()), plans.states()["view"]) == (4, "waiting")


@inline
def test_a_task_goes_on_from_one_squashed_predecessor_and_one_that_was_built_on_its_original(remit, repo, plans, till):
    remit("brain", "set", "--squash")
    ids = plans.add(model="", edit={"after": ["model"], "paths": []}, other="")
    plans.script("edit", "echo edited > model.txt")
    plans.start()
    till.land_all(ids["model"], ids["other"])
    remit("plan", "add", plans.file(top="edit other"), "--to", plans.plan_id)
    plans.start()
    assert files(repo, plans, "top") == {"model.txt": "edited", "other.txt": "other", "top.txt": "top"}
    assert plans.mission("top")["candidate"]["paths"] == ["top.txt"]
    land_all(till, plans)
    assert (set(plans.states().values()), (repo.root / "model.txt").read_text()) == ({"landed"}, "edited\n")


@inline
def test_what_was_built_on_a_sent_back_task_follows_it_and_only_a_turn_outlasts_its_rejection(remit, repo, plans, till):
    ids = plans.add(first={"paths": ["README.md"]}, second={"paths": ["README.md"]})
    assert plans.start("--wait")["turns"] == [{"key": "second", "behind": "first", "paths": ["README.md"]}]
    till.send_back(ids["first"], "Again")
    assert plans.states()["second"] == "blocked"
    plans.script("first", "echo again > first.txt")
    remit("sweep")
    assert files(repo, plans, "second") == {"first.txt": "again", "second.txt": "second"}
    remit("plan", "add", plans.file(view="first"), "--to", plans.plan_id)
    till.reject(ids["first"])
    plans.start()
    assert (set(files(repo, plans, "second")), plans.paid()) == ({"second.txt"}, ["first", "second", "first"])
    assert plans.mission("second")["warnings"] == []
    assert plans.tasks()["view"]["waits"]["message"] == "It needs first, which was rejected."


@inline
def test_a_task_does_not_wait_its_turn_behind_a_question_and_takes_it_once_that_is_answered(remit, repo, plans):
    ids = plans.add(first={"paths": ["README.md"]}, second={"paths": ["README.md"]}, view="first")
    plans.script("first", f"{says('QUESTION: Cents?', 0.1)}; exit")
    plans.start("--wait")
    assert plans.states() == {"first": "needs_you", "second": "waiting", "view": "blocked"}
    plans.script("first", "echo cents > first.txt")
    remit("mission", "answer", ids["first"], "Yes")
    remit("sweep", "--wait")
    assert files(repo, plans, "second") == {"first.txt": "cents", "second.txt": "second"}
    assert plans.paid() == ["first", "second", "first", "view"]


@inline
def test_tasks_that_turn_out_to_conflict_take_turns_after_all(remit, repo, plans):
    plans.add(left="", right="")
    plans.script("left", "echo left > shared.txt")
    plans.script("right", "[ -e shared.txt ] && echo both > shared.txt || echo right > shared.txt")
    assert plans.start("--wait")["turns"] == [{"key": "right", "behind": "left", "paths": ["shared.txt"]}]
    assert files(repo, plans, "right")["shared.txt"] == "both"


@inline
def test_a_spawn_waits_for_a_hand_made_predecessor_and_a_squashed_one_means_the_target(remit, repo, plans):
    tree = repo.worktree("model")
    model = remit.at(tree)("mission", "open", "Add the model")["mission_id"]
    view, page = (remit("mission", "open", f"do-{key}", "--after", model)["mission_id"] for key in ("view", "page"))
    remit("mission", "spawn", view, "--runner", "worker")
    assert (remit("mission", "show", view)["state"], plans.paid()) == ("blocked", [])
    made = tree.commit("Model", {"model.txt": "model"})
    remit("mission", "gate", model)
    remit("sweep")
    assert remit("mission", "show", view)["candidate"]["base"] == made
    repo.git("merge", "--squash", "model")
    squash = repo.commit("Squash")
    assert remit("mission", "spawn", page, "--runner", "worker", "--wait")["candidate"]["base"] == squash


def test_stopping_keeps_the_work_and_another_start_goes_on(remit, plans, request):
    plans.add(model="")
    plans.script("model", 'echo model > model.txt; echo $$ > "$D/pid"; sleep 60')
    plans.start()
    pid = plans.runners.pid()
    stopped = remit.as_agent("coder")("plan", "stop", plans.plan_id)
    assert (stopped["state"], stopped["stopped_by"]) == ("stopped", "coder")
    assert (gone(pid), remit("sweep")["started"]) == (True, [])
    assert plans.states() == {"model": "blocked"}
    request.getfixturevalue("workers_inline")
    plans.script("model", ": It finds its work done.")
    plans.start("--wait")
    assert plans.mission("model")["candidate"]["paths"] == ["model.txt"]


@inline
@pytest.mark.parametrize("command", ["plan stop", "mission cancel"])
def test_an_agent_that_stops_something_starts_no_runner_with_its_own_keys(remit, plans, command):
    remit("pause")
    plans.add(model="")
    plans.start()
    plans.add(view="")
    plans.start()
    coder = remit.as_agent("coder")
    own = coder("mission", "open", "Tidy up")["mission_id"]
    remit("resume")
    coder(*command.split(), plans.plan_id if command == "plan stop" else own)
    assert plans.paid() == []
    remit("sweep")
    assert "model" in plans.paid()


@inline
def test_the_hall_starts_what_its_page_showed_with_a_signed_budget(app, remit, plans):
    ids = plans.add(model="", view="model")
    (owner := Visitor(app)).add_passkey()
    page = owner.open(f"/plans/{plans.plan_id}")
    assert "do-view" in page.text
    runner = next(attributes["value"] for tag, attributes in page.tags if tag == "option")
    remit("mission", "post", ids["view"], "--phase", "judging", "--note", "And more")
    assert "stale_scope" in owner.submit(page.form("Start"), runner=runner).text
    assert "And more" in owner.open(f"/plans/{plans.plan_id}").text
    page = owner.press(f"/plans/{plans.plan_id}", "Start", runner=runner, budget_usd="1.10")
    assert (plans.states(), "within $1.10" in page.text) == ({"model": "waiting", "view": "blocked"}, True)
    assert f"after {ids['model']}" in owner.open(f"/missions/{ids['view']}").text
    assert f"/plans/{plans.plan_id}" in owner.open("/").links
    assert "stopped" in owner.submit(page.form("Stop")).text
    assert remit("log", "verify")["ok"]


def test_an_agent_proposes_all_of_a_plan_over_mcp_or_none(remit, repo):
    tasks = [{"key": "model", "title": "Add it", "brief": "password=hunter2hunter2"}, {"key": "view", "title": "Show"}]
    with connected(repo.root) as call:
        _, refused = call.answer("plan_add", title="Cards", tasks=[*tasks, {"key": "x", "title": "X", "after": "y"}])
        assert (refused["evidence"]["unknown"], remit("board")["missions"]) == ("y", [])
        added = call("plan_add", title="Cards", tasks=tasks)
        shown = call("board", plan_id=added["plan_id"])
    assert [each["state"] for each in shown["missions"]] == ["queued", "queued"]
    assert "hunter2" not in remit.text("log", "export")


@inline
def test_a_tasks_fence_holds_though_it_has_no_packet(plans):
    plans.add(zzz={"title": "Qqq", "paths": [], "fences": ["lib"]})
    plans.script("zzz", "echo more >> lib/total.sh")
    plans.start("--wait")
    failed = plans.mission("zzz")
    assert (failed["delegation_id"], failed["reason"], "lib" in plans.runners.left("zzz.prompt")) == (
        None,
        "breach",
        True,
    )


@inline
def test_a_predecessor_that_was_merged_with_no_gate_means_the_target(remit, repo, plans):
    tree = repo.worktree("model")
    model = remit.at(tree)("mission", "open", "Add the model")["mission_id"]
    view = remit("mission", "open", "do-view", "--after", model)["mission_id"]
    assert remit.refused("mission", "spawn", view, "--runner", "worker", "--wait")["refused"] == "predecessor_pending"
    tree.commit("Model", {"model.txt": "model"})
    repo.git("merge", "--no-ff", "--no-edit", "model")
    remit("sweep", "--wait")
    assert remit("mission", "show", view)["candidate"]["base"] == repo.git("rev-parse", "HEAD")


def test_a_start_with_a_judge_says_that_it_does_not_build(remit, runners, plans):
    runners.add("critic", capability="review-runner")
    plans.add(model="")
    refused = remit.refused("plan", "start", plans.plan_id, "--runner", "critic")
    assert refused["message"] == "critic is a review-runner, and builds nothing."
