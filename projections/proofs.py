"""What each gate has made of each tree, and the environments that owners have recorded."""

from remit.domain.gates import GateResult, GateRun
from remit.domain.landing.events import LandingGated
from remit.domain.missions.events import GateRan
from remit.domain.proofs.decide import Known, evolve
from remit.domain.proofs.events import EnvironmentRecorded, GateTried
from remit.projections.projection import Projection
from remit.projections.rows import Table, key


class Proofs(Projection):
    folds = (GateRan, LandingGated, GateTried, EnvironmentRecorded)
    trees = Table(Known)
    gates = Table(GateRun)
    """Each gate's last run that was green or unrunnable. A red one may be the tree's fault."""
    environments = Table(EnvironmentRecorded)

    def apply(self, event: GateRan | LandingGated | GateTried | EnvironmentRecorded, position: int) -> None:
        if isinstance(event, EnvironmentRecorded):
            self.environments.put(key(event.brain_id, event.host), event)
            return
        run = event.run
        if run.conditions is None or run.result is GateResult.INTERRUPTED:
            return
        known = evolve(self.known(event.brain_id, run.conditions, run.tree), run, event.at)
        self.trees.put(key(event.brain_id, run.conditions, run.tree), known)
        if run.result is not GateResult.RED:
            self.gates.put(key(event.brain_id, run.conditions), known.run)

    def known(self, brain_id: str, conditions: str, tree: str) -> Known | None:
        return self.trees.get(key(brain_id, conditions, tree))

    def last_word_on(self, brain_id: str, conditions: str) -> GateRun | None:
        return self.gates.get(key(brain_id, conditions))

    def recorded(self, brain_id: str, host: str) -> dict[str, str] | None:
        event = self.environments.get(key(brain_id, host))
        return event.variables if event else None
