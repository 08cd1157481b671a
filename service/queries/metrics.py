"""What waits for the owner, and the figures that show whether the loop works. An unmeasured one is None."""

from math import ceil
from statistics import median

from remit.domain.brains.sight import Sight
from remit.domain.callers import Caller
from remit.domain.orientation.cockpit import cockpit_tokens
from remit.domain.orientation.north import north_tokens
from remit.domain.refusals import Code
from remit.domain.reports.composer import MEANINGS
from remit.domain.reports.isolation import sees_strays
from remit.domain.values import Value
from remit.projections import reports as counts
from remit.projections.attempts import JudgeRecord, Opinions
from remit.projections.board import Board, BoardGroup
from remit.projections.presences import Collisions
from remit.projections.reports import Reports
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.ports.log import At, View
from remit.service.queries.board import brains_in_sight
from remit.service.queries.cockpit import cockpit
from remit.service.queries.memory_metrics import MemoryMetrics, memory_metrics
from remit.service.queries.north import north
from remit.service.queries.owner_metrics import Backlog, Outcomes, backlog, outcomes
from remit.service.queries.sections import Sections
from remit.service.reports.lookup import BrainDirectory


class Times(Value, frozen=True):
    count: int
    median_s: float | None = None
    p90_s: float | None = None


class ReportMetrics(Value, frozen=True):
    filed: int
    eligible: int
    """Of the class `bug` or `honesty`."""
    chartered: int
    chartered_share: float | None
    refusals: dict[Code, int]
    """The reports on which each refusal stands."""
    open_charters: int
    report_to_receipt: Times


class MissionMetrics(Value, frozen=True):
    missions: int
    letters: int
    letters_per_mission: float | None


class Sizes(Value, frozen=True):
    """In tokens, for the brain in which each is largest. Both follow the checkout, so in the past they are unknown."""

    north_tokens: int | None
    cockpit_tokens: int | None


class Metrics(Value, frozen=True):
    """A section that could not be read is None, and is named in `non_claims`."""

    backlog: Backlog | None
    outcomes: Outcomes | None
    reports: ReportMetrics | None
    missions: MissionMetrics | None
    collisions_surfaced: int | None
    judge: JudgeRecord | None
    orientation: Sizes | None
    memory: MemoryMetrics | None
    brains: int
    excluded_count: int
    non_claims: tuple[str, ...]


def metrics(app: App, caller: Caller, at: At = None) -> Metrics:
    with app.log.read() as view:
        seen = sight_by_id(app, view, caller)
    return metrics_for(app, seen, at=at)


def metrics_for(app: App, seen: Sight, brain_id: str | None = None, at: At = None) -> Metrics:
    """Measure every brain in sight, or one of them."""
    sections = Sections()
    with app.log.read(at) as view:
        names, excluded = brains_in_sight(view, seen, brain_id)
        brains, strays = list(names), brain_id is None and sees_strays(seen)
        waiting = sections.read("what waits", lambda: backlog(view, brains))
        ended = sections.read("outcomes", lambda: outcomes(view, brains))
        reports = sections.read("reports", lambda: _reports(view, brains, strays))
        missions = sections.read("missions", lambda: _missions(view, brains))
        collisions = sections.read("collisions", lambda: sum(map(view.of(Collisions).count, brains)))
        judge = sections.read("the judge", lambda: view.of(Opinions).record(brains))
        memory = sections.read("memory", lambda: memory_metrics(view, brains))
        roots = [root for root in map(BrainDirectory(app, view).root, brains) if root] if at is None else []
    sizes = sections.read("north and the cockpit", lambda: _sizes(app, roots))
    figures = (waiting, ended, reports, missions, collisions, judge, sizes, memory)
    return Metrics(*figures, len(brains), excluded, tuple(sections.dropped))


def _reports(view: View, brains: list[str], strays: bool) -> ReportMetrics:
    reports = view.of(Reports)

    def count(label: str) -> int:
        return reports.count([*brains, None] if strays else brains, label)

    eligible, chartered = count(counts.ELIGIBLE_FILED), count(counts.CHARTERED)
    return ReportMetrics(
        filed=count(counts.FILED),
        eligible=eligible,
        chartered=chartered,
        chartered_share=chartered / eligible if eligible else None,
        refusals={code: number for code in MEANINGS if (number := count(code))},
        open_charters=sum(brain_id in brains for brain_id in reports.open_charters().values()),
        report_to_receipt=_times(sorted(reports.seconds_to_receipt(brains))),
    )


def _times(ascending: list[float]) -> Times:
    count = len(ascending)
    return Times(count, median(ascending), ascending[ceil(0.9 * count) - 1]) if count else Times(0)


def _missions(view: View, brains: list[str]) -> MissionMetrics:
    missions, letters = view.of(Board).count(brains, *BoardGroup), view.of(Board).letters(brains)
    return MissionMetrics(missions, letters, letters / missions if missions else None)


def _sizes(app: App, roots: list[str]) -> Sizes:
    """Measure north and the cockpit as an agent in each brain would get them."""
    callers = [Caller(root, confined=True) for root in roots]
    return Sizes(
        max((north_tokens(north(app, caller, record=False)) for caller in callers), default=None),
        max((cockpit_tokens(cockpit(app, caller)) for caller in callers), default=None),
    )
