"""From a pressed button to a stamp: the one path that every act of the owner takes."""

import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from remit.adapters.hall.acts.registry import ACTS
from remit.adapters.hall.acts.request import ActRequest
from remit.adapters.hall.forms import read_form
from remit.adapters.hall.jobs import Job
from remit.adapters.hall.render import refusal_page, render
from remit.adapters.hall.review_fields import settled
from remit.adapters.hall.state import Hall
from remit.domain.passkeys.keyring import Passkey
from remit.domain.refusals import Refusal
from remit.domain.stamps import Act, Signature, Verb, challenge
from remit.service.owner.passkeys import make_stamp
from remit.service.queries.home_status import keyring, mission_title

PATIENCE_S = 20
"""How long a request waits for its act, before it hands over to a page that does."""


def perform(verb: Verb, hall: Hall, request: Request) -> Response:
    fields: Mapping[str, str] = request.state.form
    if verb in (Verb.SEND_BACK, Verb.REJECT):  # First, so that no refusal loses what was typed.
        hall.drafts.keep(fields.get("subjects", ""), settled(fields))
    form = read_form(verb, fields)
    signature, nonce = None, ""
    if fields.get("signature"):
        hall.challenges.spend(nonce := fields.get("nonce", ""), form.typed)
        signature = Signature(*(fields.get(field, "") for field in Signature.__struct_fields__))
    proven = ActRequest(hall, make_stamp(hall.app, form.act, form.seen, nonce, signature, hall.auth.site), form.typed)
    job = hall.jobs.start(form.act, return_page(fields), lambda: ACTS[verb](proven), _title_for(hall, form.act))
    if job.ended.wait(PATIENCE_S):
        return _show_outcome(hall, request, job)
    return RedirectResponse(f"/outcomes/{job.number}", 303)


def outcome(hall: Hall, request: Request) -> Response:
    job = hall.jobs.find(request.path_params["number"])
    if job is None:
        return RedirectResponse("/", 303)
    if job.outcome is not None:
        return _show_outcome(hall, request, job)
    page = render(hall, request, "working.html", lambda visit: {"job": job}, live=False)
    page.headers["Refresh"] = "2"
    return page


def signing_options(verb: Verb, hall: Hall, request: Request) -> Response:
    """Tell the browser what it must sign for this form: nothing, if no passkey is enrolled."""
    form, passkeys = read_form(verb, request.state.form), _passkeys(hall)
    if not passkeys or verb is Verb.FORGET_PASSKEYS:
        return JSONResponse(None)
    nonce = hall.challenges.nonce(form.typed)
    return _options(nonce, hall.challenges.signing_options(challenge(form.act, form.seen, nonce), passkeys))


def registration_options(hall: Hall, request: Request) -> Response:
    nonce = hall.challenges.nonce()
    return _options(nonce, hall.challenges.registration_options(nonce, _passkeys(hall)))


def register_passkey(hall: Hall, request: Request) -> Response:
    form: Mapping[str, str] = request.state.form
    return JSONResponse({"subject": hall.challenges.accept(form.get("nonce", ""), form.get("credential", ""))})


def return_page(form: Mapping[str, str]) -> str:
    """Give the page to return to, which can only be one of the Hall's own."""
    back = form.get("back", "")
    return back if re.fullmatch(r"/(?![/\\])[!-~]{0,2000}", back) else "/"


def _title_for(hall: Hall, act: Act) -> str | None:
    """Name the one mission that an act is for, since its notice may show on any page."""
    with hall.app.log.read() as view:
        return mission_title(view, act.subjects[0].partition(":")[0]) if len(act.subjects) == 1 else None


def _passkeys(hall: Hall) -> tuple[Passkey, ...]:
    with hall.app.log.read() as view:
        return keyring(view).passkeys


def _show_outcome(hall: Hall, request: Request, job: Job) -> Response:
    if isinstance(job.outcome, Refusal):
        job.told = True
        return refusal_page(hall, request, job.outcome, job.back)
    if job.outcome is None or job.outcome.page is None:
        return RedirectResponse(job.back, 303)
    brain = urlencode([pair for pair in parse_qsl(urlsplit(job.back).query) if pair[0] == "brain"])
    return RedirectResponse(f"{job.outcome.page}?{brain}".rstrip("?"), 303)


def _options(nonce: str, options: str) -> Response:
    body = msgspec.json.encode({"nonce": nonce, "options": msgspec.Raw(options)})
    return Response(body, media_type="application/json")
