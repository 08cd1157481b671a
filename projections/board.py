"""Every mission, in the group where the owner looks for it."""

from collections.abc import Iterable
from enum import StrEnum
from heapq import merge
from itertools import islice

from remit.domain.missions.events import (
    BranchObserved,
    GateRan,
    LetterPosted,
    MissionArchived,
    MissionAssigned,
    MissionEvent,
    MissionMoved,
    MissionOpened,
    MissionStacked,
    PullRequestOpened,
    TurnTaken,
    WorkKept,
)
from remit.domain.missions.letters import Phase, Reason
from remit.domain.missions.observations import is_followed, target_worker
from remit.domain.missions.state import Mission, evolve
from remit.domain.values import checked, each
from remit.projections.projection import Projection
from remit.projections.rows import Rows, Table, add, key


class BoardGroup(StrEnum):
    """Where a mission stands on the board."""

    WAITING = "waiting"
    OPEN = "open"
    FAILED = "failed"
    LANDED = "landed"
    ARCHIVED = "archived"


_GROUPS = {Phase.MERGE_WAIT: BoardGroup.WAITING, Phase.FAILED: BoardGroup.FAILED, Phase.LANDED: BoardGroup.LANDED}


def group_of(mission: Mission) -> BoardGroup:
    if mission.in_review:  # It waits for the forge, and not for the owner.
        return BoardGroup.OPEN
    return BoardGroup.ARCHIVED if mission.archived else _GROUPS.get(mission.phase, BoardGroup.OPEN)


class Board(Projection):
    """Every mission, by its id, by its branch, and by its brain and group."""

    version = 12
    folds = (
        MissionOpened,
        LetterPosted,
        MissionArchived,
        MissionMoved,
        WorkKept,
        BranchObserved,
        GateRan,
        MissionAssigned,
        TurnTaken,
        MissionStacked,
        PullRequestOpened,
    )
    missions = Table(Mission, order=lambda mission: key(mission.brain_id, group_of(mission), mission.updated_at))
    followed = Table(Mission, order=lambda mission: key(mission.brain_id, mission.opened_at))
    """Those of which git has something to say, whole, so that one query reads them."""
    unfollowed = Table(Mission, order=lambda mission: key(mission.brain_id, mission.updated_at))
    """The other open ones."""
    ids = Table(str)
    branches = Table(str)
    counts = Table(int)
    rejected = Table(str)
    retries = Table(str)
    """The retry that took each failed mission's place. A second one displaces none that is still alive."""
    branchless = Table(str)
    """By brain and agent, the mission that it last opened or took up on the target."""
    turned_from = Table(str)
    """By brain and agent, the last one before that which has work."""
    linked = Table(tuple[int, str], order=lambda link: key(link[0]))
    """The open missions that come after another, or belong to a plan."""

    def apply(self, event: MissionEvent, position: int) -> None:
        before = None if isinstance(event, MissionOpened) else self.missions[event.mission_id]
        after = evolve(before, event)
        self.missions.put(after.mission_id, after)
        if before and (was_in := self._table_of(before)) and was_in is not self._table_of(after):
            was_in.delete(after.mission_id)
        if table := self._table_of(after):
            table.put(after.mission_id, after)
        if before is None:
            self.ids.put(after.mission_id, after.mission_id)
            if after.retry_of and (last := self.in_place_of(after.retry_of)).phase is Phase.FAILED:
                self.retries.put(last.mission_id, after.mission_id)
        else:
            add(self.counts, key(before.brain_id, group_of(before)), -1)
            if before.branch and self.branches.get(key(before.brain_id, before.branch)) == before.mission_id:
                self.branches.delete(key(before.brain_id, before.branch))
        add(self.counts, key(after.brain_id, group_of(after)))
        add(self.counts, key(after.brain_id, "letters"), after.mission_seq - (before.mission_seq if before else 0))
        # Two brains that join can each have an open mission on a branch of one name.
        if after.branch and not after.phase.final and not self.branches.get(key(after.brain_id, after.branch)):
            self.branches.put(key(after.brain_id, after.branch), after.mission_id)
        if worker := target_worker(after, event):
            if (left := self.on_target(after.brain_id, worker)) and left.work and left.mission_id != after.mission_id:
                self.turned_from.put(key(after.brain_id, worker), left.mission_id)
            self.branchless.put(key(after.brain_id, worker), after.mission_id)
        if after.is_linked and after.phase.final:
            self.linked.delete(after.mission_id)
        elif after.is_linked and not (before and before.is_linked):
            self.linked.put(after.mission_id, (position, after.mission_id))
        if before and after.reason is Reason.REJECTED:
            self.rejected.delete(key(before.brain_id, before.updated_at, before.mission_id))
            self.rejected.put(key(after.brain_id, after.updated_at, after.mission_id), after.mission_id)

    def _table_of(self, mission: Mission) -> Rows[Mission] | None:
        if is_followed(mission):
            return self.followed
        return None if mission.phase.final else self.unfollowed

    def __getitem__(self, mission_id: str) -> Mission:
        return self.missions[mission_id]

    def starting(self, prefix: str) -> list[Mission]:
        return [self.missions[mission_id] for mission_id in self.ids.under(prefix, limit=100)]

    def in_place_of(self, mission_id: str) -> Mission:
        """The mission, or the retry that has taken its place."""
        while retry_id := self.retries.get(mission_id):
            mission_id = retry_id
        return self.missions[mission_id]

    def retried_before(self, mission: Mission) -> list[Mission]:
        """The failed missions that this one goes on from, the latest first."""
        earlier = []
        while mission.retry_of:
            mission = self.missions[mission.retry_of]
            earlier.append(mission)
        return earlier

    @property
    def has_linked(self) -> bool:
        """Whether any open mission comes after another, or belongs to a plan."""
        return bool(self.linked.range(limit=1))

    def linked_in(self, brain_id: str | None) -> list[Mission]:
        """The open missions that come after another or belong to a plan, the oldest first. None is every brain."""
        found = (self.missions[name] for _, name in self.linked.range())
        return [each for each in found if brain_id in (None, each.brain_id)]

    def on_branch(self, brain_id: str, branch: str | None) -> Mission | None:
        """The one open mission of a branch."""
        mission_id = self.branches.get(key(brain_id, branch)) if branch else None
        return self.missions[mission_id] if mission_id else None

    def on_target(self, brain_id: str, agent: str) -> Mission | None:
        """The mission that an agent last opened or took up straight on the target, open or not."""
        mission_id = self.branchless.get(key(brain_id, agent))
        return self.missions[mission_id] if mission_id else None

    def earlier_on_target(self, brain_id: str, agent: str) -> Mission | None:
        """The last mission with work on the target from which an agent turned to another."""
        mission_id = self.turned_from.get(key(brain_id, agent))
        return self.missions[mission_id] if mission_id else None

    def in_group(
        self, brain_ids: Iterable[str], group: BoardGroup, limit: int | None = None, *, newest_first: bool = True
    ) -> list[Mission]:
        """The missions of these brains in one group, by when each last changed."""
        prefixes = [key(brain_id, checked(group, BoardGroup)) for brain_id in each(brain_ids, str)]
        found = [self.missions.under(prefix, reverse=newest_first, limit=limit) for prefix in prefixes]
        return list(islice(merge(*found, key=lambda mission: mission.updated_at, reverse=newest_first), limit))

    def followed_in(self, brain_ids: Iterable[str]) -> list[Mission]:
        """The missions of these brains whose state follows git, the first opened first."""
        return [mission for brain_id in each(brain_ids, str) for mission in self.followed.under(key(brain_id))]

    def unfollowed_in(self, brain_ids: Iterable[str], limit: int) -> list[Mission]:
        """The newest of each brain's other open missions."""
        found = (self.unfollowed.under(key(brain_id), reverse=True, limit=limit) for brain_id in each(brain_ids, str))
        return [mission for missions in found for mission in missions]

    def rejected_in(self, brain_id: str, limit: int | None = None) -> list[Mission]:
        """The missions that the owner rejected, archived or not, the newest first."""
        return [self.missions[name] for name in self.rejected.under(key(brain_id), reverse=True, limit=limit)]

    def count(self, brain_ids: Iterable[str], *groups: BoardGroup) -> int:
        wanted = [checked(group, BoardGroup) for group in groups]
        return sum(self.counts.get(key(brain_id, group)) or 0 for brain_id in each(brain_ids, str) for group in wanted)

    def letters(self, brain_ids: Iterable[str]) -> int:
        return sum(self.counts.get(key(brain_id, "letters")) or 0 for brain_id in each(brain_ids, str))
