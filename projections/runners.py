"""The trusted runners, the limits that they run under, and the brains that are armed."""

from msgspec.structs import replace

from remit.domain.brains.events import BrainConfigured
from remit.domain.instants import Instant
from remit.domain.runners.events import (
    Arming,
    BrainArmed,
    BrainDisarmed,
    Limits,
    LimitsSet,
    Runner,
    RunnerRemoved,
    RunnerTrusted,
    armed_settings,
)
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import Table


class Armed(Value, frozen=True):
    arming: Arming
    at: Instant
    lapsed: bool = False
    """A setting has changed since. Changing it back does not arm the brain again."""


class Runners(Projection):
    folds = (RunnerTrusted, RunnerRemoved, LimitsSet, BrainArmed, BrainDisarmed, BrainConfigured)
    runners = Table(Runner, order=lambda runner: runner.name.casefold())
    armed = Table(Armed)
    settings = Table(Limits)

    def apply(self, event: object, position: int) -> None:
        match event:
            case RunnerTrusted():
                self.runners.put(event.runner.runner_id, event.runner)
            case RunnerRemoved():
                self.runners.delete(event.runner_id)
            case LimitsSet():
                self.settings.put("limits", event.limits)
            case BrainArmed():
                self.armed.put(event.brain_id, Armed(event.arming, event.at))
            case BrainDisarmed():
                self.armed.delete(event.brain_id)
            case BrainConfigured() if armed := self.armed.get(event.brain_id):
                if armed.arming.settings != armed_settings(event.settings):
                    self.armed.put(event.brain_id, replace(armed, lapsed=True))

    def all(self) -> list[Runner]:
        return self.runners.range()

    def named(self, name: str) -> Runner | None:
        """By its name in any case, or by its id."""
        wanted = name.strip().casefold()
        return next((runner for runner in self.all() if wanted in (runner.name.casefold(), runner.runner_id)), None)

    def limits(self) -> Limits:
        return self.settings.get("limits") or Limits()
