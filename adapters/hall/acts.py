"""What each of the owner's buttons does. By the time one runs, its request and its stamp are proven."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from remit.adapters.hall.hall import Hall
from remit.adapters.hall.jobs import Notice
from remit.domain.landing.events import Receipt, Way
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp, Verb
from remit.domain.wording import counted
from remit.service.app import App
from remit.service.owner import arming, candidates, erasure, landing, memory, passkeys, ratifying, reports


@dataclass(frozen=True)
class Gesture:
    hall: Hall
    stamp: Stamp
    fields: Mapping[str, str]
    """What was typed or chosen beside the button. No signature covers it."""

    @property
    def app(self) -> App:
        return self.hall.app

    @property
    def subject(self) -> str:
        if len(self.stamp.subjects) != 1:
            raise Refusal(Code.INVALID_INPUT, "This act takes one subject.", "Reload the page.")
        return self.stamp.subjects[0]

    def parts(self, count: int) -> list[str]:
        if len(parts := self.subject.split(":")) != count:
            raise Refusal(Code.INVALID_INPUT, "That is no subject of this act.", "Reload the page.")
        return parts


def land(gesture: Gesture) -> Notice:
    return Notice(_told(_land(gesture, gesture.subject, merge=True)))


def stamp(gesture: Gesture) -> Notice:
    """Of several, one that is refused stops no other."""
    receipts, refusals = [], []
    for subject in gesture.stamp.subjects:
        try:
            receipts.append(_land(gesture, subject, merge=False))
        except Refusal as refusal:
            refusals.append(refusal)
    if not receipts:
        raise refusals[0]
    text = _told(receipts[0]) if len(receipts) == 1 else f"Stamped {len(receipts)} candidates."
    return Notice(text, tuple(f"One was refused, {each.code}: {each.message}" for each in refusals), good=not refusals)


def send_back(gesture: Gesture) -> Notice:
    candidates.send_back(gesture.app, gesture.subject, gesture.fields.get("note", ""), gesture.stamp)
    return Notice("Sent back. Its branch is kept for the next attempt.")


def reject(gesture: Gesture) -> Notice:
    candidates.reject(gesture.app, gesture.subject, gesture.stamp)
    return Notice("Rejected. Its branch is kept.")


def ratify(gesture: Gesture) -> Notice:
    return Notice(f"Ratified {', '.join(ratifying.ratify(gesture.app, gesture.stamp.subjects, gesture.stamp))}.")


def arm(gesture: Gesture) -> Notice:
    brain_id, runner_id, shown = gesture.parts(3)
    arming.arm(gesture.app, brain_id, runner_id, shown, gesture.stamp)
    return Notice("Armed. The sweep now starts this brain's charters.")


def disarm(gesture: Gesture) -> Notice:
    arming.disarm(gesture.app, gesture.subject, gesture.stamp)
    return Notice("Disarmed. Charters now wait on the board.")


def spawn(gesture: Gesture) -> Notice:
    mission_id, runner_id = gesture.parts(2)
    arming.spawn(gesture.app, mission_id, runner_id, gesture.stamp)
    return Notice("The attempt is queued, and starts as soon as there is room.")


def charter(gesture: Gesture) -> Notice:
    brain_id, _, block_id = gesture.fields.get("place", "").partition(":")
    place = {"brain_id": brain_id or None, "block_id": block_id or None}
    mission = reports.charter(gesture.app, gesture.subject, gesture.stamp, **place)
    return Notice(f"Chartered as {mission.mission_id}.")


def dismiss(gesture: Gesture) -> Notice:
    reports.dismiss(gesture.app, gesture.subject, gesture.stamp)
    return Notice("Dismissed. The sweep will leave it alone.")


def rule_on_claim(gesture: Gesture, *, holds: bool) -> Notice:
    memory.rule_on_claim(gesture.app, gesture.subject, gesture.stamp, holds=holds)
    return Notice("The claim is verified." if holds else "The claim is marked wrong, and rides no more packets.")


def lift_isolation(gesture: Gesture) -> Notice:
    memory.lift_isolation(gesture.app, gesture.subject, gesture.stamp)
    return Notice("The isolation is lifted.")


def erase(gesture: Gesture) -> Notice:
    erased = erasure.erase(gesture.app, gesture.fields.get("text", ""), gesture.subject, gesture.stamp)
    kept = (f"Kept in event {place.position}: {place.field} is not free text." for place in erased.kept)
    text = f"Erased from {counted(erased.events, 'event')} and {counted(len(erased.files), 'file')}. Out of reach:"
    return Notice(text, (*erased.unreached, *kept))


def add_passkey(gesture: Gesture) -> Notice:
    passkeys.add(gesture.app, *gesture.hall.ceremonies.made(gesture.subject), gesture.stamp)
    return Notice("The passkey is enrolled. Every act now needs a passkey.")


def remove_passkey(gesture: Gesture) -> Notice:
    passkeys.remove(gesture.app, gesture.subject, gesture.stamp)
    return Notice("The passkey is removed.")


def forget_passkeys(gesture: Gesture) -> Notice:
    if not gesture.hall.passkey_lost:
        next_move = "If it is lost, start the Hall with `remit hall --lost-passkey`."
        raise Refusal(Code.PASSKEY_REQUIRED, "Only a passkey can remove a passkey.", next_move)
    passkeys.forget_all(gesture.app, gesture.stamp)
    gesture.hall.passkey_lost = False
    return Notice("Every passkey is forgotten, and each verification will say so. Add a new one now.")


ACTS: dict[Verb, Callable[[Gesture], Notice]] = {
    Verb.LAND: land,
    Verb.STAMP: stamp,
    Verb.SEND_BACK: send_back,
    Verb.REJECT: reject,
    Verb.RATIFY: ratify,
    Verb.ARM: arm,
    Verb.DISARM: disarm,
    Verb.SPAWN: spawn,
    Verb.CHARTER: charter,
    Verb.DISMISS: dismiss,
    Verb.VERIFY_CLAIM: partial(rule_on_claim, holds=True),
    Verb.REFUTE_CLAIM: partial(rule_on_claim, holds=False),
    Verb.LIFT_ISOLATION: lift_isolation,
    Verb.ERASE: erase,
    Verb.ADD_PASSKEY: add_passkey,
    Verb.REMOVE_PASSKEY: remove_passkey,
    Verb.FORGET_PASSKEYS: forget_passkeys,
}


def _land(gesture: Gesture, subject: str, *, merge: bool) -> Receipt:
    return landing.land(gesture.app, subject, gesture.stamp, merge=merge, stop=gesture.hall.jobs.closing.is_set)


def _told(receipt: Receipt) -> str:
    if receipt.landed_commit:
        return f"Landed on {receipt.target} as {receipt.landed_commit[:8]}. Nothing was pushed."
    if receipt.way is Way.ARRIVED:
        return f"Stamped {receipt.commit[:8]}, which {receipt.target} already holds."
    return f"Stamped {receipt.commit[:8]}. Its branch is left for a pull request."
