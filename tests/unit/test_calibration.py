"""The arithmetic of calibration, and what the ranker is taught, folded from events."""

from itertools import count

import pytest

from remit.domain.delegation.events import EvidenceAdded
from remit.domain.delegation.grades import Check
from remit.projections.calibration import Calibrations
from remit.projections.precedents import MAX_PRECEDENTS, Precedents
from remit.projections.projection import fold
from tests.support.delegations import debriefed, delegated

numbers = count()


def graded(*paths, outcome="success", evidence="tests pass", day=1, task="Fix a", **seen):
    at = f"2026-03-{day:02d}T09:00:00.000Z"
    given = delegated(delegation_id=f"dlg_{next(numbers)}", task=task, created_at=at)
    return [given, debriefed(given, *paths, claimed=outcome, evidence=evidence, at=at, **seen)]


def times(number, *paths, **facts):
    return [event for _ in range(number) for event in graded(*paths, **facts)]


def calibration(events):
    return fold(Calibrations, events).of("brain")


def test_below_thirty_rows_there_are_counts_and_no_ratios():
    result = calibration(times(29, "a"))
    assert (result.rows, result.calibrated, result.counts.touched, result.scope_precision) == (29, False, 29, None)


def test_ratios_are_over_all_touched_paths():
    result = calibration(times(20, "a") + times(10, "a", "b", "x", "y", "user", "fenced"))
    assert result.calibrated
    assert (result.scope_precision, result.miss_rate, result.anchor_precision) == (40 / 80, 20 / 80, 40 / 60)


def test_dependents_honesty_counts_neither_partial_nor_unstated_outcomes_as_failures():
    contact = times(4, "user", outcome="failure") + times(4, "user", outcome="partial") + times(9, "user", outcome=None)
    stayed = times(1, "a", outcome="failure") + times(9, "a") + times(9, "a", outcome=None)
    neither = times(5, "x", outcome="failure")
    assert calibration(contact + stayed + neither).dependents_honesty == pytest.approx(4 / 8 - 1 / 10)


def test_a_zero_denominator_is_unknown():
    result = calibration(times(30))
    assert (result.scope_precision, result.miss_rate, result.dependents_honesty) == (None, None, None)


def test_trusted_leaves_out_unverified_overlapped_uncertain_and_empty_rows():
    doubtful = graded("x", evidence=None) + graded("x", siblings=("dlg_x",)) + graded("x", doubts=("?",)) + graded()
    result = calibration(times(30, "a", drifted=("z",)) + doubtful)
    assert (result.rows, result.trusted.rows, result.trusted.miss_rate) == (34, 30, 0)


def test_later_evidence_amends_a_row_and_never_adds_one():
    given, record = graded("a")
    refuted = EvidenceAdded(given.delegation_id, "brain", Check("pytest", 1), "failure", [], at=record.at)
    result = calibration([given, record, refuted])
    assert (result.rows, result.trusted.rows, result.counts.stayed_failures) == (1, 1, 1)


def test_calibration_over_time_and_stated_against_observed_probability():
    folded = fold(Calibrations, times(10, "a") + times(30, "b", day=2))
    points = [(point.day, point.calibration.rows) for point in folded.over_time("brain")]
    assert points == [("2026-03-01", 10), ("2026-03-02", 40)]
    assert [(each.stated, each.observed) for each in folded.reliability("brain")] == [(0.25, 0.75), (0.75, 0.25)]


def test_failures_and_breaches_teach_no_file_and_doubtful_outcomes_weigh_less():
    events = graded("x", outcome="failure") + graded("x", "fenced")
    events += graded("a", "user") + graded("y", evidence=None) + graded("z", siblings=("dlg_x",))
    taught = {each.paths: each for each in fold(Precedents, events).like("brain", "Fix a")}
    assert taught.keys() == {("a", "user"), ("y",), ("z",)}
    assert (taught["a", "user"].missed, taught["a", "user"].weight) == (("user",), 1)
    assert 0 < taught["y",].weight < 1
    assert 0 < taught["z",].weight < 1


def test_an_old_precedent_is_found_behind_many_newer_ones():
    newer = [event for number in range(300) for event in graded("a", task=f"Mend the cart, part {number}")]
    found = fold(Precedents, graded("x", task="Mend the uploader's retries") + newer).like("brain", "Mend the uploader")
    assert ("x",) in [precedent.paths for precedent in found]
    assert len(found) <= MAX_PRECEDENTS
