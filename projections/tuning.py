"""The parameters that each brain has adopted in place of the shipped ones."""

from remit.domain.ranking.events import Tuned, TuningReset, evolve
from remit.domain.ranking.survey import Parameters
from remit.projections.projection import Projection
from remit.projections.rows import Table


class Tunings(Projection):
    folds = (Tuned, TuningReset)
    adopted = Table(Parameters)

    def apply(self, event: Tuned | TuningReset, position: int) -> None:
        self.adopted.put_or_delete(event.brain_id, evolve(self.adopted.get(event.brain_id), event))
