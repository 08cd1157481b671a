"""A hooked agent: its name, and which events follow from each of its steps."""

from collections.abc import Callable, Collection, Mapping, Sequence
from hashlib import sha256
from itertools import accumulate, takewhile

from msgspec.structs import replace

from remit.domain.checkouts import Checkout
from remit.domain.instants import DAY, Instant, elapsed, plus
from remit.domain.limits import clip, first_within
from remit.domain.paths import is_within
from remit.domain.presences.decide import SAME_BEAT_S
from remit.domain.presences.events import AgentKind, Beat, Intent, Presence, PresenceLeft
from remit.domain.presences.state import MAX_WORKING_SET
from remit.domain.processes import Process
from remit.domain.sessions.steps import (
    AgentSeen,
    CommitBegun,
    EditSeen,
    NoticeLeft,
    NoticesGiven,
    PromptSeen,
    ShellSeen,
    TargetSeen,
)
from remit.domain.values import Value

TAG_LENGTH = 8
MAX_NAMED_BYTES = 500
MAX_WORKING_SET_BYTES = 32_000
MAX_NAME_CHARACTERS = 200
TARGET_KEPT_S = DAY
MAX_NOTICE_CHARACTERS = 6_000
"""At one step. With the warnings, that stays under the 10,000 at which an agent program cuts a hook's words."""


class Agent(Value, frozen=True):
    name: str
    session_id: str
    parent: str | None
    """For a sub-agent at any depth, the session's top-level agent."""
    process: Process | None
    program: str = ""
    session: str = ""
    """The program's own id for the session."""
    model: str | None = None
    """As the event at hand names it. Many name none."""

    def child(self, given_id: str) -> "Agent":
        return self.named_child(f"{self.parent or self.name}/{_tag(given_id)}")

    def named_child(self, name: str) -> "Agent":
        """A sub-agent of the same session, which need not have this agent's model."""
        return replace(
            self, name=name, parent=self.parent or self.name, model=self.model if name == self.name else None
        )

    def busy_children(self, live: Sequence[Presence]) -> list["Agent"]:
        names = dict.fromkeys(each.agent_id for each in live if each.parent == self.name and each.busy)
        return [self.named_child(name) for name in names]


class ShellCommand(Value, frozen=True):
    """What a command's words show, as absolute paths with symlinks resolved."""

    written: tuple[str, ...]
    reached: tuple[str, ...]
    """Where a program that may write runs, or what it is pointed at."""
    commits_in: tuple[str, ...] = ()
    """The folder of each git command that commits on the branch which is checked out there now."""
    brings_files: bool = False
    """It has git put other people's work, or earlier work, in the worktree."""


ReadCommand = Callable[[], ShellCommand]
"""Reads a step's shell command. Most are of no consequence, and are never read."""


class AgentStep(Value, frozen=True):
    """What a hook event says of an agent. What it leaves out stays as it was."""

    files: tuple[str, ...] = ()
    """The absolute paths that are being edited, with symlinks resolved."""
    command: ReadCommand | None = None
    busy: bool | None = True
    kind: AgentKind | None = None
    theme: str | None = None


def top_level(program: str, given_id: str, name: str | None, process: Process | None) -> Agent:
    """Name a session's own agent from the program's id for the session, so that every hook arrives at one name."""
    return Agent(name or f"{program}-{_tag(given_id)}", f"ses_{digest(given_id)}", None, process, program, given_id)


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:12]


def after_step(
    presence: Presence, before: Presence | None, agent: Agent, step: AgentStep, edited: Sequence[str]
) -> Presence:
    """Update a renewed presence for a step, which may edit some paths.

    Another branch in the same worktree is other work. A full working set forgets its oldest path. An agent stays in
    the worktree where it edits, wherever its shell stands.
    """
    if before and before.worktree == presence.worktree and before.branch != presence.branch:
        presence = replace(presence, intent=Intent.READ, working_set=())
    if edited:
        newest_first = tuple(dict.fromkeys((*presence.working_set, *edited)))[::-1]
        paths = first_within(newest_first[:MAX_WORKING_SET], MAX_WORKING_SET_BYTES)[::-1]
        presence = replace(presence, intent=Intent.MUTATE, working_set=paths)
    elif before and presence.working_set:
        presence = replace(presence, worktree=before.worktree, branch=before.branch)
    busy = presence.busy if step.busy is None else step.busy
    kind, theme = step.kind or presence.kind, step.theme or presence.theme
    presence = replace(presence, kind=kind, theme=theme, parent=agent.parent)
    return replace(presence, process=agent.process, busy=busy, hooked=True)


def note_agent(
    brain_id: str, clone_id: str | None, agent: Agent, last: AgentSeen | None, at: Instant
) -> list[AgentSeen]:
    """Record an agent's program, session and model, unless they are known. An event with no model changes none."""
    model = _as_name(agent.model or "") or None
    if last and last.session_id == agent.session_id:
        model, clone_id = model or last.model, clone_id or last.clone_id
        if (model, clone_id) == (last.model, last.clone_id):
            return []
    session = (agent.session_id, agent.program, _as_name(agent.session))
    return [AgentSeen(brain_id, agent.name, *session, agent.parent, model, clone_id, at=at)]


def note_edit(
    editor: Presence,
    path: str,
    last: EditSeen | None,
    last_of_path: EditSeen | None,
    live: Sequence[Presence],
    head: str | None = None,
    clone_id: str | None = None,
    prompt: PromptSeen | None = None,
) -> list[EditSeen]:
    """Record an edit, unless it is a quick repeat.

    A debrief asks who edited a file since its sub-agent came, so after an arrival even a quick repeat is recorded.
    So is one in a new turn, and one after a commit on what may be the target, whose `head` is then given.
    """
    arrivals = [other.since for other in live if other.parent and other.worktree == editor.worktree]
    since = max([plus(editor.last_beat, -SAME_BEAT_S), *arrivals, prompt.at if prompt else ""])
    if last_of_path and last_of_path.at >= since and last_of_path.head == head and not _is_first_edit(editor, last):
        return []
    place = (editor.worktree, path, editor.branch, head, head and clone_id)
    return [EditSeen(editor.brain_id, editor.agent_id, *place, at=editor.last_beat)]


def note_shell(
    agent: Presence, worktree: str, command: ReadCommand, last: ShellSeen | None, live: Sequence[Presence]
) -> list[ShellSeen]:
    """Record that a shell may write where a sub-agent works, once since the last of them came."""
    arrivals = [other.since for other in live if other.parent and (other.worktree == worktree or other == agent)]
    if not arrivals or (last and last.at >= max(arrivals)):
        return []
    read = command()
    may_write = any(is_within(path, worktree) for path in (*read.written, *read.reached))
    return [ShellSeen(agent.brain_id, agent.agent_id, worktree, at=agent.last_beat)] if may_write else []


def warn_outside(
    editor: Presence, own: Checkout | None, edited: Checkout, path: str, parent: Presence | None
) -> list[NoticeLeft]:
    """Warn a sub-agent that stands in a linked worktree as it edits the primary checkout, or its parent's worktree."""
    if own is None or own.git_dir == own.common_dir or is_within(edited.root, own.root):
        return []
    in_primary = edited.git_dir == edited.common_dir and is_within(edited.git_dir, own.common_dir)
    in_parents = parent and parent.worktree == edited.root and edited.common_dir == own.common_dir
    if not (in_primary or in_parents):
        return []
    text = (
        f"Remit sees you edit {clip(f'{edited.root}/{path}', MAX_NAMED_BYTES)!r}, which is in "
        f"{'the primary checkout' if in_primary else 'the worktree of your parent'} and outside your own worktree, "
        f"{clip(own.root, MAX_NAMED_BYTES)!r}. Nothing is blocked, but your grade will say so. Make the change in your "
        "worktree, and take back only what you wrote there."
    )
    return [NoticeLeft(editor.brain_id, editor.agent_id, text, at=editor.last_beat)]


def outside(own: Checkout, primary: str, paths: Sequence[str]) -> list[str]:
    """The paths that are in the primary checkout and not in the agent's own worktree, which may lie inside it."""
    return [path for path in paths if is_within(path, primary) and not is_within(path, own.root, own.common_dir)]


def warn_shell_outside(
    brain_id: str, agent: str, own: Checkout, primary: str, last: ShellSeen | None, at: Instant
) -> list[ShellSeen | NoticeLeft]:
    """Record that a sub-agent runs a program in the primary checkout, and warn it. Once is enough."""
    text = (
        f"Remit sees your shell work in the primary checkout, {clip(primary, MAX_NAMED_BYTES)!r}, outside your own "
        f"worktree, {clip(own.root, MAX_NAMED_BYTES)!r}. Nothing is blocked, but if files change there your grade will "
        "say so. Make your changes in your worktree."
    )
    return [] if last else [ShellSeen(brain_id, agent, primary, at=at), NoticeLeft(brain_id, agent, text, at=at)]


def note_commits(
    brain_id: str, agent: Agent, branch: str, head: str | None, clone_id: str, count: int, at: Instant
) -> CommitBegun:
    return CommitBegun(brain_id, agent.name, branch, head, clone_id, count, at=at)


def note_target(brain_id: str, branch: str, at: Instant) -> TargetSeen:
    return TargetSeen(brain_id, branch, at=at)


def may_be_on_target(editor: Presence, target: str | None, seen_target: TargetSeen | None) -> bool:
    """Whether an agent's branch is the target, as set or last seen, or no target is known."""
    known = target or (seen_target.branch if seen_target else editor.branch)
    return editor.branch is not None and editor.branch == known


def may_need_mission(
    editor: Presence, last: EditSeen | None, target: str | None, seen_target: TargetSeen | None
) -> bool:
    """Whether an edit is the agent's first on a branch that is not known to be the target, as set or lately seen."""
    if not target and seen_target and elapsed(seen_target.at, editor.last_beat) < TARGET_KEPT_S:
        target = seen_target.branch
    return editor.branch not in (None, target) and _is_first_edit(editor, last)


def works_on_branch(presence: Presence, live: Sequence[Presence]) -> bool:
    """Whether an agent is to hear its branch's feedback. One that only looks around for its parent would use it up."""
    is_beside_parent = any(each.agent_id == presence.parent and each.worktree == presence.worktree for each in live)
    return presence.intent is Intent.MUTATE or not is_beside_parent


def notice_texts(waiting: Sequence[NoticeLeft], packets: Mapping[str, str]) -> list[str]:
    """Word the notices, each with its packet. From one whose packet is not at hand on, they wait for the next step."""
    ready = takewhile(lambda notice: notice.packet_of is None or notice.packet_of in packets, waiting)
    return [f"{each.text}\n\n{packets[each.packet_of]}" if each.packet_of else each.text for each in ready]


def give_notices(brain_id: str, agent: str, waiting: Sequence[str], at: Instant) -> list[NoticesGiven]:
    """Give the oldest notices that fit in one answer, and always at least one."""
    fitting = sum(total <= MAX_NOTICE_CHARACTERS for total in accumulate(map(len, waiting)))
    return [NoticesGiven(brain_id, agent, max(1, fitting), at=at)] if waiting else []


def end_turn(live: Sequence[Presence], agent: Agent, running: Collection[str] | None, at: Instant) -> list[Beat]:
    """Mark an agent idle in every brain. So is a sub-agent that is not `running`: an interrupted one sends no stop."""
    cut_off = [p for p in live if p.parent == agent.name and running is not None and p.agent_id not in running]
    idle = (p for p in live if p.busy and (p.agent_id == agent.name or p in cut_off))
    return [Beat(replace(presence, busy=False, last_beat=at), at=at) for presence in idle]


def leave_everywhere(roster: Sequence[Presence], agent: Agent, at: Instant) -> list[PresenceLeft]:
    """Take an agent off the roster of every brain, and its sub-agents with it."""
    return [PresenceLeft(each.presence_id, at=at) for each in roster if agent.name in (each.agent_id, each.parent)]


def _is_first_edit(editor: Presence, last: EditSeen | None) -> bool:
    """Whether this is its first on this branch since it came. Its own calls change a presence, so that cannot say."""
    return last is None or last.branch != editor.branch or last.at < editor.since


def _as_name(given: str) -> str:
    return "".join(filter(str.isprintable, given[:MAX_NAME_CHARACTERS])).strip()


def _tag(given_id: str) -> str:
    """Shorten an id for a name. Ids can share a long prefix, so a long one is digested and never cut."""
    is_plain = len(given_id) <= TAG_LENGTH and given_id.isascii() and given_id.replace("-", "").isalnum()
    return given_id if is_plain else digest(given_id)[:TAG_LENGTH]
