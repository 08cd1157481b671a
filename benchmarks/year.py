"""A year of work as a log, made through the real use cases. Only the clock and the agents' output are made up.

`python -m benchmarks.year FOLDER EVENTS` leaves a home and its repositories in FOLDER.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from msgspec.structs import replace

from benchmarks.sessions import PROGRAMS
from remit.adapters.bootstrap import Remit
from remit.adapters.store import views
from remit.domain.callers import Caller
from remit.domain.delegation.grades import Outcome
from remit.domain.gates import Gate
from remit.domain.instants import DAY
from remit.domain.landing.decide import subject_of
from remit.domain.missions.letters import Phase
from remit.domain.presences.events import Intent
from remit.domain.reports.report import ReportClass
from remit.domain.stamps import Stamp, StampOrigin, Verb
from remit.projections.board import Board
from remit.scheduler.tick import tick
from remit.service import presences
from remit.service.brains.binding import bind
from remit.service.delegation.debriefs import DebriefRequest, debrief
from remit.service.delegation.packets import DelegateRequest, delegate
from remit.service.missions import commands, gate_runs
from remit.service.missions.gate_runs import examine_commit
from remit.service.owner.landing import land, queue
from remit.service.queries.log import head
from remit.service.reports.intake import ReportRequest, add

BRAINS = ("first", "second", "third")
AGENTS = 24
BEATS_PER_TASK = 480
"""An hour or so of edits and tool calls for each task that is delegated."""
BEATS_PER_AGENT = 200
TASKS_PER_SWEEP = 25
SECONDS_PER_EVENT = 365 * DAY / 1_000_000
SOURCE = Path(__file__).parent.parent


class Brain:
    """A repository of real code, with one run of its gate, which every mission in it then records as its own."""

    def __init__(self, app: Remit, root: Path) -> None:
        for folder in ("domain", "projections", "service"):
            shutil.copytree(SOURCE / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__"))
        (root / "Makefile").write_text("test:\n\t@echo 212 passed\n")
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
        for command in ("init -q -b main", "add -A", "commit -q -m Start"):
            subprocess.run(["git", *identity, *command.split()], cwd=root, check=True)
        self.root, self.binding = str(root), bind(app, Caller(str(root)))
        self.words = {
            file.relative_to(root).as_posix(): re.findall(r"[a-z]{3,}", text)
            for file in sorted(root.rglob("*.py"))
            if len(text := file.read_text()) > 1_000
        }
        self.examined = examine_commit(app, self.binding.brain, self.binding.checkout, None, declared=False)
        self.run = app.gates.run(self.root, self.examined.work.commit, Gate("make test"))


class Year:
    def __init__(self, folder: Path, events: int) -> None:
        self.now = time.time() - events * SECONDS_PER_EVENT * 1.1
        self._folder, self._events = folder, events
        self._app = Remit({"REMIT_HOME": str(folder / "home")})
        self._chance = random.Random(1)
        self._agents = list(range(AGENTS))

    def live(self) -> None:
        brains, tasks = [Brain(self._app, self._folder / name) for name in BRAINS], 0
        while (left := self._events - head(self._app).position) > 0:
            self._task(brains[tasks % len(brains)], tasks)
            self._session(brains[tasks % len(brains)], tasks)
            for _ in range(min(BEATS_PER_TASK, left) // AGENTS):
                self._beats(brains)
            if (tasks := tasks + 1) % TASKS_PER_SWEEP == 0:
                tick(self._app)
        self._app.close()

    def _beats(self, brains: list[Brain]) -> None:
        """One from each agent. They share a transaction, which is all that makes a million affordable."""
        self.now += AGENTS * SECONDS_PER_EVENT
        with self._app.log.transaction() as log:
            for seat, number in enumerate(self._agents):
                brain, name = brains[seat % len(brains)], f"claude-{number:08x}"
                paths = tuple(self._chance.sample(list(brain.words), self._chance.randint(1, 4)))
                place = (brain.binding.brain.brain_id, brain.binding.checkout, name)
                presences.record_beat(
                    self._app,
                    log,
                    *place,
                    lambda was, paths=paths: replace(was, intent=Intent.MUTATE, working_set=paths, ttl_s=900),
                )
                if self._chance.random() < 1 / BEATS_PER_AGENT:
                    self._agents[seat] += AGENTS
                    if self._chance.random() < 0.8:  # The others were killed, and just fall silent.
                        presences.record_leave(log, place[0], name)

    def _session(self, brain: Brain, number: int) -> None:
        """A hooked turn, with its prompt, its tokens and its lines. The edits are then discarded."""
        kind, model = self._chance.choice(PROGRAMS)
        session = kind(Path(brain.root), self._folder / "transcripts", f"s{number}", model, clock=lambda: self.now)
        before = {path: Path(brain.root, path).read_text() for path in self._chance.sample(list(brain.words), 2)}
        words = self._chance.choices(brain.words[next(iter(before))], k=30)
        lines = "".join(f"{word}_{number} = {index}\n" for index, word in enumerate(words[:8]))
        session.turn(" ".join(words), *((path, lines) for path in before))
        session.end()
        for path, text in before.items():
            Path(brain.root, path).write_text(text)

    def _task(self, brain: Brain, number: int) -> None:
        """A delegation and its debrief, a mission from its first letter to its last, and every other time a report."""
        app, chance, caller = self._app, self._chance, Caller(brain.root, f"orchestrator-{number // 20}")
        path, other = chance.sample(list(brain.words), 2)

        def words(count: int) -> str:
            start = chance.randrange(len(brain.words[path]) - count)
            return " ".join(brain.words[path][start : start + count])

        packet = delegate(app, caller, DelegateRequest(f"In {path}, {words(40)}."))
        mission_id = commands.open_mission(app, caller, words(8), delegation=packet.delegation_id).mission_id
        commands.post(app, caller, mission_id, Phase.EXECUTING, note=words(20))
        touched = (path, other) if chance.random() < 0.25 else (path,)
        debrief(app, caller, DebriefRequest(packet.delegation_id, Outcome.SUCCESS, None, (words(18),), touched=touched))
        if chance.random() < 0.15:
            commands.post(app, caller, mission_id, Phase.FAILED, note=words(20))
            commands.archive(app, caller, mission_id)
        else:
            with app.log.transaction() as log:
                run = replace(brain.run, started_at=log.now, finished_at=log.now)
                gate_runs.record_gate(log, mission_id, brain.examined, run, caller.agent)
                subject, stamp = subject_of(log.of(Board)[mission_id]), Stamp(StampOrigin.UI, log.head)
            land(app, *queue(app, [subject], stamp, Verb.STAMP))
        if number % 2:
            add(app, caller, ReportRequest(chance.choice(list(ReportClass)), f"{path}: {words(25)}"))


if __name__ == "__main__":
    year = Year(Path(sys.argv[1]), int(sys.argv[2]))
    os.environ["REMIT_HOME"] = str(Path(sys.argv[1], "home"))  # Hooks find their home there.
    with patch.object(views, "time", SimpleNamespace(time=lambda: year.now)):
        year.live()
