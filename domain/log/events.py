"""What the log records about itself."""

from collections.abc import Callable, Iterable, Sequence

from remit.domain.chain import EMPTY, ERASED, Blanked, Head, digest_of
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp

FORMAT = 1
"""Raised whenever an older Remit could not read what this one stores."""
STREAM = "log"


class LogEvent(Event, frozen=True):
    @property
    def stream(self) -> str:
        return STREAM


class LogCreated(LogEvent, frozen=True):
    """The first event of every log. It makes an export say which format it has."""

    topic = "log.created"
    log_id: str
    format: int


class Erased(LogEvent, frozen=True):
    """The owner blanked a text in earlier events. The text itself is recorded nowhere."""

    topic = ERASED
    blanked: tuple[Blanked, ...]
    stamp: Stamp

    @property
    def subject(self) -> str:
        return subject_of(self.blanked, self.stamp.seen.position)


def with_creation(head: Head, events: Sequence[Event], new_id: Callable[[], str], at: Instant) -> Sequence[Event]:
    """Put `LogCreated` before the first events of a log. A command that appends nothing creates no log."""
    return (LogCreated(new_id(), FORMAT, at=at), *events) if events and head == EMPTY else events


def subject_of(blanked: Iterable[Blanked], seen: int) -> str:
    """What the owner stamps. Copies that came after the page was shown, as beats do, are erased along with it."""
    return digest_of("".join(f"{b.position}:{b.digest}\n" for b in blanked if b.position <= seen).encode())


def require_no_later_erasure(later: Iterable[Event], through: int) -> None:
    """Refuse to end an export before an erasure, which would leave changed events with nothing to vouch for them."""
    if any(each.position <= through for event in later if isinstance(event, Erased) for each in event.blanked):
        message = "A later erasure changed events before that moment, so such an export would not verify."
        raise Refusal(Code.INVALID_INPUT, message, "Export the whole log.", position=through)


def require_known_format(found: int) -> None:
    if found > FORMAT:
        raise Refusal(
            Code.NEWER_FORMAT,
            f"The log has format {found}, and this Remit reads up to format {FORMAT}.",
            "Upgrade Remit.",
            format=found,
            supported=FORMAT,
        )
