"""What a mission leaves behind when it ends."""

from enum import StrEnum

from remit.domain.values import Value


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
    outcome: MissionOutcome
    capability: str | None
    runner_id: str | None
    wall_clock: float
    """Seconds from the first letter to the last."""
    spec_quality: SpecQuality
    friction: tuple[str, ...]
    lessons: tuple[Lesson, ...] = ()
