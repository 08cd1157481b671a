"""Finding a mission's work, from whichever checkout of its brain it is asked for."""

from msgspec.structs import replace

from remit.domain.checkouts import Checkout
from remit.domain.missions import own_work
from remit.domain.missions.events import MissionOpened
from remit.domain.missions.letters import Work
from remit.domain.missions.state import Mission
from remit.domain.values import Value
from remit.service.app import App
from remit.service.brains.binding import Binding
from remit.service.brains.proof import target_of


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


def _checkout_at(app: App, root: str | None) -> Checkout | None:
    """What is left of a deleted worktree may lie inside another, and is none."""
    found = app.places.locate(root) if root and app.places.exists(root) else None
    return found if found and found.root == root else None


def _has_work(app: App, root: str, branch: str, target: str | None) -> bool:
    tip = app.repositories.commit(root, f"refs/heads/{branch}")
    is_ahead = tip and target and app.repositories.fork_point(root, target, tip) != tip
    return bool(is_ahead or app.repositories.commits_made_on(root, branch))
