"""When a runner is held, for how long, and when its hold is forgotten."""

from remit.domain.instants import DAY, HOUR, MINUTE, Instant, elapsed, plus
from remit.domain.runners.events import Runner, RunnerHeld, RunnerReleased
from remit.domain.runners.holds import RunnerHold, release
from remit.domain.runners.outages import Outage, reset_of

FIRST_PAUSE_S = 2 * MINUTE
LONGEST_PAUSE_S = HOUR
LATEST_RESET_S = 32 * DAY
"""No limit is longer than a month's, so a later reset was misread."""


def hold(held: RunnerHold | None, runner: Runner, outage: Outage, at: Instant) -> list[RunnerHeld]:
    """Hold a runner until its stated reset, or else for a pause that doubles with each hold in a row.

    Calls that were under way together meet the same outage, so they do not lengthen the pause.
    """
    reset = reset_of(outage, at)
    stated = reset if reset and 0 < elapsed(at, reset) <= LATEST_RESET_S else None
    if held and held.stands(at) and (stated is None or stated <= held.ends_at):
        return []
    pause_s = min(LONGEST_PAUSE_S, FIRST_PAUSE_S * 2 ** (held.in_a_row if held else 0))
    return [RunnerHeld(runner.runner_id, runner.name, outage.kind, stated or plus(at, pause_s), at=at)]


def after_answer(held: RunnerHold | None, at: Instant) -> list[RunnerReleased]:
    """Forget earlier holds once the runner works again. A call that began before a standing hold proves nothing."""
    return [] if held and held.stands(at) else release(held, at)
