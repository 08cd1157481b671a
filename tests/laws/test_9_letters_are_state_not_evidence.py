"""Law 9. A letter, report or presence proves nothing. Only receipts do."""

import pytest

from remit.domain.refusals import Refusal
from tests.support.hall import Visitor
from tests.support.owner import Owner, offer, offer_by_letter
from tests.support.plain_shop import repo  # noqa: F401


def fresh_blocks(app):
    return sum("fresh" in attributes["class"] for tag, attributes in Visitor(app).open("/map").tags if tag == "article")


def test_only_a_receipt_colours_a_block(app, remit, repo):
    remit("brain", "set", "--gate", "true")
    mission, _ = offer(remit, repo, "work", {"shop/new.txt": ""})
    agent = remit.as_agent("coder")
    agent("presence", "beat", "--block", "shop", "--theme", "All green")
    agent("report", "add", "--class", "win", "--what", "The shop block is proven")
    assert fresh_blocks(app) == 0
    Owner(app).stamp_only(mission)
    assert fresh_blocks(app) == 1


@pytest.mark.parametrize("act", ["land", "stamp_only"])
def test_a_gate_that_a_letter_reports_is_neither_believed_nor_run(app, remit, repo, tmp_path, act):
    remit("brain", "set", "--gate", "test ! -e broken")
    work = repo.worktree("said")
    work.commit("Break it", {"broken": ""})
    mission = offer_by_letter(remit, work, f"touch {tmp_path}/reported")
    assert "The gate was only reported" in Visitor(app).open("/").text

    with pytest.raises(Refusal, match="The gate is red"):
        getattr(Owner(app), act)(mission)

    assert (fresh_blocks(app), (tmp_path / "reported").exists()) == (0, False)


def test_a_letter_is_no_evidence_for_a_claim(remit):
    letter = remit("mission", "open", "It works")["letter_id"]
    assert remit.refused("memory", "add", "It works.", "--evidence", letter)["refused"] == "not_evidence"
