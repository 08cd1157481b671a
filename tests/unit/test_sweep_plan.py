"""What a tick plans, and what each step records when it is decided again."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from remit.domain.attempts.events import Hold, Order, Role
from remit.domain.attempts.plan import Abandon, HoldBack, Start
from remit.domain.attempts.state import Attempt
from remit.domain.home import HomeSettings, Notification
from remit.domain.instants import DAY, plus
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Draft, Phase, Reason
from remit.domain.missions.state import Mission
from remit.domain.presences.events import Presence
from remit.domain.refusals import Code
from remit.domain.reports.composer import CharterDecision
from remit.domain.reports.events import ReportFiled
from remit.domain.reports.report import Report
from remit.domain.sweep import decide
from remit.domain.sweep.events import Bookmark, Notified, Reconsidered, Rejected, SpoolRead
from remit.domain.sweep.plan import (
    Backlog,
    Close,
    Compose,
    Notify,
    PlanStartsAgain,
    ReadSpool,
    SweepFacts,
    plan,
    silent_before,
)
from tests.support.report_facts import NOW, case

HOME = HomeSettings(notification=Notification("ring", None))
BUILD = Order(Role.BUILD, "rnr_1", "fixer", 1.0, True)
FILED = ReportFiled("a", Report("a", NOW, "bug", "wrong"), "signature", "brn_1", None, at=NOW)
SPOOL = ReadSpool(Bookmark(), Bookmark(90, 2, "print"), [FILED], (Rejected(2, "junk"),))
FIT = case()


def mission(mission_id, **fields):
    return Mission(mission_id, "brn_1", Opener.IMMUNE, NOW, NOW, None, False, None, None, **fields)


def died(mission_id, role=Role.BUILD):
    return Abandon(Attempt("att_1", mission_id, "brn_1", replace(BUILD, role=role), "here", NOW))


def agent(branch, brain_id="brn_1"):
    return Presence("prs_1", brain_id, "worker", "here", "/shop", branch, NOW, NOW)


def planned(home=HOME, **facts):
    return plan(home, SweepFacts(**facts), NOW)


START = Start(mission("queued"), BUILD)
BUSY = {"reap": [died("dead")], "quiet": [mission("quiet")], "spool": [SPOOL], "backlog": Backlog([FIT])}
BUSY |= {"starts": [START], "untold": [mission("waiting")]}


def test_an_idle_tick_and_a_paused_one_have_no_steps():
    assert planned() == planned(replace(HOME, paused_at=NOW), **BUSY) == []


def test_a_tick_reaps_closes_reads_composes_starts_and_notifies_in_that_order():
    assert planned(**BUSY) == [
        *(died("dead"), Close(mission("quiet")), SPOOL, Compose([CharterDecision(FIT, None)])),
        *(START, PlanStartsAgain(), Notify(["waiting"])),
    ]


def test_a_mission_is_silent_after_seven_days():
    assert silent_before(NOW) == plus(NOW, -7 * DAY)


def test_only_an_agent_on_its_own_branch_keeps_a_silent_mission_open():
    quiet = [mission("a", branch="busy"), mission("b", branch="left"), mission("c")]
    live = [agent("busy"), agent("left", "brn_2"), agent(None)]
    assert planned(quiet=quiet, live=live) == [Close(quiet[1]), Close(quiet[2])]


@pytest.mark.parametrize(
    ("facts", "refusal"),
    [
        ({}, Code.CAP_REACHED),
        ({"quiet": [mission("a")]}, None),
        ({"quiet": [mission("no charter")]}, Code.CAP_REACHED),
        ({"reap": [died("a")]}, None),
        ({"reap": [died("a", Role.JUDGE)]}, Code.CAP_REACHED),
        ({"reap": [died("waiting")]}, Code.CAP_REACHED),
    ],
)
def test_a_fourth_charter_takes_the_slot_of_one_that_the_same_tick_ends(facts, refusal):
    three = [mission("a"), mission("b"), mission("waiting", phase=Phase.MERGE_WAIT)]
    assert Compose([CharterDecision(FIT, refusal)]) in planned(open_charters=three, backlog=Backlog([FIT]), **facts)


def test_starts_are_planned_again_after_a_charter_and_not_after_a_refusal():
    assert planned(backlog=Backlog([FIT]))[1:] == [PlanStartsAgain()]
    assert planned(backlog=Backlog([case(kind="win")]))[1:] == []


def test_no_mission_is_held_back_before_the_cost_of_a_dead_attempt_is_known():
    held = HoldBack(mission("dear"), Hold(Code.CAP_REACHED, "Too dear.", "Wait."))
    assert planned(starts=[held]) == [held]
    assert planned(starts=[held], reap=[died("dead")]) == [died("dead"), PlanStartsAgain()]


def test_changed_circumstances_are_recorded_once_and_only_where_a_refusal_stands():
    present = {"brn_1": "new", "brn_2": "same", "no refusals": "new"}
    recorded = {"brn_1": "old", "brn_2": "same"}
    assert planned(backlog=Backlog((), present, recorded)) == [Compose([], present)]
    assert planned(backlog=Backlog((), present, {"brn_2": "same"})) == []
    assert decide.reconsider(recorded, present, "here", NOW) == [Reconsidered("here", "brn_1", "new", at=NOW)]


def test_a_silent_mission_is_abandoned_unless_it_has_moved_or_gained_an_attempt_since_the_plan():
    step = Close(mission("quiet"))
    closing = Draft(Phase.FAILED, "sweep", "No letter or commit for 7 days.", reason=Reason.ABANDONED)
    assert decide.closing_letter(step.mission, step, has_attempt=False) == closing
    assert decide.closing_letter(step.mission, step, has_attempt=True) is None
    assert decide.closing_letter(mission("quiet", mission_seq=1, letter_id="later"), step, has_attempt=False) is None


def test_of_two_ticks_that_read_the_same_lines_only_the_first_files_them():
    read = SpoolRead("here", SPOOL.reached, SPOOL.rejected, at=NOW)
    assert decide.read_spool(SPOOL.start, SPOOL, [FILED], "here", NOW) == [FILED, read]
    assert decide.read_spool(SPOOL.reached, SPOOL, [FILED], "here", NOW) == []


def test_a_candidate_stays_untold_until_there_is_a_notification_command():
    untold = [mission("waiting", candidate=SimpleNamespace(commit="c0ffee"))]
    assert planned(HomeSettings(), untold=untold) == decide.notify(HomeSettings(), untold, NOW) == []
    assert decide.notify(HOME, untold, NOW) == [Notified("waiting", "c0ffee", at=NOW)]
