"""The words for what was spent, which the command line and the Hall share."""

from collections.abc import Iterator

from remit.domain.usage.outcomes import RATES_FROM, Outcomes, Portion
from remit.domain.usage.sums import Sum, small_dollars
from remit.domain.wording import counted, percent
from remit.service.queries.cost import CostReport, CostRow, Grouping

TOKEN_COLUMNS = ("input", "cached", "output")
OUTCOME_COLUMNS = ("landed", "first gate", "sent back", "reverted", "per landed")
_NO_KEY = {Grouping.BRAIN: "no repository", Grouping.MISSION: "no mission"}


def nothing(report: CostReport) -> str:
    when = " in that time" if report.since or report.until else ""
    return f"Nothing was spent{when}. Hooked Claude Code, Codex and Gemini CLI sessions count, and so do runners."


def label(row: CostRow, by: Grouping) -> str:
    return row.key or _NO_KEY.get(by, "unknown")


def token_cells(spent: Sum) -> list[str]:
    counts = (spent.input_tokens, spent.cached_tokens, spent.output_tokens)
    return ["unknown" if count is None else f"{count:,}" for count in counts]


def outcome_cells(outcomes: Outcomes | None) -> list[str]:
    if outcomes is None:
        return [""] * len(OUTCOME_COLUMNS)
    portions = (outcomes.landed, outcomes.first_gate, outcomes.sent_back, outcomes.reverted)
    return [*map(_portion, portions), _per_landed(outcomes)]


def caveats(report: CostReport) -> Iterator[str]:
    """Say what the total rests on, and what it leaves out."""
    total = report.total
    if total.lower_bound:
        yield "This is a lower bound: a session is still open, or a program stopped before it gave its total."
    if total.at_list_prices:
        yield "Where a program gives no dollars, its tokens are counted at list prices. A subscription pays otherwise."
    if total.unpriced_tokens:
        models = ", ".join(total.unpriced_models) or "a model that the program did not name"
        yield f"The cost leaves out {counted(total.unpriced_tokens, 'token')} with no known price, of {models}."
    if total.unknown_calls:
        yield f"The total leaves out {counted(total.unknown_calls, 'call')} of runners that reported no usage."
    if any(row.outcomes and row.outcomes.landed.rate is None for row in report.rows if report.by != Grouping.MISSION):
        yield f"Outcomes count missions. A rate takes {RATES_FROM} of them."


def _portion(portion: Portion) -> str:
    rate = "" if portion.rate is None else f" ({percent(portion.rate)})"
    return f"{portion.count:,} of {portion.of:,}{rate}" if portion.of else ""


def _per_landed(outcomes: Outcomes) -> str:
    """With too few missions for a rate, give its two parts, as in "$3.00 for 2"."""
    if not outcomes.landed.count:
        return ""
    if outcomes.cost_per_landed_usd is None and outcomes.missions_cost_usd is not None:
        return f"{small_dollars(outcomes.missions_cost_usd)} for {outcomes.landed.count}"
    return small_dollars(outcomes.cost_per_landed_usd)
