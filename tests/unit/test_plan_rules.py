"""What a plan's file may say, who takes turns with whom, and what a task waits for."""

import random

import pytest
from msgspec.structs import replace

from remit.adapters.plan_file import parse_plan
from remit.domain.attempts.capacity import Allowance
from remit.domain.attempts.decide import recall_dead
from remit.domain.attempts.events import Hold, Recall, Role
from remit.domain.attempts.state import Held
from remit.domain.callers import Caller
from remit.domain.missions.branches import BranchWork
from remit.domain.missions.decide import check_replacement
from remit.domain.missions.events import Stack
from remit.domain.missions.letters import Reason, StackedOn
from remit.domain.plans.decide import pin, retry_task, task_order
from remit.domain.plans.dependencies import Dependencies, withdrawn_with
from remit.domain.plans.events import Mandate, PlanTask, TaskTerms, Terms
from remit.domain.plans.next_order import TaskFacts, next_order
from remit.domain.plans.proposal import admitted, mission_ids_by_key
from remit.domain.plans.state import Plan, evolve
from remit.domain.plans.turns import depths, expected_turns
from remit.domain.refusals import Code, Refusal
from remit.domain.runs.cost import Cost
from tests.support.attempts import (
    AN_HOUR_ON,
    BY_HAND,
    CLAIMED,
    ENDED,
    FIXER,
    NOW,
    ROOM,
    attempt,
    candidate,
    mission,
    queued,
)

PLANNED = replace(BY_HAND, plan_id="pln_1")


def task(key, more=""):
    return f'[[task]]\nkey = "{key}"\ntitle = "Do it"\n{more}\n'


def read(text):
    tasks = admitted(parse_plan(f'title = "Plan"\n{text}'), is_new=True).tasks
    ids = mission_ids_by_key(tasks, [f"msn_{number}" for number in range(len(tasks))], {})
    return {each.key: [ids[key.lower()] for key in each.after] for each in tasks}


@pytest.mark.parametrize("after", ['["model"]', '"model"', '[" Model ",]'])
def test_a_predecessor_is_named_as_people_type_it(after):
    assert read(task("model") + task("view", f"after = {after}")) == {"model": [], "view": ["msn_0"]}


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "no task"),
        (task("a") + task("A"), "Two tasks have the key 'A'"),
        (task("a", 'after = "a"'), "a after a"),
        (task("a", 'after = "c"') + task("b", 'after = "a"') + task("c", 'after = "b"'), "a after c after b after a"),
        (task("model") + task("view", 'after = "modle"'), "'view' comes after 'modle'"),
        (task("a", 'fence = "x"'), "task.0.fence: unknown key"),
        (task("a", 'key = "b"'), "not TOML"),
        (task("a").replace("task", "tasks"), "tasks: unknown key"),
        (task(""), "cannot name a task"),
        (task("a").replace("Do it", " "), "title of 'a' is empty"),
        (task("a") * 101, "100 tasks"),
    ],
)
def test_a_plan_that_cannot_be_carried_out_is_refused_by_name(text, said):
    with pytest.raises(Refusal, match=said):
        read(text)


def graph(asking=(), **missions):
    found = {name: replace(each, mission_id=name) for name, each in missions.items()}
    return found, Dependencies(found.__getitem__, lambda each: each.mission_id in asking)


@pytest.mark.parametrize("seed", range(20))
def test_turns_order_every_two_tasks_that_share_a_file_and_make_no_cycle(seed):
    draw, names = random.Random(seed), list("abcdefgh")
    ranked = draw.sample(names, len(names))
    after = {name: tuple(x for x in ranked[: ranked.index(name)] if draw.random() < 0.2) for name in names}
    files = {name: draw.sample("12345", 2) for name in names}
    tasks, dependencies = graph(**{name: mission(after=after[name]) for name in names})
    for turn in expected_turns(list(tasks.values()), files, dependencies, NOW):
        assert set(files[turn.mission_id]) & set(files[turn.behind])
        tasks[turn.mission_id] = replace(tasks[turn.mission_id], behind=(*tasks[turn.mission_id].behind, turn.behind))
    assert len(depths({name: (*each.after, *each.behind) for name, each in tasks.items()})) == len(names)
    before = {name: {each.mission_id for each in dependencies.ancestors(tasks[name])} for name in names}
    sharing = [(a, b) for a in names for b in names if a < b and set(files[a]) & set(files[b])]
    assert all(a in before[b] or b in before[a] for a, b in sharing)
    assert expected_turns(list(tasks.values()), files, dependencies, NOW) == []


def test_a_turn_passes_over_a_task_that_cannot_succeed_to_the_one_before_it():
    tasks, dependencies = graph(
        first=mission("merge_wait"),
        broken=mission("failed", reason=Reason.GATE_FAILED),
        second=mission(after=("broken",), behind=("first",)),
        third=mission(behind=("second",)),
    )
    assert [each.mission_id for each in dependencies.wanted_under(tasks["third"])] == ["first"]
    assert dependencies.wait_of(tasks["third"]) is None
    assert dependencies.wait_of(tasks["second"]).code == "predecessor_failed"


def test_a_turn_passes_over_a_task_that_waits_for_an_answer_unless_work_is_built_on_that_already():
    tasks, dependencies = graph(
        asking=["first"],
        first=mission("executing"),
        second=mission(after=("first",)),
        behind_first=mission(behind=("first",)),
        behind_second=mission(behind=("second",)),
        built=mission("executing", behind=("first",), stack=Stack("c1", (StackedOn("first", "c1"),))),
    )
    assert [name for name, each in tasks.items() if dependencies.wait_of(each)] == ["second", "built"]


@pytest.mark.parametrize(
    ("predecessor", "waits"),
    [
        (mission("executing"), True),
        (mission("executing", work=BranchWork("c1", merged_into="main")), False),
        (mission("landed"), False),
        (mission("merge_wait", synthetic=True), True),
    ],
)
def test_a_task_waits_until_its_predecessor_has_real_work_to_offer(predecessor, waits):
    tasks, dependencies = graph(model=predecessor, view=mission(after=("model",)))
    assert bool(dependencies.wait_of(tasks["view"])) == waits


@pytest.mark.parametrize(("recalls", "falling"), [(False, ["stacked"]), (True, ["stacked", "by_hand"])])
def test_work_that_was_stacked_by_hand_falls_only_with_a_predecessor_that_the_owner_turned_down(recalls, falling):
    on_first = (StackedOn("first", "c1"),)
    tasks, _ = graph(
        stacked=mission("executing", stack=Stack("c1", on_first)),
        by_hand=mission("merge_wait", candidate=replace(candidate("c2"), stacked_on=on_first)),
        apart=mission("merge_wait"),
    )
    assert [each.mission_id for each in withdrawn_with(tasks.values(), "first", "why", recalls=recalls)] == falling


def test_a_running_task_reserves_its_cap_against_the_plans_budget():
    room = replace(ROOM, slots=9, allowance=lambda _: Allowance(True, 5.0, Cost(known_usd=0.5)))
    assert room.take(PLANNED).fits(PLANNED)
    assert room.take(PLANNED).take(PLANNED).hold_on(PLANNED).code is Code.CAP_REACHED
    assert not replace(room, allowance=lambda _: Allowance(is_running=False)).fits(PLANNED)
    assert not replace(room, paused=True).fits(PLANNED)


def test_work_whose_gate_could_not_run_is_not_paid_for_again_until_another_start():
    plan = Plan("pln_1", "brn_1", "Plan", None, NOW, started_at=NOW)
    held = Held("msn_1", Hold(Code.GATE_UNRUNNABLE, "It could not run.", "Mend it."), NOW)
    facts = TaskFacts([attempt(queued(PLANNED), CLAIMED, ENDED)], held, plan)
    assert next_order(mission("executing"), facts, lambda: PLANNED) is None
    restarted = replace(facts, plan=replace(plan, started_at=AN_HOUR_ON))
    assert next_order(mission("executing"), restarted, lambda: PLANNED) == PLANNED


def test_a_task_outlives_one_dead_worker_and_not_two():
    dead = attempt(queued(PLANNED), CLAIMED)
    assert [each.recall for each in recall_dead(dead, [dead], NOW)] == [Recall.DIED]
    assert recall_dead(dead, [replace(dead, recalled=Recall.DIED), dead], NOW) == []
    assert recall_dead(attempt(queued(), CLAIMED), [], NOW) == []
    updating = attempt(queued(replace(BY_HAND, role=Role.UPDATE)), CLAIMED)
    assert recall_dead(updating, [replace(dead, recalled=Recall.DIED), updating], NOW) != []


BUILT = [attempt(queued(PLANNED), CLAIMED, ENDED)]
STOPPED = Plan("pln_1", "brn_1", "Plan", None, NOW, started_at=NOW, stopped_by="coder")
TERMS = Terms((TaskTerms("msn_1", 1),), ("true",), None, "main")
STARTED = replace(STOPPED, mandate=Mandate(TERMS, pin(FIXER), 5.0, "here"), stopped_by=None)


def due(task, plan=STARTED, attempts=(), revision=1, today=TERMS, runner=FIXER):
    facts = TaskFacts(attempts, plan=plan)
    return next_order(task, facts, lambda: task_order(plan, task, revision, today, [runner]))


@pytest.mark.parametrize(
    ("changed", "said"),
    [
        ({"task": mission(mission_id="msn_2")}, "It was added after"),
        ({"revision": 2}, "It was changed after"),
        ({"today": replace(TERMS, gates=("false",))}, "A gate, the set-up or the target changed"),
        ({"today": replace(TERMS, target="next")}, "A gate, the set-up or the target changed"),
        ({"runner": replace(FIXER, revision=FIXER.revision + 1)}, "The runner fixer changed"),
        ({"plan": STOPPED}, "stopped by coder."),
        ({"task": mission("executing", agent="coder", updated_at=AN_HOUR_ON)}, "coder has taken it on"),
    ],
)
def test_a_start_covers_a_task_only_as_it_was(changed, said):
    assert due(mission()) == PLANNED
    assert said in due(**{"task": mission()} | changed).message


def test_another_start_takes_back_a_task_that_has_only_a_letter_and_no_branch():
    assert due(mission("executing"), replace(STARTED, started_at=AN_HOUR_ON)) == PLANNED
    assert due(mission("executing", branch="mine"), replace(STARTED, started_at=AN_HOUR_ON)) is None


def test_the_ceiling_applies_only_to_a_plan_with_no_budget():
    unbudgeted = replace(STARTED, mandate=replace(STARTED.mandate, budget_usd=None))
    poor = replace(ROOM, ceiling_usd=0.0)
    assert (poor.fits(due(mission())), poor.fits(due(mission(), unbudgeted))) == (True, False)


def test_withdrawn_work_is_brought_up_to_date_though_its_plan_is_stopped_but_no_agent_is_paid():
    withdrawn = mission("executing", branch="remit/msn_1", withdrawn=True, owes_candidate=True)
    order = due(withdrawn, STOPPED, BUILT)
    assert (order.role, order.cap_usd) == (Role.UPDATE, 0)
    assert replace(ROOM, allowance=lambda _: Allowance(is_running=False)).fits(order)
    assert due(replace(withdrawn, withdrawn=False), STOPPED, BUILT).code == "plan_stopped"


@pytest.mark.parametrize(("commit", "synthetic"), [("c2", True), ("base", False)])
def test_neither_a_smoke_test_nor_an_empty_commit_takes_a_withdrawn_candidates_place(commit, synthetic):
    with pytest.raises(Refusal, match="cannot replace"):
        check_replacement(mission("executing", owes_candidate=True), candidate(commit), synthetic=synthetic)


@pytest.mark.parametrize(("marker", "had", "is_covered"), [(None, 1, True), ("AI_AGENT", 1, False), (None, 2, False)])
def test_a_start_covers_only_the_owners_retry_of_an_unchanged_task(marker, had, is_covered):
    plan = replace(STARTED, tasks=(PlanTask("model", "msn_1"),))
    [retried] = retry_task(plan, "msn_1", had, "msn_2", 1, Caller(".", marker=marker), NOW)
    assert (evolve(plan, retried).terms_of("msn_2") is not None) == is_covered
