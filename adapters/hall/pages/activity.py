"""The story of a day, as a timeline and a list."""

from datetime import date, timedelta

from remit.adapters import activity_phrases
from remit.adapters.hall.render import Context, Visit
from remit.adapters.hall.timeline import timeline
from remit.adapters.hall.typed_times import span_in
from remit.adapters.moments import local
from remit.domain.activity.filters import Filters
from remit.service.activity.paths import from_root, with_former
from remit.service.queries.activity import activity_in

SHOWN = 100
FILTERS = ("since", "until", "by", "path")


def activity(visit: Visit) -> Context:
    """With no filter at all it shows the day of the view's moment."""
    typed = {name: visit.request.query_params.get(name, "").strip() for name in FILTERS}
    today = local(visit.view.now).date()
    if not (is_narrowed := any(typed.values())):
        typed["since"] = today.isoformat()
    filters = Filters(*span_in(typed["since"], typed["until"]), typed["by"] or None, typed["path"] or None)
    paths = with_former(visit.app, visit.view, visit.brains, from_root(None, filters.path)) if filters.path else None
    brain_ids = visit.brain_ids if visit.chosen else [*visit.brain_ids, None]
    found = activity_in(visit.states, visit.sight, brain_ids, filters, paths, visit.limit(SHOWN))
    day = min(local(filters.since).date(), today) if filters.since else None
    return {
        "found": found,
        "typed": typed,
        "words": activity_phrases,
        "is_narrowed": is_narrowed,
        "timeline": timeline(found.work, filters.since, filters.until) if found.work else None,
        "earlier": _link(visit, (day or today) - timedelta(1)),
        "later": _link(visit, day + timedelta(1)) if day and day < today else None,
        "today": _link(visit, today),
        "is_today": day == today,
    }


def _link(visit: Visit, day: date) -> tuple[str, str]:
    return f"{day:%a} {day.day} {day:%b}", visit.here(since=day, until=day + timedelta(1), more=None)
