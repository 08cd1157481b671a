"""A text that must go, in each of the forms in which Remit may have copied it."""

import json
import re
from collections.abc import Iterator

from remit.domain.limits import within
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets.known import KnownSecrets
from remit.domain.secrets.looks import MIN_CHARACTERS, is_random
from remit.domain.secrets.spans import COLOUR_CODE, Span, Stripped, joined, may_be_coloured

MAX_BYTES = 16 * 1024
MIN_LINE = 16
"""A line of this length is a secret by itself, since a quotation puts marks between the lines."""
CUT = "…"
_QUOTING = r"""\\\n|["'\\]"""
"""What a shell takes out of a word, so that `'ab'"cd"` is `abcd`."""


class Secret:
    """Found in any letter case, with its white space folded, escaped, quoted, encoded, coloured, or in pieces."""

    def __init__(self, text: str) -> None:
        within("text", len(text.encode(errors="replace")), MAX_BYTES)
        text = _uncoloured(text).text
        self._line = " ".join(text.split())
        if len(self._line) < MIN_CHARACTERS:
            message = f"A text to erase has at least {MIN_CHARACTERS} characters."
            raise Refusal(Code.INVALID_INPUT, message, "Give the whole secret.")
        plain = [text.strip(), self._line, *(line for line in text.splitlines() if len(line.strip()) >= MIN_LINE)]
        escaped = [json.dumps(form, ensure_ascii=ascii_only)[1:-1] for form in plain for ascii_only in (False, True)]
        forms = sorted({" ".join(form.split()) for form in plain + escaped}, key=len, reverse=True)
        self._whole = re.compile("|".join(r"\s+".join(map(re.escape, form.split())) for form in forms), re.IGNORECASE)
        self._unquoted = re.sub(_QUOTING, "", self._line)
        self._known = KnownSecrets([text])
        self._start = re.compile(re.escape(self._line[:MIN_CHARACTERS]), re.IGNORECASE)
        self._end = re.compile(re.escape(self._line[-MIN_CHARACTERS:]), re.IGNORECASE)
        edges = {self._line[-MIN_CHARACTERS:], *(form[:MIN_CHARACTERS] for form in forms)}
        self._signs = {max(re.findall(r"[A-Za-z0-9_-]*", edge), key=len).lower() for edge in edges}

    def may_be_in(self, text: str) -> bool:
        """A quick test, which says no only where `spans` would find nothing."""
        if not text.isascii() or "\\" in text or "'" in text or '"' in text or may_be_coloured(text):
            return True
        return any(map(text.lower().__contains__, self._signs)) or self._known.may_be_in(text)

    def has(self, piece: str) -> bool:
        return piece.lower() in self._line.lower()

    def whole_spans(self, text: str) -> list[Span]:
        plain = _uncoloured(text)
        found = [match.span() for match in self._whole.finditer(plain.text)]
        return joined(map(plain.original, [*found, *self._split_by_quoting(plain.text)]))

    def _split_by_quoting(self, text: str) -> Iterator[Span]:
        if len(self._unquoted) >= MIN_CHARACTERS:
            bare = Stripped(text, _QUOTING)
            for match in re.finditer(re.escape(self._unquoted), bare.text):
                yield bare.original(match.span())

    def spans(self, text: str, *, is_tail: bool = False) -> list[Span]:
        """Where it stands, in order. A tail is the end of a longer text, so it was cut at its start with no mark."""
        plain, found = _uncoloured(text), self.whole_spans(text)
        offset, pieces = 0, plain.text.split(CUT)
        for number, piece in enumerate(pieces):
            cut = self._cut_in(piece, at_start=number > 0 or is_tail, at_end=number < len(pieces) - 1)
            found += [plain.original((offset + start, offset + stop)) for start, stop in cut]
            offset += len(piece) + len(CUT)
        # The owner may paste a whole line, whose plain words are no secret where they stand without the rest.
        found += [span for span in self._known.spans(text) if not self._is_plain_words(text[slice(*span)])]
        return joined(found)

    def spans_in_file(self, text: str) -> list[Span]:
        """Where it stands in a log, which may have been rotated in the middle of it, at either end."""
        return [(start - len(CUT), stop - len(CUT)) for start, stop in self.spans(CUT + text + CUT)]

    def _is_plain_words(self, piece: str) -> bool:
        return " " in piece and self.has(piece) and not any(map(is_random, re.findall(r"\S{6,}", piece)))

    def _cut_in(self, piece: str, *, at_start: bool, at_end: bool) -> Iterator[Span]:
        lowered, reach = self._line.lower(), len(self._line)
        for match in self._start.finditer(piece, max(len(piece) - reach, 0)) if at_end else ():
            if lowered.startswith(piece[match.start() :].lower()):
                yield match.start(), len(piece)
        for match in self._end.finditer(piece, 0, reach) if at_start else ():
            if lowered.endswith(" ".join(piece[: match.end()].lower().split())):
                yield 0, match.end()


def _uncoloured(text: str) -> Stripped:
    return Stripped(text, COLOUR_CODE if may_be_coloured(text) else None)
