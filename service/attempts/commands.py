"""What a person does about a mission's attempts: spawn, cancel and retry."""

from remit.domain.attempts import decide, leftovers
from remit.domain.attempts.state import Attempt, branch_of
from remit.domain.callers import Caller, require_owner
from remit.domain.missions import assignments
from remit.domain.missions.decide import check_mover
from remit.domain.missions.events import Opener
from remit.domain.missions.state import Mission
from remit.domain.plans import decide as plans
from remit.domain.stamps import Stamp
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.plans import Plans
from remit.projections.runners import Runners
from remit.service.app import App
from remit.service.attempts import tick
from remit.service.attempts.packets import recompose_packet, require_workable, task_of
from remit.service.attempts.preflight import attempt_base
from remit.service.attempts.retries import catch_up
from remit.service.brains.binding import follow_origins, primary_root
from remit.service.delegation.lifecycle import withdraw
from remit.service.delegation.packets import record_packet
from remit.service.missions.lifecycle import append_letter, start_mission
from remit.service.missions.lookup import own_mission
from remit.service.missions.observation import observe_mission
from remit.service.ports.log import Transaction
from remit.service.reports.lookup import report_of


def spawn(app: App, caller: Caller, typed: str, runner: str, *, wait: bool = False) -> str:
    require_owner(caller, "spawn a mission")
    follow_origins(app)
    with app.log.read() as view:
        mission = own_mission(app, view, caller, typed)
    order_attempt(app, mission, runner)
    if wait:
        tick.wait(app, [mission.mission_id])
    return mission.mission_id


def order_attempt(app: App, mission: Mission, name: str, stamp: Stamp | None = None) -> Attempt:
    """Queue an attempt by the named runner, and start it if there is room."""
    follow_origins(app)
    tick.reap(app)
    observe_mission(app, mission.mission_id)  # Its runner goes on from what anyone has committed for it.
    with app.log.read() as view:
        mission = view.of(Board)[mission.mission_id]
        # What can be refused at once is.
        runner = attempt_base(app, view, mission, view.of(Runners).named(name), name).runner
    attempt_id = app.new_id("att")
    with app.log.transaction() as log:
        others, mission = log.of(Attempts).open_for(mission.mission_id), log.of(Board)[mission.mission_id]
        log.append(*decide.spawn(others, mission, runner, attempt_id, app.host, stamp, log.now))
        attempt = log.of(Attempts)[attempt_id]
    tick.drain(app)
    return attempt


def cancel(app: App, caller: Caller, typed: str) -> str:
    """Fail the mission, and return once its worker has seen that and ended the process tree."""
    with app.log.transaction() as log:
        mission = own_mission(app, log, caller, typed)
        check_mover(mission, caller)
        record_cancel(log, mission, caller.agent)
        stopped = log.of(Attempts).open_for(mission.mission_id)
    tick.await_end(app, stopped, for_agent=bool(caller.marker))
    return mission.mission_id


def record_cancel(log: Transaction, mission: Mission, by: str | None) -> None:
    append_letter(log, mission.mission_id, decide.cancel_letter(by))
    if mission.delegation_id:
        withdraw(log, mission.delegation_id)


def retry(app: App, caller: Caller, typed: str) -> str:
    """Open a new mission for a failed one, which begins at today's target with the failed one's work merged in."""
    follow_origins(app)
    with app.log.read() as view:
        failed = own_mission(app, view, caller, typed)
        root = primary_root(app, view.of(Brains)[failed.brain_id])
        require_workable(view, failed)
        decide.check_retry(failed, caller, report_of(view, failed))
        assignments.require_unreplaced(failed, view.of(Board).in_place_of)
    mission_id = app.new_id("msn")
    branch = branch_of(mission_id)
    packet = recompose_packet(app, Caller(root, caller.agent), failed, mission_id, failed.runner_id, waits=True)
    catch_up(app, mission_id, failed.mission_id)
    tip = app.repositories.commit(root, f"refs/heads/{branch}")
    with app.log.transaction() as log:
        decide.check_retry(failed, caller, report_of(log, failed))
        assignments.require_unreplaced(failed, log.of(Board).in_place_of)
        delegation_id = record_packet(log, packet).delegation_id if packet else None
        task = task_of(log, failed, with_brief=False)  # The retry inherits that.
        draft = decide.retry_letter(failed, caller, task, branch if tip else None, delegation_id)
        start_mission(
            app,
            log,
            failed.brain_id,
            Opener.RETRY,
            draft,
            mission_id=mission_id,
            block_declared=failed.block_declared,
            report_id=failed.report_id,
            retry_of=failed.mission_id,
        )
        log.append(*leftovers.inherited(log.of(Board)[mission_id], failed, log.now))
        _take_over(log, caller, failed, mission_id)
    return mission_id


def _take_over(log: Transaction, caller: Caller, failed: Mission, retry_id: str) -> None:
    """Give a retry the failed mission's assignment, and its place in its plan."""
    log.append(*assignments.inherited(log.of(Board)[retry_id], log.events(failed.mission_id), log.now))
    if failed.plan_id:
        had, has = (plans.revision_of(log.events(name)) for name in (failed.mission_id, retry_id))
        plan = log.of(Plans)[failed.plan_id]
        log.append(*plans.retry_task(plan, failed.mission_id, had, retry_id, has, caller, log.now))
