"""Timing work against its floor, in turns, so that a busy machine slows both alike."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

PROGRAM = str(Path(sys.executable).with_name("remit"))
IMPORT_FLOOR = (sys.executable, "-c", "import eventsourcing.sqlite")
_PAIR_ROUNDS = (7, 31)
_CLOSE = 0.9
_RSS_UNITS_PER_MB = 1_000_000 if sys.platform == "darwin" else 1_000_000 / 1024


@dataclass(frozen=True)
class Figure:
    work: str
    against: str
    seconds: float
    floor_seconds: float
    target: float | None
    megabytes: float | None = None
    max_megabytes: float | None = None

    @property
    def ratio(self) -> float:
        return self.seconds / self.floor_seconds

    @property
    def holds(self) -> bool:
        fits = self.max_megabytes is None or (self.megabytes or 0) <= self.max_megabytes
        return fits and (self.target is None or self.ratio <= self.target)

    def __str__(self) -> str:
        verdict = "" if self.target is None else f"{'ok' if self.holds else 'MISSED'}, at most {self.target:g}×"
        if self.max_megabytes:
            verdict += f" in {self.max_megabytes:g} MB"
        memory = f"{self.megabytes:.0f} MB" if self.megabytes else ""
        times = f"{self.seconds * 1000:9.2f} ms / {self.floor_seconds * 1000:8.2f} ms"
        return f"{self.work:<27}{self.against:<20}{times}{self.ratio:7.2f}×{memory:>8}  {verdict}"


class Process:
    """A whole process, as a user waits for it. It keeps the peak of its memory."""

    def __init__(
        self, *command: str, cwd: Path, environment: Mapping[str, str], stdin: Callable[[], str] = str
    ) -> None:
        self._command, self._cwd, self._environment, self._stdin = command, cwd, environment, stdin
        self.megabytes = 0.0

    def __call__(self) -> None:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        with subprocess.Popen(self._command, cwd=self._cwd, env=self._environment, text=True, **streams) as process:
            with process.stdin as stdin:
                stdin.write(self._stdin())
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"{' '.join(self._command)} failed")
        self.megabytes = max(self.megabytes, usage.ru_maxrss / _RSS_UNITS_PER_MB)


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(rounds: int, works: Sequence[Callable[[], object]]) -> list[float]:
    """The median seconds of each."""
    taken: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for work, times in zip(works, taken, strict=True):
            times.append(seconds_of(work))
    return [median(times) for times in taken]


def until_clear(
    works: Sequence[Callable[[], float]], share_of_target: Callable[[list[float]], float], rounds: tuple[int, int]
) -> list[float]:
    """The median of the seconds that each gives: over a few rounds, or over many if that is close to the target."""
    taken: list[list[float]] = []
    for count in rounds:
        taken += ([work() for work in works] for _ in range(count - len(taken)))
        if share_of_target(medians := [median(times) for times in zip(*taken, strict=True)]) <= _CLOSE:
            break
    return medians


def compared(work: str, against: str, pair: Sequence[Callable[[], object]], target: float | None) -> Figure:
    """Time the first of a pair against the second."""
    timed = [partial(seconds_of, each) for each in pair]
    medians = until_clear(timed, lambda both: both[0] / both[1] / target if target else 0, _PAIR_ROUNDS)
    return Figure(work, against, *medians, target)
