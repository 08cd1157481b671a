"""What the log records about itself."""

from collections.abc import Callable, Iterable

from remit.domain.chain import ERASED, Blanked, digest_of
from remit.domain.events import Event
from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp

FORMAT = 2
"""Raised whenever an older Remit could not read what this one stores."""
STREAM = "log"


class LogEvent(Event, frozen=True):
    @property
    def stream(self) -> str:
        return STREAM


class LogCreated(LogEvent, frozen=True):
    """Says which format a log has from here on. It is the first event, and comes again with each upgrade."""

    topic = "log.created"
    log_id: str
    format: int


class LogUpgraded(LogEvent, frozen=True):
    """A newer Remit began to write to a log of the `previous` format."""

    topic = "log.upgraded"
    previous: int


class Erased(LogEvent, frozen=True):
    """The owner blanked a text in earlier events. The text itself is recorded nowhere."""

    topic = ERASED
    blanked: tuple[Blanked, ...]
    stamp: Stamp

    @property
    def subject(self) -> str:
        return subject_of(self.blanked, self.stamp.seen.position)


def declare_format(last: LogCreated | None, new_id: Callable[[], str], at: Instant) -> list[LogEvent]:
    """The events that must come before any that this Remit writes, given the log's `last` word on its format.

    An older Remit drops the fields that it does not know, so it must be stopped. It reads the format in each
    `log.created` of an export that it imports, but only the topics of one that it verifies: hence two events.
    """
    if last is None:
        return [LogCreated(new_id(), FORMAT, at=at)]
    require_known_format(last.format)
    if last.format == FORMAT:
        return []
    return [LogCreated(last.log_id, FORMAT, at=at), LogUpgraded(last.format, at=at)]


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
