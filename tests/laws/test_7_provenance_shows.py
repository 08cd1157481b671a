"""Law 7. A claim from elsewhere never looks native, and an unverified one never looks verified."""

import pytest

from remit.domain.notes import ClaimState, Note, Tier
from tests.support.memory import another_brain, promoted, verified

TEXT = "Failed uploads must be retried."
TASK = "Retry failed uploads of labels"
SHOWINGS = [("delegate", TASK), ("north", TASK), ("memory", "recall", "uploads"), ("memory", "list")]


@pytest.mark.parametrize("showing", [*SHOWINGS, ("portfolio",)], ids=" ".join)
def test_a_crossed_claim_shows_from_where_when_by_whom_and_why(remit, showing):
    depot = another_brain(remit)
    copy = promoted(remit.as_agent("courier"), TEXT, reason="One uploader serves all")
    day = remit("memory", "show", copy)["origin"]["promoted_at"][:10]
    for shown in (depot.text(*showing), depot.text("--json", *showing)):
        assert all(words in shown for words in (TEXT, "shop", day, "courier", "One uploader serves all")), shown


def test_a_claim_read_from_another_brain_names_that_brain(remit):
    remit("memory", "add", TEXT)
    assert 'from brain "shop"' in another_brain(remit).text("memory", "recall", "uploads", "--tier", "all-brains")


def test_a_claim_of_the_medulla_with_no_origin_says_so():
    assert "origin unknown" in Note("clm_1", TEXT, Tier.MEDULLA, None, ClaimState.VERIFIED, 0, "coder").quoted()


@pytest.mark.parametrize("showing", SHOWINGS, ids=" ".join)
def test_no_agents_word_makes_a_claim_look_verified(remit, repo, showing):
    claim_id = remit("memory", "add", TEXT, "--confidence", 1)["claim_id"]
    for agent in ("coder", "editor"):
        remit.as_agent(agent)("memory", "add", TEXT)
        remit.as_agent(agent)("memory", "learn", claim_id, "helped")
    verified(remit, "Failed uploads raise.", "--evidence", "shop/uploader.py")
    repo.write({"shop/uploader.py": "def upload(file):\n    '''Failed uploads are dropped.'''\n"})
    shown = remit.text(*showing)
    assert "authored" in shown
    assert "stale" in shown
    assert "verified" not in shown
