"""What `gh issue list --json` prints becomes reports that wait for the owner."""

import json

import pytest

from remit.domain.reports.issues import reference_to
from remit.domain.reports.report import ForgeIssue
from tests.support.hall import Visitor
from tests.support.reports import DISCOUNT, assert_idle, fates, listed, owner  # noqa: F401


def issue(number=12, title=DISCOUNT, **changes):
    return {
        "author": {"id": "U_1", "is_bot": False, "login": "reporter", "name": ""},
        "body": "Steps:\r\n1. Give 120 percent.",
        "createdAt": "2020-03-01T09:30:00Z",
        "labels": [],
        "number": number,
        "title": title,
        "url": f"https://forge.example/acme/shop/issues/{number}",
    } | changes


def imported(remit, *issues):
    return remit("report", "import", "-", stdin=json.dumps(issues))


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff\r\n" + json.dumps(json.loads(text), indent=2)])
def test_an_issue_is_a_report_about_this_brain_that_no_sweep_charters(remit, owner, saved):
    wish = issue(13, "Add gift cards", labels=[{"name": "Enhancement"}], author=None, body=None)
    fresh = issue(createdAt=remit("report", "list")["now"])
    assert remit("report", "import", "-", stdin=saved(json.dumps([fresh, wish])))["imported"] == 2
    assert_idle(remit)
    wished, bug = listed(remit).values()
    assert (bug["title"], bug["brain"], bug["agent"], bug["issue"]["number"]) == (DISCOUNT, "shop", "reporter", 12)
    assert bug["what"] == f"{DISCOUNT}\n\nSteps:\n1. Give 120 percent."
    assert [(each["class"], each["fate"]) for each in (bug, wished)] == [("bug", "waiting"), ("friction", "waiting")]


def test_an_issue_that_was_edited_is_known_and_a_bad_entry_costs_no_other(remit):
    imported(remit, issue())
    result = imported(remit, issue(title="Edited"), issue(13, url="javascript:alert(1)"), {"number": 14}, issue(15))
    assert (result["imported"], result["known"], [each["line"] for each in result["rejected"]]) == (1, 1, [2, 3])
    assert "title: Field required" in result["rejected"][1]["cause"]
    assert imported(remit) == {"imported": 0, "known": 0, "rejected": [], "unfinished": None}


def test_a_list_that_was_cut_short_is_refused_whole(remit):
    refusal = remit.refused("report", "import", "-", stdin=json.dumps([issue(), issue(13)])[:-20])
    assert (refusal["refused"], "truncated" in refusal["message"], fates(remit)) == ("invalid_input", True, {})


@pytest.mark.parametrize(
    ("origin", "reference"),
    [
        ("forge.example/acme/shop", "#12"),
        (None, "#12"),
        ("/srv/shop", "#12"),
        ("forge.example/fork/shop", "acme/shop#12"),
    ],
)
def test_an_issue_of_another_project_is_named_with_it(origin, reference):
    assert reference_to(ForgeIssue(12, "https://forge.example/Acme/shop/issues/12"), origin) == reference


def test_its_landing_names_the_issue_and_says_none_of_its_words(app, remit, repo, owner):
    remit("brain", "set", "--gate", "true")
    imported(remit, issue())
    Visitor(app).press("/reports", "Charter")
    ((report,), work) = listed(remit).values(), repo.worktree("fix")
    work.commit("Mend it", {"README.md": "mended\n"})
    remit.at(work)("mission", "gate", report["mission_id"])
    owner.land(report["mission_id"])
    assert repo.git("log", "-1", "--format=%B").startswith("Mend it\n\nFixes #12\n\nRemit-Mission: ")
