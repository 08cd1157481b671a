"""Masking secrets once, as text comes in: by their shape, and by value where Remit knows the value."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from remit.domain.limits import MAX_TEXT_BYTES, within
from remit.domain.refusals import Code, Refusal

# The rest of the package is imported on first use, since most hooks and views take in no text.
if TYPE_CHECKING:
    from remit.domain.secrets.known import KnownSecrets

MASK = "[masked]"
BLANK = "[erased]"
"""Stands where the owner erased a secret that masking missed."""
NOT_RUN = "A secret was erased from this command, so it is not run. The owner must set it again."
SECRET_NAMES = "REMIT_SECRETS"
"""The variable that names a runner's secrets, which are masked whatever they are called."""
_SURE_LENGTH = 12
_USE_A_VARIABLE = "Have it read a variable or a file. `remit brain set --env NAME` passes a variable on to gates."

_own_variables: dict[str, str] = {}


def mask_values_of(variables: Mapping[str, str]) -> None:
    """Have `mask` also find the secrets among these variables, which are the process's own.

    Whoever calls Remit can quote their own environment in any text, so it is named once, as the application is built.
    """
    _own_variables.clear()
    _own_variables.update(variables)
    _own_secrets.cache_clear()


def mask_secrets_too(given: Mapping[str, str]) -> None:
    """Have `mask` also find what a runner was `given` as its secrets, beside those of the runners before it."""
    names = " ".join(dict.fromkeys(f"{_own_variables.get(SECRET_NAMES, '')} {given[SECRET_NAMES]}".split()))
    mask_values_of({**_own_variables, **given, SECRET_NAMES: names})


def is_masking(names: Iterable[str]) -> bool:
    """Whether this process was given the runner's secrets that have these names."""
    return set(_own_variables.get(SECRET_NAMES, "").split()).issuperset(names)


@cache
def _own_secrets() -> "KnownSecrets":
    from remit.domain.secrets.known import KnownSecrets

    return KnownSecrets.given(_own_variables)


def mask(text: str) -> str:
    """Replace what has the shape of a secret, and the values of the secrets in this process's environment."""
    from remit.domain.secrets import shapes, spans

    return spans.replaced(text, [*shapes.spans(text), *_own_secrets().spans(text)], MASK)


def mask_keeping_lines(text: str) -> str:
    """Mask as `mask` does, but each line of a secret apart, so that every line keeps its number."""
    from remit.domain.secrets import shapes, spans

    found = (*shapes.spans(text), *_own_secrets().spans(text))
    pieces = (piece.span() for start, stop in found for piece in re.compile(".+").finditer(text, start, stop))
    return spans.replaced(text, pieces, MASK)


def holds_secret(text: str) -> bool:
    """Whether a file's text holds a secret beyond doubt. A test's `password="hunter2"` is masked, but is none."""
    from remit.domain.secrets import looks, shapes

    found = (text[start:stop] for start, stop in shapes.spans(text))
    return any(len(each) >= _SURE_LENGTH and looks.is_drawn(each) for each in found) or bool(_own_secrets().spans(text))


def admit(text: str, what: str) -> str:
    """Check free text against the limit and mask it, before it enters the log."""
    within(what, len(text.encode()), MAX_TEXT_BYTES)
    return mask(text)


def admit_required(text: str, what: str) -> str:
    if not text.strip():
        raise Refusal(Code.INVALID_INPUT, f"The {what} is empty.", f"Give the {what} in words.")
    return admit(text, what)


def is_erased(*commands: str | None) -> bool:
    """Whether a secret was erased from any of these stored commands. What is left of one must never be run."""
    return any(BLANK in command for command in commands if command)


def admit_command(command: str) -> str:
    """Refuse a command that holds a secret. Masked, it would run as another command."""
    if is_erased(command):
        message = f"The command holds {BLANK}, where a secret was erased from it."
        raise Refusal(Code.INVALID_INPUT, message, _USE_A_VARIABLE)
    within("command", len(command.encode()), MAX_TEXT_BYTES)
    joined = re.sub(r"""(?<=\w)["']+(?=\w)""", "", command)  # As the shell reads `'ab'"cd"`.
    if held := next((form for form in (joined, command) if mask(form) != form), None):
        raise Refusal(
            Code.HOLDS_SECRET,
            "The command holds a secret, and commands are stored in the log.",
            _USE_A_VARIABLE,
            command=mask(held),
        )
    return command
