"""Filing, chartering and dismissing a report, and what becomes of it."""

import pytest
from msgspec.structs import replace

from remit.domain.blocks.events import Shape
from remit.domain.blocks.state import Block, BlockState
from remit.domain.brains.sight import OWNERS_SIGHT, Sight
from remit.domain.brains.state import Brain
from remit.domain.chain import Head
from remit.domain.instants import plus
from remit.domain.missions.events import LetterPosted, MissionOpened, Opener
from remit.domain.missions.letters import Letter, Phase
from remit.domain.refusals import Code
from remit.domain.reports import decide
from remit.domain.reports.charter import Charter
from remit.domain.reports.composer import Lead
from remit.domain.reports.events import ReportChartered, ReportDismissed, ReportFiled, ReportRefused
from remit.domain.reports.isolation import may_see
from remit.domain.reports.report import Report, signature
from remit.domain.reports.state import Fate, Queue, ReportState, evolve, fate_of, link_repeat, queue_of
from remit.domain.stamps import Stamp, StampOrigin
from tests.support.given import Given

NOW = "2026-03-20T12:00:00.500Z"
REPORT = Report("a", plus(NOW, -60), "bug", "The total is negative", repo="shop")
STAMP = Stamp(next(iter(StampOrigin)), Head(1, "hash"))
BLOCK = Block("sb_1", "shop", "cart", BlockState.RATIFIED, Shape(("cart",)))
FENCED = replace(BLOCK, shape=Shape(("cart",), human_only=True))
LEAD = Lead("cart/total.py", BLOCK, "make test")
BRAINS = {name: Brain(name, name, None, None, (), isolated=name == "vault") for name in ("shop", "tools", "vault")}
CHARTERED = ReportChartered("a", "shop", "msn_1", "sb_1", "make test", "cart/total.py", STAMP, at=NOW)
DISMISSED = ReportDismissed("a", STAMP, at=NOW)


def filed(report=REPORT, brain_id="shop", filed_from=None):
    return ReportFiled(report.report_id, report, signature(report), brain_id, filed_from, at=NOW)


def refused(code, brain_id="shop"):
    return ReportRefused("a", code, brain_id, "cart/total.py", "sb_1", at=NOW)


def letter(phase):
    return Letter(phase, None, letter_id="l", mission_seq=1, prev_letter_id=None, at=NOW)


def posted(phase, mission_id="msn_1"):
    return LetterPosted(mission_id, "shop", letter(phase), at=NOW)


RETRIED = MissionOpened("msn_2", "shop", Opener.IMMUNE, letter(Phase.JUDGING), retry_of="msn_1", at=NOW)


def given(*events):
    return Given(evolve, *events)


def seen_from(own, **more):
    return Sight(own, frozenset({"vault"}), **more)


def files(report=REPORT, about=("shop",), seen=OWNERS_SIGHT, filed_from=None):
    return lambda known: decide.file(known, report, about, seen, filed_from, NOW)


def charters(brain_id="shop", lead=LEAD):
    return lambda report: decide.charter(report, Charter("msn_1", brain_id, lead), BRAINS, STAMP, NOW)


def dismisses(report):
    return decide.dismiss(report, STAMP, NOW)


def test_a_report_is_filed_once():
    given().when(files(filed_from="tools")).then(filed(filed_from="tools"))
    given(filed()).when(files()).then()


def test_a_filed_report_keeps_what_the_sweep_needs_and_a_plain_title():
    report = replace(REPORT, what="\x1b[31mThe total\x1b[0m\nis negative")
    said = (report.written_at, "bug", "The total is negative", "shop", signature(report))
    assert evolve(None, filed(report, filed_from="tools"), 7) == ReportState("a", 7, *said, "tools", "shop")


@pytest.mark.parametrize("about", [(), ("shop", "tools")])
def test_a_report_that_fits_no_single_brain_is_given_none(about):
    given().when(files(about=about)).then(filed(brain_id=None))


def test_a_report_from_the_future_was_written_now():
    given().when(files(replace(REPORT, written_at=plus(NOW, 60)))).leaves(written_at=NOW)


@pytest.mark.parametrize(("own", "about"), [("shop", ["shop", "vault"]), ("vault", ["shop"]), ("vault", [])])
def test_a_report_is_not_filed_into_or_out_of_an_isolated_brain_even_if_it_is_known(own, about):
    given(filed()).when(files(about=about, seen=seen_from(own))).refuses("isolated_brain")


@pytest.mark.parametrize(
    ("seen", "about"),
    [(seen_from("vault"), "vault"), (seen_from("tools"), "shop"), (seen_from("vault", owner=True), "shop")],
)
def test_a_report_is_filed_inside_an_isolated_brain_between_open_ones_and_by_the_owner(seen, about):
    given().when(files(about=[about], seen=seen)).leaves(brain_id=about)


@pytest.mark.parametrize(
    ("seen", "filed_from", "brain_id", "about", "shows"),
    [
        (seen_from("shop"), None, "tools", ["tools"], True),
        (seen_from("shop"), None, None, ["tools", "vault"], False),
        (seen_from("shop"), None, None, [], False),
        (seen_from(None, owner=True), None, None, [], True),
        (Sight("shop", frozenset()), None, None, [], True),
        (Sight("shop", frozenset(), confined=True), None, None, [], False),
        (seen_from("shop"), "vault", "shop", ["shop"], False),
        (seen_from("shop"), "shop", "vault", ["vault"], False),
        (seen_from("shop", confined=True), "tools", "shop", ["shop"], True),
        (seen_from("shop", confined=True), "shop", "tools", ["tools"], True),
        (seen_from("shop", confined=True), "tools", None, [], False),
    ],
)
def test_a_report_shows_only_where_each_brain_that_it_touches_may_be_seen(seen, filed_from, brain_id, about, shows):
    assert may_see(seen, given(filed(REPORT, brain_id, filed_from)).state, about) is shows


@pytest.mark.parametrize("before", [refused(Code.TOO_OLD), DISMISSED, refused(Code.FOREIGN_BRAIN, None)])
def test_the_owner_charters_a_report_that_was_refused_or_dismissed(before):
    chartered = given(filed(), before).when(charters())
    chartered.then(CHARTERED)
    chartered.leaves(code=None, dismissed=False, brain_id="shop", path="cart/total.py", block_id="sb_1")


@pytest.mark.parametrize(
    "lead", [Lead("cart/total.py", None, "make"), Lead(None, replace(FENCED, state=BlockState.PROPOSED), "make")]
)
def test_the_owners_charter_needs_no_ratified_block(lead):
    given(filed()).when(charters(lead=lead)).leaves(mission_id="msn_1", in_flight=True)


@pytest.mark.parametrize(
    ("filed_from", "act", "code"),
    [
        (None, charters(None), "foreign_brain"),
        (None, charters("nowhere"), "foreign_brain"),
        ("vault", charters("shop"), "isolated_brain"),
        ("shop", charters("vault"), "isolated_brain"),
        ("vault", charters("vault", Lead(gate="make")), "unknown_block"),
        ("tools", charters(lead=replace(LEAD, block=FENCED)), "human_only"),
        (None, charters("vault", replace(LEAD, gate=None)), "no_gate_derivable"),
    ],
)
def test_not_even_the_owner_charters_a_report_on_which_no_runner_could_work(filed_from, act, code):
    given(filed(filed_from=filed_from)).when(act).refuses(code)


@pytest.mark.parametrize("act", [charters(), dismisses])
def test_a_report_with_an_open_charter_is_neither_chartered_nor_dismissed(act):
    given(filed(), CHARTERED).when(act).refuses("invalid_transition", mission_id="msn_1")


def test_a_report_is_dismissed_once():
    given(filed()).when(dismisses).then(DISMISSED)
    given(filed(), DISMISSED).when(dismisses).then()


def test_a_refusal_says_where_the_report_led():
    report = given(filed(brain_id=None), refused(Code.HUMAN_ONLY)).state
    assert (report.code, report.brain_id, report.path, report.block_id) == (
        "human_only",
        "shop",
        "cart/total.py",
        "sb_1",
    )


@pytest.mark.parametrize(
    ("events", "fate", "queue"),
    [
        ([], Fate.WAITING, Queue.NEW),
        ([refused(Code.CAP_REACHED)], Fate.WAITING, Queue.SLOT),
        ([refused(Code.INELIGIBLE_CLASS, None)], Fate.PENDING, Queue.BRAIN),
        ([refused(Code.FOREIGN_BRAIN)], Fate.REFUSED, Queue.BRAIN),
        ([refused(Code.NO_GATE_DERIVABLE)], Fate.REFUSED, Queue.MAP),
        ([refused(Code.TOO_OLD)], Fate.REFUSED, None),
        ([DISMISSED], Fate.DISMISSED, None),
        ([CHARTERED, posted(Phase.MERGE_WAIT)], Fate.IN_FLIGHT, None),
        ([CHARTERED, posted(Phase.FAILED)], Fate.FAILED, None),
        ([CHARTERED, posted(Phase.LANDED)], Fate.FIXED, None),
        ([CHARTERED, posted(Phase.FAILED), RETRIED, posted(Phase.FAILED)], Fate.IN_FLIGHT, None),
        ([CHARTERED, posted(Phase.FAILED), RETRIED, posted(Phase.FAILED, "msn_2")], Fate.FAILED, None),
        ([CHARTERED, posted(Phase.LANDED), CHARTERED, posted(Phase.FAILED)], Fate.FAILED, None),
    ],
)
def test_a_reports_fate_and_what_it_waits_for_follow_its_events(events, fate, queue):
    report = given(filed(), *events).state
    assert (fate_of(report), queue_of(report)) == (fate, queue)


def test_the_mission_that_lands_is_the_one_that_fixed_the_report():
    report = given(filed(), CHARTERED, RETRIED, posted(Phase.LANDED)).state
    assert (report.mission_id, report.fixed_at, report.in_flight) == ("msn_1", NOW, False)


FIXED = given(filed(), CHARTERED, posted(Phase.LANDED)).state


def twin(written_at):
    return given(filed(replace(REPORT, report_id="b", written_at=written_at))).state


def test_a_fault_reported_in_the_second_of_its_fix_or_later_has_recurred_until_it_is_chartered_again():
    again, original = link_repeat(twin("2026-03-20T12:00:00.000Z"), FIXED)
    assert (again.duplicate_of, again.recurrence_of, original.recurred_as) == ("a", "a", "b")
    assert (fate_of(again), fate_of(original)) == (Fate.RECURRED, Fate.RECURRED)
    assert (evolve(again, CHARTERED).duplicate_of, evolve(original, CHARTERED).recurred_as) == (None, None)


def test_a_fault_reported_before_its_fix_is_only_a_duplicate():
    early = twin(plus(NOW, -1))
    assert link_repeat(early, FIXED) == (replace(early, duplicate_of="a"), FIXED)
    duplicate, _ = link_repeat(twin(NOW), given(filed(), CHARTERED).state)
    assert link_repeat(duplicate, FIXED) == (replace(twin(NOW), duplicate_of="a"), FIXED)


def test_a_dismissed_report_repeats_nothing():
    dismissed = evolve(twin(NOW), DISMISSED)
    assert link_repeat(dismissed, FIXED) == (dismissed, FIXED)
