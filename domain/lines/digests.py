"""The lines of a file, and their keyed digests."""

import re
from collections.abc import Iterable
from hashlib import blake2s, sha256

from remit.domain.ids import ID_DIGITS
from remit.domain.values import Value

MAX_FILE_BYTES = 4 * 1024 * 1024
DIGEST_CHARACTERS = 10
EDGE = "\0"
"""Stands for the start or the end of a file, as a line's neighbour. No text file has this line."""
DIGESTED = "\0\0"
"""Begins what stands for a line of which only the digest, which follows, is known."""

_WORDS = re.compile(r"\w\W*\w\W*\w")
_CLOSER = re.compile(r"\s*([\])}]+[,;]?|end)\s*")
_KEYWORDS = frozenset({"end", "else", "else:", "else {", "} else {", "try:", "try {", "pass", "break;", "return;"})


class LineKey(Value, frozen=True):
    """A secret that is kept outside the log. Without it nobody can test a guess against a digest."""

    key_id: str
    secret: bytes

    @classmethod
    def of(cls, secret: bytes) -> "LineKey":
        return cls(f"key_{sha256(secret).hexdigest()[:ID_DIGITS]}", secret)

    def for_brain(self, family: str) -> "LineKey":
        """Derive one brain's key, so that the log does not even show that two brains share a line."""
        return LineKey(self.key_id, blake2s(family.encode(), key=self.secret).digest())

    def digests(self, lines: Iterable[str]) -> list[str]:
        """Digest each line without the space at its ends, which formatters and line endings change."""
        keyed, found = blake2s(key=self.secret, digest_size=DIGEST_CHARACTERS // 2), []
        for line in lines:
            (each := keyed.copy()).update(line.strip().encode(errors="replace"))
            found.append(line.removeprefix(DIGESTED) if line.startswith(DIGESTED) else each.hexdigest())
        return found


def split_digests(joined: str) -> list[str]:
    return [joined[start : start + DIGEST_CHARACTERS] for start in range(0, len(joined), DIGEST_CHARACTERS)]


def text_of(content: bytes) -> str | None:
    """Decode a file as agents' tools do. None if it is binary or too large."""
    return None if len(content) > MAX_FILE_BYTES or b"\0" in content else content.decode("utf-8-sig", "replace")


def lines_of(text: str) -> list[str]:
    """Split a text where git does, and drop each line's ending."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]


def is_wordy(line: str) -> bool:
    """Whether a line says anything by itself. A blank, a brace or an `end` does not."""
    return _WORDS.search(line) is not None and line.strip() not in _KEYWORDS


def closes_a_block(line: str) -> bool:
    return _CLOSER.fullmatch(line) is not None
