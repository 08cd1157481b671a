"""Fitting the ranker to one brain's history and outcomes, and undoing that."""

from itertools import groupby

from remit.domain.callers import Caller
from remit.domain.delegation.learned_paths import needed_paths, weight_of
from remit.domain.ranking import tuning
from remit.domain.ranking.cases import Case, Stretch
from remit.domain.ranking.events import Contest, Tuned, TuningReset
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.trials import trial_of
from remit.domain.values import Value
from remit.domain.wording import counted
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
    contest: Contest | None = None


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
    counts = len(history), len(outcomes)
    if sum(counts) < tuning.MIN_CASES:
        reason = f"History and outcomes give {counted(sum(counts), 'case')}, and a fair test needs {tuning.MIN_CASES}."
        return RankerTuning(False, reason, present.name, *counts)

    earlier, later = tuning.split(history, outcomes)
    tuned = tuning.tuned_on(earlier)
    contest = tuning.contest(len(earlier), later, present, tuned)
    if objection := tuning.objection(contest):
        return RankerTuning(False, objection, present.name, *counts, contest)
    with app.log.transaction() as log:
        if (current := parameters_of(log, brain_id) or SHIPPED) != present:
            return RankerTuning(
                False, "The parameters were changed while these were fitted.", current.name, *counts, contest
            )
        log.append(Tuned(brain_id, caller.agent, tuned, contest, at=log.now))
    return RankerTuning(
        True, f"They gained {contest.gain:.1%} on the {len(later)} later cases.", tuned.name, *counts, contest
    )


def reset(app: App, caller: Caller) -> Reset:
    brain_id = bind(app, caller).brain.brain_id
    with app.log.transaction() as log:
        if is_tuned := parameters_of(log, brain_id) is not None:
            log.append(TuningReset(brain_id, caller.agent, at=log.now))
    return Reset(is_tuned)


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
