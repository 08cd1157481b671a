"""One mission, with all that the owner needs to decide on it, and the page that asks before rejecting it."""

from msgspec.structs import asdict

from remit.adapters.hall import syntax
from remit.adapters.hall.render import Context, Visit
from remit.adapters.hall.review_fields import Review
from remit.service.queries.mission_review import mission_review, placed_comments, rejection

FILES = 100


def mission(visit: Visit) -> Context:
    typed = visit.request.path_params["id"]
    review = mission_review(visit.states, typed, visit.sections, most_files=visit.limit(FILES))
    draft = _draft(visit, review.mission.mission_id)
    placed = placed_comments(visit.app, visit.view, review, draft.comments)
    listings = [(file.diff.path, file.listing) for file in review.files]
    listings += ((listing.path or "", listing) for _, listing in (*review.followed, *placed.apart))
    colours = iter(syntax.coloured(listings))
    return asdict(review) | {
        "lines": {file.diff.path: next(colours) for file in review.files},
        "followed": [(each, next(colours)) for each, _ in review.followed],
        "apart": [(each, next(colours)) for each, _ in placed.apart],
        "beside": placed.beside,
        "draft": draft,
    }


def reject(visit: Visit) -> Context:
    shown = visit.request.query_params.get("candidate")
    mission, subject = rejection(visit.view, visit.request.path_params["id"], shown)
    return {"mission": mission, "subject": subject, "draft": _draft(visit, mission.mission_id)}


def _draft(visit: Visit, mission_id: str) -> Review:
    def read() -> Review:
        if "x-live" not in visit.request.headers:
            visit.hall.drafts.settle(mission_id)
        return visit.hall.drafts.review(mission_id)

    return (None if visit.past else visit.sections.read("your draft", read)) or Review()
