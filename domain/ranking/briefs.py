"""Finding the task in what was pasted: a brief's standing instructions and a trace's foreign frames are not it."""

import re
from collections import Counter
from itertools import groupby

from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.vocabulary import PROCEDURAL, ROUTINE
from remit.domain.ranking.words import WORD, terms_in
from remit.domain.values import Value

MIN_BRIEF_WORDS = 60
MAX_TITLE_WORDS = 30
MAX_PROCEDURE = 0.3
"""A passage with more than this share of procedural words is an instruction."""
MAX_PASSAGES = 4

_TASK_LABELS = frozenset("task goal objective assignment mission problem bug issue request todo job title".split())
_LABEL = r"[\s#*_<>\d.-]*(?:(?:your|the|my|current|actual|specific)\s+)*(\w+)(?:\s+(?:is|description|statement))?[*_]*(?:[:>][*_]*|\s*$)"
_FOREIGN_FRAME = (
    r'(?m)^\s*File "[^"\n]*(?:-packages|lib/python|<frozen)[^\n]*(?:\n {4}[^\n]*){0,2}'
    r"|^\s*at [^\n]*(?:node_modules|node:|java\.base/|/rustc/)[^\n]*"
    r"|Traceback \(most recent call last\):"
)


class Focus(Value, frozen=True):
    title: str
    """The line or sentence that states the task."""
    detail: str


class _Passage(Value, frozen=True):
    text: str
    procedure: float
    substance: float
    """How much of the repository's own vocabulary it uses."""


def focus(tree: Tree, text: str) -> Focus:
    if "Traceback" in text or " at " in text or "\tat " in text:
        text = re.sub(_FOREIGN_FRAME, "", text)
    title, _, detail = text.strip().partition("\n")
    if len(text.split(maxsplit=MIN_BRIEF_WORDS)) <= MIN_BRIEF_WORDS:
        return Focus(title, detail)
    if section := _labelled_section(text):
        return _opened(section)
    passages = _passages(tree, text)
    own = [passage for passage in passages if passage.procedure <= MAX_PROCEDURE and passage.substance]
    procedural = sum(len(passage.text) for passage in passages if passage.procedure > MAX_PROCEDURE)
    if not own or procedural < len(text) / 2:
        is_titled = not own or _procedure(terms_in(title)) <= 2 * MAX_PROCEDURE or not detail
        return _opened(text if is_titled else "\n".join(passage.text for passage in own))
    best = sorted(own, key=lambda passage: -passage.substance)[:MAX_PASSAGES]
    near = [passage for passage in own if passage in best and passage.substance >= best[0].substance / 2]
    return _opened("\n".join(passage.text for passage in near))


def _opened(text: str) -> Focus:
    """Its first line is the title, or only that line's first sentence if it is long."""
    title, _, detail = text.strip().partition("\n")
    if len(title.split()) > MAX_TITLE_WORDS:
        title, stop, rest = title.partition(". ")
        detail = f"{rest}\n{detail}" if stop else detail
    return Focus(title, detail)


def _labelled_section(text: str) -> str:
    """From a heading such as "Your task:" on, less the instructions, if instructions came before it."""
    lines = text.splitlines()
    for index, line in enumerate(lines):
        label = re.match(_LABEL, line[:80], re.IGNORECASE)
        if label and label[1].lower() in _TASK_LABELS:
            before = terms_in("\n".join(lines[:index]))
            if before and _procedure(before) <= MAX_PROCEDURE:
                return ""
            first, *rest = _paragraphs("\n".join((line[label.end() :], *lines[index + 1 :]))) or [""]
            kept = (paragraph for paragraph in rest if _procedure(terms_in(paragraph)) <= MAX_PROCEDURE)
            return "\n".join((first, *kept))
    return ""


def _paragraphs(text: str) -> list[str]:
    runs = groupby(text.splitlines(), key=lambda line: bool(line.strip()))
    return ["\n".join(lines) for is_text, lines in runs if is_text]


def _passages(tree: Tree, text: str) -> list[_Passage]:
    """Paragraphs, or the sentences of a long one. What is said twice is boilerplate."""
    pieces = [
        piece
        for paragraph in _paragraphs(text)
        for piece in (re.split(r"(?<=[.!?])\s+", paragraph) if len(paragraph) > 1500 else [paragraph])
    ]
    terms = [terms_in(piece) for piece in pieces]
    said = Counter(map(frozenset, terms))
    spread = Counter(term for found in terms for term in set(found))
    topical = spread.keys() - PROCEDURAL - ROUTINE
    held = tree.frequencies(field + term for term in topical for field in (Field.DEFINITION, Field.FILE_NAME))
    passages = []
    for piece, found in zip(pieces, terms, strict=True):
        worth = sum(
            ((Field.DEFINITION + term in held) + (Field.FILE_NAME + term in held)) / spread[term] ** 0.5
            for term in sorted(topical.intersection(found))
        )
        procedure = 1.0 if said[frozenset(found)] > 1 else _procedure(found)
        passages.append(_Passage(piece, procedure, worth * (1 - procedure) / (len(WORD.findall(piece)) + 5) ** 0.5))
    return passages


def _procedure(terms: list[str]) -> float:
    return sum(term in PROCEDURAL for term in terms) / (len(terms) + 1)
