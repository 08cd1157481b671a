"""The words and comments of source code, read from its text alone and so alike in every language."""

from collections.abc import Sequence

from remit.domain.ranking.words import WORD

_COMMENT_OPENINGS = (b"//", b"#", b"/*", b"* ", b"*/")
_LEADS_A_DEFINITION = (b"//", b"#", b"/*", b"*", b"@", b"[")
# Splitting on these is three times as quick as a regular expression. Bytes past ASCII are left for `WORD`.
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == 95 else 32 for byte in range(256))


def words_in(lines: Sequence[bytes]) -> list[str]:
    text = b" ".join(lines).translate(_SEPARATORS).decode(errors="replace")
    return text.split() if text.isascii() else WORD.findall(text)


def above_its_comment(lines: Sequence[bytes], index: int, limit: int) -> int:
    """Go up from a definition's line, past its comments and decorators, but not past `limit`."""
    while index > limit and lines[index - 1].lstrip().startswith(_LEADS_A_DEFINITION):
        index -= 1
    return index


def without_comments(lines: Sequence[bytes]) -> bytes:
    """The code of some lines: without those that are comments, and without docstrings."""
    code = b"\n".join([line for line in lines if not line.lstrip().startswith(_COMMENT_OPENINGS)])
    return b" ".join(code.split(b'"""')[::2])
