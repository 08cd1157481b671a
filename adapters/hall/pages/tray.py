"""The first page: the tray, with a preview of each landing, and the board."""

from remit.adapters import plan_phrases
from remit.adapters.hall import syntax
from remit.adapters.hall.render import Context, Visit
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.landing.batches import MAX_BATCH
from remit.domain.landing.merged_work import gate_of_work, merged_subject
from remit.domain.missions.derived_state import MissionState
from remit.domain.review.lines import lines_of
from remit.service.missions.lookup import candidates_of
from remit.service.missions.runs import gate_runs
from remit.service.queries import board
from remit.service.queries.diff_review import Listing
from remit.service.queries.landing_preview import CandidateCard, LandingPreviews
from remit.service.queries.landing_selection import selection_of
from remit.service.queries.left_edit_review import LeftEditReview, review_of
from remit.service.queries.plans import open_plans
from remit.service.queries.ready_missions import ready_subjects
from remit.service.queries.tray import Tray, TrayLimits, tray_of, with_block_names

CANDIDATES = 12
SELECTABLE = 30
"""How many "Land all" lists at first. Each costs a trial merge and a diff whenever the target has moved."""
PRESENCES = 30
ROWS = 8
UNFOLLOWED = 40
_SHOWN_ABOVE = (MissionState.NEEDS_YOU, MissionState.WAITING, MissionState.MERGED, MissionState.READY)


def tray(visit: Visit) -> Context:
    view, read = visit.view, visit.sections.read
    previews = LandingPreviews(visit.app, view, visit.states.observer.refs)
    most_cards = visit.limit(CANDIDATES)
    most_listed = max(most_cards, min(visit.limit(SELECTABLE), MAX_BATCH))
    limits = TrayLimits(most_listed, MAX_BATCH, visit.limit(ROWS), visit.limit(UNFOLLOWED))
    shown = tray_of(visit.states, OWNERS_SIGHT, limits, visit.sight.own, previews.standings)
    visit.sections.dropped += shown.non_claims
    merged = shown.merged.missions
    cards = read("the candidates' diffs", lambda: [previews.card(mission) for mission in shown.undecided])
    return {
        **_candidates(visit, cards, most_cards, shown.undecided_left_out),
        "tray": shown,
        "collisions": [with_block_names(view, each) for each in shown.collisions or ()],
        "merged_subjects": [merged_subject(mission) for mission in merged],
        "left_edits": read("the uncommitted edits", lambda: _left_edits(visit, shown)),
        "gate_outputs": read("the gates' output", lambda: _gate_outputs(visit, shown)) or {},
        "ready_subjects": read("what is ready", lambda: ready_subjects(visit.states, shown.brains)[:MAX_BATCH]),
        "ungated": {each.mission_id for each in merged if not gate_of_work(each, candidates_of(view, each.mission_id))},
        "plans": read("the plans", lambda: open_plans(visit.states, visit.sight, limits.rows)),
        "words": plan_phrases,
        "most_rows": limits.rows,
        "most_presences": visit.limit(PRESENCES),
        "columns": read("the board", lambda: _columns(visit, shown, limits.rows)),
        "archived": read("the archive", lambda: board.archived(view, shown.brains)),
    }


def _candidates(visit: Visit, cards: list[CandidateCard] | None, most_cards: int, left_out: int) -> Context:
    """Give each candidate once, as a card or as a row. Those that can be ticked stand in the order of landing."""
    selection = [] if visit.past else selection_of(cards or (), visit.hall.jobs.busy_with())[:MAX_BATCH]
    choices = {each.mission.mission_id: each for each in selection} if selection[1:] else {}
    by_id, landing = {each.preview.mission.mission_id: each for each in cards or ()}, iter(choices)
    names = [next(landing) if name in choices else name for name in by_id]
    without_cards = [choices[name] for name in names[most_cards:] if name in choices]
    return {
        "cards": cards and [by_id[name] for name in names[:most_cards]],
        "choices": choices,
        "without_cards": without_cards,
        "cards_left_out": len(names[most_cards:]) - len(without_cards) + left_out,
    }


def _left_edits(visit: Visit, shown: Tray) -> list[tuple[LeftEditReview, dict[str, list[syntax.ColouredLine]]]]:
    """Give each checkout's edits, with the coloured lines of each file."""
    reviews = [review_of(visit.states, left) for left in shown.left_edits or ()]
    diffs = [file.diff for review in reviews for file in review.files]
    colours = iter(syntax.coloured([(diff.path, Listing(lines_of(diff.patch))) for diff in diffs]))
    return [(review, {file.diff.path: next(colours) for file in review.files}) for review in reviews]


def _gate_outputs(visit: Visit, shown: Tray) -> dict[str, str]:
    """By mission, the end of what its gate printed, where that made no candidate of its newest commit."""
    refused = (m for group in shown.groups or () for m in group.missions if m.gate and m.gate.refusal)
    runs = ((m, run) for m in refused for run in gate_runs(visit.view, m.mission_id))
    return {m.mission_id: run.output_tail for m, run in runs if m.gate and run.commit == m.gate.commit}


def _columns(visit: Visit, shown: Tray, limit: int) -> list[board.StateGroup]:
    """Give the groups that have no section of their own, and then the missions that have ended."""
    ended = board.with_receipts(visit.states, shown.brains, limit)
    failed = [board.StateGroup(MissionState.FAILED, shown.failed, shown.failures or 0)] if shown.failed else []
    return [*(each for each in shown.groups or () if each.state not in _SHOWN_ABOVE), *failed, *ended]
