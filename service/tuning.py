"""Fitting the ranker to one brain's history and outcomes, and undoing that."""

from itertools import groupby

from remit.domain.callers import Caller
from remit.domain.delegation.learned_paths import needed_paths, weight_of
from remit.domain.ranking import tuning
from remit.domain.ranking.cases import Case, Stretch, trial_of
from remit.domain.ranking.events import Contest
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.values import Value
from remit.projections.delegations import Delegations
from remit.service.app import App
from remit.service.backtest import recent_stretches, replay
from remit.service.brains.binding import bind
from remit.service.delegation.lookup import load_delegation
from remit.service.ports.codemap import Progress, silently
from remit.service.ports.log import View
from remit.service.ranking import parameters_of

MAX_OUTCOMES = 200


class RankerTuning(Value, frozen=True):
    adopted: bool
    reason: str
    parameters: str
    """The name of those that rank from now on."""
    commit_cases: int
    outcome_cases: int
    contest: Contest | None


class Reset(Value, frozen=True):
    reset: bool
    """False if there was nothing to undo."""
    parameters: str = SHIPPED.name


def tune(app: App, caller: Caller, commits: int, progress: Progress = silently) -> RankerTuning:
    binding = bind(app, caller)
    brain_id, checkout = binding.brain.brain_id, binding.checkout
    with app.log.read() as view:
        present = parameters_of(view, brain_id) or SHIPPED
        graded = _outcomes(view, brain_id)
    history = replay(app.codemap, checkout, recent_stretches(app, checkout, commits)[1], trial_of, progress)
    outcomes = replay(app.codemap, checkout, graded, trial_of, progress)
    result = tuning.fit_and_test(present, history, outcomes)
    with app.log.transaction() as log:
        adopted, reason = tuning.adopt(parameters_of(log, brain_id), result, brain_id, caller.agent, log.now)
        log.append(*adopted)
        ranking = parameters_of(log, brain_id) or SHIPPED
    return RankerTuning(bool(adopted), reason, ranking.name, len(history), len(outcomes), result.contest)


def reset(app: App, caller: Caller) -> Reset:
    brain_id = bind(app, caller).brain.brain_id
    with app.log.transaction() as log:
        undone = tuning.reset(parameters_of(log, brain_id), brain_id, caller.agent, log.now)
        log.append(*undone)
    return Reset(bool(undone))


def _outcomes(view: View, brain_id: str) -> list[Stretch]:
    """The graded delegations that teach something, oldest first, each at the commit that its agent started from."""
    cases = []
    for row in reversed(view.of(Delegations).graded_after(brain_id, limit=MAX_OUTCOMES)):
        delegation = load_delegation(view, row.delegation_id)
        if delegation.debriefed and (head := delegation.baseline.snapshot.head):
            grade = delegation.debriefed.grade
            case = Case(delegation.packet.task, needed_paths(grade), weight_of(grade.outcome, grade.caveats))
            if case.paths and case.weight:
                cases.append((head, case))
    return [Stretch(head, tuple(case for _, case in run)) for head, run in groupby(cases, key=lambda pair: pair[0])]
