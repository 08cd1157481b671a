"""What a mission builds on, what it waits for, and when its candidate is out of date. None of it needs a plan."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from remit.domain.attempts.waits import Wait
from remit.domain.limits import clip, first_within
from remit.domain.missions.assignments import Lookup
from remit.domain.missions.letters import Phase, Reason, StackedOn
from remit.domain.missions.state import Mission
from remit.domain.refusals import Code
from remit.domain.values import Value

MAX_TOLD_BYTES = 4_000


class Withdrawal(Value, frozen=True):
    """A mission whose candidate, if it has one, no longer stands."""

    mission_id: str
    note: str
    recalls: bool = False
    """The owner turned down the work under it, so its runner stops too."""


@dataclass(frozen=True)
class Dependencies:
    find: Lookup
    is_asking: Callable[[Mission], bool]
    """Whether a mission's agent waits for the owner's answer."""

    def builds_on(self, mission: Mission) -> list[Mission]:
        """List those that a mission comes after, and those whose turn is before its own.

        A turn is only a courtesy: one that cannot succeed is passed over, for those that were before it. So is one
        that waits for an answer, unless the mission's work is built on it already.
        """
        found = {each.mission_id: each for each in map(self.find, mission.after)}
        turns, seen = list(mission.behind), set()
        built_on_already = {each.mission_id for each in carried_by(mission)}
        for earlier in map(self.find, turns):
            if earlier.mission_id in seen:
                continue
            seen.add(earlier.mission_id)
            awaits_answer = any(map(self.is_asking, self._unfinished_under(earlier)))
            if self.failure_under(earlier) or (awaits_answer and earlier.mission_id not in built_on_already):
                turns += (*earlier.after, *earlier.behind)
            else:
                found.setdefault(earlier.mission_id, earlier)
        return list(found.values())

    def ancestors(self, mission: Mission) -> list[Mission]:
        """List all that come before a mission, however far back, the nearest first."""
        found, seen = [mission], {mission.mission_id}
        for later in found:
            for earlier in map(self.find, (*later.after, *later.behind)):
                if earlier.mission_id not in seen:
                    seen.add(earlier.mission_id)
                    found.append(earlier)
        return found[1:]

    def failure_under(self, mission: Mission) -> Mission | None:
        """Find the failed mission that dooms this one: itself, or one that it needs through unfinished ones."""
        return next((each for each in self._unfinished_under(mission) if each.phase is Phase.FAILED), None)

    def _unfinished_under(self, mission: Mission) -> Iterator[Mission]:
        """List those whose work must be done before this one has any to offer: itself, and what it comes after."""
        needed, seen = [mission], {mission.mission_id}
        for each in needed:
            if _has_work_to_offer(each):
                continue
            yield each
            needed += (earlier for earlier in map(self.find, each.after) if earlier.mission_id not in seen)
            seen.update(earlier.mission_id for earlier in needed)

    def wait_of(self, mission: Mission) -> Wait | None:
        """Say which predecessor keeps a mission from starting, if any does."""
        missing = [each for each in self.builds_on(mission) if not _has_work_to_offer(each)]
        if failed := next(filter(None, map(self.failure_under, missing)), None):
            how = "was rejected" if failed.reason is Reason.REJECTED else f"has failed ({failed.reason})"
            next_move = f"It goes on once that is retried: `remit mission retry {failed.mission_id}`."
            return Wait("predecessor_failed", f"It needs {failed.mission_id}, which {how}.", next_move)
        if not missing:
            return None
        names = ", ".join(each.mission_id for each in missing)
        return Wait(Code.PREDECESSOR_PENDING, f"It waits for {names}.", "It starts on top of each one's candidate.")

    def wanted_under(self, mission: Mission) -> tuple[StackedOn, ...]:
        """List the candidates on which a mission's work belongs today."""
        offering = (each for each in self.builds_on(mission) if _has_work_to_offer(each))
        return tuple(StackedOn(each.mission_id, each.candidate.commit) for each in offering if each.candidate)

    def lacking(self, mission: Mission) -> list[StackedOn]:
        """List the predecessors' candidates that came after a mission's work was built."""
        had = (*(mission.stack.on if mission.stack else ()), *carried_by(mission))
        return [each for each in self.wanted_under(mission) if each not in had]

    def outdated(self, mission: Mission) -> Withdrawal | None:
        """Withdraw a candidate that Remit stacked on predecessors, once one of them has a newer candidate."""
        if mission.candidate and mission.stack and (newer := self.lacking(mission)):
            return Withdrawal(mission.mission_id, f"It is to be built on the newest work of {newer[0].mission_id}.")
        return None


def _has_work_to_offer(mission: Mission) -> bool:
    is_waiting = mission.phase is Phase.MERGE_WAIT and not mission.synthetic
    return is_waiting or mission.phase is Phase.LANDED or mission.is_merged


def predecessor_section(predecessor: Mission, findings: Iterable[str]) -> str:
    """Tell the next agent of a predecessor: its title, its files and its findings, within a limit."""
    paths = first_within(predecessor.candidate.paths if predecessor.candidate else (), MAX_TOLD_BYTES // 4)
    found = first_within((clip(each, MAX_TOLD_BYTES // 4) for each in dict.fromkeys(findings)), MAX_TOLD_BYTES)
    changed = [f"Changed: {', '.join(paths)}"] if paths else []
    return "\n".join([predecessor.title, *changed, *(f"- {each}" for each in found)])


def carried_by(mission: Mission) -> tuple[StackedOn, ...]:
    """List the predecessors' candidates that a mission's candidate carries or, with none, that its branch does."""
    return mission.candidate.stacked_on if mission.candidate else mission.stack.on if mission.stack else ()


def withdrawn_with(missions: Iterable[Mission], mission_id: str, cause: str, *, recalls: bool) -> list[Withdrawal]:
    """List the missions that carry one's work and fall with it. One stacked by hand falls only on a recall."""
    carrying = (each for each in missions if any(under.mission_id == mission_id for under in carried_by(each)))
    note = f"It is built on the work of {mission_id}, {cause}."
    return [Withdrawal(each.mission_id, note, recalls) for each in carrying if recalls or each.stack]
