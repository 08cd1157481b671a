"""What marks an event as the owner's."""

from enum import StrEnum
from hashlib import sha256

import msgspec

from remit.domain.chain import Head
from remit.domain.values import Value


class StampOrigin(StrEnum):
    """The closed list of human origins."""

    UI = "human-ui"
    PASSKEY = "human-passkey"


class Verb(StrEnum):
    """All that the owner can do in the Hall."""

    LAND = "land"
    STAMP = "stamp"
    CLEAR_REFUSAL = "clear-refusal"
    LAND_AND_PUSH = "land-and-push"
    PUSH_AGAIN = "push-again"
    OPEN_PULL_REQUEST = "open-pull-request"
    GATE = "gate"
    GATE_READY = "gate-ready"
    GATE_AND_LAND = "gate-and-land"
    COMMIT_EDITS = "commit-edits"
    COMMIT_AND_LAND = "commit-and-land"
    SEND_BACK = "send-back"
    REJECT = "reject"
    RATIFY = "ratify"
    DECLINE = "decline"
    ARM = "arm"
    DISARM = "disarm"
    SPAWN = "spawn"
    ANSWER = "answer"
    STOP = "stop"
    START_PLAN = "start-plan"
    STOP_PLAN = "stop-plan"
    CHARTER = "charter"
    DISMISS = "dismiss"
    VERIFY_CLAIM = "verify-claim"
    REFUTE_CLAIM = "refute-claim"
    PROMOTE_CLAIM = "promote-claim"
    LIFT_ISOLATION = "lift-isolation"
    TIDY = "tidy"
    ERASE = "erase"
    ADD_PASSKEY = "add-passkey"
    REMOVE_PASSKEY = "remove-passkey"
    FORGET_PASSKEYS = "forget-passkeys"


class Act(Value, frozen=True, omit_defaults=True):
    """What the owner asked for."""

    verb: Verb
    subjects: tuple[str, ...]
    """What it applies to. Each is ids and digests joined by colons, so that erasing a secret breaks no signature."""
    choices: tuple[tuple[str, str], ...] = ()
    """What was chosen beside the button: each field's name, and its ids."""


class Signature(Value, frozen=True):
    """A WebAuthn assertion. Each field is in base64url, as the browser gave it."""

    credential_id: str
    client_data: str
    authenticator_data: str
    signature: str


class Stamp(Value, frozen=True):
    """The mark of the owner's act. Every event that only the owner can cause has one, in a field named `stamp`."""

    origin: StampOrigin
    seen: Head
    """The log's head as the page showed it."""
    act: Act | None = None
    nonce: str = ""
    signature: Signature | None = None

    @property
    def subjects(self) -> tuple[str, ...]:
        return self.act.subjects if self.act else ()


def challenge(act: Act, seen: Head, nonce: str) -> bytes:
    """What a passkey signs."""
    if act.choices:  # As more lines, a choice could be passed off as a subject.
        return sha256(msgspec.json.encode(("remit-stamp-2", nonce, seen, act))).digest()
    lines = ("remit-stamp-1", nonce, f"{seen.position}:{seen.hash}", act.verb, *act.subjects)
    return sha256("\n".join(lines).encode()).digest()


def digest(value: object) -> str:
    """A short hash that stands for a whole record in a subject."""
    return sha256(msgspec.json.encode(value)).hexdigest()[:32]
