"""An ended mission's own facts, and what they add up to."""

from collections.abc import Iterator

from remit.domain.delegation.changes import Change, ChangeStatus
from remit.domain.delegation.grades import GradedPath
from remit.domain.delegation.grading import classify
from remit.domain.delegation.state import Delegation
from remit.domain.gates import GateResult, GateRun
from remit.domain.instants import elapsed
from remit.domain.limits import tokens
from remit.domain.memory.events import Distillate, Lesson, MissionOutcome, SpecQuality
from remit.domain.missions.events import GateRan, LetterPosted, MissionEvent, MissionOpened
from remit.domain.missions.letters import Decision, Letter, Phase, Reason
from remit.domain.missions.state import Mission
from remit.domain.values import Value

MAX_FRICTION = 12
FRICTION_CHARACTERS = 2_000


class MissionRecord(Value, frozen=True):
    mission: Mission
    events: tuple[MissionEvent, ...]
    delegation: Delegation | None
    block_name: str | None

    @property
    def gate_runs(self) -> list[GateRun]:
        """The gates that Remit ran to a result. A gate that a letter reports is no measurement."""
        runs = (event.run for event in self.events if isinstance(event, GateRan))
        return [run for run in runs if run.result.is_verdict]

    @property
    def letters(self) -> list[Letter]:
        return [event.letter for event in self.events if isinstance(event, MissionOpened | LetterPosted)]

    @property
    def owners_letters(self) -> list[Letter]:
        return [event.letter for event in self.events if isinstance(event, LetterPosted) and event.stamp]

    @property
    def worker(self) -> str | None:
        """Who did the work, which need not be who opened or ended the mission."""
        owners = self.owners_letters
        letters = [letter for letter in self.letters if letter not in owners]
        working = [letter.author for letter in letters if letter.phase not in (Phase.JUDGING, Phase.FAILED)]
        debriefed = self.delegation and self.delegation.debriefed
        names = (debriefed.subagent if debriefed else None, *working, *(letter.author for letter in letters))
        return next(filter(None, names), self.mission.runner_id)

    @property
    def hands(self) -> tuple[str, ...]:
        """The worker, and whoever else offered a candidate."""
        owners = self.owners_letters
        offered = (letter.author for letter in self.letters if letter.candidate and letter not in owners)
        return tuple(dict.fromkeys(filter(None, (self.worker, *offered))))

    @property
    def paths(self) -> tuple[GradedPath, ...]:
        """What the work changed, classed against its packet. The candidate has the last word on which files."""
        if self.delegation is None:
            return ()
        debriefed = {p.path: p for p in self.delegation.debriefed.grade.paths} if self.delegation.debriefed else {}
        changed = self.mission.candidate.paths if self.mission.candidate else debriefed
        packet = self.delegation.packet
        return tuple(debriefed.get(path) or classify(Change(path, ChangeStatus.TOUCHED), packet) for path in changed)

    def distillate(self, lessons: tuple[Lesson, ...]) -> Distillate:
        mission = self.mission
        return Distillate(
            outcome=_ending(mission),
            capability=mission.capability,
            runner_id=mission.runner_id,
            wall_clock=elapsed(mission.opened_at, mission.updated_at),
            spec_quality=self._spec_quality(),
            friction=tuple(dict.fromkeys(filter(None, self._friction())))[-MAX_FRICTION:],
            lessons=lessons,
        )

    def _spec_quality(self) -> SpecQuality:
        packet, runs = self.delegation.packet if self.delegation else None, self.gate_runs
        commands = [letter.gate.command for letter in self.letters if letter.gate] + [run.command for run in runs]
        return SpecQuality(
            packet_tokens=tokens(packet.prompt_markdown) if packet else None,
            instruction_carried=packet.task in packet.prompt_markdown if packet else None,
            gate_command=commands[-1] if commands else packet.gate if packet else None,
            gate_first_try=runs[0].result is GateResult.GREEN if runs else None,
            retries=self._retries(),
        )

    def _retries(self) -> int:
        """How often the work went on after a red gate, or after the owner sent it back."""
        retries, set_back = 0, False
        for event in self.events:
            if isinstance(event, GateRan) and event.run.result.is_verdict:
                retries, set_back = retries + set_back, event.run.result is GateResult.RED
            elif isinstance(event, LetterPosted) and event.letter.phase is Phase.EXECUTING and not event.letter.gate:
                retries, set_back = retries + (set_back and not event.stamp), event.stamp is not None
        return retries

    def _friction(self) -> Iterator[str]:
        """Collect what went wrong: red output, objections, and the notes of a failed mission or after a setback."""
        troubled = self.mission.phase is Phase.FAILED
        for event in self.events:
            if isinstance(event, GateRan) and event.run.result is GateResult.RED:
                troubled = True
                yield event.run.output_tail.strip()[-FRICTION_CHARACTERS:]
            elif isinstance(event, MissionOpened | LetterPosted):
                letter = event.letter
                troubled |= isinstance(event, LetterPosted) and bool(event.stamp) and letter.phase is Phase.EXECUTING
                if letter.verdict and letter.verdict.decision is not Decision.APPROVE:
                    yield letter.verdict.gist[:FRICTION_CHARACTERS]
                if letter.note and troubled and letter.phase is not Phase.LANDED:
                    yield letter.note[:FRICTION_CHARACTERS]


def _ending(mission: Mission) -> MissionOutcome:
    if mission.phase is Phase.LANDED:
        return MissionOutcome.LANDED
    return MissionOutcome.ABANDONED if mission.reason is Reason.ABANDONED else MissionOutcome.FAILED
