"""Finding the task in what was pasted: a brief's standing instructions and a trace's foreign frames are not it."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from remit.domain.ranking.mentions import TOKEN, files_named, tidy
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.vocabulary import ADDRESSING, PROCEDURAL, ROUTINE
from remit.domain.ranking.words import WORD, is_identifier, terms_of
from remit.domain.values import Value

BRIEF_SHARES = ((600, 0.12), (300, 0.22), (60, 0.33))
"""A text of so many words is a brief if this share of them is procedural."""
ORDER_WEIGHT = 2
"""A word such as "you" or "must" counts as this many procedural ones."""
MAX_TITLE_WORDS = 30
MAX_PARAGRAPH_LENGTH = 1200
MAX_TITLE_PROCEDURE = 0.5
MAX_SEQUEL_PROCEDURE = 0.15
OPENING_BONUS = 4.0

_LABEL = (
    r"(?im)(?:^|(?<=\. ))[ \t#*_<\d.-]{0,12}(?:(?:your|the|specific|actual) ){0,2}"
    r"(?:task|goal|objective|assignment|mission|problem|bug|job)(?: is| description)?[*_]*(?:[:>][*_]*| *$)"
)
_FOREIGN_FRAME = (
    r'(?m)^[ \t]*File "[^"\n]*(?:-packages|lib/python|<frozen)[^\n]*(?:\n {4}[^\n]*){0,2}'
    r"|^[ \t]*at [^\n]*(?:node_modules|node:|java\.base/|/rustc/)[^\n]*"
    r"|Traceback \(most recent call last\):"
)


class _Passage(Value, frozen=True):
    text: str
    terms: frozenset[str]
    """Those that are neither routine nor procedural."""
    procedure: float
    """The share of it that is procedural."""
    substance: float
    """How much of the repository's own vocabulary it uses."""
    is_title: bool
    """Whether it is one short line that gives no order."""


def focus(tree: Tree, text: str) -> tuple[str, str]:
    """Find the line or sentence that states the task, and the detail that goes with it."""
    if 'File "' in text or "  at " in text or "\tat " in text:
        text = re.sub(_FOREIGN_FRAME, lambda frame: frame[0] * _is_installed_copy(tree, frame[0]), text)
    if _is_brief(text):
        passages = _passages(tree, text)
        text = _labelled(passages) or _most_substantial(passages)
    title, _, detail = text.strip().partition("\n")
    if len(title.split(maxsplit=MAX_TITLE_WORDS)) > MAX_TITLE_WORDS:
        title, _, rest = title.partition(". ")
        detail = f"{rest}\n{detail}"
    return title, detail


def _is_installed_copy(tree: Tree, frame: str) -> bool:
    """Whether a frame among the installed packages is of this repository, as it is in its users' reports."""
    return any(files_named(tree, tidy(token)) for token in TOKEN.findall(frame.partition(",")[0]) if "." in token)


def _is_brief(text: str) -> bool:
    words = Counter(WORD.findall(text))
    needed = next((share for length, share in BRIEF_SHARES if words.total() > length), None)
    if needed is None:
        return False
    orders = sum(count for word, count in words.items() if word.lower() in ADDRESSING)
    procedural = sum(count for word, count in words.items() if not PROCEDURAL.isdisjoint(terms_of(word)))
    return procedural + ORDER_WEIGHT * orders >= needed * words.total()


def _labelled(passages: list[_Passage]) -> str:
    """What follows a label such as "Your task:"."""
    for index, passage in enumerate(passages):
        if label := re.search(_LABEL, passage.text):
            opening = passage.text[label.end() :].strip()
            start = min(index + (not opening), len(passages) - 1)
            title = [
                each.text for each in passages[: min(index, 1)] if each.is_title and each.terms & passages[start].terms
            ]
            return "\n".join((*title, opening or passages[start].text, *_sequel(passages, start)))
    return ""


def _most_substantial(passages: list[_Passage]) -> str:
    """The passage that says most about this repository, from its title on if it has one."""
    scores = [passage.substance for passage in passages]
    scores[0] *= OPENING_BONUS if passages[0].is_title else 1
    start = scores.index(max(scores))
    near = range(max(0, start - 3), start)
    first = next(
        (index for index in near if passages[index].is_title and passages[index].terms & passages[start].terms), start
    )
    return "\n".join((*(passage.text for passage in passages[first : start + 1]), *_sequel(passages, start)))


def _sequel(passages: list[_Passage], start: int) -> Iterator[str]:
    """The passages that go on about the same thing. The more words one shares, the more procedural it may be."""
    terms = set(passages[start].terms)
    for passage in passages[start + 1 :]:
        shared = len(terms & passage.terms) / (min(len(terms), len(passage.terms)) + 1)
        if passage.procedure > MAX_SEQUEL_PROCEDURE + shared:
            return
        terms |= passage.terms
        yield passage.text


def _passages(tree: Tree, text: str) -> list[_Passage]:
    pieces = list(_pieces(text))
    words = [WORD.findall(piece) for piece in pieces]
    terms = [[term for word in own for term in terms_of(word)] for own in words]
    repeats = Counter(map(frozenset, terms))
    fields = (Field.DEFINITION, Field.FILE_NAME, Field.FOLDER)
    held = tree.frequencies(field + term for term in frozenset().union(*repeats) for field in fields)
    # In a git client, "branch" is the subject and no instruction.
    procedural = {term for term in PROCEDURAL if term in ROUTINE or held.get(Field.FILE_NAME + term, 0) < 3}

    def worth(term: str) -> float:
        is_in_a_path = Field.FILE_NAME + term in held or Field.FOLDER + term in held
        return 0.1 + math.sqrt(min(held.get(Field.DEFINITION + term, 0), 4)) / 2 + is_in_a_path

    passages = []
    for piece, said, own in zip(pieces, words, terms, strict=True):
        orders = ORDER_WEIGHT * sum(word.lower() in ADDRESSING for word in said)
        procedure = (sum(term in procedural for term in own) + orders) / (len(own) + orders + 1)
        if repeats[frozenset(own)] > 2:
            procedure = 1.0
        topical = frozenset(own) - procedural - ROUTINE
        defined = {
            term
            for word in said
            if is_identifier(word)
            for term in terms_of(word)[-1:]
            if Field.DEFINITION + term in held
        }
        substance = (
            (sum(map(worth, sorted(topical))) + 2 * len(defined)) * (1 - procedure) ** 2 / (len(said) + 5) ** 0.75
        )
        is_title = len(said) <= MAX_TITLE_WORDS and "\n" not in piece and not orders and procedure < MAX_TITLE_PROCEDURE
        passages.append(_Passage(piece, topical, procedure, substance, is_title))
    return passages


def _pieces(text: str) -> Iterator[str]:
    """Paragraphs, or the lines and sentences of a long one."""
    for is_text, lines in groupby(text.splitlines(), key=lambda line: bool(line.strip())):
        if is_text:
            paragraph = "\n".join(lines)
            yield from (
                re.split(r"(?<=[.!?])\s+|\n", paragraph) if len(paragraph) > MAX_PARAGRAPH_LENGTH else [paragraph]
            )
