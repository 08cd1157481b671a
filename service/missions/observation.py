"""Bringing missions up to date with git. Every view and the sweep ask here, so that all agree."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from remit.domain.attempts.events import Role
from remit.domain.brains.events import Clone
from remit.domain.missions import observations
from remit.domain.missions.branches import BranchWork
from remit.domain.missions.letters import Phase
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.domain.secrets import is_masking
from remit.projections.attempts import Attempts
from remit.projections.board import Board, BoardGroup
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.missions.clones import BrainClones, Refs
from remit.service.ports.branches import CloneReader
from remit.service.ports.log import Transaction, View

if TYPE_CHECKING:
    from remit.domain.runs.state import Run

RECENTLY_LANDED = 50
RECENT_RUNS = 100
RECENT_ON_A_BRANCH = 5


class BranchObserver:
    """One look at missions' branches. It asks git about a mission once, and more only if its branch has moved.

    Unless it is `thorough`, it takes most of a great many worktrees to be as clean or dirty as they last were.
    """

    def __init__(self, app: App, *, thorough: bool = True) -> None:
        self._app, self._thorough = app, thorough
        self.refs = Refs(app)
        self._clones: dict[str, BrainClones] = {}
        self._seen: dict[str, tuple[Mission, Mission]] = {}
        self.unreadable: dict[str, Refusal] = {}
        """By mission, why git could not say. Such a mission stays as it was last seen."""

    def clones(self, view: View, brain_id: str) -> BrainClones:
        if brain_id not in self._clones:
            self._clones[brain_id] = BrainClones(self._app, view.of(Brains)[brain_id], self.refs)
        return self._clones[brain_id]

    def observe(self, view: View, missions: Sequence[Mission], *, afresh: bool = False) -> list[Mission]:
        """Give the missions as git shows them now. In a view of the past they stay as they were recorded.

        `afresh` searches again for the work of a branch that held none, though it has not moved.
        """
        if view is not view.present:
            return list(missions)
        unseen = [each for each in missions if afresh or each.mission_id not in self._seen]
        if unseen := [each for each in unseen if observations.is_observable(each, afresh=afresh)]:
            self._look_at(view, sorted(unseen, key=lambda each: each.opened_at), afresh)
        return [self._as_seen(each) for each in missions]

    @property
    def changed(self) -> list[str]:
        """The missions of which there is something new to record."""
        return [name for name, (before, seen) in self._seen.items() if before is not seen]

    def record(self, log: Transaction) -> list[str]:
        """Append what is new, and name the missions."""
        events = []
        for name in self.changed:
            events += observations.record(log.of(Board)[name], *self._seen[name], log.now)
        log.append(*events)
        return [event.mission_id for event in events]

    def record_if_free(self) -> None:
        """Record what is new for a read, which neither waits for that nor fails by it. Call it with no view open."""
        if self.changed:
            with suppress(Refusal, OSError), self._app.log.transaction(wait_s=0) as log:
                self.record(log)

    def _as_seen(self, mission: Mission) -> Mission:
        before, seen = self._seen.get(mission.mission_id, (mission, mission))
        if before is seen or seen.work is None:
            return mission
        return observations.with_work(mission, seen.work, seen.branch) if mission.work == before.work else mission

    def _look_at(self, view: View, missions: Sequence[Mission], afresh: bool) -> None:
        open_in: dict[CloneReader, list[Mission]] = defaultdict(list)
        for mission in missions:
            self._seen[mission.mission_id] = (mission, mission)
            try:
                clones = self.clones(view, mission.brain_id)
                if place := clones.clone_of(mission):
                    seen = self._followed(view, clones, *place, mission, afresh)
                    self._seen[mission.mission_id] = (mission, seen)
                    if observations.dirt_matters(seen):
                        open_in[clones.reader(place[1])].append(seen)
            except Refusal as refusal:
                self.unreadable[mission.mission_id] = refusal
        for reader, seen_there in open_in.items():
            self._look_for_changes(reader, seen_there)
        self.refs.remember()

    def _look_for_changes(self, reader: CloneReader, missions: Sequence[Mission]) -> None:
        dirty = reader.dirty([str(each.branch) for each in missions], thorough=self._thorough)
        for seen in missions:
            if seen.work and seen.work.is_dirty != (seen.branch in dirty):
                before, work = self._seen[seen.mission_id][0], replace(seen.work, is_dirty=seen.branch in dirty)
                self._seen[seen.mission_id] = (before, observations.with_work(before, work, seen.branch))

    def _followed(
        self, view: View, clones: BrainClones, clone_id: str, clone: Clone, mission: Mission, afresh: bool
    ) -> Mission:
        """Give one mission as git shows it, but for whether its worktree is dirty."""
        reader, work, branch = clones.reader(clone), mission.work, mission.branch
        head, was_deleted = reader.heads.get(branch) if branch else None, False
        if work is None or observations.must_search(mission, head and head.commit, afresh=afresh):
            attempts = view.of(Attempts).running_for(mission.mission_id)
            is_being_built = any(each.order.role is Role.BUILD for each in attempts)
            if is_being_built and _with_unknown_secrets(view, mission.mission_id):
                return mission  # Its worker knows them, and will record the commits.
            from remit.service.missions.branch_search import BranchSearch, renamed  # Most looks find nothing moved.

            sought, board = observations.as_sought(mission), view.of(Board)
            if sought.branch and head is None and (name := renamed(sought, reader)):
                is_free = name != clones.target and board.on_branch(mission.brain_id, name) is None
                sought, branch = (replace(sought, branch=name), name) if is_free else (sought, branch)
            others = partial(self._commits_before, view, reader, mission)
            search = BranchSearch(
                sought, reader, clone.common_dir, clones.tips(clone), others, _ended_at(view, mission)
            )
            work, was_deleted = search.work(), search.was_deleted
            if observations.is_later_work(mission, work):
                work = replace(mission.work or BranchWork(), tip=work.tip)
            work = replace(work, clone_id=clone_id, is_dirty=False)
        if mission.phase.final and view.of(Board).retries.get(mission.mission_id):  # Its retry answers for its work.
            return _with_recordable(view, reader, mission, work, branch)
        work = self._with_holder(clones, clone, mission, work)
        if was_deleted and work.is_gone and not work.merged_into and not mission.phase.final:
            from remit.service.missions.dropped_work import with_dropped_work

            of_others = {commit for each in self._others(view, mission) for commit in _commits_of(each, reader)}
            work = with_dropped_work(view, clones, clone, mission, work, of_others)
        return _with_recordable(view, reader, mission, work, branch)

    def _with_holder(self, clones: BrainClones, clone: Clone, mission: Mission, work: BranchWork) -> BranchWork:
        if work.commit is None:
            return work
        # On the target, other people's commits may lie between its own, so its last one speaks for them.
        is_scattered = observations.is_on_target(mission)
        base = f"{work.commit}^" if is_scattered else work.base
        try:
            holder = clones.merged_into(work.commit, base, clone)
            resembled = not holder and clones.is_resembled(work.commit, base, clone)
        except Refusal:
            if self._app.repositories.commit(clone.root, work.commit):
                raise
            return observations.once_pruned(work)
        return observations.with_holder(work, holder, resembled=resembled, is_scattered=is_scattered)

    def _commits_before(self, view: View, reader: CloneReader, mission: Mission) -> set[str]:
        """Collect the commits of the missions that were opened before this one, on which its branch may be built."""
        earlier = (each for each in self._others(view, mission) if each.opened_at < mission.opened_at)
        return {commit for each in earlier for commit in _commits_of(each, reader)}

    def _others(self, view: View, mission: Mission) -> list[Mission]:
        board, brain_ids = view.of(Board), [mission.brain_id]
        others = (*board.followed_in(brain_ids), *board.in_group(brain_ids, BoardGroup.LANDED, RECENTLY_LANDED))
        return [self._as_seen(each) for each in others if each.branch != mission.branch]


def _with_recordable(
    view: View, reader: CloneReader, mission: Mission, work: BranchWork, branch: str | None
) -> Mission:
    """Give the mission with this work, less any subject that may hold a secret which this process cannot mask."""
    if work.commits != (mission.work.commits if mission.work else ()):
        tries = [mission, *view.of(Board).retried_before(mission)]  # A retry holds their commits too.
        if runs := _with_unknown_secrets(view, mission.brain_id, *(each.mission_id for each in tries)):
            made = reader.described([each.commit for each in work.commits])
            safe = {each.commit for each in made if not any(run.may_have_written(each.authored_at) for run in runs)}
            work = observations.with_subjects_only_of(safe, work, tries)
    return observations.with_work(mission, work, branch)


def _with_unknown_secrets(view: View, *holders: str) -> list["Run"]:
    """Find the runs of these missions, or in this brain's own checkouts, whose secrets this process was not given."""
    from remit.projections.runs import Runs  # Most looks find nothing moved, and do not come here.

    runs = (run for holder in holders for run in view.of(Runs).given_secrets(holder, RECENT_RUNS))
    return [run for run in runs if not is_masking(run.secrets)]


def _ended_at(view: View, mission: Mission) -> set[str]:
    """Collect the commits at which the last few missions of the same branch ended, before this one was opened."""
    from remit.projections.mission_commits import MissionCommits

    names = view.of(MissionCommits).on_branch(mission.brain_id, mission.branch or "", RECENT_ON_A_BRANCH)
    earlier = (each for name in names if (each := view.of(Board)[name]).opened_at < mission.opened_at)
    works = (work for each in earlier if each.phase.final for work in (each.candidate, each.work))
    return {work.commit for work in works if work and work.commit}


def _commits_of(mission: Mission, reader: CloneReader) -> Iterable[str]:
    if mission.work and mission.work.commit:
        yield from (mission.work.commit, *(each.commit for each in mission.work.commits))
    elif mission.phase is not Phase.FAILED and (head := reader.heads.get(mission.branch or "")):
        yield from [head.commit] if head.commit != mission.head else []


def observe_mission(app: App, mission_id: str) -> Mission:
    """Look at one mission's branch now, and record what is new."""
    observer = BranchObserver(app)
    with app.log.read() as view:
        [seen] = observer.observe(view, [view.of(Board)[mission_id]], afresh=True)
    if observer.changed:
        with app.log.transaction() as log:
            observer.record(log)
    return seen
