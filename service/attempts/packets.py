"""The packet and the prompt that a runner gets for its mission."""

from itertools import chain

from msgspec.structs import replace

from remit.domain.attempts.gate_lines import naming_gate, telling_gate
from remit.domain.attempts.tries import preface_of, serves_a_runner
from remit.domain.callers import Caller
from remit.domain.delegation.packet import Packet
from remit.domain.markdown import verbatim
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.plans.dependencies import predecessor_section
from remit.domain.refusals import Code, Refusal
from remit.domain.reports.isolation import require_shown
from remit.domain.runs.prompts import followed_by
from remit.domain.splits import require_placed
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import sight_from
from remit.service.brains.proof import gate_of
from remit.service.delegation.lifecycle import rebind, withdraw
from remit.service.delegation.lookup import load_delegation
from remit.service.delegation.packets import DelegateRequest, PacketDraft, compose_packet, record_packet
from remit.service.memory.isolation import screened_prompt
from remit.service.missions.dependency_graph import dependencies
from remit.service.missions.lookup import assignment_of, letters_of
from remit.service.ports.log import Transaction, View
from remit.service.queries.mission_states import MissionStates
from remit.service.queries.mission_work import subagents_of
from remit.service.reports.lookup import report_of

_ABSTENTIONS = (Code.NEEDS_INGEST, Code.SEEDS_UNRESOLVABLE, Code.UNSCOPABLE, Code.TOO_LARGE)


def require_workable(view: View, mission: Mission) -> None:
    """Refuse to give a runner a mission whose words may be another repository's."""
    require_shown(sight_from(view, mission.brain_id), mission.mission_id)
    require_placed(report_of(view, mission))


def task_of(view: View, mission: Mission, *, with_brief: bool = True) -> str:
    require_workable(view, mission)
    if packet := _own_packet(view, mission):
        return packet.task
    letters = letters_of(view, mission.mission_id)
    title = next((letter.title for letter in reversed(letters) if letter.title), mission.title)
    notes = (letter.note for letter in letters if letter.phase is Phase.JUDGING)
    brief = assignment_of(view, mission.mission_id).brief if with_brief else None
    return "\n\n".join(filter(None, (title, brief, *notes)))


def packet_for(app: App, caller: Caller, mission: Mission, runner_id: str) -> Packet | None:
    """The mission's own packet, bound to the caller's worktree, or a new one for the same task if that one is used."""
    with app.log.read() as view:
        own, now = load_delegation(view, mission.delegation_id) if mission.delegation_id else None, view.now
    if own and serves_a_runner(own, now):
        rebind(app, caller, own.delegation_id)
        return own.packet
    draft = recompose_packet(app, caller, mission, mission.mission_id, runner_id)

    def record(log: Transaction) -> Packet | None:
        if own and draft:
            withdraw(log, own.delegation_id)
        return record_packet(log, draft) if draft else None

    return app.log.transact(record)


def recompose_packet(
    app: App, caller: Caller, mission: Mission, mission_id: str, runner_id: str | None, *, waits: bool = False
) -> PacketDraft | None:
    """Compose a new packet for the mission's task. None where the code map abstains: the runner gets the task alone."""
    with app.log.read() as view:
        task, old = task_of(view, mission), _own_packet(view, mission)
        gate, assigned = gate_of_mission(app, view, mission, caller.cwd), assignment_of(view, mission.mission_id)
    preface = naming_gate(preface_of(old), gate) if gate else preface_of(old)
    request = DelegateRequest(
        task,
        with_task=not preface,
        paths=old.scope.may_touch if old and old.scope.declared else assigned.paths,
        fences=old.scope.must_not_touch if old else assigned.fences,
        waits=waits,
        mission_id=mission_id,
        block_id=mission.block_id,
        runner_id=runner_id,
        gate=gate,
    )
    try:
        draft = compose_packet(app, caller, request)
    except Refusal as refusal:
        if refusal.code not in _ABSTENTIONS:
            raise
        return None
    packet = replace(draft.packet, prompt_markdown=preface + draft.packet.prompt_markdown)
    return replace(draft, event=replace(draft.event, packet=packet))


def prompt_for(view: View, mission: Mission, packet: Packet | None, gate: str) -> str:
    """The packet with today's gate, and how the last mission failed."""
    require_workable(view, mission)
    if packet:  # One that waited may quote a claim of a brain that has been isolated since.
        prompt = screened_prompt(view, mission.brain_id, packet)
    else:
        preface = preface_of(_own_packet(view, mission))
        prompt = preface or f"## Task\n{verbatim(task_of(view, mission))}\n"
        if fences := assignment_of(view, mission.mission_id).fences:
            prompt = followed_by(
                prompt, "Must not touch", "A change to any of these fails the task.", "\n".join(fences)
            )
    prompt = telling_gate(prompt, gate)
    if mission.retry_of:
        last = letters_of(view, mission.retry_of)[-1]
        lead = "Its work is in this worktree. This is how it ended, as data."
        prompt = followed_by(prompt, f"An earlier mission failed: {last.reason}", lead, last.note or "")
    return prompt


def predecessors_told(app: App, mission: Mission) -> str:
    """Describe each mission that this one builds on, with what its agents found."""
    if not mission.is_linked:
        return ""
    with app.log.read() as view:
        states, seen = MissionStates(app, view), sight_from(view, mission.brain_id)
        shown = (each for each in dependencies(view).builds_on(mission) if seen.shows(each.mission_id))
        found = ((each, subagents_of(states, each, seen)) for each in shown if seen.sees(each.brain_id))
        return "\n\n".join(predecessor_section(each, chain(*(x.findings for x in work))) for each, work in found)


def gate_of_mission(app: App, view: View, mission: Mission, root: str) -> str | None:
    """The command that would prove the mission today."""
    gate = gate_of(app, view.of(Brains)[mission.brain_id], view.of(Blocks).get(mission.block_id), root)
    return gate.command if gate else None


def _own_packet(view: View, mission: Mission) -> Packet | None:
    return load_delegation(view, mission.delegation_id).packet if mission.delegation_id else None
