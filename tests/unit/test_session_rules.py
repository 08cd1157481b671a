import pytest
from msgspec.structs import replace

from remit.domain.delegation.events import Rebound
from remit.domain.delegation.grades import Outcome
from remit.domain.delegation.packet import LIFETIME_S, PACKET_HEADING
from remit.domain.delegation.state import delegation_of
from remit.domain.refusals import Code, Refusal
from remit.domain.sessions import decide
from remit.domain.sessions.agents import Agent, digest
from remit.domain.sessions.branches import SubagentTask, own_task
from remit.domain.sessions.decide import Settlement, Sighting
from remit.domain.sessions.events import (
    Abstained,
    ChildMeasured,
    ChildSettled,
    ChildStarted,
    ChildStopped,
    ChildTied,
    Clue,
    PacketAssigned,
    SessionEnded,
    Spawned,
)
from remit.domain.sessions.match_spawn import matches, task_digest
from remit.domain.sessions.spawns import SpawnRequest, abstain, assign_packet, spawn
from remit.domain.sessions.state import Session, evolve, session_of
from remit.domain.sessions.steps import EditSeen, NoticeLeft, split_edits
from tests.support.delegations import a_baseline, debriefed, delegated
from tests.support.given import Given
from tests.support.presences import NOON, after

CODER = Agent("coder", "ses", None, None)
ONE, TWO = "coder/one", "coder/two"
PACKET = delegated()
UNGRADED, GRADED = delegation_of([PACKET]), delegation_of([PACKET, debriefed(PACKET, "a")])
OWN = a_baseline("/own")


def given(*events):
    return Given(evolve, *events, initial=Session())


def spawned(number=1, **fields):
    task = f"Task {number}"
    usual = Spawned(
        "ses",
        f"s{number}",
        "brain",
        "coder",
        "/shop",
        "coder",
        task,
        task_digest(task),
        False,
        None,
        task=task,
        at=NOON,
    )
    return replace(usual, **fields)


def assigned(number=1, delivered=True):
    return PacketAssigned("ses", f"s{number}", f"dlg_{number}", delivered, at=NOON)


def started(child=ONE, kind="coder"):
    return ChildStarted("ses", child, kind, "/own", at=NOON)


def tied(child=ONE, spawn_id="s1", clue=Clue.PROGRAM):
    return ChildTied("ses", child, spawn_id, clue, at=NOON)


def stopped(child=ONE, report="Done"):
    return ChildStopped("ses", child, "coder", "/last", report, at=NOON)


def settled(child=ONE, spawn_id="s1", clue=Clue.ONLY_CANDIDATE, report="Done"):
    return ChildSettled("ses", child, spawn_id, clue, report and digest(report), at=NOON)


def seen(**shown):
    return Sighting(CODER.child("one"), "coder", **shown)


BOTH = (spawned(1), assigned(1), spawned(2), assigned(2))


def spawns(named=None, **fields):
    request = replace(SpawnRequest(CODER, "s1", "Task 1", "coder", None, False), **fields)
    return lambda session: spawn(session, request, "brain", "/shop", named, NOON)


def test_a_spawn_is_titled_by_its_description_or_else_its_prompt():
    given().when(spawns()).then(spawned())
    given().when(spawns(description="x" * 121)).then(spawned(title="x" * 117 + "…"))


def test_a_hook_that_is_installed_twice_records_a_spawn_once():
    given(spawned(), assigned()).when(spawns(prompt=f"Task 1\n\n{PACKET_HEADING} dlg_1")).then()
    given(spawned()).when(spawns()).then()
    given(spawned(task_digest="another"), assigned()).when(spawns()).then(spawned())


def test_a_prompt_brings_only_an_ungraded_packet_of_this_brain_for_an_agent_that_edits():
    given().when(spawns(UNGRADED)).then(spawned(brought="dlg_1"))
    assert session_of([spawned(brought="dlg_1")]).spawns["s1"].delegation_id == "dlg_1"
    given().when(spawns(GRADED)).then(spawned())
    given().when(spawns(delegation_of([replace(PACKET, brain_id="other")]))).then(spawned())
    given().when(spawns(UNGRADED, read_only=True)).then(spawned(read_only=True))


@pytest.mark.parametrize("in_time", [True, False])
def test_a_packet_goes_only_to_a_spawn_that_is_still_open(in_time):
    def assigns(session):
        return assign_packet(session, "s1", "dlg_1", in_time, NOON)

    given(spawned()).when(assigns).then(assigned(delivered=in_time))
    given(spawned(), assigned()).when(assigns).then()
    given(spawned(), started(), settled()).when(assigns).then()
    given(spawned(), SessionEnded("ses", at=NOON)).when(assigns).then()


def test_a_task_that_cannot_be_scoped_is_an_abstention_and_any_other_refusal_stands():
    def refused(code):
        return lambda session: abstain(session.spawns["s1"].asked, Refusal(code, "No packet.", "Try again."))

    given(spawned()).when(refused(Code.UNSCOPABLE)).then(Abstained("ses", "s1", Code.UNSCOPABLE, at=NOON))
    given(spawned()).when(refused(Code.TOO_LARGE)).refuses("too_large")


def starts(baseline=None, **shown):
    return lambda session: decide.start(session, seen(**shown), "brain", "/own", baseline, NOON)


def test_a_sub_agent_is_measured_and_matched_as_it_starts():
    measured = ChildMeasured("ses", ONE, "brain", OWN, at=NOON)
    given(*BOTH).when(starts(OWN, spawn_id="s2")).then(started(), measured, tied(ONE, "s2"))
    given(*BOTH, tied()).when(starts()).then(started())


@pytest.mark.parametrize("before", [(), (*BOTH, started()), (spawned(), started(), settled())])
def test_a_sub_agent_that_was_not_spawned_is_at_work_or_had_no_packet_does_not_start(before):
    given(*before).when(starts(OWN)).then()


def shows(**shown):
    return lambda session: decide.match(session, seen(**shown), NOON)


def test_the_programs_answer_is_recorded_once_and_nothing_else_ties_a_sub_agent():
    given(*BOTH).when(shows(spawn_id="s1")).then(tied())
    given(*BOTH, tied()).when(shows(spawn_id="s2")).then()
    given(*BOTH).when(shows(report="[remit dlg_2]")).then()


def spawn_ids(*events):
    return {name: known.spawn.asked.spawn_id for name, known in matches(session_of(events)).items()}


def test_a_sub_agent_came_from_the_only_spawn_of_its_kind():
    assert spawn_ids(spawned(1, kind="Coder"), spawned(2, kind="explore"), started()) == {ONE: "s1"}
    assert spawn_ids(spawned(kind=None), started()) == spawn_ids(spawned(), started(kind=None)) == {ONE: "s1"}


def test_matching_one_sub_agent_leaves_the_other_spawn_to_its_sibling():
    assert spawn_ids(*BOTH, started(), started(TWO), tied(TWO, "s1")) == {ONE: "s2", TWO: "s1"}
    assert spawn_ids(spawned(1), started(), spawned(2), started(TWO)) == {ONE: "s1", TWO: "s2"}


def test_a_spawn_that_two_sub_agents_could_claim_or_that_the_program_denies_is_not_guessed():
    assert spawn_ids(spawned(), started(), started(TWO)) == {}
    assert spawn_ids(spawned(), started(), tied(ONE, "unseen")) == {}


def binds(delegation=UNGRADED, brain_id="brain", baseline=OWN, at=NOON):
    measured = baseline and ChildMeasured("ses", ONE, brain_id, baseline, at=at)
    return lambda session: decide.bind_packet(matches(session)[ONE], delegation, measured, NOON)


def test_a_delegation_is_bound_to_the_worktree_as_its_sub_agent_found_it():
    rebound = Rebound("dlg_1", "brain", OWN, after(LIFETIME_S), at=NOON)
    given(spawned(), assigned(), started()).when(binds()).then(rebound)


@pytest.mark.parametrize(
    "fact",
    [{"delegation": GRADED}, {"brain_id": "other"}, {"at": after(-1)}, {"baseline": None}, {"baseline": a_baseline()}],
)
def test_a_graded_delegation_and_a_baseline_that_is_foreign_stale_or_the_same_bind_nothing(fact):
    given(spawned(), assigned(), started()).when(binds(**fact)).then()


def test_a_late_packet_is_passed_on_once_to_a_sub_agent_that_is_still_at_work():
    late, passes = (spawned(), started(), assigned(delivered=False)), binds(baseline=None)
    given(*late).when(passes).then(NoticeLeft("brain", ONE, decide.LATE_PACKET, "dlg_1", at=NOON), assigned())
    given(*late, assigned()).when(passes).then()
    given(*late, stopped()).when(passes).then()


def settles(report="Done"):
    return lambda session: decide.settle(session, seen(report=report), "/last", NOON).events


def test_a_sub_agent_that_stops_is_settled_and_graded_where_it_started():
    given(spawned(), started()).when(settles()).then(settled())
    given(spawned(), started()).when(settles()).leaves(spawns={}, children={})
    for events, worktree in (([spawned(), started()], "/own"), ([spawned()], "/last")):
        (due,) = decide.settle(session_of(events), seen(report="Done"), "/last", NOON).to_grade
        assert (due.child.name, due.child.report, due.child.worktree) == (ONE, "Done", worktree)


def test_a_sub_agent_that_is_still_at_work_is_not_settled():
    given(spawned(), started()).when(settles(None)).then()


def test_a_stop_waits_until_its_spawn_is_known():
    given(*BOTH, started()).when(settles()).then(stopped())
    given(*BOTH, started(), stopped()).when(settles("Again")).then()
    given(*BOTH, started(), stopped(), tied()).when(settles(None)).then(settled(clue=Clue.PROGRAM))


def test_the_last_message_of_one_that_can_only_have_read_is_not_kept():
    reader = spawned(2, read_only=True)
    given(spawned(1, read_only=True), reader, started()).when(settles()).then(stopped(report=""))
    given(spawned(1), reader, started()).when(settles()).then(stopped())


def test_a_sub_agent_that_no_spawn_fits_is_settled_with_no_grade():
    session = session_of([spawned(kind="explore"), started()])
    assert decide.settle(session, seen(report=""), "/last", NOON) == Settlement([settled(ONE, None, None, None)], [])


def test_a_settled_sub_agent_is_followed_only_for_a_new_spawn():
    session = session_of([*BOTH, started(), settled()])
    assert [session.follows(ONE, each) for each in (None, "s1", "s2")] == [False, False, True]
    assert evolve(session, tied(ONE, "s2")).settled == {}
    assert evolve(session, started(TWO)).settled.keys() == {ONE}
    assert (session.follows(TWO, None), Session().follows(TWO, None)) == (True, False)
    assert session_of([tied()]).follows(ONE, None)


def ends(*events):
    return decide.end(session_of(events), "ses", NOON)


def test_a_session_with_no_sub_agent_ends_with_no_event():
    assert ends() == Settlement([], [])


def test_at_the_end_work_that_was_cut_off_is_graded_and_a_packet_that_never_ran_expires():
    ending = ends(spawned(1), assigned(1), started(), spawned(2), assigned(2), tied(TWO, "s2"), spawned(3))
    assert ending.events == [settled(report=None), SessionEnded("ses", at=NOON)]
    assert ([each.child.name for each in ending.to_grade], ending.to_withdraw) == ([ONE], ["dlg_2"])


def test_at_the_end_a_packet_that_was_brought_or_may_have_run_stays_live():
    assert ends(spawned(brought="dlg_1")).to_withdraw == []
    unsure = ends(*BOTH, started())
    assert (unsure.to_grade, unsure.to_withdraw, unsure.unmatched) == ([], [], [ONE])
    assert ends(spawned(1), spawned(2), started()).unmatched == []


def test_a_path_that_a_sub_agent_edited_is_its_own_though_another_edited_it_too():
    edited = [(ONE, "own"), (ONE, "both"), (TWO, "both"), (TWO, "sibling"), ("coder", "parent")]
    steps = [EditSeen("brain", agent, "/own", path, at=NOON) for agent, path in edited]
    assert split_edits(steps, ONE) == ({"own", "both"}, {"sibling", "parent"})


def told(*paths, claimed="success"):
    graded = debriefed(PACKET, *paths, claimed=claimed)
    return decide.report_grade(spawned(), "dlg_1", graded.grade, graded.seen, NOON)


def test_a_parent_hears_nothing_of_work_that_went_as_expected():
    assert told("a") == told(claimed="partial") == []


def test_a_parent_hears_of_a_breach():
    text = (
        "Remit graded your sub-agent's work on 'Task 1' (dlg_1): breach. It changed fenced paths: fenced. "
        "Check it before you build on it; `remit replay dlg_1` shows why."
    )
    assert told("a", "fenced") == [NoticeLeft("brain", "coder", text, at=NOON)]


@pytest.mark.parametrize(
    ("paths", "claimed", "fault"),
    [
        ("cdefg", "success", "did not predict: c, d, e, f, g. "),
        ("cdefgh", "success", "did not predict: c, d, e, f, g and 1 more. "),
        ("a", "failure", "Its outcome is failure."),
        ("", "success", "It claims success, but nothing changed in what was given."),
    ],
)
def test_a_parent_hears_of_an_unpredicted_path_a_failure_and_an_empty_success(paths, claimed, fault):
    assert fault in told(*paths, claimed=Outcome(claimed))[0].text


def test_a_sub_agents_task_names_the_mission_only_in_a_worktree_of_its_own_in_that_brain():
    def task(asked, root="/own"):
        return own_task(session_of((asked, assigned(), started())).spawns["s1"], "brain", root)

    assert task(spawned()) == SubagentTask("Task 1", "dlg_1")
    assert (task(spawned(), "/shop"), task(spawned(brain_id="other"))) == (None, None)
