"""A file's blame by agent, and the files that agents wrote last."""

from remit.adapters.hall import syntax
from remit.adapters.hall.render import Context, Visit
from remit.domain.feedback.events import Side
from remit.domain.refusals import Code, Refusal
from remit.domain.review.lines import DiffLine, LineKind
from remit.service.queries import why_page
from remit.service.queries.diff_review import Listing
from remit.service.queries.why import Why

MAX_LINES = 2_000
COLOURS = 6


def why(visit: Visit) -> Context:
    app, view, asked = visit.app, visit.view, visit.request.query_params
    typed, mission_id = asked.get("file", "").strip(), asked.get("mission")
    page: dict[str, object] = {
        "typed": typed,
        "found": None,
        "versions": [],
        "refused": None,
        "recent": [],
        "more": False,
    }
    if not typed:
        limit = visit.limit(why_page.RECENT)
        recent = why_page.lately_written(view, visit.brains, limit + 1)
        return page | {"recent": recent[:limit], "more": len(recent) > limit}
    try:
        if mission_id:
            versions = [why_page.version_in_mission(app, view, visit.sight, mission_id, typed)]
        else:
            versions = why_page.versions_of(app, view, visit.brains, typed)
        if len(versions) != 1:
            return page | {"versions": versions}
        found = why_page.why_of(app, view, visit.sight, versions[0], typed)
    except Refusal as refusal:
        if refusal.code not in (Code.INVALID_INPUT, Code.TOO_LARGE):
            raise
        return page | {"refused": refusal}  # The field stays, so that a mistyped path can be mended.
    return page | {"found": found, "version": versions[0], "mission_id": mission_id} | _listing(found)


def _listing(found: Why) -> dict[str, object]:
    """The runs that fit on a page, each with its coloured lines, and a number for each prompt behind them."""
    first, last = (found.lines[0].start, found.lines[-1].end) if found.lines else (1, 0)
    end = min(last, first + MAX_LINES - 1)
    lines = [DiffLine(LineKind.SAME, None, number, f" {found.text[number - 1]}") for number in range(first, end + 1)]
    [coloured] = syntax.coloured([(found.path, Listing(lines, found.path, {Side.NEW: "\n".join(found.text)}))])
    runs = [(run, coloured[run.start - first : run.end - first + 1]) for run in found.lines if run.start <= end]
    reasons = (each for each in dict.fromkeys(run.reasons for run, _ in runs) if each.agent)
    agents = (each.agent for each in found.agents if each.agent)
    return {
        "runs": runs,
        "marks": {each: number for number, each in enumerate(reasons, 1)},
        "colours": {agent: f"agent-{index % COLOURS}" for index, agent in enumerate(agents)},
        "rest": f"{found.path}:{end + 1}-{last}" if end < last else None,
    }
