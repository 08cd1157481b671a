"""One row of the table: how it is timed, and how it is printed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from statistics import median

from benchmarks.figures import seconds_of, until_clear

READ, DOCTOR = 2.5, 5.0
"""The most import floors that a command which only reads may take, and `doctor`."""
MAX_GROWTH = 1.3
"""How much longer the daily work may take on a year's home than on a small one."""
ROUNDS = (3, 11)
_FLOORS_POOLED = 9
_NAME, _CELL = 40, 8

HEADING = (
    f"{'In import floors':<{_NAME}}{'small repository':>{2 * _CELL + 2}}{'large repository':>{2 * _CELL + 2}}\n"
    f"{'home':>{_NAME}}{2 * ('small'.rjust(_CELL + 2) + 'year'.rjust(_CELL))}"
)

Work = Callable[[], float]
"""It does its job, checks that it did, and gives the seconds that its caller waited."""


@dataclass(frozen=True)
class Limits:
    floors: float | None = None
    growth: float | None = None


NO_LIMITS = Limits()


@dataclass
class Row:
    name: str
    limits: Limits = NO_LIMITS
    pairs: list[tuple[float, ...]] = field(default_factory=list)
    """For each repository, the floors on the small home and, unless that takes seconds, on the year's."""
    untimed: str = ""
    """Why it has no figures."""

    @property
    def holds(self) -> bool:
        return all(_share(pair, self.limits) <= 1 for pair in self.pairs)

    def __str__(self) -> str:
        pairs = ("".join(f"{each:{_CELL}.2f}" for each in pair) for pair in self.pairs)
        cells = "".join(f"  {pair:<{2 * _CELL}}" for pair in pairs)
        targets = [f"at most {self.limits.floors:g}"] if self.limits.floors else []
        targets += [f"year within {self.limits.growth:g}×"] if self.limits.growth else []
        verdict = ", ".join(["ok" if self.holds else "MISSED", *targets]) if targets else ""
        return f"{self.name:<{_NAME}}{cells}  {self.untimed or verdict}".rstrip()


class Table:
    def __init__(self, floor: Callable[[], object]) -> None:
        self.rows: dict[str, Row] = {}
        self.floor = floor
        self._floors: list[float] = []

    def once(self, name: str, works: Sequence[Work]) -> None:
        """Time what cannot be done twice, against the floors that were taken last."""
        self._take_floor()
        self.add(name, [work() / median(self._floors[-_FLOORS_POOLED:]) for work in works])

    def repeated(self, name: str, works: Sequence[Work], limits: Limits) -> None:
        """Time it in turns with the floor. The first round fills the caches, and is not counted."""
        for work in works:
            work()

        def in_floors(medians: list[float]) -> list[float]:
            return [each / medians[0] for each in medians[1:]]

        medians = until_clear([self._take_floor, *works], lambda each: _share(in_floors(each), limits), ROUNDS)
        self.add(name, in_floors(medians), limits)

    def add(self, name: str, pair: Sequence[float], limits: Limits = NO_LIMITS) -> None:
        self.rows.setdefault(name, Row(name, limits)).pairs.append(tuple(pair))

    def leave_out(self, name: str, reason: str) -> None:
        self.rows[name] = Row(name, untimed=reason)

    def _take_floor(self) -> float:
        self._floors.append(seconds := seconds_of(self.floor))
        return seconds


def _share(pair: Sequence[float], limits: Limits) -> float:
    """How much it takes of the tighter of its targets."""
    of_floors = max(pair) / limits.floors if limits.floors else 0
    return max(of_floors, pair[-1] / pair[0] / limits.growth if limits.growth else 0)
