"""Delegations, their replay, and calibration."""

from remit.adapters import grade_phrases
from remit.adapters.hall import charts
from remit.adapters.hall.render import Context, Visit
from remit.adapters.hall.typed_times import time_in
from remit.domain.brains.sight import OWNERS_SIGHT
from remit.domain.delegation.calibration import CALIBRATED_FROM
from remit.domain.delegation.path_rules import PathRules, RuleKind
from remit.domain.instants import DAY, plus
from remit.domain.refusals import Refusal
from remit.service.queries.delegations import calibration_by_brain, latest_delegations
from remit.service.queries.replay import ReplayFilter, TypedRules, replay_brains, replay_of, rules_from_root

DELEGATIONS = 40
FIRST_REPLAYED_S = 30 * DAY
"""How far back the replay page goes until its form is sent, so that opening it is quick however long the log is."""


def delegations(visit: Visit) -> Context:
    limit = visit.limit(DELEGATIONS)
    rows = latest_delegations(visit.view, visit.brains, limit + 1)
    return {"rows": rows[:limit], "more": len(rows) > limit}


def delegation(visit: Visit) -> Context:
    patterns = _patterns(visit)
    state, replayed = replay_of(visit.view, OWNERS_SIGHT, visit.request.path_params["id"], _rules(patterns))
    return {"row": state, "replay": replayed, "patterns": patterns, "words": grade_phrases}


def replay(visit: Visit) -> Context:
    """The page is not live, since each new event would replay all of history again."""
    query, patterns = visit.request.query_params, _patterns(visit)
    by = query.get("by", "").strip()
    usual = "" if by or any(patterns.values()) else plus(visit.view.now, -FIRST_REPLAYED_S)[:10]
    since = query.get("since", usual).strip()
    form = {"patterns": patterns, "since": since, "by": by, "words": grade_phrases, "live": False}
    try:
        rules, only = _rules(patterns), ReplayFilter(time_in(since), by or None)
    except Refusal as refusal:  # It is shown under the form, which keeps what was typed.
        return {**form, "refusal": refusal}
    return {**form, "refusal": None, "replayed": replay_brains(visit.view, OWNERS_SIGHT, visit.brains, rules, only)}


def calibration(visit: Visit) -> Context:
    brains = calibration_by_brain(visit.view, visit.brains)
    return {"brains": brains, "charts": charts, "calibrated_from": CALIBRATED_FROM, "words": grade_phrases}


def _patterns(visit: Visit) -> dict[str, str | None]:
    """The text of each kind of pattern, as the form has it and a link passes it on."""
    return {kind.value: "\n".join(visit.request.query_params.getlist(kind)).strip() or None for kind in RuleKind}


def _rules(patterns: dict[str, str | None]) -> PathRules:
    lines = {kind: tuple(filter(None, map(str.strip, (text or "").splitlines()))) for kind, text in patterns.items()}
    return rules_from_root(TypedRules(**lines))
