"""An attempt to build: from a checked gate to a candidate, or to a failure with its reason."""

from msgspec.structs import replace

from remit.domain.attempts import decide, tries
from remit.domain.attempts.events import Hold, Resumption
from remit.domain.attempts.gate_checks import AttemptBase
from remit.domain.attempts.state import Attempt, branch_of, may_go_on, resumption_of
from remit.domain.callers import Caller
from remit.domain.delegation.packet import Packet
from remit.domain.presences.state import MAX_WORKING_SET
from remit.domain.refusals import Refusal
from remit.domain.runs.prompts import asking_prompt, conflict_prompt, stacked_prompt
from remit.domain.runs.retries import Retries
from remit.domain.runs.state import Run, RunEnding
from remit.domain.secrets import mask
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.runners import Runners
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.attempts import feedback, queue
from remit.service.attempts.interruptions import packet_so_far, suspend, take_up_merge
from remit.service.attempts.packets import packet_for, predecessors_told, prompt_for
from remit.service.attempts.preflight import attempt_base, check_gate, red_first
from remit.service.attempts.retries import catch_up
from remit.service.attempts.stacked_branches import bring_in, stack
from remit.service.attempts.tasks import require_covered
from remit.service.attempts.try_checker import TryChecker
from remit.service.delegation.debriefs import DebriefRequest, debrief
from remit.service.missions.gate_runs import record_gate
from remit.service.missions.lifecycle import append_letter
from remit.service.missions.observation import observe_mission
from remit.service.ports.log import Transaction
from remit.service.ports.processes import Stop
from remit.service.ports.stacking import Unmerged
from remit.service.runs.calls import Job
from remit.service.runs.lifecycle import start_run
from remit.service.runs.loop import perform

_REPORT_CHARACTERS = 20_000


def build(app: App, attempt: Attempt, unwanted: Stop) -> None:
    folder = app.workspaces.folder(attempt.attempt_id)

    def vanished() -> bool:
        return not app.places.exists(f"{folder}/.git")

    prepared = _prepare(app, attempt, unwanted, lambda: unwanted() or vanished())
    if isinstance(prepared, Hold):
        return _give_up(app, attempt, prepared)
    job, checker = prepared
    ending = perform(app, job, checker.packet.expected_change[:MAX_WORKING_SET] if checker.packet else ())
    ending = tries.last_ending(ending, vanished=vanished())
    if checker.hold:
        _record_commits(app, attempt)
        return _give_up(app, attempt, checker.hold)
    _debrief(app, job, checker, ending)

    base, green = checker.base, checker.green
    proven = red_first(app, base, green[0].gate or base.gate, green[0].work, unwanted) if green else None
    left = queue.close_worktree(app, attempt)
    _record_commits(app, attempt)
    attempt_id, resumes = attempt.attempt_id, replace(checker.resumes, retries=ending.retries)
    if left.worktree and ending.status.is_resumable:
        app.workspaces.free_branch(attempt_id)
        resumes = replace(resumes, workspace=attempt_id)

    def end(log: Transaction) -> None:
        attempt, mission = queue.with_mission(log, attempt_id)
        if green and may_go_on(attempt, mission):
            mission = record_gate(log, mission.mission_id, *green, job.runner.name, proven)
            log.append(*decide.end(attempt, left.worktree, log.now))
            others = log.of(Attempts).open_for(mission.mission_id)
            order = queue.judge_order(log, mission, automatic=attempt.order.automatic)
            order = order and replace(order, plan_id=attempt.order.plan_id)
            log.append(*decide.queue_judge(others, mission, order, app.new_id("att"), app.host, log.now))
        elif attempt.running and not suspend(app, log, attempt_id, job.run.run_id, ending, resumes):
            queue.fail(log, attempt, tries.reason_of(ending), mask(ending.remark), left)

    return app.log.transact(end)


def _prepare(app: App, attempt: Attempt, unwanted: Stop, stop: Stop) -> tuple[Job, TryChecker] | Hold:
    """Do all that comes before any spend. Whatever is refused here leaves the mission waiting, with the cause."""
    mission_id, order, grounds = attempt.mission_id, attempt.order, None
    try:
        with app.log.read() as view:
            mission = view.of(Board)[mission_id]
            due = view.of(Attempts).due.get(mission_id)
            resumed = resumption_of(attempt, view.of(Attempts).of_mission(mission_id)) or (due.resumes if due else None)
            retries = resumed.retries if resumed else Retries()
            is_sent_back = bool(due and due.sent_back)
        app.programs.note(mission_id, f"Preparing for {order.runner}: the gate is tried before any spend.")
        failed_id = tries.to_catch_up_from(mission)
        failed_work = catch_up(app, mission_id, failed_id) if failed_id else resumed.commit if resumed else None
        with app.log.read() as view:
            base = attempt_base(app, view, mission, view.of(Runners).runners.get(order.runner_id), order.runner)
        grounds = base.grounds
        base, unmerged = stack(app, base, for_agent=True)
        if hold := check_gate(app, base, unwanted, automatic=order.automatic):
            return replace(hold, grounds=hold.grounds and grounds)
        runner, branch = base.runner, branch_of(mission_id)
        place = app.workspaces.open(attempt.attempt_id, base.root, branch, base.start, base.gate, unwanted)
        hook = app.workspaces.pre_commit(base.root)
        to_merge = None if unmerged else failed_work or feedback.target_to_merge(app, base)
        unmerged = Unmerged(to_merge) if to_merge else unmerged
        conflicts = bring_in(app, attempt.attempt_id, unmerged) if unmerged else []
        kept = resumed.workspace if resumed and conflicts else None
        conflicts = take_up_merge(app, attempt, kept) if kept else conflicts
        packet = _packet(app, Caller(place.folder), base, is_resumed=resumed is not None)
        command, start_tree = base.gate.command, app.repositories.tree(base.root, base.start)
        before = predecessors_told(app, mission)

        def begin(log: Transaction) -> tuple[Run, str]:
            require_covered(app, log, attempt)
            letter = decide.first_try_letter(attempt, runner, packet.delegation_id if packet else None)
            append_letter(log, mission_id, letter)
            task = stacked_prompt(prompt_for(log, mission, packet, command), before)
            task = asking_prompt(task, is_resumed=resumed is not None)
            task = feedback.added_to(task, log, base, retries, merging=bool(to_merge) and not conflicts)
            task = conflict_prompt(task, conflicts, with_target=bool(to_merge)) if conflicts else task
            setting, cap_usd = decide.run_terms(attempt, runner, place.folder)
            return start_run(app, log, app.new_id("run"), runner, task, setting, cap_usd=cap_usd), task

        run, task = app.log.transact(begin)
    except Refusal as refusal:
        return Hold.of(refusal, grounds)
    resumes = Resumption(
        retries, tries.tree_to_change(mission, start_tree, resumed, sent_back=is_sent_back), failed_work
    )
    checker = TryChecker(app, attempt.attempt_id, base, packet, stop, hook, resumes, is_resumed=resumed is not None)
    return Job(run, runner, task, place, stop, checker.check, checker.hand_back, retries, may_wait=True), checker


def _packet(app: App, caller: Caller, base: AttemptBase, *, is_resumed: bool) -> Packet | None:
    packet = packet_so_far(app, caller, base.mission) if is_resumed else None
    packet = packet or packet_for(app, caller, base.mission, base.runner.runner_id)
    if packet is None:
        app.programs.note(base.mission.mission_id, "The task led to no file, so it has no packet, and gets no debrief.")
    return packet


def _give_up(app: App, attempt: Attempt, hold: Hold) -> None:
    app.programs.note(attempt.mission_id, f"{hold.code}: {hold.message}\n{hold.output_tail}")
    left = queue.close_worktree(app, attempt)
    with app.log.transaction() as log:
        log.append(*decide.give_up(*queue.with_mission(log, attempt.attempt_id), hold, left.worktree, log.now))


def _record_commits(app: App, attempt: Attempt) -> None:
    """Record the titles of the commits of runners that were given secrets, which only this process can mask."""
    with app.log.read() as view:
        has_secrets = bool(view.of(Runs).given_secrets(attempt.mission_id, limit=1))
    if has_secrets:
        observe_mission(app, attempt.mission_id)


def _debrief(app: App, job: Job, checker: TryChecker, ending: RunEnding) -> None:
    """Grade all the tries together, once. If the agent has debriefed by itself, that stands."""
    if checker.packet and (outcome := tries.outcome_of(ending)):
        request = DebriefRequest(
            checker.packet.delegation_id,
            outcome,
            report=ending.output[-_REPORT_CHARACTERS:],
            checks=tuple(checker.checks[-1:]),
            subagent=job.runner.name,
            worktree=job.place.folder,
            touched=checker.touched if checker.is_resumed else None,  # Its worktree began with some of the work.
            id_is_certain=True,
        )
        try:
            debrief(app, Caller(job.place.folder), request)
        except Refusal as refusal:
            app.programs.note(job.run.setting.log, f"Remit made no debrief. {refusal.code}: {refusal.message}")
