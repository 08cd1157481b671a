"""The first page: the tray, with a preview of each landing, and the board."""

from remit.adapters import plan_phrases
from remit.adapters.hall.render import Context, Visit
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.landing.batches import MAX_BATCH
from remit.domain.landing.merged_work import gate_of_work, merged_subject
from remit.domain.missions.derived_state import MissionState
from remit.service.missions.lookup import candidates_of
from remit.service.queries import board
from remit.service.queries.landing_preview import LandingPreviews
from remit.service.queries.landing_selection import selection_of
from remit.service.queries.plans import open_plans
from remit.service.queries.ready_missions import ready_subjects
from remit.service.queries.tray import Tray, TrayLimits, tray_of

CANDIDATES = 12
PRESENCES = 30
ROWS = 8
UNFOLLOWED = 40
_SHOWN_ABOVE = (MissionState.WAITING, MissionState.MERGED)


def tray(visit: Visit) -> Context:
    view, read, previews = visit.view, visit.sections.read, LandingPreviews(visit.app, visit.view)
    most_cards = visit.limit(CANDIDATES)
    limits = TrayLimits(max(most_cards, MAX_BATCH), MAX_BATCH, visit.limit(ROWS), visit.limit(UNFOLLOWED))
    shown = tray_of(previews, visit.states, OWNERS_SIGHT, limits, visit.sight.own)
    visit.sections.dropped += shown.non_claims
    merged = shown.merged.missions
    cards = read("the candidates' diffs", lambda: [previews.card(mission) for mission in shown.undecided])
    return {
        "tray": shown,
        "cards": cards and cards[:most_cards],
        "cards_left_out": len(shown.undecided[most_cards:]) + shown.undecided_left_out,
        "selection": selection_of(cards or (), visit.hall.jobs.busy_with())[:MAX_BATCH],
        "merged_subjects": [merged_subject(mission) for mission in merged],
        "ready_subjects": read("what is ready", lambda: ready_subjects(visit.states, shown.brains)[:MAX_BATCH]),
        "ungated": {each.mission_id for each in merged if not gate_of_work(each, candidates_of(view, each.mission_id))},
        "plans": read("the plans", lambda: open_plans(visit.states, visit.sight, limits.rows)),
        "words": plan_phrases,
        "most_rows": limits.rows,
        "most_presences": visit.limit(PRESENCES),
        "columns": read("the board", lambda: _columns(visit, shown, limits.rows)),
        "archived": read("the archive", lambda: board.archived(view, shown.brains)),
    }


def _columns(visit: Visit, shown: Tray, limit: int) -> list[board.StateGroup]:
    """Give the groups that have no section of their own, and then the missions that have ended."""
    ended = board.with_receipts(visit.states, shown.brains, limit)
    failed = [board.StateGroup(MissionState.FAILED, shown.failed, shown.failures or 0)] if shown.failed else []
    return [*(each for each in shown.groups or () if each.state not in _SHOWN_ABOVE), *failed, *ended]
