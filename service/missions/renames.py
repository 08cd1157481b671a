"""Letting a mission follow its branch's new name before another is opened there."""

from remit.domain.missions.reflogs import former_names
from remit.projections.board import Board
from remit.service.app import App
from remit.service.brains.binding import Binding


def follow_rename(app: App, binding: Binding) -> None:
    """If the checked-out branch was renamed, have the mission of its old name follow it."""
    checkout, brain_id = binding.checkout, binding.brain.brain_id
    moves = app.branches.reader(checkout.root, checkout.common_dir).moves(f"refs/heads/{checkout.branch}")
    with app.log.read() as view:
        missions = [view.of(Board).on_branch(brain_id, name) for name in former_names(moves)]
    for mission in filter(None, missions):
        from remit.service.missions.observation import observe_mission  # Few branches were ever renamed.

        observe_mission(app, mission.mission_id)
