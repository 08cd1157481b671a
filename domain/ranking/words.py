"""Turning code and prose into the terms that are indexed and searched."""

import re
from functools import lru_cache
from zlib import crc32

from Stemmer import Stemmer

from remit.domain.ranking.vocabulary import STOP_WORDS

WORD = re.compile(r"\w+")
MAX_WORD_LENGTH = 64
"""Anything longer is a hash or encoded data."""
WORDS_REMEMBERED = 20_000
"""Each costs about 700 bytes in every process that reads files, and more than this saves little time."""

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_FIRST_IDEOGRAPH = "\u2e80"
_FIRST_MARK = 0x100
_MARKS = 0xD800 - _FIRST_MARK  # Up to the surrogates, which cannot be encoded.
_stem = Stemmer("english", 0).stemWord


def parts_of(word: str) -> list[str]:
    """The words in an identifier: `parseHTTP_header` has parse, http and header."""
    if word.isascii():
        return [word] if word.isalpha() and word.islower() else [*map(str.lower, _PART.findall(word))]
    return [part for part in word.casefold().split("_") if part]


def is_identifier(word: str) -> bool:
    """Whether it is written as only code is: with an underscore, or a capital after its first letter."""
    return "_" in word or word[1:] != word[1:].lower()


def name_key(word: str) -> str:
    """An identifier in the one form that all its spellings share, whatever their case or underscores."""
    return word.replace("_", "").replace("-", "").casefold()


@lru_cache(maxsize=WORDS_REMEMBERED)
def terms_of(word: str) -> tuple[str, ...]:
    """The stem of each part of a word and, last, of the whole if it has several."""
    if len(word) > MAX_WORD_LENGTH:
        return ()
    if not word.isascii() and max(word) >= _FIRST_IDEOGRAPH:
        return _unspaced(word)
    parts = parts_of(word)
    terms = [*filter(None, map(_term_of_part, parts))]
    if len(parts) > 1:
        terms.append(_stem("".join(parts)))
    return tuple(terms)


@lru_cache(maxsize=WORDS_REMEMBERED // 2)
def _term_of_part(part: str) -> str | None:
    return _stem(part) if len(part) > 1 and part not in STOP_WORDS and not _is_noise(part) else None


def terms_in(text: str) -> list[str]:
    return [term for word in WORD.findall(text) for term in terms_of(word)]


@lru_cache(maxsize=WORDS_REMEMBERED // 2)
def mark(text: str) -> str:
    """One character that stands for a term or a word, so that finding a phrase is a search for a short string."""
    return chr(_FIRST_MARK + crc32(text.encode(errors="replace")) % _MARKS)


@lru_cache(maxsize=WORDS_REMEMBERED)
def marks_of(word: str) -> str:
    """The marks of a word's parts, in order."""
    terms = terms_of(word)
    return "".join(map(mark, terms[:-1] if len(parts_of(word)) > 1 else terms))


def _is_noise(part: str) -> bool:
    """Whether a part is not worth indexing. Of numbers, only three digits tend to name something, such as a status."""
    return part.isdigit() and len(part) != 3


def _unspaced(word: str) -> tuple[str, ...]:
    """Split Chinese or Japanese into pairs of characters, which stand in for words since it has no spaces."""
    terms: list[str] = []
    for index, run in enumerate(re.split(f"([{_FIRST_IDEOGRAPH}-\U0010ffff]+)", word)):
        if index % 2:
            terms += (run[start : start + 2] for start in range(max(1, len(run) - 1)))
        elif run:
            terms += terms_of(run)
    return tuple(terms)
