"""Stretches of a text: finding them through what interrupts a secret, and replacing them."""

import re
from bisect import bisect_right
from collections.abc import Iterable

Span = tuple[int, int]

COLOUR_CODE = r"(?:\x1b|\\{1,4}(?:x1[bB]|u001[bB]|033|e))(?:\[[0-9;:?]{0,40}[A-Za-z]|\(B)"
"""As a terminal gets it, or as JSON or a `repr` spells it."""
LINE_BREAK = r"[\r\n]\s*+(?:[E|│>][ \t]++)?"
"""With the indent or the margin that a test runner or a quotation starts its lines with."""


def may_be_coloured(text: str) -> bool:
    return "\x1b" in text or ("\\" in text and any(sign in text for sign in ("1b[", "1B[", "033[", "\\e[")))


class Stripped:
    """A text without the matches of a pattern, which can say where a stretch of it stood before."""

    def __init__(self, text: str, pattern: str | None) -> None:
        kept: list[str] = []
        self._starts, self._removed = [0], [0]
        done = 0
        for match in re.finditer(pattern, text) if pattern else ():
            kept.append(text[done : match.start()])
            done = match.end()
            self._removed.append(self._removed[-1] + len(match[0]))
            self._starts.append(done - self._removed[-1])
        self.text = "".join(kept) + text[done:]

    def original(self, span: Span) -> Span:
        first, last = (at + self._removed[bisect_right(self._starts, at) - 1] for at in (span[0], span[1] - 1))
        return first, last + 1


def joined(spans: Iterable[Span]) -> list[Span]:
    """Put the spans in order, and make one of those that overlap."""
    result: list[Span] = []
    for start, stop in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = (result[-1][0], max(stop, result[-1][1]))
        else:
            result.append((start, stop))
    return result


def replaced(text: str, spans: Iterable[Span], by: str) -> str:
    parts, done = [], 0
    for start, stop in joined(spans):
        parts += [text[done:start], by]
        done = stop
    return "".join(parts) + text[done:]
