"""Reading a checkout ahead of time, and finding what its brain adds to a ranking."""

from msgspec.structs import replace

from remit.domain.callers import Caller
from remit.domain.ranking.survey import Parameters, Query
from remit.domain.refusals import Code, Refusal
from remit.projections.precedents import Precedents
from remit.projections.tuning import Tunings
from remit.service import blocks
from remit.service.app import App
from remit.service.brains.binding import bind, sight_from
from remit.service.ports.codemap import Ingested, Progress, silently
from remit.service.ports.log import View


def parameters_of(view: View, brain_id: str) -> Parameters | None:
    """The parameters that a brain has adopted, or None if the shipped ones rank."""
    return view.of(Tunings).adopted.get(brain_id)


def with_brain_context(view: View, brain_id: str, query: Query) -> Query:
    """The query with all that its brain adds to it."""
    return replace(
        query,
        fences=tuple(dict.fromkeys((*query.fences, *blocks.fences(view, brain_id)))),
        precedents=view.of(Precedents).like(brain_id, query.task, sight_from(view, brain_id).withheld),
        parameters=parameters_of(view, brain_id),
    )


def ingest(app: App, caller: Caller, progress: Progress = silently) -> Ingested:
    checkout = bind(app, caller).checkout
    ingested = app.codemap.ingest(checkout, app.changes.snapshot(checkout), progress)
    if not ingested.files:
        raise Refusal(Code.NEEDS_INGEST, "This repository has no file to read.", "Add some code, then try again.")
    return ingested
