"""A letter: one step of a mission. It is state, and proves nothing."""

from enum import StrEnum
from hashlib import sha256

from msgspec import field

from remit.domain.blocks.state import BlockVersion
from remit.domain.ids import ID_DIGITS
from remit.domain.instants import Instant
from remit.domain.missions.warnings import CandidateWarning
from remit.domain.values import Value


class Phase(StrEnum):
    JUDGING = "judging"
    EXECUTING = "executing"
    GATE = "gate"
    REVIEW = "review"
    MERGE_WAIT = "merge_wait"
    LANDED = "landed"
    FAILED = "failed"

    @property
    def final(self) -> bool:
        return self in (Phase.LANDED, Phase.FAILED)


class Reason(StrEnum):
    """Why a mission failed."""

    AGENT_FAILED = "agent_failed"
    NO_CHANGE = "no_change"
    BREACH = "breach"
    GATE_FAILED = "gate_failed"
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"
    BUDGET = "budget"
    ABANDONED = "abandoned"
    REJECTED = "rejected"


class Seat(StrEnum):
    ORACLE = "oracle"
    HAND = "hand"


class Capability(StrEnum):
    BUILD = "build-runner"
    NAMING = "naming-runner"
    LOOP = "loop-runner"
    HAND = "hand-runner"
    REVIEW = "review-runner"


class Decision(StrEnum):
    APPROVE = "APPROVE"
    CHANGE = "CHANGE"
    REJECT = "REJECT"


class Review(Value, frozen=True):
    decision: Decision
    gist: str


class RedFirst(StrEnum):
    """Whether a fix's test was seen to fail without the fix."""

    PROVEN = "proven"
    NOT_PROVEN = "not_proven"
    NO_TEST = "no_test"
    INSEPARABLE = "inseparable"


class GateEvidence(Value, frozen=True):
    command: str
    exit_status: int
    output_hash: str
    started_at: Instant
    finished_at: Instant
    reported: bool
    """True if a letter merely says so. Such a gate is run again before anything lands."""


class Work(Value, frozen=True):
    """A commit, where it can be found, and the blocks as they stood when it was gated."""

    commit: str
    tree: str
    base: str | None
    """What its own change is measured from: where it left the target, or the work that it is stacked on."""
    branch: str | None
    host: str
    common_dir: str
    paths: tuple[str, ...]
    block_versions: tuple[BlockVersion, ...]


class StackedOn(Value, frozen=True):
    """A predecessor's candidate that other work is built on."""

    mission_id: str
    commit: str


class Candidate(Work, frozen=True, omit_defaults=True):
    """A commit that passed its gate. A stamp holds its digest, so a field at its default is not encoded."""

    command: str
    exit_status: int
    output_hash: str
    started_at: Instant
    finished_at: Instant
    reported: bool
    red_first: RedFirst | None = field(default_factory=lambda: None)
    """Format 1 always encodes it, and a factory keeps it from being omitted."""
    warnings: tuple[CandidateWarning, ...] = ()
    unlisted: int = 0
    """How many more paths it changes than its event had room for. Git has them all."""
    stacked_on: tuple[StackedOn, ...] = ()
    """The candidates of its mission's predecessors that it carries. `base` holds them, so they are not its change."""


class Draft(Value, frozen=True):
    """What a letter says. Where it names no title, block, branch, delegation or runner, the mission keeps its own."""

    phase: Phase
    author: str | None = None
    note: str | None = None
    title: str | None = None
    block_id: str | None = None
    branch: str | None = None
    delegation_id: str | None = None
    seat: Seat = Seat.HAND
    capability: Capability | None = None
    runner_id: str | None = None
    verdict: Review | None = None
    gate: GateEvidence | None = None
    candidate: Candidate | None = None
    reason: Reason | None = None
    packet_ref: str | None = None
    tokens_total: int | None = None
    synthetic: bool = False


class Letter(Draft, frozen=True, kw_only=True):
    letter_id: str
    mission_seq: int
    prev_letter_id: str | None
    at: Instant


def letter_id(line: bytes) -> str:
    return sha256(line).hexdigest()[:ID_DIGITS]
