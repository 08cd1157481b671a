"""Every delegation in brief: which are live, where, and how each was graded."""

from enum import StrEnum

from msgspec.structs import replace

from remit.domain.delegation.events import Debriefed, Delegated, DelegationEvent, EvidenceAdded, Rebound, Withdrawn
from remit.domain.delegation.grades import Caveat, Outcome, Verdict
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, key

TITLE_BYTES = 160
_NEVER = "9999"


class DelegationStatus(StrEnum):
    LIVE = "live"
    GRADED = "graded"
    EXPIRED = "expired"


class DelegationRow(Value, frozen=True):
    delegation_id: str
    brain_id: str
    task: str
    """Its opening words."""
    agent: str | None
    subagent: str | None
    mission_id: str | None
    created_at: Instant
    position: int
    worktree: str | None
    """None, as `expires_at` is, while it waits for one."""
    expires_at: Instant | None
    bound_at: Instant
    bound_position: int
    debriefed_at: Instant | None = None
    debriefed_position: int | None = None
    verdict: Verdict | None = None
    outcome: Outcome | None = None
    caveats: tuple[Caveat, ...] = ()
    touched: tuple[str, ...] | None = None

    def status_at(self, now: Instant) -> DelegationStatus:
        """Expiry is no event: it is derived on reading."""
        if self.verdict:
            return DelegationStatus.GRADED
        return DelegationStatus.EXPIRED if self.expires_at and self.expires_at <= now else DelegationStatus.LIVE


class Pointer(Value, frozen=True):
    """A delegation's place in one more order."""

    order: str
    delegation_id: str


class Delegations(Projection):
    folds = (Delegated, Rebound, Withdrawn, Debriefed, EvidenceAdded)

    rows = Table(DelegationRow, order=lambda row: key(row.brain_id, row.position))
    ids = Table(Pointer, order=lambda pointer: pointer.order)
    ungraded = Table(Pointer, order=lambda pointer: pointer.order)
    graded = Table(Pointer, order=lambda pointer: pointer.order)

    def apply(self, event: DelegationEvent, position: int) -> None:
        row = _first_row(event, position) if isinstance(event, Delegated) else self._next_row(event, position)
        name = row.delegation_id
        self.rows.put(name, row)
        if isinstance(event, Delegated):
            self.ids.put(name, Pointer(key(row.brain_id) + name, name))
        if isinstance(event, Debriefed):
            self.ungraded.delete(name)
            self.graded.put(name, Pointer(key(row.brain_id, position), name))
        elif row.verdict is None:
            self.ungraded.put(name, Pointer(key(row.brain_id, row.expires_at or _NEVER), name))

    def _next_row(self, event: DelegationEvent, position: int) -> DelegationRow:
        row = self.rows[event.delegation_id]
        match event:
            case Rebound(baseline=baseline, expires_at=expiry):
                return replace(
                    row, worktree=baseline.root, expires_at=expiry, bound_at=event.at, bound_position=position
                )
            case Debriefed(grade=grade):
                return replace(
                    row,
                    subagent=event.subagent,
                    worktree=event.seen.worktree or row.worktree,
                    debriefed_at=event.at,
                    debriefed_position=position,
                    verdict=grade.verdict,
                    outcome=grade.outcome,
                    caveats=grade.caveats,
                    touched=tuple(graded.path for graded in grade.paths),
                )
            case EvidenceAdded():
                return replace(row, outcome=event.outcome, caveats=event.caveats)
        return replace(row, expires_at=event.at)

    def starting_with(self, brain_id: str, prefix: str, limit: int = 11) -> list[str]:
        return [pointer.delegation_id for pointer in self.ids.under(key(brain_id) + prefix, limit=limit)]

    def latest(self, brain_id: str, limit: int | None = None) -> list[DelegationRow]:
        """Newest first."""
        return self.rows.under(key(brain_id), reverse=True, limit=limit)

    def live(self, brain_id: str, now: Instant, limit: int | None = None) -> list[DelegationRow]:
        """Those that are ungraded and had not expired by `now`, the last to expire first."""
        found = self.ungraded.range(key(brain_id, now) + LAST, key(brain_id) + LAST, reverse=True, limit=limit)
        return [self.rows[pointer.delegation_id] for pointer in found]

    def graded_after(self, brain_id: str, position: int = 0, limit: int | None = None) -> list[DelegationRow]:
        """Those debriefed after a position of the log, the last first."""
        found = self.graded.range(key(brain_id, position + 1), key(brain_id) + LAST, reverse=True, limit=limit)
        return [self.rows[pointer.delegation_id] for pointer in found]

    def siblings(self, delegation_id: str, worktree: str) -> tuple[str, ...]:
        """The others that were live in this worktree at any time since this one was bound, even if graded by now."""
        own = self.rows[delegation_id]
        others = self.live(own.brain_id, own.bound_at) + self.graded_after(own.brain_id, own.bound_position)
        shared = (row for row in others if row.worktree == worktree and (row.expires_at or _NEVER) > own.bound_at)
        return tuple(sorted(row.delegation_id for row in shared if row.delegation_id != delegation_id))


def _first_row(event: Delegated, position: int) -> DelegationRow:
    packet = event.packet
    return DelegationRow(
        delegation_id=event.delegation_id,
        brain_id=event.brain_id,
        task=clip(packet.task, TITLE_BYTES),
        agent=event.agent,
        subagent=packet.subagent,
        mission_id=event.mission_id,
        created_at=event.at,
        position=position,
        worktree=event.baseline.root if packet.expires_at else None,
        expires_at=packet.expires_at,
        bound_at=event.at,
        bound_position=position,
    )
