"""`remit calibration`."""

from remit.adapters import grade_phrases
from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, command
from remit.domain.delegation.calibration import Calibration
from remit.service.ports.log import At
from remit.service.queries import delegations as queries


@command()
@at_option
def calibration(call: Call, at: At) -> None:
    """Show how well packets have predicted the real changes."""
    call.answer(queries.calibration(call.app, call.caller, at), _render)


def _render(result: Calibration) -> None:
    rows = grade_phrases.calibration_rows((result, result.trusted))
    screen.table(("", "All", "Trusted", ""), [(row.label, *row.values, row.meaning) for row in rows])
    screen.hint(grade_phrases.TRUSTED)
    if not result.trusted.calibrated:
        screen.hint(f"{grade_phrases.UNCALIBRATED} `remit backtest` gives figures today.")
