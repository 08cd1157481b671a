"""What `remit.domain` and `remit.projections` export, and how they take what a reader gives them."""

import ast
import io
import pydoc
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
from msgspec.structs import replace

from remit import domain, projections
from remit.domain import Change, Check, Outcome, Refusal, Scope, Seen, grade, read_export
from remit.domain.topics import FAMILIES, events_of
from remit.projections import Board, Calibrations, Delegations, Roster, fold, portfolio_in
from tests.support.delegations import NINE, a_packet, debriefed, delegated

EXPORT = Path(__file__).parents[1] / "fixtures/format-1.jsonl"
EVENTS = list(read_export(EXPORT))
RED = Check("pytest", 1)


def test_every_topics_event_is_exported():
    for family in FAMILIES:
        for kind in events_of(family).values():
            assert getattr(domain, kind.__name__) is kind


@pytest.mark.parametrize("package", [domain, projections])
def test_dir_and_help_show_every_name_with_a_docstring_of_its_own(package):
    assert dir(package) == package.__all__
    docstrings = {name: getattr(package, name).__doc__ for name in dir(package)}  # `__doc__` is never inherited.
    assert [name for name, docstring in docstrings.items() if not docstring] == []
    shown = pydoc.plain(pydoc.render_doc(package))
    assert [name for name, docstring in docstrings.items() if docstring.splitlines()[0] not in shown] == []


@pytest.mark.parametrize("package", [domain, projections])
def test_a_type_checker_sees_the_same_names(package):
    [block] = [node for node in ast.parse(Path(package.__file__).read_text()).body if isinstance(node, ast.If)]
    seen = {(node.module, alias.asname or alias.name) for node in block.body for alias in node.names}
    exported = [getattr(package, name) for name in package.__all__]
    assert seen == {
        (FAMILIES[each.topic.partition(".")[0]], "*") if hasattr(each, "topic") else (each.__module__, each.__name__)
        for each in exported
    }


def test_importing_a_package_or_one_of_its_modules_loads_no_other():
    program = "import sys, remit.projections\nfrom remit.domain import instants\n"
    program += "print(*sorted(name for name in sys.modules if name.startswith('remit.')))"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert loaded == ["remit.domain", "remit.domain.instants", "remit.projections"]


@pytest.mark.parametrize("package", [domain, projections])
def test_a_misspelt_name_is_no_attribute(package):
    assert not hasattr(package, "Debreifed")


def test_an_export_is_read_from_a_path_a_text_file_or_a_binary_one(tmp_path):
    saved = tmp_path / "log.jsonl"
    saved.write_bytes(b"\xef\xbb\xbf" + EXPORT.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert len(EVENTS) == len(EXPORT.read_bytes().splitlines())
    with saved.open(encoding="utf-8") as text, saved.open("rb") as binary:
        for source in (saved, str(saved), text, binary):
            assert list(read_export(source)) == EVENTS


def test_a_changed_export_is_refused_as_text_too():
    with pytest.raises(Refusal, match="The chain breaks"):
        list(read_export(io.StringIO(EXPORT.read_text().replace("delegation.delegated", "delegation.withdrawn"))))


def test_a_whole_log_is_no_delegation_and_each_delegation_in_it_replays_as_recorded():
    with pytest.raises(Refusal, match="streams, and a delegation is one"):
        domain.delegation_of(event for event in EVENTS if event.topic.startswith("delegation."))
    graded = [each for each in domain.delegations_in(EVENTS) if each.debriefed]
    assert len(graded) == sum(isinstance(event, domain.Debriefed) for event in EVENTS) > 0
    assert not any(domain.replay(each).changed for each in graded)


def test_a_failed_check_refutes_a_success_that_is_given_as_a_string():
    for seen in (Seen([], "success", checks=[RED]), replace(Seen([], checks=[RED]), claimed="success")):
        assert grade(a_packet(), seen).outcome is Outcome.FAILURE


def test_a_record_holds_enums_and_tuples_however_they_were_given():
    seen = Seen([Change("a", "deleted")], "partial", "worktree", drifted=["b"])
    assert [type(value).__name__ for value in (seen.claimed, seen.source, seen.changes[0].status, seen.drifted)] == [
        *("Outcome", "Source", "ChangeStatus", "tuple")
    ]
    assert a_packet(expected_change=["a"]) == a_packet()


def test_an_event_made_by_hand_is_folded_as_one_from_a_log():
    typed = [
        replace(event, letter=replace(event.letter, phase=str(event.letter.phase)))
        if hasattr(event, "letter")
        else event
        for event in EVENTS
    ]
    missions = fold(Board, typed).missions.range()
    assert missions == fold(Board, EVENTS).missions.range() != []
    assert {type(mission.phase).__name__ for mission in missions} == {"Phase"}


def test_a_diff_may_start_with_a_byte_order_mark():
    assert domain.changes_in("\ufeff--- a/x\n+++ /dev/null\n") == (Change("x", "deleted"),)


def test_a_projection_may_extend_one_of_remits():
    class Mine(Calibrations):
        pass

    assert fold(Mine, [debriefed(delegated(), "a")]).of("brain").rows == 1


def test_the_portfolio_of_a_log_counts_each_brains_claims():
    portfolio = portfolio_in(iter(EVENTS))
    # Five claims were authored and one merged; the owner verified one.
    [shop] = (each for each in portfolio.brains if each.name == "shop")
    assert (shop.name, shop.claims["authored"], shop.claims["verified"], shop.freshness) == ("shop", 5, 1, 1)
    assert portfolio.now == EVENTS[-1].at
    later = portfolio_in(EVENTS, "2999-01-01T00:00:00.000Z")
    assert [each.claims["stale"] for each in later.brains if each.name == "shop"] == [6]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Seen([], "sucess"), "'sucess' - at `$.claimed`"),
        (lambda: Seen(["a.py"]), "got `str` - at `$.changes[0]`"),
        (lambda: Check("pytest", "0"), "`$.exit_status`"),
        (lambda: Scope("shop"), "Expected `array`, got `str`"),
        (lambda: Change("a", "renamed"), "'renamed'"),
        (lambda: a_packet(expected_change="a.py"), "`$.expected_change`"),
        (lambda: grade(["shop"], Seen([])), "Expected Packet or Scope, got list"),
        (lambda: grade(a_packet(), "diff"), "Expected Seen, got str"),
        (lambda: grade(a_packet(), Seen([])).classed("breech"), "'breech'"),
        (lambda: domain.changes_in(b"--- a/x"), "Expected str, got bytes"),
        (lambda: domain.read_last_message(None), "Expected str"),
        (lambda: domain.replay(delegated()), "Expected Delegation, got Delegated"),
        (lambda: domain.delegations_in("log.jsonl"), "Expected a list of Event, got str"),
        (lambda: domain.Withdrawn("dlg_1", None, at=NINE), "no valid Withdrawn"),
        (lambda: grade(a_packet(scope=replace(Scope([]), must_not_touch="billing")), Seen([])), "`$.must_not_touch`"),
        (lambda: grade(replace(a_packet(), expected_change="a.py"), Seen([])), "`$.expected_change`"),
        (lambda: read_export(None), "got NoneType"),
        (lambda: list(read_export(EXPORT.read_bytes())), "Expected str or bytes, got int"),
        (lambda: list(read_export(io.TextIOWrapper(io.BytesIO(b"\xff"), "utf-8"))), "as text in utf-8"),
        (lambda: fold(Board(), []), "not a subclass of Projection"),
        (lambda: fold(Board, [{}]), "Expected Event, got dict"),
        (lambda: fold(Roster, [domain.PresenceLeft(7, at=NINE)]), "`$.presence_id`"),
        (lambda: fold(Board, []).in_group(["brain"], "wating"), "'wating'"),
        (lambda: fold(Board, []).count("brain", "waiting"), "got str"),
        (lambda: fold(Roster, []).collisions(datetime.fromisoformat(NINE)), "got datetime"),
        (lambda: fold(Delegations, []).live("brain", datetime.fromisoformat(NINE)), "got datetime"),
        (lambda: portfolio_in([]), "no events"),
    ],
)
def test_a_wrong_value_is_refused_with_its_cause(call, cause):
    with pytest.raises(Refusal) as raised:
        call()
    assert (raised.value.code, cause in raised.value.message) == ("invalid_input", True), raised.value.message
