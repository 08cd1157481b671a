"""Trying the gate before any money is spent, and proving afterwards that a fix's test was red first."""

from remit.domain.attempts import gate_checks
from remit.domain.attempts.events import Hold, Order
from remit.domain.attempts.gate_checks import AttemptBase
from remit.domain.attempts.plan import hold_stands
from remit.domain.attempts.state import branch_of
from remit.domain.attempts.tries import begun_by_others
from remit.domain.blocks.state import Block
from remit.domain.gates import Gate, GateResult, GateRun, require_gate
from remit.domain.instants import Instant
from remit.domain.missions.letters import RedFirst, Work
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.arming import require_target
from remit.domain.runners.events import Arming, Runner
from remit.domain.runners.trust import require_usable
from remit.projections.attempts import Attempts
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.projections.runners import Runners
from remit.service import proofs
from remit.service.app import App
from remit.service.attempts.packets import require_workable
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import gate_of, target_of
from remit.service.missions.dependency_graph import dependencies
from remit.service.missions.lookup import candidates_of
from remit.service.ports.log import View
from remit.service.ports.processes import Stop


def attempt_base(app: App, view: View, mission: Mission, runner: Runner | None, name: str) -> AttemptBase:
    """Find what an attempt would start from. It refuses if the runner, the gate or the target cannot be used."""
    brain, block = view.of(Brains)[mission.brain_id], view.of(Blocks).get(mission.block_id)
    require_workable(view, mission)
    runner = require_usable(runner, brain, app.specs.digest, name)
    root = primary_root(app, brain)
    gate = runner.with_search_path(require_gate(gate_of(app, brain, block, root)))
    gate = proofs.with_environment(app, view, brain.brain_id, gate)
    target = require_target(target_of(app, brain, root))
    _require_free_branch(app, view, mission, root)
    offered = [each.commit for each in candidates_of(view, mission.mission_id)]
    starts = (f"refs/heads/{branch_of(mission.mission_id)}", *filter(None, [begun_by_others(mission)]), *offered[-1:])
    earlier = next(filter(None, (app.repositories.commit(root, revision) for revision in starts)), None)
    start = earlier or app.repositories.target_tips(root, target).newest
    if start is None:
        raise Refusal(Code.UNKNOWN_TARGET, f"The target {target} has no commit here.", "Commit to it, or set another.")
    fork_point = app.repositories.fork_point(root, target, start) or start
    return AttemptBase(
        mission, runner, brain, block, root, gate, start, fork_point, dependencies(view).wanted_under(mission)
    )


def base_to_start(
    app: App, view: View, mission: Mission, chosen: Order | Arming, started_at: Instant | None = None
) -> AttemptBase | Hold | None:
    """Find what the sweep would start the chosen runner from, or why it cannot.

    None if the checks failed lately and nothing has changed since, such as a start of its plan at `started_at`.
    """
    try:
        base = attempt_base(app, view, mission, view.of(Runners).runners.get(chosen.runner_id), chosen.runner)
    except Refusal as refusal:
        return Hold.of(refusal)
    held = view.of(Attempts).holds.get(mission.mission_id)
    return None if hold_stands(held, base.grounds, view.now, started_at) else base


def check_gate(app: App, base: AttemptBase, stop: Stop, *, automatic: bool) -> Hold | None:
    """Try the gate before any spend. A person who spawns may have just mended it, so for them a failure runs again."""

    def with_broken(block: Block) -> GateRun:
        files = gate_checks.files_to_break(block, app.workspaces.paths(base.root, base.fork_point))
        broken = app.workspaces.variant(base.root, base.fork_point, dict.fromkeys(files, gate_checks.BROKEN))
        return _check(app, base, base.gate, broken, stop, broken=True)

    unchanged = _check(app, base, base.gate, base.fork_point, stop, afresh=not automatic)
    return gate_checks.gate_hold(base, unchanged, with_broken)


def red_first(app: App, base: AttemptBase, gate: Gate, work: Work, stop: Stop) -> RedFirst | None:
    root, before, workspaces = base.root, work.base or base.fork_point, app.workspaces

    def with_only(tests: list[str]) -> GateResult:
        mixture = workspaces.mixture(root, before, work.commit, tests)
        return proofs.prove(app, base.brain.brain_id, root, mixture, gate, base=before, stop=stop).result

    return gate_checks.red_first(
        base.mission,
        work.paths,
        lambda: workspaces.diff(root, before, work.commit),
        lambda: _check(app, base, gate, before, stop).result,
        with_only,
    )


def _require_free_branch(app: App, view: View, mission: Mission, root: str) -> None:
    """Refuse while someone has the runner's branch checked out, as the owner does to try its work."""
    branch, attempts = branch_of(mission.mission_id), view.of(Attempts).open_for(mission.mission_id)
    folder = app.repositories.worktree_of(root, branch)
    if folder and all(folder != app.workspaces.folder(each.attempt_id) for each in attempts):
        message = f"Its branch is checked out in {folder}, so no runner can work on it."
        raise Refusal(Code.BRANCH_TAKEN, message, "Switch that worktree to another branch.", branch=branch)


def _check(
    app: App, base: AttemptBase, gate: Gate, commit: str, stop: Stop, *, broken: bool = False, afresh: bool = False
) -> GateRun:
    """Run the gate on a commit, unless what it made of that tree is known."""
    brain_id, tree = base.brain.brain_id, app.repositories.tree(base.root, commit)
    with app.log.read() as view:
        known, now = proofs.known_of(app, view, brain_id, gate, tree), view.now
    if known and gate_checks.is_reusable(known, now, broken_on_purpose=broken, afresh=afresh):
        return known.run
    return proofs.try_gate(app, brain_id, base.root, commit, gate, stop)
