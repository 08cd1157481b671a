from typing import NamedTuple

import pytest
from msgspec.structs import replace
from webauthn import verify_registration_response
from webauthn.helpers import bytes_to_base64url

from remit.domain.gates import Gate
from remit.domain.instants import plus
from remit.domain.landing import decide
from remit.domain.landing import state as landings
from remit.domain.landing.events import (
    LandingEvent,
    LandingGated,
    LandingRefused,
    LandingStamped,
    LandingVoided,
    Receipt,
    ReceiptImported,
    Way,
)
from remit.domain.landing.review import Merge
from remit.domain.missions import state as missions
from remit.domain.passkeys.keyring import Keyring, Passkey
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Act, Signature, Stamp, StampOrigin, Verb, challenge
from tests.support import authenticator
from tests.support.given import Given
from tests.support.missions import EARLIER, IDS, NOW, STAMP, block, candidate, gate_run, opened

API = block("api")
SHOWN = decide.subject_of(missions.evolve(None, opened("merge_wait")))


class State(NamedTuple):
    mission: missions.Mission
    landing: landings.Landing

    phase = property(lambda self: self.mission.phase)


def evolve(state, event):
    if isinstance(event, LandingEvent):
        return state._replace(landing=landings.evolve(state.landing, event))
    return state._replace(mission=missions.evolve(state.mission, event))


def given(*later, phase="merge_wait", **fields):
    return Given(evolve, opened(phase, **fields), *later, initial=State(None, landings.Landing()))


def receipt(way=Way.MERGED):
    return Receipt("c1", way, "main", "t", "true", "h", ())


def imported(way=Way.MERGED):
    return ReceiptImported(*IDS, receipt(way), STAMP, at=NOW)


STAMPED = LandingStamped(*IDS, receipt(), "host", "tip", STAMP, at=NOW)


# Sending back and rejecting


def declining(draft, subject=SHOWN):
    return lambda state: decide.decline(*state, subject, draft, STAMP, NOW)


@pytest.mark.parametrize(("typed", "note"), [(" Add a test\n", "Add a test"), (" ", None)])
def test_the_owner_sends_a_candidate_back_with_a_note(typed, note):
    posted = declining(decide.sent_back(typed))(given().state)
    assert (posted.letter.phase, posted.letter.note, posted.letter.seat) == ("executing", note, "oracle")
    assert (posted.stamp, posted.at) == (STAMP, NOW)


def test_a_rejected_mission_fails_and_keeps_its_candidate():
    mission = missions.evolve(given().state.mission, declining(decide.rejected(""))(given().state))
    assert (mission.phase, mission.reason, mission.candidate) == ("failed", "rejected", candidate())


@pytest.mark.parametrize("newer", [candidate("c2"), candidate(output_hash="other")])
def test_the_owner_acts_only_on_the_commit_and_the_evidence_that_the_page_showed(newer):
    given(candidate=newer).when(declining(decide.rejected(""))).refuses(
        "stale_head", mission_id="msn_1", commit=newer.commit
    )


def test_a_candidate_that_has_landed_meanwhile_is_not_turned_down():
    given(*importing(given().state)).when(declining(decide.rejected(""))).refuses("stale_head", mission_id="msn_1")


def test_a_candidate_that_is_being_landed_is_not_turned_down_until_that_is_voided():
    gated = LandingGated(*IDS, "c1", gate_run("green"), at=NOW)
    given(STAMPED, gated).when(declining(decide.rejected(""))).refuses("target_busy")
    given(STAMPED, LandingVoided(*IDS, Code.TARGET_DIRTY, at=NOW)).when(declining(decide.rejected(""))).leaves(
        phase="failed"
    )


# What may be stamped


def stamping(*blocks):
    return lambda state: decide.stampable(state.mission, decide.subject_of(state.mission), blocks, NOW, STAMP)


def test_a_candidate_is_stamped_while_its_own_blocks_are_as_they_were():
    waiting = candidate(block_versions=(API.version,), started_at=NOW, finished_at=plus(NOW, decide.CLOCK_SKEW_S))
    assert stamping(API, block("web", boundary_version=2))(given(candidate=waiting).state) == waiting


@pytest.mark.parametrize("change", ["boundary_version", "contract_version"])
def test_a_block_that_changed_since_the_gate_makes_the_candidate_stale(change):
    waiting = candidate(block_versions=(API.version,))
    given(candidate=waiting).when(stamping(block("api", **{change: 2}))).refuses("stale_scope", blocks=["api"])


@pytest.mark.parametrize("flaw", [{"command": " "}, {"output_hash": ""}, {"exit_status": 1}])
def test_a_gate_with_no_command_hash_or_green_status_is_no_evidence(flaw):
    given(candidate=candidate(**flaw)).when(stamping()).refuses("incomplete_evidence")


@pytest.mark.parametrize(("start", "end"), [(NOW, EARLIER), (NOW, plus(NOW, decide.CLOCK_SKEW_S + 1))])
def test_a_gate_that_ended_before_it_began_or_in_the_future_is_no_evidence(start, end):
    times = {"started_at": start, "finished_at": end}
    given(candidate=candidate(**times)).when(stamping()).refuses("incomplete_evidence", **times)


def test_a_gate_may_take_no_time():
    assert decide.obstacle(candidate(started_at=NOW, finished_at=NOW), [], NOW) is None


def test_a_smoke_test_is_never_stamped():
    given(synthetic=True).when(stamping()).refuses("invalid_transition")


@pytest.mark.parametrize(
    ("stamped", "freshness"),
    [(None, "none"), (API.version, "fresh"), (block("api", boundary_version=2).version, "stale")],
)
def test_a_receipt_is_fresh_until_its_block_changes(stamped, freshness):
    assert decide.freshness(API, stamped) == freshness


# Which way


@pytest.mark.parametrize(
    ("preview", "merge", "squash", "way"),
    [
        (Merge("t"), True, False, "merged"),
        (Merge("t"), True, True, "squashed"),
        (Merge(None, arrived=True), True, False, "arrived"),
        (Merge(None, arrived=True), False, False, "arrived"),
        (Merge(None, ("a.py",)), False, False, "left"),
        (None, False, True, "left"),
    ],
)
def test_work_is_merged_only_if_the_owner_asks_and_the_target_lacks_it(preview, merge, squash, way):
    assert decide.way_of(preview, "main", merge=merge, squash=squash) == way


def test_work_does_not_land_on_a_missing_target():
    given().when(lambda _: decide.way_of(None, "main", merge=True, squash=False)).refuses("unknown_target")


# When the gate runs again


@pytest.mark.parametrize(
    ("reported", "tree", "gate", "enough"),
    [
        (False, "t", Gate("true"), True),
        (False, "t", None, True),
        (True, "t", Gate("true"), False),
        (False, "merged", Gate("true"), False),
        (False, "t", Gate("make test"), False),
    ],
)
def test_the_gate_runs_again_unless_remit_ran_todays_gate_on_this_tree(reported, tree, gate, enough):
    assert decide.proves(candidate(reported=reported), tree, gate, known_green=True) is enough


def test_the_gate_runs_again_where_the_candidates_run_had_another_set_up_or_environment():
    assert not decide.proves(candidate(), "t", Gate("true"), known_green=False)


# From the stamp to the receipt


def importing(state):
    return decide.import_receipt(state.mission, receipt(), STAMP, NOW)


def test_the_receipt_finishes_the_landing_with_the_owners_letter():
    given(STAMPED).when(importing).leaves(phase="landed", landing=landings.Landing(imported=imported()))
    _, posted = importing(given(STAMPED).state)
    assert (posted.letter.seat, posted.stamp, posted.at) == ("oracle", STAMP, NOW)


def test_a_candidate_that_came_while_git_worked_waits_on():
    given(STAMPED, candidate=candidate("c2")).when(importing).then(imported())


@pytest.mark.parametrize(("way", "merge"), [(Way.MERGED, True), (Way.MERGED, False), (Way.LEFT, False)])
def test_a_second_click_gives_the_same_receipt(way, merge):
    assert decide.earlier_receipt(given(imported(way)).state.landing, SHOWN, merge=merge) == receipt(way)


def test_a_second_click_does_not_pass_a_stamp_off_as_a_merge():
    given(imported(Way.LEFT)).when(lambda state: decide.earlier_receipt(state.landing, SHOWN, merge=True)).refuses(
        "stale_head"
    )


def test_a_receipt_answers_only_for_its_own_commit():
    assert decide.earlier_receipt(given(imported()).state.landing, "msn_1:c10:digest", merge=True) is None
    assert decide.earlier_receipt(given(STAMPED).state.landing, SHOWN, merge=True) is None


# A landing that could not finish


@pytest.mark.parametrize(("crashed", "evidence"), [(False, {}), (False, {"lock": "index.lock"}), (True, {})])
def test_only_a_lock_that_its_crash_left_makes_a_stamp_wait(crashed, evidence):
    assert not decide.must_wait(Refusal(Code.TARGET_BUSY, "", "", **evidence), crashed=crashed)
    assert decide.must_wait(Refusal(Code.TARGET_BUSY, "", "", lock="index.lock"), crashed=True)


def test_a_void_stamp_says_why_on_its_missions_card():
    refusal = Refusal(Code.TARGET_BUSY, "It moved.", "Again.")
    given(STAMPED).when(lambda state: decide.void(STAMPED, state.mission, refusal, NOW)).then(
        LandingVoided(*IDS, Code.TARGET_BUSY, at=NOW),
        LandingRefused(*IDS, "c1", Verb.LAND, Code.TARGET_BUSY, "It moved.", "Again.", at=NOW),
    )


def test_an_unsigned_stamp_is_recovered_only_while_no_passkey_is_enrolled():
    assert decide.forgery_in([STAMPED], Keyring()) is None
    assert decide.forgery_in([STAMPED], Keyring((Passkey("id", "key", EARLIER),))).code == "passkey_required"


def test_part_of_a_batch_is_not_recovered_since_its_trees_hold_the_rest():
    first = replace(STAMPED, receipt=replace(receipt(), together=("msn_1", "msn_2")))
    assert decide.forgery_in([first, replace(first, mission_id="msn_2")], Keyring()) is None
    assert decide.forgery_in([first], Keyring()).code == "passkey_required"


@pytest.mark.parametrize(("signed_for", "voided"), [(SHOWN, False), ("msn_1:c2:digest", True)])
def test_a_signed_stamp_is_recovered_only_for_the_commit_that_was_signed(signed_for, voided):
    device, site, act = authenticator.Passkey(), "http://localhost:1", Act(Verb.LAND, (signed_for,))
    options = {"challenge": bytes_to_base64url(challenge(act, STAMP.seen, "nonce"))}
    made = verify_registration_response(
        credential=device.make(options, site),
        expected_challenge=challenge(act, STAMP.seen, "nonce"),
        expected_rp_id="localhost",
        expected_origin=site,
    )
    enrolled = Passkey(bytes_to_base64url(made.credential_id), bytes_to_base64url(made.credential_public_key), EARLIER)
    stamp = Stamp(StampOrigin.PASSKEY, STAMP.seen, act, "nonce", Signature(**device.sign(options, site)))
    assert bool(decide.forgery_in([replace(STAMPED, stamp=stamp)], Keyring((enrolled,)))) is voided
