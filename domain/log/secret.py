"""A text that must go, in each of the forms in which Remit may have copied it."""

import json
import re
from collections.abc import Iterator

from remit.domain.limits import within
from remit.domain.refusals import Code, Refusal

MIN_CHARACTERS = 6
"""A shorter text, or a shorter part of one, stands in too many innocent words."""
MAX_BYTES = 16 * 1024
MIN_LINE = 16
"""A line of this length is a secret by itself, since a quotation puts marks between the lines."""
MIN_WORD = 4
CUT = "…"

Span = tuple[int, int]


class Secret:
    """Found in any letter case, with its white space folded, escaped as in JSON, or cut off at either end."""

    def __init__(self, text: str) -> None:
        within("text", len(text.encode(errors="replace")), MAX_BYTES)
        self._line = " ".join(text.split())
        if len(self._line) < MIN_CHARACTERS:
            message = f"A text to erase has at least {MIN_CHARACTERS} characters."
            raise Refusal(Code.INVALID_INPUT, message, "Give the whole secret.")
        plain = [text.strip(), self._line, *(line for line in text.splitlines() if len(line.strip()) >= MIN_LINE)]
        escaped = [json.dumps(form, ensure_ascii=ascii_only)[1:-1] for form in plain for ascii_only in (False, True)]
        forms = sorted({" ".join(form.split()) for form in plain + escaped}, key=len, reverse=True)
        self._whole = re.compile("|".join(r"\s+".join(map(re.escape, form.split())) for form in forms), re.IGNORECASE)
        self._start = re.compile(re.escape(self._line[:MIN_CHARACTERS]), re.IGNORECASE)
        self._end = re.compile(re.escape(self._line[-MIN_CHARACTERS:]), re.IGNORECASE)
        edges = {self._line[-MIN_CHARACTERS:], *(form[:MIN_CHARACTERS] for form in forms)}
        self._signs = {
            max(re.findall(rb"[a-z0-9_-]*", edge.encode(errors="replace").lower()), key=len) for edge in edges
        }

    def may_be_in(self, data: bytes) -> bool:
        """A quick test on encoded text, which is never wrong when it says no."""
        lowered = data.lower()
        return any(sign in lowered for sign in self._signs)

    def stands_in(self, text: str) -> bool:
        return self._whole.search(text) is not None

    def spans(self, text: str, *, is_tail: bool = False) -> list[Span]:
        """Where it stands, in order. A tail is the end of a longer text, so it was cut at its start with no mark."""
        found = [match.span() for match in self._whole.finditer(text)]
        offset, pieces = 0, text.split(CUT)
        for number, piece in enumerate(pieces):
            cut = self._cut_in(piece, at_start=number > 0 or is_tail, at_end=number < len(pieces) - 1)
            found += [(offset + start, offset + stop) for start, stop in cut]
            offset += len(piece) + len(CUT)
        return _joined(found)

    def words_in(self, text: str) -> set[str]:
        """The words of `text` that splitting or stemming the secret could have given."""
        lowered = self._line.lower()
        return {word for word in re.findall(r"[^\W_]+", text.lower()) if len(word) >= MIN_WORD and word in lowered}

    def _cut_in(self, piece: str, *, at_start: bool, at_end: bool) -> Iterator[Span]:
        lowered, reach = self._line.lower(), len(self._line)
        for match in self._start.finditer(piece, max(len(piece) - reach, 0)) if at_end else ():
            if lowered.startswith(piece[match.start() :].lower()):
                yield match.start(), len(piece)
        for match in self._end.finditer(piece, 0, reach) if at_start else ():
            if lowered.endswith(" ".join(piece[: match.end()].lower().split())):
                yield 0, match.end()


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, stop in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(stop, joined[-1][1]))
        else:
            joined.append((start, stop))
    return joined
