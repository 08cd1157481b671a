"""Telling a report's own words from what it pastes: examples, output and lists of versions."""

import re

from remit.domain.ranking.vocabulary import STOP_WORDS
from remit.domain.ranking.words import WORD, is_identifier

_FENCES = ("```", "~~~")
_PASTED_OPENINGS = ("    ", "\t", ">>>", "...", "$ ", "In [", "Out[")
_NOT_PROSE = re.compile(r"[=({]|\d\.\d")
_CALLED_OR_MEMBER = re.compile(r"\b(\w++)\(|[\w)\]]\.(\w+)")


def prose_and_pasted(text: str) -> tuple[list[str], list[str]]:
    """Part the lines of a text. A pasted one is fenced, indented, after a prompt, or has code and no plain English."""
    prose: list[str] = []
    pasted: list[str] = []
    is_fenced = False
    for line in filter(str.strip, text.splitlines()):
        if line.lstrip().startswith(_FENCES) and line.count("```") < 2:
            is_fenced = not is_fenced
        elif is_fenced or line.startswith(_PASTED_OPENINGS) or _is_bare_code(line):
            pasted.append(line)
        else:
            prose.append(line)
    return prose, pasted


def written_as_code(text: str) -> set[str]:
    """The words that are identifiers by their spelling, or that are called, follow a dot or stand in backticks."""
    quoted = WORD.findall(" ".join(re.findall(r"`([^`\n]+)`", text)))
    used = (called or member for called, member in _CALLED_OR_MEMBER.findall(text))
    return {*quoted, *used, *filter(is_identifier, set(WORD.findall(text)))}


def _is_bare_code(line: str) -> bool:
    return bool(_NOT_PROSE.search(line)) and STOP_WORDS.isdisjoint(word for word in line.split() if len(word) > 1)
