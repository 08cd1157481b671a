"""The step that tells the owner of each new candidate."""

from remit.domain.sweep.events import Notified
from remit.domain.values import Value
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.sweep import Notices
from remit.service.app import App
from remit.service.home import notification
from remit.service.ports.log import View
from remit.service.ports.notifier import Notice

MAX_PER_TICK = 20


class Told(Value, frozen=True):
    mission_ids: list[str]
    complaints: list[str]
    """How the command failed."""


def due(view: View) -> list[Notice]:
    """With no command set, candidates stay untold until there is one."""
    if notification(view) is None:
        return []
    missions = (view.of(Board)[mission_id] for mission_id in view.of(Notices).due(MAX_PER_TICK))
    brains = view.of(Brains)
    return [Notice(m.mission_id, brains[m.brain_id].name, m.title, m.candidate.commit) for m in missions if m.candidate]


def notify(app: App, patience_s: float) -> Told:
    """Each is claimed before its command starts, so that two ticks never both run it."""
    with app.log.read() as view:
        if not due(view):
            return Told([], [])
    with app.log.transaction() as log:
        notices, command = due(log), notification(log)
        log.append(*(Notified(notice.mission_id, notice.commit, at=log.now) for notice in notices))
    complaints = app.notifier.send(command, notices, patience_s) if command else []
    return Told([notice.mission_id for notice in notices], complaints)
