"""Trying the gate before any money is spent, and proving afterwards that a fix's test was red first."""

from remit.domain.attempts import gate_checks
from remit.domain.attempts.events import GateChecked, Hold
from remit.domain.attempts.gate_checks import AttemptBase
from remit.domain.attempts.state import branch_of
from remit.domain.blocks.state import Block
from remit.domain.gates import Gate, require_gate
from remit.domain.missions.letters import RedFirst, Work
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.arming import require_target
from remit.domain.runners.events import Runner
from remit.domain.runners.trust import require_usable
from remit.domain.stamps import digest
from remit.projections.attempts import Attempts
from remit.projections.blocks import Blocks
from remit.projections.brains import Brains
from remit.service.app import App
from remit.service.brains.binding import primary_root
from remit.service.brains.proof import gate_of, target_of
from remit.service.missions.lookup import letters_of
from remit.service.ports.log import View
from remit.service.ports.runners import Stop


def attempt_base(app: App, view: View, mission: Mission, runner: Runner | None, name: str) -> AttemptBase:
    """Find what an attempt would start from. It refuses if the runner, the gate or the target cannot be used."""
    brain, block = view.of(Brains)[mission.brain_id], view.of(Blocks).get(mission.block_id)
    runner = require_usable(runner, brain, app.specs.digest, name)
    root = primary_root(app, brain)
    gate = runner.with_search_path(require_gate(gate_of(app, brain, block, root)))
    target = require_target(target_of(app, brain, root))
    offered = [letter.candidate.commit for letter in letters_of(view, mission.mission_id) if letter.candidate]
    starts = (f"refs/heads/{branch_of(mission.mission_id)}", *offered[-1:], f"refs/heads/{target}")
    start = next(filter(None, (app.repositories.commit(root, revision) for revision in starts)), None)
    if start is None:
        raise Refusal(Code.UNKNOWN_TARGET, f"The target {target} has no commit here.", "Commit to it, or set another.")
    fork_point = app.repositories.fork_point(root, target, start) or start
    return AttemptBase(mission, runner, brain, block, root, gate, start, fork_point)


def check_gate(app: App, base: AttemptBase, stop: Stop, *, automatic: bool) -> Hold | None:
    """Try the gate before any spend. A person who spawns may have just mended it, so for them a failure runs again."""

    def with_broken(block: Block) -> GateChecked:
        files = gate_checks.files_to_break(block, app.workspaces.paths(base.root, base.fork_point))
        broken = app.workspaces.variant(base.root, base.fork_point, dict.fromkeys(files, gate_checks.BROKEN))
        return _check(app, base, base.gate, broken, stop)

    unchanged = _check(app, base, base.gate, base.fork_point, stop, afresh=not automatic)
    return gate_checks.gate_hold(base, unchanged, with_broken)


def red_first(app: App, base: AttemptBase, gate: Gate, work: Work, stop: Stop) -> RedFirst | None:
    root, before, workspaces = base.root, work.base or base.fork_point, app.workspaces
    return gate_checks.red_first(
        base.mission,
        work.paths,
        lambda: workspaces.diff(root, before, work.commit),
        lambda: _check(app, base, gate, before, stop).result,
        lambda tests: app.gates.run(root, workspaces.mixture(root, before, work.commit, tests), gate, stop).result,
    )


def _check(app: App, base: AttemptBase, gate: Gate, commit: str, stop: Stop, *, afresh: bool = False) -> GateChecked:
    """Run the gate on a commit, unless what it made of that tree is known."""
    key = digest((app.host, base.mission.brain_id, app.repositories.tree(base.root, commit), gate))
    with app.log.read() as view:
        known, now = view.of(Attempts).checks.get(key), view.now
    if known and gate_checks.is_reusable(known, now, broken_on_purpose=commit != base.fork_point, afresh=afresh):
        return known
    run, stopped = app.gates.run(base.root, commit, gate, stop), stop()
    with app.log.transaction() as log:
        check = gate_checks.checked(base.mission, key, run, log.now)
        log.append(*gate_checks.remember(check, stopped=stopped))
    return check
