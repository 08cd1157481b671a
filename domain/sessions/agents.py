"""A hooked agent: its name, and what each of its steps does to its presence."""

from hashlib import sha256

from msgspec.structs import replace

from remit.domain.presences.events import Intent, Presence
from remit.domain.presences.state import MAX_WORKING_SET
from remit.domain.processes import Process
from remit.domain.sessions.steps import EditSeen
from remit.domain.values import Value

TAG_LENGTH = 8


class Agent(Value, frozen=True):
    name: str
    session_id: str
    parent: str | None
    """For a sub-agent at any depth, the session's top-level agent."""
    process: Process | None

    def child(self, given_id: str) -> "Agent":
        top = self.parent or self.name
        return replace(self, name=f"{top}/{_tag(given_id)}", parent=top)


def top_level(program: str, given_id: str, name: str | None, process: Process | None) -> Agent:
    """The name follows from the program's own id for the session, so every hook arrives at the same one."""
    return Agent(name or f"{program}-{_tag(given_id)}", f"ses_{digest(given_id)}", None, process)


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]


def after_edit(presence: Presence, before: Presence | None, path: str) -> Presence:
    """Another branch in the same worktree is other work. A full working set forgets its oldest path."""
    paths = () if _switched(presence, before) else presence.working_set
    paths = paths if path in paths else (*paths, path)[-MAX_WORKING_SET:]
    return replace(presence, intent=Intent.MUTATE, working_set=paths)


def after_other_step(presence: Presence, before: Presence | None) -> Presence:
    """An agent stays in the worktree where it edits, wherever its shell stands."""
    if _switched(presence, before):
        return replace(presence, intent=Intent.READ, working_set=())
    if before and presence.working_set:
        return replace(presence, worktree=before.worktree, branch=before.branch)
    return presence


def is_first_edit(presence: Presence, last: EditSeen | None) -> bool:
    """Whether this is its first on this branch since it came. Its own calls change a presence, so that cannot say."""
    return last is None or last.branch != presence.branch or last.at < presence.since


def _switched(presence: Presence, before: Presence | None) -> bool:
    return before is not None and before.worktree == presence.worktree and before.branch != presence.branch


def _tag(given_id: str) -> str:
    """Ids can share a long prefix, so a long one is digested and never cut."""
    is_plain = len(given_id) <= TAG_LENGTH and given_id.isascii() and given_id.replace("-", "").isalnum()
    return given_id if is_plain else digest(given_id)[:TAG_LENGTH]
