"""What was spent."""

from remit.adapters import cost_phrases
from remit.adapters.hall.render import Context, Visit
from remit.adapters.hall.typed_times import span_in
from remit.domain.instants import DAY, plus
from remit.domain.refusals import Code, Refusal
from remit.service.queries.cost import CostQuestion, Grouping, cost_for

USUAL_DAYS = 30
SHOWN = 50


def cost(visit: Visit) -> Context:
    """With no `since`, the page covers the 30 days up to its moment. An empty one is all time."""
    query = visit.request.query_params
    since, until = query.get("since", plus(visit.view.now, -USUAL_DAYS * DAY)[:10]), query.get("until", "")
    form = {"since": since, "until": until, "by": query.get("by", Grouping.AGENT), "groupings": list(Grouping)}
    try:
        question = CostQuestion(_grouping(form["by"]), *span_in(since, until))
    except Refusal as refusal:  # It is shown under the form, which keeps what was typed.
        return {**form, "refusal": refusal}
    report = cost_for(visit.app, visit.sight, question, visit.at)
    rows = report.rows[::-1] if report.by is Grouping.DAY else report.rows
    dearest = max((row.cost_usd or 0 for row in rows), default=0)
    shown = {"report": report, "rows": rows[: visit.limit(SHOWN)], "dearest": dearest, "words": cost_phrases}
    return {**form, **shown, "refusal": None}


def _grouping(text: object) -> Grouping:
    try:
        return Grouping(str(text))
    except ValueError:
        raise Refusal(Code.INVALID_INPUT, "Costs are not grouped by that.", f"Choose {', '.join(Grouping)}.") from None
