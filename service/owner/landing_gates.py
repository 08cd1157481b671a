"""Gating a line of candidates, and bisecting one that is red."""

from collections.abc import Sequence

from remit.domain.gates import Gate, GateResult, GateRun, gate_refusal, require_gate
from remit.domain.landing import batches, decide
from remit.domain.landing.batches import Fault, Member, Proof, SetAside
from remit.domain.proofs.decide import blame
from remit.domain.refusals import Refusal
from remit.service import proofs
from remit.service.app import App
from remit.service.owner.landing_line import LineUp
from remit.service.ports.processes import Stop


class LineGates:
    """The runs of one batch. Any run is of the brain's own gate, never of a letter's command."""

    def __init__(self, app: App, brain_id: str, stop: Stop | None) -> None:
        self.app, self.brain_id, self.stop = app, brain_id, stop
        self._runs: dict[tuple[str, str], GateRun] = {}
        """By command and tree. A search trusts only these, since what was green last week may be red today."""

    def proofs(self, line: Sequence[Member]) -> list[Proof] | None:
        """Give each candidate's proof, or None if any lacks one."""
        found = [self._proof(member, line) for member in line]
        return None if None in found else list(filter(None, found))

    def test(self, up: LineUp, line: Sequence[Member]) -> dict[str, SetAside]:
        """Run each distinct gate that the line has yet to pass, as far as the first that sets candidates aside."""
        for member in line:
            if self._proof(member, line):
                continue
            try:
                gate = require_gate(member.gate)
            except Refusal as refusal:
                return batches.needing(line, None, refusal)
            if aside := self._test_with(up, line, gate):
                return aside
        return {}

    def _proof(self, member: Member, line: Sequence[Member]) -> Proof | None:
        """Find what shows a candidate's gate to be green on the tree of the whole line, if anything does."""
        tree, gate = line[-1].tree, member.gate
        if run := self._runs.get((gate.command, tree)) if gate else None:
            return run if run.result is GateResult.GREEN else None
        with self.app.log.read() as view:
            known = proofs.known_of(self.app, view, self.brain_id, gate, tree) if gate else None
        green = known.run if known and known.run.result is GateResult.GREEN else None
        return member.candidate if decide.proves(member.candidate, tree, gate, known_green=bool(green)) else green

    def _test_with(self, up: LineUp, line: Sequence[Member], gate: Gate) -> dict[str, SetAside]:
        def run_on(length: int, again: bool) -> GateRun:
            return self._run(up, line[:length], gate, again) if length else self._run_on_target(up, gate)

        if (whole := run_on(len(line), False)).result is GateResult.RED:
            fault: Fault | None = Fault(len(line), whole)
            # A candidate that is red by itself, with nothing merged in, leaves nothing to search.
            if line[1:] or (line[0].way.moves_target and line[0].tree != line[0].candidate.tree):
                fault = batches.first_fault(Fault(len(line), whole), self._cleared(line, gate), run_on)
            if fault:
                return batches.blame(line, gate, fault, up.tips.branch if up.tips else None)
            whole = run_on(len(line), False)
        return {} if whole.result is GateResult.GREEN else batches.needing(line, gate, gate_refusal(whole))

    def _cleared(self, line: Sequence[Member], gate: Gate) -> int:
        runs = ((length, self._runs.get((gate.command, member.tree))) for length, member in enumerate(line[:-1], 1))
        return max((length for length, run in runs if run and run.result is GateResult.GREEN), default=0)

    def _run(self, up: LineUp, line: Sequence[Member], gate: Gate, again: bool) -> GateRun:
        if not again and (run := self._runs.get((gate.command, line[-1].tree))):
            return run
        self.app.log.transact(lambda log: log.append(batches.start_gate(line, gate, log.now)))
        run = proofs.prove(self.app, self.brain_id, up.root, line[-1].commit, gate, stop=self.stop)
        if up.tips and up.tips.newest:
            run = blame(run, lambda: self._run_on_target(up, gate))
        with self.app.log.transaction() as log:
            log.append(batches.record_gate(line, run, log.now))
            if run.result is GateResult.GREEN:
                proofs.adopt_environment(self.app, log, self.brain_id)
        return self._kept(gate, run)

    def _run_on_target(self, up: LineUp, gate: Gate) -> GateRun:
        assert up.tips is not None
        assert up.tips.newest is not None
        known = self._runs.get((gate.command, self.app.repositories.tree(up.root, up.tips.newest)))
        return known or self._kept(
            gate, proofs.try_gate(self.app, self.brain_id, up.root, up.tips.newest, gate, self.stop)
        )

    def _kept(self, gate: Gate, run: GateRun) -> GateRun:
        if run.result is GateResult.INTERRUPTED:
            raise gate_refusal(run)
        self._runs[gate.command, run.tree] = run
        return run
