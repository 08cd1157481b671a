"""Closing the worktree of one of a mission's runners, and the record of what it left."""

from collections.abc import Collection

from remit.domain.attempts import leftovers
from remit.domain.attempts.events import WorkWarned, attempts_stream
from remit.domain.attempts.leftovers import Leftovers
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.proof import target_of
from remit.service.ports.log import View


def close_workspace(app: App, name: str, mission_id: str, runner: str) -> Leftovers:
    with app.log.read() as view:
        brain = view.of(Brains)[view.of(Board)[mission_id].brain_id]
    if (clone := brain.primary(app.host)) is None:
        return Leftovers()
    left = app.workspaces.close(name, clone.root, runner, target_of(app, brain, clone.root))
    for line in left.described():
        app.programs.note(mission_id, line)
    record_left(app, mission_id, left)
    return left


def record_left(app: App, mission_id: str, left: Leftovers) -> None:
    with app.log.transaction() as log:
        log.append(*leftovers.record(log.of(Board)[mission_id], left, log.now))


def warnings_left(view: View, mission: Mission, paths: Collection[str] = ()) -> list[CandidateWarning]:
    """Read what its runners left, and those of the missions that it retries, as it bears on a commit of `paths`."""
    missions = (*reversed(view.of(Board).retried_before(mission)), mission)
    events = (event for each in missions for event in view.events(attempts_stream(each.mission_id)))
    recorded = (each for event in events if isinstance(event, WorkWarned) for each in event.warnings)
    return leftovers.standing(recorded, paths)
