"""Bisecting a batch, ordering a stack, and what stays on a mission's card."""

import pytest
from msgspec.structs import replace

from remit.domain.feedback.set_aside import feedback_on
from remit.domain.gates import Gate
from remit.domain.landing import batches, presses, stacks
from remit.domain.landing.batches import Batch, Fault, Member, SetAside
from remit.domain.landing.events import LandingQueued, Way
from remit.domain.landing.presses import Press
from remit.domain.landing.stacks import Footing, Predecessor
from remit.domain.missions import decide, state
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Draft, Phase, Reason
from remit.domain.processes import Process
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Verb
from tests.support.missions import EARLIER, IDS, NOW, STAMP, candidate, gate_run, opened

WAITING = state.evolve(None, opened("merge_wait"))
QUEUED = LandingQueued(*IDS, "c1", Verb.LAND, Process("host", 1, 0.0), STAMP, at=NOW)
BATCH = Batch("brn_1", Verb.LAND, {"msn_1": "msn_1:c1:digest"}, STAMP)
RED = Refusal(Code.GATE_FAILED, "Red.", "Mend it.")


def search(size, is_red):
    """Bisect a line that was red. Give the length at fault, and the lengths that were gated after the whole."""
    runs = []

    def run_on(length, again):
        runs.append(length)
        return gate_run("red" if is_red(length, len(runs)) else "green")

    fault = batches.first_fault(Fault(size, gate_run("red")), 0, run_on)
    return fault and fault.length, runs


@pytest.mark.parametrize("bad", range(1, 11))
def test_one_bad_of_ten_is_found_in_five_runs_which_leaves_room_for_the_whole_the_target_and_the_rest(bad):
    found, runs = search(10, lambda length, _: length >= bad)
    assert found == bad
    assert len([length for length in runs if length]) <= 5


def test_a_red_target_is_found_before_the_first_candidate_is_blamed():
    assert search(10, lambda *_: True)[0] == 0


def test_a_whole_line_that_was_red_only_once_blames_nobody():
    assert search(10, lambda *_: False)[0] is None


@pytest.mark.parametrize("flake", [1, 2, 3])
def test_one_flaky_run_does_not_lead_the_search_to_an_innocent_candidate(flake):
    assert search(10, lambda length, number: length >= 9 or number == flake)[0] == 9


def test_a_lone_candidate_is_not_gated_until_it_passes():
    assert search(1, lambda length, _: False) == (1, [0])


def member(name, tree, gate="make test"):
    return Member(replace(WAITING, mission_id=name), candidate(), Gate(gate), Way.MERGED, None, (), "c", tree)


def test_a_receipt_names_the_tree_of_the_whole_line_and_who_shared_it():
    line = [member("a", "t1"), member("b", "t2")]
    receipt = batches.receipt_for(line[0], line, gate_run("green"), "main")
    assert (receipt.tree, receipt.output_hash, receipt.together) == ("t2", "h2", ("a", "b"))


def test_a_red_target_stops_only_the_candidates_of_that_gate():
    line = [member("a", "t1"), member("b", "t2", "other")]
    aside = batches.blame(line, Gate("make test"), Fault(0, gate_run("red")), "main")
    assert {name: (each.refusal.code, each.red) for name, each in aside.items()} == {"a": ("base_red", None)}


@pytest.mark.parametrize(("tree", "where"), [("t", "the candidate."), ("t2", "the candidate merged with main.")])
def test_a_red_gate_says_whether_the_merge_is_to_blame(tree, where):
    aside = batches.blame([member("a", tree)], Gate("make test"), Fault(1, gate_run("red")), "main")
    assert aside["a"].refusal.message == f"The gate is red on {where}"


@pytest.mark.parametrize(("landed", "told"), [(["a"], ["red_gate"]), ([], [])])
def test_an_agent_hears_of_a_red_gate_only_if_what_was_ahead_is_now_in_the_target(landed, told):
    aside = SetAside(RED, ("a",), gate_run("red"), "main")
    refused = batches.refuse(BATCH, WAITING, Press(QUEUED), aside, NOW)
    assert [event.kind for event in feedback_on(WAITING, refused, aside, landed)] == told


def test_a_refusal_does_not_end_a_later_press():
    later = Press(replace(QUEUED, stamp=replace(STAMP, nonce="later")))
    assert batches.refuse(BATCH, WAITING, later, SetAside(RED), NOW) is None
    assert presses.refuse_at_once(WAITING, later, "c0", Verb.LAND, RED, NOW) == []


def test_a_refusal_stays_until_a_letter_a_new_press_or_a_dismissal_of_that_very_refusal():
    refused = presses.evolve(Press(QUEUED), presses.refuse(WAITING, "c1", Verb.LAND, RED, NOW))
    assert presses.evolve(refused, decide.post(WAITING, Draft(Phase.EXECUTING), NOW, stamp=STAMP)) is None
    assert presses.evolve(refused, QUEUED) == Press(QUEUED)
    (cleared,) = presses.dismiss(refused, presses.refusal_subject(refused.refused), STAMP, NOW)
    assert presses.evolve(refused, cleared) is None
    with pytest.raises(Refusal, match="refused again"):
        presses.dismiss(refused, presses.refusal_subject(replace(refused.refused, at=EARLIER)), STAMP, NOW)


def test_the_oldest_lands_first_but_never_before_what_it_carries():
    top, side, low = (replace(WAITING, mission_id=name, updated_at=at) for name, at in zip("tsl", "123", strict=True))
    carried = {"t": [Predecessor(low, "c", Footing.WAITING)]}
    assert stacks.in_landing_order([low, side, top], carried) == [side, low, top]


@pytest.mark.parametrize(
    ("fields", "offered", "footing"),
    [
        ({}, False, "ungated"),
        ({"phase": Phase.FAILED, "reason": Reason.ABANDONED}, False, "ungated"),
        ({"phase": Phase.FAILED, "reason": Reason.CANCELLED}, False, "failed"),
        ({}, True, "unfinished"),
        ({"origin": Opener.AGENT}, False, "unfinished"),
    ],
)
def test_only_hooked_work_that_was_never_offered_lands_within_another_candidate(fields, offered, footing):
    hooked = replace(state.evolve(None, opened("executing", Opener.HOOK)), **fields)
    assert stacks.footing_of(hooked, arrived=False, kept=False, offered=offered) == footing


@pytest.mark.parametrize(("agent", "warned"), [("claude-1f/a1", False), ("claude-1f", True)])
def test_ungated_work_is_a_warning_unless_it_is_a_subagents(agent, warned):
    assert Predecessor(replace(WAITING, opened_by=agent), "c", Footing.UNGATED).deserves_a_look is warned


def test_a_rejected_mission_holds_up_another_branch_but_not_its_own_successor():
    rejected = [Predecessor(replace(WAITING, mission_id="old", phase=Phase.FAILED, branch="fix"), "c", Footing.FAILED)]
    assert (
        stacks.hindrance(stacks.without_taken_up(replace(WAITING, branch="other"), rejected)).evidence["after"] == "old"
    )
    assert stacks.without_taken_up(replace(WAITING, branch="fix"), rejected) == []
