"""A runner that cannot work for now is held: nothing starts on it until its reset, or the end of a pause."""

from remit.domain.instants import DAY, HOUR, MINUTE, Instant, elapsed, plus
from remit.domain.refusals import Code, Refusal
from remit.domain.runners.events import OutageKind, Runner, RunnerHeld, RunnerReleased
from remit.domain.values import Value

FIRST_PAUSE_S = 2 * MINUTE
LONGEST_PAUSE_S = HOUR
LATEST_RESET_S = 32 * DAY
"""No limit is longer than a month's, so a later reset was misread."""
_CAUSES = {
    OutageKind.USAGE_LIMIT: "has hit its usage limit",
    OutageKind.OVERLOADED: "finds its service overloaded or out of reach",
    OutageKind.LOGIN: "is not logged in",
    OutageKind.UNSTATED: "is unavailable",
}


class Outage(Value, frozen=True):
    """Why a program could not work, through no fault of its task."""

    kind: OutageKind
    resets_at: Instant | None = None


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
        return f"{self.runner} {_CAUSES[self.kind]}, and is held until {self.ends_at[:16].replace('T', ' ')} UTC."

    @property
    def next_move(self) -> str:
        release = f"`remit runner release {self.runner}`"
        if self.kind is OutageKind.LOGIN:
            return f"Log in, or give it its key, and run {release}. `remit doctor --runner {self.runner}` tries it."
        return f"The first sweep after that goes on. {release} lifts the hold now."

    def refusal(self) -> Refusal:
        return Refusal(Code.RUNNER_UNAVAILABLE, self.message, self.next_move, runner=self.runner, ends_at=self.ends_at)


def evolve(held: RunnerHold | None, event: RunnerHeld | RunnerReleased) -> RunnerHold | None:
    if isinstance(event, RunnerReleased):
        return None
    in_a_row = held.in_a_row + (not held.stands(event.at)) if held else 1
    return RunnerHold(event.runner_id, event.runner, event.kind, event.ends_at, in_a_row)


def hold(held: RunnerHold | None, runner: Runner, outage: Outage, at: Instant) -> list[RunnerHeld]:
    """Hold a runner until its stated reset, or else for a pause that doubles with each hold in a row.

    Calls that were under way together meet the same outage, so they do not lengthen the pause.
    """
    stated = outage.resets_at if outage.resets_at and 0 < elapsed(at, outage.resets_at) <= LATEST_RESET_S else None
    if held and held.stands(at) and (stated is None or stated <= held.ends_at):
        return []
    pause_s = min(LONGEST_PAUSE_S, FIRST_PAUSE_S * 2 ** (held.in_a_row if held else 0))
    return [RunnerHeld(runner.runner_id, runner.name, outage.kind, stated or plus(at, pause_s), at=at)]


def after_answer(held: RunnerHold | None, at: Instant) -> list[RunnerReleased]:
    """Forget earlier holds once the runner works again. A call that began before a standing hold proves nothing."""
    return [] if held and held.stands(at) else release(held, at)


def release(held: RunnerHold | None, at: Instant) -> list[RunnerReleased]:
    return [RunnerReleased(held.runner_id, at=at)] if held else []
