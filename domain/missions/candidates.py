"""From a gate to a candidate."""

from msgspec.structs import asdict

from remit.domain.gates import GateRun
from remit.domain.missions.letters import Candidate, GateEvidence, RedFirst, Work


def evidence_of(run: GateRun) -> GateEvidence:
    return GateEvidence(run.command, run.exit_status, run.output_hash, run.started_at, run.finished_at, reported=False)


def candidate_of(work: Work, gate: GateEvidence, red_first: RedFirst | None = None) -> Candidate:
    return Candidate(**asdict(work), **asdict(gate), red_first=red_first)
