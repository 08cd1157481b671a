"""The first page: the tray, with a preview of each landing, and the board."""

from remit.adapters.hall.render import Context, Visit
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.landing.batches import MAX_BATCH
from remit.domain.landing.decide import subject_of
from remit.service.queries import board
from remit.service.queries.landing_preview import LandingPreviews
from remit.service.queries.landing_selection import selection_of
from remit.service.queries.mission_states import MissionStates
from remit.service.queries.tray import TrayLimits, tray_of

CANDIDATES = 12
PRESENCES = 30
ROWS = 8


def tray(visit: Visit) -> Context:
    view, read, previews = visit.view, visit.sections.read, LandingPreviews(visit.app, visit.view)
    limits = TrayLimits(visit.limit(CANDIDATES), MAX_BATCH, visit.limit(ROWS))
    shown = tray_of(previews, visit.hall.merged_work, OWNERS_SIGHT, limits, visit.sight.own)
    visit.sections.dropped += shown.non_claims
    cards = read("the candidates' diffs", lambda: [previews.card(mission) for mission in shown.undecided])
    return {
        "tray": shown,
        "cards": cards,
        "selection": selection_of(cards or (), visit.hall.jobs.busy_with())[:MAX_BATCH],
        "merged_subjects": [subject_of(mission) for mission in shown.merged],
        "most_rows": limits.rows,
        "most_presences": visit.limit(PRESENCES),
        "columns": read(
            "the board", lambda: board.other_columns(MissionStates(visit.app, view), shown.brains, limits.rows)
        ),
        "archived": read("the archive", lambda: board.archived(view, shown.brains)),
    }
