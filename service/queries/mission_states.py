"""Gathering the facts from which each mission's state is derived. Every view of a mission asks here, so all agree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from remit.domain.attempts.events import Role
from remit.domain.attempts.gate_progress import GateProgress, progress_of
from remit.domain.attempts.state import Attempt, open_gates
from remit.domain.attempts.waits import WORKER_GONE, Wait
from remit.domain.missions.derived_state import MissionState, StateFacts, is_at_work, state_of
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.projections.attempts import Attempts
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.missions.observation import BranchObserver
from remit.service.ports.log import At, View
from remit.service.presences import is_dead, live
from remit.service.queries.questions import questions
from remit.service.queries.sections import Sections

if TYPE_CHECKING:
    from remit.service.queries.runner_work import WaitReasons


class MissionSummary(Mission, frozen=True, kw_only=True):
    """A mission as every list shows it."""

    brain: str
    state: MissionState
    waits: Wait | None
    """Why it is blocked, or why its candidate's judge has not started."""
    unreadable: str | None
    """Why git could not say how it stands. Its state then follows from what was last seen."""
    question: str | None
    """What its agent waits to be told."""
    last_words: str | None
    """Of the agent whose run failed it."""
    gate: GateProgress | None
    """Its gate that waits or runs, or why the last made no candidate of its newest commit."""


class MissionStates:
    """Derives missions' states for one view of the log. What many missions share is read once."""

    def __init__(self, app: App, view: View, observer: BranchObserver | None = None) -> None:
        self.app, self.view, self.observer = app, view, observer or BranchObserver(app)
        self.sections = Sections()
        self._followed: dict[str, list[Mission]] = {}
        self._states: dict[str, tuple[Mission, MissionState]] = {}

    def followed(self, brain_ids: Iterable[str]) -> list[Mission]:
        """Give these brains' missions whose state follows git, as it shows them now, the first opened first."""
        names = list(brain_ids)
        for name in (each for each in names if each not in self._followed):
            self._followed[name] = self.current(self.view.of(Board).followed_in([name]))
        return [mission for name in names for mission in self._followed[name]]

    def current(self, missions: Sequence[Mission], *, afresh: bool = False) -> list[Mission]:
        """Give these missions as git shows them now. Asking for many at once is quicker."""
        unsettled = [each for each in missions if each.phase is not Phase.LANDED or self._is_left_on_branch(each)]
        seen = {each.mission_id: each for each in self.observer.observe(self.view, unsettled, afresh=afresh)}
        return [seen.get(each.mission_id, each) for each in missions]

    def summary(self, mission: Mission) -> MissionSummary:
        [mission] = self.current([mission])
        refusal = self.observer.unreadable.get(mission.mission_id)
        return MissionSummary(
            **asdict(mission),
            brain=self._brain_names[mission.brain_id],
            state=self.state(mission),
            waits=self._waits(mission),
            unreadable=refusal.message if refusal else None,
            question=self._questions.get(mission.mission_id),
            last_words=self._last_words(mission),
            gate=self.gate_of(mission),
        )

    def state(self, mission: Mission) -> MissionState:
        """Derive the state of a mission that is `current`."""
        known = self._states.get(mission.mission_id)
        if known is None or known[0] is not mission:
            known = self._states[mission.mission_id] = (mission, state_of(mission, self.facts(mission)))
        return known[1]

    def facts(self, mission: Mission, *, besides: str | None = None) -> StateFacts:
        """Gather what its state follows from. The agent named `besides` is not counted as at work."""
        name, waits = mission.mission_id, self._waits(mission) is not None
        gates = self._open_gates.get(name, ())
        gate_is_queued = any(not each.running for each in gates)
        agents = self._at_work.get((mission.brain_id, mission.branch), set()) - {besides}
        return StateFacts(
            left_on_branch=self._is_left_on_branch(mission),
            has_pull_request=mission.in_review,
            has_open_question=name in self._questions,
            agent_at_work=self._worker_is_alive.get(name, bool(agents)),  # A dead runner's presence lingers.
            gate_at_work=any(each.running for each in gates),
            gate_is_queued=gate_is_queued,
            is_blocked=waits and not gate_is_queued,
        )

    def gate_of(self, mission: Mission) -> GateProgress | None:
        if (last := self.view.of(Attempts).last_gate(mission.mission_id)) is None:
            return None
        return progress_of(last, mission, is_dead=is_dead(self.app, self.view, last.process))

    def _waits(self, mission: Mission) -> Wait | None:
        if self._worker_is_alive.get(mission.mission_id) is False and not mission.phase.final:
            return WORKER_GONE
        if not (mission.mission_id in self._wanting_a_runner or mission.is_linked):
            return None
        return self._wait_reasons.of(mission)

    def _last_words(self, mission: Mission) -> str | None:
        if mission.phase is not Phase.FAILED or mission.runner_id is None:
            return None
        from remit.service.queries.attempts import last_words  # Most missions have had no runner.

        return self.sections.read("the runs", lambda: last_words(self.view, mission))

    def _is_left_on_branch(self, mission: Mission) -> bool:
        if mission.phase is not Phase.LANDED:
            return False
        from remit.domain.landing.events import Way  # North asks only of an open mission.
        from remit.projections.receipts import Receipts

        stamped = self.view.of(Receipts).by_mission.get(mission.mission_id)
        return stamped is not None and stamped.receipt.way is Way.LEFT

    @cached_property
    def _wait_reasons(self) -> "WaitReasons":
        from remit.service.queries.runner_work import WaitReasons  # Most missions wait for nothing.

        return WaitReasons(self.app, self.view)

    @cached_property
    def _at_work(self) -> dict[tuple[str, str | None], set[str]]:
        """By brain and branch, the agents that are at work."""
        found: dict[tuple[str, str | None], set[str]] = defaultdict(set)
        for each in self.sections.read("who is at work", lambda: live(self.app, self.view)) or []:
            if each.branch and is_at_work(each):
                found[each.brain_id, each.branch].add(each.agent_id)
        return found

    @cached_property
    def _open_gates(self) -> dict[str, list[Attempt]]:
        found = defaultdict(list)
        for each in open_gates(self.view.of(Attempts).open()):
            if not is_dead(self.app, self.view, each.process):
                found[each.mission_id].append(each)
        return found

    @cached_property
    def _questions(self) -> dict[str, str]:
        return {each.mission_id: each.text for each in questions(self.view, self._brain_names)}

    @cached_property
    def _worker_is_alive(self) -> dict[str, bool]:
        """For each mission that has a runner's attempt under way."""
        running = (each for each in self.view.of(Attempts).open() if each.running)
        return {
            x.mission_id: not is_dead(self.app, self.view, x.process) for x in running if x.order.role is not Role.GATE
        }

    @cached_property
    def _wanting_a_runner(self) -> set[str]:
        return set(self.view.of(Attempts).wanting_a_runner())

    @cached_property
    def _brain_names(self) -> dict[str, str]:
        return {brain.brain_id: brain.name for brain in self.view.of(Brains).all()}


@contextmanager
def reading_states(app: App, at: At = None, *, thorough: bool = True) -> Iterator[MissionStates]:
    """Open a view in which missions follow their branches, and afterwards record what git showed that was new."""
    observer = BranchObserver(app, thorough=thorough)
    if at is None:
        from remit.service.missions.target_work import follow_target_work  # North asks only of its own branch.

        follow_target_work(app, observer)
    with app.log.read(at) as view:
        yield MissionStates(app, view, observer)
    observer.record_if_free()
