"""`remit ingest`, `remit backtest` and `remit tune`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import click
from msgspec.structs import astuple

from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, command
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.ranking.events import Scores
from remit.domain.wording import counted, percent
from remit.service import ranking
from remit.service.ports.codemap import Ingested

if TYPE_CHECKING:
    from remit.domain.ranking.scoring import Backtest
    from remit.service.tuning import RankerTuning

_COMMITS = click.IntRange(1, 10_000)
_MEASURES = ("First file right", "A right file in 5", "Recall in 8", "All files in 8")


@command()
def ingest(call: Call) -> None:
    """Read this checkout now, so that the first packet is quick."""
    with screen.progress("Reading files") as progress:
        ingested = ranking.ingest(call.app, call.caller, progress)
    call.answer(ingested, _render_ingested)


@command()
@click.option("--commits", type=_COMMITS, default=300, show_default=True, metavar="N", help="How many to replay.")
def backtest(call: Call, commits: int) -> None:
    """Replay recent commits as tasks, and score Remit beside BM25."""
    from remit.service.backtest import backtest

    with screen.progress("Replaying commits") as progress:
        result = backtest(call.app, call.caller, commits, progress)
    call.answer(result, _render_backtest)


@command()
@click.option("--commits", type=_COMMITS, default=1500, show_default=True, metavar="N", help="How many to learn from.")
@click.option("--reset", is_flag=True, help="Go back to the shipped parameters.")
def tune(call: Call, commits: int, reset: bool) -> None:
    """Fit the ranker to this brain, and adopt the fit if it wins on later cases."""
    from remit.service import tuning

    if reset:
        undone = tuning.reset(call.app, call.caller)
        call.answer(
            undone, lambda _: screen.say(f"The shipped parameters rank {'again' if undone.reset else 'already'}.")
        )
        return
    with screen.progress("Replaying commits and outcomes") as progress:
        result = tuning.tune(call.app, call.caller, commits, progress)
    call.answer(result, _render_tuning)


def _render_ingested(ingested: Ingested) -> None:
    screen.say(
        Toned("Ready:", Tone.GOOD), f"{counted(ingested.files, 'file')} and {counted(ingested.commits, 'commit')}."
    )
    screen.hint(f"{ingested.read:,} newly read; {ingested.parsed:,} in a language whose imports are followed.")


def _render_backtest(result: "Backtest") -> None:
    screen.heading(
        f"{counted(result.cases, 'case')} from {counted(result.commits, 'commit')}, {result.parameters} parameters"
    )
    _render_scores({"Remit": result.remit, "BM25": result.bm25})
    screen.say()
    screen.table(
        ("Probability", "Anchors", "Predicted", "Changed"),
        [
            (f"{b.low:.1f} to {b.high:.1f}", b.anchors, percent(b.predicted), percent(b.changed))
            for b in result.reliability
        ],
    )
    screen.say()
    screen.fields([("Calibration error", result.calibration_error), ("Abstained", f"{result.abstained:.1%}")])
    for non_claim in result.non_claims:
        screen.hint(non_claim)


def _render_tuning(result: "RankerTuning") -> None:
    verdict = Toned(f"Adopted {result.parameters}.", Tone.GOOD) if result.adopted else Toned("Not adopted.", Tone.WARN)
    screen.say(verdict, result.reason)
    if result.contest:
        screen.say()
        _render_scores({"Present": result.contest.present, "Tuned": result.contest.tuned})
        screen.hint(f"Fitted on {counted(result.contest.fitted_on, 'earlier case')}.")
    if result.adopted:
        screen.hint("`remit tune --reset` undoes it.")


def _render_scores(columns: Mapping[str, Scores]) -> None:
    rows = zip(_MEASURES, *(astuple(scores) for scores in columns.values()), strict=True)
    screen.table(("", *columns), [(measure, *(f"{value:.1%}" for value in values)) for measure, *values in rows])
