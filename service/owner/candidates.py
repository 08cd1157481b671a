"""Finding the candidate that an act names, and turning it down."""

from remit.domain.landing.decide import shown_candidate
from remit.domain.missions.letters import Draft, Phase, Reason, Seat
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import admit
from remit.domain.stamps import Stamp
from remit.projections.board import Board
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.missions.lifecycle import append_letter
from remit.service.ports.log import View


def send_back(app: App, subject: str, note: str, stamp: Stamp) -> Mission:
    note = admit(note, "note").strip()
    return _decline(app, subject, Draft(Phase.EXECUTING, note=note or None, seat=Seat.ORACLE), stamp)


def reject(app: App, subject: str, stamp: Stamp) -> Mission:
    return _decline(app, subject, Draft(Phase.FAILED, seat=Seat.ORACLE, reason=Reason.REJECTED), stamp)


def mission_named(view: View, subject: str) -> Mission:
    mission = view.of(Board).missions.get(subject.partition(":")[0])
    if mission is None:
        raise Refusal(Code.UNKNOWN_MISSION, "There is no such mission.", "Reload the page.")
    return mission


def _decline(app: App, subject: str, draft: Draft, stamp: Stamp) -> Mission:
    with app.log.transaction() as log:
        mission = mission_named(log, subject)
        shown_candidate(mission, subject)
        if log.of(Receipts).unfinished.get(mission.mission_id):
            raise Refusal(Code.TARGET_BUSY, "This candidate is being landed.", "Let that finish first.")
        return append_letter(app, log, mission.mission_id, draft, stamp=stamp)
