"""Which stamps are the owner's, and how the passkeys change."""

import pytest
from msgspec.structs import replace
from webauthn import verify_registration_response
from webauthn.helpers import bytes_to_base64url

from remit.domain.chain import Head
from remit.domain.passkeys import decide
from remit.domain.passkeys.events import PasskeyAdded, PasskeyRemoved, PasskeysForgotten
from remit.domain.passkeys.keyring import MAX_SEEN_LAG, Keyring, Loss, evolve, passkey_subject
from remit.domain.refusals import Code
from remit.domain.stamps import Act, Signature, Stamp, StampOrigin, Verb, challenge
from tests.support.given import Given
from tests.support.hall import Passkey

AT = "2030-01-01T09:00:00.000Z"
SITE = "http://localhost:7364"
SEEN, ACT = Head(10, "ab"), Act(Verb.RATIFY, ("sb_1",))
UNSIGNED = Stamp(StampOrigin.UI, SEEN, ACT, "nonce")

_KEY = Passkey()
_MADE = verify_registration_response(
    credential=_KEY.make({"challenge": "AA"}, SITE),
    expected_challenge=b"\0",
    expected_rp_id="localhost",
    expected_origin=SITE,
)
ID, PUBLIC = map(bytes_to_base64url, (_MADE.credential_id, _MADE.credential_public_key))
ADDED = PasskeyAdded(UNSIGNED, ID, PUBLIC, at=AT)
SIGNATURE = Signature(**_KEY.sign({"challenge": bytes_to_base64url(challenge(ACT, SEEN, "nonce"))}, SITE))
SIGNED = replace(UNSIGNED, origin=StampOrigin.PASSKEY, signature=SIGNATURE)


def given(*events):
    return Given(lambda keyring, event: evolve(keyring, event, 11), *events, initial=Keyring())


def accepting(signature=None, act=ACT, lag=0, site=SITE):
    return lambda keyring: decide.accept(keyring, Head(10 + lag, "cd"), act, SEEN, "nonce", signature, site)


def adding(credential_id, stamp, landing=False, key=None, title=""):
    key = key or (PUBLIC if credential_id == ID else "other")
    return lambda keyring: decide.add(keyring, credential_id, key, title, stamp, landing, AT)


def removing(stamp, landing=False):
    return lambda keyring: decide.remove(keyring, passkey_subject(ID, PUBLIC), stamp, landing, AT)


def forgetting(landing=False):
    return lambda keyring: decide.forget_all(keyring, UNSIGNED, landing, AT)


def test_a_click_is_a_stamp_until_a_passkey_is_enrolled():
    assert accepting()(given().state) == UNSIGNED
    given(ADDED).when(accepting()).refuses(Code.PASSKEY_REQUIRED)
    assert accepting(SIGNATURE)(given(ADDED).state) == SIGNED


@pytest.mark.parametrize("other", [{"act": Act(Verb.RATIFY, ("sb_2",))}, {"site": "http://localhost:1"}])
def test_a_signature_holds_only_for_its_act_and_its_hall(other):
    given(ADDED).when(accepting(SIGNATURE, **other)).refuses(Code.PASSKEY_REQUIRED)


def test_forgetting_a_lost_passkey_needs_no_signature_and_claims_none():
    act = Act(Verb.FORGET_PASSKEYS, ("all",))
    assert accepting(SIGNATURE, act)(given(ADDED).state) == replace(UNSIGNED, act=act)


@pytest.mark.parametrize("lag", [-1, MAX_SEEN_LAG // 2])
def test_a_page_that_is_far_behind_or_ahead_of_the_log_stamps_nothing(lag):
    given().when(accepting(lag=lag)).refuses(Code.STALE_HEAD)


def test_an_accepted_stamp_has_as_many_events_again_to_be_used():
    stamp = accepting(lag=MAX_SEEN_LAG // 2 - 1)(given().state)
    decide.require_recent(Head(9 + MAX_SEEN_LAG, "cd"), stamp)
    given().when(lambda _: decide.require_recent(Head(10 + MAX_SEEN_LAG, "cd"), stamp)).refuses(Code.STALE_HEAD)


def test_the_first_passkey_needs_a_click_and_the_next_a_signature():
    given().when(adding(ID, UNSIGNED)).then(ADDED)
    given(ADDED).when(adding("second", UNSIGNED)).refuses(Code.PASSKEY_REQUIRED)
    given(ADDED).when(adding("second", SIGNED)).then(PasskeyAdded(SIGNED, "second", "other", at=AT))


def test_an_authenticator_is_enrolled_once():
    given(ADDED).when(adding(ID, SIGNED, key="other")).refuses(Code.INVALID_TRANSITION)
    given(ADDED).when(adding("second", SIGNED, key=PUBLIC)).refuses(Code.INVALID_TRANSITION)


def test_a_passkey_has_a_name_of_one_line():
    given().when(adding(ID, UNSIGNED, title=" Blue\n key ")).then(replace(ADDED, title="Blue key"))
    assert given(ADDED).state.passkeys[0].name == f"Passkey {ID[:6]}"


def test_the_last_passkey_goes_only_once_the_owner_knows_that_it_is_the_last():
    given(ADDED).when(removing(SIGNED)).refuses(Code.STALE_HEAD)
    [key] = given(ADDED).state.passkeys
    given(ADDED).when(lambda keyring: decide.remove(keyring, key.last_subject, SIGNED, False, AT)).leaves(passkeys=())


def test_a_choice_changes_the_challenge_and_cannot_pass_for_a_subject():
    acts = [ACT, replace(ACT, subjects=("sb_1", "place=a")), *(replace(ACT, choices=(("place", it),)) for it in "ab")]
    assert len({challenge(act, SEEN, "nonce") for act in acts}) == len(acts)


def test_only_a_passkey_removes_a_passkey():
    second = PasskeyAdded(SIGNED, "second", "other", at=AT)
    given(ADDED).when(removing(UNSIGNED)).refuses(Code.PASSKEY_REQUIRED)
    given(ADDED, second).when(removing(SIGNED)).then(PasskeyRemoved(SIGNED, ID, at=AT))
    given(ADDED, second).when(removing(SIGNED)).leaves(passkeys=given(second).state.passkeys, losses=())


def test_forgetting_every_passkey_stays_on_record():
    given(ADDED).when(forgetting()).then(PasskeysForgotten(UNSIGNED, at=AT))
    given(ADDED).when(forgetting()).leaves(passkeys=(), losses=(Loss(11, AT),))
    given().when(forgetting()).then()


@pytest.mark.parametrize("change", [adding("second", SIGNED, True), removing(SIGNED, True), forgetting(True)])
def test_no_passkey_changes_during_a_landing(change):
    given(ADDED).when(change).refuses(Code.TARGET_BUSY)
