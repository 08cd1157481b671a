"""Rendering a page in the frame that all pages share. The frame of the past holds nothing of the present."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from remit.adapters import phrases
from remit.adapters.hall.state import Hall
from remit.adapters.hall.template_filters import TEMPLATES
from remit.adapters.hall.visit import Visit, moment_asked
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Verb
from remit.service.brains.binding import follow_origins
from remit.service.home import is_paused
from remit.service.queries import board, home_status
from remit.service.queries.mission_states import reading_states
from remit.service.runners.arming import follow_armings

__all__ = ["Context", "Visit", "refusal_page", "render", "status_of"]

Context = Mapping[str, object]


def render(
    hall: Hall, request: Request, template: str, gather: Callable[[Visit], Context], *, live: bool = True
) -> Response:
    if (at := moment_asked(request)) is None:
        with suppress(Refusal):  # A log that cannot be written is still shown. Land asks again.
            follow_origins(hall.app)
            follow_armings(hall.app)
    with reading_states(hall.app, at, thorough=False) as states:
        view, visit = states.view, Visit(hall, request, states, at)
        frame = {
            "visit": visit,
            "now": view.now,
            "seen": view.head,
            "csrf": hall.auth.csrf,
            "live": live and not visit.past,
            "bell": 0 if visit.past else visit.sections.read("the bell", lambda: board.bell(view, visit.names)),
            "paused": visit.sections.read("the pause", lambda: is_paused(view)),
            "keyring": home_status.keyring(view),
            "busy": [] if visit.past else hall.jobs.busy_with(),
            "landing_if_green": [] if visit.past else hall.jobs.titles_of(Verb.GATE_AND_LAND),
            "sweep_failures": [] if visit.past else hall.sweep_failures,
        }
        context = {**frame, **gather(visit)}
        # A page that is only bringing itself up to date must not take a notice from the one that the owner opens.
        notices = [] if visit.past or "x-live" in request.headers else hall.jobs.take_notices()
        return HTMLResponse(TEMPLATES.get_template(template).render(context, notices=notices))


def refusal_page(hall: Hall, request: Request, refusal: Refusal, back: str | None = None) -> Response:
    """Show a refusal, at the moment and in the brain that were asked for, as far as those are not its cause.

    `back` is the page whose button was pressed. With none, the way back is to the tray.
    """
    context = {"refusal": refusal, "evidence": phrases.refusal_evidence(refusal), "back": back}
    asked = dict(parse_qsl(urlsplit(back).query)) if back else request.query_params
    page: Response = PlainTextResponse(f"{phrases.refusal_line(refusal)}\n{refusal.next_move}\n")
    for names in (("at", "brain"), ("at",), ("brain",), ()):
        query = urlencode({name: asked[name] for name in names if name in asked})
        narrowed = Request({**request.scope, "query_string": query.encode()})
        with suppress(Refusal):  # The frame needs the log too.
            page = render(hall, narrowed, "refusal.html", lambda visit: context, live=False)
            break
    page.status_code = status_of(refusal, request.method)
    return page


def status_of(refusal: Refusal, method: str) -> int:
    if method == "GET" and refusal.code.startswith("unknown_"):
        return 404
    return {Code.INVALID_INPUT: 400, Code.PASSKEY_REQUIRED: 403, Code.TOO_LARGE: 413}.get(refusal.code, 409)
