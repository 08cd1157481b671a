import pytest
from msgspec.structs import replace

from remit.domain.brains.state import Brain
from remit.domain.chain import EMPTY
from remit.domain.instants import DAY, plus
from remit.domain.memory import decide, events, holdout, merges, mission_end, promotion
from remit.domain.memory.decide import Statement
from remit.domain.memory.events import Feedback, Pin, Proof, Subject
from remit.domain.memory.mission_record import MissionRecord
from remit.domain.memory.state import claim_id_of, statement_of
from remit.domain.missions.events import LetterPosted, Opener
from remit.domain.missions.letters import Candidate, Letter, Phase, Reason
from remit.domain.missions.state import Mission
from remit.domain.notes import ClaimKind, ClaimOrigin, ClaimState
from remit.domain.refusals import Code
from remit.domain.stamps import Stamp, StampOrigin
from remit.projections.claims import Claims
from tests.support.given import Given

NOW = "2026-03-01T09:00:00.000Z"
TOMORROW = plus(NOW, DAY)
STAMP = Stamp(StampOrigin.UI, EMPTY)
SHOP = Brain("shop", "Shop", None, None, ())
TEXT = "Prices are in cents."
PIN = Pin("shop", "prices.py", "1")
COPY = promotion.copy_id_of("a")
TIMEOUT_LESSON = claim_id_of("shop", "timeout", "rnr", "")


def given(*history):
    def apply(claims, event):
        claims.apply(event, 0)
        return claims

    return Given(apply, *history, initial=Claims())


def authored(claim_id="a", text=TEXT, confidence=0.5, brain_id="shop", evidence=()):
    return events.ClaimAuthored(
        claim_id, brain_id, text, ClaimKind.CODE, "coder", confidence, evidence, Subject(), None, at=NOW
    )


def ruled(claim_id="a", holds=True, at=NOW):
    return events.ClaimRuled(claim_id, "shop", holds, (), STAMP, at=at)


def promoted(claim_id="a", supersedes=(), at=NOW):
    origin = ClaimOrigin("Shop", "shop", claim_id, "editor", at, "useful")
    return events.ClaimPromoted(promotion.copy_id_of(claim_id), "shop", origin, supersedes, at=at)


def saying(text=TEXT, at=NOW, **more):
    return lambda claims: decide.author(claims, "shop", Statement(text, "editor", **more), at)[1]


def promoting(claim_id="a", at=NOW, **states):
    def decision(claims):
        alike = (claims[claim_id], *claims.stating("medulla", TEXT))
        today = {claim: states.get(claim.claim_id, claim.state) for claim in alike}
        return promotion.promote(claims[claim_id], today, SHOP, "editor", "useful", at)

    return decision


def merging(*names):
    def decision(claims):
        children = [claims[name] for name in names]
        return merges.propose(claims.get(merges.merge_id_of(children, "shop")), children, "shop", "coder", NOW)

    return decision


MERGE = claim_id_of("shop", "merge", "a", "b")
TWO = (authored(), authored("b", "prices are in cents. Round once"), authored("c", "Tax comes last."))
PROPOSED = events.MergeProposed(MERGE, "shop", ("a", "b"), "Prices are in cents. Round once", "coder", at=NOW)


def test_a_new_statement_becomes_a_claim_with_its_secrets_masked_and_its_first_paths():
    paths, text = tuple(map(str, range(21))), "Log in with [masked]"
    said = {"kind": ClaimKind.PROCESS, "subject": Subject(paths), "source": "msn", "evidence": (PIN,), "confidence": 1}
    content = (text, ClaimKind.PROCESS, "editor", 1, (PIN,), Subject(paths[:20]), "msn")
    given().when(saying(f" Log in with ghp_{'a1' * 18} ", **said)).then(
        events.ClaimAuthored(claim_id_of("shop", statement_of(text)), "shop", *content, at=NOW)
    )


@pytest.mark.parametrize("said", [{"text": " "}, {"confidence": -0.1}, {"confidence": 1.1}])
def test_an_empty_claim_or_an_impossible_confidence_is_refused(said):
    given().when(saying(**said)).refuses(Code.INVALID_INPUT)


def test_saying_a_claim_again_renews_it_once_a_day_or_with_new_evidence():
    other, changed = Pin("shop", "cart.py", "1"), replace(PIN, digest="2")
    known = given(authored(evidence=(PIN, other)))
    known.when(saying("prices are in CENTS", confidence=0)).then()
    known.when(saying(at=TOMORROW)).then(events.ClaimRestated("a", "shop", "editor", (PIN, other), at=TOMORROW))
    known.when(saying(evidence=(changed,))).then(events.ClaimRestated("a", "shop", "editor", (other, changed), at=NOW))


@pytest.mark.parametrize("holds", [True, False])
def test_saying_a_claim_again_neither_refreshes_a_proof_nor_clears_a_refutation(holds):
    given(authored(), ruled(holds=holds)).when(saying(at=TOMORROW)).then()


def test_feedback_is_recorded_until_a_claim_is_marked_wrong():
    def helped(claims):
        return decide.give_feedback(claims["a"], "depot", Feedback.HELPED, "editor", NOW)

    given(authored()).when(helped).then(events.ClaimTried("a", "depot", Feedback.HELPED, "editor", at=NOW))
    given(authored(), ruled(holds=False)).when(helped).then()


def test_the_owner_rules_on_a_claim_but_not_on_a_merge_that_waits():
    given(authored()).when(lambda claims: decide.rule(claims["a"], True, (), STAMP, NOW)).then(ruled())
    waiting = given(*TWO, PROPOSED).when(lambda claims: decide.rule(claims[MERGE], True, (), STAMP, NOW))
    waiting.refuses(Code.INVALID_TRANSITION, state=ClaimState.PROPOSED)


def test_a_claim_is_counted_once_in_each_brain_that_it_reaches():
    served = given(*TWO, events.ClaimServed("a", "depot", None, at=NOW), events.ClaimServed("b", "shop", None, at=NOW))
    served.when(lambda claims: decide.serve(claims, ["a", "b"], "depot", "editor", NOW)).then(
        events.ClaimServed("b", "depot", "editor", at=NOW)
    )


def test_a_mission_enters_the_holdout_once():
    [entered] = holdout.enter([], "msn", "shop", True, NOW)
    assert entered == events.TrialEntered("msn", "shop", True, at=NOW)
    assert not holdout.enter([entered], "msn", "shop", False, NOW)


def test_only_a_claim_that_is_verified_today_is_promoted():
    given(authored(), ruled()).when(promoting()).then(promoted())
    given(authored()).when(promoting()).refuses(Code.NOT_VERIFIED, claim_id="a", state=ClaimState.AUTHORED)
    given(authored(), ruled()).when(promoting(a=ClaimState.STALE)).refuses(Code.NOT_VERIFIED, state=ClaimState.STALE)


def test_a_copy_is_made_again_only_once_it_has_fallen_behind_its_original():
    shared = (authored(), ruled(), promoted())
    given(*shared).when(promoting()).then()
    given(*shared, ruled(at=TOMORROW)).when(promoting(at=TOMORROW)).then()
    given(*shared, measured("a", None), measured("a", Proof.OBSERVED_AGAIN)).when(promoting()).then(promoted())
    given(*shared).when(promoting(COPY)).refuses(Code.INVALID_INPUT, claim_id=COPY)
    given(*shared, ruled(COPY, False)).when(promoting()).refuses(Code.NOT_VERIFIED, claim_id="a", state="wrong")


def test_a_promotion_replaces_a_copy_as_strong_and_never_a_stronger_one():
    def rival(confidence):
        return given(
            authored(), ruled(), authored("b", confidence=confidence, brain_id="depot"), ruled("b"), promoted("b")
        )

    theirs = promotion.copy_id_of("b")
    rival(0.5).when(promoting()).then(promoted(supersedes=(theirs,)))
    rival(0.9).when(promoting()).refuses(Code.WOULD_DOWNGRADE, claim_id=theirs, confidence=0.9, proof=Proof.OWNER)


def test_nothing_leaves_an_isolated_brain_and_no_brain_changes_another_ones_claim():
    known = given(authored())
    known.when(lambda _: promotion.require_open(replace(SHOP, isolated=True))).refuses(
        Code.ISOLATED_BRAIN, brain="Shop"
    )
    known.when(lambda c: promotion.require_own(c["a"], "depot", SHOP)).refuses(Code.BRAIN_MISMATCH, claim_id="a")


def test_a_copy_is_taken_back_once():
    def demoting(claims):
        return promotion.demote(claims["a"], claims.get(COPY), "shop", "editor", NOW)

    shared, demoted = (authored(), ruled(), promoted()), events.ClaimDemoted(COPY, "shop", "editor", at=NOW)
    given(*shared).when(demoting).then(demoted)
    given(*shared, demoted).when(demoting).then()
    given(authored()).when(demoting).refuses(Code.INVALID_INPUT)


def test_a_merge_says_each_sentence_once_and_is_proposed_once():
    given(*TWO).when(merging("a", "b")).then(PROPOSED)
    given(*TWO, PROPOSED).when(merging("b", "a")).then()
    assert merging("b", "c")(given(*TWO).state)[0].text == "prices are in cents. Round once\nTax comes last."


def test_a_merge_takes_two_claims_that_stand():
    given(*TWO).when(merging("a")).refuses(Code.INVALID_INPUT)
    given(*TWO, ruled("b", False)).when(merging("a", "b")).refuses(Code.INVALID_INPUT, claim_id="b", state="wrong")


def test_a_merge_is_approved_by_a_named_agent_other_than_its_proposer():
    def approving(by, claim_id=MERGE):
        return given(*TWO, PROPOSED).when(lambda claims: merges.approve(claims[claim_id], "shop", by, NOW))

    approving("editor").then(events.MergeApproved(MERGE, "shop", "editor", at=NOW))
    approving("CODER").refuses(Code.GRADER_IS_AUTHOR, claim_id=MERGE, author="coder")
    approving(None).refuses(Code.GRADER_IS_AUTHOR)
    approving("editor", "a").refuses(Code.INVALID_TRANSITION, state=ClaimState.AUTHORED)


def ending(phase, worker="editor", helpful=(), **facts):
    """What a mission's end decides about claims. Its distillate always comes last."""
    mission = Mission("msn", "shop", Opener.AGENT, NOW, NOW, worker, False, None, None, phase=phase, **facts)
    letter = Letter(phase, worker, letter_id="1", mission_seq=1, prev_letter_id=None, at=NOW)
    record = MissionRecord(mission, (LetterPosted("msn", "shop", letter, at=NOW),), None, None)

    def decision(claims):
        *decided, last = mission_end.distil(claims, record, [(worker, claims[name]) for name in helpful], [], NOW)
        taught = [lesson.claim_id for lesson in last.distillate.lessons]
        assert taught == [TIMEOUT_LESSON] * (mission.reason is Reason.TIMEOUT)
        assert last == events.Distilled("msn", "shop", record.distillate(last.distillate.lessons), (worker,), at=NOW)
        return decided

    return decision


def timed_out(worker):
    return ending(Phase.FAILED, worker, reason=Reason.TIMEOUT, runner_id="rnr")


def measured(claim_id, proof):
    return events.ClaimMeasured(claim_id, "shop", "msn", "editor", proof, at=NOW)


def test_a_claim_that_helped_is_verified_only_by_another_agents_landed_mission():
    known = given(authored())
    known.when(ending(Phase.LANDED, helpful="a")).then(measured("a", Proof.HELPED_AND_LANDED))
    known.when(ending(Phase.LANDED, "CODER", helpful="a")).then()
    known.when(ending(Phase.FAILED, helpful="a")).then()


def test_a_mission_that_timed_out_leaves_a_lesson():
    text = "The runner editor needs longer than its timeout on this brain: it was stopped during the work."
    content = (text, ClaimKind.PROCESS, "editor", 0.5, (), Subject(runner_id="rnr"), "msn")
    given().when(timed_out("editor")).then(events.ClaimAuthored(TIMEOUT_LESSON, "shop", *content, at=NOW))


def test_a_lesson_is_proved_by_another_agent_renewed_by_its_author_and_left_wrong_for_the_owner():
    lesson = authored(TIMEOUT_LESSON)
    given(lesson).when(timed_out("editor")).then(measured(TIMEOUT_LESSON, Proof.OBSERVED_AGAIN))
    given(lesson).when(timed_out("coder")).then(events.ClaimRestated(TIMEOUT_LESSON, "shop", "coder", (), at=NOW))
    given(lesson, ruled(TIMEOUT_LESSON)).when(timed_out("coder")).then()
    given(lesson, ruled(TIMEOUT_LESSON, False)).when(timed_out("editor")).then()


def test_a_runner_that_finishes_in_time_outdates_the_lesson_of_its_timeout():
    candidate = Candidate("c", "t", "b", None, "h", "/", (), (), "make", 0, "0", NOW, NOW, False)
    in_time = ending(Phase.LANDED, runner_id="rnr", candidate=candidate)
    given(authored(TIMEOUT_LESSON)).when(in_time).then(measured(TIMEOUT_LESSON, None))
    given(authored(TIMEOUT_LESSON), ruled(TIMEOUT_LESSON, False)).when(in_time).then()


def test_a_mission_cannot_prove_the_claim_that_it_left_itself():
    given(replace(authored(), source="msn")).when(ending(Phase.LANDED, helpful="a")).then()
    own = given(replace(authored(TIMEOUT_LESSON), source="msn")).when(timed_out("editor"))
    own.then(events.ClaimRestated(TIMEOUT_LESSON, "shop", "editor", (), at=NOW))


def test_a_mission_settles_every_claim_that_it_bears_on():
    decision = ending(Phase.LANDED, helpful="ab", reason=Reason.TIMEOUT, runner_id="rnr")
    helped = [measured(name, Proof.HELPED_AND_LANDED) for name in "ab"]
    given(*TWO, authored(TIMEOUT_LESSON)).when(decision).then(*helped, measured(TIMEOUT_LESSON, Proof.OBSERVED_AGAIN))


def test_a_copy_keeps_the_proof_and_leaves_the_paths_block_and_mission_behind():
    original = replace(authored(), subject=Subject(("prices.py",), "sb", "rnr"), source="msn")
    copy = given(original, ruled(), promoted()).state[COPY]
    assert (copy.proof, copy.subject, copy.source) == (Proof.OWNER, Subject(runner_id="rnr"), None)
    assert (copy.origins, copy.children, copy.derived) == ((promoted().origin,), (), ())


def test_a_merge_is_no_surer_or_fresher_than_its_weakest_child():
    surer = replace(
        authored("b", "Round once", 0.9), subject=Subject(("x.py",), "sb", "rnr"), author="editor", at=TOMORROW
    )
    merge = given(authored(), surer, replace(PROPOSED, at=TOMORROW)).state[MERGE]
    assert (merge.confidence, merge.confirmed_at, merge.created_at) == (0.5, NOW, TOMORROW)
    assert (merge.shelf, merge.kind, merge.subject) == ("shop", ClaimKind.CODE, surer.subject)
    assert (merge.children, merge.voices, merge.origins) == (("a", "b"), ("coder", "editor"), ())


def test_a_merge_of_copies_stays_in_the_medulla_with_every_origin():
    copies = (COPY, promotion.copy_id_of("b"))
    merge = given(*TWO, promoted(), promoted("b"), replace(PROPOSED, children=copies)).state[MERGE]
    assert (merge.shelf, merge.origins) == ("medulla", (promoted().origin, promoted("b").origin))


def test_an_agents_marks_count_from_an_hour_before_its_mission_unless_its_last_one_ended_since():
    record = MissionRecord(Mission("msn", "shop", Opener.AGENT, NOW, NOW, None, False, None, None), (), None, None)
    since = [mission_end.working_since(record, ended) for ended in (None, plus(NOW, -DAY), plus(NOW, -60), TOMORROW)]
    assert since == [plus(NOW, -3600), plus(NOW, -3600), plus(NOW, -60), NOW]
