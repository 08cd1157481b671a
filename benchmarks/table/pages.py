"""Each page of the Hall, asked for in this process, as a Hall that is already running serves it."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial

from starlette.testclient import TestClient

from benchmarks.hall import signed_in
from benchmarks.table.places import Place
from benchmarks.table.rows import READ, Limits, Table
from remit.adapters.bootstrap import Remit
from remit.adapters.hall.routes import CONFIRMATIONS, PAGES
from remit.adapters.hall.state import Hall

RECIPES = {
    "/": ("/", "Rename a module"),
    "/?at=": ("/?at={lately}", "Rename a module"),
    "/poll": ("/poll", "{mission}"),
    "/moment": ("/moment?at={lately}", "said"),
    "/missions/{id}": ("/missions/{mission}", "words.py"),
    "/missions/{id}/reject": ("/missions/{mission}/reject", "Rename a module"),
    "/activity": ("/activity", "fence"),
    "/plans": ("/plans", "{plan}"),
    "/plans/{id}": ("/plans/{plan}", "Say so"),
    "/map": ("/map", "rules"),
    "/reports": ("/reports", "fence"),
    "/delegations": ("/delegations", "{delegation}"),
    "/delegations/{id}": ("/delegations/{delegation}", "{file}"),
    "/calibration": ("/calibration", "first"),
    "/replay": ("/replay", "first"),
    "/runs": ("/runs", "{run}"),
    "/runs/{id}": ("/runs/{run}", "Fixed"),
    "/cost": ("/cost", "claude"),
    "/metrics": ("/metrics", "%"),
    "/memory": ("/memory", "A fence is a glob"),
    "/portfolio": ("/portfolio", "first"),
    "/why": ("/why", "{file}"),
    "/why?file=": ("/why?brain=first&file={file}", "claude-table"),
    "/log": ("/log", "presence"),
    "/security": ("/security", "passkey"),
    "/tidy": ("/tidy", "Tidy"),
}
"""The address of each page, and what it must show."""
POSTED = {"/erasure": ({"text": "A fence is a glob"}, "memory|claim"), "/security/last-passkey": ({}, "passkey")}
UNTIMED = dict.fromkeys(
    ("/missions/{id}/pull-request", "/missions/{id}/push", "/push"), "It needs a remote, and prepares a push to it."
)


def without_recipe() -> set[str]:
    return {*PAGES, *(path for _, path in CONFIRMATIONS)} - {*RECIPES, *POSTED, *UNTIMED}


def _waited(place: Place, client: TestClient, address: str, says: str, form: dict[str, str] | None = None) -> float:
    started = time.perf_counter()
    page = client.request("GET" if form is None else "POST", place.filled(address), data=form)
    seconds = time.perf_counter() - started
    place.require(address, page.text, says, succeeded=page.is_success and "could not be read" not in page.text)
    return seconds


def time_pages(table: Table, places: Sequence[Place]) -> None:
    with ExitStack() as stack:
        halls = [Hall(stack.enter_context(closing(Remit(each.home.environment))), 7364) for each in places]
        visits = [partial(_waited, each, signed_in(stack, hall)) for each, hall in zip(places, halls, strict=True)]
        for name, recipe in sorted(RECIPES.items(), key=lambda each: each[0] == "/log"):  # It starts a verification.
            table.repeated(f"Hall {name}", [partial(visit, *recipe) for visit in visits], Limits(READ))
        for path, (form, says) in POSTED.items():
            works = [
                partial(visit, path, says, form | {"csrf": hall.auth.csrf})
                for visit, hall in zip(visits, halls, strict=True)
            ]
            table.once(f"Hall {path}", works)
    for path, reason in UNTIMED.items():
        table.leave_out(f"Hall {path}", reason)
