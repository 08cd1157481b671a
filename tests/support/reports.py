"""Reports, spools and a brain that is ready to be swept."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from tests.support.owner import Owner

DISCOUNT = "discount in shop/prices.py goes negative above 100 percent"
INVOICE = "render_invoice in billing/invoice.py prints the wrong number"


def line(what=DISCOUNT, *, days_ago=0, kind="bug", repo="shop", **more):
    written = datetime.now(UTC) - timedelta(days=days_ago)
    return json.dumps({"ts": written.isoformat(), "agent": "scout", "repo": repo, "class": kind, "what": what} | more)


def spool(*lines):
    return "".join(f"{each}\n" for each in lines)


def add(remit, what=DISCOUNT, *options, kind="bug"):
    return remit("report", "add", "--class", kind, "--what", what, *options)["report_id"]


def listed(remit):
    return {report["report_id"]: report for report in remit("report", "list")["reports"]}


def fates(remit):
    return {report_id: report["fate"] for report_id, report in listed(remit).items()}


def refusals(swept):
    return {each["report_id"]: each["code"] for each in swept["refusals"]}


def chartered(swept):
    return [each["report_id"] for each in swept["charters"]]


def later(days):
    return freeze_time(datetime.now(UTC) + timedelta(days=days), tick=True)


def assert_idle(remit):
    head = remit("log", "head")
    assert remit.run("sweep").output == ""
    assert remit("log", "head") == head


def fix(remit, repo, owner, mission_id):
    """Have an agent mend the discount under this mission, and the owner land it."""
    worktree = repo.worktree(f"fix-{mission_id}")
    mended = f"def discount(price, percent):  # {mission_id}\n    return max(0, price - price * percent / 100)\n"
    worktree.commit("Mend the discount", {"shop/prices.py": mended})
    remit.at(worktree)("mission", "gate", mission_id)
    owner.land(mission_id)


@pytest.fixture
def owner(app, remit):
    """The owner of `shop`, who has set its gate and ratified its blocks."""
    remit("brain", "set", "--gate", "true")
    owner = Owner(app)
    owner.ratify()
    return owner
