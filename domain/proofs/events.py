"""What a brain's proofs rest on, beside the runs that belong to a mission."""

from remit.domain.events import Event
from remit.domain.gates import GateRun


class ProofEvent(Event, frozen=True):
    brain_id: str

    @property
    def stream(self) -> str:
        return f"proofs_{self.brain_id}"


class EnvironmentRecorded(ProofEvent, frozen=True):
    """The owner's values of the listed variables were recorded. The brain's gates on that host get these."""

    topic = "proof.environment_recorded"
    host: str
    variables: dict[str, str]


class GateTried(ProofEvent, frozen=True):
    """A gate ran on a commit that is nobody's work, to learn whether the gate itself is sound."""

    topic = "proof.gate_tried"
    run: GateRun
