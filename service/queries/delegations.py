"""Views of delegations. None of them appends anything, or needs the repository."""

from collections.abc import Iterable

from msgspec.structs import asdict

from remit.domain.brains.sight import Sight
from remit.domain.brains.state import Brain
from remit.domain.callers import Caller
from remit.domain.delegation.calibration import AnchorBin, Calibration, DayEnd, Sums
from remit.domain.delegation.state import DelegationStatus
from remit.domain.instants import Instant
from remit.domain.values import Value
from remit.projections.brains import Brains
from remit.projections.calibration import Calibrations
from remit.projections.delegations import DelegationRow, Delegations
from remit.service.app import App
from remit.service.brains.binding import sight_by_id
from remit.service.ports.log import At, View


class Listed(DelegationRow, frozen=True, kw_only=True):
    """A delegation in a listing, with its status at the listing's moment and its brain's name."""

    status: DelegationStatus
    brain: str

    @classmethod
    def of(cls, row: DelegationRow, brain: str, now: Instant) -> "Listed":
        return cls(**asdict(row), status=row.status_at(now), brain=brain)


class DelegationList(Value, frozen=True):
    delegations: tuple[Listed, ...]
    """Oldest first."""
    now: Instant
    excluded_count: int


class BrainCalibration(Value, frozen=True):
    name: str
    calibration: Calibration
    days: list[DayEnd]
    bins: list[AnchorBin]


def list_delegations(app: App, caller: Caller, at: At = None) -> DelegationList:
    with app.log.read(at) as view:
        seen = sight_by_id(app, view, caller)
        brains, excluded = brains_in_view(app, view, caller, seen)
        shown = (row for row in reversed(latest_delegations(view, brains)) if seen.shows(row.delegation_id))
        return DelegationList(tuple(shown), view.now, excluded)


def latest_delegations(view: View, brains: Iterable[Brain], limit: int | None = None) -> list[Listed]:
    """The delegations of these brains, the newest first."""
    latest = view.of(Delegations).latest
    rows = (Listed.of(row, brain.name, view.now) for brain in brains for row in latest(brain.brain_id, limit))
    return sorted(rows, key=lambda row: -row.position)[:limit]


def calibration_by_brain(view: View, brains: Iterable[Brain]) -> list[BrainCalibration]:
    """The calibration and its history, for each of these brains that has a graded delegation."""
    found = view.of(Calibrations)
    return [
        BrainCalibration(brain.name, total, found.over_time(brain.brain_id), found.reliability(brain.brain_id))
        for brain in brains
        if (total := found.of(brain.brain_id)).rows
    ]


def calibration(app: App, caller: Caller, at: At = None) -> Calibration:
    with app.log.read(at) as view:
        sums = Sums()
        for brain in brains_in_view(app, view, caller, sight_by_id(app, view, caller))[0]:
            sums = sums.plus(view.of(Calibrations).sums(brain.brain_id))
        return sums.calibration()


def brains_in_view(app: App, view: View, caller: Caller, sight: Sight) -> tuple[list[Brain], int]:
    """The caller's brain; from outside any repository, all that it may see, and how many it may not."""
    brains = view.of(Brains).all()
    if app.places.locate(caller.cwd):
        return [brain for brain in brains if brain.brain_id == sight.own], 0
    visible = [brain for brain in brains if sight.sees(brain.brain_id)]
    return visible, sum(not (brain.rejoined or brain in visible) for brain in brains)
