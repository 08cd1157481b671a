"""Which companions join a packet's scope: those that history or notes ask for, and that nobody has ruled out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from remit.domain.notes import ClaimState, Note
from remit.domain.paths import covering
from remit.domain.ranking.companions import is_changelog
from remit.domain.ranking.kinds import is_prose, split
from remit.domain.ranking.prohibitions import NEGATION, is_declined
from remit.domain.ranking.survey import Companion
from remit.domain.text import sentences_of

MAX_COMPANIONS = 3
MIN_NOTES = 2
"""How many notes it takes to bring in a doc. One is enough for a changelog."""

_ASKS = r"\b(?:updat|add|chang(?:e|ed|ing)\b|edit|record|note|mention|entr[yi]|document|need|list|bump|goes|belong)"
_ONLY = (
    r"\b(?:only|just) (?:touch|edit|modify|change)\b|\b(?:touch|edit|modify|change) (?:only|nothing (?:else|but))\b"
    r"|\b(?:no|any) other files?\b|\b(?:touch|edit|modify|change) anything (?:else|outside)\b"
)
_CHANGELOG = r"change ?log|release notes?|news ?fragment|changeset"
LESSON_FRAME = r"(?<=ork on )“.*”|, which its packet had not predicted"
"""The words of a debrief's lesson that are not about the files which it names."""


def companions_for(
    task: str, found: Sequence[Companion], notes: Sequence[Note], closed: Sequence[str], exists: Callable[[str], bool]
) -> tuple[Companion, ...]:
    """Add those that notes ask for to those that were `found`. `closed` has the fences and what the task rules out."""
    wanted: dict[str, Companion] = {}
    for each in (*found, *(each for each in _from_notes(notes) if exists(each.path))):
        wanted.setdefault(each.path, each)
    words = task.lower()
    if not wanted or re.search(_ONLY, words):
        return ()
    allowed = (each for each in wanted.values() if not covering(closed, each.path.rstrip("/")))
    return tuple(each for each in allowed if not _is_declined(words, each.path))[:MAX_COMPANIONS]


def asked_for(text: str) -> set[str]:
    """The docs and changelogs that a note says to change. No note can bring code or settings into scope."""
    if not any(is_prose(path) for path in _paths_in(text)):
        return set()
    sentences = sentences_of(re.sub(LESSON_FRAME, "", text))
    asking = (each for each in sentences if re.search(_ASKS, each.lower()) and not re.search(NEGATION, each.lower()))
    return {path for sentence in asking for path in _paths_in(sentence) if is_prose(path)}


def _from_notes(notes: Iterable[Note]) -> Iterator[Companion]:
    """Another brain's note is about its own files, even where the names are the same."""
    own = (note for note in notes if not note.crossed and note.state is not ClaimState.STALE)
    counts = Counter(path for note in own for path in sorted(asked_for(note.text)))
    for path, count in counts.most_common():
        if count >= MIN_NOTES or is_changelog(path):
            yield Companion(path, "earlier work noted that it needs updating")


def _paths_in(text: str) -> Iterator[str]:
    words = (word.strip("`'\"“”‘’()[],;:!?*").rstrip(".`'\")") for word in text.split())
    paths = (word.removeprefix("./") for word in words if "." in word or word.isupper())
    return (path for path in paths if {"", ".", ".."}.isdisjoint(path.split("/")))


def _is_declined(task: str, path: str) -> bool:
    """Whether the task speaks against a file, even in words that name no path: "no changelog entry"."""
    names = re.escape(path.rstrip("/").rpartition("/")[2].lower())
    names += f"|{_CHANGELOG}" if is_changelog(f"{path}entry" if path.endswith("/") else path) else ""
    names += r"|\b(?:docs|documentation)\b" if split(path)[0] and is_prose(path) else ""
    return is_declined(task, names)
