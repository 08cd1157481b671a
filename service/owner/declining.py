"""Turning a candidate down: sending it back to its agent, or rejecting it."""

from collections.abc import Sequence

from remit.domain.feedback.events import LineComment
from remit.domain.landing import decide
from remit.domain.missions.state import Mission
from remit.domain.review.comments import admitted, not_in_diff
from remit.domain.review.send_back import LandingFacts, feedback_for
from remit.domain.secrets import admit
from remit.domain.stamps import Stamp
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.feedback import feedback_of
from remit.service.missions.lifecycle import append_events
from remit.service.missions.lookup import mission_in_subject
from remit.service.queries.diff_review import DiffReview
from remit.service.queries.landing_preview import LandingPreviews


def send_back(app: App, subject: str, note: str, stamp: Stamp, comments: Sequence[LineComment] = ()) -> Mission:
    """Return the candidate that `subject` names to whichever agent next works on its branch."""
    note, comments = admit(note, "note"), _quoted(app, subject, admitted(comments))
    facts = _landing_today(app, subject)
    with app.log.transaction() as log:
        mission = mission_in_subject(log, subject)
        landing = log.of(Receipts).landing(mission.mission_id)
        posted = decide.decline(mission, landing, subject, decide.sent_back(note), stamp, log.now)
        left = feedback_for(mission, note, comments, facts, feedback_of(log, mission), log.now)
        return append_events(log, mission.mission_id, posted, *left)


def reject(app: App, subject: str, note: str, stamp: Stamp) -> Mission:
    draft = decide.rejected(admit(note, "note"))
    with app.log.transaction() as log:
        mission = mission_in_subject(log, subject)
        posted = decide.decline(mission, log.of(Receipts).landing(mission.mission_id), subject, draft, stamp, log.now)
        return append_events(log, mission.mission_id, posted)


def _quoted(app: App, subject: str, comments: Sequence[LineComment]) -> list[LineComment]:
    """Quote each comment's lines from git, and not from the form."""
    with app.log.read() as view:
        diffs = DiffReview(app, view, mission_in_subject(view, subject))
    found = []
    for comment in comments:
        if (quoted := diffs.quoted(comment)) is None:
            raise not_in_diff(comment)
        found.append(quoted)
    return found


def _landing_today(app: App, subject: str) -> LandingFacts:
    """Look at how the candidate would land. One that git cannot read can still be sent back."""
    with app.log.read() as view:
        if (mission := mission_in_subject(view, subject)).candidate is None:
            return LandingFacts()
        preview = LandingPreviews(app, view).of(mission)
    return LandingFacts(preview.target, preview.merge, preview.carried)
