"""Every run, each runner's fitness, and each day's spend."""

from collections.abc import Callable, Iterable

from msgspec.structs import astuple, replace

from remit.domain import ids
from remit.domain.brains.sight import Sight
from remit.domain.instants import Instant
from remit.domain.refusals import Code
from remit.domain.runs import events
from remit.domain.runs.cost import Cost
from remit.domain.runs.events import Fitness, RunEvent, RunFinished, RunStarted, RunStatus
from remit.domain.runs.state import Run, evolve
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import Rows, Table, key

NO_BRAIN = ""
Seen = Callable[[str], bool]
"""Whether a brain's runs may be counted. Totals are kept by brain, so that an isolated one can be left out."""


class RunTotals(Value, frozen=True):
    brain_id: str = NO_BRAIN
    runs: int = 0
    successes: int = 0
    priced: int = 0
    """The runs that reported a cost."""
    unpriced: int = 0
    """The runs with a call that reported none."""
    cost: Cost = Cost()
    automatic: Cost = Cost()
    """The part that counts against the ceiling."""

    def __add__(self, other: "RunTotals") -> "RunTotals":
        pairs = zip(astuple(self)[1:], astuple(other)[1:], strict=True)
        return RunTotals(other.brain_id, *(mine + theirs for mine, theirs in pairs))


class Runs(Projection):
    version = 7
    folds = (
        *(RunStarted, events.CallStarted, events.CallEnded, RunFinished),
        *(events.HandOffStarted, events.HandOffFinished, events.HandOffSkipped),
    )
    runs = Table(Run)
    links = Table(str)
    """The ids of the runs under a parent, a mission, a runner or a brain, in order, and of those under way."""
    records = Table(RunTotals)
    days = Table(RunTotals)

    def apply(self, event: RunEvent, position: int) -> None:
        run = evolve(None if isinstance(event, RunStarted) else self.runs[event.run_id], event)
        self.runs.put(run.run_id, run)
        if isinstance(event, RunStarted):
            self.links.put(key("running", run.run_id), run.run_id)
            above = run.lineage.parent_run_id if run.lineage else run.setting.mission_id
            brain = None if run.lineage else f"brain {event.brain_id or NO_BRAIN}"
            trusted = f"secrets {run.setting.mission_id or event.brain_id}" if run.secrets else None
            for holder in filter(None, (above, run.runner_id, brain, trusted)):
                self.links.put(key(holder, position), run.run_id)
        elif isinstance(event, RunFinished):
            self.links.delete(key("running", run.run_id))
            totals = self._totals(run)
            if run.counts_for_fitness:
                _count(self.records, run.runner_id, totals)
            elif totals.cost.known_usd and not (run.is_fork or run.is_trial):
                priced = 0 if run.status.is_resumable else totals.priced  # One task, with the run that goes on.
                _count(self.records, run.runner_id, replace(totals, runs=0, successes=0, priced=priced))
            if run.delegator is None:
                _count(self.days, _day(event.at), totals)

    def __getitem__(self, run_id: str) -> Run:
        return self.runs[run_id]

    def running(self) -> list[Run]:
        return self.under("running")

    def under(self, holder: str, limit: int | None = None) -> list[Run]:
        """The latest runs of a parent run, a mission or a runner, oldest first."""
        return [self.runs[run_id] for run_id in reversed(self.links.under(key(holder), reverse=True, limit=limit))]

    def given_secrets(self, holder: str, limit: int | None = None) -> list[Run]:
        """The runs with secrets, peers' too, of a mission, or those of a brain that were on no mission."""
        return self.under(f"secrets {holder}", limit)

    def latest(self, brain_ids: Iterable[str], limit: int) -> list[Run]:
        """The roots of the newest trees, newest first."""
        found = (run for brain_id in brain_ids for run in self.under(f"brain {brain_id}", limit))
        return sorted(found, key=lambda run: run.started_at)[::-1][:limit]

    def find(self, seen: Sight, typed: str) -> Run:
        """The one run in sight whose id starts as typed."""
        starting = self.runs.under(ids.id_prefix("run", typed), limit=100)
        found = (run.run_id for run in starting if self.shows(seen, run))
        return self.runs[ids.only(found, typed, Code.UNKNOWN_RUN, "remit lineage")]

    def shows(self, seen: Sight, run: Run) -> bool:
        """Whether a run is in sight. A fork or a peer has the task of the run that it came from."""
        own = sees(seen, run.setting.brain_id or NO_BRAIN) and seen.shows(run.setting.mission_id)
        return own and not (seen.withheld and run.lineage and not self.shows(seen, self[run.lineage.parent_run_id]))

    def delegators(self, run: Run) -> list[Run]:
        """The run, then each one that handed the task down to it."""
        return [run, *(self.delegators(self.runs[run.delegator]) if run.delegator else ())]

    def cost(self, run: Run) -> Cost:
        """The cost of a run with all its peers, so far."""
        return run.cost_with(self.delegated_cost(run))

    def delegated_cost(self, run: Run) -> Cost:
        return sum((self.cost(self.runs[each.child_run_id]) for each in run.hand_offs), Cost())

    def fitness(self, runner_id: str, seen: Seen) -> Fitness:
        total = _sum(self.records, runner_id, seen)
        rate = total.successes / total.runs if total.runs else None
        return Fitness(total.runs, rate, round(total.cost.known_usd / total.priced, 6) if total.priced else None)

    def spent_on(self, moment: Instant, seen: Seen) -> RunTotals:
        """The totals of the runs that ended on that day, in UTC, and of those that are at work."""
        at_work = (self._totals(run) for run in self.running() if run.delegator is None)
        return sum((each for each in at_work if seen(each.brain_id)), _sum(self.days, _day(moment), seen))

    def _totals(self, run: Run) -> RunTotals:
        cost = self.cost(run)
        counts = (1, int(run.status is RunStatus.SUCCESS), min(1, cost.known_calls), min(1, cost.unknown_calls))
        automatic = cost if run.setting.automatic else Cost()
        return RunTotals(run.setting.brain_id or NO_BRAIN, *counts, cost, automatic)


def sees(seen: Sight, brain_id: str) -> bool:
    return brain_id == (seen.own or NO_BRAIN) or seen.sees(brain_id)


def _day(moment: Instant) -> str:
    return moment.partition("T")[0]


def _count(totals: Rows[RunTotals], name: str, one: RunTotals) -> None:
    totals.put(key(name, one.brain_id), (totals.get(key(name, one.brain_id)) or RunTotals()) + one)


def _sum(totals: Rows[RunTotals], name: str, seen: Seen) -> RunTotals:
    return sum((total for total in totals.under(key(name)) if seen(total.brain_id)), RunTotals())
