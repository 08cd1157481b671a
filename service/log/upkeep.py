"""Restoring a log, and making or auditing its projections."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.refusals import Code, Refusal
from remit.domain.values import Value
from remit.service.app import App
from remit.service.log.verification import Verified, importable, verify
from remit.service.queries.log import head

MAX_ROWS_NAMED = 50


class Restored(Value, frozen=True):
    events: int
    position: int
    hash: str


class Rebuilt(Value, frozen=True):
    projections: Sequence[str]
    position: int


def restore(app: App, lines: Iterable[bytes]) -> Restored:
    app.log.restore(importable(lines))
    now = head(app)
    return Restored(now.position, now.position, now.hash)


def rebuild(app: App) -> Rebuilt:
    return Rebuilt(app.log.catch_up(from_zero=True), head(app).position)


def audit(app: App, caller: Caller) -> Verified:
    """Verify the chain, fold it from zero, and compare with what is stored. It changes nothing."""
    verified = verify(app)
    if drift := app.log.drift():
        # A row may belong to an isolated brain, so an agent is told only which tables differ.
        rows = [replace(row, key="", stored=None, folded=None) if caller.marker else row for row in drift]
        raise Refusal(
            Code.PROJECTION_DRIFT,
            f"The stored projections differ from a fold of the log, in {len(drift)} of their rows.",
            "The log is sound. Run `remit log rebuild`.",
            rows=rows[:MAX_ROWS_NAMED],
            count=len(drift),
        )
    return verified
