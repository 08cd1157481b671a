"""The missions whose newest commit waits for its gate: for whoever asks, and for a brain that gates by itself."""

from collections.abc import Iterable, Sequence

from remit.domain.attempts import gating
from remit.domain.missions.derived_state import MissionState, is_left_for_the_gate, state_without_gates
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.projections.attempts import Attempts
from remit.projections.brains import Brains
from remit.service.missions.lookup import candidates_of
from remit.service.missions.runs import gate_runs
from remit.service.queries.mission_states import MissionStates
from remit.service.runners.arming import arming_status


def ready(states: MissionStates, missions: Sequence[Mission], asker: str | None = None) -> list[Mission]:
    """Pick those that are `ready`, or would be but for an open gate, or for the agent that asks, unless sent back."""
    current = ((each, states.facts(each, besides=asker)) for each in states.current(missions))
    found = (each for each, facts in current if state_without_gates(each, facts) is MissionState.READY)
    return [each for each in found if not each.was_sent_back]


def ready_subjects(states: MissionStates, brain_ids: Iterable[str]) -> list[str]:
    """Name each ready mission with its commit, for the owner to stamp."""
    undecided = (each for each in states.followed(brain_ids) if each.phase is not Phase.MERGE_WAIT)
    found = (each for each in undecided if states.state(each) is MissionState.READY and not each.was_sent_back)
    return [f"{each.mission_id}:{each.work.commit}" for each in found if each.work]


def due_a_gate(states: MissionStates, missions: Iterable[Mission]) -> list[Mission]:
    """Pick those that Remit gates by itself. The dearer questions are asked only of what passes the cheaper."""
    app, view = states.app, states.view
    left = (each for each in states.current(list(missions)) if is_left_for_the_gate(each, states.facts(each)))
    due = [each for each in left if _is_untried(states, each) and _is_settled_here(states, each)]
    brains = (view.of(Brains)[brain_id] for brain_id in {each.brain_id for each in due})
    armed = {brain.brain_id for brain in brains if arming_status(app, view, brain).gates_ready}
    return [each for each in due if each.brain_id in armed]


def _is_untried(states: MissionStates, mission: Mission) -> bool:
    view, name, commit = states.view, mission.mission_id, mission.work.commit if mission.work else None
    verdicts = (run for run in gate_runs(view, name) if run.result.is_verdict)
    judged = {*(run.commit for run in verdicts), *(each.commit for each in candidates_of(view, name))}
    return gating.is_untried(view.of(Attempts).of_mission(name), judged, commit, states.app.host)


def _is_settled_here(states: MissionStates, mission: Mission) -> bool:
    """Whether its branch is on this host with all its work committed, and its candidate is not being landed.

    git is asked again, since neither a sweep's quick look nor a waiting mission's state reads every worktree.
    """
    clones = states.observer.clones(states.view, mission.brain_id)
    if mission.mission_id in states.observer.unreadable or (place := clones.clone_of(mission)) is None:
        return False
    if mission.candidate:
        from remit.service.queries.landing_queue import press_for  # Few have a newer commit than their candidate.

        if (press := press_for(states.app, states.view, mission.mission_id)) and not press.refusal:
            return False
    return not clones.reader(place[1]).dirty([str(mission.branch)], thorough=True)
