"""Every step of a hooked agent is a beat, and a chance to tell it something. An edit imports no more than this."""

from collections.abc import Callable, Collection
from itertools import accumulate

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.instants import plus
from remit.domain.limits import clip, within
from remit.domain.presences.collisions import collisions_of, describe
from remit.domain.presences.events import AgentKind, Beat, Presence
from remit.domain.presences.state import MAX_PATH_BYTES, SAME_BEAT_S, presence_id
from remit.domain.sessions.agents import Agent, after_edit, after_other_step, is_first_edit
from remit.domain.sessions.steps import EditSeen, NoticeLeft, NoticesGiven
from remit.domain.values import Value
from remit.projections.presences import Roster
from remit.projections.steps import Steps
from remit.service.app import App
from remit.service.brains.binding import Binding, bind
from remit.service.ports.log import Transaction
from remit.service.presences import live, record_beat, record_leave, surface

MAX_WARNING_BYTES = 500
MAX_NOTICE_CHARACTERS = 6_000
"""At one step. With the warnings, that stays under the 10,000 at which an agent program cuts a hook's words."""

InTime = Callable[[], bool]
"""Whether the agent is still waiting for the answer. What it cannot hear is not recorded as told."""


class Step(Value, frozen=True):
    """What it leaves out stays as it was."""

    file: str | None = None
    """The absolute path that is being edited, with symlinks resolved."""
    busy: bool | None = True
    kind: AgentKind | None = None
    theme: str | None = None


class Attended(Value, frozen=True):
    news: list[str]
    new_branch: Binding | None
    """Where this was the agent's first edit on a branch that is not known to be the target."""


def attend(app: App, caller: Caller, agent: Agent, step: Step, in_time: InTime | None) -> Attended:
    """With no `in_time`, the step is one at which the agent cannot be told anything."""
    binding, path = _place(app, caller, step.file)
    brain, checkout = binding.brain, binding.checkout
    with app.log.transaction() as log:
        before = log.of(Roster).presences.get(presence_id(brain.brain_id, agent.name))

        def stepped(was: Presence) -> Presence:
            moved = after_edit(was, before, path) if path else after_other_step(was, before)
            busy = was.busy if step.busy is None else step.busy
            kind, theme = step.kind or was.kind, step.theme or was.theme
            return replace(moved, kind=kind, theme=theme, parent=agent.parent, process=agent.process, busy=busy)

        presence = record_beat(app, log, brain.brain_id, checkout, agent.name, stepped)
        present = live(app, log, brain.brain_id)
        is_first = path is not None and _note_edit(log, presence, path, present)
        listens = in_time and in_time()
        news = _warnings(log, presence, present) + _notices(log, brain.brain_id, agent.name) if listens else []
        target = brain.settings.target or log.of(Steps).target(brain.brain_id, log.now)
    return Attended(news, binding if is_first and checkout.branch not in (None, target) else None)


def last_word(app: App, caller: Caller, agent: Agent, in_time: InTime) -> list[str]:
    """The notices for an agent whose turn ends. Any word keeps it going, which a collision is not worth."""
    brain_id = bind(app, caller).brain.brain_id
    with app.log.transaction() as log:
        return _notices(log, brain_id, agent.name) if in_time() else []


def rest(app: App, agent: Agent, running: Collection[str] | None) -> None:
    """The turn is over, in every brain. A sub-agent that is not `running` was interrupted, and sends no stop."""
    with app.log.transaction() as log:
        for presence in live(app, log):
            interrupted = presence.parent == agent.name and running is not None and presence.agent_id not in running
            if presence.busy and (interrupted or presence.agent_id == agent.name):
                log.append(Beat(replace(presence, busy=False, last_beat=log.now), at=log.now))


def depart(app: App, agent: Agent) -> None:
    """It leaves every brain at once, and its sub-agents with it."""
    with app.log.transaction() as log:
        for presence in log.of(Roster).possibly_live(log.now):
            if agent.name in (presence.agent_id, presence.parent):
                record_leave(log, presence.brain_id, presence.agent_id)


def _place(app: App, caller: Caller, file: str | None) -> tuple[Binding, str | None]:
    """The file decides the worktree. One that is in none, or is git's own, is no edit to a brain."""
    within("path", len((file or "").encode()), MAX_PATH_BYTES)
    checkout = app.places.locate(file.rpartition("/")[0] or "/") if file else None
    if file is None or checkout is None or file.startswith(f"{checkout.common_dir}/"):
        return bind(app, caller), None
    return bind(app, replace(caller, cwd=checkout.root)), file.removeprefix(checkout.root).lstrip("/")


def _note_edit(log: Transaction, editor: Presence, path: str, present: list[Presence]) -> bool:
    """Gives whether it is the agent's first on this branch.

    A debrief asks who edited a file since its sub-agent came, so an arrival makes even a quick repeat news.
    """
    steps = log.of(Steps)
    is_first = is_first_edit(editor, steps.last_edit(editor.brain_id, editor.agent_id))
    arrivals = [other.since for other in present if other.parent and other.worktree == editor.worktree]
    since = max([plus(log.now, -SAME_BEAT_S), *arrivals])
    if is_first or not steps.has_edited(editor.agent_id, editor.worktree, path, since):
        log.append(EditSeen(editor.brain_id, editor.agent_id, editor.worktree, path, editor.branch, at=log.now))
    return is_first


def _warnings(log: Transaction, presence: Presence, present: list[Presence]) -> list[str]:
    fresh = surface(log, presence, collisions_of(presence, present))
    lines = [f"Remit sees a collision: {clip(describe(collision), MAX_WARNING_BYTES)}" for collision in fresh]
    advice = (
        f"You are {presence.agent_id}. Nothing is blocked: read a file again before you write it, or tell the user."
    )
    return ["\n".join([*lines, advice])] if lines else []


def _notices(log: Transaction, brain_id: str, agent: str) -> list[str]:
    waiting = [_words(log, notice) for notice in log.of(Steps).waiting(brain_id, agent)]
    fitting = sum(total <= MAX_NOTICE_CHARACTERS for total in accumulate(map(len, waiting)))
    if given := waiting[: max(1, fitting)]:
        log.append(NoticesGiven(brain_id, agent, len(given), at=log.now))
    return given


def _words(log: Transaction, notice: NoticeLeft) -> str:
    if notice.packet_of is None:
        return notice.text
    from remit.service.sessions.packets import stored_prompt

    return f"{notice.text}\n\n{stored_prompt(log, notice.packet_of)}"
