"""What an agent's edit leaves on the record: keyed digests of lines, and never a line."""

from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.values import Value


class Hunk(Value, frozen=True, array_like=True):
    """One stretch that an edit changed. Each text is the digests of some lines, end to end."""

    line: int | None
    """How many lines stand above the stretch after the edit, if that was seen."""
    above: str
    removed: str
    added: str
    below: str


class Writer(Value, frozen=True, omit_defaults=True):
    """A hooked agent, which has a session, or a runner, which has a run."""

    agent: str
    session_id: str | None = None
    run_id: str | None = None
    model: str | None = None
    is_presumed: bool = False
    """It ran in a person's checkout and did not say what it wrote, so their edits of that time count as its own."""


class EditSite(Value, frozen=True):
    """Where an edit was made, and how git stood as it began."""

    worktree: str
    branch: str | None
    began_at: Instant
    """By this machine's clock. The event is appended a little later, or at the end of a runner's call."""
    git_time: int
    """A commit that is dated before this second is older than the edit."""
    commits: tuple[str, ...]
    """Those that are older too, though they are dated in that second."""


class LinesWritten(Event, frozen=True, omit_defaults=True):
    """An agent changed the lines of one file."""

    topic = "lines.written"
    brain_id: str
    clone_id: str
    path: str
    writer: Writer
    site: EditSite
    key_id: str
    hunks: tuple[Hunk, ...]
    samples: str
    """The digests of a few added lines, by which the edit is found after a rename that git never saw."""
    presumed: bool = False
    """The file was not seen just before, so a line that an earlier edit explains is that edit's."""

    @property
    def stream(self) -> str:
        return f"{self.brain_id}/lines"
