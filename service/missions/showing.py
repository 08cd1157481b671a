"""One mission in full."""

from msgspec.structs import asdict

from remit.domain.attempts.attempt import Attempt
from remit.domain.attempts.events import Opinion
from remit.domain.callers import Caller
from remit.service.app import App
from remit.service.attempts.views import Wait, work_on
from remit.service.brains.binding import sight_by_id
from remit.service.missions.finding import find_mission
from remit.service.missions.views import MissionView, mission_view
from remit.service.ports.log import At


class Shown(MissionView, frozen=True, kw_only=True):
    """With what runners have done on it."""

    attempts: list[Attempt]
    run_ids: list[str]
    cost_usd: float | None
    opinion: Opinion | None
    waits: Wait | None


def show(app: App, caller: Caller, typed: str, at: At = None) -> Shown:
    with app.log.read(at) as view:
        mission = find_mission(view, sight_by_id(app, view, caller), typed)
        return Shown(**asdict(mission_view(view, mission)), **asdict(work_on(app, view, mission)))
