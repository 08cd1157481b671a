"""Making a session's spends add up to its program's own total, and what is said of few missions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from remit.domain.usage.events import ProgramTotal, Spend
from remit.domain.usage.outcomes import MissionFate, Outcomes, Portion
from remit.domain.usage.sums import Sum
from remit.domain.usage.tokens import ModelUsage, Tokens
from remit.domain.usage.totals import is_news, restate

NOW = "2026-01-01T00:00:00.000Z"
BLANK = Spend("ses_1", 4, "brn_1", None, "claude-1", "claude", None, NOW, NOW, None, None, True, True)
MODELS, DOLLARS = st.sampled_from("abc"), st.floats(0, 500)
TOKENS = st.builds(Tokens, st.integers(1, 10**7), st.integers(0, 10**6))
SPENDS = st.builds(
    replace, st.just(BLANK), model=MODELS, tokens=TOKENS, usd=st.none() | DOLLARS, unfinished=st.integers(0, 3)
)


def price(model, tokens, at, requests):
    return (tokens.input + 5 * tokens.output) / 1e6


def total(usd, tokens, meter_id="first"):
    return ProgramTotal(usd, (ModelUsage("a", Tokens(tokens), usd),), meter_id)


@given(st.lists(SPENDS, max_size=6), st.dictionaries(MODELS, st.tuples(TOKENS, DOLLARS)), DOLLARS)
def test_whatever_the_lines_showed_the_restated_spends_add_up_to_the_total(spends, models, usd):
    own = ProgramTotal(usd, tuple(ModelUsage(name, *figures) for name, figures in models.items()), "first")
    restated = restate(spends, own, None, BLANK, price)
    whole = Sum.of(restated)
    assert (whole.cost_usd, whole.lower_bound, whole.at_list_prices) == (pytest.approx(usd, abs=1e-8), False, False)
    assert whole.input_tokens >= Sum.of(spends).input_tokens
    assert all(each.usd >= 0 for each in restated)
    assert [each.number for each in restated] == list(range(4, 4 + max(len(restated), len(spends))))


@pytest.mark.parametrize(
    ("later", "added"), [(total(5, 500), 2), (total(5, 500, "second"), 2), (total(2, 200, "second"), 2)]
)
def test_a_total_runs_on_from_the_last_unless_it_has_begun_again(later, added):
    spends = [replace(BLANK, model="a", tokens=Tokens(200), usd=1.0)]
    assert Sum.of(restate(spends, later, total(3, 300), BLANK, price)).cost_usd == added


def test_an_old_total_that_is_read_again_is_no_news():
    assert [is_news(total(usd, usd), total(3, 3)) for usd in (2, 3, 4)] == [False, False, True]


def test_a_rate_takes_ten_missions():
    assert [Portion.among([True] * count).rate for count in (9, 10)] == [None, 1]


def test_the_cost_for_each_landed_mission_is_a_rate_and_takes_ten_missions():
    nine = [MissionFate(landed=number < 4) for number in range(9)]
    assert [Outcomes.of(fates, 6.0).cost_per_landed_usd for fates in (nine, [*nine, MissionFate()])] == [None, 1.5]
