"""The pages that show what a push would send, before the owner signs it."""

from msgspec.structs import asdict

from remit.adapters.hall.render import Context, Visit
from remit.domain.pushes.decide import MAX_TITLE_CHARACTERS
from remit.domain.refusals import Code, Refusal
from remit.service.queries.pull_request import propose_request
from remit.service.queries.repeated_push import propose_repeat
from remit.service.queries.target_push import propose_pushes


def pull_request(visit: Visit) -> Context:
    proposal = propose_request(visit.app, visit.view.present, visit.request.path_params["id"])
    return {**asdict(proposal), "longest_title": MAX_TITLE_CHARACTERS}


def push_again(visit: Visit) -> Context:
    repeat, review = propose_repeat(visit.app, visit.view.present, visit.request.path_params["id"])
    return {"repeat": repeat, "review": review}


def target_push(visit: Visit) -> Context:
    """A link names one candidate, and the tray's selection posts several."""
    given = visit.request.state.form if visit.request.method == "POST" else visit.request.query_params
    if not (subjects := list(dict.fromkeys(given.get("subjects", "").split()))):
        raise Refusal(Code.INVALID_INPUT, "Nothing is selected.", "Go back, and tick at least one.")
    proposals = propose_pushes(visit.app, visit.view.present, subjects)
    return {"proposals": proposals, "subjects": [*subjects, *(each.subject for each in proposals)]}
