"""Preparing anyone's text to be shown: without colour codes, and without characters that drive or deceive a reader."""

import re

ENDS = ".!?。"
"""The marks that end a sentence."""

# The patterns are compiled on first use, since most commands and hooks need neither.
_COLOUR_CODE = r"\x1b\[[0-9;:?]{0,40}[A-Za-z]"
_UNSEEN = "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ufeff]|\r(?!\n)"


def uncoloured(text: str) -> str:
    """Remove the colour and cursor codes from text that was captured from a terminal."""
    return re.sub(_COLOUR_CODE, "", text) if "\x1b" in text else text


def escaped(text: str) -> str:
    """Spell out control characters, and the marks that hide or reorder text. Line breaks and tabs stay."""
    return text if text.isprintable() else re.sub(_UNSEEN, lambda found: escaped_line(found[0]), text)


def escaped_line(text: str) -> str:
    """Spell out every character that does not print, line breaks included, which even a file's name can hold."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def printable_line(text: str) -> str:
    """Make one line of what prints, for a title or a name that leaves Remit, as in a commit's subject."""
    words = uncoloured(text).split()
    kept = (word if word.isprintable() else "".join(filter(str.isprintable, word)) for word in words)
    return " ".join(filter(None, kept))


def sentences_of(text: str) -> list[str]:
    """Cut a text between its sentences, and nowhere else."""
    return re.split(rf"(?<=[{ENDS}])(?<!e\.g\.)(?<!i\.e\.)\s+", text.strip())
