"""How far the owner's stamp on a mission has come."""

from msgspec.structs import replace

from remit.domain.landing.events import LandingEvent, LandingStamped, LandingVoided, ReceiptImported
from remit.domain.values import Value


class Landing(Value, frozen=True):
    unfinished: LandingStamped | None = None
    """A stamp that has no receipt yet."""
    imported: ReceiptImported | None = None


def evolve(landing: Landing, event: LandingEvent) -> Landing:
    if isinstance(event, LandingStamped):
        return replace(landing, unfinished=event)
    if isinstance(event, ReceiptImported):
        return Landing(imported=event)
    return replace(landing, unfinished=None) if isinstance(event, LandingVoided) else landing
