"""The log itself, the figures drawn from it, and what protects it."""

from itertools import accumulate

import msgspec

from remit.adapters.hall.render import Context, Visit
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.refusals import Refusal
from remit.domain.reports.composer import MEANINGS
from remit.domain.topics import FAMILIES
from remit.service.owner.erasure import OUT_OF_REACH, preview
from remit.service.queries.log import LogPage, page
from remit.service.queries.metrics import metrics_for

EVENTS = 40
PAGE_BYTES = 500_000
"""A page ends before the event that would take it past this size. Its first event is shown whatever its size."""


def log(visit: Visit) -> Context:
    given = visit.request.query_params.get("topic")
    topic, last = given if given in FAMILIES else None, visit.view.head.position
    through = min(visit.number("through") or last, last)
    verdict = None if visit.past else visit.hall.verifier.latest(last)
    return {
        "page": visit.sections.read("the events", lambda: _within_size(page(visit.app, through, EVENTS, topic))),
        "topic": topic,
        "families": list(FAMILIES),
        "verified": None if isinstance(verdict, Refusal) else verdict,
        "broken": verdict if isinstance(verdict, Refusal) else None,
    }


def _within_size(found: LogPage) -> LogPage:
    """Cut the list and never an event, so that each can be read whole."""
    sizes = accumulate(len(msgspec.json.encode(each.payload)) for each in reversed(found.events))
    count = max(1, sum(size <= PAGE_BYTES for size in sizes))
    return LogPage(found.events[-count:], found.more or count < len(found.events))


def metrics(visit: Visit) -> Context:
    brain_id = visit.chosen.brain_id if visit.chosen else None
    return {"metrics": metrics_for(visit.app, OWNERS_SIGHT, brain_id, visit.at), "meanings": MEANINGS}


def security(visit: Visit) -> Context:
    return {"passkey_lost": visit.hall.passkey_lost and not visit.past}


def erasure(visit: Visit) -> Context:
    text = visit.request.state.form.get("text", "").strip()
    found = preview(visit.app, text)
    return {"text": text, "preview": found, "seen": found.seen, "out_of_reach": OUT_OF_REACH}
