"""The trusted runners, the limits that they run under, and the brains that are armed."""

from remit.domain.blocks.events import BlockInherited, BlockRatified
from remit.domain.brains.events import BrainConfigured
from remit.domain.instants import Instant
from remit.domain.runners import arming, events, trust
from remit.domain.runners.events import ArmingEvent, Limits, LimitsSet, Runner, RunnerRemoved, RunnerTrusted
from remit.domain.runners.holds import RunnerHold
from remit.domain.runners.holds import evolve as evolve_hold
from remit.projections.projection import Projection
from remit.projections.rows import Table


class Runners(Projection):
    version = 3
    folds = (
        *(RunnerTrusted, RunnerRemoved, LimitsSet, events.RunnerHeld, events.RunnerReleased),
        *(events.BrainArmed, events.BrainDisarmed, events.ArmingLapsed, BrainConfigured, BlockRatified, BlockInherited),
    )
    runners = Table(Runner, order=lambda runner: runner.name.casefold())
    armed = Table(arming.Armed)
    block_gates = Table(str)
    settings = Table(Limits)
    holds = Table(RunnerHold)
    """Each runner's last hold, until it works again."""

    def apply(self, event: object, position: int) -> None:
        match event:
            case RunnerTrusted() | RunnerRemoved():
                self.runners.put_or_delete(event.stream, trust.evolve(self.runners.get(event.stream), event))
            case events.RunnerHeld() | events.RunnerReleased():
                self.holds.put_or_delete(event.runner_id, evolve_hold(self.holds.get(event.runner_id), event))
            case LimitsSet():
                self.settings.put("limits", event.limits)
            case ArmingEvent() | BrainConfigured():
                self.armed.put_or_delete(event.brain_id, arming.evolve(self.armed.get(event.brain_id), event))
            case BlockRatified() | BlockInherited():
                armed, before = self.armed.get(event.brain_id), self.block_gates.get(event.block_id)
                self.armed.put_or_delete(event.brain_id, arming.evolve(armed, event, block_gate=before))
                self.block_gates.put_or_delete(event.block_id, event.shape.gate)

    def all(self) -> list[Runner]:
        return self.runners.range()

    def named(self, name: str) -> Runner | None:
        """Find a runner by its name in any case, or by its id."""
        wanted = name.strip().casefold()
        return next((runner for runner in self.all() if wanted in (runner.name.casefold(), runner.runner_id)), None)

    def held(self, now: Instant) -> dict[str, RunnerHold]:
        """The holds that stand, by the runner's id."""
        standing = (hold for hold in self.holds.range() if hold.stands(now))
        return {hold.runner_id: hold for hold in standing if self.runners.get(hold.runner_id)}

    def gating_brains(self) -> list[str]:
        """Name the brains that were armed to gate by themselves. `arming_status` says whether that still holds."""
        return [each.arming.brain_id for each in self.armed.range() if each.gates_ready and not each.lapsed]

    def limits(self) -> Limits:
        return self.settings.get("limits") or Limits()
