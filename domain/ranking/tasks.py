"""Reading a task: the terms worth searching for, and the files and names that it spells out."""

import math
import re
from collections import Counter
from itertools import pairwise

from remit.domain.ranking.mentions import TOKEN, files_named, modules_named, tidy
from remit.domain.ranking.prohibitions import prohibitions
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.words import STOP_WORDS, WORD, name_key, terms_in, terms_of
from remit.domain.values import Value

MAX_TERMS = 40
MAX_PHRASES = 12
MAX_MENTIONS = 100

_PREFIX = re.compile(r"(?:\w+\(([^)\n]{1,60})\)!?|([\w./, -]{1,40})):\s|\[([^]\n]{1,40})\]")
_CHANGE_TYPES = frozenset("fix feat chore refactor perf docs doc test tests ci build style task goal bug".split())


class Term(Value, frozen=True):
    text: str
    word: str
    """As the task spelt it."""
    rarity: float
    title: float
    """How much it counts as a word of the first line."""
    detail: float
    """How much it counts as a word of the rest."""
    is_code: bool
    """Whether it was written as an identifier."""


class Task(Value, frozen=True):
    title: str
    terms: tuple[Term, ...]
    phrases: tuple[Term, ...]
    """Neighbouring words that the code joins into one identifier."""
    names: dict[str, Term]
    """The words that some file defines, by their key."""
    area: tuple[str, ...]
    """The terms of a prefix such as `fix(router):`."""
    named: dict[int, float]
    """The files that it gives a path for. An ambiguous name is shared among its files."""
    modules: dict[int, float]
    forbidden: tuple[str, ...]
    text: str
    """Without its prohibitions."""
    unknown: tuple[str, ...]
    """Its words that occur nowhere in the tree."""
    support: float
    """The share of its words that do occur."""


def rarity(holders: int, among: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (among - holders + 0.5) / (holders + 0.5))


def read_task(tree: Tree, text: str) -> Task:
    forbidden, text = prohibitions(tree, text)
    title, _, detail = text.strip().partition("\n")
    in_title, in_detail = WORD.findall(title), WORD.findall(detail)
    quoted = set(WORD.findall(" ".join(text.split("`")[1::2])))
    words = list(dict.fromkeys(in_title + in_detail))
    code = {word for word in words if word in quoted or "_" in word or not word[1:].islower()}

    def weigh(spellings: dict[str, str], field: str, first: Counter[str], rest: Counter[str]) -> list[Term]:
        held = tree.frequencies(field + key for key in spellings)
        terms = [
            Term(
                key,
                word,
                rarity(held[field + key], len(tree.numbers)),
                min(first[key], 1),
                _damp(rest[key]),
                word in code,
            )
            for key, word in spellings.items()
            if field + key in held
        ]
        return sorted(terms, key=lambda term: -term.rarity * (2 * term.title + term.detail) * (1 + term.is_code))

    spellings = {term: word for word in sorted(words, key=code.__contains__) for term in terms_of(word)}
    terms = weigh(spellings, Field.BODY, Counter(terms_in(title)), Counter(terms_in(detail)))
    pairs = [_pairs(in_title), _pairs(in_detail)]
    joined = {term: word for found in pairs for term, word in found if term not in spellings}
    phrases = weigh(joined, Field.BODY, *(Counter(term for term, _ in found) for found in pairs))
    keys = {name_key(word): word for word in sorted(words, key=code.__contains__) if word.lower() not in STOP_WORDS}
    names = weigh(keys, Field.DEFINES, Counter(map(name_key, in_title)), Counter(map(name_key, in_detail)))
    known = {term.text for term in terms}
    content = [word for word in words if terms_of(word)]
    unknown = [word for word in content if 2 * len(known.intersection(terms_of(word))) < len(terms_of(word))]
    named, modules = _mentions(tree, text)
    return Task(
        title,
        tuple(terms[:MAX_TERMS]),
        tuple(phrases[:MAX_PHRASES]),
        {term.text: term for term in names[:MAX_TERMS]},
        _area(title),
        named,
        modules,
        forbidden,
        text,
        tuple(unknown),
        1 - len(unknown) / len(content) if content else 0.0,
    )


def _damp(count: int) -> float:
    return 2 * count / (count + 1)


def _pairs(words: list[str]) -> list[tuple[str, str]]:
    return [
        (terms[-1], f"{first} {second}")
        for first, second in pairwise(words[:400])
        if (terms := terms_of(f"{first}_{second}")) and len(terms) > 1
    ]


def _area(title: str) -> tuple[str, ...]:
    match = _PREFIX.match(title)
    area = next(filter(None, match.groups())) if match else ""
    return () if area.lower() in _CHANGE_TYPES else tuple(dict.fromkeys(terms_in(area)))


def _mentions(tree: Tree, text: str) -> tuple[dict[int, float], dict[int, float]]:
    named: dict[int, float] = {}
    modules: dict[int, float] = {}
    tokens = dict.fromkeys(map(tidy, TOKEN.findall(text)))
    for token in [token for token in tokens if "." in token or "/" in token or ":" in token][:MAX_MENTIONS]:
        files = files_named(tree, token)
        shares, files = (named, files) if files else (modules, list(set(modules_named(tree, token))))
        for file in files:
            shares[file] = max(shares.get(file, 0.0), 1 / len(files))
    return named, modules
