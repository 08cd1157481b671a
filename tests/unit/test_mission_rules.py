import pytest
from msgspec.structs import replace

from remit.domain.missions import decide
from remit.domain.missions.decide import post
from remit.domain.missions.events import LetterPosted, MissionArchived, MissionOpened, Opener
from remit.domain.missions.letters import Capability, Draft, Letter, Phase
from remit.domain.missions.state import MAX_TITLE_BYTES, evolve
from tests.support.given import Given
from tests.support.missions import EARLIER, IDS, NOW, STAMP, candidate, mission_in, opened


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


def test_not_even_the_owner_lands_work_that_was_never_gated():
    mission_in("review").when(posting("landed", STAMP)).refuses(
        "invalid_transition", mission_id="msn_1", phase="review"
    )


def test_an_agent_cannot_land():
    mission_in("merge_wait").when(posting("landed")).refuses("human_gesture_required", phase="landed")


def test_a_smoke_test_does_not_replace_a_real_candidate():
    smoke = posting("merge_wait", candidate=candidate("c2"), synthetic=True)
    mission_in("merge_wait").when(smoke).refuses("invalid_transition", mission_id="msn_1", candidate="c1")
    mission_in("merge_wait", synthetic=True).when(smoke).leaves(candidate=candidate("c2"))


def test_real_work_may_be_gated_to_replace_a_candidate():
    mission_in("merge_wait").when(lambda mission: decide.check_replacement(mission, candidate("c2")) or []).then()


def test_a_commit_that_the_target_has_does_not_replace_real_work():
    empty = posting("merge_wait", candidate=candidate("c2", base="c2"))
    mission_in("merge_wait").when(empty).refuses("invalid_transition", candidate="c1")


@pytest.mark.parametrize("waiting", [candidate("c1", base="c1"), candidate("c2", base="c0")])
def test_a_commit_that_the_target_has_replaces_itself_or_another_empty_one(waiting):
    merged = candidate("c2", base="c2")
    mission_in("merge_wait", candidate=waiting).when(posting("merge_wait", candidate=merged)).leaves(candidate=merged)


# What a mission keeps of its letters

NAMED = {"title": "Round it", "block_id": "sb_a", "branch": "fix", "delegation_id": "dlg_1", "runner_id": "rnr_1"}


def test_a_mission_keeps_what_a_letter_does_not_name():
    named = {**NAMED, "capability": Capability.BUILD, "synthetic": True}
    mission_in("judging", author="coder", **named).when(posting("gate")).leaves(agent="coder", updated_at=NOW, **named)


def test_a_mission_takes_what_a_letter_names():
    mission_in("judging", author="coder").when(posting("gate", author="editor", **NAMED)).leaves(
        agent="editor", opened_by="coder", opened_at=EARLIER, **NAMED
    )


def test_a_mission_remembers_where_it_came_from():
    first = replace(opened("judging", Opener.RETRY), report_id="r1", retry_of="msn_0")
    Given(evolve, first).when(posting("gate")).leaves(origin="retry", report_id="r1", retry_of="msn_0")


def test_a_long_title_is_cut():
    assert len(mission_in("judging", title="x" * 1000).state.title.encode()) <= MAX_TITLE_BYTES


def test_a_letter_names_the_one_before_it_and_carries_its_stamp():
    mission = mission_in("merge_wait").state
    posted = post(mission, Draft(Phase.EXECUTING), NOW, stamp=STAMP)
    letter = Letter(Phase.EXECUTING, letter_id=posted.letter.letter_id, mission_seq=2, prev_letter_id="abc", at=NOW)
    assert posted == LetterPosted(*IDS, letter, STAMP, at=NOW)
    assert evolve(mission, posted).letter_id == letter.letter_id


def test_two_missions_that_open_alike_have_different_letters():
    one, other = (decide.open_mission(name, "brn_1", Opener.AGENT, Draft(Phase.JUDGING), NOW) for name in "ab")
    assert one.letter.letter_id != other.letter.letter_id


# Opening, and a branch's one mission


def opening(block_declared=False, **fields):
    draft = Draft(Phase.JUDGING, "coder", title="Round it", branch="fix", **fields)
    return lambda holder: decide.open_or_amend(holder, *IDS, draft, NOW, block_declared=block_declared)


@pytest.mark.parametrize("declared", [False, True])
def test_a_free_branch_gets_a_new_mission(declared):
    Given(evolve).when(opening(declared)).leaves(
        mission_id="msn_1",
        brain_id="brn_1",
        origin="agent",
        opened_at=NOW,
        branch="fix",
        mission_seq=1,
        block_declared=declared,
    )


def test_a_mission_cannot_open_with_no_candidate_in_merge_wait():
    waiting = Draft(Phase.MERGE_WAIT)
    Given(evolve).when(lambda _: decide.open_mission(*IDS, Opener.AGENT, waiting, NOW)).refuses(
        "invalid_phase", phase="merge_wait"
    )


def test_opening_again_on_a_branch_changes_nothing():
    mission_in("executing").when(opening(block_id="sb_guessed")).then()


def test_opening_gives_a_hooks_mission_its_title_and_block():
    mission_in("executing", origin=Opener.HOOK, title="fix").when(opening(block_id="sb_a")).leaves(
        title="Round it", phase="executing", block_id="sb_a", block_declared=False, updated_at=NOW
    )


def test_opening_again_declares_a_block_and_keeps_the_title():
    mission_in("gate", title="First", block_id="sb_a", block_declared=True).when(opening(True, block_id="sb_b")).leaves(
        title="First", phase="gate", block_id="sb_b"
    )
    mission_in("gate").when(opening(True, block_id="sb_b")).leaves(block_declared=True)


def test_a_packets_block_does_not_replace_a_declared_one():
    with_packet = opening(delegation_id="dlg_1", block_id="sb_b")
    mission_in("gate", block_id="sb_a", block_declared=True).when(with_packet).leaves(
        delegation_id="dlg_1", block_id="sb_a", block_declared=True
    )


def test_opening_leaves_a_waiting_mission_alone():
    mission_in("merge_wait", origin=Opener.HOOK).when(opening(True, block_id="sb_b")).then()


def claimed_by(mission_id):
    claim = decide.open_mission(mission_id, "brn_1", Opener.AGENT, Draft(Phase.JUDGING, "coder", branch="fix"), NOW)
    return lambda holder: decide.claim_branch(holder, claim)


def test_a_mission_keeps_its_own_branch():
    mission_in("executing").when(claimed_by("msn_1")).then()


@pytest.mark.parametrize(("phase", "origin"), [("executing", Opener.AGENT), ("merge_wait", Opener.HOOK)])
def test_a_branch_has_one_open_mission(phase, origin):
    mission_in(phase, origin=origin).when(claimed_by("msn_2")).refuses("branch_taken", mission_id="msn_1")


def test_a_hooks_mission_gives_way_to_a_declared_one():
    ended, archived = claimed_by("msn_2")(mission_in("executing", origin=Opener.HOOK).state)
    assert (ended.letter.reason, ended.letter.author, ended.letter.note) == (
        "cancelled",
        "coder",
        "Continued as msn_2.",
    )
    assert archived == MissionArchived(*IDS, "coder", at=NOW)


# Archiving


def archiving(mission):
    return decide.archive(mission, "coder", NOW)


def test_archiving_an_open_mission_cancels_it():
    mission_in("gate").when(archiving).leaves(phase="failed", reason="cancelled", archived=True, updated_at=NOW)


def test_an_ended_mission_is_archived_once():
    archived = MissionArchived(*IDS, "coder", at=NOW)
    mission_in("failed").when(archiving).then(archived)
    mission_in("failed", archived).when(archiving).then()


def test_archiving_cannot_silence_a_waiting_candidate():
    mission_in("merge_wait").when(archiving).refuses("invalid_transition")


# Posting by hand


def by_hand(phase, prev=None):
    return lambda mission: decide.post_by_hand(mission, decide.draft_by_hand(Phase(phase), "coder", None), prev, NOW)


@pytest.mark.parametrize("prev", [None, "ab", "abc"])
def test_a_letter_may_name_the_last_one_by_the_start_of_its_id(prev):
    mission_in("judging").when(by_hand("gate", prev)).leaves(phase="gate", agent="coder", reason=None, updated_at=NOW)


@pytest.mark.parametrize("prev", ["", "bc"])
def test_a_letter_that_follows_another_than_the_last_is_stale(prev):
    mission_in("judging").when(by_hand("gate", prev)).refuses("stale_head", head="abc", mission_seq=1, prev=prev)


def test_a_failure_posted_by_hand_is_the_agents():
    mission_in("gate").when(by_hand("failed")).leaves(reason="agent_failed")


def test_asking_to_land_is_refused_as_such_whatever_else_is_wrong():
    mission_in("failed").when(by_hand("landed", "stale")).refuses("human_gesture_required")


def test_an_ended_mission_does_not_ask_for_a_gate():
    mission_in("failed").when(by_hand("merge_wait")).refuses("invalid_transition")


def test_a_repeated_letter_is_recognised_by_its_words_and_its_place():
    draft = decide.draft_by_hand(Phase.GATE, "coder", "Nearly")
    letters = [opened("judging").letter, post(mission_in("judging").state, draft, NOW).letter]
    assert decide.posted_before(letters, draft, "ab") == letters[1]
    assert decide.posted_before(letters, draft, "zz") is None
    assert decide.posted_before(letters, decide.draft_by_hand(Phase.GATE, "coder", "Done"), "ab") is None


# Letters from other tools


def foreign(seq, prev=None, letter_id="def", **fields):
    return Letter(Phase.GATE, **fields, letter_id=letter_id, mission_seq=seq, prev_letter_id=prev, at=EARLIER)


def importing(letter, brain_id="brn_1"):
    return lambda mission: decide.import_letter(mission, {"abc"} if mission else (), "msn_1", brain_id, letter, NOW)


def test_another_tools_first_letter_opens_a_mission_and_keeps_its_id():
    first = MissionOpened(*IDS, Opener.LETTER, replace(foreign(1), at=NOW), block_declared=True, at=NOW)
    Given(evolve).when(importing(foreign(1))).then(first)


@pytest.mark.parametrize("letter", [foreign(2), foreign(1, "abc")])
def test_another_tools_letters_come_in_order(letter):
    Given(evolve).when(importing(letter)).refuses("stale_head", head=None, mission_seq=0)


@pytest.mark.parametrize("block_id", [None, "sb_a"])
def test_another_tools_letter_goes_on_from_the_last_one(block_id):
    stored = replace(foreign(2, "abc", block_id=block_id), at=NOW)
    mission_in("judging").when(importing(foreign(2, "ab", block_id=block_id))).then(
        LetterPosted(*IDS, stored, block_declared=block_id is not None, at=NOW)
    )


@pytest.mark.parametrize("letter", [foreign(3, "abc"), foreign(2, "zzz"), foreign(2)])
def test_another_tools_letter_that_skips_or_forks_is_stale(letter):
    mission_in("judging").when(importing(letter)).refuses("stale_head")


def test_the_same_letter_again_appends_nothing():
    mission_in("judging").when(importing(foreign(1, letter_id="abc"))).then()


def test_a_letter_cannot_reach_another_brains_mission():
    mission_in("judging").when(importing(foreign(1, letter_id="abc"), "brn_2")).refuses("brain_mismatch")
