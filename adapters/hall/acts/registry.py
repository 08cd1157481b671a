"""Which function each verb runs."""

from collections.abc import Callable
from functools import partial

from remit.adapters.hall.acts import block_map, candidates, record, security, work
from remit.adapters.hall.acts.request import ActRequest
from remit.adapters.hall.jobs import Notice
from remit.domain.stamps import Verb

ACTS: dict[Verb, Callable[[ActRequest], Notice]] = {
    Verb.LAND: partial(candidates.enqueue, verb=Verb.LAND),
    Verb.STAMP: candidates.stamp,
    Verb.CLEAR_REFUSAL: candidates.clear_refusal,
    Verb.LAND_AND_PUSH: candidates.land_and_push,
    Verb.PUSH_AGAIN: candidates.push_again,
    Verb.OPEN_PULL_REQUEST: candidates.open_pull_request,
    Verb.GATE: work.gate,
    Verb.GATE_READY: work.gate_ready,
    Verb.GATE_AND_LAND: work.gate_and_land,
    Verb.COMMIT_EDITS: work.commit_edits,
    Verb.COMMIT_AND_LAND: work.commit_and_land,
    Verb.SEND_BACK: candidates.send_back,
    Verb.REJECT: candidates.reject,
    Verb.RATIFY: block_map.ratify,
    Verb.DECLINE: block_map.decline,
    Verb.ARM: block_map.arm,
    Verb.DISARM: block_map.disarm,
    Verb.SPAWN: work.spawn,
    Verb.START_PLAN: work.start_plan,
    Verb.STOP_PLAN: work.stop_plan,
    Verb.ANSWER: work.answer,
    Verb.STOP: work.stop,
    Verb.CHARTER: record.charter,
    Verb.DISMISS: record.dismiss,
    Verb.VERIFY_CLAIM: partial(record.rule_on_claim, holds=True),
    Verb.REFUTE_CLAIM: partial(record.rule_on_claim, holds=False),
    Verb.PROMOTE_CLAIM: record.promote_claim,
    Verb.LIFT_ISOLATION: block_map.lift_isolation,
    Verb.TIDY: candidates.tidy,
    Verb.ERASE: security.erase,
    Verb.ADD_PASSKEY: security.add_passkey,
    Verb.REMOVE_PASSKEY: security.remove_passkey,
    Verb.FORGET_PASSKEYS: security.forget_passkeys,
}
