"""Recording where a hooked agent's turn begins and ends. No agent waits for either."""

from collections.abc import Collection

from msgspec.structs import replace

from remit.domain.sessions import prompts
from remit.domain.sessions.agents import Agent, note_agent
from remit.domain.sessions.steps import EditSeen
from remit.projections.steps import Steps
from remit.service.brains.binding import Binding, bind
from remit.service.sessions.hook import Hook
from remit.service.sessions.unmade_edits import with_unmade


def record_prompt(hook: Hook, prompt: str) -> None:
    """Record a prompt, and the title that it gives."""
    from remit.domain.sessions.branches import note_title
    from remit.service.missions.branch_ends import last_end_on

    app, agent, binding = hook.app, hook.agent, bind(hook.app, hook.caller)
    brain = binding.brain
    with app.log.read() as view:
        now = view.now
    keeps, hides = brain.settings.prompts, hook.event.hides_tasks
    for seen in prompts.note_prompt(brain.brain_id, agent, prompt, now, keeps_words=keeps, hides_tasks=hides):
        with app.log.transaction() as log:  # Masking takes a while, so it is done before the lock.
            typed, steps, who = replace(seen, at=log.now), log.of(Steps), (brain.brain_id, agent.name)
            turns, edit = steps.turns_of(agent.session_id), steps.last_edit(*who)
            if not prompts.is_copy(typed, steps.last_prompt(*who), turns, edit):
                # A person who denies an edit interrupts the turn, which then sends no stop.
                cut_off = [with_unmade(app, log, x) for x in prompts.end_turns(turns, agent, False, None, log.now)]
                left = None if edit and _may_be_committed(hook, binding, edit) else edit
                done = (each for each in (left, steps.last_commit(*who)) if each)
                signs = [x.at for x in done if x.at > (last_end_on(log, brain.brain_id, x.branch) or "")]
                title = note_title(typed, steps.unused_title(*who), max(signs, default=None), bool(cut_off))
                log.append(*(each for each in cut_off if each.unmade), typed, *title)


def _may_be_committed(hook: Hook, binding: Binding, edit: EditSeen) -> bool:
    """Whether the target has moved since an edit there. The edit's prompt then titles no later work."""
    if not (edit.head and edit.branch and edit.clone_id == binding.clone_id):
        return False
    return hook.app.places.tip(binding.checkout.common_dir, edit.branch) != edit.head


def record_stop(hook: Hook, agent: Agent, *, finished: bool, running: Collection[str] | None = None) -> None:
    """End an agent's turn. Its stop is the only event that names the model of one that used no hooked tool."""
    with hook.app.log.transaction() as log:
        steps = log.of(Steps)
        turns = steps.turns_of(agent.session_id)
        for turn in (each for each in turns if each.agent == agent.name):
            log.append(*note_agent(turn.brain_id, None, agent, steps.agent(turn.brain_id, agent.name), log.now))
        ended = prompts.end_turns(turns, agent, finished, running, log.now)
        log.append(*[with_unmade(hook.app, log, each) for each in ended])
