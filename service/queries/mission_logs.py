"""What a mission's runners printed."""

from collections.abc import Iterator

from remit.domain.callers import Caller
from remit.projections.attempts import Attempts
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.missions.lookup import find_mission


def logs(app: App, caller: Caller, typed: str, *, follow: bool = False) -> tuple[str, Iterator[str]]:
    """Give the mission's id, and what its runners printed, in pieces."""
    with app.log.read() as view:
        mission_id = find_mission(view, sight_by_id(app, view, caller), typed).mission_id

    def at_work() -> bool:
        with app.log.read() as view:
            here = [each for each in view.of(Attempts).open_for(mission_id) if each.host == app.host]
        return any(each.process is None or app.processes.alive(each.process) for each in here)

    return mission_id, app.programs.read_log(mission_id, lambda: follow and at_work())
