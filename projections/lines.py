"""The edits that agents made to each file."""

from remit.domain.instants import Instant
from remit.domain.lines.digests import split_digests
from remit.domain.lines.events import LinesWritten
from remit.domain.values import Value
from remit.projections.projection import Projection
from remit.projections.rows import Table, key

MAX_PATHS_OF_A_LINE = 8


class LastWritten(Value, frozen=True):
    brain_id: str
    path: str
    agent: str
    at: Instant


class WrittenLines(Projection):
    folds = (LinesWritten,)
    edits = Table(LinesWritten)
    """By brain and path, in the order in which they began."""
    paths = Table(str)
    """By brain and the digest of a sampled line, the paths to which it was added."""
    files = Table(LastWritten, order=lambda each: key(each.brain_id, each.at))

    def apply(self, event: LinesWritten, position: int) -> None:
        self.edits.put(key(event.brain_id, event.path, event.site.began_at, position), event)
        self.files.put(
            key(event.brain_id, event.path), LastWritten(event.brain_id, event.path, event.writer.agent, event.at)
        )
        for digest in split_digests(event.samples):
            self.paths.put(key(event.brain_id, digest, event.path), event.path)

    def of_path(self, brain_id: str, path: str, limit: int) -> list[LinesWritten]:
        """A file's last edits, the newest first."""
        return self.edits.under(key(brain_id, path), reverse=True, limit=limit)

    def last_written(self, brain_id: str, limit: int) -> list[LastWritten]:
        return self.files.under(key(brain_id), reverse=True, limit=limit)

    def paths_with(self, brain_id: str, digest: str) -> list[str]:
        return self.paths.under(key(brain_id, digest), limit=MAX_PATHS_OF_A_LINE)
