"""The lines of the home's spool that were no reports. Whoever wrote one believes that it was heard."""

from remit.domain.instants import Instant
from remit.domain.sweep.events import Rejected, SpoolRead
from remit.projections.projection import Projection
from remit.projections.rows import Table, key


class RejectedLine(Rejected, frozen=True):
    host: str
    at: Instant


class RejectedLines(Projection):
    folds = (SpoolRead,)
    lines = Table(RejectedLine, order=lambda each: key(each.at, each.line))

    def apply(self, event: SpoolRead, position: int) -> None:
        for each in event.rejected:  # A spool that was rewritten is read again, and its lines show once.
            self.lines.put(key(event.host, each.line), RejectedLine(each.line, each.cause, event.host, event.at))

    def since(self, moment: Instant, limit: int) -> list[RejectedLine]:
        """The newest first."""
        return self.lines.range(moment, reverse=True, limit=limit)
