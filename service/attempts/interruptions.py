"""Suspending an attempt that an outage or a question interrupted, and the owner's answer."""

from remit.domain.attempts import interruptions, leftovers
from remit.domain.attempts.events import Resumption
from remit.domain.attempts.state import Attempt
from remit.domain.attempts.tries import says_its_task
from remit.domain.callers import Caller, require_owner
from remit.domain.delegation.packet import Packet
from remit.domain.missions.state import Mission
from remit.domain.runs.state import RunEnding
from remit.domain.secrets import admit_required
from remit.domain.stamps import Stamp
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.attempts import queue
from remit.service.delegation.lifecycle import rebind
from remit.service.delegation.lookup import load_delegation
from remit.service.missions.lookup import own_mission
from remit.service.ports.log import Transaction


def suspend(app: App, log: Transaction, attempt_id: str, run_id: str, ending: RunEnding, resumes: Resumption) -> bool:
    """Queue the attempt that goes on from this one. False, with nothing appended, if none should."""
    attempt, mission = queue.with_mission(log, attempt_id)
    if goes_on := interruptions.goes_on_later(attempt, mission, ending):
        run = log.of(Runs)[run_id]
        log.append(*interruptions.suspend(attempt, run, ending, resumes, app.new_id("att"), log.now))
    return goes_on


def packet_so_far(app: App, caller: Caller, mission: Mission) -> Packet | None:
    """The interrupted attempt's packet, bound to the caller's worktree however long ago it expired, unless graded."""
    with app.log.read() as view:
        own = load_delegation(view, mission.delegation_id) if mission.delegation_id else None
    if own is None or own.debriefed or not says_its_task(own.packet):
        return None
    rebind(app, caller, own.delegation_id)
    return own.packet


def take_up_merge(app: App, attempt: Attempt, earlier: str) -> list[str]:
    """Go on with the merge that an interrupted attempt left in its worktree, and give the paths still in conflict."""
    conflicts = app.workspaces.take_up(attempt.attempt_id, earlier)
    if not app.places.exists(folder := app.workspaces.folder(earlier)):
        with app.log.transaction() as log:
            log.append(leftovers.taken_up(attempt.mission_id, attempt.brain_id, folder, log.now))
    return conflicts


def answer(app: App, caller: Caller, typed: str, text: str) -> str:
    require_owner(caller, "answer an agent's question")
    with app.log.read() as view:
        mission_id = own_mission(app, view, caller, typed).mission_id
    record_answer(app, mission_id, text)
    return mission_id


def record_answer(app: App, mission_id: str, text: str, shown: str | None = None, stamp: Stamp | None = None) -> None:
    text = admit_required(text, "answer").strip()
    with app.log.transaction() as log:
        others, mission = log.of(Attempts).open_for(mission_id), log.of(Board)[mission_id]
        log.append(*interruptions.answer(others, mission, text, shown, stamp, log.now))
