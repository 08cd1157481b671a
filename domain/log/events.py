"""What the log records about itself."""

from remit.domain.events import Event
from remit.domain.refusals import Code, Refusal

FORMAT = 1
"""Raised whenever an older Remit could not read what this one stores."""


class LogCreated(Event, frozen=True):
    """The first event of every log. It makes an export say which format it has."""

    topic = "log.created"
    log_id: str
    format: int

    @property
    def stream(self) -> str:
        return "log"


def require_known_format(found: int) -> None:
    if found > FORMAT:
        raise Refusal(
            Code.NEWER_FORMAT,
            f"The log has format {found}, and this Remit reads up to format {FORMAT}.",
            "Upgrade Remit.",
            format=found,
            supported=FORMAT,
        )
