"""Saving what the owner has typed. It is no act: nothing is recorded, and no agent sees it."""

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from remit.adapters.hall.act_endpoints import return_page
from remit.adapters.hall.review_fields import settled
from remit.adapters.hall.state import Hall


def save(hall: Hall, request: Request) -> Response:
    """A script saves a field as it stands. A button saves the form, and leads on to the page that it names."""
    form = request.state.form
    if request.headers.get("accept") == "application/json":
        return JSONResponse({"kept": hall.drafts.keep(form.get("subjects", ""), form)})
    hall.drafts.keep(form.get("subjects", ""), settled(form))
    return RedirectResponse(return_page({"back": form.get("then") or form.get("back", "")}), 303)
