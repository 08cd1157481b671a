"""Having an agent's work gated as it stops, in a brain that is armed for that."""

from remit.domain.brains.events import arming_stream
from remit.projections.brains import Brains
from remit.projections.steps import Steps
from remit.service.ports.log import View
from remit.service.sessions.hook import Hook


def gate_finished_work(hook: Hook) -> None:
    """Queue the gates of the branches that it worked on. A brain that was never armed costs no further import."""
    app, checkout = hook.app, hook.app.places.locate(hook.caller.cwd)
    with app.log.read() as view:
        brain = checkout and view.of(Brains).holding(app.host, checkout.common_dir)
        if not (checkout and brain and view.events(arming_stream(brain.brain_id))):
            return
        from remit.projections.runners import Runners

        if brain.brain_id not in view.of(Runners).gating_brains():
            return
        mission_ids = _worked_on(hook, view, brain.brain_id, checkout.branch)
    hook.release()
    from remit.service.attempts import ready_gates, tick

    tick.reap_gates(app)
    ready_gates.queue_due(app, mission_ids)
    tick.drain_gates(app)


def _worked_on(hook: Hook, view: View, brain_id: str, here: str | None) -> list[str]:
    """Name the missions that its session opened, and those of the branches where it stands or last changed anything."""
    from remit.projections.board import Board

    top, child_id, steps = hook.agent.parent or hook.agent.name, hook.event.subagent.given_id, view.of(Steps)
    names = [hook.agent.name, *([hook.agent.child(child_id).name] if child_id else ())]
    signs = (last(brain_id, name) for name in names for last in (steps.last_edit, steps.last_commit))
    branches = {here, *(each.branch for each in signs if each)}
    return [
        each.mission_id
        for each in view.of(Board).followed_in([brain_id])
        if each.branch in branches or f"{each.opened_by}/".startswith(f"{top}/")
    ]
