"""One mission in full."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from msgspec.structs import asdict, replace

from remit.domain.attempts.events import Opinion
from remit.domain.attempts.state import Attempt
from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.feedback.state import TrackedFeedback
from remit.domain.gates import GateRun
from remit.domain.instants import Instant
from remit.domain.landing.events import Receipt
from remit.domain.landing.review import FileDiff
from remit.domain.landing.stacks import Footing
from remit.domain.memory.events import Distillate
from remit.domain.missions.letters import Letter, Phase
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.refusals import Refusal
from remit.domain.runs.cost import Cost
from remit.domain.stamps import StampOrigin
from remit.domain.usage.sums import Sum
from remit.domain.values import Value
from remit.projections.attempts import Attempts
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.projections.receipts import Receipts
from remit.projections.runs import Runs
from remit.projections.spending import Spending
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.feedback import feedback_of
from remit.service.memory.distilled import distillate_of
from remit.service.missions.lookup import assignment_of, find_mission, letters_of
from remit.service.missions.runs import flakiness, gate_runs, landing_runs
from remit.service.missions.workspaces import warnings_left
from remit.service.ports.log import At, View
from remit.service.queries import runner_work
from remit.service.queries.candidate_standing import Standings
from remit.service.queries.landing_queue import QueueItem, press_for
from remit.service.queries.mission_states import MissionStates, MissionSummary, reading_states
from remit.service.queries.mission_work import SubagentWork, diff_of, subagents_of
from remit.service.queries.sections import Sections
from remit.service.runners.arming import follow_armings

T = TypeVar("T")


class StampedReceipt(Receipt, frozen=True, kw_only=True):
    origin: StampOrigin
    at: Instant


class Carried(Value, frozen=True):
    mission_id: str
    commit: str
    footing: Footing


class MissionView(MissionSummary, frozen=True, kw_only=True):
    """All that the log holds of a mission: its letters, its proof, and what runners have done on it."""

    brief: str | None
    files: list[FileDiff] | None
    """Its own change, with what is not committed yet. None if it has none, or git can no longer show it."""
    subagents: list[SubagentWork]
    letters: list[Letter]
    gate_runs: list[GateRun]
    flaky: bool
    """The gate was both red and green on one of its trees."""
    distillate: Distillate | None
    block: str | None
    """The block's name."""
    receipt: StampedReceipt | None
    landing: QueueItem | None
    """The owner's last press for it, if that is under way or was refused."""
    carries: list[Carried]
    """The missions of which its waiting candidate has commits that the target lacks."""
    attempts: list[Attempt]
    run_ids: list[str]
    cost_usd: float | None
    cost: Cost | None
    """Of its runs, as budgets count it."""
    usage: Sum | None
    """All that was spent on it, by hooked agents too, as `remit cost` counts it."""
    opinion: Opinion | None
    warnings: list[CandidateWarning]
    """What git shows of its waiting candidate today or, with no candidate, what its runners left."""
    feedback: list[TrackedFeedback]
    """What its agents were to hear, and whether one has."""


def show(app: App, caller: Caller, typed: str, at: At = None, *, patches: bool = False) -> MissionView:
    """Give the mission whose id begins with `typed`. Its files have their hunks only with `patches`."""
    follow_armings(app)
    with reading_states(app, at) as states:
        seen = sight_by_id(app, states.view, caller)
        shown = mission_view(states, find_mission(states.view, seen, typed), seen)
    return shown if patches else replace(shown, files=shown.files and [replace(f, patch=None) for f in shown.files])


def mission_view(states: MissionStates, mission: Mission, seen: Sight, sections: Sections | None = None) -> MissionView:
    """Gather a mission's view. A part that cannot be read is left out and named in `sections`, or else it raises."""

    def read(name: str, gather: Callable[[], T]) -> T | None:
        return sections.read(name, gather) if sections else gather()

    app, view = states.app, states.view
    [mission] = states.current([mission], afresh=True)
    name, block = mission.mission_id, view.of(Blocks).get(mission.block_id)
    stamped = view.of(Receipts).by_mission.get(name)
    attempts = read("the attempts", lambda: view.of(Attempts).of_mission(name)) or []
    kept = (*mission.kept, *(each.kept_worktree for each in attempts if each.kept_worktree))  # Format 1 has only these.
    own_runs = gate_runs(view, name)
    cost = read("the runs", lambda: runner_work.mission_cost(view, name))
    standings = Standings(app, states.observer.refs)
    standing = (
        read("the branch", lambda: standings.warnings(view, mission))
        if mission.candidate
        else read("the attempts", lambda: warnings_left(view, mission))
    )
    if stamped and stamped.receipt.landed_commit:
        standing = standings.undone(view, mission, stamped.receipt.landed_commit)
    return MissionView(
        **asdict(replace(states.summary(mission), kept=tuple(dict.fromkeys(kept)))),
        brief=assignment_of(view, name).brief,
        files=_files(states, mission),
        subagents=read("the sub-agents", lambda: subagents_of(states, mission, seen)) or [],
        letters=letters_of(view, name),
        gate_runs=own_runs,
        flaky=any(run.flaky for run in (*own_runs, *landing_runs(view, name))),
        distillate=read("the distillate", lambda: distillate_of(view, name)),
        block=block.name if block else None,
        receipt=StampedReceipt(**asdict(stamped.receipt), origin=stamped.stamp.origin, at=stamped.at)
        if stamped
        else None,
        landing=read("the landing queue", lambda: press_for(app, view, name)),
        carries=_carries(standings, view, mission),
        attempts=attempts,
        run_ids=read("the runs", lambda: [run.run_id for run in view.of(Runs).under(name)]) or [],
        cost_usd=cost.usd if cost else None,
        cost=cost,
        usage=read("the costs", lambda: _usage(view, name)),
        opinion=read("the judge", lambda: runner_work.opinion_on(view, mission)),
        warnings=[*(standing or ()), *flakiness(view, mission)],
        feedback=read("the feedback", lambda: feedback_of(view, mission, _tip(app, view, mission))) or [],
    )


def _files(states: MissionStates, mission: Mission) -> list[FileDiff] | None:
    try:
        return diff_of(states, mission)
    except Refusal:  # Its commits were pruned, or its worktree holds too much to read.
        return None


def _carries(standings: Standings, view: View, mission: Mission) -> list[Carried]:
    if view is view.present and mission.phase is Phase.MERGE_WAIT:
        with suppress(Refusal):  # Its warnings say why it cannot be read.
            carried = standings.carried(view, mission)
            return [Carried(each.mission.mission_id, each.commit, each.footing) for each in carried]
    return []


def _tip(app: App, view: View, mission: Mission) -> str | None:
    """Find where the mission's branch stands today, in the first of this host's clones that has it."""
    if view is not view.present or (branch := mission.branch) is None:
        return None
    clones = (clone for clone in view.of(Brains)[mission.brain_id].clones if clone.host == app.host)
    return next(filter(None, (app.places.tip(clone.common_dir, branch) for clone in clones)), None)


def _usage(view: View, mission_id: str) -> Sum | None:
    spending = view.of(Spending)
    return Sum.of(spends, spending.is_live) if (spends := spending.of_mission(mission_id)) else None
