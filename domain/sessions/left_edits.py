"""Edits that agents made straight on the target and did not commit. No mission holds them until the owner says so."""

import re
from collections.abc import Collection, Iterable, Mapping
from hashlib import sha256
from itertools import count

from remit.domain.instants import DAY, Instant
from remit.domain.sessions.steps import EditSeen
from remit.domain.values import Value

REMEMBERED_S = 7 * DAY
"""How long after an agent's edit an uncommitted file is still taken for its work."""
_BRANCH_WORDS = 6


class LeftEdits(Value, frozen=True):
    """What agents left in one checkout of the target."""

    brain_id: str
    clone_id: str
    target: str
    files: tuple[str, ...]
    other_files: int
    """How many more are uncommitted there, which no agent was seen to edit."""
    agent: str
    """The last to edit one."""
    title: str | None
    """From its prompt, as its mission would have it."""
    edited_at: Instant
    content: str
    """A digest of the files as they are, so that a press takes only what its page showed."""

    @property
    def subject(self) -> str:
        return f"{self.brain_id}:{self.clone_id}:{self.content}"


def still_uncommitted(
    edits: Iterable[EditSeen], dirty: Collection[str], committed: Mapping[str, Instant]
) -> list[EditSeen]:
    """Give the last edit of each dirty file, oldest first. A file that was committed since is dirty by another hand."""
    last = {each.path: each for each in edits if each.path in dirty}
    return sorted((each for each in last.values() if committed.get(each.path, "") <= each.at), key=lambda x: x.at)


def content_of(files: Iterable[str], blobs: Mapping[str, str | None]) -> str:
    return sha256(repr([(path, blobs[path]) for path in files]).encode()).hexdigest()[:16]


def branch_for(message: str, taken: Collection[str]) -> str:
    """Name a new branch after the first words of a commit's message."""
    stem = "-".join(re.findall(r"[a-z0-9]+", message.lower())[:_BRANCH_WORDS])[:60] or "edits"
    used = {each.partition("/")[0].lower() for each in taken}
    return next(name for name in (stem if n == 1 else f"{stem}-{n}" for n in count(1)) if name not in used)
