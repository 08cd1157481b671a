"""Where a secret stands in one event, and what is left of the event without it."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from remit.domain.events import Event
from remit.domain.log.secret import CUT, Secret
from remit.domain.secrets import BLANK
from remit.domain.secrets.spans import Span, joined, replaced
from remit.domain.sessions.steps import MAX_PROMPT_CHARACTERS
from remit.domain.values import texts

ECHOES = frozenset({"honest_gaps", "why"})
"""Fields that quote single words of their event's task."""
FREE_TEXT = ECHOES | {
    *("brief", "cause", "description", "deviations", "doubts", "evidence", "expected", "findings", "friction", "gist"),
    *(
        "message",
        "next_move",
        "non_claims",
        "note",
        "output",
        "output_tail",
        "prompt_markdown",
        "question",
        "reason",
        "remark",
    ),
    *("repo", "report", "snippet", "task", "text", "theme", "title", "tool", "what"),
}
"""The names of the fields that hold prose."""
COMMANDS = frozenset({"ask", "command", "gate", "gate_command", "gates", "setup", "test_command", "verify"})
"""The names of those that hold a command. Any other is left as it is: ids, digests, paths and names."""

_LIST_IN_AN_ECHO = r"(?:: |\b(?:mentions|has|defines|seed) )(.+?)\.?$"
_MAX_WORD = 200


class Blanking:
    """The secret in one event: in its prose, in its commands, and in the single words that it quotes of its prose."""

    def __init__(self, secret: Secret, event: Event) -> None:
        self._secret, self._event = secret, event
        self._echoes = self._find_echoes()

    def spans(self, field: str, text: str) -> list[Span]:
        if field in COMMANDS:  # A piece of the secret would break a command that merely resembles it.
            return self._secret.whole_spans(text)
        found = self._secret.spans(text, is_tail=field.endswith("_tail"))
        if len(text) == MAX_PROMPT_CHARACTERS:  # A prompt is cut with no mark.
            found += self._secret.spans(text + CUT)
        for echo, spans in self._echoes.items():
            for start in (match.start() for match in re.finditer(re.escape(echo), text)):
                found += [(start + first, start + last) for first, last in spans]
        return joined(found)

    def result(self) -> Event:
        """The event with the secret blanked. It equals the old one if it did not hold the secret."""
        blanked: Event = _rewritten(self._event, "", lambda field, text: replaced(text, self.spans(field, text), BLANK))
        return blanked

    def _find_echoes(self) -> dict[str, list[Span]]:
        """Find the listed words that came from the secret. They go wherever the event repeats their list."""
        fields = list(texts(self._event))
        echoes = {text for field, text in fields if field in ECHOES}
        tasks = [text for field, text in fields if field == "task"] if echoes else []
        held = [word for task in tasks for span in self._secret.spans(task) for word in _words_around(task, span)]
        # An earlier erasure of this text may have left the words, and then the task no longer holds it.
        if not held and not any(BLANK in task for task in tasks):
            return {}
        left = {word for task in tasks for word in _words(replaced(task, self._secret.spans(task), " "))}

        def is_piece(item: str) -> bool:
            stem = item.lower()[: -1 if len(item) > 4 else None]  # Stemming changes a last letter.
            return item.lower() not in left and (self._secret.has(stem) or any(stem in word for word in held))

        found = {echo: [span for span, item in _items(echo) if is_piece(item)] for echo in echoes}
        return {echo: spans for echo, spans in found.items() if spans}


def may_be_blanked(secret: Secret, text: str) -> bool:
    """Whether a text could lead `Blanking` to find something, whatever its field and its event."""
    if BLANK in text or len(text) == MAX_PROMPT_CHARACTERS:
        return True
    return secret.may_be_in(text) and bool(secret.spans(text, is_tail=True))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _words_around(text: str, span: Span) -> list[str]:
    """The words that a stretch is part of, with the letters that are joined to its ends."""
    before, after = text[max(span[0] - _MAX_WORD, 0) : span[0]], text[span[1] : span[1] + _MAX_WORD]
    return _words(re.split(r"\W", before)[-1] + text[slice(*span)] + re.split(r"\W", after)[0])


def _items(echo: str) -> Iterator[tuple[Span, str]]:
    if listed := re.search(_LIST_IN_AN_ECHO, echo):
        for item in re.compile(rf"[^\s,{CUT}]+").finditer(echo, *listed.span(1)):
            if item[0] != BLANK:
                yield item.span(), item[0]


def is_erasable(field: str, text: str) -> bool:
    """Only a plain `str` counts: an enum may share its field's name with prose."""
    return type(text) is str and (field in FREE_TEXT or field in COMMANDS)


def _rewritten(value: Any, field: str, change: Callable[[str, str], str]) -> Any:
    if isinstance(value, str):
        return change(field, value) if is_erasable(field, value) else value
    if isinstance(value, Struct) and field != "stamp":
        names = value.__struct_fields__
        return replace(value, **{name: _rewritten(getattr(value, name), name, change) for name in names})
    if isinstance(value, tuple | list):
        return type(value)(_rewritten(item, field, change) for item in value)
    return value
