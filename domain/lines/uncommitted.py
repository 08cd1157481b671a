"""Whether a file's uncommitted change is all the work of agents."""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import StrEnum

from remit.domain.lines.digests import LineKey, split_digests
from remit.domain.lines.events import LinesWritten


class ChangeAuthor(StrEnum):
    """Who made the uncommitted change of a file. Only the first is committed unless the owner ticks it."""

    AGENT = "agent"
    MIXED = "mixed"
    """An agent edited it, and it has changed lines that no agent was seen to write or remove."""
    UNSEEN = "unseen"


def authorship(patch: str | None, written: Iterable[LinesWritten], keys: Sequence[LineKey]) -> ChangeAuthor:
    """Judge a file that an agent edited, by whether the recorded edits account for each changed line of its patch.

    Blank lines prove nothing. Nor does a patch that is too long to read, so the owner has to tick such a file.
    """
    hunks = [hunk for edit in written for hunk in edit.hunks]
    known = {
        "+": {each for hunk in hunks for each in split_digests(hunk.added)},
        "-": {each for hunk in hunks for each in split_digests(hunk.removed)},
    }
    changed = [(line[0], line[1:].strip()) for line in (patch or "").split("\n") if line[:1] in known]
    added, removed = (Counter(text for sign, text in changed if sign == each and text) for each in "+-")
    # git and an agent's tool may align a change differently, so a line that both goes and comes has only moved.
    for sign, lines in (("+", added - removed), ("-", removed - added)):
        digests = [key.digests(lines) for key in keys]
        if not all(any(each[index] in known[sign] for each in digests) for index in range(len(lines))):
            return ChangeAuthor.MIXED
    return ChangeAuthor.MIXED if patch is None else ChangeAuthor.AGENT
