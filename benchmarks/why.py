"""How right `remit why` is, on generated histories and on real ones that are replayed.

python -m benchmarks.why [--seeds 400-419] [--replay REPOSITORY ...]
"""

import argparse
import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path
from unittest.mock import patch

from benchmarks.why_generated import Story
from benchmarks.why_history import Worktree
from remit.adapters.bootstrap import Remit
from remit.domain.callers import Caller
from remit.service.queries.why import why

RIGHT, ATTRIBUTED = 0.99, 0.95
EPISODES = 25


@dataclass(frozen=True)
class Tally:
    lines: int = 0
    by_agents: int = 0
    attributed: int = 0
    right: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    @property
    def precision(self) -> float:
        return self.right / self.attributed

    @property
    def recall(self) -> float:
        return self.right / self.by_agents

    @property
    def holds(self) -> bool:
        return self.precision >= RIGHT and self.recall >= ATTRIBUTED

    def __str__(self) -> str:
        return (
            f"{self.lines:7,} lines, {self.by_agents:6,} by agents: {self.precision:.2%} of the attributed are right, "
            f"{self.recall:.2%} of the agents' are found  {'ok' if self.holds else 'MISSED'}"
        )


def judged(tree: Worktree) -> Tally:
    """Ask about every file, and compare with who really wrote each line."""
    pairs: list[tuple[str | None, str | None]] = []
    with closing(Remit()) as app:
        for path, lines in tree.files.items():
            runs = why(app, Caller(str(tree.root)), path).lines
            said = (run.reasons.agent for run in runs for _ in range(run.start, run.end + 1))
            pairs += zip((line.author for line in lines), said, strict=True)
    by_agents, attributed = (sum(pair[side] is not None for pair in pairs) for side in (0, 1))
    return Tally(len(pairs), by_agents, attributed, sum(true == said is not None for true, said in pairs))


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder, with a home of its own and no git settings."""
    with tempfile.TemporaryDirectory() as name:
        own = {"PATH": os.environ["PATH"], "HOME": name, "REMIT_HOME": f"{name}/home", "GIT_CONFIG_NOSYSTEM": "1"}
        with patch.dict(os.environ, own, clear=True):
            yield Path(name).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", default="400-419", help="The rules were worked out on seeds below 400.")
    parser.add_argument("--replay", nargs="*", default=[], type=Path, help="Replay these repositories instead.")
    parser.add_argument("--commits", default=150, type=int, help="How many of the last to replay.")
    asked, total = parser.parse_args(), Tally()
    first, last = map(int, asked.seeds.split("-"))
    for each in asked.replay or range(first, last + 1):
        with scratch() as folder:
            if asked.replay:
                from benchmarks.why_replayed import replayed

                tally = judged(replayed(each.resolve(), folder / "shop", asked.commits))
            else:
                tally = judged(Story(folder / "shop", each).tell(EPISODES))
        print(f"{str(each)[-24:]:>24} {tally}", flush=True)
        total += tally
    print(f"{'all':>24} {total}")
    raise SystemExit(not total.holds)


if __name__ == "__main__":
    main()
