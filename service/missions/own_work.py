"""Finding a mission's work, from whichever checkout of its brain it is asked for."""

from functools import partial

from msgspec.structs import replace

from remit.domain.attempts.state import branch_of
from remit.domain.checkouts import Checkout
from remit.domain.missions import own_work
from remit.domain.missions.events import MissionOpened
from remit.domain.missions.letters import Phase, StackedOn, Work
from remit.domain.missions.state import Mission
from remit.domain.values import Value
from remit.projections.board import Board
from remit.service.app import App
from remit.service.brains.binding import Binding
from remit.service.brains.proof import target_of
from remit.service.missions.lookup import candidates_of
from remit.service.missions.observation import observe_mission


class WorkPlace(Value, frozen=True):
    checkout: Checkout
    """With the branch to gate, which it need not have checked out."""
    revision: str = "HEAD"

    @property
    def is_checked_out(self) -> bool:
        return self.revision == "HEAD"


def place_of(app: App, binding: Binding, mission: Mission) -> WorkPlace:
    """Find the mission's branch, where it is checked out if it is. A mission with none takes the caller's head."""
    here, branch, repositories = binding.checkout, mission.branch, app.repositories
    if branch is None or branch == here.branch:
        return WorkPlace(here)
    ref, target = f"refs/heads/{branch}", target_of(app, binding.brain, here.root)
    roots = (here.root, *(clone.root for clone in binding.brain.clones if clone.host == app.host))
    clones = [clone for root in roots if (clone := _checkout_at(app, root)) and repositories.commit(root, ref)]
    holders = (_checkout_at(app, repositories.worktree_of(clone.root, branch)) for clone in clones)
    if holder := next(filter(None, holders), None):
        return WorkPlace(holder)
    if here.branch and here.branch != target:
        has_work = any(_has_work(app, clone.root, branch, target) for clone in clones)
        previous = repositories.previous_branch(here.root, here.branch)
        if own_work.has_moved_here(mission, previous, branch_has_work=has_work):
            return WorkPlace(here)
    if not clones:
        raise own_work.branch_is_gone(mission)
    return WorkPlace(replace(clones[0], branch=branch), ref)


def arrived_base(app: App, mission: Mission, checkout: Checkout, work: Work) -> str | None:
    """Find the commit before a mission's work that is in the target already, as when it was merged by hand."""
    if mission.candidate and mission.candidate.commit == work.commit:
        return mission.candidate.base
    with app.log.read() as view:
        opened = next(event for event in view.events(mission.mission_id) if isinstance(event, MissionOpened))
    root, repositories = checkout.root, app.repositories
    head = opened.head and repositories.commit(root, opened.head)
    made = repositories.commits_made_on(root, checkout.branch) if checkout.branch else []
    since_opening = set(repositories.commits(root, head, work.commit)) if head else None
    first = own_work.first_own_commit(made, since_opening, on_target=work.branch is None)
    return first and repositories.commit(root, f"{first}^")


def past_squashed_work(app: App, mission: Mission, root: str, commit: str, fork_point: str) -> str:
    """Give where a branch's new work begins: after its squashed commits, unless it has merged the target since."""
    if mission.branch in (None, branch_of(mission.mission_id)):  # A runner's branch is made for it.
        return fork_point
    work, commits = observe_mission(app, mission.mission_id).work, partial(app.repositories.commits, root)
    old = work.squashed if work else None
    return old if old and old in commits(fork_point, commit) and not commits(old, fork_point) else fork_point


def own_base(
    app: App, mission: Mission | None, root: str, commit: str, fork_point: str | None
) -> tuple[str | None, tuple[StackedOn, ...]]:
    """Find the commit from which a mission's own change is measured, and the predecessors' candidates that it holds.

    git is asked, since a person may have stacked the branch by hand, or merged the target in since.
    """
    if mission is None or fork_point is None or not (mission.after or mission.behind):
        return fork_point, ()
    with app.log.read() as view:
        board = view.of(Board)
        stack = board[mission.mission_id].stack
        before = map(board.in_place_of, (*mission.after, *mission.behind))
        # A failed one's commits will never be reviewed as its own, so whoever carries them answers for them.
        names = [each.mission_id for each in before if each.phase is not Phase.FAILED]
        offered = [StackedOn(name, each.commit) for name in names for each in candidates_of(view, name)]
    offered = [*(stack.on if stack else ()), *offered]
    ends = dict.fromkeys([*([stack.base] if stack else []), *(each.commit for each in offered)])
    base = app.repositories.shared_base(
        root, commit, [fork_point, *filter(partial(app.repositories.commit, root), ends)]
    )
    carried = set(app.repositories.commits(root, fork_point, commit))
    return base, tuple({each.mission_id: each for each in offered if each.commit in carried}.values())


def _checkout_at(app: App, root: str | None) -> Checkout | None:
    """What is left of a deleted worktree may lie inside another, and is none."""
    found = app.places.locate(root) if root and app.places.exists(root) else None
    return found if found and found.root == root else None


def _has_work(app: App, root: str, branch: str, target: str | None) -> bool:
    tip = app.repositories.commit(root, f"refs/heads/{branch}")
    is_ahead = tip and target and app.repositories.fork_point(root, target, tip) != tip
    return bool(is_ahead or app.repositories.commits_made_on(root, branch))
