"""Pure folds from events to read models. `docs/library.md` describes each name."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from remit.projections.calibration import Calibrations
    from remit.projections.delegations import Delegations
    from remit.projections.projection import fold

__all__ = ["Calibrations", "Delegations", "fold"]

_HOMES = {"Calibrations": "calibration", "Delegations": "delegations", "fold": "projection"}

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        """Each name loads on first use, since every command and hook imports this package."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
