"""Putting a runner's branch on top of the candidates of its mission's predecessors."""

from msgspec.structs import replace

from remit.domain.attempts.gate_checks import AttemptBase
from remit.domain.attempts.state import branch_of
from remit.domain.landing.decide import commit_gone
from remit.domain.landing.merged_work import is_in_target
from remit.domain.missions import assignments
from remit.domain.missions.events import Stack
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.projections.board import Board
from remit.projections.receipts import Receipts
from remit.service.app import App
from remit.service.brains.proof import target_of
from remit.service.missions.dependency_graph import dependencies
from remit.service.missions.own_work import own_base
from remit.service.ports.stacking import Unmerged
from remit.service.queries.candidate_standing import Standings


def stack(app: App, base: AttemptBase, *, for_agent: bool) -> tuple[AttemptBase, Unmerged | None]:
    """Bring the mission's branch onto what it builds on, and give where its attempt then starts.

    Where that conflicts, give also what an agent must merge. Unless one is about to, nothing is changed.
    """
    mission, root, branch = base.mission, base.root, branch_of(base.mission.mission_id)
    if not mission.is_linked:
        return base, None
    with app.log.read() as view:
        if waits := dependencies(view).wait_of(mission):
            raise Refusal(Code.PREDECESSOR_PENDING, waits.message, waits.next_move)
    had, wanted = mission.stack, base.stacked_on
    has_work = had is not None or base.start != base.fork_point
    old = own_base(app, mission, root, base.start, base.fork_point)[0] if has_work else None
    if had and had.to_apply and base.start == had.base:  # The last attempt ended before it had made the change anew.
        return replace(base, fork_point=had.base), Unmerged(had.to_apply, is_picked=True)
    is_in_place = had and had.on == wanted and app.repositories.shared_base(root, base.start, [had.base]) == had.base
    if is_in_place and old and old != base.start:  # With no work yet, it may as well begin from today's.
        return replace(base, fork_point=old), None
    new = _base_for(app, base, has_work=has_work)
    unmerged = app.stacker.move_onto(root, branch, base.start, old, new, eager=for_agent)
    if for_agent or not unmerged:
        stacked = Stack(new, wanted, unmerged.commit if unmerged and unmerged.is_picked else None)
        with app.log.transaction() as log:
            log.append(assignments.stacked(log.of(Board)[mission.mission_id], stacked, log.now))
    start = app.repositories.commit(root, f"refs/heads/{branch}") or base.start
    return replace(base, start=start, fork_point=new), unmerged


def bring_in(app: App, attempt_id: str, unmerged: Unmerged) -> list[str]:
    """Bring a commit into an attempt's worktree, and give the paths that its agent must resolve."""
    if unmerged.is_picked:
        return app.stacker.begin_pick(app.workspaces.folder(attempt_id), unmerged.commit)
    return app.workspaces.begin_merge(attempt_id, unmerged.commit)


def _base_for(app: App, base: AttemptBase, *, has_work: bool) -> str:
    """Make the commit that holds all that a mission builds on. A predecessor that has arrived means the target."""
    root, repositories, standings = base.root, app.repositories, Standings(app)
    with app.log.read() as view:
        graph, receipts = dependencies(view), view.of(Receipts).by_mission

        def has_arrived(each: Mission) -> bool:
            stamped = receipts.get(each.mission_id)
            if is_in_target(each, stamped.receipt if stamped else None):
                return True
            merge = standings.merge(base.brain, each.candidate) if each.candidate else None
            return bool(merge and merge.arrived)

        direct = graph.builds_on(base.mission)
        commits = [_fetched(app, root, each) for each in direct if each.candidate and not has_arrived(each)]
        on_target = not commits or len(commits) < len(direct)
        earlier = graph.ancestors(base.mission) if commits and on_target else ()
        squashed = [each.candidate.commit for each in earlier if each.candidate and has_arrived(each)]
    target = target_of(app, base.brain, root)
    tip = repositories.target_tips(root, target).newest if target and on_target else None
    # What its branch has of the target stays under it.
    ends = [*([tip] if tip else []), *commits, *([base.fork_point] if has_work else [])]
    return app.stacker.combine(root, ends, [each for each in squashed if repositories.commit(root, each)])


def _fetched(app: App, root: str, predecessor: Mission) -> str:
    """Give a predecessor's candidate, copied here if it was made in another clone."""
    candidate = predecessor.candidate
    assert candidate is not None
    clone = candidate.common_dir if candidate.host == app.host else root
    if not app.stacker.copy_commit(root, clone, candidate.commit, candidate.base):
        raise commit_gone(candidate, app.host)
    return candidate.commit
