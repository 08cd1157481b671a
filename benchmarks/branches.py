"""An idle sweep and the tray with 200 open branches, each in a worktree of its own, against the same with five."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.figures import PROGRAM, Figure, Process, compared
from benchmarks.hall import signed_in
from remit.adapters.bootstrap import Remit
from remit.adapters.hall.state import Hall
from remit.domain.callers import Caller
from remit.domain.missions.events import Opener
from remit.domain.missions.letters import Draft, Phase
from remit.service.brains.binding import bind
from remit.service.missions.lifecycle import start_mission

FEW, MANY = 5, 200
FILES = 100
TARGET = 2


class Project:
    """Of each five branches, three have a commit, one has a commit and further edits, and one was squashed."""

    def __init__(self, folder: Path, branches: int) -> None:
        self.root = folder / "shop"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "REMIT_HOME": str(folder / "home")}
        self.root.mkdir(parents=True)
        for number in range(FILES):
            (self.root / f"module_{number}.txt").write_text(f"{number}\n")
        self._git(self.root, "init", "-q", "-b", "main")
        self._commit(self.root)
        with closing(Remit(self.environment)) as app:
            brain_id = bind(app, Caller(str(self.root))).brain.brain_id
            for number in range(branches):
                opening = Draft(Phase.EXECUTING, "agent", title=f"Work {number}", branch=f"work-{number}")
                head = app.repositories.commit(str(self.root))
                with app.log.transaction() as log:
                    start_mission(app, log, brain_id, Opener.HOOK, opening, head=head)
                self._work(folder / f"work-{number}", number)
        self.remit("sweep")()

    def remit(self, *arguments: str) -> Process:
        return Process(PROGRAM, *arguments, cwd=self.root, environment=self.environment)

    def sweep_after_a_commit(self) -> None:
        self._commit(self.root, os.urandom(4).hex())
        self.remit("sweep")()

    def page(self, stack: ExitStack) -> Callable[[], object]:
        client = signed_in(stack, Hall(stack.enter_context(closing(Remit(self.environment))), 7364))
        return lambda: client.get("/").raise_for_status()

    def _work(self, worktree: Path, number: int) -> None:
        self._git(self.root, "worktree", "add", "-q", "-b", worktree.name, str(worktree))
        self._commit(worktree, worktree.name)
        if number % 5 == 3:
            (worktree / "module_0.txt").write_text("edited\n")
        elif number % 5 == 4:
            self._git(self.root, "merge", "-q", "--squash", worktree.name)
            self._commit(self.root)

    def _commit(self, worktree: Path, new_file: str | None = None) -> None:
        if new_file:
            (worktree / new_file).write_text("new\n")
        self._git(worktree, "add", "-A")
        self._git(worktree, "commit", "-qm", "Work")

    def _git(self, cwd: Path, *words: str) -> None:
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
        subprocess.run(["git", *identity, *words], cwd=cwd, env=self.environment, check=True, capture_output=True)


def figures(folder: Path) -> Iterator[Figure]:
    projects = [Project(folder / f"branches-{count}-{os.getpid()}", count) for count in (MANY, FEW)]
    with ExitStack() as stack:
        works = {
            "idle sweep": ([each.remit("sweep") for each in projects], TARGET),
            "tray": ([each.remit("tray") for each in projects], TARGET),
            "Hall's tray": ([each.page(stack) for each in projects], TARGET),
            "target moved": ([each.sweep_after_a_commit for each in projects], None),
            "board": ([each.remit("board") for each in projects], None),
        }
        for name, (pair, target) in works.items():
            yield compared(name, f"{FEW} branches", pair, target)
