"""What keeps a waiting candidate from landing, as far as that is known before the owner presses anything."""

from collections.abc import Iterable, Sequence
from enum import StrEnum

from remit.domain.landing.review import Merge
from remit.domain.landing.stacks import Footing, Predecessor, hindrance
from remit.domain.missions.state import Mission
from remit.domain.missions.warnings import CandidateWarning, WarningKind
from remit.domain.refusals import Refusal


class Blocker(StrEnum):
    SYNTHETIC = "synthetic"
    COMMIT_GONE = "commit_gone"
    UNREADABLE = "unreadable"
    STACKED_ON_DROPPED = "stacked_on_dropped"
    """It carries commits of a mission that has failed, or has gone on without them."""
    CONFLICT = "conflict"
    STALE_PROOF = "stale_proof"
    """A block has changed since its gate ran, or the evidence of that run is incomplete."""
    STACKED = "stacked"
    """It carries commits of a mission that has yet to land."""
    NO_TARGET = "no_target"
    NEEDS_PULL = "needs_pull"


def dropped(carried: Iterable[Predecessor]) -> list[Predecessor]:
    """List the carried work that will never land as it is."""
    return [each for each in carried if each.footing in (Footing.REPLACED, Footing.FAILED)]


def blocker_of(
    mission: Mission,
    warnings: Iterable[CandidateWarning],
    obstacle: Refusal | None,
    merge: Merge | None,
    carried: Sequence[Predecessor],
    *,
    unreadable: bool,
) -> Blocker | None:
    """Name the one to deal with first. A conflict outranks a stale proof, since its resolution is gated anyway."""
    found = {
        Blocker.SYNTHETIC: mission.synthetic,
        Blocker.COMMIT_GONE: any(each.kind is WarningKind.COMMIT_GONE for each in warnings),
        Blocker.UNREADABLE: unreadable,
        Blocker.STACKED_ON_DROPPED: dropped(carried),
        Blocker.CONFLICT: merge and merge.conflicts and not merge.needs_pull,
        Blocker.STALE_PROOF: obstacle,
        Blocker.STACKED: hindrance(carried),
        Blocker.NO_TARGET: merge is None,
        Blocker.NEEDS_PULL: merge and merge.needs_pull,
    }
    return next((blocker for blocker, holds in found.items() if holds), None)
