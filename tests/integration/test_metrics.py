from datetime import UTC, datetime, timedelta

import pytest

from remit.domain.limits import tokens
from tests.support.reports import INVOICE, add, fix, line, owner, spool  # noqa: F401
from tests.support.repository import SHOP, Repository


def test_with_nothing_measured_every_ratio_is_unknown(remit):
    shown = remit("metrics")
    assert (shown["reports"]["chartered_share"], shown["reports"]["report_to_receipt"]["median_s"]) == (None, None)
    assert (shown["missions"]["letters_per_mission"], shown["orientation"]["north_tokens"]) == (None, None)
    assert "unknown" in remit.text("metrics")


def test_the_figures_follow_the_loop(remit, repo, owner):
    written = (datetime.now(UTC) - timedelta(hours=5)).isoformat()
    lines = line(ts=written), line(INVOICE), line(days_ago=20), line(kind="win"), line(repo="nowhere")
    remit("report", "import", "-", stdin=spool(*lines))
    fix(remit, repo, owner, remit("sweep")["charters"][0]["mission_id"])
    remit("sweep")
    head = remit("log", "head")
    shown = remit("metrics")
    five_hours = pytest.approx(5 * 3600, abs=120)
    assert shown["reports"] == {
        "filed": 5,
        "eligible": 4,
        "chartered": 2,
        "chartered_share": 0.5,
        "refusals": {"ineligible_class": 1, "foreign_brain": 1, "too_old": 1},
        "open_charters": 1,
        "report_to_receipt": {"count": 1, "median_s": five_hours, "p90_s": five_hours},
    }
    assert shown["missions"] == {"missions": 2, "letters": 4, "letters_per_mission": 2}
    assert (shown["non_claims"], remit("log", "head")) == ([], head)
    assert shown["orientation"]["north_tokens"] == pytest.approx(tokens(remit.text("north", "--json")), rel=0.1)
    assert "50%: 2 of 4 eligible reports" in remit.text("metrics")


def test_an_isolated_brain_is_left_out_of_the_figures(remit, tmp_path):
    vault = remit.at(Repository.create(tmp_path / "vault", SHOP))
    add(vault)
    add(remit)
    vault("brain", "isolate")
    shown = remit("metrics")
    assert (shown["reports"]["filed"], shown["excluded_count"]) == (1, 1)
