"""Gathering the facts for a tick's plan with no lock, and carrying out each step under it."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from remit.domain.attempts.plan import Abandon, AttemptStep
from remit.domain.attempts.state import open_gates
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.domain.reports import composer
from remit.domain.secrets import mask
from remit.domain.sweep import decide, plan
from remit.domain.sweep.plan import Close, Compose, Notify, Observe, QueueGates, ReadSpool
from remit.projections.attempts import Attempts
from remit.projections.board import Board, BoardGroup
from remit.projections.brains import Brains
from remit.projections.home import Home
from remit.projections.reports import Reports
from remit.projections.rows import key
from remit.projections.runners import Runners
from remit.projections.sweep import Notices, SweepCheckpoints
from remit.service.app import App
from remit.service.missions.lifecycle import append_letter
from remit.service.missions.observation import BranchObserver
from remit.service.missions.target_work import find_target_work, may_have_worked_on_target, record_target_work
from remit.service.ports.log import View
from remit.service.ports.notifier import Notice
from remit.service.queries.runner_work import WaitReasons
from remit.service.reports import charters, intake
from remit.service.reports.lookup import text_of
from remit.service.sweep.pending_reports import PendingReports, recheck, recorded

BATCH = 200
"""Refusals in one transaction, so that a backlog keeps no other writer waiting."""


def observed(app: App, view: View, observer: BranchObserver) -> Observe | None:
    """Look at every followed mission's branch, and at the target."""
    observer.observe(view, view.of(Board).followed_in(brain.brain_id for brain in view.of(Brains).all()))
    on_target = list(find_target_work(app, view, observer))
    return Observe(observer.changed, on_target) if observer.changed or on_target else None


def observe(app: App, step: Observe, observer: BranchObserver) -> Iterator[Observe]:
    with app.log.transaction() as log:
        names = record_target_work(app, log, step.on_target) + observer.record(log)
    yield Observe(names)


def ungated(app: App, view: View, observer: BranchObserver, reaped: Iterable[AttemptStep]) -> list[str]:
    """Name the missions that are due a gate, and will have no open one for their newest commit."""
    if not (brain_ids := view.of(Runners).gating_brains()):
        return []
    from remit.service.queries.mission_states import MissionStates  # Most brains are not armed for it.
    from remit.service.queries.ready_missions import due_a_gate

    dead = [step.attempt for step in reaped if isinstance(step, Abandon)]
    taken = {(each.mission_id, each.order.commit) for each in open_gates(view.of(Attempts).open()) if each not in dead}
    followed = observer.observe(view, view.of(Board).followed_in(brain_ids))
    untaken = (each for each in followed if each.work and (each.mission_id, each.work.commit) not in taken)
    return [each.mission_id for each in due_a_gate(MissionStates(app, view, observer), untaken)]


def queue_gates(app: App, step: QueueGates, *, for_agent: bool) -> Iterator[QueueGates]:
    from remit.service.attempts import ready_gates, tick

    yield QueueGates(ready_gates.queue_due(app, step.mission_ids))
    (tick.drain_gates if for_agent else tick.drain)(app)


def quiet_missions(app: App, view: View, observer: BranchObserver) -> list[Mission]:
    """List the open missions that may be given up. A waiting candidate is in another group."""
    missions, cutoff = view.of(Board).missions, plan.silent_before(view.now)
    groups = (key(brain.brain_id, BoardGroup.OPEN) for brain in view.of(Brains).all())
    found = (mission for group in groups for mission in missions.range(group, group + cutoff))
    idle = [mission for mission in found if not (mission.in_review or view.of(Attempts).open_for(mission.mission_id))]
    idle = [each for each in idle if not (each.may_be_merged or may_have_worked_on_target(view, observer, each))]
    reasons = WaitReasons(app, view)
    idle = [each for each in idle if not ((wait := reasons.of(each)) and wait.is_for_room)]
    seen = (each for each in observer.observe(view, idle, afresh=True) if each.mission_id not in observer.unreadable)
    return [mission for mission in seen if plan.has_gone_quiet(mission, view.now)]


def untold(view: View) -> list[Mission]:
    return [view.of(Board)[each] for each in view.of(Notices).untold.range(limit=plan.MAX_NOTICES_PER_TICK)]


def close(app: App, step: Close) -> Iterator[Close]:
    mission_id = step.mission.mission_id
    with app.log.transaction() as log:
        has_attempt = bool(log.of(Attempts).open_for(mission_id))
        if letter := decide.closing_letter(log.of(Board)[mission_id], step, has_attempt=has_attempt):
            append_letter(log, mission_id, letter)
    if letter:
        yield step


def read_spool(app: App, step: ReadSpool) -> Iterator[ReadSpool]:
    with app.log.transaction() as log:
        new, _ = intake.filings(app, log, dict(enumerate(event.report for event in step.filed)))
        events = decide.read_spool(log.of(SweepCheckpoints).bookmark(app.host), step, new, app.host, log.now)
        log.append(*events)
    if events:
        yield replace(step, filed=new)


def compose(app: App, step: Compose, locator: charters.FaultLocator) -> Iterator[Compose]:
    """Make the charter, then record the refusals. If the charter is no longer to be made, plan this step anew.

    That happens only when another writer was quicker, or a report has failed, so it soon ends.
    """
    if charter := next((each for each in step.decisions if each.refusal is None), None):
        if (mission_id := _charter(app, charter.case, locator)) is None:
            with app.log.read() as view:
                open_charters = len(view.of(Reports).open_charters())
                backlog = PendingReports(app, view, locator).backlog(open_charters)
                again = plan.plan_charters(backlog, open_charters, view.now)
            for each in again:
                yield from compose(app, each, locator)
            return
        yield Compose([charter], mission_id=mission_id)
    refused = [each.case for each in step.decisions if each.refusal]
    for start in range(0, len(refused), BATCH):
        with app.log.transaction() as log:
            cases = {case.report.report_id: case for case in recheck(app, log, refused[start : start + BATCH])}
            refusals = composer.refuse(cases.values(), log.now)
            log.append(*refusals)
        yield Compose([composer.CharterDecision(cases[each.report_id], each.code) for each in refusals])
    with app.log.transaction() as log:
        log.append(*decide.reconsider(recorded(app, log, step.circumstances), step.circumstances, app.host, log.now))


def notify(app: App, patience_s: float) -> Notify:
    """Run the notification command. Each candidate is claimed first, so that two ticks never both run it."""
    with app.log.read() as view:
        if not decide.notify(view.of(Home).settings(), untold(view), view.now):
            return Notify([])
    from remit.service.memory.isolation import title_of  # An idle tick does not get this far.
    from remit.service.queries.questions import questions

    with app.log.transaction() as log:
        home, board = log.of(Home).settings(), log.of(Board)
        claimed = decide.notify(home, untold(log), log.now)
        log.append(*claimed)
        told = [(board[each.mission_id], each.commit) for each in claimed]
        asked = {each.mission_id: each.text for each in questions(log, [m.brain_id for m, _ in told])}
        notices = [
            Notice(m.mission_id, log.of(Brains)[m.brain_id].name, title_of(log, m), commit, asked.get(m.mission_id))
            for m, commit in told
        ]
    complaints = app.notifier.send(home.notification, notices, patience_s) if home.notification else []
    return Notify([notice.mission_id for notice in notices], list(map(mask, complaints)))


def _charter(app: App, case: composer.ReportFacts, locator: charters.FaultLocator) -> str | None:
    """Compose the packet with no lock, then decide again under it. Return the mission's id, if it was opened."""
    report_id = case.report.report_id
    with app.log.read() as view:
        report = view.of(Reports).rows.get(report_id)
        text = text_of(view, report) if report else None
    if not (text and case.brain_id and case.root):
        return None
    try:
        prepared = charters.prepare(app, text, case.brain_id, case.root, case.lead)
    except Refusal as refusal:
        locator.failed[report_id] = refusal
        return None
    with app.log.transaction() as log:
        if composer.confirms(case, recheck(app, log, [case]), len(log.of(Reports).open_charters()), log.now):
            return charters.record(app, log, report_id, *prepared).mission_id
    return None
