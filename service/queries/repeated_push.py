"""What "Push again" would send, after work has landed and its push has failed: the target as it is now."""

from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.landing.presses import is_left_unpushed
from remit.domain.missions.state import Mission
from remit.domain.pushes import decide
from remit.domain.values import Value
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.landing_queue import LandingQueue
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.missions.lookup import find_mission
from remit.service.ports.log import View
from remit.service.queries.outgoing import Outgoing, OutgoingReview, outgoing, push_source, review_of


class RepeatedPush(Value, frozen=True):
    commit: str
    leaving: Outgoing
    missions: list[Mission]
    """Those that were left unpushed, and whose landings the commit holds."""
    subject: str


def repeat_for(app: App, view: View, mission: Mission) -> RepeatedPush:
    presses = view.of(LandingQueue).presses
    decide.require_left_unpushed(mission, presses.get(mission.mission_id))
    source = push_source(app, view.of(Brains)[mission.brain_id])
    tips = app.repositories.target_tips(source.root, source.target)
    decide.require_pushable_target(tips)
    commit = tips.newest
    assert commit is not None

    def is_held(each: Mission) -> bool:
        landed = _landing_of(view, each)
        return landed is None or app.repositories.shared_base(source.root, landed, [commit]) == landed

    refused = ((view.of(Board)[press.refused.mission_id], press) for press in presses.range() if press.refused)
    unpushed = (m for m, press in refused if m.brain_id == mission.brain_id and is_left_unpushed(m, press))
    missions = list(filter(is_held, unpushed))
    leaving = outgoing(app, source, source.upstream, [commit], [m.candidate for m in missions if m.candidate])
    return RepeatedPush(commit, leaving, missions, decide.request_subject(mission.mission_id, commit, leaving.push))


def propose_repeat(app: App, view: View, typed: str) -> tuple[RepeatedPush, OutgoingReview]:
    repeat = repeat_for(app, view, find_mission(view, OWNERS_SIGHT, typed))
    landings = filter(None, (_landing_of(view, each) for each in repeat.missions))
    return repeat, review_of(app, repeat.leaving, landings)


def _landing_of(view: View, mission: Mission) -> str | None:
    return view.of(Receipts).by_mission[mission.mission_id].receipt.landed_commit
