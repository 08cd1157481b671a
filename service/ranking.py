"""Reading a checkout ahead of time, and finding the parameters that rank for its brain."""

from remit.domain.callers import Caller
from remit.domain.ranking.survey import Parameters
from remit.domain.refusals import Code, Refusal
from remit.projections.tuning import Tunings
from remit.service.app import App
from remit.service.brains.binding import bind
from remit.service.ports.codemap import Ingested, Progress, silently
from remit.service.ports.log import View


def parameters_of(view: View, brain_id: str) -> Parameters | None:
    """The parameters that a brain has adopted, or None if the shipped ones rank."""
    return view.of(Tunings).adopted.get(brain_id)


def ingest(app: App, caller: Caller, progress: Progress = silently) -> Ingested:
    checkout = bind(app, caller).checkout
    ingested = app.codemap.ingest(checkout, app.changes.snapshot(checkout), progress)
    if not ingested.files:
        raise Refusal(Code.NEEDS_INGEST, "This repository has no file to read.", "Add some code, then try again.")
    return ingested
