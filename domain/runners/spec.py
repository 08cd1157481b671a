"""What a runner's file says."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum

from remit.domain.missions.letters import Capability
from remit.domain.values import Value

MAX_DEPTH = 5
NO_PEER = "none"


class Format(StrEnum):
    """How a program prints its answer."""

    TEXT = "text"
    JSON = "json"
    CLAUDE = "claude"
    CODEX = "codex"
    GEMINI = "gemini"


class Mode(StrEnum):
    """When a hand-off can happen."""

    ON_START = "on_start"
    ON_VERIFY_FAIL = "on_verify_fail"
    MODEL_CHOICE = "model_choice"


class Policy(Value, frozen=True):
    """The `[delegation]` table."""

    enabled: bool = False
    when: tuple[Mode, ...] = (Mode.MODEL_CHOICE,)
    min_peer_success_rate: float = 0.0
    min_peer_runs: int = 0
    max_depth: int = 2
    budget_share: float = 0.5
    exclude: tuple[str, ...] = ()

    def allows(self, mode: Mode) -> bool:
        return self.enabled and mode in self.when

    @property
    def set_aside(self) -> float:
        """The share of a working agent's money that is held back, for peers that it may ask."""
        return self.budget_share if self.allows(Mode.MODEL_CHOICE) else 0.0

    def excludes(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.exclude)


class SecretSource(Value, frozen=True):
    """Where the value of one of a program's variables comes from: a file, or what a command prints."""

    name: str
    file: str | None = None
    command: tuple[str, ...] = ()


class Spec(Value, frozen=True):
    name: str
    command: tuple[str, ...]
    description: str = ""
    capability: Capability = Capability.BUILD
    output: Format = Format.TEXT
    brains: tuple[str, ...] | None = None
    """None allows it anywhere."""
    timeout_s: float = 1800.0
    retries: int = 1
    max_cost_usd: float = 2.0
    verify: tuple[tuple[str, ...], ...] = ()
    ask: tuple[str, ...] | None = None
    delegation: Policy = Policy()
    secrets: tuple[SecretSource, ...] = ()

    @property
    def may_build(self) -> bool:
        """Whether it can be given a mission to work on. A review-runner only reads."""
        return self.capability is not Capability.REVIEW

    def allowed_in(self, brain_name: str | None) -> bool:
        return self.brains is None or (brain_name or "").casefold() in map(str.casefold, self.brains)


def uses(command: Sequence[str], placeholder: str) -> bool:
    return any(f"{{{placeholder}}}" in argument for argument in command)


def filled(command: Sequence[str], values: Mapping[str, str]) -> list[str]:
    """Fill in a command's `{name}`s in one pass, so that other braces and those in a value stay as they are."""
    return [re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), argument) for argument in command]
