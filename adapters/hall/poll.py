"""What an open page asks: every second, what has changed and what waits; in the past, the time under its slider."""

import os
from collections.abc import Iterator
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from remit.adapters.hall.state import Hall
from remit.adapters.hall.template_filters import moment_said
from remit.adapters.hall.visit import moment_asked
from remit.domain.brains.state import Brain
from remit.service.presences import live
from remit.service.queries import attempts, board, home_status
from remit.service.queries.questions import questions

MAX_ANNOUNCED = 10
_TO_TEN_SECONDS = len("2026-03-01T09:30:0")


def poll(hall: Hall, request: Request) -> Response:
    with hall.app.log.read() as view:
        brains, newest = home_status.brains(view), home_status.newest_candidates(view, MAX_ANNOUNCED)
        names = {brain.brain_id: brain.name for brain in brains}
        ringing = board.bell(view, names)
        # Presences lapse, branches move and ages grow with no event to say so.
        unlogged = (len(live(hall.app, view)), *_branch_changes(brains, hall.app.host), view.now[:_TO_TEN_SECONDS])
        at_work, asked = attempts.open_attempts(hall.app, view, names), questions(view, names)[-MAX_ANNOUNCED:]
        logs = (hall.app.programs.log_size(each.attempt.mission_id) for each in at_work if each.attempt.running)
        state = (view.head.hash, *unlogged, *logs, *hall.jobs.busy_with(), type(hall.verifier.result).__name__)
    waiting = [{"id": m.mission_id, "at": m.updated_at, "title": m.title, "brain": names[m.brain_id]} for m in newest]
    waiting += (
        {"id": q.mission_id, "at": q.at, "title": q.title, "brain": names[q.brain_id], "question": q.text}
        for q in asked
    )
    waiting.sort(key=lambda each: each["at"], reverse=True)
    return JSONResponse({"version": str(hash(state)), "bell": ringing, "waiting": waiting})


def moment(hall: Hall, request: Request) -> Response:
    with hall.app.log.read(moment_asked(request)) as view:
        return JSONResponse({"said": moment_said(view.now, view.head.position)})


def _branch_changes(brains: list[Brain], host: str) -> Iterator[int]:
    for clone in filter(None, (brain.primary(host) for brain in brains)):
        with suppress(OSError):
            yield os.stat(os.path.join(clone.common_dir, "refs", "heads")).st_mtime_ns
