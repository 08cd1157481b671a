"""What the demo does and says. Every result in it is read from a command's real answer."""

import json
import shlex
import sys
from pathlib import Path
from typing import Protocol, TypeVar

from remit.adapters import plan_phrases
from remit.adapters.demo import builder, project
from remit.adapters.demo.stage import Stage, stopped
from remit.domain.delegation.grades import Verdict
from remit.domain.delegation.packet import Packet
from remit.domain.limits import tokens
from remit.domain.missions.derived_state import MissionState
from remit.domain.missions.letters import Phase, RedFirst
from remit.domain.usage.sums import small_dollars
from remit.domain.values import Value
from remit.domain.wording import counted, percent
from remit.scheduler.outcome import Tick
from remit.service.delegation.debriefs import Debrief
from remit.service.log import Verified
from remit.service.plans.proposals import Proposed
from remit.service.queries.activity import Activity
from remit.service.queries.cost import CostReport
from remit.service.queries.mission import MissionView
from remit.service.queries.plans import PlanSummary
from remit.service.reports.intake import Filed

T = TypeVar("T")

RECORDING = Path(__file__).with_name("ratified.jsonl")
"""A log that ends with the ratifying of this repository's blocks. The demo can restore that, and cannot do it."""
GATE = f"{shlex.quote(sys.executable)} -m unittest"
TASK = "Beside the HSV and HLS conversions, add one from RGB to a CSS color"
FAULT = "February 2000 has only 28 days, but 2000 was a leap year"
_ANCHORS_SHOWN = 2


class Narrator(Protocol):
    def chapter(self, title: str) -> None: ...

    def remark(self, text: str) -> None: ...

    def command(self, words: str) -> None: ...

    def result(self, label: str, text: str) -> None: ...

    def diff(self, lines: list[str]) -> None: ...


class Demonstrated(Value, frozen=True):
    ok: bool
    delegation_id: str
    verdict: Verdict
    report_id: str
    mission_id: str
    phase: Phase
    red_first: RedFirst | None
    events: int
    plan_id: str
    home: str | None = None
    """None unless it is kept, as is the repository."""
    repository: str | None = None


class _Author(Value, frozen=True):
    agent: str | None
    prompt: str | None


class _Why(Value, frozen=True):
    """As much of the answer of `remit why` as the demo shows."""

    lines: list[_Author]


class Story:
    def __init__(self, stage: Stage, narrator: Narrator) -> None:
        self._stage = stage
        self._say = narrator

    def tell(self) -> Demonstrated:
        self._set_up()
        graded = self._delegate()
        report_id, mission_id = self._report()
        mission = self._fix(mission_id)
        plan_id = self._plan()
        self._look_back(mission)
        verified = self._verify()
        proof = mission.candidate.red_first if mission.candidate else None
        return Demonstrated(
            ok=verified.ok,
            delegation_id=graded.delegation_id,
            verdict=graded.verdict,
            report_id=report_id,
            mission_id=mission_id,
            phase=mission.phase,
            red_first=proof,
            events=verified.events,
            plan_id=plan_id,
        )

    def _set_up(self) -> None:
        stage, files = self._stage, project.files()
        modules = counted(sum(f"{project.NAME}/{name}.py" in files for name in project.MODULES), "module")
        self._say.remark(f"This is a scratch copy of {modules} of Python's standard library, with one bug put in.")
        self._say.remark("Every command is real. Only the agents are scripted.")
        stage.start_repository(files)
        stage.remit("log", "import", str(RECORDING))
        stage.remit("brain", "link", project.NAME)
        stage.remit("brain", "set", "--gate", GATE)
        self._add_runner("fixer")
        self._add_runner("builder")

    def _add_runner(self, name: str) -> None:
        command = json.dumps([sys.executable, "-P", "-m", f"remit.adapters.demo.{name}"], ensure_ascii=False)
        spec = f'name = "{name}"\ndescription = "A scripted agent"\ncommand = {command}\noutput = "json"\n'
        (file := self._stage.folder / f"{name}.toml").write_text(spec, encoding="utf-8")
        self._stage.remit("runner", "add", str(file))

    def _delegate(self) -> Debrief:
        stage, say = self._stage, self._say
        say.chapter("A task becomes a packet, which tells an agent where to start")
        packet = self._show(Packet, "delegate", TASK)
        for anchor in packet.anchors[:_ANCHORS_SHOWN]:
            say.result(percent(anchor.probability), anchor.path)
        say.result("packet", f"{packet.delegation_id}, {counted(tokens(packet.prompt_markdown), 'token')}")

        say.chapter("The agent works, and its real diff is graded against the packet")
        stage.append(f"{project.NAME}/colorsys.py", project.HEX_FUNCTION)
        stage.append("tests/test_colorsys.py", project.HEX_TEST)
        graded = self._show(Debrief, "debrief", "--outcome", "success", "--verify", GATE)
        for path in graded.paths:
            say.result(path.path_class, path.path)
        checked = all(check.exit_status == 0 for check in graded.seen.checks)
        say.result("verdict", f"{graded.verdict}, and the tests {'pass' if checked else 'fail'}")
        stage.commit("Write colors in hex")
        return graded

    def _report(self) -> tuple[str, str]:
        say = self._say
        say.chapter("Another agent meets the bug, and only reports it")
        filed = self._show(Filed, "report", "add", "--agent", "scout", "--class", "bug", "--what", FAULT)
        say.result("report", f"{filed.report_id}, {filed.fate}")

        say.chapter("The sweep, which cron would run, composes a charter")
        say.remark("That takes a block which the owner has ratified. Here a recorded log supplies one.")
        swept = self._show(Tick, "sweep")
        if not swept.charters or not (mission_id := swept.charters[0].mission_id):
            raise stopped("The sweep composed no charter.", ", ".join(each.code for each in swept.refusals))
        say.result("charter", mission_id)
        return filed.report_id, mission_id

    def _fix(self, mission_id: str) -> MissionView:
        stage, say = self._stage, self._say
        say.chapter("A runner fixes it in a worktree of its own, and Remit proves the fix")
        say.remark("Once the owner has armed a brain, the sweep does this by itself.")
        spawn = ("mission", "spawn", mission_id, "--runner", "fixer", "--wait")
        say.command(f"remit {shlex.join(spawn)}")
        stage.remit(*spawn)
        mission = stage.ask(MissionView, "mission", "show", mission_id)
        candidate = mission.candidate
        if candidate is None or candidate.red_first is not RedFirst.PROVEN:
            raise stopped("The runner made no proven candidate.", mission.letters[-1].note or "")
        changed = stage.git("diff", "--unified=0", f"{candidate.base}..{candidate.commit}").splitlines()
        say.diff([line for line in changed if line.startswith(("+", "-")) and line[1:].strip() and line[:3] != "---"])
        say.result("red first", f"{candidate.red_first}: green before, red with the new test alone, green with the fix")
        say.result("candidate", f"{candidate.commit[:12]}, which waits for the owner")
        return mission

    def _plan(self) -> str:
        stage, say = self._stage, self._say
        say.chapter("A plan runs unattended, each task on top of those before it")
        (stage.folder / "plan.toml").write_text(builder.PLAN, encoding="utf-8")
        plan_id = self._show(Proposed, "plan", "add", "../plan.toml").plan_id
        plan = self._show(PlanSummary, "plan", "start", plan_id, "--runner", "builder", "--wait")
        for task in plan.missions:
            if task.state is not MissionState.WAITING:
                raise stopped(f"The task {task.key} made no candidate.", plan_phrases.hindrance(task))
            after = f", after {' and '.join(task.after)}" if task.after else ""
            say.result(task.key, f"{task.state}: {task.title}{after}")
        for turn in plan.turns:
            say.result("turn", plan_phrases.turn(turn))
        return plan_id

    def _look_back(self, mission: MissionView) -> None:
        say, path = self._say, f"{project.NAME}/calendar.py"
        say.chapter("The record says who wrote a line, who did what, and what it cost")
        branch = str(mission.branch)
        number = self._stage.git("grep", "-hnF", project.SOUND.strip(), branch, "--", path).partition(":")[0]
        for line in self._show(_Why, "why", f"{path}:{number}", "--commit", branch).lines:
            say.result(line.agent or "nobody seen", line.prompt or "")
        for piece in self._show(Activity, "activity").work:
            say.result(piece.agent or piece.kind, f"{counted(piece.file_count, 'file')}: {piece.prompt}")
        for row in self._show(CostReport, "cost").rows:
            say.result(row.key or "unnamed", small_dollars(row.cost_usd))
        say.remark("A script calls no model, so it costs nothing. A real agent's tokens and dollars show here.")

    def _verify(self) -> Verified:
        self._say.chapter("All of it is in one hash chain")
        verified = self._show(Verified, "log", "verify")
        self._say.result("verified", f"{counted(verified.events, 'event')}, ending in {verified.head.hash[:12]}")
        return verified

    def _show(self, answer: type[T], *args: str) -> T:
        self._say.command(f"remit {shlex.join(args)}".replace(sys.executable, Path(sys.executable).name))
        return self._stage.ask(answer, *args)
