"""`remit cost`."""

import csv
import io

import click
from msgspec.structs import astuple

from remit.adapters import cost_phrases as words
from remit.adapters.cli import screen
from remit.adapters.cli.frame import Call, at_option, command, since_option, until_option
from remit.adapters.cli.inputs import Choice
from remit.domain.instants import Instant
from remit.domain.refusals import Code, Refusal
from remit.domain.usage.sums import Sum
from remit.service.ports.log import At
from remit.service.queries import cost as queries
from remit.service.queries.cost import CostQuestion, CostReport, CostRow, Grouping

_OUTCOME_FIELDS = (
    *("missions", "landed", "gated", "passed_first_gate", "sent_back", "reverted"),
    *("missions_cost_usd", "cost_per_landed_usd"),
)
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


@command()
@since_option
@until_option
@click.option("--by", type=Choice(Grouping), default=Grouping.AGENT, help="What a row stands for. Default: agent.")
@click.option("--csv", "as_csv", is_flag=True, help="Print the rows as CSV.")
@at_option
def cost(call: Call, since: Instant | None, until: Instant | None, by: Grouping, as_csv: bool, at: At) -> None:
    """Show the tokens and dollars spent, and what came of them."""
    if as_csv and call.as_json:
        raise Refusal(Code.INVALID_INPUT, "`--csv` and `--json` are two forms of one answer.", "Choose one.")
    report = queries.cost(call.app, call.caller, CostQuestion(by, since, until), at)
    call.answer(report, _render_csv if as_csv else _render)


def _render(report: CostReport) -> None:
    """Print what was spent and then what came of it. Side by side they would fit few terminals."""
    if report.rows:
        _render_spending(report)
        _render_outcomes(report)
    else:
        screen.say(words.nothing(report))
    for caveat in words.caveats(report):
        screen.hint(caveat)
    screen.excluded(report.excluded_count)


def _render_spending(report: CostReport) -> None:
    by, total = report.by, report.total
    last = {Grouping.MISSION: "title", Grouping.AGENT: "model"}.get(by, "")
    rows = [[words.label(row, by), *words.token_cells(row), row.amount, _remark(row, by)] for row in report.rows]
    rows.append(["total", *words.token_cells(total), total.amount, "at list prices" * total.at_list_prices])
    screen.table([by, *words.TOKEN_COLUMNS, "cost", last], _right_aligned(rows))


def _remark(row: CostRow, by: Grouping) -> str:
    if by is Grouping.MISSION:
        return row.title or ""
    return ", ".join(row.models) if by is Grouping.AGENT else "at list prices" * row.at_list_prices


def _render_outcomes(report: CostReport) -> None:
    if rows := [[words.label(x, report.by), *words.outcome_cells(x.outcomes)] for x in report.rows if x.outcomes]:
        screen.say()
        screen.table([report.by, *words.OUTCOME_COLUMNS], rows)


def _right_aligned(rows: list[list[str]]) -> list[list[str]]:
    """Line up the digits of the tokens."""
    for column in range(1, 1 + len(words.TOKEN_COLUMNS)):
        width = max(len(row[column]) for row in rows)
        for row in rows:
            row[column] = row[column].rjust(width)
    return rows


def _render_csv(report: CostReport) -> None:
    """Write a line for each row, and none for the total, so that a column can be summed. What is unknown is empty."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    titles = ["title"] if report.by is Grouping.MISSION else []
    writer.writerow([report.by, *titles, *Sum.__struct_fields__, "models", *_OUTCOME_FIELDS])
    for row in report.rows:
        named = [row.key, *(row.title or None for _ in titles)]
        figures = astuple(row)[: len(Sum.__struct_fields__)]
        writer.writerow(map(_cell, (*named, *figures, row.models, *_outcome_counts(row))))
    click.echo(text.getvalue(), nl=False)


def _outcome_counts(row: CostRow) -> tuple[float | None, ...]:
    if (came := row.outcomes) is None:
        return (None,) * len(_OUTCOME_FIELDS)
    counts = (came.landed.of, came.landed.count, came.first_gate.of, came.first_gate.count)
    return (*counts, came.sent_back.count, came.reverted.count, came.missions_cost_usd, came.cost_per_landed_usd)


def _cell(value: object) -> str:
    """Write a value so that a spreadsheet takes no text for a formula, and no number has an exponent."""
    if isinstance(value, float):
        return f"{value:.9f}".rstrip("0").removesuffix(".")
    if isinstance(value, bool):
        return str(value).lower()
    text = "" if value is None else screen.plain(" ".join(value) if isinstance(value, tuple) else value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
