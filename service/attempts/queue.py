"""An attempt's way through the queue: it is claimed exactly once, under the cap and the ceiling, and then ended."""

from functools import partial

from remit.domain.attempts import decide
from remit.domain.attempts.capacity import waits_for_owner
from remit.domain.attempts.events import Order, Role
from remit.domain.attempts.leftovers import Leftovers
from remit.domain.attempts.plan import Start
from remit.domain.attempts.state import Attempt, AttemptState, branch_of, is_wanted, needs_work
from remit.domain.missions.letters import Reason
from remit.domain.missions.state import Mission
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.brains.proof import target_of
from remit.service.missions.lifecycle import append_letter
from remit.service.missions.workspaces import close_workspace
from remit.service.ports.log import Transaction, View
from remit.service.queries.runner_work import capacity, opinion_on
from remit.service.runners.arming import arming_status


def with_mission(view: View, attempt_id: str) -> tuple[Attempt, Mission]:
    attempt = view.of(Attempts)[attempt_id]
    return attempt, view.of(Board)[attempt.mission_id]


def queued(app: App, view: View) -> list[tuple[Attempt, Mission]]:
    """This host's queued attempts, oldest first, but for those that wait for a predecessor or for the owner."""

    def is_left_to_owner(attempt: Attempt) -> bool:
        by_hand = view.of(Attempts).spawned_by_hand(attempt.mission_id) is not None
        arming = partial(arming_status, app, view, view.of(Brains)[attempt.brain_id])
        return waits_for_owner(attempt, arming, spawned_by_hand=by_hand)

    here = (each for each in view.of(Attempts).open() if each.state is AttemptState.QUEUED and each.host == app.host)
    pairs = (with_mission(view, each.attempt_id) for each in here)
    free = ((attempt, mission) for attempt, mission in pairs if _is_free(view, attempt, mission))
    return [pair for pair in free if not (is_wanted(*pair) and is_left_to_owner(pair[0]))]


def _is_free(view: View, attempt: Attempt, mission: Mission) -> bool:
    return bool(attempt.recalled) or attempt.order.role is Role.GATE or is_free_to_start(view, mission)


def is_free_to_start(view: View, mission: Mission) -> bool:
    """Whether no predecessor keeps the mission waiting."""
    if not (mission.is_linked and needs_work(mission)):
        return True
    from remit.service.missions.dependency_graph import dependencies  # Most missions have none.

    return dependencies(view).wait_of(mission) is None


def judge_order(view: View, mission: Mission, *, automatic: bool) -> Order | None:
    if not (name := view.of(Brains)[mission.brain_id].settings.judge):
        return None
    runner, opinion = view.of(Runners).named(name), opinion_on(view, mission)
    return decide.judge_order(mission, name, runner, opinion, automatic=automatic)


def start(app: App, step: Start, *, for_agent: bool = False) -> bool:
    """Claim the attempt if it may still start, and pass the claim to a new worker."""
    attempt_id, process = step.attempt_id or app.new_id("att"), app.programs.this_process()

    def claim(log: Transaction) -> bool:
        if step.attempt_id:
            claimed = decide.claim(*with_mission(log, attempt_id), capacity(app, log), process, log.now)
        else:
            mission = log.of(Board)[step.mission.mission_id]
            others, judge = log.of(Attempts).open_for(mission.mission_id), judge_order(log, mission, automatic=True)
            claimed = decide.start_new(others, mission, step, judge, capacity(app, log), attempt_id, process, log.now)
        log.append(*claimed)
        return bool(claimed)

    if not app.log.transact(claim):
        return False
    hand_to_worker(app, attempt_id, step.mission.mission_id, for_agent=for_agent)
    return True


def hand_to_worker(app: App, attempt_id: str, mission_id: str, *, for_agent: bool) -> None:
    """Pass this process's claim to a new worker. `for_agent` says that this process has an agent's environment."""
    worker = None
    try:
        worker = app.programs.start_worker(attempt_id, mission_id, for_agent=for_agent)
    finally:
        # A claim that stayed with this process would have the worker's attempt abandoned once it ends.
        with app.log.patiently(), app.log.transaction() as log:
            log.append(*decide.pass_claim(log.of(Attempts)[attempt_id], worker, log.now))


def close_worktree(app: App, attempt: Attempt) -> Leftovers:
    """Close its worktree, and record what was left. A branch that the mission never got goes too."""
    left = close_workspace(app, attempt.attempt_id, attempt.mission_id, attempt.order.runner)
    with app.log.read() as view:
        brain, mission = view.of(Brains)[attempt.brain_id], view.of(Board)[attempt.mission_id]
    if (clone := brain.primary(app.host)) is None:
        return left
    branch = branch_of(attempt.mission_id)
    if mission.branch != branch and (target := target_of(app, brain, clone.root)):
        app.workspaces.drop_branch(clone.root, branch, f"refs/heads/{target}")
    return left


def fail(log: Transaction, attempt: Attempt, reason: Reason, note: str, left: Leftovers) -> None:
    """End a builder's attempt that made no candidate, withdraw its packet, and fail its mission."""
    log.append(*decide.end(attempt, left.worktree, log.now))
    mission = log.of(Board)[attempt.mission_id]
    if mission.delegation_id:
        from remit.service.delegation.lifecycle import withdraw  # An idle sweep fails nothing.

        withdraw(log, mission.delegation_id)
    if letter := decide.failure_letter(attempt, mission, reason, note, left):
        append_letter(log, mission.mission_id, letter)
