"""Pure folds from events to read models. `docs/library.md` describes each name."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from remit.projections.board import Board as Board
    from remit.projections.board import BoardGroup as BoardGroup
    from remit.projections.calibration import Calibrations as Calibrations
    from remit.projections.delegations import Delegations as Delegations
    from remit.projections.portfolio import portfolio_in as portfolio_in
    from remit.projections.presences import Roster as Roster
    from remit.projections.projection import Projection as Projection
    from remit.projections.projection import fold as fold
    from remit.projections.rows import Table as Table
else:  # Each name loads on first use, since every command and hook imports this package.
    _MODULES = {
        "Board": "board",
        "Calibrations": "calibration",
        "Delegations": "delegations",
        "Projection": "projection",
        "Roster": "presences",
        "BoardGroup": "board",
        "Table": "rows",
        "fold": "projection",
        "portfolio_in": "portfolio",
    }
    __all__ = sorted(_MODULES)

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__():
        return __all__
