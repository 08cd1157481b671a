"""Which of the claims that a search found are worth an agent's reading: those about its task, each said once."""

import re
from collections.abc import Iterable, Iterator, Set

from remit.domain.delegation.companions import asked_for
from remit.domain.memory.events import Subject
from remit.domain.memory.matching import terms_of_claim, terms_of_task
from remit.domain.memory.state import Claim
from remit.domain.ranking.words import WORD, terms_in

SHORT_TASK_TERMS = 12
"""In a task of more terms than this, one or two are shared with any note by chance."""
SHARED_WITH_LONG_TASK = 3
SAME_WORDS = 0.8
"""The share of a note's terms that an earlier one must have, for it to say nothing new."""
BARE_REMINDER_TERMS = 8

_DENIAL = r"\b(?:not|never|no|without|avoid)\b|n['’]t\b"


class NotePicker:
    """Picks the notes of one packet, and remembers them, so that a lesson does not repeat a finding either."""

    def __init__(self, task: str, subject: Subject) -> None:
        self._words = set(terms_of_task(task, Subject()))
        self._title = set(terms_of_task(task.strip().partition("\n")[0], Subject()))
        self._about = set(terms_of_task("", subject))
        self._said: list[tuple[Set[str], Set[str]]] = []
        self._reminded: set[str] = set()

    def worth_reading(self, claims: Iterable[Claim]) -> Iterator[Claim]:
        return (claim for claim in claims if self._bears_on_task(claim) and self._is_new(claim.text))

    def _bears_on_task(self, claim: Claim) -> bool:
        """Whether it is about a likely file, the block or the runner, or shares more words than chance would give."""
        terms = terms_of_claim(claim)
        if not self._words or terms & self._about:
            return True
        shared = terms & self._words
        in_title = shared & self._title if len(self._title) <= SHORT_TASK_TERMS else set()
        is_of_other_files = bool(claim.subject.paths and self._about)
        if in_title or len(self._words) <= SHORT_TASK_TERMS:
            return len(shared) > is_of_other_files
        return len(shared) >= SHARED_WITH_LONG_TASK

    def _is_new(self, text: str) -> bool:
        """Notes that differ in a number or a denial may contradict each other, so both are kept."""
        terms, files = set(terms_in(text)), asked_for(text)
        marks = {word for word in WORD.findall(text) if any(map(str.isdigit, word))}
        marks |= {"not"} if re.search(_DENIAL, text.lower()) else set()
        is_repeat = any(marks == its and len(terms & said) >= SAME_WORDS * len(terms) > 0 for said, its in self._said)
        is_bare = len(set(terms_in(re.sub("“.*”|which its packet.*", "", text)))) <= BARE_REMINDER_TERMS
        if is_repeat or (files and files <= self._reminded and is_bare):
            return False
        self._said.append((terms, marks))
        self._reminded |= files
        return True
