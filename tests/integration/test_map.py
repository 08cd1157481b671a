"""The map says what holds: what is armed, who proposed a change, and what ratifying it would do."""

import pytest

from tests.support.hall import Visitor
from tests.support.owner import offer
from tests.support.runners import runners  # noqa: F401


@pytest.fixture
def owner(app, remit):
    remit("brain", "set", "--gate", "true")
    remit("block", "set", "billing", "--gate", "make billing")
    owner = Visitor(app)
    owner.add_passkey()
    owner.press("/map", "Ratify all")
    yield owner
    remit("log", "verify")


def blocks(remit):
    return {block["name"]: block for block in remit("block", "list")["blocks"]}


@pytest.mark.parametrize("noticed_by", ["the map", "sweep", "runner list", "tray"])
def test_putting_a_runners_file_back_does_not_arm_the_brain_again(owner, remit, runners, noticed_by):
    runners.add("fixer")
    owner.press("/map", "Arm")
    runners.write("fixer", "echo other")
    owner.open("/map") if noticed_by == "the map" else remit(*noticed_by.split())
    runners.write("fixer")
    page = owner.open("/map")
    assert ("Disarm" in page.buttons, "The file of fixer has changed" in page.text) == (False, True)


def test_a_checkout_that_is_away_stays_armed(owner, repo, tmp_path):
    assert "Work is gated when its agent stops" in owner.press("/map", "Arm").text
    repo.root.rename(tmp_path / "away")
    assert "Nothing starts for now" in owner.open("/map").text
    (tmp_path / "away").rename(repo.root)
    assert "Work is gated when its agent stops" in owner.open("/map").text


def test_an_agents_weaker_gate_is_named_left_out_of_ratify_all_and_can_be_declined(owner, remit):
    remit.as_agent("scout")("block", "set", "billing", "--gate", "true")
    remit("block", "set", "shop", "--human-only")
    page = owner.press("/map", "Ratify all")
    assert ("by scout" in page.text, "It replaces the block's gate." in page.text) == (True, True)
    billing = blocks(remit)["billing"]
    assert (blocks(remit)["shop"]["human_only"], billing["gate"], billing["proposed_by"]) == (
        True,
        "make billing",
        ["scout"],
    )
    assert "Decline" not in owner.press("/map", "Decline").buttons
    assert (blocks(remit)["billing"]["pending"], blocks(remit)["billing"]["gate"]) == (None, "make billing")


def test_ratifying_a_gate_says_which_candidates_it_makes_stale_and_disarms(owner, remit, repo):
    offer(remit, repo, "cart", {"shop/cart.py": "# Cart\n"}, "Rework the cart")
    offer(remit, repo, "tests", {"tests/test_more.py": "# More\n"}, "Test more")
    assert "Gate of billingmake billing" in owner.press("/map", "Arm").text
    remit("block", "set", "shop", "--gate", "make shop")
    before = owner.open("/map").text
    assert "Ratifying makes these candidates stale: Rework the cart. Ratifying disarms the brain." in before
    after = owner.press("/map", "Ratify")
    assert ("Rework the cart (msn_" in after.text, "Test more" in after.text) == (True, False)
    assert ("Disarm" in after.buttons, "A block's gate changed" in after.text) == (False, True)
