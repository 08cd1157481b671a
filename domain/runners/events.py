"""The events by which the owner trusts runners, limits them, and arms a brain."""

from enum import StrEnum

from msgspec.structs import replace

from remit.domain.brains.events import arming_stream
from remit.domain.events import Event
from remit.domain.gates import Gate
from remit.domain.instants import Instant
from remit.domain.runners.spec import Spec
from remit.domain.stamps import Stamp
from remit.domain.values import Value


class Runner(Value, frozen=True):
    runner_id: str
    spec: Spec
    host: str
    file: str
    file_digest: str
    search_path: str | None
    """`PATH` when it was trusted, since cron's own is too short to find its program."""
    revision: int = 1

    @property
    def name(self) -> str:
        return self.spec.name

    def with_search_path(self, gate: Gate) -> Gate:
        """Give a gate this runner's `PATH` if it has none on record, as one that is merely evident has not."""
        return gate if gate.search_path else replace(gate, search_path=self.search_path)


class RunnerTrusted(Event, frozen=True):
    """The owner trusted an agent program to be run."""

    topic = "runner.trusted"
    runner: Runner

    @property
    def stream(self) -> str:
        return self.runner.runner_id


class RunnerRemoved(Event, frozen=True):
    """The owner no longer trusts a runner."""

    topic = "runner.removed"
    runner_id: str

    @property
    def stream(self) -> str:
        return self.runner_id


class OutageKind(StrEnum):
    USAGE_LIMIT = "usage_limit"
    OVERLOADED = "overloaded"
    LOGIN = "login"
    SECRET = "secret"
    SANDBOX = "sandbox"
    UNSTATED = "unstated"


class RunnerHeld(Event, frozen=True):
    """A runner could not work, so nothing starts on it until then."""

    topic = "runner.held"
    runner_id: str
    runner: str
    kind: OutageKind
    ends_at: Instant

    @property
    def stream(self) -> str:
        return self.runner_id


class RunnerReleased(Event, frozen=True):
    """A runner that had been held worked again, or the owner lifted its hold."""

    topic = "runner.released"
    runner_id: str

    @property
    def stream(self) -> str:
        return self.runner_id


class Limits(Value, frozen=True):
    concurrent: int = 2
    """Attempts at once, on each host."""
    daily_usd: float = 10.0
    """Automatic spend in one UTC day, over all brains."""


class LimitsSet(Event, frozen=True):
    """The limits on runners were replaced by these."""

    topic = "runner.limits_set"
    limits: Limits

    @property
    def stream(self) -> str:
        return "limits"


class Arming(Value, frozen=True, omit_defaults=True):
    """All that the owner ratifies by pressing Arm."""

    brain_id: str
    gate: str | None
    """None where only ratified blocks have gates."""
    setup: str | None
    target: str
    runner_id: str
    """Empty, like all that follows of the runner, where the brain is armed only to gate."""
    runner: str
    revision: int
    command: tuple[str, ...]
    max_cost_usd: float
    settings: str
    """A digest of the brain's gate, set-up and target, as they were set."""
    blocks: str | None = None
    """A digest of the ratified blocks' own gates, where there are any."""


class ArmingEvent(Event, frozen=True):
    brain_id: str

    @property
    def stream(self) -> str:
        return arming_stream(self.brain_id)


class BrainArmed(ArmingEvent, frozen=True):
    """The owner let the sweep start runners on a brain's missions, or gate its finished work, or both."""

    topic = "runner.armed"
    arming: Arming
    stamp: Stamp
    gates_ready: bool = False
    """Whether work is gated by itself when its agent's turn ends."""


class ArmingLapsed(ArmingEvent, frozen=True):
    """Something that the owner armed the brain with was seen to have changed. Changing it back arms nothing."""

    topic = "runner.arming_lapsed"
    cause: str


class BrainDisarmed(ArmingEvent, frozen=True):
    """The owner stopped the sweep from starting runners in a brain."""

    topic = "runner.disarmed"
    stamp: Stamp
