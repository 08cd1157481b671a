"""The tray: what needs the owner, over all brains. `remit tray` and the Hall's first page both show it."""

from itertools import islice

from msgspec.structs import replace

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.delegation.grades import Outcome, Verdict
from remit.domain.instants import DAY, Instant, plus
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.presences.collisions import first_collisions
from remit.domain.presences.events import Collision, Presence
from remit.domain.values import Value
from remit.projections.board import Board, BoardGroup
from remit.projections.brains import Brains
from remit.projections.delegations import DelegationRow, Delegations
from remit.projections.rejected_lines import RejectedLine
from remit.service.app import App
from remit.service.brains.binding import sight
from remit.service.home import is_paused
from remit.service.missions.runs import flakiness
from remit.service.ports.log import At, View
from remit.service.presences import live
from remit.service.queries import board, runner_work
from remit.service.queries.already_merged import MergedWorkFinder
from remit.service.queries.board import BrainNames
from remit.service.queries.delegations import Listed
from remit.service.queries.landing_preview import LandingPreviews
from remit.service.queries.landing_queue import QueueItem, queue_of
from remit.service.queries.mission_states import MissionStates, MissionSummary
from remit.service.queries.reports import ListedReport, recurrences, rejected_lines, undecided_issues
from remit.service.queries.sections import Sections
from remit.service.runners.arming import follow_armings

RECENT_S = 3 * DAY
"""How long a bad grade or a rejected line stays: long enough that Friday's show on Monday."""


class TrayLimits(Value, frozen=True):
    undecided: int = 20
    merged: int = 20
    rows: int = 20
    """For failures, bad grades and collisions."""


class Tray(Value, frozen=True):
    """A section is None if it could not be read, and `non_claims` then says why."""

    bell: int | None
    waiting: list[MissionSummary] | None
    """Those that need a decision, and then those that are already merged. Of each, the longest waiting first."""
    already_merged: dict[str, str | None]
    """By mission, the branch that holds its work though it has no stamp."""
    warnings: dict[str, list[CandidateWarning]]
    """By mission, what git shows of a candidate today, beside the warnings that it has of its own."""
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

    @property
    def undecided(self) -> list[MissionSummary]:
        return [each for each in self.waiting or () if each.mission_id not in self.already_merged]

    @property
    def merged(self) -> list[MissionSummary]:
        return [each for each in self.waiting or () if each.mission_id in self.already_merged]

    @property
    def target_warnings(self) -> list[tuple[str, CandidateWarning]]:
        """What the candidates' warnings say of a target, once for each brain, with the brain's id."""
        found = ((m.brain_id, each) for m in self.undecided for each in self.warnings.get(m.mission_id, ()))
        return list(dict.fromkeys((brain_id, each) for brain_id, each in found if each.is_about_target))

    @property
    def undecided_left_out(self) -> int:
        return max(0, (self.bell or 0) - len(self.already_merged) - len(self.undecided))


def tray(app: App, caller: Caller, at: At = None) -> Tray:
    follow_armings(app)
    with app.log.read(at) as view:
        seen = sight(app, view, caller, owners_view=True)
        found = tray_of(LandingPreviews(app, view), MergedWorkFinder(), seen, TrayLimits())
    return replace(
        found,
        waiting=found.waiting and [each for each in found.waiting if seen.shows(each.mission_id)],
        already_merged={name: branch for name, branch in found.already_merged.items() if seen.shows(name)},
        warnings={name: each for name, each in found.warnings.items() if seen.shows(name)},
        queue=found.queue and [each for each in found.queue if seen.shows(each.mission_id)],
        held=found.held and [each for each in found.held if seen.shows(each.mission_id)],
        failed=found.failed and [each for each in found.failed if seen.shows(each.mission_id)],
        badly_graded=found.badly_graded and [each for each in found.badly_graded if seen.shows(each.delegation_id)],
    )


def tray_of(
    previews: LandingPreviews, finder: MergedWorkFinder, seen: Sight, limits: TrayLimits, only: str | None = None
) -> Tray:
    """Gather the tray of every brain in sight, or `only` one. The day's spend is always over all in sight."""
    app, view, sections = previews.app, previews.view, Sections()
    (names, excluded), read = board.brains_in_sight(view, seen, only), sections.read
    states = MissionStates(app, view)
    found = (finder.find(previews, view.of(Brains)[brain_id]) for brain_id in names)
    merged = read("merged work", lambda: {name: branch for each in found for name, branch in each.items()}) or {}
    failed = read("failures", lambda: board.column(states, names, BoardGroup.FAILED, limits.rows))
    present = read("the presences", lambda: [each for each in live(app, view) if each.brain_id in names])
    colliding, left_out = (None, None) if present is None else first_collisions(present, limits.rows)
    in_collision = {agent for collision in colliding or () for agent in collision.agents}
    recurred = read("recurrences", lambda: recurrences(app, view, seen))
    bad_grades = read("grades", lambda: _badly_graded(view, names))
    waiting = read("candidates", lambda: _waiting(states, names, merged, limits))
    undecided = (mission for mission in waiting or () if mission.mission_id not in merged)
    warned = ((each.mission_id, previews.standings.warnings(view, each) + flakiness(view, each)) for each in undecided)
    return Tray(
        bell=read("the bell", lambda: board.bell(view, names)),
        waiting=waiting,
        already_merged=merged,
        warnings=read("the branches", lambda: {name: found for name, found in warned if found}) or {},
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


def _waiting(
    states: MissionStates, names: BrainNames, merged: dict[str, str | None], limits: TrayLimits
) -> list[MissionSummary]:
    """List the waiting candidates. Merged ones have a limit of their own, so they hide none that needs a decision."""
    missions = states.view.of(Board)
    oldest = missions.in_group(names, BoardGroup.WAITING, limits.undecided + len(merged), newest_first=False)
    undecided = islice((mission for mission in oldest if mission.mission_id not in merged), limits.undecided)
    done = sorted((missions[name] for name in merged), key=lambda mission: mission.updated_at)[: limits.merged]
    return [states.summary(mission) for mission in (*undecided, *done)]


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
