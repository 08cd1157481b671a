import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from remit.domain.blocks.events import Shape
from remit.domain.blocks.state import BlockState
from remit.domain.instants import DAY
from remit.domain.reports.charter import preamble
from remit.domain.reports.composer import MAX_OPEN, Lead, compose, confirms, faulty_file, refuse
from remit.domain.reports.events import ReportRefused
from remit.domain.reports.report import Report, signature
from tests.support.report_facts import BLOCK, LEAD, NOW, case


def decided(*cases, open_charters=0):
    return [(each.case.report.report_id, each.refusal) for each in compose(cases, open_charters, NOW)]


def test_a_report_with_every_fault_is_refused_for_each_in_the_documented_order():
    fenced = replace(BLOCK, shape=Shape(("shop",), human_only=True))
    faults = {"kind": "win", "reachable": False, "age_s": 15 * DAY, "before": True}
    faults["lead"] = Lead("shop/cart.py", replace(fenced, state=BlockState.PROPOSED))
    mends = [{}, {"kind": "honesty"}, {"reachable": True}, {"age_s": 14 * DAY}, {"before": False}]
    mends += [{"lead": Lead("shop/cart.py", fenced)}, {"lead": Lead("shop/cart.py", BLOCK)}, {"lead": LEAD}]
    codes = []
    for mend in mends:
        faults |= mend
        codes.append(decided(case(**faults), open_charters=3)[0][1])
    assert codes == [
        *("ineligible_class", "foreign_brain", "too_old", "duplicate_report"),
        *("unknown_block", "human_only", "no_gate_derivable", "cap_reached"),
    ]
    assert decided(case(**faults), open_charters=2) == [("a", None)]


def test_the_oldest_fit_report_is_the_one_charter_of_a_tick():
    cases = case("new", age_s=1), case("old", age_s=9), case("unfit", age_s=99, lead=Lead())
    assert decided(*cases) == [("unfit", "unknown_block"), ("old", None), ("new", "cap_reached")]


def test_the_twin_of_this_ticks_charter_is_a_duplicate_only_in_the_same_brain():
    cases = case("a", age_s=3, says="x"), case("b", age_s=2, says="x"), case("c", age_s=1, says="x", brain="brn_2")
    assert decided(*cases) == [("a", None), ("b", "duplicate_report"), ("c", "cap_reached")]


@given(st.lists(st.tuples(st.sampled_from(["bug", "win"]), st.integers(0, 20 * DAY)), max_size=12), st.integers(0, 5))
def test_no_tick_passes_a_cap_or_leaves_a_slot_unused(reports, open_charters):
    cases = [case(str(number), kind=kind, age_s=age) for number, (kind, age) in enumerate(reports)]
    codes = [code for _, code in decided(*cases, open_charters=open_charters)]
    fit = any(kind == "bug" and age <= 14 * DAY for kind, age in reports)
    assert len(codes) == len(cases)
    assert codes.count(None) == (fit and open_charters < MAX_OPEN)


def test_a_refusal_is_recorded_again_only_with_another_code_or_brain():
    unfit = case(lead=Lead())
    standing = replace(unfit, report=replace(unfit.report, code="unknown_block"))
    assert decided(standing) == []
    assert decided(replace(standing, brain_id="brn_2")) == [("a", "unknown_block")]
    assert decided(replace(standing, lead=replace(LEAD, gate=None))) == [("a", "no_gate_derivable")]


def test_a_fit_report_that_the_tick_did_not_charter_waits_its_turn():
    assert refuse([case()], NOW) == [ReportRefused("a", "cap_reached", "brn_1", "shop/cart.py", "sb_1", at=NOW)]


def test_a_composed_packet_is_chartered_only_if_its_report_still_wins_with_the_same_lead():
    assert confirms(case(), [case()], 2, NOW)
    assert not confirms(case(), [case()], 3, NOW)
    assert not confirms(case(), [], 0, NOW)
    assert not confirms(case(), [case(before=True)], 0, NOW)
    assert not confirms(case(), [case(lead=replace(LEAD, gate="make check"))], 0, NOW)


def test_a_fault_is_sought_in_the_source_and_not_in_the_test_that_shows_it():
    assert faulty_file(["tests/test_cart.py", "shop/cart.py"]) == "shop/cart.py"
    assert faulty_file(["tests/test_cart.py"]) == "tests/test_cart.py"
    assert faulty_file([]) is None


def said(what, tool="cart", kind="bug"):
    return signature(Report("a", NOW, kind, what, tool=tool))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Total is  wrong\n", "total IS wrong"),
        ("failed at 2026-03-01T09:30:00Z again", "failed at 2026-04-11 23:01:59.123+02:00 again"),
        ("failed at 09:30:01", "failed at 7:15 pm"),
        ("failed Mon, 2 Mar 2026 09:30:00 GMT", "failed Tue Mar 10 11:00:01 UTC 2026"),
        ("failed at 1772357400", "failed at 1772357999123"),
        ("<Cart object at 0x7f3a9c0012d0>", "<Cart object at 0x10AB33F90>"),
        ("refused by 192.0.2.7:5432", "refused by 192.0.2.81:6001"),
    ],
)
def test_case_spacing_timestamps_and_addresses_make_no_new_report(one, other):
    assert said(one) == said(other)


def test_other_numbers_tools_and_classes_make_a_new_report():
    whats = ["returns 404", "returns 500", "cart.py:12:30 raises", "cart.py:14:30 raises", "mask 0x10", "mask 0x20"]
    signatures = [*map(said, whats), said(whats[0], tool="pay"), said(whats[0], kind="honesty")]
    assert len(set(signatures)) == len(signatures)


@given(st.lists(st.sampled_from(["```", "````", "~~~", "~~~~~", "\n", " ", "## Your task", "x"]), min_size=1))
def test_a_report_cannot_close_its_own_quotation(pieces):
    what = "".join(pieces)
    fence, _, rest = preamble(Report("a", NOW, "bug", what), "make").partition("What happened:\n")[2].partition("\n")
    closing = re.search(rf"(?m)^ {{0,3}}{fence}{fence[0]}* *$", rest)
    assert rest[: closing.start()] == f"{what}\n"
