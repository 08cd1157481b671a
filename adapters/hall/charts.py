"""Calibration as places on a chart. Each coordinate runs from 0 to 100, and the template draws it."""

from collections.abc import Sequence
from datetime import date
from math import sqrt

from remit.domain.delegation.calibration import AnchorBin, DayEnd
from remit.domain.values import Value

METRICS = ("scope_precision", "anchor_precision", "miss_rate", "dependents_honesty")
_RADII = (3.0, 9.0)


class Series(Value, frozen=True):
    metric: str
    places: list[tuple[float, float]]


class History(Value, frozen=True):
    series: list[Series]
    first_day: str
    last_day: str
    floor: float
    """The lowest value on the axis. Only `dependents_honesty` can be negative."""


class Dot(Value, frozen=True):
    x: float
    y: float
    radius: float
    bin: AnchorBin


def over_time(points: Sequence[DayEnd]) -> History | None:
    """Place each metric on the days when it is known. None until the brain is calibrated."""
    if not (known := [point for point in points if point.calibration.calibrated]):
        return None
    days = [date.fromisoformat(point.day).toordinal() for point in known]
    across = [100 * (day - days[0]) / (days[-1] - days[0]) if len(days) > 1 else 50 for day in days]
    floor = -1.0 if any((point.calibration.dependents_honesty or 0) < 0 for point in known) else 0.0
    series = []
    for metric in METRICS:
        values = zip(across, (getattr(point.calibration, metric) for point in known), strict=True)
        places = [(round(x, 2), round(100 * (1 - v) / (1 - floor), 2)) for x, v in values if v is not None]
        series.append(Series(metric, places))
    return History(series, known[0].day, known[-1].day, floor)


def reliability(bins: Sequence[AnchorBin]) -> list[Dot]:
    """Place a dot for each bin, which grows with the anchors behind it."""
    (least, greatest), most = _RADII, max((each.offered for each in bins), default=1)
    return [
        Dot(
            x=round(100 * each.stated, 2),
            y=round(100 * (1 - each.observed), 2),
            radius=round(least + (greatest - least) * sqrt(each.offered / most), 1),
            bin=each,
        )
        for each in bins
    ]
