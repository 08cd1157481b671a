"""Remit's events and rules: no I/O, clock or randomness. `docs/library.md` describes each name."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from remit.domain.delegation.diffs import changes_in
    from remit.domain.delegation.events import Debriefed, Delegated
    from remit.domain.delegation.grades import Grade, Outcome, Seen
    from remit.domain.delegation.grading import grade
    from remit.domain.delegation.last_message import read_last_message
    from remit.domain.delegation.packet import Packet
    from remit.domain.delegation.replay import replay
    from remit.domain.delegation.state import delegation_of
    from remit.domain.log.export import read_export
    from remit.domain.refusals import Refusal

__all__ = [
    "Debriefed",
    "Delegated",
    "Grade",
    "Outcome",
    "Packet",
    "Refusal",
    "Seen",
    "changes_in",
    "delegation_of",
    "grade",
    "read_export",
    "read_last_message",
    "replay",
]

_HOMES = {
    "delegation.state": ("delegation_of",),
    "delegation.diffs": ("changes_in",),
    "delegation.events": ("Debriefed", "Delegated"),
    "delegation.grades": ("Grade", "Outcome", "Seen"),
    "delegation.grading": ("grade",),
    "delegation.last_message": ("read_last_message",),
    "delegation.packet": ("Packet",),
    "delegation.replay": ("replay",),
    "log.export": ("read_export",),
    "refusals": ("Refusal",),
}

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        """Each name loads on first use, since every command and hook imports this package."""
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
