"""What tidying would remove from a brain now, and what it would leave."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import asdict

from remit.domain.brains.events import Clone
from remit.domain.brains.state import Brain
from remit.domain.landing.events import Way
from remit.domain.missions.derived_state import MissionState
from remit.domain.missions.state import Mission
from remit.domain.refusals import Refusal
from remit.domain.tidying import decide
from remit.domain.tidying.decide import Hindrance, InUse, LeftItem, LocalBranch, WhyLeft, hindrance
from remit.domain.tidying.events import ItemKind, TidyItem
from remit.domain.values import Value
from remit.projections.attempts import Attempts
from remit.projections.board import Board, BoardGroup
from remit.projections.receipts import Receipts
from remit.projections.runs import Runs
from remit.service.app import App
from remit.service.ports.log import View
from remit.service.presences import live
from remit.service.queries.candidate_standing import Standings
from remit.service.queries.mission_states import MissionStates

Judged = tuple[TidyItem, Hindrance | None]


class Tidying(Value, frozen=True):
    brain_id: str
    brain: str
    finished: list[TidyItem]
    """What can be removed, in the order in which it would be."""
    removed: list[TidyItem]
    left: list[LeftItem]


def left_item(item: TidyItem, why: Hindrance) -> LeftItem:
    return LeftItem(**asdict(item), **asdict(why))


class TidySurvey:
    """One look at a brain on this host. `directory` is where the owner stands."""

    def __init__(self, app: App, view: View, brain: Brain, directory: str, done: Sequence[Mission] = ()) -> None:
        """Given the missions that an earlier look found `done`, it does not read them all again."""
        self._app, self._view, self._brain, self._directory = app, view, brain, directory
        self.states = MissionStates(app, view)
        self.done = done or self._ended_or_merged()
        self._clones = app.places.clones_here(brain.clones)
        self._standings = Standings(app, self.states.observer.refs)

    def all(self) -> Tidying:
        judged = [*(each for clone in self._clones for each in self._in_clone(clone)), *self._records()]
        judged += self._replaced()
        self.states.observer.refs.remember()
        finished = [item for item, why in judged if why is None]
        left = [left_item(item, why) for item, why in judged if why]
        return Tidying(self._brain.brain_id, self._brain.name, finished, [], left)

    def why_left(self, item: TidyItem) -> Hindrance | None:
        """Judge one item again. A branch is left for as long as it has a worktree."""
        if item.kind is ItemKind.REPLACED:
            judged = list(self._replaced())
        elif item.branch is None:
            judged = list(self._record(item.kind, item.name))
        else:
            clones = (clone for clone in self._clones if clone.root == item.root)
            judged = [each for clone in clones for each in self._in_clone(clone, item.branch)]
            if item.kind is ItemKind.BRANCH and len(judged) > 1:
                return judged[0][1] or hindrance(WhyLeft.CHANGED)
        return dict(judged).get(item, hindrance(WhyLeft.CHANGED))

    def _in_clone(self, clone: Clone, only: str | None = None) -> Iterator[Judged]:
        tidier, tips = self._app.tidier, self._standings.target(self._brain).tips
        shared = {tips and tips.branch, self._app.repositories.default_branch(clone.root)}
        worktrees = tidier.worktrees(clone.root)
        for branch in (each for each in tidier.branches(clone.root, worktrees, only) if each.name not in shared):
            owners = decide.owners_of(branch, self._by_branch[branch.name])
            try:
                why = decide.why_in_use(branch, owners, self._use) or self._why_unfinished(clone, branch, owners[-1])
            except (Refusal, OSError) as error:
                why = hindrance(WhyLeft.FAILED, [str(error)])
            facts = (owners[-1].mission_id if owners else None, branch.name, branch.commit, clone.root)
            linked = (each for each in branch.worktrees if not each.is_main)
            yield from ((TidyItem(ItemKind.WORKTREE, each.folder, *facts), why) for each in linked)
            yield TidyItem(ItemKind.BRANCH, branch.name, *facts), why
        for each in () if only else worktrees:
            if each.branch is None and not each.is_main:
                yield TidyItem(ItemKind.WORKTREE, each.folder, root=clone.root), hindrance(WhyLeft.DETACHED)

    def _why_unfinished(self, clone: Clone, branch: LocalBranch, mission: Mission) -> Hindrance | None:
        tidier, tips = self._app.tidier, self._standings.target(self._brain).tips
        if tips is None or not self._is_merged(clone, branch, mission):
            return hindrance(WhyLeft.UNMERGED)
        above = set(tidier.built_on(clone.root, branch.commit, tips.known))
        if standing := [each.mission_id for each in self._use.open_missions if each.branch in above]:
            return hindrance(WhyLeft.BUILT_ON, standing)
        return next(filter(None, (tidier.why_kept(each.folder) for each in branch.worktrees)), None)

    def _is_merged(self, clone: Clone, branch: LocalBranch, mission: Mission) -> bool:
        (root, tips), primary = self._standings.target(self._brain), self._brain.primary(self._app.host)
        assert tips is not None
        assert primary is not None
        work = mission.candidate or mission.work
        base = work.base if work and work.base != branch.commit else None
        if not self.states.observer.refs.reader(primary).merged_into(tips, branch.commit, base, clone.common_dir):
            return False
        done = self._view.of(Receipts).by_mission.get(mission.mission_id)
        landed = done.receipt.commit if done and done.receipt.way is Way.SQUASHED else None
        clones = (primary.common_dir, clone.common_dir)
        return not self._app.tidier.has_own_change(root, clones, tips.known, branch.commit, base, landed)

    def _replaced(self) -> Iterator[Judged]:
        receipts = self._view.of(Receipts).by_mission
        for clone in self._clones:
            for ref, (branch, commit) in self._app.tidier.replaced(clone.root).items():
                for owner in self._by_branch[branch][:1]:
                    from remit.domain.landing.merged_work import is_in_target  # It loads the rules of landing.

                    successor = self._view.of(Board).in_place_of(owner.mission_id)
                    done = receipts.get(successor.mission_id)
                    has_arrived = is_in_target(successor, done.receipt if done else None)
                    item = TidyItem(ItemKind.REPLACED, ref, owner.mission_id, commit=commit, root=clone.root)
                    yield item, decide.why_replaced_stays(successor, is_in_target=has_arrived)

    def _records(self) -> Iterator[Judged]:
        for mission in self._in_groups(BoardGroup.FAILED):
            yield from self._record(ItemKind.FAILURE, mission.mission_id)
        for name in self._app.tidier.logs():
            yield from self._record(ItemKind.LOG, name)

    def _record(self, kind: ItemKind, name: str) -> Iterator[Judged]:
        """Judge the failure or the log of a mission or a run, if that is this brain's and ended long ago."""
        view, brain_id = self._view, self._brain.brain_id
        mission, run = view.of(Board).missions.get(name), view.of(Runs).runs.get(name)
        if mission and mission.brain_id == brain_id and decide.has_old(kind, mission, view.now):
            yield TidyItem(kind, name, name), decide.why_record_stays(mission, self._use)
        if run and run.setting.brain_id == brain_id and decide.is_old(run.finished_at, view.now):
            yield TidyItem(kind, name), None

    @cached_property
    def _by_branch(self) -> dict[str | None, list[Mission]]:
        found = defaultdict(list)
        for mission in (*self.done, *self._use.open_missions):
            found[mission.branch].append(mission)
        return found

    @cached_property
    def _use(self) -> InUse:
        app, view = self._app, self._view
        done = {each.mission_id for each in self.done}
        return InUse(
            [each for each in self._in_groups(BoardGroup.OPEN, BoardGroup.WAITING) if each.mission_id not in done],
            [each for each in live(app, view) if each.host == app.host and each.brain_id == self._brain.brain_id],
            {each.mission_id for each in view.of(Attempts).open()},
            {each.mission_id for each in self.done if any(map(app.places.exists, each.kept))},
            self._directory,
        )

    def _ended_or_merged(self) -> list[Mission]:
        """List the missions that need their branches no more. A merged one can be stamped without its own."""
        current = self.states.current(self._in_groups(BoardGroup.OPEN, BoardGroup.WAITING))
        merged = (each for each in current if self.states.state(each) is MissionState.MERGED)
        return [*self._in_groups(BoardGroup.LANDED, BoardGroup.FAILED, BoardGroup.ARCHIVED), *merged]

    def _in_groups(self, *groups: BoardGroup) -> list[Mission]:
        return [each for group in groups for each in self._view.of(Board).in_group([self._brain.brain_id], group)]
