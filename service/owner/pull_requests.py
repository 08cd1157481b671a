"""Pushing a candidate's branch, and opening a pull request for it."""

from msgspec.structs import replace

from remit.domain.landing import presses
from remit.domain.landing.decide import commit_gone
from remit.domain.missions.events import PullRequest, RequestOutcome
from remit.domain.pushes import decide
from remit.domain.pushes.forges import head_of, new_request_link
from remit.domain.refusals import Refusal
from remit.domain.splits import require_one_repository
from remit.domain.stamps import Stamp, Verb
from remit.domain.text import printable_line
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.landing_queue import LandingQueue
from remit.service.app import App
from remit.service.brains.binding import follow_brain
from remit.service.brains.proof import clones_of
from remit.service.missions.lookup import mission_in_subject
from remit.service.owner.passkeys import require_current
from remit.service.owner.send_push import refusal_on_cards, send
from remit.service.ports.processes import Stop
from remit.service.queries.pull_request import RequestRoute, route_of, why_no_gh


def open_request(app: App, subject: str, title: str, body: str, stamp: Stamp, stop: Stop | None = None) -> PullRequest:
    """Carry out the request that `subject` names. A second press finishes one that was cut short."""
    with app.log.read() as view:
        shown = mission_in_subject(view, subject)
    follow_brain(app, shown.brain_id)
    with app.log.read() as view:
        mission = view.of(Board)[shown.mission_id]
        candidate, route = decide.pushable(mission), route_of(app, mission, view)
        require_one_repository(shown.brain_id, mission, view.of(Brains).holding(candidate.host, candidate.common_dir))
    leaving, title = route.leaving, printable_line(title)
    with app.log.transaction() as log:
        require_current(log, stamp)
        mission, press = log.of(Board)[mission.mission_id], log.of(LandingQueue).presses.get(mission.mission_id)
        decide.require_not_landing(press)
        stamped = decide.stamp_request(mission, leaving.push, subject, title, body, stamp, log.now)
        log.append(*presses.clear(press, log.now), stamped)
    with refusal_on_cards(app, Verb.OPEN_PULL_REQUEST, [mission]):
        clone = clones_of(app, leaving.source.brain, candidate)[-1]
        if not app.stacker.copy_commit(leaving.source.root, clone, candidate.commit, leaving.held):
            raise commit_gone(candidate, app.host)
        said = send(app, leaving, candidate.commit, route.base, stop)
    push = leaving.push
    link = new_request_link(push.branch, route.pushed_to, route.base, route.into, said)
    pushed = PullRequest(candidate.commit, push.remote, push.branch, RequestOutcome.PUSHED, link)
    request = _ask_the_forge(app, route, pushed, title, body, stop)
    with app.log.transaction() as log:
        log.append(decide.record_request(stamped, request, log.now))
    return request


def _ask_the_forge(
    app: App, route: RequestRoute, request: PullRequest, title: str, body: str, stop: Stop | None
) -> PullRequest:
    """Take the request as far as gh can. One that exists may have been edited there, so it only gains a comment."""
    if (hindrance := why_no_gh(app, route)) or route.into is None:
        return replace(request, remark=hindrance)
    try:
        head = head_of(request.branch, route.pushed_to, route.into)
        url, existed = app.forge.open_request(route.into, route.base, head, title, body, stop)
        request = replace(request, url=url, outcome=RequestOutcome.EXISTED if existed else RequestOutcome.OPENED)
        if existed:
            app.forge.comment(url, f"{title}\n\n{body}", stop)
    except Refusal as refusal:
        return replace(request, remark=refusal.message)
    return request
