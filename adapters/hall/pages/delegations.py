"""Delegations, their replay, and calibration."""

from remit.adapters.hall import charts
from remit.adapters.hall.visits import Context, Visit
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.delegation.calibration import CALIBRATED_FROM
from remit.domain.delegation.replay import replay
from remit.projections.calibration import Calibrations
from remit.projections.delegations import Delegations
from remit.service.delegation.lookup import load_delegation, resolve

DELEGATIONS = 40


def delegations(visit: Visit) -> Context:
    limit, listed = visit.limit(DELEGATIONS), visit.view.of(Delegations)
    rows = [row for brain_id in visit.brain_ids for row in listed.latest(brain_id, limit + 1)]
    return {"rows": sorted(rows, key=lambda row: -row.position)[:limit], "more": len(rows) > limit}


def delegation(visit: Visit) -> Context:
    name = resolve(visit.view, OWNERS_SIGHT, visit.request.path_params["id"])
    return {"row": visit.view.of(Delegations).rows[name], "replay": replay(load_delegation(visit.view, name))}


def calibration(visit: Visit) -> Context:
    found = visit.view.of(Calibrations)
    brains = [
        {
            "name": brain.name,
            "calibration": found.of(brain.brain_id),
            "history": charts.over_time(found.over_time(brain.brain_id)),
            "dots": charts.reliability(found.reliability(brain.brain_id)),
        }
        for brain in visit.brains
        if found.of(brain.brain_id).rows
    ]
    return {"brains": brains, "calibrated_from": CALIBRATED_FROM}
