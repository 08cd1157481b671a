"""The tray: what needs the owner, over all brains. `remit tray` and the Hall's first page both show it."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.delegation.grades import Outcome, Verdict
from remit.domain.instants import DAY, Instant, plus
from remit.domain.missions.derived_state import MissionState
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.presences.collisions import first_collisions
from remit.domain.presences.events import Collision, Overlap, Presence
from remit.domain.sessions.left_edits import LeftEdits
from remit.domain.values import Value
from remit.projections.blocks import Blocks
from remit.projections.board import Board, BoardGroup
from remit.projections.delegations import DelegationRow, Delegations
from remit.projections.rejected_lines import RejectedLine
from remit.service.app import App
from remit.service.brains.binding import sight
from remit.service.feedback import undelivered
from remit.service.home import is_paused
from remit.service.ports.log import At, View
from remit.service.presences import live
from remit.service.queries import board, runner_work
from remit.service.queries.board import BrainNames, StateGroup
from remit.service.queries.delegations import Listed
from remit.service.queries.landing_queue import QueueItem, queue_of
from remit.service.queries.left_edits import left_edits
from remit.service.queries.mission_states import MissionStates, MissionSummary, reading_states
from remit.service.queries.questions import Question, questions
from remit.service.queries.reports import ListedReport, recurrences, rejected_lines, undecided_issues
from remit.service.runners.arming import follow_armings

if TYPE_CHECKING:
    from remit.service.queries.candidate_standing import Standings

RECENT_S = 3 * DAY
"""How long a bad grade or a rejected line stays: long enough that Friday's show on Monday."""


class TrayLimits(Value, frozen=True):
    undecided: int = 20
    merged: int = 100
    rows: int = 20
    """For each other state, and for bad grades and collisions."""
    unfollowed: int = 100
    """How many are grouped of the open missions that have neither a branch nor a candidate."""


class Tray(Value, frozen=True):
    """A section is None if it could not be read, and `non_claims` then says why."""

    bell: int | None
    questions: list[Question] | None
    groups: list[StateGroup] | None
    """The open missions by state, with what needs the owner first."""
    ungrouped: int
    """How many older ones are in no group."""
    waiting: list[MissionSummary] | None
    """The candidates that need a decision, and then those that are merged. Of each, the longest waiting first."""
    already_merged: dict[str, str | None]
    """By mission, the branch that holds its work though it has no stamp."""
    left_edits: list[LeftEdits] | None
    """What agents edited, and did not commit."""
    warnings: dict[str, list[CandidateWarning]]
    """By mission, what git shows of a candidate today, beside the warnings that it has of its own."""
    undelivered: list[str]
    """The listed missions of which no agent has heard yet what the owner said."""
    queue: list[QueueItem] | None
    """The landing queue: what is under way, the refusals that stand, and the latest receipts."""
    recurrences: list[ListedReport] | None
    undecided_issues: int | None
    rejected_lines: list[RejectedLine] | None
    """Of the home's spool, lately."""
    held: list[runner_work.Waiting] | None
    """Missions whose runner will not start by itself, and why."""
    failures: int | None
    failed: list[MissionSummary] | None
    badly_graded: list[Listed] | None
    badly_graded_left_out: int
    presences: list[Presence] | None
    """Those in a collision first."""
    collisions: list[Collision] | None
    collisions_left_out: int | None
    spend: runner_work.Spend | None
    paused: bool | None
    brains: BrainNames
    excluded_count: int
    non_claims: list[str]
    now: Instant

    def in_state(self, state: MissionState) -> StateGroup:
        return next((each for each in self.groups or () if each.state == state), StateGroup(state, [], 0))

    @property
    def undecided(self) -> list[MissionSummary]:
        return self.in_state(MissionState.WAITING).missions

    @property
    def merged(self) -> StateGroup:
        return self.in_state(MissionState.MERGED)

    @property
    def held_elsewhere(self) -> list[runner_work.Waiting]:
        """Those of `held` that do not show as blocked, such as a candidate that waits for its judge."""
        blocked = {each.mission_id for each in self.in_state(MissionState.BLOCKED).missions}
        return [each for each in self.held or () if each.mission_id not in blocked]

    @property
    def target_warnings(self) -> list[tuple[str, CandidateWarning]]:
        """What the candidates' warnings say of a target, once for each brain, with the brain's id."""
        found = ((m.brain_id, each) for m in self.undecided for each in self.warnings.get(m.mission_id, ()))
        return list(dict.fromkeys((brain_id, each) for brain_id, each in found if each.is_about_target))

    @property
    def undecided_left_out(self) -> int:
        return self.in_state(MissionState.WAITING).count - len(self.undecided)


def tray(app: App, caller: Caller, at: At = None) -> Tray:
    follow_armings(app)
    with reading_states(app, at, thorough=False) as states:
        seen = sight(app, states.view, caller, owners_view=True)
        found = tray_of(states, seen, TrayLimits())
    return replace(
        found,
        queue=found.queue and [each for each in found.queue if seen.shows(each.mission_id)],
        held=found.held and [each for each in found.held if seen.shows(each.mission_id)],
        badly_graded=found.badly_graded and [each for each in found.badly_graded if seen.shows(each.delegation_id)],
    )


def tray_of(
    states: MissionStates,
    seen: Sight,
    limits: TrayLimits,
    only: str | None = None,
    standings: "Standings | None" = None,
) -> Tray:
    """Gather the tray of every brain in sight, or `only` one. The day's spend is always over all in sight."""
    app, view, sections = states.app, states.view, states.sections
    (names, excluded), read = board.brains_in_sight(view, seen, only), sections.read
    groups = read("the missions", lambda: _groups(states, names, seen, limits))
    listed = {group.state: group.missions for group in groups or ()}
    undecided, merged = (listed.get(state, []) for state in (MissionState.WAITING, MissionState.MERGED))
    failed = read("failures", lambda: _failed(states, names, seen, limits.rows))
    present = read("the presences", lambda: [each for each in live(app, view) if each.brain_id in names])
    colliding, left_out = (None, None) if present is None else first_collisions(present, limits.rows)
    in_collision = {agent for collision in colliding or () for agent in collision.agents}
    recurred = read("recurrences", lambda: recurrences(app, view, seen))
    bad_grades = read("grades", lambda: _badly_graded(view, names))
    return Tray(
        bell=read("the bell", lambda: board.bell(view, names)),
        questions=read("questions", lambda: [each for each in questions(view, names) if seen.shows(each.mission_id)]),
        groups=groups,
        ungrouped=read("the missions", lambda: _ungrouped(view, names, groups)) or 0,
        waiting=None if groups is None else [*undecided, *(each for each in merged if each.candidate)],
        already_merged={each.mission_id: each.work.merged_into for each in merged if each.work},
        left_edits=read("the checkouts", lambda: left_edits(states, names)),
        warnings=read("the branches", lambda: _warnings(states, undecided, standings)) or {},
        undelivered=read("feedback", lambda: undelivered(view, chain(*listed.values()))) or [],
        queue=read("the landing queue", lambda: queue_of(app, view, names)),
        recurrences=recurred and [report for report in recurred if only in (None, report.brain_id)],
        undecided_issues=read("issues", lambda: undecided_issues(view, names)),
        rejected_lines=read("the spool", lambda: rejected_lines(view, seen, plus(view.now, -RECENT_S), limits.rows)),
        held=read("charters", lambda: _held(app, view, names)),
        failures=failed.count if failed else None,
        failed=failed.missions if failed else None,
        badly_graded=bad_grades and bad_grades[: limits.rows],
        badly_graded_left_out=len((bad_grades or [])[limits.rows :]),
        presences=present and sorted(present, key=lambda presence: presence.agent_id not in in_collision),
        collisions=colliding,
        collisions_left_out=left_out,
        spend=read("the day's spend", lambda: runner_work.spend(view, seen)),
        paused=read("the pause", lambda: is_paused(view)),
        brains=names,
        excluded_count=excluded,
        non_claims=sections.dropped,
        now=view.now,
    )


def with_block_names(view: View, collision: Collision) -> Collision:
    """Name for a person the blocks that a collision has by their ids."""
    if collision.kind is not Overlap.BLOCK:
        return collision
    names = {block.block_id: block.name for block in view.of(Blocks).of_brain(collision.brain_id)}
    return replace(collision, overlap=tuple(names.get(each, each) for each in collision.overlap))


def _groups(states: MissionStates, names: BrainNames, seen: Sight, limits: TrayLimits) -> list[StateGroup]:
    """Group every open mission that has a branch or a candidate, and the newest of the others."""
    missions = (*states.followed(names), *states.view.of(Board).unfollowed_in(names, limits.unfollowed))
    shown = (each for each in missions if seen.shows(each.mission_id))
    most = {MissionState.WAITING: limits.undecided, MissionState.MERGED: limits.merged}
    still_open = (each for each in shown if not each.phase.final)
    return board.grouped(states, still_open, lambda state: most.get(state, limits.rows))


def _warnings(
    states: MissionStates, waiting: Sequence[MissionSummary], standings: "Standings | None"
) -> dict[str, list[CandidateWarning]]:
    if not waiting:
        return {}
    from remit.service.missions.runs import flakiness  # Only a candidate needs the rules of landing.
    from remit.service.queries.candidate_standing import Standings

    view, standings = states.view, standings or Standings(states.app, states.observer.refs)
    warned = ((each.mission_id, standings.warnings(view, each) + flakiness(view, each)) for each in waiting)
    return {name: found for name, found in warned if found}


def _ungrouped(view: View, names: BrainNames, groups: list[StateGroup] | None) -> int:
    still_open = view.of(Board).count(names, BoardGroup.WAITING, BoardGroup.OPEN)
    return 0 if groups is None else max(0, still_open - sum(group.count for group in groups))


def _failed(states: MissionStates, names: BrainNames, seen: Sight, limit: int) -> StateGroup:
    """List the latest failures. One that was abandoned, and has been merged since, is none."""
    stored = states.view.of(Board)
    latest = states.current(stored.in_group(names, BoardGroup.FAILED, limit))
    failed = [each for each in latest if each.phase.final]
    count = stored.count(names, BoardGroup.FAILED) - len(latest) + len(failed)
    shown = [states.summary(each) for each in failed if seen.shows(each.mission_id)]
    return StateGroup(MissionState.FAILED, shown, count)


def _held(app: App, view: View, names: BrainNames) -> list[runner_work.Waiting]:
    """List the missions that wait for a runner, but for those that will start by themselves."""
    return [each for each in runner_work.waiting(app, view, names) if each.wait.code not in ("queued", "next_sweep")]


def _badly_graded(view: View, names: BrainNames) -> list[Listed]:
    """List the recent delegations that failed or crossed a fence, breaches first."""
    since = plus(view.now, -RECENT_S)
    rows = (row for brain_id in names for row in view.of(Delegations).graded_since(brain_id, since))
    bad = [row for row in rows if _is_bad(row)]
    bad.sort(key=lambda row: (row.verdict is Verdict.BREACH, row.position), reverse=True)
    return [Listed.of(row, names[row.brain_id], view.now) for row in bad]


def _is_bad(row: DelegationRow) -> bool:
    """Say whether the owner should act on a grade. A contradicted claim is a failure.

    An unpredicted path is the packet's miss, which calibration counts.
    """
    return row.verdict is Verdict.BREACH or row.outcome is Outcome.FAILURE
