"""The queue of attempts, the missions that are due one, and the judge's opinions."""

from collections.abc import Iterable

from remit.domain.attempts import events
from remit.domain.attempts.events import AttemptClaimed, AttemptEnded, AttemptQueued, Opinion, Role
from remit.domain.attempts.state import Attempt, AttemptChange, AttemptState, Due, Held, evolve, evolve_due, evolve_held
from remit.domain.missions.events import LetterPosted, MissionOpened
from remit.domain.missions.letters import Phase
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import Table, add, key


class Attempts(Projection):
    version = 9
    folds = (
        AttemptQueued,
        AttemptClaimed,
        AttemptEnded,
        events.AttemptRecalled,
        events.QuestionAsked,
        events.QuestionAnswered,
        events.OutcomeCollected,
        events.MissionHeld,
        MissionOpened,
        LetterPosted,
    )
    attempts = Table(Attempt, order=lambda attempt: key(attempt.mission_id, attempt.queued_at))
    queue = Table(tuple[int, str], order=lambda entry: key(entry[0]))
    """The ids of those that have not ended, each with the position at which it was queued."""
    builders = Table(str)
    """The id of each mission's last attempt to build."""
    gates = Table(str)
    """The id of each mission's last attempt to gate."""
    due = Table(Due, order=lambda due: key(due.position))
    holds = Table(Held)

    def apply(self, event: events.AttemptEvent | MissionOpened | LetterPosted, position: int) -> None:
        mission_id = event.mission_id
        if isinstance(event, AttemptChange):
            self._index(attempt := evolve(self.attempts.get(event.attempt_id), event), position)
            if attempt.order.role is Role.GATE:  # It neither lifts a runner's hold nor meets what is due.
                return
        self.holds.put_or_delete(mission_id, evolve_held(self.holds.get(mission_id), event))
        had_builder = self.builders.get(mission_id) is not None
        due = evolve_due(self.due.get(mission_id), event, position, had_builder=had_builder)
        self.due.put_or_delete(mission_id, due)

    def _index(self, attempt: Attempt, position: int) -> None:
        attempt_id = attempt.attempt_id
        self.attempts.put(attempt_id, attempt)
        if attempt.state is AttemptState.ENDED:
            self.queue.delete(attempt_id)
        elif self.queue.get(attempt_id) is None:
            self.queue.put(attempt_id, (position, attempt_id))
        if attempt.state is AttemptState.QUEUED and attempt.order.role is Role.BUILD:
            self.builders.put(attempt.mission_id, attempt_id)
        if attempt.state is AttemptState.QUEUED and attempt.order.role is Role.GATE:
            self.gates.put(attempt.mission_id, attempt_id)

    def __getitem__(self, attempt_id: str) -> Attempt:
        return self.attempts[attempt_id]

    def open(self) -> list[Attempt]:
        """Queued and running, oldest first."""
        return [self.attempts[name] for _, name in self.queue.range()]

    def wanting_a_runner(self) -> list[str]:
        """Name the missions that are due an attempt, have an open one, or are held back from one."""
        rows: list[Due | Attempt | Held] = [*self.due.range(), *self.open(), *self.holds.range()]
        return list(dict.fromkeys(row.mission_id for row in rows))

    def of_mission(self, mission_id: str) -> list[Attempt]:
        return self.attempts.under(key(mission_id))

    def on_host(self, mission_id: str, host: str) -> list[Attempt]:
        """A mission's attempts on one host. Another host's processes cannot be watched, and may have died long ago."""
        return [attempt for attempt in self.of_mission(mission_id) if attempt.host == host]

    def running_for(self, mission_id: str) -> list[Attempt]:
        return [attempt for attempt in self.open_for(mission_id) if attempt.running]

    def open_for(self, mission_id: str) -> list[Attempt]:
        return [attempt for attempt in self.of_mission(mission_id) if attempt.state is not AttemptState.ENDED]

    def last_gate(self, mission_id: str) -> Attempt | None:
        attempt_id = self.gates.get(mission_id)
        return self.attempts[attempt_id] if attempt_id else None

    def spawned_by_hand(self, mission_id: str) -> Attempt | None:
        """The last attempt to build that the owner ordered."""
        built = (each for each in reversed(self.of_mission(mission_id)) if each.order.role is Role.BUILD)
        return next((each for each in built if not (each.order.automatic or each.order.plan_id)), None)


class JudgeRecord(Value, frozen=True):
    opinions: int
    abstentions: int
    decided: int
    """Opinions, abstentions aside, on a candidate that the owner then landed, sent back or rejected."""
    overridden: int


class Opinions(Projection):
    folds = (events.CandidateJudged, LetterPosted)
    opinions = Table(Opinion)
    waiting = Table(str)
    """The commit of each waiting candidate."""
    counts = Table(int)

    def apply(self, event: events.CandidateJudged | LetterPosted, position: int) -> None:
        if isinstance(event, events.CandidateJudged):
            self.opinions.put(key(event.mission_id, event.opinion.commit), event.opinion)
            add(self.counts, key(event.brain_id, "opinions"))
            add(self.counts, key(event.brain_id, "abstentions"), event.opinion.abstained)
        elif event.letter.phase is Phase.MERGE_WAIT and event.letter.candidate:
            self.waiting.put(event.mission_id, event.letter.candidate.commit)
        elif event.stamp and (commit := self.waiting.get(event.mission_id)):
            self.waiting.delete(event.mission_id)
            if (opinion := self.on(event.mission_id, commit)) and not opinion.abstained:
                add(self.counts, key(event.brain_id, "decided"))
                add(self.counts, key(event.brain_id, "overridden"), opinion.is_overridden_by(event.letter.phase))

    def on(self, mission_id: str, commit: str) -> Opinion | None:
        return self.opinions.get(key(mission_id, commit))

    def record(self, brain_ids: Iterable[str]) -> JudgeRecord:
        brains, names = list(brain_ids), JudgeRecord.__struct_fields__
        return JudgeRecord(*(sum(self.counts.get(key(brain, name)) or 0 for brain in brains) for name in names))
