import pytest
from msgspec.structs import replace

from remit.domain.ranking import tuning
from remit.domain.ranking.candidates import Candidates
from remit.domain.ranking.cases import Trial
from remit.domain.ranking.events import Contest, Scores, Tuned, TuningReset, evolve
from remit.domain.ranking.function_matching import Functions
from remit.domain.ranking.links import Link
from remit.domain.ranking.scoring import Prediction, summarise
from remit.domain.ranking.shipped import SHIPPED
from remit.domain.ranking.survey import Parameters
from remit.domain.refusals import Refusal
from tests.support.given import Given
from tests.support.presences import NOON

FITTED = Parameters("tuned-1", {}, {})
WON = Contest(40, 20, Scores(0.5, 0.5, 0.5, 0.5), Scores(0.7, 0.7, 0.5, 0.5), 0.1, 0.02, 0.03, 0.05)
ADOPTED = Tuned("brain", "coder", FITTED, WON, at=NOON)


def adopting(adopted=None, **changed):
    return tuning.adopt(adopted, tuning.FitResult(SHIPPED, 60, FITTED, replace(WON, **changed)), "brain", "coder", NOON)


def test_parameters_that_win_on_later_cases_are_adopted():
    Given(evolve).when(lambda adopted: adopting(adopted)[0]).then(ADOPTED)
    assert adopting()[1] == "They gained 10.0% on the 20 later cases."


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        ({"gain": 0.0}, "did no better than the present ones on the 20 later cases"),
        ({"gain": 0.02}, "within chance"),
        ({"tuned": Scores(0.9, 0.9, 0.49, 0.9)}, "found fewer"),
        ({"tuned_calibration_error": 0.051}, "less true"),
        ({"tuned_calibration_error": 0.051, "present_calibration_error": None}, "less true"),
    ],
)
def test_parameters_that_do_not_clearly_win_are_not_adopted(changed, reason):
    events, said = adopting(**changed)
    assert (events, reason in said) == ([], True)


@pytest.mark.parametrize("error", [0.2, None])
def test_probabilities_need_only_be_as_true_as_the_present_ones(error):
    assert adopting(present_calibration_error=0.2, tuned_calibration_error=error)[0] != []


def test_a_fit_is_dropped_if_the_parameters_changed_meanwhile():
    Given(evolve, ADOPTED).when(lambda adopted: adopting(adopted)[0]).then()
    assert adopting(FITTED)[1] == "The parameters were changed while these were fitted."


def test_only_adopted_parameters_are_reset():
    def reset(adopted):
        return tuning.reset(adopted, "brain", "coder", NOON)

    undone = TuningReset("brain", "coder", at=NOON)
    Given(evolve, ADOPTED).when(reset).then(undone)
    Given(evolve, ADOPTED, undone).when(reset).then()


def a_trial(answer="b.py", support=1.0):
    """The shipped weights put `a.py` first."""
    signals, links = {"path.depth": [0.0, 1.0], "made.up": [0.0, 9.0]}, {link: {} for link in Link}
    found = Candidates(["a.py", "b.py"], [0, 0], signals, lambda _: links, [0.0, 0.0], Functions(), False)
    return Trial(found, frozenset({answer}), support)


def test_too_few_cases_are_not_fitted():
    result = tuning.fit_and_test(SHIPPED, [a_trial()] * 58, [a_trial()])
    reason = "History and outcomes give 59 cases, and a fair test needs 60."
    assert tuning.adopt(None, result, "brain", "coder", NOON) == ([], reason)


def test_a_fit_is_tested_on_the_last_third_of_each_series_which_it_has_not_seen():
    series = [a_trial()] * 20 + [a_trial("a.py")] * 10
    result = tuning.fit_and_test(SHIPPED, series, series)
    contest = result.contest
    assert (result.present, result.cases, contest.fitted_on, contest.tested_on) == (SHIPPED, 60, 40, 20)
    assert (contest.present.first_file_right, contest.tuned.first_file_right, contest.gain) == (1, 0, -0.25)
    assert result.tuned == tuning.tuned_on([a_trial()] * 40)
    assert contest.present_calibration_error < contest.tuned_calibration_error


def test_a_contest_gives_the_mean_gain_and_its_standard_error():
    tuned = tuning.tuned_on([a_trial()] * 40)
    contest = tuning.contest(40, [a_trial(), a_trial(), a_trial("a.py")], SHIPPED, tuned)
    assert (contest.gain, contest.standard_error) == (0.0833, 0.1667)


@pytest.mark.parametrize(("weak", "support", "level"), [(1, 0.3, 0.6), (2, 0.4, 0.4), (2, 0.1, 0.25)])
def test_abstention_is_as_strict_as_refuses_one_real_task_in_a_hundred(weak, support, level):
    trials = [a_trial(support=support)] * weak + [a_trial()] * (100 - weak)
    assert tuning.thresholds_for(trials, SHIPPED.weights)["support"] == level


@pytest.mark.parametrize(("first_right", "level"), [(3, 0.35), (1, 0.2)])
def test_a_second_anchor_is_expected_to_change_only_where_that_is_more_often_right(first_right, level):
    trials = [a_trial("a.py", 0.5)] * first_right + [a_trial("b.py", 0.5)]
    each_at_32_percent = {"odds.bias": -0.75}
    assert tuning.thresholds_for(trials, each_at_32_percent)["expected"] == level


def test_different_fits_have_different_names():
    assert tuning.tuned_on([a_trial()] * 9).name != tuning.tuned_on([a_trial("a.py")] * 9).name


RIGHT, ABSTAINED = Prediction(("a",), frozenset("a"), (0.75,)), Prediction((), frozenset("a"))


def test_a_backtest_counts_an_abstention_as_a_miss():
    result = summarise(9, [(RIGHT, ABSTAINED), (RIGHT, ABSTAINED), (ABSTAINED, RIGHT)], SHIPPED)
    assert (result.commits, result.cases, result.parameters, result.abstained) == (9, 3, "shipped", 0.3333)
    assert (result.remit.first_file_right, result.bm25.first_file_right) == (0.6667, 0.3333)
    assert (result.calibration_error, [each.anchors for each in result.reliability]) == (0.25, [2])


def test_a_backtest_says_when_its_figures_are_rough_or_flattering():
    def caveats(cases, parameters):
        return " ".join(summarise(cases, [(RIGHT, RIGHT)] * cases, parameters).non_claims[1:])

    assert caveats(50, SHIPPED) == ""
    assert "rough" in caveats(49, SHIPPED)
    assert "fitted on some" in caveats(50, FITTED)


def test_a_backtest_with_no_case_is_refused():
    with pytest.raises(Refusal) as raised:
        summarise(9, [], SHIPPED)
    assert (raised.value.code, raised.value.evidence) == ("not_enough_history", {"commits": 9})
