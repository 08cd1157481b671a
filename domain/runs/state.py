"""A run's state."""

from msgspec.structs import replace

from remit.domain.instants import Instant, is_earlier
from remit.domain.missions.letters import Reason
from remit.domain.processes import Process
from remit.domain.runners.events import OutageKind
from remit.domain.runners.spec import Mode, Policy
from remit.domain.runs import events
from remit.domain.runs.budget import RunBudget
from remit.domain.runs.cost import Cost
from remit.domain.runs.events import Lineage, LineageKind, Purpose, Referral, RunSetting, RunStatus
from remit.domain.runs.retries import Retries
from remit.domain.text import uncoloured
from remit.domain.values import Value

LAST_WORDS_CHARACTERS = 1_000


class RunEnding(Value, frozen=True):
    """How a call, a check or a whole run came out."""

    status: RunStatus
    output: str = ""
    remark: str = ""
    """Why it did not succeed, or what its agent asked."""
    reason: Reason | None = None
    """What a mission would fail with, where the status alone does not say."""
    outage: OutageKind | None = None
    retries: Retries = Retries()
    """Those behind a run that was interrupted."""


STOPPED = RunEnding(RunStatus.CANCELLED, remark="It was stopped.")


class HandOff(Value, frozen=True):
    child_run_id: str
    peer: str
    mode: Mode
    cap_usd: float
    status: RunStatus = RunStatus.RUNNING


class Run(Value, frozen=True):
    run_id: str
    runner_id: str
    runner: str
    agent: str
    setting: RunSetting
    policy: Policy
    lineage: Lineage | None
    process: Process
    started_at: Instant
    budget: RunBudget
    secrets: tuple[str, ...] = ()
    status: RunStatus = RunStatus.RUNNING
    finished_at: Instant | None = None
    current_call: Purpose | None = None
    own_cost: Cost = Cost()
    """What its own calls reported."""
    turns: int | None = 0
    selections: int = 0
    is_trial: bool = False
    hand_offs: tuple[HandOff, ...] = ()
    referrals: tuple[Referral, ...] = ()

    @property
    def ids(self) -> tuple[str, str | None]:
        """Its own id and its brain's, with which each of its events begins."""
        return self.run_id, self.setting.brain_id

    @property
    def running(self) -> bool:
        return self.status is RunStatus.RUNNING

    def may_have_written(self, authored_at: Instant) -> bool:
        """A mission's run may have written any of its commits, and one in the owner's checkout those of its time."""
        is_later = self.finished_at is not None and authored_at > self.finished_at
        return self.setting.mission_id is not None or not (is_later or is_earlier(authored_at, self.started_at))

    @property
    def delegator(self) -> str | None:
        """The run that pays for this one. A fork pays for itself."""
        return self.lineage.parent_run_id if self.lineage and self.lineage.kind is LineageKind.DELEGATION else None

    @property
    def is_fork(self) -> bool:
        return self.lineage is not None and self.lineage.kind is LineageKind.FORK

    @property
    def depth(self) -> int:
        return self.lineage.depth if self.lineage else 0

    @property
    def chain(self) -> tuple[str, ...]:
        return (*(self.lineage.chain if self.lineage else ()), self.runner)

    @property
    def charged_usd(self) -> float:
        """What counts against a budget above it: an unknown cost counts as the cap."""
        return max(self.budget.limit, self.budget.spent) if self.own_cost.unknown_calls else self.budget.spent

    @property
    def counts_for_fitness(self) -> bool:
        """Whether its result says anything of its runner. An interruption does not, nor a fork's or a trial's."""
        return not (self.status.is_interruption or self.is_fork or self.is_trial)

    def cost_with(self, peers: Cost) -> Cost:
        """The cost of its whole tree, given that of its peers. While it runs, the rest of its cap is reserved."""
        reported = self.own_cost + peers
        charged = max(reported.known_usd, self.budget.spent if self.running else self.charged_usd)
        reserved = max(0.0, self.budget.limit - charged) if self.running else 0.0
        return replace(reported, unknown_usd=round(charged - reported.known_usd, 9), reserved_usd=round(reserved, 9))

    def hand_off_to(self, child_run_id: str) -> HandOff:
        return next(each for each in self.hand_offs if each.child_run_id == child_run_id)


def last_words_in(finished: events.RunFinished) -> str | None:
    """The end of the answer of a run that failed. If it gave none, the end of what it printed beside it."""
    if finished.status is RunStatus.SUCCESS or finished.status.is_interruption:
        return None
    has_exited = finished.status in (RunStatus.FAILURE, RunStatus.TIMEOUT)
    words = uncoloured(finished.output.strip() or finished.remark.partition("\n")[2] * has_exited).strip()
    return f"…{words[-LAST_WORDS_CHARACTERS:]}" if len(words) > LAST_WORDS_CHARACTERS else words or None


def evolve(run: Run | None, event: events.RunEvent) -> Run:
    if isinstance(event, events.RunStarted):
        who = (event.run_id, event.runner_id, event.runner, event.agent)
        terms = (event.setting, event.policy, event.lineage)
        return Run(*who, *terms, event.process, event.at, RunBudget(event.cap_usd), event.secrets)
    assert run is not None
    match event:
        case events.CallStarted():
            budget = replace(run.budget, with_agent=event.budget_usd)
            return replace(run, current_call=event.purpose, budget=budget, is_trial=event.purpose is Purpose.TRIAL)
        case events.CallEnded():
            return _after_call(run, event)
        case events.HandOffStarted():
            budget = replace(run.budget, with_children=run.budget.with_children + event.cap_usd)
            started = HandOff(event.child_run_id, event.peer, event.mode, event.cap_usd)
            return replace(run, budget=budget, hand_offs=(*run.hand_offs, started))
        case events.HandOffFinished():
            return _after_hand_off(run, event)
        case events.HandOffSkipped():
            latest = {referral.harness: referral for referral in (*run.referrals, *event.referrals)}
            return replace(run, referrals=tuple(latest.values()))
        case events.RunFinished():
            return replace(run, status=event.status, finished_at=event.at, referrals=event.referrals)
    return run


def _after_call(run: Run, event: events.CallEnded) -> Run:
    is_listed = event.usage is not None and event.usage.at_list_prices
    run = replace(
        run,
        current_call=None,
        budget=replace(run.budget.charged(event.cost_usd or 0.0, run.budget.with_agent), with_agent=0.0),
        own_cost=run.own_cost + Cost.of_call(event.cost_usd, at_list_prices=is_listed),
    )
    if event.purpose is Purpose.SELECTION:
        return replace(run, selections=run.selections + 1)
    return replace(run, turns=None if run.turns is None or event.turns is None else run.turns + event.turns)


def _after_hand_off(run: Run, event: events.HandOffFinished) -> Run:
    ended = run.hand_off_to(event.child_run_id)
    hand_offs = tuple(replace(each, status=event.status) if each is ended else each for each in run.hand_offs)
    lent = sum((each.cap_usd for each in hand_offs if each.status is RunStatus.RUNNING), 0.0)
    budget = replace(run.budget.charged(event.charged_usd, ended.cap_usd), with_children=lent)
    return replace(run, hand_offs=hand_offs, budget=budget)
