"""From a gate to a candidate."""

from msgspec.structs import asdict

from remit.domain.blocks.state import Block
from remit.domain.delegation.grades import Check
from remit.domain.gates import REFUSAL_TAIL_CHARACTERS, Gate, GateRun
from remit.domain.missions.letters import Candidate, GateEvidence, RedFirst, Work
from remit.domain.values import Value


class ExaminedCommit(Value, frozen=True):
    work: Work
    block: Block | None
    gate: Gate | None


def check_of(run: GateRun) -> Check:
    """A gate's run as evidence for a delegation's outcome."""
    return Check(run.command, run.exit_status, run.output_hash, run.output_tail[-REFUSAL_TAIL_CHARACTERS:])


def evidence_of(run: GateRun) -> GateEvidence:
    return GateEvidence(run.command, run.exit_status, run.output_hash, run.started_at, run.finished_at, reported=False)


def candidate_of(work: Work, gate: GateEvidence, red_first: RedFirst | None = None) -> Candidate:
    return Candidate(**asdict(work), **asdict(gate), red_first=red_first)
