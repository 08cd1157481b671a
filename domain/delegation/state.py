"""The state of a delegation, folded from its events."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import reduce
from itertools import groupby

from msgspec.structs import asdict, replace

from remit.domain.delegation.changes import Baseline
from remit.domain.delegation.events import (
    Amended,
    BreachesListed,
    Debriefed,
    Delegated,
    DelegationEvent,
    DelegationMoved,
    EvidenceAdded,
    Graded,
    Rebound,
    Withdrawn,
)
from remit.domain.delegation.grades import Caveat, Grade, Outcome, Seen, Verdict
from remit.domain.delegation.packet import Packet
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value, each

TITLE_BYTES = 160


class DelegationStatus(StrEnum):
    LIVE = "live"
    GRADED = "graded"
    EXPIRED = "expired"


class DelegationState(Value, frozen=True):
    """Where a delegation stands. It leaves out the packet and the grade, so that a listing can store it."""

    delegation_id: str
    brain_id: str
    task: str
    """Its opening words."""
    agent: str | None
    subagent: str | None
    mission_id: str | None
    created_at: Instant
    worktree: str | None
    """None, as `expires_at` is, while it waits for one."""
    expires_at: Instant | None
    bound_at: Instant
    debriefed_at: Instant | None = None
    verdict: Verdict | None = None
    outcome: Outcome | None = None
    caveats: tuple[Caveat, ...] = ()
    touched: tuple[str, ...] | None = None
    unlisted: int = 0
    """How many more paths changed than `touched` lists."""
    amended_at: Instant | None = None

    def expired(self, now: Instant) -> bool:
        """Whether its time had run out by `now`. No event records that."""
        return self.expires_at is not None and self.expires_at <= now

    def status_at(self, now: Instant) -> DelegationStatus:
        if self.verdict:
            return DelegationStatus.GRADED
        return DelegationStatus.EXPIRED if self.expired(now) else DelegationStatus.LIVE


def evolve(state: DelegationState | None, event: Event) -> DelegationState:
    if state is None:
        assert isinstance(event, Delegated)
        return DelegationState(
            event.delegation_id,
            event.brain_id,
            task=clip(event.packet.task, TITLE_BYTES),
            agent=event.agent,
            subagent=event.packet.subagent,
            mission_id=event.mission_id,
            created_at=event.at,
            worktree=event.baseline.root if event.packet.expires_at else None,
            expires_at=event.packet.expires_at,
            bound_at=event.at,
        )
    match event:
        case Rebound():
            return replace(state, worktree=event.baseline.root, expires_at=event.expires_at, bound_at=event.at)
        case DelegationMoved():
            return replace(state, brain_id=event.brain_id)
        case Withdrawn():
            return replace(state, expires_at=event.at)
        case Graded(grade=grade):
            return replace(
                state,
                subagent=event.subagent,
                worktree=event.seen.worktree or state.worktree,
                debriefed_at=state.debriefed_at or event.at,
                amended_at=event.at if isinstance(event, Amended) else None,
                verdict=grade.verdict,
                outcome=grade.outcome,
                caveats=grade.caveats,
                touched=tuple(graded.path for graded in grade.paths),
                unlisted=grade.changed_count - len(grade.paths),
            )
        case EvidenceAdded():
            return replace(state, outcome=event.outcome, caveats=event.caveats)
    return state


class Amendment(Value, frozen=True):
    """One correction, with the grade that it replaced and what that rested on."""

    reason: str
    by: str | None
    at: Instant
    earlier_seen: Seen
    earlier_grade: Grade


class Delegation(DelegationState, frozen=True, kw_only=True):
    """One delegation in full: its state, with the packet that was given and the debrief that graded it."""

    delegated: Delegated
    baseline: Baseline
    """The worktree as the agent found it."""
    rebound: bool
    debriefed: Debriefed | None
    """The one outcome, with all the evidence that was added to it since, and as it was last corrected."""
    amendments: tuple[Amendment, ...] = ()

    @property
    def packet(self) -> Packet:
        return self.delegated.packet


def delegation_of(events: Iterable[Event]) -> Delegation:
    """Fold the events of one delegation. Any other event among them is refused."""
    stream = list(each(events, Event))
    streams = {event.stream for event in stream}
    if len(streams) != 1:
        message = f"The events are of {len(streams)} streams, and a delegation is one."
        raise Refusal(Code.INVALID_INPUT, message, "Give a whole log to `delegations_in`.", streams=len(streams))
    first = stream[0]
    if not isinstance(first, Delegated) or any(isinstance(event, Delegated) for event in stream[1:]):
        message = f"The events of {first.stream} must start with a packet, and hold only one."
        raise Refusal(Code.INVALID_INPUT, message, "Give all of a delegation's events, once and in order.")
    state = reduce(evolve, stream[1:], evolve(None, first))
    baselines = [event.baseline for event in stream if isinstance(event, Delegated | Rebound)]
    debriefed, amendments = _outcome_of(first.packet, stream)
    return Delegation(
        **asdict(state),
        delegated=first,
        baseline=baselines[-1],
        rebound=len(baselines) > 1,
        debriefed=debriefed,
        amendments=amendments,
    )


def _outcome_of(packet: Packet, stream: Iterable[Event]) -> tuple[Debriefed | None, tuple[Amendment, ...]]:
    outcome, amendments = None, []
    for event in _with_lists_joined(stream):
        if isinstance(event, Debriefed):
            outcome = event
        elif outcome and isinstance(event, BreachesListed):
            from remit.domain.delegation.recorded_paths import with_breaches  # It loads the grading.

            outcome = with_breaches(packet, outcome, event.paths)
        elif outcome and isinstance(event, EvidenceAdded):
            seen = replace(outcome.seen, checks=(*outcome.seen.checks, event.check))
            grade = replace(outcome.grade, outcome=event.outcome, caveats=event.caveats)
            outcome = replace(outcome, seen=seen, grade=grade)
        elif outcome and isinstance(event, Amended):
            amendments.append(Amendment(event.reason, event.by, event.at, outcome.seen, outcome.grade))
            outcome = replace(
                outcome, **{name: getattr(event, name) for name in Graded.__struct_fields__ if name != "at"}
            )
    return outcome, tuple(amendments)


def _with_lists_joined(stream: Iterable[Event]) -> Iterator[Event]:
    """Make one event of each run of `BreachesListed`, so that a grade is put together once, however many there are."""
    for kind, run in groupby(stream, type):
        if kind is BreachesListed:
            lists = [event for event in run if isinstance(event, BreachesListed)]
            yield replace(lists[0], paths=tuple(graded for event in lists for graded in event.paths))
        else:
            yield from run


def delegations_in(events: Iterable[Event]) -> list[Delegation]:
    """Fold every delegation in a log, the oldest first. Events of other kinds are skipped."""
    streams = defaultdict(list)
    for event in each(events, Event):
        if isinstance(event, DelegationEvent):
            streams[event.stream].append(event)
    return [delegation_of(stream) for stream in streams.values()]
