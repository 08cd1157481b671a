"""Rendering a page: one view of the log, the brains that the owner chose, and the frame that all pages share."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from remit.adapters import phrases
from remit.adapters.hall.state import Hall
from remit.adapters.hall.template_filters import TEMPLATES
from remit.adapters.moments import parse_moment
from remit.domain.brains.sight import OWNERS_SIGHT, Sight
from remit.domain.refusals import Code, Refusal
from remit.service.brains.binding import follow_origins
from remit.service.home import is_paused
from remit.service.ports.log import At
from remit.service.queries import board, home_status
from remit.service.queries.mission_states import MissionStates, reading_states
from remit.service.queries.sections import Sections
from remit.service.runners.arming import follow_armings

Context = Mapping[str, object]
MAX_SHOWN = 1_000
_MORE_FACTOR = 4


class Visit:
    """One request for a page: the view of the log that it reads, and the brains that the owner chose."""

    def __init__(self, hall: Hall, request: Request, states: MissionStates) -> None:
        view = states.view
        self.hall, self.app, self.request, self.view, self.states = hall, hall.app, request, view, states
        self.path = request.scope["path"].removeprefix(hall.auth.root)
        self.past = view is not view.present
        self.sections = Sections()
        self.every_brain = home_status.brains(view)
        wanted = request.query_params.get("brain")
        self.chosen = home_status.brain_named(view, wanted) if wanted else None
        self.brains = [self.chosen] if self.chosen else self.every_brain
        self.brain_ids = [brain.brain_id for brain in self.brains]
        self.sight = Sight(self.chosen.brain_id, frozenset(), confined=True) if self.chosen else OWNERS_SIGHT
        self.names = {brain.brain_id: brain.name for brain in self.every_brain}

    def limit(self, usual: int) -> int:
        """Give a list's length, which "Show more" raises. Lists are cut so that a long log costs a page nothing."""
        return min(usual * _MORE_FACTOR ** min(self.number("more"), 5), MAX_SHOWN)

    def number(self, name: str) -> int:
        given = self.request.query_params.get(name, "")
        return int(given) if given.isdecimal() and len(given) < 19 else 0

    def address(self, path: str) -> str:
        """Give the address of one of the Hall's paths. Every link, form and script of a page goes through here."""
        return self.hall.auth.root + path

    def link(self, path: str, **query: object) -> str:
        """Give the address of another page, with the choice of brain and the moment kept."""
        kept = {"brain": self.chosen and self.chosen.name, "at": self.request.query_params["at"] if self.past else None}
        return self.address(_url(path, kept | query))

    def here(self, **changes: object) -> str:
        """Give the address of this page, with some of its query changed."""
        return self.address(self.page(**changes))

    def page(self, **changes: object) -> str:
        """Give this page's path and query, as a form names the page to return to."""
        return _url(quote(self.path), {**self.request.query_params, **changes})


def render(
    hall: Hall, request: Request, template: str, gather: Callable[[Visit], Context], *, live: bool = True
) -> Response:
    with suppress(Refusal):  # A log that cannot be written is still shown. Land asks again.
        follow_origins(hall.app)
        follow_armings(hall.app)
    with reading_states(hall.app, _moment(request), thorough=False) as states:
        view, visit = states.view, Visit(hall, request, states)
        frame = {
            "visit": visit,
            "now": view.now,
            "seen": view.head,
            "csrf": hall.auth.csrf,
            "live": live and not visit.past,
            "bell": visit.sections.read("the bell", lambda: board.bell(view.present, visit.names)),
            "paused": visit.sections.read("the pause", lambda: is_paused(view)),
            "keyring": home_status.keyring(view),
            "busy": hall.jobs.busy_with(),
        }
        context = {**frame, **gather(visit)}
        # A page that is only bringing itself up to date must not take a notice from the one that the owner opens.
        notices = [] if "x-live" in request.headers else hall.jobs.take_notices()
        return HTMLResponse(TEMPLATES.get_template(template).render(context, notices=notices))


def refusal_page(hall: Hall, request: Request, refusal: Refusal, back: str) -> Response:
    context = {"refusal": refusal, "evidence": phrases.refusal_evidence(refusal), "back": back}
    plain = Request({**request.scope, "query_string": b""})
    try:
        page = render(hall, plain, "refusal.html", lambda visit: context, live=False)
    except Refusal:  # The frame needs the log too.
        page = PlainTextResponse(f"{phrases.refusal_line(refusal)}\n{refusal.next_move}\n")
    page.status_code = status_of(refusal, request.method)
    return page


def status_of(refusal: Refusal, method: str) -> int:
    if method == "GET" and refusal.code.startswith("unknown_"):
        return 404
    return {Code.INVALID_INPUT: 400, Code.PASSKEY_REQUIRED: 403, Code.TOO_LARGE: 413}.get(refusal.code, 409)


def _moment(request: Request) -> At:
    if not (text := request.query_params.get("at", "").strip()):
        return None
    try:
        return parse_moment(text)
    except (ValueError, OverflowError):
        next_move = "Give a position, or a time such as 2026-03-01 09:30."
        raise Refusal(Code.INVALID_INPUT, "That is no moment of the log.", next_move) from None


def _url(path: str, query: Mapping[str, object]) -> str:
    given = {name: value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given)}" if given else path
