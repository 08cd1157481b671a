"""What the owner does with reports in the Hall."""

import json

import pytest

from tests.integration.test_imported_issues import issue
from tests.support.hall import Visitor
from tests.support.reports import DISCOUNT, INVOICE, add, fates, later, line, listed, spool


@pytest.fixture
def owner(app, remit):
    remit("brain", "set", "--gate", "true")
    owner = Visitor(app)
    owner.add_passkey()
    owner.press("/map", "Ratify all")
    yield owner
    remit("log", "verify")


def test_one_press_charters_a_selection_past_the_cap_and_names_what_it_refused(owner, remit):
    remit("report", "import", "-", stdin=json.dumps([issue(n, f"{DISCOUNT} {n}") for n in range(1, 6)]))
    assert (remit("tray")["undecided_issues"], "5 imported issues" in owner.open("/").text) == (5, True)
    *chosen, left = listed(remit)
    vague = add(remit, "zzqx wvvk")
    empty = owner.open("/reports").selection("Charter selected")
    assert "Nothing is selected" in owner.post(empty.action, empty.fields).text
    page = owner.submit(owner.open("/reports").selection("Charter selected", vague, *chosen))
    assert fates(remit) == dict.fromkeys(chosen, "in_flight") | {left: "waiting", vague: "waiting"}
    for said in ("Chartered 4 reports.", f"Report {vague} was refused, unknown_block", "The brain is not armed."):
        assert said in page.text
    assert remit("tray")["undecided_issues"] == 1


def test_the_owner_moves_a_charter_that_nobody_has_started_to_another_block(owner, remit):
    report_id = add(remit, INVOICE)
    first = remit("sweep")["charters"][0]["mission_id"]
    place = next(tag["value"] for name, tag in owner.open("/reports").tags if name == "option" and ":" in tag["value"])
    form = owner.open("/reports").form("Change block")
    owner.submit(form, place=place)
    (mission,) = remit("board")["missions"]
    assert (mission["block_id"], mission["report_id"]) == (place.partition(":")[2], report_id)
    assert remit("mission", "show", first)["reason"] == "cancelled"
    assert "has an open charter" in owner.submit(form, place=place).text
    remit("mission", "post", mission["mission_id"], "--phase", "executing")
    assert "Change block" not in owner.open("/reports").buttons


def test_a_line_of_the_spool_that_is_no_report_shows_in_the_tray_for_three_days(owner, remit, home):
    (home / "field-reports.jsonl").write_text(spool(line(), '{"class": "bug", "what": "<b>late</b>", "ts": "soon"}'))
    remit("sweep")
    (rejected,) = remit("tray")["rejected_lines"]
    assert (rejected["line"], "'soon' is no time" in rejected["cause"]) == (2, True)
    assert "'soon' is no time" in remit.text("tray")
    assert "Line 2 of field-reports.jsonl is no report" in owner.open("/").text
    with later(4):
        assert remit("tray")["rejected_lines"] == []
