"""Saying what is wrong with a document from outside: a letter, a spool's line, a runner's file or a tool call."""

from pydantic import BeforeValidator, ValidationError

from remit.domain.limits import clip
from remit.domain.secrets import mask

MAX_PROBLEMS = 10
_PLAINER = {"extra_forbidden": "unknown key", "tuple_type": "Input should be a list"}


LOWER_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
"""Marks a field whose word may come in any letter case."""


def problems_in(error: ValidationError, whole: str) -> str:
    """List the first problems, each after its key. `whole` names the document, for a problem of no one key."""
    problems = (
        (".".join(map(str, each["loc"])) or whole, _PLAINER.get(each["type"], each["msg"]))
        for each in error.errors()[:MAX_PROBLEMS]
    )
    return mask("; ".join(f"{clip(key, 60)}: {what.removeprefix('Value error, ')}" for key, what in problems))
