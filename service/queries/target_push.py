"""What "Land and push" would send: the candidates, and whatever else of the target its upstream lacks."""

from collections.abc import Sequence
from itertools import filterfalse

from remit.domain.landing.batches import MAX_BATCH
from remit.domain.landing.merged_work import names_merged_work
from remit.domain.limits import within
from remit.domain.missions.state import Mission
from remit.domain.pushes import decide
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.missions.lookup import mission_in_subject
from remit.service.missions.subjects import commit_subject
from remit.service.ports.log import View
from remit.service.queries.landing_preview import LandingPreview, LandingPreviews
from remit.service.queries.outgoing import Outgoing, OutgoingReview, outgoing, push_source, review_of


class TargetPushProposal(Value, frozen=True):
    """The push of one brain's target."""

    previews: list[LandingPreview]
    titles: dict[str, str]
    """By mission, the subject of the commit that will land it."""
    leaving: Outgoing
    review: OutgoingReview
    subject: str


def shown_missions(view: View, subjects: Sequence[str]) -> dict[str, list[Mission]]:
    """Give by brain the missions of these candidates, or refuse if one is no longer as a page showed it."""
    within("selection", len(subjects), MAX_BATCH, "candidates")
    by_brain: dict[str, list[Mission]] = {}
    for subject in subjects:
        mission = mission_in_subject(view, subject)
        decide.require_as_shown(mission, subject)
        by_brain.setdefault(mission.brain_id, []).append(mission)
    return by_brain


def leaving_with(app: App, view: View, missions: Sequence[Mission]) -> Outgoing:
    """List what leaves once these missions of one brain have landed. A squash leaves their own commits behind."""
    source = push_source(app, view.of(Brains)[missions[0].brain_id])
    candidates = [decide.pushable(each) for each in missions]
    merged = () if source.brain.settings.squash else (each.commit for each in candidates)
    return outgoing(app, source, source.upstream, [f"refs/heads/{source.target}", *merged], candidates)


def propose_pushes(app: App, view: View, subjects: Sequence[str]) -> list[TargetPushProposal]:
    previews, proposals = LandingPreviews(app, view), []
    for brain_id, missions in shown_missions(view, list(filterfalse(names_merged_work, subjects))).items():
        leaving = leaving_with(app, view, missions)
        subject = decide.target_subject(brain_id, leaving.push)
        titles = {each.mission_id: commit_subject(app, view, each.mission_id) for each in missions}
        shown = [previews.of(each) for each in missions]
        proposals.append(TargetPushProposal(shown, titles, leaving, review_of(app, leaving), subject))
    return proposals
