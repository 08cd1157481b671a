import pytest

from remit.domain.chain import EMPTY
from remit.domain.missions.decide import post
from remit.domain.missions.events import MissionOpened, Opener
from remit.domain.missions.letters import Candidate, Draft, Letter, Phase
from remit.domain.missions.state import evolve
from remit.domain.stamps import Stamp, StampOrigin
from tests.support.given import Given

NOW = "2026-01-01T00:00:00.000Z"
STAMP = Stamp(StampOrigin.UI, EMPTY)


def candidate(commit="c1", exit_status=0):
    return Candidate(commit, "t", None, "fix", "host", "/x", (), (), "true", exit_status, "h", NOW, NOW, False)


def mission_in(phase, synthetic=False):
    waiting = candidate() if phase == Phase.MERGE_WAIT else None
    letter = Letter(
        Phase(phase), candidate=waiting, synthetic=synthetic, letter_id="a", mission_seq=1, prev_letter_id=None, at=NOW
    )
    return Given(evolve, MissionOpened("msn_1", "brn_1", Opener.AGENT, letter, at=NOW))


def posting(phase, stamp=None, **fields):
    return lambda mission: post(mission, Draft(Phase(phase), **fields), NOW, stamp=stamp)


@pytest.mark.parametrize(
    ("before", "after"),
    [("judging", "review"), ("gate", "gate"), ("review", "executing"), ("judging", "failed"), ("gate", "executing")],
)
def test_steps_may_be_skipped_and_work_may_go_back_to_executing(before, after):
    mission_in(before).when(posting(after)).leaves(phase=after, mission_seq=2)


@pytest.mark.parametrize(("before", "after"), [("executing", "judging"), ("review", "gate")])
def test_work_goes_back_to_no_other_phase(before, after):
    mission_in(before).when(posting(after)).refuses("invalid_transition")


@pytest.mark.parametrize("before", ["landed", "failed"])
@pytest.mark.parametrize("stamp", [None, STAMP])
def test_the_last_two_phases_are_final_even_for_the_owner(before, stamp):
    mission_in(before).when(posting("executing", stamp)).refuses("invalid_transition")


@pytest.mark.parametrize("after", ["judging", "executing", "gate", "review", "failed"])
def test_an_agent_cannot_move_a_mission_out_of_merge_wait(after):
    mission_in("merge_wait").when(posting(after)).refuses("invalid_transition")


def test_an_agent_replaces_a_waiting_candidate():
    mission_in("merge_wait").when(posting("merge_wait", candidate=candidate("c2"))).leaves(candidate=candidate("c2"))


@pytest.mark.parametrize("offered", [None, candidate(exit_status=1)])
def test_merge_wait_needs_a_green_gate(offered):
    mission_in("gate").when(posting("merge_wait", candidate=offered)).refuses("invalid_phase")


def test_a_mission_that_is_sent_back_has_no_candidate():
    mission_in("merge_wait").when(posting("executing", STAMP)).leaves(phase="executing", candidate=None)


def test_the_owner_lands_a_waiting_candidate():
    mission_in("merge_wait").when(posting("landed", STAMP)).leaves(phase="landed", candidate=candidate())


def test_a_synthetic_mission_never_lands():
    mission_in("merge_wait", synthetic=True).when(posting("landed", STAMP)).refuses("invalid_transition")
