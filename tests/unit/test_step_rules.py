import pytest
from msgspec.structs import replace

from remit.domain.instants import DAY
from remit.domain.presences.events import AgentKind, Beat, Intent, PresenceLeft
from remit.domain.processes import Process
from remit.domain.sessions import agents
from remit.domain.sessions.agents import Agent, AgentStep, after_step, may_need_mission, note_edit, top_level
from remit.domain.sessions.steps import EditSeen, NoticeLeft, NoticesGiven, TargetSeen, evolve
from tests.support.given import Given
from tests.support.presences import NOON, a_presence, after

CODER, PROCESS = Agent("coder", "ses_1", None, None), Process("host", 7, 0.0)
EDITING = a_presence(intent=Intent.MUTATE, working_set=("a.py", "b.py"), busy=True, hooked=True)
EDIT = EditSeen("brain", "coder", "/shop", "a.py", "fix", at=NOON)


def test_a_session_is_named_from_its_id_unless_it_has_a_name():
    assert top_level("claude", "ab-12345", None, PROCESS) == Agent(
        "claude-ab-12345", "ses_3ecea9c4c2f4", None, PROCESS, "claude", "ab-12345"
    )
    assert top_level("claude", "ab-12345", "coder", None).name == "coder"


@pytest.mark.parametrize("given_id", ["123456789", "é", "a/b"])
def test_an_id_that_is_long_or_not_plain_is_digested(given_id):
    assert CODER.child(given_id).name == f"coder/{agents.digest(given_id)[:8]}"


def test_a_sub_agent_at_any_depth_belongs_to_the_sessions_own_agent():
    assert CODER.child("one").child("two") == Agent("coder/two", "ses_1", "coder", None)


def test_an_edit_adds_its_path_once_and_means_to_mutate():
    reading = a_presence(working_set=("a.py",))
    assert after_step(reading, reading, CODER, AgentStep(), ["b.py"]) == EDITING
    assert after_step(EDITING, EDITING, CODER, AgentStep(), ["a.py"]) == EDITING


def test_a_full_working_set_forgets_its_oldest_path():
    full = replace(EDITING, working_set=tuple(map(str, range(200))))
    assert after_step(full, full, CODER, AgentStep(), ["new"]).working_set == (*full.working_set[1:], "new")


def test_another_branch_in_the_same_worktree_is_other_work():
    switched = replace(EDITING, branch="new")
    assert after_step(switched, EDITING, CODER, AgentStep(), []) == a_presence(branch="new", busy=True, hooked=True)
    assert after_step(switched, EDITING, CODER, AgentStep(), ["c.py"]) == replace(switched, working_set=("c.py",))


def test_an_agent_stays_where_it_edits_wherever_its_shell_stands():
    elsewhere = {"worktree": "/other", "branch": "main"}
    assert after_step(replace(EDITING, **elsewhere), EDITING, CODER, AgentStep(), []) == EDITING
    assert after_step(replace(EDITING, **elsewhere), EDITING, CODER, AgentStep(), ["a.py"]) == replace(
        EDITING, **elsewhere
    )
    assert after_step(a_presence(**elsewhere), a_presence(), CODER, AgentStep(), []).worktree == "/other"


def test_a_step_changes_only_what_it_names():
    child, said = Agent("coder", "ses_1", "boss", PROCESS), {"kind": AgentKind.ORCHESTRATOR, "theme": "Tax"}
    stepped = after_step(a_presence(), None, child, AgentStep(**said), [])
    assert stepped == a_presence(parent="boss", process=PROCESS, busy=True, hooked=True, **said)
    assert after_step(stepped, stepped, child, AgentStep(busy=None), []) == stepped
    assert after_step(stepped, stepped, child, AgentStep(busy=False), []) == replace(stepped, busy=False)


def edits_again(seconds, *others, last=EDIT, last_of_path=EDIT):
    return note_edit(a_presence(last_beat=after(seconds)), "a.py", last, last_of_path, others)


def test_the_same_edit_is_no_event_for_five_seconds():
    assert edits_again(5) == []
    assert edits_again(5.1) == [replace(EDIT, at=after(5.1))]
    assert edits_again(0, last_of_path=None) == edits_again(0, last=replace(EDIT, branch="old")) == [EDIT]


def test_a_quick_repeat_is_recorded_once_a_sub_agent_has_come_to_that_worktree():
    child = a_presence("coder/one", parent="coder", since=after(1))
    assert edits_again(2, child) == [replace(EDIT, at=after(2))]
    assert edits_again(2, replace(child, worktree="/other"), replace(child, parent=None)) == []


@pytest.mark.parametrize("last", [None, replace(EDIT, branch="old"), replace(EDIT, at=after(-1))])
def test_an_agents_first_edit_on_a_branch_since_it_came_may_need_a_mission(last):
    assert may_need_mission(EDITING, last, "main", None)


def test_a_later_edit_a_detached_head_and_the_target_need_no_mission():
    assert not may_need_mission(EDITING, EDIT, "main", None)
    assert not may_need_mission(a_presence(branch=None), None, "main", None)
    assert not may_need_mission(EDITING, None, "fix", None)


def test_a_target_that_a_hook_saw_holds_for_a_day_unless_the_owner_sets_another():
    assert not may_need_mission(EDITING, None, None, TargetSeen("brain", "fix", at=after(1 - DAY)))
    assert may_need_mission(EDITING, None, None, TargetSeen("brain", "fix", at=after(-DAY)))
    assert may_need_mission(EDITING, None, "main", TargetSeen("brain", "fix", at=NOON))


def notices(*lengths):
    given = Given(evolve, *(NoticeLeft("brain", "coder", "x" * length, at=NOON) for length in lengths), initial=[])
    return given.when(lambda waiting: agents.give_notices("brain", "coder", [each.text for each in waiting], NOON))


def test_an_agent_hears_the_oldest_notices_that_fit_and_always_one():
    notices().then()
    notices(3000, 3000, 1).then(NoticesGiven("brain", "coder", 2, at=NOON))
    notices(6001, 1).then(NoticesGiven("brain", "coder", 1, at=NOON))


def test_a_notice_is_given_once():
    waiting = notices(1, 2, 3).state
    assert evolve(waiting, NoticesGiven("brain", "coder", 2, at=NOON)) == waiting[2:]


FAMILY = [
    a_presence(busy=True),
    a_presence(brain_id="other", busy=True),
    a_presence("coder/one", parent="coder", busy=True),
    a_presence("coder/two", parent="coder", busy=True),
    a_presence("coder/idle", parent="coder"),
    a_presence("editor/one", parent="editor", busy=True),
]


@pytest.mark.parametrize(("running", "idle"), [(None, 2), ({"coder/two"}, 3), (set(), 4)])
def test_the_end_of_a_turn_idles_the_agent_everywhere_and_its_interrupted_sub_agents(running, idle):
    beats = [Beat(replace(each, busy=False, last_beat=after(1)), at=after(1)) for each in FAMILY[:idle]]
    assert agents.end_turn(FAMILY, CODER, running, after(1)) == beats


def test_an_agent_leaves_every_brain_with_its_sub_agents():
    assert agents.leave_everywhere(FAMILY, CODER, NOON) == [PresenceLeft(p.presence_id, at=NOON) for p in FAMILY[:5]]
