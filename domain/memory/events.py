"""What happens to a claim, and what a mission leaves in memory."""

from enum import StrEnum

from remit.domain.events import Event
from remit.domain.notes import ClaimKind, ClaimOrigin
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class Pin(Value, frozen=True):
    """A file of one brain, as it was when it was cited."""

    brain_id: str
    path: str
    digest: str


class Subject(Value, frozen=True):
    """The work that a claim fits, beyond its words. It finds the claim and proves nothing."""

    paths: tuple[str, ...] = ()
    block_id: str | None = None
    runner_id: str | None = None


class Feedback(StrEnum):
    HELPED = "helped"
    WRONG = "wrong"


class Proof(StrEnum):
    OWNER = "owner"
    OBSERVED_AGAIN = "observed_again"
    HELPED_AND_LANDED = "helped_and_landed"


class ClaimEvent(Event, frozen=True):
    claim_id: str
    brain_id: str
    """The brain in which it happened, which for a claim of the medulla need not be the claim's."""

    @property
    def stream(self) -> str:
        return self.claim_id


class ClaimAuthored(ClaimEvent, frozen=True):
    """A statement was remembered for a brain, with the evidence that it cites."""

    topic = "claim.authored"
    text: str
    kind: ClaimKind
    author: str | None
    confidence: float
    evidence: tuple[Pin, ...]
    subject: Subject
    source: str | None
    """The mission or delegation that left it."""
    clone_id: str | None = None
    """Where it was written by hand."""


class ClaimMoved(ClaimEvent, frozen=True):
    """A claim followed its clone into this brain or, if that clone is unknown, stays here `unplaced`."""

    topic = "claim.moved"
    unplaced: bool = False


class ClaimRestated(ClaimEvent, frozen=True):
    """An unproved claim was made again, about the code as it is now."""

    topic = "claim.restated"
    by: str | None
    evidence: tuple[Pin, ...]


class ClaimTried(ClaimEvent, frozen=True):
    """An agent said whether a claim helped or was wrong."""

    topic = "claim.tried"
    feedback: Feedback
    by: str | None


class ClaimMeasured(ClaimEvent, frozen=True):
    """A later mission bore the claim out or, with no proof, contradicted it."""

    topic = "claim.measured"
    mission_id: str
    agent: str | None
    proof: Proof | None


class ClaimCorrected(ClaimEvent, frozen=True):
    """The grade that left the claim was amended. It no longer holds, or it does with this author and subject."""

    topic = "claim.corrected"
    holds: bool
    author: str | None
    subject: Subject


class ClaimRuled(ClaimEvent, frozen=True):
    """The owner's word, on the evidence as it then stood."""

    topic = "claim.ruled"
    holds: bool
    evidence: tuple[Pin, ...]
    stamp: Stamp


class ClaimPromoted(ClaimEvent, frozen=True):
    """`claim_id` is the copy in the medulla."""

    topic = "claim.promoted"
    origin: ClaimOrigin
    supersedes: tuple[str, ...]
    """The copies of the same statement that it stands for from now on."""


class ClaimDemoted(ClaimEvent, frozen=True):
    """A promoted claim was taken back from the medulla."""

    topic = "claim.demoted"
    by: str | None


class MergeProposed(ClaimEvent, frozen=True):
    """An agent proposed one claim in place of several. It waits for another's approval."""

    topic = "claim.merge_proposed"
    children: tuple[str, ...]
    text: str
    by: str | None


class MergeApproved(ClaimEvent, frozen=True):
    """A proposed merge was approved, and now stands for its claims."""

    topic = "claim.merge_approved"
    by: str


class ClaimServed(ClaimEvent, frozen=True):
    """A lesson rode in this brain, or a claim crossed into it, for the first time."""

    topic = "claim.served"
    agent: str | None


class MissionOutcome(StrEnum):
    LANDED = "landed"
    FAILED = "failed"
    ABANDONED = "abandoned"


class SpecQuality(Value, frozen=True):
    """How well the work was specified. What was not measured is None."""

    packet_tokens: int | None
    instruction_carried: bool | None
    """Whether the packet's own prompt held the task."""
    gate_command: str | None
    gate_first_try: bool | None
    retries: int


class Lesson(Value, frozen=True):
    claim_id: str
    text: str


class Distillate(Value, frozen=True):
    """What a mission leaves behind when it ends."""

    outcome: MissionOutcome
    capability: str | None
    runner_id: str | None
    wall_clock: float
    """Seconds from the first letter to the last."""
    spec_quality: SpecQuality
    friction: tuple[str, ...]
    lessons: tuple[Lesson, ...] = ()


class MissionMemoryEvent(Event, frozen=True):
    mission_id: str
    brain_id: str

    @property
    def stream(self) -> str:
        return memory_stream(self.mission_id)


class TrialEntered(MissionMemoryEvent, frozen=True):
    """Lessons fitted the mission while its brain had a holdout, so it counts on one side of the comparison."""

    topic = "claim.trial_entered"
    held_out: bool


class Distilled(MissionMemoryEvent, frozen=True):
    """A mission that ended was summed up for memory."""

    topic = "claim.distilled"
    distillate: Distillate
    hands: tuple[str, ...]
    """The agents who did the work."""


def memory_stream(mission_id: str) -> str:
    return f"memory:{mission_id}"
