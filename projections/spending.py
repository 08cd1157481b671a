"""What every session and run has spent, by brain and time."""

from collections.abc import Iterable

from remit.domain.instants import Instant
from remit.domain.runs.events import CallEnded, RunEvent, RunFinished, RunStarted
from remit.domain.runs.spends import Spender, spender, spends_of
from remit.domain.usage.events import Spend, TranscriptNamed, TranscriptsClosed, UsageEvent, UsageRead, UsageTotalled
from remit.projections.projection import Projection
from remit.projections.rows import LAST, Table, key


class Spending(Projection):
    """The tokens and dollars of sessions and runs, by brain and time."""

    version = 2
    folds = (TranscriptNamed, UsageRead, UsageTotalled, TranscriptsClosed, RunStarted, CallEnded, RunFinished)
    spends = Table(Spend, order=lambda spend: key(spend.brain_id or "", spend.at))
    for_missions = Table(tuple[str, int])
    """By mission, the source and number of each spend that has at some time been for it."""
    live = Table(bool)
    runs = Table(Spender)
    """Those at work."""

    def apply(self, event: UsageEvent | RunEvent, position: int) -> None:
        match event:
            case TranscriptNamed(parent=None):
                self.live.put_or_delete(event.session_id, None if event.ended else True)
            case TranscriptsClosed():
                self.live.delete(event.session_id)
            case UsageRead():
                self._keep((*event.reassigned, *event.spent))
            case UsageTotalled():
                self._keep(event.spent)
            case RunStarted():
                self.runs.put(event.run_id, spender(event))
            case CallEnded():
                run, spent = spends_of(self.runs[event.run_id], event)
                self.runs.put(event.run_id, run)
                self._keep(spent)
            case RunFinished():
                self.runs.delete(event.run_id)

    def _keep(self, spends: Iterable[Spend]) -> None:
        for spend in spends:
            self.spends.put(key(spend.source, spend.number), spend)
            if spend.mission_id:
                self.for_missions.put(key(spend.mission_id, spend.source, spend.number), (spend.source, spend.number))

    def between(self, brain_id: str | None, since: Instant | None, until: Instant | None) -> list[Spend]:
        """What was spent in a brain from `since` and before `until`, oldest first. None is outside any brain."""
        brain = key(brain_id or "")
        return self.spends.range(brain + (since or ""), brain + (until or LAST))

    def of_mission(self, mission_id: str) -> list[Spend]:
        spends = (self.spends[key(*each)] for each in self.for_missions.under(key(mission_id)))
        return [each for each in spends if each.mission_id == mission_id]

    def of_run(self, run_id: str) -> list[Spend]:
        """What a run's own calls spent, without its peers."""
        return self.numbered(run_id, 0)

    def numbered(self, source: str, first: int) -> list[Spend]:
        """A session's or a run's spends, from this number on."""
        found: list[Spend] = []
        while spend := self.spends.get(key(source, first + len(found))):
            found.append(spend)
        return found

    def is_live(self, source: str) -> bool:
        """Whether it is a session that has not been seen to end."""
        return bool(self.live.get(source))
