"""The log itself, the figures drawn from it, and what protects it."""

from remit.adapters.hall.render import Context, Visit
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.refusals import Refusal
from remit.domain.topics import FAMILIES
from remit.service.owner.erasure import OUT_OF_REACH, preview
from remit.service.queries.log import page
from remit.service.queries.metrics import metrics_for

EVENTS = 40


def log(visit: Visit) -> Context:
    given = visit.request.query_params.get("topic")
    topic, last = given if given in FAMILIES else None, visit.view.head.position
    through = min(visit.number("through") or last, last)
    verdict = visit.hall.verifier.latest(visit.view.present.head.position)
    return {
        "page": visit.sections.read("the events", lambda: page(visit.app, through, EVENTS, topic)),
        "topic": topic,
        "families": list(FAMILIES),
        "verified": None if isinstance(verdict, Refusal) else verdict,
        "broken": verdict if isinstance(verdict, Refusal) else None,
    }


def metrics(visit: Visit) -> Context:
    brain_id = visit.chosen.brain_id if visit.chosen else None
    return {"metrics": metrics_for(visit.app, OWNERS_SIGHT, brain_id, visit.view.head.position if visit.past else None)}


def security(visit: Visit) -> Context:
    return {"passkey_lost": visit.hall.passkey_lost}


def erasure(visit: Visit) -> Context:
    text = visit.request.state.form.get("text", "").strip()
    found = preview(visit.app, text)
    return {"text": text, "preview": found, "seen": found.seen, "out_of_reach": OUT_OF_REACH}
