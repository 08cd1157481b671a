"""One mission, with all that the owner needs to decide on it."""

from msgspec.structs import asdict

from remit.adapters.hall.render import Context, Visit
from remit.service.queries.mission_review import mission_review

FILES = 100


def mission(visit: Visit) -> Context:
    typed = visit.request.path_params["id"]
    return asdict(mission_review(visit.states, typed, visit.sections, most_files=visit.limit(FILES)))
