"""The table of routes. The guard stands in front of all of them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from remit.adapters.failures import refusing
from remit.adapters.hall import act_endpoints, draft_endpoint
from remit.adapters.hall.acts.registry import ACTS
from remit.adapters.hall.auth import Guard
from remit.adapters.hall.pages import (
    activity,
    blocks,
    cost,
    delegations,
    memory,
    missions,
    plans,
    pushes,
    record,
    reports,
    runs,
    tidying,
    tray,
    why,
)
from remit.adapters.hall.poll import moment, poll
from remit.adapters.hall.render import Context, Visit, refusal_page, render, status_of
from remit.adapters.hall.state import Hall
from remit.domain.refusals import Code, Refusal

Endpoint = Callable[[Hall, Request], Response]

PAGES: dict[str, tuple[str, Callable[[Visit], Context]]] = {
    "/": ("tray.html", tray.tray),
    "/missions/{id}": ("mission.html", missions.mission),
    "/activity": ("activity.html", activity.activity),
    "/plans": ("plans.html", plans.plans),
    "/plans/{id}": ("plan.html", plans.plan),
    "/map": ("map.html", blocks.block_map),
    "/reports": ("reports.html", reports.reports),
    "/delegations": ("delegations.html", delegations.delegations),
    "/delegations/{id}": ("delegation.html", delegations.delegation),
    "/calibration": ("calibration.html", delegations.calibration),
    "/replay": ("replay.html", delegations.replay),
    "/runs": ("runs.html", runs.runs),
    "/runs/{id}": ("run.html", runs.run),
    "/cost": ("cost.html", cost.cost),
    "/metrics": ("metrics.html", record.metrics),
    "/memory": ("memory.html", memory.claims),
    "/portfolio": ("portfolio.html", memory.portfolio),
    "/why": ("why.html", why.why),
    "/log": ("log.html", record.log),
    "/security": ("security.html", record.security),
}
CONFIRMATIONS: dict[tuple[str, str], tuple[str, Callable[[Visit], Context]]] = {
    ("GET", "/missions/{id}/pull-request"): ("pull_request.html", pushes.pull_request),
    ("GET", "/missions/{id}/push"): ("push_again.html", pushes.push_again),
    ("GET", "/push"): ("target_push.html", pushes.target_push),
    ("POST", "/push"): ("target_push.html", pushes.target_push),
    ("GET", "/tidy"): ("tidy.html", tidying.tidy),
    ("GET", "/missions/{id}/reject"): ("reject.html", missions.reject),
    ("POST", "/security/last-passkey"): ("last_passkey.html", record.security),
    # A search for a secret is posted, to keep the secret out of the address and the browser's history.
    ("POST", "/erasure"): ("erasure.html", record.erasure),
}
"""The pages that show what an act is about to do. That is never swapped under its reader, and has no past."""
_STATIC = Path(__file__).with_name("static")


def site(hall: Hall) -> ASGIApp:
    def no_such_page(request: Request, error: Exception) -> Response:
        """Answer 404, for a wrong method too: a tab that is restored on an act's address asks for it as a page."""
        refusal = Refusal(Code.INVALID_INPUT, "The Hall has no such page.", "The tray shows what waits for you.")
        page = refusal_page(hall, request, refusal)
        page.status_code = 404
        return page

    return Guard(Starlette(routes=routes(hall), exception_handlers={404: no_such_page, 405: no_such_page}), hall.auth)


def routes(hall: Hall) -> list[Route]:
    def route(method: str, path: str, endpoint: Endpoint) -> Route:
        return Route(path, lambda request: _answer_or_refuse(endpoint, hall, request), methods=[method], name=path)

    return [
        *(route("GET", path, partial(render, template=name, gather=gather)) for path, (name, gather) in PAGES.items()),
        *(route("GET", f"/static/{file.name}", partial(_static, file)) for file in _STATIC.iterdir()),
        *(route("POST", f"/acts/{verb}", partial(act_endpoints.perform, verb)) for verb in ACTS),
        *(route("POST", f"/acts/{verb}/challenge", partial(act_endpoints.signing_options, verb)) for verb in ACTS),
        route("GET", "/outcomes/{number:int}", act_endpoints.outcome),
        *(
            route(method, path, partial(render, template=name, gather=partial(_only_now, gather), live=False))
            for (method, path), (name, gather) in CONFIRMATIONS.items()
        ),
        route("GET", "/poll", poll),
        route("GET", "/moment", moment),
        route("POST", "/drafts", draft_endpoint.save),
        route("POST", "/passkeys/challenge", act_endpoints.registration_options),
        route("POST", "/passkeys/made", act_endpoints.register_passkey),
    ]


def _answer_or_refuse(endpoint: Endpoint, hall: Hall, request: Request) -> Response:
    try:
        with refusing():
            return endpoint(hall, request)
    except Refusal as refusal:
        if request.headers.get("accept") == "application/json":
            body = msgspec.json.encode(refusal.document(), enc_hook=str)
            return Response(body, status_of(refusal, request.method), media_type="application/json")
        back = act_endpoints.return_page(request.state.form) if request.method == "POST" else None
        return refusal_page(hall, request, refusal, back)


def _only_now(gather: Callable[[Visit], Context], visit: Visit) -> Context:
    if visit.past:
        raise Refusal(Code.INVALID_INPUT, "This page prepares an act, so it has no past.", "Go back to now to use it.")
    return gather(visit)


def _static(file: Path, hall: Hall, request: Request) -> Response:
    return FileResponse(file)
