"""A claim and its copy in the medulla are one statement, and have one standing."""

import pytest

from remit.domain.memory import decide, events
from remit.domain.memory.copies import parts_of
from remit.domain.memory.events import Feedback, Proof
from remit.domain.notes import ClaimState
from remit.domain.refusals import Code
from tests.unit.test_memory_rules import (
    COPY,
    MERGE,
    NOW,
    PROPOSED,
    STAMP,
    TOMORROW,
    TWO,
    authored,
    given,
    measured,
    promoted,
    ruled,
)

SHARED = (authored(), ruled(), promoted())
APPROVED = events.MergeApproved(MERGE, "shop", "editor", at=NOW)
either = pytest.mark.parametrize("named", ["a", COPY], ids=["the original", "the copy"])


def tried(claim_id, feedback, at=NOW):
    return events.ClaimTried(claim_id, "depot", feedback, "editor", at=at)


def states(*history, of=("a", COPY)):
    claims = given(*history).state
    return [claims[name].state for name in of]


@either
def test_whoever_marks_either_wrong_stops_both(named):
    assert states(*SHARED, ruled(named, False)) == states(*SHARED, tried(named, Feedback.WRONG)) == ["wrong"] * 2


@either
@pytest.mark.parametrize("fall", [ruled("a", False), ruled(COPY, False), measured("a", None)])
def test_the_owner_who_verifies_either_raises_both(named, fall):
    assert states(*SHARED, fall, ruled(named)) == ["verified"] * 2


@either
def test_either_stays_as_fresh_as_the_other(named):
    claims = given(*SHARED, tried(named, Feedback.HELPED, TOMORROW)).state
    assert claims["a"].confirmed_at == claims[COPY].confirmed_at == TOMORROW


def test_a_copy_that_was_taken_back_or_outdated_does_not_cross_again_by_itself():
    assert states(*SHARED, events.ClaimDemoted(COPY, "shop", None, at=NOW), ruled()) == ["verified", "demoted"]
    assert states(*SHARED, measured("a", None), measured("a", Proof.OBSERVED_AGAIN)) == ["verified", "outdated"]


def test_a_merge_falls_when_the_copy_of_its_part_is_marked_wrong():
    assert states(*TWO, ruled(), promoted(), PROPOSED, APPROVED, ruled(COPY, False), of=[MERGE]) == ["wrong"]


@pytest.mark.parametrize("named", [MERGE, promoted(MERGE).claim_id])
def test_no_merge_is_verified_while_a_part_of_it_is_wrong(named):
    def verifying(claims):
        return decide.rule(claims[named], True, (), STAMP, NOW, parts_of(claims, claims[named]))

    fallen = (*TWO, PROPOSED, APPROVED, ruled(MERGE), promoted(MERGE), ruled("b", False))
    given(*fallen).when(verifying).refuses(Code.INVALID_TRANSITION, claim_id="b", state=ClaimState.WRONG)
    given(*fallen, ruled("b")).when(verifying).then(ruled(named))


@pytest.mark.parametrize(
    "later",
    [
        [measured("a", Proof.HELPED_AND_LANDED)],
        [measured("a", None), events.ClaimRestated("a", "shop", "coder", (), at=NOW)],
        [events.ClaimMoved("a", "shop", unplaced=True, at=NOW), events.ClaimMoved("a", "shop", at=NOW)],
        [events.ClaimDemoted(COPY, "shop", None, at=NOW), promoted()],
        [PROPOSED, APPROVED],
    ],
)
def test_an_older_log_in_which_the_original_outlived_its_copy_folds_and_lets_no_refuted_word_ride(later):
    claims = given(*TWO, ruled(), promoted(), ruled(COPY, False), *later).state
    assert {claim.claim_id for claim in claims.starting("", 10) if claim.stands} == {"b", "c"}
