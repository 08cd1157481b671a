"""Whether missions leave lessons, and whether those help."""

from collections.abc import Iterable

from remit.domain.memory.holdout import Comparison, Share, compare
from remit.domain.values import Value
from remit.projections.board import Board, BoardGroup
from remit.projections.claims import Claims
from remit.projections.distillates import Distillates, MissionCount
from remit.service.ports.log import View


class MemoryMetrics(Value, frozen=True):
    closed_missions: int
    distillates: int
    distillate_share: float | None
    lessons_rode: int
    """Process claims that have been served to agents, each counted once in a brain."""
    first_try_gates: Comparison
    landings: Comparison


def memory_metrics(view: View, brain_ids: Iterable[str]) -> MemoryMetrics:
    brains, distillates = list(brain_ids), view.of(Distillates)
    closed = view.of(Board).count(brains, BoardGroup.LANDED, BoardGroup.FAILED, BoardGroup.ARCHIVED)
    distilled = sum(distillates.count(brains, MissionCount.ENDED, held_out) for held_out in (None, False, True))

    def compared(count: MissionCount, of: MissionCount) -> Comparison:
        arms = (Share(distillates.count(brains, count, o), distillates.count(brains, of, o)) for o in (False, True))
        return compare(*arms)

    return MemoryMetrics(
        closed_missions=closed,
        distillates=distilled,
        distillate_share=distilled / closed if closed else None,
        lessons_rode=sum(map(view.of(Claims).lessons_served, brains)),
        first_try_gates=compared(MissionCount.FIRST_TRY, MissionCount.GATED),
        landings=compared(MissionCount.LANDED, MissionCount.ENDED),
    )
