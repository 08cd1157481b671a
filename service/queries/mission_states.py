"""Gathering the facts from which each mission's state is derived. Every view of a mission asks here, so all agree."""

from functools import cached_property

from msgspec.structs import asdict

from remit.domain.attempts.capacity import Wait
from remit.domain.landing.events import Way
from remit.domain.missions.derived_state import MissionState, StateFacts, state_of
from remit.domain.missions.state import Mission
from remit.domain.presences.events import Intent
from remit.projections.attempts import Attempts
from remit.projections.brains import Brains
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.ports.log import View
from remit.service.presences import live
from remit.service.queries.runner_work import why_waiting


class MissionSummary(Mission, frozen=True, kw_only=True):
    """A mission as every list shows it."""

    brain: str
    state: MissionState
    waits: Wait | None
    """Why it is blocked, or why its candidate's judge has not started."""


class MissionStates:
    """Derives missions' states for one view of the log. What many missions share is read once."""

    def __init__(self, app: App, view: View) -> None:
        self.app, self.view = app, view

    def summary(self, mission: Mission) -> MissionSummary:
        waits = why_waiting(self.app, self.view, mission)
        facts = StateFacts(
            left_on_branch=self._is_left_on_branch(mission),
            agent_at_work=self._has_agent_at_work(mission),
            is_blocked=waits is not None,
        )
        brain = self.view.of(Brains)[mission.brain_id].name
        return MissionSummary(**asdict(mission), brain=brain, state=state_of(mission, facts), waits=waits)

    def _is_left_on_branch(self, mission: Mission) -> bool:
        stamped = self.view.of(Receipts).by_mission.get(mission.mission_id)
        return stamped is not None and stamped.receipt.way is Way.LEFT

    def _has_agent_at_work(self, mission: Mission) -> bool:
        has_runner = any(each.running for each in self.view.of(Attempts).open_for(mission.mission_id))
        return has_runner or (mission.brain_id, mission.branch) in self._branches_being_changed

    @cached_property
    def _branches_being_changed(self) -> set[tuple[str, str | None]]:
        present = live(self.app, self.view)
        return {(each.brain_id, each.branch) for each in present if each.branch and each.intent is Intent.MUTATE}
