"""Edits that agents did not commit, in a checkout that may hold a person's changes too."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count

from remit.domain.instants import DAY, Instant
from remit.domain.limits import clip
from remit.domain.missions.events import EditsTaken
from remit.domain.sessions.steps import EditSeen
from remit.domain.stamps import digest
from remit.domain.values import Value
from remit.domain.wording import some_of

REMEMBERED_S = 7 * DAY
"""How long after an agent's edit an uncommitted file is still taken for its work."""
MAX_FILES = 500
"""How many of the agents' files one press commits."""
MAX_OTHERS = 20
"""How many other changed files are offered beside them."""
MAX_MESSAGE_BYTES = 72
_FILES_IN_MESSAGE = 2
REFLOG_NOTE = "commit (left edits): "
"""With their `content` after it, this marks in its reflog a branch that holds a copy of edits on the target."""
_BRANCH_WORDS = 6
_CROWD = 100


class LeftEdits(Value, frozen=True):
    """What agents left in one checkout."""

    brain_id: str
    clone_id: str
    worktree: str
    branch: str
    head: str
    is_on_target: bool
    mission_id: str | None
    """That of the branch, if it has one. On the target, the one that holds an earlier copy of these edits."""
    files: tuple[str, ...]
    other_files: int
    """How many more are uncommitted there, which no agent was seen to edit."""
    agent: str
    """The last to edit one."""
    editors: dict[str, str]
    """The last to edit each."""
    title: str | None
    """From its prompt, as its mission would have it."""
    began_at: Instant
    edited_at: Instant
    blobs: dict[str, str | None]
    """The content of each file that is offered: the agents', and a few of the others."""

    @property
    def place(self) -> str:
        return f"{self.brain_id}:{digest((self.worktree, self.branch, self.head))}"

    @property
    def content(self) -> str:
        return digest([(path, self.blobs[path]) for path in self.files])

    def subject(self, path: str) -> str:
        """Name a file as it is, so that a press takes only what its page showed."""
        return f"{self.place}:{digest((path, self.blobs[path]))}"

    def named_by(self, subjects: Collection[str]) -> list[str] | None:
        """Give the files that these subjects name, or None if any of them is no longer as it was shown."""
        paths = {self.subject(path): path for path in self.blobs}
        return sorted(paths[each] for each in subjects) if set(subjects) <= paths.keys() else None

    @property
    def message(self) -> str:
        """A commit's message, for the owner to accept or change. It quotes no prompt, which git could not forget."""
        names = list(dict.fromkeys(path.rpartition("/")[2] for path in self.files))
        return clip(f"Change {some_of(names, _FILES_IN_MESSAGE)}", MAX_MESSAGE_BYTES)


def still_uncommitted(
    edits: Iterable[EditSeen], dirty: Collection[str], committed: Mapping[str, Instant]
) -> list[EditSeen]:
    """Give the last edit of each dirty file, oldest first. A file that was committed since is dirty by another hand."""
    last = {each.path: each for each in edits if each.path in dirty}
    return sorted((each for each in last.values() if committed.get(each.path, "") <= each.at), key=lambda x: x.at)


def offered(files: Sequence[str], dirty: Mapping[str, str | None]) -> dict[str, str | None]:
    """Pick the agents' files and a few others, but none of a crowded folder, such as installed packages."""
    folders = {path: path.rpartition("/")[0].partition("/")[0] for path in dirty.keys() - set(files)}
    crowds = Counter(folders.values())
    few = sorted((crowds[top], path) for path, top in folders.items() if crowds[top] < _CROWD)[:MAX_OTHERS]
    return {path: dirty[path] for path in (*files, *sorted(path for _, path in few))}


def join_copy(left: LeftEdits, mission_id: str, agents: Sequence[str], at: Instant) -> list[EditsTaken]:
    """Record whose edits on the target an open mission has taken. On a branch, the branch says that."""
    return [EditsTaken(mission_id, left.brain_id, tuple(agents), at=at)] if left.is_on_target else []


def branch_for(message: str, taken: Collection[str]) -> str:
    """Name a new branch after the first words of a commit's message."""
    stem = "-".join(re.findall(r"[a-z0-9]+", message.lower())[:_BRANCH_WORDS])[:60] or "edits"
    used = {each.partition("/")[0].lower() for each in taken}
    return next(name for name in (stem if n == 1 else f"{stem}-{n}" for n in count(1)) if name not in used)
