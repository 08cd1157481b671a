"""Which of the claims that a search found are worth an agent's reading: those about its task, each said once."""

import re
from collections.abc import Iterable, Iterator, Set

from remit.domain.delegation.companions import LESSON_FRAME, asked_for
from remit.domain.memory.events import Subject
from remit.domain.memory.matching import terms_of_claim, terms_of_task
from remit.domain.memory.state import Claim
from remit.domain.ranking.words import terms_in

SHORT_TASK_TERMS = 12
"""In a task of more terms than this, one or two are shared with any note by chance."""
SHARED_WITH_LONG_TASK = 3
BARE_REMINDER_TERMS = 12
"""A note that is this short, and asks for a file that an earlier one asked for, has nothing to add."""

_DENIAL = r"\b(?:not|never|no|without|avoid)\b|n['’]t\b"
_FILLERS = frozenset(terms_in("always remember reminder make sure please note need must should too every important"))


class NotePicker:
    """Picks the notes of one packet, and remembers them, so that a lesson does not repeat a finding either."""

    def __init__(self, task: str, subject: Subject) -> None:
        self._words = set(terms_of_task(task, Subject()))
        self._title = set(terms_of_task(task.strip().partition("\n")[0], Subject()))
        self._about = set(terms_of_task("", subject))
        self._said: list[tuple[Set[str], bool]] = []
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
        """Whether a note has a word or a number that no one earlier note has, or denies what that one says."""
        gist, files = re.sub(LESSON_FRAME, "", text), asked_for(text)
        terms = {*terms_in(gist), *re.findall(r"\w*\d\w*", gist)} - _FILLERS
        denies = bool(re.search(_DENIAL, gist.lower()))
        is_repeat = bool(terms) and any(terms <= said and denies == denied for said, denied in self._said)
        is_reminder = bool(files) and files <= self._reminded and len(terms) <= BARE_REMINDER_TERMS
        if is_repeat or is_reminder:
            return False
        self._said.append((terms, denies))
        self._reminded |= files
        return True
