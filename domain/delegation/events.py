"""What happens to a delegation."""

from remit.domain.delegation.changes import Baseline
from remit.domain.delegation.grades import Caveat, Check, Grade, GradedPath, Outcome, Seen
from remit.domain.delegation.learned_paths import Learned
from remit.domain.delegation.packet import Packet
from remit.domain.delegation.place_marks import PlaceMark
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.values import Checked


class DelegationEvent(Event, Checked, frozen=True):
    delegation_id: str
    brain_id: str

    @property
    def stream(self) -> str:
        return self.delegation_id


class Delegated(DelegationEvent, frozen=True):
    """A task was given out with this packet."""

    topic = "delegation.delegated"
    packet: Packet
    baseline: Baseline
    """The worktree that the packet was mapped from, which is also the agent's unless it is rebound."""
    agent: str | None
    mission_id: str | None
    place_marks: tuple[PlaceMark | None, ...] = ()
    """One for each of the packet's places, by which the debrief tells whether it changed."""


class Rebound(DelegationEvent, frozen=True):
    """The agent starts, in this worktree as it is now."""

    topic = "delegation.rebound"
    baseline: Baseline
    expires_at: Instant


class Withdrawn(DelegationEvent, frozen=True):
    """Nobody will do the work, so it expires now."""

    topic = "delegation.withdrawn"


class DelegationMoved(DelegationEvent, frozen=True):
    """It followed its clone into this brain."""

    topic = "delegation.moved"


class Graded(DelegationEvent, frozen=True):
    """What was seen, the grade, and what the agent reported."""

    seen: Seen
    grade: Grade
    subagent: str | None
    grader: str | None
    deviations: tuple[str, ...]
    findings: tuple[str, ...]
    learned: Learned


class Debriefed(Graded, frozen=True):
    """The work was graded. It holds what was seen, the grade, and what the agent reported."""

    topic = "delegation.debriefed"


class Amended(Graded, frozen=True):
    """The owner, or a sub-agent's later stop, corrected the grade. This takes its place, and is no second outcome."""

    topic = "delegation.amended"
    reason: str
    by: str | None


class BreachesListed(DelegationEvent, frozen=True):
    """More fenced paths of the grade just before, whose own event had room only to count them."""

    topic = "delegation.breaches_listed"
    paths: tuple[GradedPath, ...]


class EvidenceAdded(DelegationEvent, frozen=True):
    """A gate ran on work that was already debriefed. It amends that outcome, and is no second one."""

    topic = "delegation.evidence_added"
    check: Check
    outcome: Outcome
    caveats: tuple[Caveat, ...]
