"""The owner's acts on passkeys and secrets."""

from remit.adapters.hall.acts.request import ActRequest
from remit.adapters.hall.jobs import Notice
from remit.domain.refusals import Code, Refusal
from remit.domain.wording import counted
from remit.service.owner import (
    erasure,
    passkeys,
)


def erase(request: ActRequest) -> Notice:
    erased = erasure.erase(request.app, request.typed["text"], request.subject, request.stamp)
    kept = (f"Kept in event {place.position}: {place.field} is neither text nor a command." for place in erased.kept)
    text = f"Erased from {counted(erased.events, 'event')} and {counted(len(erased.files), 'file')}. Out of reach:"
    return Notice(text, (*erased.unreached, *kept))


def add_passkey(request: ActRequest) -> Notice:
    passkeys.add(request.app, *request.hall.challenges.made(request.subject), request.typed["title"], request.stamp)
    return Notice("The passkey is enrolled. Every act now needs a passkey.")


def remove_passkey(request: ActRequest) -> Notice:
    passkeys.remove(request.app, request.subject, request.stamp)
    return Notice("The passkey is removed.")


def forget_passkeys(request: ActRequest) -> Notice:
    if not request.hall.passkey_lost:
        next_move = "If it is lost, start the Hall with `remit hall --lost-passkey`."
        raise Refusal(Code.PASSKEY_REQUIRED, "Only a passkey can remove a passkey.", next_move)
    passkeys.forget_all(request.app, request.stamp)
    request.hall.passkey_lost = False
    return Notice("Every passkey is forgotten, and each verification will say so. Add a new one now.")
