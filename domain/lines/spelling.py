"""A file and its hunks with one letter for each distinct line, and what each line is worth as evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from remit.domain.lines.digests import EDGE, LineKey, closes_a_block, is_wordy, split_digests

UNIQUE, REPEATED, COMMON = 1.0, 0.4, 0.15
"""What a line is worth as evidence: one with words that stands once in the file, or more often, or one with none."""
GONE, AT_EDGE = 0.7, 0.5
"""The same for a line that is no longer in the file, and for the file's start or end."""

_FIRST_LETTER = 0x10000


class Spelled(NamedTuple):
    """A hunk, with one letter for each line."""

    letters: str
    """The lines above, those added and those below."""
    added: range
    removed: str
    line: int | None

    @property
    def place(self) -> int | None:
        """Where its first letter stood, in a file that starts with its edge."""
        return None if self.line is None else self.line + 1 - self.added.start

    @property
    def is_rewrite(self) -> bool:
        """Whether it did more than insert lines, or change one."""
        return bool(self.removed) and not len(self.removed) == len(self.added) == 1


class Alphabet(dict[str, str]):
    """The letter of each line's digest. A line of the file has the same letter under every key."""

    def __init__(self, lines: Sequence[str], keys: Iterable[LineKey]) -> None:
        counts = Counter(line.strip() for line in lines)
        self.of_text = {text: chr(_FIRST_LETTER + index) for index, text in enumerate(counts)}
        self.weights = defaultdict[str, float](lambda: GONE)
        for text, count in counts.items():
            self.weights[self.of_text[text]] = COMMON if not is_wordy(text) else UNIQUE if count == 1 else REPEATED
        self.weights[self.of_text[EDGE]] = AT_EDGE
        self.closers = {self.of_text[text] for text in counts if closes_a_block(text)}
        self._keys = list(keys)
        for key in self._keys:
            self.update(zip(key.digests(counts), self.of_text.values(), strict=True))

    def __missing__(self, digest: str) -> str:
        return self.setdefault(digest, chr(min(_FIRST_LETTER + len(self), 0x10FFFF)))

    def spell(self, digests: str) -> str:
        return "".join(map(self.__getitem__, split_digests(digests)))

    def letters_of(self, text: str) -> set[str]:
        return {self[key.digests([text])[0]] for key in self._keys}
