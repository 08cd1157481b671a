"""What marks an event as the owner's."""

from enum import StrEnum

from remit.domain.log.chain import Head
from remit.domain.values import Value


class Origin(StrEnum):
    """The closed list of human origins."""

    UI = "human-ui"
    PASSKEY = "human-passkey"


class Stamp(Value, frozen=True):
    """Every event that only the owner can cause carries one, in a field named `stamp`."""

    origin: Origin
    seen: Head
    """The log's head as the page showed it."""
