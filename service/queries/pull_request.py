"""A pull request as Remit proposes it: where it goes, what leaves with it, and its title and body."""

from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.landing.stacks import commits_in
from remit.domain.log.events import LogCreated
from remit.domain.missions.state import Mission
from remit.domain.pushes import decide
from remit.domain.pushes.events import PullRequestStamped
from remit.domain.pushes.forges import ForgeRepository
from remit.domain.pushes.remotes import RemoteBranch, request_branch, request_remotes
from remit.domain.pushes.request_text import request_body
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.missions.lookup import find_mission
from remit.service.missions.runs import flakiness
from remit.service.missions.subjects import commit_subject, issue_of
from remit.service.ports.log import View
from remit.service.queries.candidate_standing import Standings
from remit.service.queries.landing_preview import LandingPreview, LandingPreviews
from remit.service.queries.outgoing import (
    Outgoing,
    OutgoingReview,
    outgoing,
    push_source,
    review_of,
    unfinished_request,
)


class RequestRoute(Value, frozen=True):
    leaving: Outgoing
    base: str
    """The branch that the request would merge into."""
    pushed_to: ForgeRepository | None
    into: ForgeRepository | None


class RequestProposal(Value, frozen=True):
    preview: LandingPreview
    route: RequestRoute
    review: OutgoingReview
    subject: str
    title: str
    body: str
    without_gh: str | None
    """Why Remit will only push, if it will."""
    unfinished: PullRequestStamped | None
    """An earlier press for this candidate that opened no request. The title and body are its own."""
    is_on_squashed: bool
    """It is built on commits that the target holds only as copies, so a forge counts them as its own."""


def route_of(app: App, mission: Mission, view: View) -> RequestRoute:
    candidate, source = decide.pushable(mission), push_source(app, view.of(Brains)[mission.brain_id])
    base, earlier = source.upstream.branch, mission.pull_request
    chosen = app.remotes.chosen_for_pushes(source.root, [*filter(None, [candidate.branch]), source.target])
    remote, asked = request_remotes(source.upstream.remote, app.remotes.all(source.root), chosen)
    wanted = earlier.branch if earlier else candidate.branch
    branch = request_branch(mission.mission_id, wanted, source.target, base, remote.default_branch)
    held = source.upstream.fetched
    if remote != source.upstream.remote:
        held = app.repositories.commit(source.root, f"refs/remotes/{remote.name}/{base}")
    into = f"{asked.repository.address}:{base}" if asked.repository else None
    leaving = outgoing(app, source, RemoteBranch(remote, branch, held), [candidate.commit], [candidate], into)
    return RequestRoute(leaving, base, remote.pushed_to, asked.repository)


def propose_request(app: App, view: View, typed: str) -> RequestProposal:
    mission = find_mission(view, OWNERS_SIGHT, typed)
    route, preview = route_of(app, mission, view), LandingPreviews(app, view).of(mission)
    unfinished = unfinished_request(view, mission)
    title, body = (unfinished.title, unfinished.text) if unfinished else _proposed_text(app, view, mission, route)
    subject = decide.request_subject(mission.mission_id, preview.candidate.commit, route.leaving.push)
    review = review_of(app, route.leaving)
    squashed = bool(commits_in(mission, Standings(app).carried(view, mission)))
    return RequestProposal(preview, route, review, subject, title, body, why_no_gh(app, route), unfinished, squashed)


def why_no_gh(app: App, route: RequestRoute) -> str | None:
    return app.forge.why_not(route.into) if route.into else f"{route.leaving.push.remote} is on no forge."


def _proposed_text(app: App, view: View, mission: Mission, route: RequestRoute) -> tuple[str, str]:
    first, flaky = view.event(1), bool(flakiness(view, mission))
    assert isinstance(first, LogCreated)
    issue = issue_of(view, mission, route.into.address if route.into else None)
    body = request_body(mission.mission_id, decide.pushable(mission), first.log_id, view.head, issue, flaky=flaky)
    return commit_subject(app, view, mission.mission_id), body
