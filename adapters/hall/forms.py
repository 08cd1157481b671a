"""Reading an act's form. Nothing reaches an act but what is read here, and a signature holds for all of that."""

import re
from collections.abc import Mapping

from remit.adapters.hall.review_fields import settled
from remit.domain.chain import Head
from remit.domain.refusals import Code, Refusal
from remit.domain.stamp_choices import CHOICES, amount_chosen
from remit.domain.stamps import Act, Verb
from remit.domain.values import Value

MAX_SUBJECTS = 1_000
TYPED = ("note", "text", "title")
"""The fields of free text. They may hold a secret, so a stamp keeps nothing of them, not even a hash.

A review's comments are free text too.
"""
_IDS = re.compile(r"[0-9a-z_:.]{1,300}")


class ActForm(Value, frozen=True):
    act: Act
    seen: Head
    typed: dict[str, str]


def read_form(verb: Verb, fields: Mapping[str, str]) -> ActForm:
    subjects = tuple(dict.fromkeys(fields.get("subjects", "").split()))
    choices = {name: _choice(name, fields[name]) for name in CHOICES.get(verb, ()) if fields.get(name)}
    seen = re.fullmatch(r"([0-9]{1,18}):([0-9a-f]{64})", fields.get("seen", ""))
    if seen and not subjects:
        raise Refusal(Code.INVALID_INPUT, "Nothing is selected.", "Go back, and tick at least one.")
    named = all(map(_IDS.fullmatch, (*subjects, *choices.values())))
    if not (seen and named and len(subjects) <= MAX_SUBJECTS):
        raise Refusal(Code.INVALID_INPUT, "The form does not say what the page showed.", "Reload the page.")
    typed = {name: fields.get(name, "") for name in TYPED} | {
        name: text for name, text in settled(fields).items() if text
    }
    return ActForm(Act(verb, subjects, tuple(choices.items())), Head(int(seen[1]), seen[2]), typed)


def _choice(name: str, given: str) -> str:
    if not name.endswith("_usd"):
        return given
    if not re.fullmatch(r"(?:[0-9]{1,9}(?:\.[0-9]{0,6})?|\.[0-9]{1,6})?", amount := given.strip()):
        raise Refusal(Code.INVALID_INPUT, "That is no amount of dollars.", "Go back, and give a number such as 12.50.")
    return amount_chosen(float(amount) if amount else None)
