"""A runner that cannot work for now is held: nothing starts on it until its reset, or the end of a pause."""

from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import OutageKind, RunnerHeld, RunnerReleased
from remit.domain.values import Value

CAUSES = {
    OutageKind.USAGE_LIMIT: "has hit its usage limit",
    OutageKind.OVERLOADED: "finds its service overloaded or out of reach",
    OutageKind.LOGIN: "is not logged in",
    OutageKind.SECRET: "cannot get one of its secrets",
    OutageKind.SANDBOX: "cannot start its sandbox",
    OutageKind.UNSTATED: "is unavailable",
}


class RunnerHold(Value, frozen=True):
    runner_id: str
    runner: str
    kind: OutageKind
    ends_at: Instant
    in_a_row: int
    """How many holds there have been since the runner last worked."""

    def stands(self, now: Instant) -> bool:
        return now < self.ends_at

    @property
    def message(self) -> str:
        return f"{self.runner} {CAUSES[self.kind]}, and is held until {self.ends_at[:16].replace('T', ' ')} UTC."

    @property
    def next_move(self) -> str:
        release = f"`remit runner release {self.runner}`"
        if self.kind is OutageKind.LOGIN:
            return f"Log in, or give it its key, and run {release}. `remit doctor --runner {self.runner}` tries it."
        if self.kind is OutageKind.SECRET:
            return f"`remit doctor --runner {self.runner}` says which, and lifts the hold once that is mended."
        if self.kind is OutageKind.SANDBOX:
            return f"`remit doctor` says what it lacks. Mend that, and run {release}."
        return f"The first sweep after that goes on. {release} lifts the hold now."

    def refusal(self) -> Refusal:
        return Refusal(Code.RUNNER_UNAVAILABLE, self.message, self.next_move, runner=self.runner, ends_at=self.ends_at)


def evolve(held: RunnerHold | None, event: RunnerHeld | RunnerReleased) -> RunnerHold | None:
    if isinstance(event, RunnerReleased):
        return None
    in_a_row = held.in_a_row + (not held.stands(event.at)) if held else 1
    return RunnerHold(event.runner_id, event.runner, event.kind, event.ends_at, in_a_row)


def release(held: RunnerHold | None, at: Instant) -> list[RunnerReleased]:
    return [RunnerReleased(held.runner_id, at=at)] if held else []
