"""Fitting parameters to one brain, and deciding whether to adopt them."""

from collections.abc import Sequence
from hashlib import sha256
from statistics import fmean, stdev

from msgspec import json

from remit.domain.instants import Instant
from remit.domain.ranking.cases import Trial
from remit.domain.ranking.events import Contest, Tuned, TuningReset
from remit.domain.ranking.fitting import fit
from remit.domain.ranking.ranker import completed
from remit.domain.ranking.scoring import Prediction, attempt, calibration_error, reliability, score
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.survey import Parameters
from remit.domain.values import Value
from remit.domain.wording import counted

MIN_CASES = 60
HELD_BACK = 1 / 3
STIFFNESS = 4.0
"""How firmly the weights are held to the shipped ones, which rest on thousands of cases."""
MAX_REFUSED = 0.01
SUPPORT_CHOICES = (0.25, 0.34, 0.4, 0.5, 0.6)
"""Even the lowest refuses gibberish."""
EXPECTED_CHOICES = (0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5)
MAX_CALIBRATION_ERROR = 0.05


class FitResult(Value, frozen=True):
    """Newly fitted parameters, and how they did against those that ranked when the fit began."""

    present: Parameters
    cases: int
    tuned: Parameters | None = None
    contest: Contest | None = None


def fit_and_test(present: Parameters, *series: Sequence[Trial]) -> FitResult:
    """Fit parameters on the earlier trials of each series, and test them on the later ones, if there are enough."""
    if (cases := sum(map(len, series))) < MIN_CASES:
        return FitResult(present, cases)
    cuts = [(trials, round(len(trials) * (1 - HELD_BACK))) for trials in series]
    earlier = [trial for trials, cut in cuts for trial in trials[:cut]]
    later = [trial for trials, cut in cuts for trial in trials[cut:]]
    tuned = tuned_on(earlier)
    return FitResult(present, cases, tuned, contest(len(earlier), later, present, tuned))


def adopt(
    adopted: Parameters | None, result: FitResult, brain_id: str, by: str | None, at: Instant
) -> tuple[list[Tuned], str]:
    """Adopt fitted parameters if they clearly beat those that still rank. Gives the reason either way."""
    if result.tuned is None or result.contest is None:
        return [], f"History and outcomes give {counted(result.cases, 'case')}, and a fair test needs {MIN_CASES}."
    if reason := _objection(result.contest):
        return [], reason
    if (adopted or SHIPPED) != result.present:
        return [], "The parameters were changed while these were fitted."
    reason = f"They gained {result.contest.gain:.1%} on the {result.contest.tested_on} later cases."
    return [Tuned(brain_id, by, result.tuned, result.contest, at=at)], reason


def reset(adopted: Parameters | None, brain_id: str, by: str | None, at: Instant) -> list[TuningReset]:
    """Go back to the shipped parameters, if others were adopted."""
    return [TuningReset(brain_id, by, at=at)] if adopted else []


def tuned_on(trials: Sequence[Trial]) -> Parameters:
    weights = fit(trials, SHIPPED.weights, STIFFNESS)
    thresholds = SHIPPED.thresholds | thresholds_for(trials, weights)
    return Parameters(f"tuned-{sha256(json.encode((weights, thresholds))).hexdigest()[:8]}", weights, thresholds)


def thresholds_for(trials: Sequence[Trial], weights: dict[str, float]) -> dict[str, float]:
    """Choose the strictest abstention that real tasks allow, and the most accurate line for an expected change."""
    allowed = (level for level in SUPPORT_CHOICES if fmean(t.support < level for t in trials) <= MAX_REFUSED)
    attempts = [attempt(trial, Parameters("", weights, {"support": 0.0})) for trial in trials]
    return {
        "support": max(allowed, default=SUPPORT_CHOICES[0]),
        "expected": max(EXPECTED_CHOICES, key=lambda level: fmean(_overlap(each, level) for each in attempts)),
    }


def contest(fitted_on: int, later: Sequence[Trial], present: Parameters, tuned: Parameters) -> Contest:
    before, after = ([attempt(trial, each) for trial in later] for each in (completed(present), tuned))
    gains = [fmean(new.marks) - fmean(old.marks) for old, new in zip(before, after, strict=True)]
    errors = (calibration_error(reliability(attempts)) for attempts in (before, after))
    spread = round(stdev(gains) / len(gains) ** 0.5, 4)
    return Contest(fitted_on, len(later), score(before), score(after), round(fmean(gains), 4), spread, *errors)


def _objection(result: Contest) -> str | None:
    """Why the tuned parameters should not be adopted, if there is a reason."""
    cases = f"on the {result.tested_on} later cases"
    if result.gain <= 0:
        return f"The tuned parameters did no better than the present ones {cases}."
    if result.gain <= result.standard_error:
        return f"The gain of {result.gain:.1%} {cases} is within chance (standard error {result.standard_error:.1%})."
    if result.tuned.recall_in_8 < result.present.recall_in_8:
        return f"The tuned parameters found fewer of the changed files {cases}."
    if (result.tuned_calibration_error or 0) > max(MAX_CALIBRATION_ERROR, result.present_calibration_error or 0):
        return f"The tuned probabilities were less true {cases}."
    return None


def _overlap(each: Prediction, level: float) -> float:
    """F1 of the expected change, which always has the first anchor."""
    likely = {path for path, chance in zip(each.offered, each.probabilities, strict=True) if chance >= level}
    expected = likely.union(each.offered[:1])
    return 2 * len(expected & each.answer) / (len(expected) + len(each.answer))
