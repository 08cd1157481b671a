"""Every delegation in brief: which are live, where, and how each was graded."""

from itertools import takewhile
from typing import Any

from msgspec.structs import asdict

from remit.domain.delegation.events import (
    Amended,
    Debriefed,
    Delegated,
    DelegationEvent,
    DelegationMoved,
    EvidenceAdded,
    Graded,
    Rebound,
    Withdrawn,
)
from remit.domain.delegation.state import DelegationState, evolve
from remit.domain.instants import Instant
from remit.domain.values import require
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, key

_POSITIONS = {
    Delegated: ("position", "bound_position"),
    Rebound: ("bound_position",),
    Debriefed: ("debriefed_position",),
}
MAX_MATCHES = 11
"""Of an id's start: enough to show that it is ambiguous."""


class DelegationRow(DelegationState, frozen=True, kw_only=True):
    """A delegation's state, and the positions in the log at which it was made, last bound and debriefed."""

    position: int
    bound_position: int
    debriefed_position: int | None = None


class Delegations(Projection):
    """Every delegation of each brain, in brief: the latest, the live and the graded."""

    version = 6
    folds = (Delegated, Rebound, Withdrawn, Debriefed, EvidenceAdded, Amended, DelegationMoved)

    rows = Table(DelegationRow, order=lambda row: key(row.brain_id, row.position))
    ids = Table(str)
    ungraded = Table(str)
    graded = Table(str)
    by_branch = Table(str)
    """By each branch on which it was made or its agent started, and then by time."""
    by_mission = Table(str)
    claims_left = Table(str)
    """By claim and then delegation, each grade that left that claim. The same words from two grades are one claim."""

    def apply(self, event: DelegationEvent, position: int) -> None:
        name = event.delegation_id
        before = None if isinstance(event, Delegated) else self.rows[name]
        fields: dict[str, Any] = dict.fromkeys(_POSITIONS.get(type(event), ()), position)
        self.rows.put(name, row := DelegationRow(**asdict(evolve(before, event)) | fields))
        for claim_id in event.learned.claim_ids if isinstance(event, Graded) else ():
            self.claims_left.put(key(claim_id, name), name)
        if isinstance(event, Delegated | Rebound) and event.baseline.branch:
            self.by_branch.put(key(event.baseline.branch, row.created_at, name), name)
        if isinstance(event, Delegated) and event.mission_id:
            self.by_mission.put(key(event.mission_id, name), name)
        moved = isinstance(event, DelegationMoved)
        if before and moved:
            self.ids.delete(key(before.brain_id) + name)
            self.graded.delete(key(before.brain_id, before.debriefed_position))
        if before is None or moved:
            self.ids.put(key(row.brain_id) + name, name)
        if before and before.verdict is None:
            self.ungraded.delete(_by_expiry(before))
        if row.verdict is None:
            self.ungraded.put(_by_expiry(row), name)
        elif moved or isinstance(event, Debriefed):
            self.graded.put(key(row.brain_id, row.debriefed_position), name)

    def leaving(self, claim_id: str) -> list[str]:
        """The delegations that left a claim, in any of their grades."""
        return self.claims_left.under(key(claim_id))

    def made_for(self, mission_id: str) -> list[DelegationRow]:
        return [self.rows[name] for name in self.by_mission.under(key(mission_id))]

    def on_branch(self, branch: str, since: Instant) -> list[DelegationRow]:
        """Those of any brain that were made since a moment, on a branch of this name."""
        return [self.rows[name] for name in self.by_branch.range(key(branch, since), key(branch) + LAST)]

    def starting_with(self, brain_id: str, prefix: str) -> list[str]:
        return self.ids.under(key(brain_id) + prefix, limit=MAX_MATCHES)

    def latest(self, brain_id: str, limit: int | None = None) -> list[DelegationRow]:
        """A brain's delegations, the newest first."""
        return self.rows.under(key(brain_id), reverse=True, limit=limit)

    def live(self, brain_id: str, now: Instant, limit: int | None = None) -> list[DelegationRow]:
        """Those that are ungraded and had not expired by `now`, the last to expire first."""
        require(now, str)
        found = self.ungraded.range(key(brain_id, now) + LAST, key(brain_id) + LAST, reverse=True, limit=limit)
        return [self.rows[name] for name in found]

    def graded_after(self, brain_id: str, position: int = 0, limit: int | None = None) -> list[DelegationRow]:
        """Those debriefed after a position of the log, the last first."""
        found = self.graded.range(key(brain_id, position + 1), key(brain_id) + LAST, reverse=True, limit=limit)
        return [self.rows[name] for name in found]

    def graded_since(self, brain_id: str, moment: Instant) -> list[DelegationRow]:
        """Those debriefed at a moment or later, the last first. It reads about as many as it gives."""
        rows = (self.rows[name] for name in self.graded.descending(key(brain_id)))
        return list(takewhile(lambda row: (row.debriefed_at or "") >= moment, rows))

    def contemporaries(self, delegation_id: str) -> list[DelegationRow]:
        """The others that were live at any time since this one was bound, even if graded by now."""
        own = self.rows[delegation_id]
        others = self.live(own.brain_id, own.bound_at) + self.graded_after(own.brain_id, own.bound_position)
        return [row for row in others if row.delegation_id != delegation_id and not row.expired(own.bound_at)]

    def siblings(self, delegation_id: str, worktree: str) -> tuple[str, ...]:
        """Those of its contemporaries that were in this worktree."""
        return tuple(
            sorted(row.delegation_id for row in self.contemporaries(delegation_id) if row.worktree == worktree)
        )


def _by_expiry(row: DelegationRow) -> str:
    return key(row.brain_id, row.expires_at or "9999") + row.delegation_id
