"""The peak memory of a command, with every process that it starts."""

import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SAMPLE_SECONDS = 0.05


@dataclass(frozen=True)
class Peak:
    """Resident megabytes. A page that processes share counts once for each of them, so the sum errs high."""

    work: str
    together: float
    largest: float
    seconds: float
    limit: float

    @property
    def holds(self) -> bool:
        return self.together <= self.limit

    def __str__(self) -> str:
        memory = f"{self.together:.0f} MB in all, {self.largest:.0f} MB in the largest process, {self.seconds:.0f} s"
        return f"{self.work:<27}{memory}  {'ok' if self.holds else 'MISSED'}, at most {self.limit:g} MB"


def peak_of(work: str, command: Sequence[str], cwd: Path, environment: Mapping[str, str], limit: float) -> Peak:
    """Run a command and sample its memory, since the system keeps no peak for a tree of processes."""
    together = largest = 0
    started = time.perf_counter()
    with psutil.Popen(command, cwd=cwd, env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                sizes = [process.memory_info().rss, *(_own(child, process) for child in process.children(True))]
                together, largest = max(together, sum(sizes)), max(largest, *sizes)
            time.sleep(SAMPLE_SECONDS)
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed")
    return Peak(work, together / 1e6, largest / 1e6, time.perf_counter() - started, limit)


def _own(child: psutil.Process, parent: psutil.Process) -> int:
    """A child's memory. Until it has started its own program it has only its parent's."""
    with suppress(psutil.NoSuchProcess):
        return 0 if child.cmdline() == parent.cmdline() else child.memory_info().rss
    return 0
