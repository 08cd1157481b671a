"""What a signature must have covered, for each event that only the owner can cause."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from remit.domain.blocks.state import block_subject
from remit.domain.events import Event
from remit.domain.missions.letters import Phase
from remit.domain.passkeys.keyring import passkey_subject
from remit.domain.stamp_choices import follows_choices
from remit.domain.stamps import Act, Verb, digest

if TYPE_CHECKING:
    from remit.domain.runners.events import Arming

Wanted = tuple[tuple[Verb, ...], str]
"""The verbs that can cause an event, and its subject or the start of it."""

_LANDS = (Verb.LAND, Verb.LAND_AND_PUSH, Verb.GATE_AND_LAND)
_LETTERS = {Phase.LANDED: (*_LANDS, Verb.STAMP), Phase.EXECUTING: (Verb.SEND_BACK,), Phase.FAILED: (Verb.REJECT,)}


def arming_subject(arming: "Arming") -> str:
    return f"{arming.brain_id}:{arming.runner_id}:{digest(arming)}"


def _landing(event: Any) -> Wanted:
    verbs = _LANDS if event.receipt.way.moves_target else (*_LANDS, Verb.STAMP)
    return verbs, f"{event.mission_id}:{event.receipt.commit}"


def _queued(event: Any) -> Wanted:
    if event.order.role == "gate":
        return (Verb.GATE_READY, Verb.GATE_AND_LAND), f"{event.mission_id}:{event.order.commit}"
    return (Verb.SPAWN,), f"{event.mission_id}:{event.order.runner_id}"


_WANTED: dict[str, Callable[[Any], Wanted]] = {
    "attempt.answered": lambda e: ((Verb.ANSWER,), f"{e.mission_id}:{e.attempt_id}"),
    "attempt.stopped": lambda e: ((Verb.STOP,), f"{e.mission_id}:{e.attempt_id}"),
    "attempt.queued": _queued,
    "block.declined": lambda e: ((Verb.DECLINE,), block_subject(e.block_id, e.shape)),
    "block.ratified": lambda e: ((Verb.RATIFY,), block_subject(e.block_id, e.shape)),
    "brain.isolation_lifted": lambda e: ((Verb.LIFT_ISOLATION,), e.brain_id),
    "claim.ruled": lambda e: ((Verb.VERIFY_CLAIM if e.holds else Verb.REFUTE_CLAIM,), e.claim_id),
    "landing.queued": lambda e: ((e.verb,), f"{e.mission_id}:{e.commit}"),
    "landing.refusal_cleared": lambda e: ((Verb.CLEAR_REFUSAL,), e.mission_id),
    "landing.receipt_imported": _landing,
    "landing.stamped": _landing,
    "log.erased": lambda e: ((Verb.ERASE,), e.subject),
    "mission.letter_posted": lambda e: (_LETTERS.get(e.letter.phase, ()), e.mission_id),
    "mission.pull_request_opened": lambda e: ((Verb.OPEN_PULL_REQUEST,), f"{e.mission_id}:{e.request.commit}"),
    "passkey.added": lambda e: ((Verb.ADD_PASSKEY,), passkey_subject(e.credential_id, e.public_key)),
    "passkey.forgotten": lambda e: ((Verb.FORGET_PASSKEYS,), "all"),
    "passkey.removed": lambda e: ((Verb.REMOVE_PASSKEY,), digest(e.credential_id)),
    "plan.started": lambda e: ((Verb.START_PLAN,), f"{e.plan_id}:{digest(e.mandate.terms)}"),
    "plan.stopped": lambda e: ((Verb.STOP_PLAN,), e.plan_id),
    "push.request_stamped": lambda e: ((Verb.OPEN_PULL_REQUEST,), f"{e.mission_id}:{e.commit}:{digest(e.push)}"),
    "push.target_stamped": lambda e: ((Verb.LAND_AND_PUSH,), f"{e.brain_id}:{digest(e.push)}"),
    "report.chartered": lambda e: ((Verb.CHARTER,), e.report_id),
    "report.dismissed": lambda e: ((Verb.DISMISS,), e.report_id),
    "runner.armed": lambda e: ((Verb.ARM,), arming_subject(e.arming)),
    "runner.disarmed": lambda e: ((Verb.DISARM,), e.brain_id),
    "tidy.removed": lambda e: ((Verb.TIDY,), f"{e.brain_id}:{digest(e.item)}"),
}
STAMPED_TOPICS = frozenset(_WANTED)
_DIGEST_COMMANDS = frozenset({"block.declined", "block.ratified", "plan.started", "runner.armed"})
"""Their subjects end in the digest of a record that holds commands."""


def wanted_by(event: Event) -> Wanted:
    return _WANTED[event.topic](event)


def covers(act: Act | None, event: Event, *, erased: bool = False) -> bool:
    """Whether an act was signed for this event. Once a command in it is `erased`, only its ids can be compared."""
    verbs, subject = wanted_by(event)
    if erased and event.topic in _DIGEST_COMMANDS:
        subject = subject.rpartition(":")[0]
    if act is None or act.verb not in verbs:
        return False
    return any(f"{each}:".startswith(f"{subject}:") for each in act.subjects) and follows_choices(act, event)
