"""Trying the gate before any money is spent, and proving afterwards that a fix's test was red first."""

from dataclasses import dataclass

from remit.domain.attempts import proof
from remit.domain.attempts.events import GateCheck, GateChecked, Hold
from remit.domain.attempts.state import RECHECK_S, branch_of
from remit.domain.blocks.state import Block
from remit.domain.brains.state import Brain
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS, Gate, GateResult, require_gate
from remit.domain.instants import elapsed
from remit.domain.missions.letters import RedFirst, Work
from remit.domain.missions.state import Mission
from remit.domain.paths import covering
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.arming import require_target
from remit.domain.runners.events import Runner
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


@dataclass(frozen=True)
class AttemptBase:
    """What an attempt starts from."""

    mission: Mission
    brain: Brain
    block: Block | None
    root: str
    gate: Gate
    start: str
    """The target, or the mission's earlier work."""
    base: str
    """Where that left the target."""

    @property
    def digest(self) -> str:
        return digest((self.base, self.gate, self.block and self.block.shape))


def attempt_base(app: App, view: View, mission: Mission, runner: Runner) -> AttemptBase:
    brain, block = view.of(Brains)[mission.brain_id], view.of(Blocks).get(mission.block_id)
    root = primary_root(app, brain)
    gate = runner.with_search_path(require_gate(gate_of(app, brain, block, root)))
    target = require_target(target_of(app, brain, root))
    offered = [letter.candidate.commit for letter in letters_of(view, mission.mission_id) if letter.candidate]
    starts = (f"refs/heads/{branch_of(mission.mission_id)}", *offered[-1:], f"refs/heads/{target}")
    start = next(filter(None, (app.repositories.commit(root, revision) for revision in starts)), None)
    if start is None:
        raise Refusal(Code.UNKNOWN_TARGET, f"The target {target} has no commit here.", "Commit to it, or set another.")
    return AttemptBase(
        mission, brain, block, root, gate, start, app.repositories.fork_point(root, target, start) or start
    )


def check_gate(app: App, ground: AttemptBase, stop: Stop, *, automatic: bool) -> Hold | None:
    """It must run, pass on the base and, for a charter, fail when the block's sources are broken."""

    def hold(code: Code, message: str, next_move: str, check: GateCheck) -> Hold:
        return Hold(code, f"The gate `{ground.gate.command}` {message}", next_move, check.output_tail, ground.digest)

    on_base = _tried(app, ground, ground.gate, ground.base, stop, afresh=not automatic)
    if on_base.result is GateResult.UNRUNNABLE:
        next_move = "A gate runs in a fresh worktree. Give it what it needs with `remit brain set --setup CMD`."
        return hold(Code.GATE_UNRUNNABLE, "could not run.", next_move, on_base)
    if on_base.result is GateResult.RED:
        return hold(Code.BASE_RED, "is red before any change.", "Make it green on the target.", on_base)
    if ground.mission.report_id and ground.block:
        inside = [
            path for path in app.workspaces.paths(ground.root, ground.base) if covering(ground.block.shape.paths, path)
        ]
        broken = app.workspaces.variant(
            ground.root, ground.base, dict.fromkeys(proof.sources_among(inside), proof.BROKEN)
        )
        if (on_broken := _tried(app, ground, ground.gate, broken, stop)).result is GateResult.GREEN:
            message = f"stays green when the sources of {ground.block.name} are broken."
            return hold(Code.GATE_BLIND, message, "Give that block a test, or a gate that runs its tests.", on_broken)
    return None


def red_first(app: App, ground: AttemptBase, gate: Gate, work: Work, stop: Stop) -> RedFirst:
    """Proven where the base is green, and red with only the changed tests. The candidate is known to be green."""
    base, tests = work.base or ground.base, proof.tests_among(work.paths)
    if not tests:
        inline = proof.adds_inline_test(app.workspaces.diff(ground.root, base, work.commit))
        return RedFirst.INSEPARABLE if inline else RedFirst.NO_TEST
    if len(tests) == len(work.paths) or _tried(app, ground, gate, base, stop).result is not GateResult.GREEN:
        return RedFirst.NOT_PROVEN
    with_tests = app.gates.run(ground.root, app.workspaces.mixture(ground.root, base, work.commit, tests), gate, stop)
    return RedFirst.PROVEN if with_tests.result is GateResult.RED else RedFirst.NOT_PROVEN


def _tried(app: App, ground: AttemptBase, gate: Gate, commit: str, stop: Stop, *, afresh: bool = False) -> GateCheck:
    """Green is remembered for the tree. Anything else may be the machine's fault, and is remembered for a while."""
    key = digest((app.host, ground.brain.brain_id, app.repositories.tree(ground.root, commit), gate))
    with app.log.read() as view:
        known, now = view.of(Attempts).checks.get(key), view.now
    broken_on_purpose = commit != ground.base
    if known and (
        known.result is GateResult.GREEN or broken_on_purpose or (not afresh and elapsed(known.at, now) < RECHECK_S)
    ):
        return known
    run = app.gates.run(ground.root, commit, gate, stop)
    tail = "" if run.result is GateResult.GREEN else run.output_tail[-REFUSAL_TAIL_CHARACTERS:]
    if not stop():
        with app.log.transaction() as log:
            log.append(GateChecked(ground.mission.mission_id, ground.brain.brain_id, key, run.result, tail, at=log.now))
    return GateCheck(run.result, tail, now)
