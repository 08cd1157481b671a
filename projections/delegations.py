"""Every delegation in brief: which are live, where, and how each was graded."""

from typing import Any

from msgspec.structs import asdict

from remit.domain.delegation.events import Debriefed, Delegated, DelegationEvent, EvidenceAdded, Rebound, Withdrawn
from remit.domain.delegation.state import DelegationState, evolve
from remit.domain.instants import Instant
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, key

_NEVER = "9999"
_POSITIONS = {
    Delegated: ("position", "bound_position"),
    Rebound: ("bound_position",),
    Debriefed: ("debriefed_position",),
}


class DelegationRow(DelegationState, frozen=True, kw_only=True):
    """A delegation's state, and the positions in the log at which it was made, last bound and debriefed."""

    position: int
    bound_position: int
    debriefed_position: int | None = None


class Pointer(Value, frozen=True):
    """A delegation's place in one more order."""

    order: str
    delegation_id: str


class Delegations(Projection):
    """Every delegation of each brain, in brief: the latest, the live and the graded."""

    version = 2
    folds = (Delegated, Rebound, Withdrawn, Debriefed, EvidenceAdded)

    rows = Table(DelegationRow, order=lambda row: key(row.brain_id, row.position))
    ids = Table(Pointer, order=lambda pointer: pointer.order)
    ungraded = Table(Pointer, order=lambda pointer: pointer.order)
    graded = Table(Pointer, order=lambda pointer: pointer.order)

    def apply(self, event: DelegationEvent, position: int) -> None:
        name = event.delegation_id
        state = evolve(None if isinstance(event, Delegated) else self.rows[name], event)
        fields: dict[str, Any] = asdict(state) | dict.fromkeys(_POSITIONS.get(type(event), ()), position)
        row = DelegationRow(**fields)
        self.rows.put(name, row)
        if isinstance(event, Delegated):
            self.ids.put(name, Pointer(key(row.brain_id) + name, name))
        if isinstance(event, Debriefed):
            self.ungraded.delete(name)
            self.graded.put(name, Pointer(key(row.brain_id, position), name))
        elif row.verdict is None:
            self.ungraded.put(name, Pointer(key(row.brain_id, row.expires_at or _NEVER), name))

    def starting_with(self, brain_id: str, prefix: str, limit: int = 11) -> list[str]:
        return [pointer.delegation_id for pointer in self.ids.under(key(brain_id) + prefix, limit=limit)]

    def latest(self, brain_id: str, limit: int | None = None) -> list[DelegationRow]:
        """A brain's delegations, the newest first."""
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
        shared = (row for row in others if row.worktree == worktree and not row.expired(own.bound_at))
        return tuple(sorted(row.delegation_id for row in shared if row.delegation_id != delegation_id))
