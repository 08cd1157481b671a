"""Reading a task: the terms worth searching for, and the files and names that it spells out."""

import math
import re
from collections import Counter
from itertools import pairwise

from remit.domain.ranking.briefs import focus
from remit.domain.ranking.examples import prose_and_pasted, written_as_code
from remit.domain.ranking.frames import Frame, frames_in
from remit.domain.ranking.history import History
from remit.domain.ranking.mentions import mentions
from remit.domain.ranking.prohibitions import prohibitions
from remit.domain.ranking.tree import Field, Tree
from remit.domain.ranking.vocabulary import STOP_WORDS, listed
from remit.domain.ranking.words import WORD, name_key, parts_of, terms_in, terms_of
from remit.domain.values import Value

MAX_TERMS = 60
MAX_PHRASES = 24
DETAIL_WEIGHT = 0.4
"""What a word counts for outside the title."""
PASTED_WEIGHT = 0.3
"""What is left of that for a word that only an example or an output has. Most of those are beside the point."""
MAX_IDENTIFIERS = 100
MIN_PASTED_LINES = 2

_PREFIX = re.compile(r"(?:\w+\(([^)\n]{1,60})\)!?|([\w./, -]{1,40})):\s|\[([^]\n]{1,40})\]")
_CHANGE_TYPES = listed("fix feat chore refactor perf docs doc test tests ci build style task goal bug")


class Term(Value, frozen=True):
    text: str
    word: str
    """As the task spelt it."""
    emphasis: float
    """From where and how often the task says it."""
    weight: float
    """The emphasis, less what many of this repository's commits would say."""
    rarity: float
    is_in_title: bool
    is_code: bool
    """Whether it was written as an identifier."""

    @property
    def worth(self) -> float:
        return self.weight * self.rarity


class Task(Value, frozen=True):
    title: str
    words: dict[str, float]
    """Each word as written, with its emphasis."""
    terms: tuple[Term, ...]
    phrases: dict[tuple[str, str], float]
    """Neighbouring terms, with their emphasis."""
    names: tuple[Term, ...]
    """The identifiers and capitalised words that some file defines."""
    identifiers: dict[str, float]
    """The words that may name something in the code, as written, with how much each counts. The first count most."""
    frames: tuple[Frame, ...]
    is_report: bool
    """Whether it shows a symptom, by an example, an output or a trace. What it names is then less often at fault."""
    area: tuple[str, ...]
    """The terms of a prefix such as `fix(router):`."""
    named: dict[int, float]
    """The files that it gives a path, frame or module for, and how surely."""
    forbidden: tuple[str, ...]
    unknown: tuple[str, ...]
    """Its words that occur nowhere in the tree."""


def rarity(holders: int, among: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (among - holders + 0.5) / (holders + 0.5))


def read_task(tree: Tree, history: History, text: str) -> Task:
    forbidden, text = prohibitions(tree, text)
    title, detail = focus(tree, text)
    in_title, in_detail = WORD.findall(title), WORD.findall(detail)
    words = dict.fromkeys(in_title + in_detail, DETAIL_WEIGHT) | dict.fromkeys(in_title, 1.0)
    words = {word: emphasis for word, emphasis in words.items() if terms_of(word)}
    code = written_as_code(f"{title}\n{detail}")
    prose, pasted = prose_and_pasted(detail)
    frames = frames_in(text)
    held = _holders(tree, {term for word in words for term in terms_of(word)})
    terms = _terms(
        tree, history, _emphases(title, prose, pasted), title, sorted(words, key=code.__contains__), code, held
    )
    unknown = [word for word in words if not _is_known(word, held)]
    return Task(
        title,
        words,
        tuple(terms),
        _phrases(in_title, in_detail, terms),
        _names(tree, words, code),
        _identifiers(in_title, in_detail, code),
        tuple(frames),
        len(pasted) >= MIN_PASTED_LINES or bool(frames),
        _area(title),
        mentions(tree, text, f"{title}\n{detail}", frames),
        forbidden,
        tuple(unknown),
    )


def _holders(tree: Tree, terms: set[str]) -> dict[str, int]:
    """How many files have each term in their body or, if none has, in their path."""
    held = tree.frequencies(terms)
    in_paths = tree.frequencies(
        field + term for term in terms - held.keys() for field in (Field.FILE_NAME, Field.FOLDER)
    )
    for key, count in in_paths.items():
        held[key[1:]] = held.get(key[1:], 0) + count
    return held


def _emphases(title: str, prose: list[str], pasted: list[str]) -> dict[str, float]:
    """How much each term counts, from where and how often the task says it."""
    in_title, in_prose = set(terms_in(title)), Counter(terms_in(" ".join(prose)))
    in_detail = in_prose + Counter(terms_in(" ".join(pasted)))
    return {
        term: (term in in_title)
        + _repeated(in_detail[term]) * (1 if term in in_title or term in in_prose else PASTED_WEIGHT)
        for term in (*in_title, *in_detail)
    }


def _repeated(count: int) -> float:
    """What a word counts for that the detail says so many times."""
    return DETAIL_WEIGHT * 2 * count / (count + 1)


def _identifiers(in_title: list[str], in_detail: list[str], code: set[str]) -> dict[str, float]:
    """Weigh what is written as code. A title's plain word may be a name too."""
    titled, counts = set(map(str.lower, in_title)), Counter(in_detail)
    plain = {word: DETAIL_WEIGHT for word in (*in_title, *titled) if word.lower() not in STOP_WORDS}
    weights = plain | {word: 1.0 if word.lower() in titled else _repeated(counts[word]) for word in code}
    ordered = sorted((word for word in weights if len(word) > 1), key=lambda word: (-weights[word], -len(word), word))
    return {word: weights[word] for word in ordered[:MAX_IDENTIFIERS]}


def _terms(
    tree: Tree,
    history: History,
    emphases: dict[str, float],
    title: str,
    words: list[str],
    code: set[str],
    held: dict[str, int],
) -> list[Term]:
    """Pick the task's most telling terms, best first."""
    in_title = set(terms_in(title))
    commits = len(history.lengths)
    terms = []
    spellings = {term: word for word in words for term in terms_of(word) if term in held}
    for text, word in spellings.items():
        emphasis = emphases.get(text, 0.0)
        novelty = rarity(len(history.mentions_of(text)), commits) / rarity(0, commits)
        weight = emphasis * novelty
        terms.append(
            Term(text, word, emphasis, weight, rarity(held[text], len(tree.numbers)), text in in_title, word in code)
        )
    return sorted(terms, key=lambda term: -term.worth * (1 + term.is_code + term.is_in_title))[:MAX_TERMS]


def _phrases(in_title: list[str], in_detail: list[str], terms: list[Term]) -> dict[tuple[str, str], float]:
    worth = {term.text: term.worth for term in terms}
    phrases: dict[tuple[str, str], float] = {}
    for words, emphasis in ((in_detail, DETAIL_WEIGHT), (in_title, 1.0)):
        sequence = (term for word in words for term in terms_of(word)[: -1 if len(parts_of(word)) > 1 else None])
        phrases |= {pair: emphasis for pair in pairwise(sequence) if pair[0] in worth and pair[1] in worth}
    best = sorted(phrases, key=lambda pair: -phrases[pair] * (worth[pair[0]] + worth[pair[1]]))
    return {pair: phrases[pair] for pair in best[:MAX_PHRASES]}


def _names(tree: Tree, words: dict[str, float], code: set[str]) -> tuple[Term, ...]:
    keys = {name_key(word): word for word in words if word in code or word[0].isupper()}
    held = tree.frequencies(Field.DEFINES + key for key in keys.keys() - STOP_WORDS)
    names = (
        Term(key, word, words[word], words[word], 1 / held[Field.DEFINES + key], words[word] == 1, word in code)
        for key, word in keys.items()
        if Field.DEFINES + key in held
    )
    return tuple(sorted(names, key=lambda name: -name.worth)[:MAX_TERMS])


def _is_known(word: str, held: dict[str, int]) -> bool:
    """Whether the tree has the whole word, or half its longer parts. Two letters can be found anywhere."""
    *parts, whole = terms_of(word)
    return (
        whole in held
        or 2 * sum(part in held for part in parts if len(part) > 2 or not part.isascii()) >= len(parts) > 0
    )


def _area(title: str) -> tuple[str, ...]:
    match = _PREFIX.match(title)
    area = next(filter(None, match.groups())) if match else ""
    return () if area.lower() in _CHANGE_TYPES else tuple(dict.fromkeys(terms_in(area)))
