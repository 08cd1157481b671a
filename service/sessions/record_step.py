"""Recording a hooked agent's step as a beat, and finding what it is to hear. An edit imports no more than this."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.limits import BYTES_PER_TOKEN, clip, within
from remit.domain.presences import decide
from remit.domain.presences.collisions import collisions_of, describe
from remit.domain.presences.events import Presence
from remit.domain.sessions import agents
from remit.domain.sessions.agents import Agent, AgentStep, ShellCommand
from remit.projections.feedback import UnheardFeedback
from remit.projections.presences import Collisions, Roster
from remit.projections.steps import Steps
from remit.service.brains.binding import Binding, bind

if TYPE_CHECKING:
    from remit.domain.checkouts import Checkout
    from remit.service.app import App
    from remit.service.ports.log import Transaction

MAX_WARNING_BYTES = 500
ADVICE = "Nothing is blocked: read a file again before you write it, or tell the user."

InTime = Callable[[], bool]
"""Whether the agent is still waiting for the answer. What it cannot hear is not recorded as told."""


def record_step(
    app: App,
    caller: Caller,
    agent: Agent,
    step: AgentStep,
    in_time: InTime | None,
    if_nothing: Callable[[], None] | None = None,
) -> tuple[list[str], list[Binding]]:
    """Beat for a step. Gives what the agent is to hear, and the worktrees whose branch may need a mission.

    With no `in_time`, the step is one at which the agent cannot be told anything. `if_nothing` is called where
    both answers are empty, and before the commit, so that the agent need not wait for the disk.
    """
    places = _by_worktree(app, caller, step.files)
    standing = app.places.locate(caller.cwd) if agent.parent and step.files else None
    packets = _late_packets(app, agent, [binding for binding, _ in places]) if in_time else {}
    news: list[str] = []
    new_branches: list[Binding] = []
    with app.log.transaction() as log:
        for binding, paths in places:
            brain, steps, alive = binding.brain, log.of(Steps), app.processes.alive
            before = log.of(Roster).find(brain.brain_id, agent.name)
            last_edit = steps.last_edit(brain.brain_id, agent.name)
            renewed = decide.renewed(before, brain.brain_id, agent.name, app.host, binding.checkout, log.now, alive)
            presence = agents.after_step(renewed, before, agent, step, paths)
            log.append(*decide.beat(before, presence))
            last_seen = steps.agent(brain.brain_id, agent.name)
            log.append(*agents.note_agent(brain.brain_id, binding.clone_id, agent, last_seen, log.now))
            present = log.of(Roster).live(log.now, brain.brain_id, alive)
            seen_target, head = steps.targets.get(brain.brain_id), None
            if paths and agents.may_be_on_target(presence, brain.settings.target, seen_target):
                head = app.places.tip(binding.checkout.common_dir, str(presence.branch))
            for path in paths:
                last_of_path = steps.last_edit_of(presence, path)
                since = (head, binding.clone_id, steps.last_prompt(brain.brain_id, agent.name))
                log.append(*agents.note_edit(presence, path, last_edit, last_of_path, present, *since))
                if agent.parent and last_of_path is None:
                    parent = next((each for each in present if each.agent_id == agent.parent), None)
                    log.append(*agents.warn_outside(presence, standing, binding.checkout, path, parent))
            if step.command:
                last_shell = steps.shell_in(binding.checkout.root, agent.name)
                log.append(*agents.note_shell(presence, binding.checkout.root, step.command, last_shell, present))
            if in_time and in_time():
                news += _warn(log, presence, present) + _give(log, brain.brain_id, agent.name, packets)
                if agents.works_on_branch(presence, present):
                    news += _feedback(app, log, binding, agent.name, news, in_time)
            if paths and agents.may_need_mission(presence, last_edit, brain.settings.target, seen_target):
                new_branches.append(binding)
        if if_nothing and not (news or new_branches):
            if_nothing()
    return news, new_branches


def record_command(app: App, caller: Caller, agent: Agent, command: ShellCommand) -> None:
    """Record what the shell of a sub-agent with its own worktree is about to do in the primary checkout."""
    own = app.places.locate(caller.cwd)
    if own is None or (primary := app.places.clone(own).root) == own.root:
        return
    if written := agents.outside(own, primary, command.written):
        record_step(app, caller, agent, AgentStep(tuple(written)), None)
    if agents.outside(own, primary, command.reached):
        brain_id = bind(app, caller).brain.brain_id
        with app.log.transaction() as log:
            last = log.of(Steps).shell_in(primary, agent.name)
            log.append(*agents.warn_shell_outside(brain_id, agent.name, own, primary, last, log.now))


def give_notices(app: App, caller: Caller, agent: Agent, in_time: InTime) -> list[str]:
    """Notices and feedback for an agent whose turn ends. Any word keeps it going, which a collision is not worth."""
    binding = bind(app, caller)
    packets = _late_packets(app, agent, [binding])
    with app.log.transaction() as log:
        news = _give(log, binding.brain.brain_id, agent.name, packets) if in_time() else []
        return news + _feedback(app, log, binding, agent.name, news, in_time)


def end_turn(app: App, agent: Agent, running: Collection[str] | None) -> None:
    with app.log.transaction() as log:
        log.append(*agents.end_turn(log.of(Roster).live(log.now, alive=app.processes.alive), agent, running, log.now))


def leave_everywhere(app: App, agent: Agent) -> None:
    with app.log.transaction() as log:
        log.append(*agents.leave_everywhere(log.of(Roster).possibly_live(log.now), agent, log.now))


def worktree_of(app: App, file: str) -> Checkout | None:
    """The worktree that an edit of a file is in. A file that is in no worktree, or is git's own, is no edit."""
    checkout = app.places.locate(file.rpartition("/")[0] or "/")
    return checkout if checkout and not file.startswith(f"{checkout.common_dir}/") else None


def _by_worktree(app: App, caller: Caller, files: Sequence[str]) -> list[tuple[Binding, list[str]]]:
    """Each worktree that holds some of the files, with their paths there, or else the one where the agent stands."""
    paths: dict[str, list[str]] = {}
    for file in dict.fromkeys(files):
        within("path", len(file.encode()), decide.MAX_PATH_BYTES)
        if checkout := worktree_of(app, file):
            paths.setdefault(checkout.root, []).append(file.removeprefix(checkout.root).lstrip("/"))
    return [(bind(app, replace(caller, cwd=root)), each) for root, each in (paths or {caller.cwd: []}).items()]


def _warn(log: Transaction, presence: Presence, present: list[Presence]) -> list[str]:
    warnings = decide.warn(presence, log.of(Collisions).last_told(presence, collisions_of(presence, present)))
    log.append(*warnings)
    lines = [f"Remit sees a collision: {clip(describe(each.collision), MAX_WARNING_BYTES)}" for each in warnings]
    return ["\n".join([*lines, f"You are {presence.agent_id}. {ADVICE}"])] if lines else []


def _late_packets(app: App, agent: Agent, places: Sequence[Binding]) -> dict[str, str]:
    """Read the prompts of the packets that wait for a sub-agent. Their code comes from disk, so no lock is held."""
    if not agent.parent:
        return {}
    with app.log.read() as view:
        waiting = [notice for at in places for notice in view.of(Steps).waiting(at.brain.brain_id, agent.name)]
    if not (names := [notice.packet_of for notice in waiting if notice.packet_of]):
        return {}
    from remit.service.sessions.packets import shown_prompt

    return {name: shown_prompt(app, name) for name in names}


def _give(log: Transaction, brain_id: str, agent: str, packets: Mapping[str, str]) -> list[str]:
    texts = agents.notice_texts(log.of(Steps).waiting(brain_id, agent), packets)
    given = agents.give_notices(brain_id, agent, texts, log.now)
    log.append(*given)
    return texts[: given[0].count] if given else []


def _feedback(app: App, log: Transaction, at: Binding, agent: str, news: list[str], in_time: InTime) -> list[str]:
    brain, checkout = at.brain, at.checkout
    seen = log.of(Steps).targets.get(brain.brain_id)
    target = brain.settings.target or (seen.branch if seen else None)
    unheard = log.of(UnheardFeedback).on_branch(brain.brain_id, app.places.branch_names(checkout), target)
    tip = app.places.tip(checkout.common_dir, checkout.branch) if unheard and checkout.branch else None
    if not any(left.is_news_to(agent, tip) for left in unheard):
        return []
    from remit.service.feedback import deliver, tell

    room = (agents.MAX_NOTICE_CHARACTERS - sum(map(len, news))) // BYTES_PER_TOKEN
    return deliver(log, tell(log, brain.brain_id, unheard, agent, tip, room), in_time)
