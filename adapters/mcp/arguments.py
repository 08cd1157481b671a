"""Reading a call's arguments. What a client adds is ignored, and what a model misspells is refused by name."""

import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any

from pydantic import AliasChoices, ValidationError

from remit.adapters.mcp.tool import Tool
from remit.domain.limits import clip
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask
from remit.service.validation import MAX_PROBLEMS, problems_in

_KNOWN_ADDITIONS = {"wait_for_previous"}
"""Gemini CLI puts this in every tool's schema, so a model that gives it has made no mistake."""
_NAME_BYTES = 60
_ALIKE = 0.75
_ALIKE_IN_SHAPE = 0.66
"""For names with the same initial and length, so that one wrong letter of three counts."""


def parse(tool: type[Tool], arguments: Mapping[str, Any]) -> Tool:
    known = _names(tool)
    problems = [problem for name in arguments if name not in known and (problem := _mistake(tool, name))]
    if not problems:
        try:
            return tool.model_validate({name: value for name, value in arguments.items() if name in known})
        except ValidationError as error:
            problems = [problems_in(error, "arguments"), *filter(None, [ignored(tool, arguments)])]
    said = clip(mask("; ".join(problems[:MAX_PROBLEMS])), 500)
    raise Refusal(Code.INVALID_INPUT, said, f"Call {tool.name} as its schema says.")


def ignored(tool: type[Tool], arguments: Iterable[str]) -> str | None:
    """Say which arguments had no effect, since one that looks like a client's may be a model's wrong guess."""
    known = _names(tool).keys() | _KNOWN_ADDITIONS
    names = [clip(mask(name), _NAME_BYTES) for name in arguments if name not in known][:MAX_PROBLEMS]
    return f"Ignored, since {tool.name} has no such argument: {', '.join(names)}." if names else None


def _names(tool: type[Tool]) -> dict[str, str]:
    """Map each name that the tool takes to the one in its schema."""
    names: dict[str, str] = {}
    for own, field in tool.model_fields.items():
        others = field.validation_alias.choices if isinstance(field.validation_alias, AliasChoices) else ()
        names |= dict.fromkeys((own, field.alias or own, *map(str, others)), field.alias or own)
    return names


def _mistake(tool: type[Tool], unknown: str) -> str | None:
    name = clip(mask(unknown), _NAME_BYTES)
    for withheld, reason in tool.withheld.items():
        if _likeness(name, withheld) or name.lower().startswith(withheld):
            return f"{name}: not offered here, since {reason}"
    meanings = _names(tool) | tool.mistaken
    likeness, meant = max((_likeness(name, known), listed) for known, listed in meanings.items())
    return f"{name}: unknown key, did you mean {meant}?" if likeness else None


def _likeness(given: str, known: str) -> float:
    """Rate how alike two names are, whatever their case and separators. 0 if the one is no slip for the other."""
    # A closing "id" would make a client's `session_id` look like `mission_id`.
    one, other = (re.sub(r"[\W_]", "", name.lower()).removesuffix("id") for name in (given, known))
    ratio = SequenceMatcher(None, one, other).ratio()
    enough = _ALIKE_IN_SHAPE if (one[:1], len(one)) == (other[:1], len(other)) else _ALIKE
    return ratio if ratio >= enough else 0.0
