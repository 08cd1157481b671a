"""Turning a candidate down: sending it back to its agent, or rejecting it."""

from remit.domain.landing import decide
from remit.domain.missions.letters import Draft
from remit.domain.missions.state import Mission
from remit.domain.secrets import admit
from remit.domain.stamps import Stamp
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.missions.lifecycle import append_events
from remit.service.missions.lookup import mission_in_subject


def send_back(app: App, subject: str, note: str, stamp: Stamp) -> Mission:
    return _decline(app, subject, decide.sent_back(admit(note, "note")), stamp)


def reject(app: App, subject: str, stamp: Stamp) -> Mission:
    return _decline(app, subject, decide.REJECTED, stamp)


def _decline(app: App, subject: str, draft: Draft, stamp: Stamp) -> Mission:
    with app.log.transaction() as log:
        mission = mission_in_subject(log, subject)
        posted = decide.decline(mission, log.of(Receipts).landing(mission.mission_id), subject, draft, stamp, log.now)
        return append_events(log, mission.mission_id, posted)
