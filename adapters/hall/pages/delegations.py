"""Delegations, their replay, and calibration."""

from remit.adapters.hall import charts
from remit.adapters.hall.render import Context, Visit
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.delegation.calibration import CALIBRATED_FROM
from remit.domain.delegation.grading import meaning_of, remarks_on
from remit.service.queries.delegations import calibration_by_brain, latest_delegations, replay_of

DELEGATIONS = 40


def delegations(visit: Visit) -> Context:
    limit = visit.limit(DELEGATIONS)
    rows = latest_delegations(visit.view, visit.brains, limit + 1)
    return {"rows": rows[:limit], "more": len(rows) > limit}


def delegation(visit: Visit) -> Context:
    state, replay = replay_of(visit.view, OWNERS_SIGHT, visit.request.path_params["id"])
    caveats = [f"{caveat}: {meaning_of(caveat, replay.seen)}" for caveat in state.caveats if replay.seen]
    remarks = list(remarks_on(replay.seen)) if replay.seen else []
    return {"row": state, "replay": replay, "caveats": caveats, "remarks": remarks}


def calibration(visit: Visit) -> Context:
    brains = calibration_by_brain(visit.view, visit.brains)
    return {"brains": brains, "charts": charts, "calibrated_from": CALIBRATED_FROM}
