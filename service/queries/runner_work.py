"""What the tray and the Hall show of runners at work."""

from collections.abc import Iterable

from remit.domain.attempts.capacity import reserved
from remit.domain.attempts.events import Opinion
from remit.domain.attempts.state import Attempt, AttemptState, Due, Held
from remit.domain.brains.sight import Sight
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.runs.budget import total
from remit.domain.values import Value
from remit.projections.attempts import Attempts, Opinions
from remit.projections.board import Board
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.attempts.queue import capacity
from remit.service.home import is_paused
from remit.service.ports.log import View
from remit.service.runners.arming import arming_status


class Wait(Value, frozen=True):
    code: str
    """A refusal's code, or `paused`, `not_armed`, `queued` or `next_sweep`."""
    message: str
    next_move: str
    output_tail: str = ""


class Waiting(Value, frozen=True):
    mission_id: str
    brain_id: str
    title: str
    wait: Wait


class Spend(Value, frozen=True):
    day: str
    """In UTC."""
    runs: int
    cost_usd: float | None
    """What the runs reported. None if there were some, and none of them did."""
    unpriced_runs: int
    automatic_usd: float
    """What counts against the ceiling, where an unknown cost is the run's cap."""
    reserved_usd: float
    ceiling_usd: float


def why_waiting(app: App, view: View, mission: Mission) -> Wait | None:
    """None for a mission that is not waiting for a runner. A candidate can wait only for its judge."""
    attempts, mission_id = view.of(Attempts), mission.mission_id
    begun, due = attempts.open_for(mission_id), attempts.due.get(mission_id)
    if mission.phase.final or any(each.state is AttemptState.RUNNING for each in begun):
        return None
    held = attempts.holds.get(mission_id)
    if hold := capacity(app, view).over_ceiling(begun[-1].order) if begun else held and held.hold:
        return Wait(hold.code, hold.message, hold.next_move, hold.output_tail)
    if mission.phase is Phase.MERGE_WAIT:
        return None
    if begun:
        return Wait("queued", "It waits for a free slot.", "See `remit runner limits`.")
    if due is None:
        return None
    if is_paused(view):
        return Wait("paused", "Remit is paused.", "Run `remit resume`.")
    standing = arming_status(app, view, view.of(Brains)[mission.brain_id])
    if standing.armed or (due.sent_back and attempts.spawned_by_hand(mission_id)):
        return Wait(
            "next_sweep", "A sweep will start it when a slot is free.", "Run `remit sweep`, or leave the Hall open."
        )
    next_move = f"Press Arm on the Hall's map, or run `remit mission spawn {mission_id} --runner NAME`."
    return Wait("not_armed", f"The brain is not armed. {standing.lapsed or ''}".strip(), next_move)


def waiting(app: App, view: View, brain_ids: Iterable[str]) -> list[Waiting]:
    attempts, board, wanted = view.of(Attempts), view.of(Board), set(brain_ids)
    rows: list[Due | Attempt | Held] = [*attempts.due.range(), *attempts.open(), *attempts.holds.range()]
    missions = (board[mission_id] for mission_id in dict.fromkeys(row.mission_id for row in rows))
    waits = ((mission, why_waiting(app, view, mission)) for mission in missions if mission.brain_id in wanted)
    return [Waiting(mission.mission_id, mission.brain_id, mission.title, wait) for mission, wait in waits if wait]


def spend(view: View, seen: Sight) -> Spend:
    day = view.of(Runs).spent_on(view.now, seen.sees)
    return Spend(
        day=view.now.partition("T")[0],
        runs=day.runs,
        cost_usd=None if day.runs and not day.priced else day.cost_usd,
        unpriced_runs=day.runs - day.priced,
        automatic_usd=day.automatic_usd,
        reserved_usd=reserved(each for each in view.of(Attempts).open() if seen.sees(each.brain_id)),
        ceiling_usd=view.of(Runners).limits().daily_usd,
    )


def mission_cost(view: View, mission_id: str) -> float | None:
    """Of all its runs, the judge's included. With no run, nothing was measured."""
    runs = view.of(Runs).under(mission_id)
    return total(*(run.cost_usd for run in runs)) if runs else None


def opinion_on(view: View, mission: Mission) -> Opinion | None:
    return view.of(Opinions).on(mission.mission_id, mission.candidate.commit) if mission.candidate else None
