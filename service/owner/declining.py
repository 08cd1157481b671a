"""Turning a candidate down: sending it back to its agent, or rejecting it."""

from remit.domain.feedback import decide as feedback
from remit.domain.landing import decide
from remit.domain.landing.review import Merge
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.domain.secrets import admit
from remit.domain.stamps import Stamp
from remit.projections.brains import Brains
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.feedback import feedback_of
from remit.service.missions.lifecycle import append_events
from remit.service.missions.lookup import mission_in_subject
from remit.service.queries.candidate_standing import Standings


def send_back(app: App, subject: str, note: str, stamp: Stamp) -> Mission:
    """Return the candidate that `subject` names to whichever agent next works on its branch."""
    note = admit(note, "note")
    merge, target = _merge_today(app, subject)
    with app.log.transaction() as log:
        mission = mission_in_subject(log, subject)
        landing = log.of(Receipts).landing(mission.mission_id)
        posted = decide.decline(mission, landing, subject, decide.sent_back(note), stamp, log.now)
        left = feedback.sent_back(mission, note, (), merge, target, feedback_of(log, mission), log.now)
        return append_events(log, mission.mission_id, posted, *left)


def reject(app: App, subject: str, note: str, stamp: Stamp) -> Mission:
    draft = decide.rejected(admit(note, "note"))
    with app.log.transaction() as log:
        mission = mission_in_subject(log, subject)
        posted = decide.decline(mission, log.of(Receipts).landing(mission.mission_id), subject, draft, stamp, log.now)
        return append_events(log, mission.mission_id, posted)


def _merge_today(app: App, subject: str) -> tuple[Merge | None, str | None]:
    """Work out the candidate's merge, and name the target. One that git cannot read can still be sent back."""
    with app.log.read() as view:
        mission = mission_in_subject(view, subject)
        brain, standings = view.of(Brains)[mission.brain_id], Standings(app)
    try:
        tips = standings.target(brain).tips
        return (standings.merge(brain, mission.candidate), tips.branch) if tips and mission.candidate else (None, None)
    except Refusal:
        return None, None
