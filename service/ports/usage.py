"""What counting usage asks of the agent programs' own files."""

from collections.abc import Mapping
from typing import Protocol

from remit.domain.instants import Instant
from remit.domain.usage.decide import UsagePassage
from remit.domain.usage.events import Cursor
from remit.domain.usage.lines import ModelResponse
from remit.domain.values import Value


class ChildTranscript(Value, frozen=True):
    file: str
    given_id: str
    """The program's id for the sub-agent."""
    started_at: Instant | None = None


class TranscriptFiles(Protocol):
    def read(self, program: str, file: str, cursor: Cursor, before: Instant | None = None) -> UsagePassage:
        """Read a bounded passage from the cursor on, or from the start if the file is not what it was.

        It stops at a response that came at `before` or later. A file that cannot be read holds nothing.
        """

    def children(self, program: str, file: str, session: str) -> list[ChildTranscript]:
        """The transcripts of a session's sub-agents, in the order in which they started if that is known."""

    def codex_thread(self, thread_id: str, variables: Mapping[str, str] | None) -> list[ModelResponse]:
        """Every response of a thread and of its sub-agents, for a Codex that had these variables or else our own."""
