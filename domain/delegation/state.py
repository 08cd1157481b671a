"""One delegation as its events tell it, and what may happen to it next."""

from collections.abc import Iterable

from msgspec.structs import replace

from remit.domain.delegation.changes import Baseline
from remit.domain.delegation.events import Debriefed, Delegated, EvidenceAdded, Rebound, Withdrawn
from remit.domain.delegation.grades import Check
from remit.domain.delegation.grading import caveats_of, outcome_of
from remit.domain.delegation.packet import LIFETIME_S, Packet
from remit.domain.events import Event
from remit.domain.instants import Instant, plus
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value


class Delegation(Value, frozen=True):
    delegated: Delegated
    baseline: Baseline
    expires_at: Instant | None
    rebound: bool = False
    debriefed: Debriefed | None = None
    """The one outcome, with all the evidence that was added to it since."""

    @property
    def packet(self) -> Packet:
        return self.delegated.packet

    @property
    def delegation_id(self) -> str:
        return self.delegated.delegation_id

    @property
    def brain_id(self) -> str:
        return self.delegated.brain_id

    def expired(self, now: Instant) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def require_ungraded(self) -> None:
        if self.debriefed:
            raise Refusal(
                Code.ALREADY_DEBRIEFED,
                f"{self.delegation_id} was debriefed at {self.debriefed.at}, and a delegation has one outcome.",
                f"See that grade with `remit replay {self.delegation_id}`, or delegate again for more work.",
                delegation_id=self.delegation_id,
                debriefed_at=self.debriefed.at,
                verdict=self.debriefed.grade.verdict,
            )

    def rebind(self, baseline: Baseline, at: Instant) -> Rebound:
        """Its four hours start again, since they are the agent's."""
        self.require_ungraded()
        return Rebound(self.delegation_id, self.brain_id, baseline, plus(at, LIFETIME_S), at=at)

    def withdraw(self, at: Instant) -> list[Withdrawn]:
        return [] if self.debriefed or self.expired(at) else [Withdrawn(self.delegation_id, self.brain_id, at=at)]

    def add_evidence(self, check: Check, at: Instant) -> list[EvidenceAdded]:
        """Nothing, where there is no outcome yet or this very run is already its latest evidence."""
        if self.debriefed is None or self.debriefed.seen.checks[-1:] == (check,):
            return []
        seen = replace(self.debriefed.seen, checks=(*self.debriefed.seen.checks, check))
        return [EvidenceAdded(self.delegation_id, self.brain_id, check, outcome_of(seen), caveats_of(seen), at=at)]


def delegation_of(events: Iterable[Event]) -> Delegation:
    """Fold the events of one delegation's stream."""
    first, *rest = events
    if not isinstance(first, Delegated):
        raise TypeError("A delegation's stream starts with its packet")
    state = Delegation(first, first.baseline, first.packet.expires_at)
    for event in rest:
        state = _evolve(state, event)
    return state


def _evolve(state: Delegation, event: Event) -> Delegation:
    match event:
        case Rebound():
            return replace(state, baseline=event.baseline, expires_at=event.expires_at, rebound=True)
        case Withdrawn():
            return replace(state, expires_at=event.at)
        case Debriefed():
            return replace(state, debriefed=event)
        case EvidenceAdded() if record := state.debriefed:
            seen = replace(record.seen, checks=(*record.seen.checks, event.check))
            grade = replace(record.grade, outcome=event.outcome, caveats=event.caveats)
            return replace(state, debriefed=replace(record, seen=seen, grade=grade))
    return state
