import pytest

from tests.support.hall import Visitor
from tests.support.memory import another_brain, promoted, riding, verified

TEXT = "Failed uploads must be retried with backoff."
MORE = "Uploads time out after a minute."
TASK = "Retry failed uploads"


@pytest.fixture
def owner(app):
    return Visitor(app)


@pytest.fixture
def depot(remit):
    return another_brain(remit)


def rows(page):
    return [attributes["id"] for tag, attributes in page.tags if tag == "li" and "id" in attributes]


def test_a_claim_and_its_copy_are_one_row_and_a_ruling_reaches_every_brain(owner, remit, depot):
    copy = promoted(remit, TEXT)
    original = remit("memory", "show", copy)["origin"]["claim_id"]
    for query in ("", "brain=shop", "brain=depot", "q=uploads", f"q={copy}", f"q={original[4:10].upper()}"):
        page = owner.open(f"/memory?{query}")
        assert (rows(page), original in page.text, copy in page.text) == ([original], True, True), query

    assert "with its promoted copy, is marked wrong" in owner.press("/memory?brain=depot", "Mark wrong").text
    assert riding(remit, TASK) == riding(depot, TASK) == {}
    assert "with its promoted copy, is verified" in owner.press("/memory", "Verify").text
    assert (list(riding(remit, TASK)), list(riding(depot, TASK))) == ([original], [copy])


def test_a_notice_names_the_other_claims_in_which_refuted_words_still_ride(owner, remit, depot):
    one, two, theirs = verified(remit, TEXT), verified(remit, MORE), verified(depot, TEXT)
    merge = remit.as_agent("coder")("memory", "consolidate", one, two)["claim_id"]
    remit.as_agent("editor")("memory", "approve", merge)

    def still_riding(page):
        return [name for name in (one, two, theirs) if f"{name} is another claim" in page.text]

    assert still_riding(owner.press("/memory", "Mark wrong", merge)) == [one, two]
    assert still_riding(owner.press("/memory", "Mark wrong", one)) == [theirs]
    assert f"repeats the words of {one}" in owner.press("/memory", "Verify", merge).text


def test_search_finds_words_and_cited_paths_and_a_ruling_moves_no_row(owner, remit):
    cited = remit("memory", "add", "Prices are in cents.", "--evidence", "shop/cart.py")["claim_id"]
    worded = remit("memory", "add", TEXT)["claim_id"]
    assert [rows(owner.open(f"/memory?q={each}")) for each in ("backoff", "shop/cart.py")] == [[worded], [cited]]
    assert "No claim fits" in owner.open("/memory?q=walrus").text
    assert rows(owner.open("/memory")) == rows(owner.press("/memory", "Verify", cited)) == [worded, cited]


def test_the_owner_promotes_what_is_verified_and_not_isolated(owner, remit, depot):
    owner.add_passkey()
    claim = remit("memory", "add", TEXT)["claim_id"]
    assert "Promote" not in owner.open("/memory").buttons
    offered = owner.press("/memory", "Verify").form("Promote")
    assert "Promote" not in owner.submit(offered, note="All services upload").buttons
    [note] = riding(depot, TASK).values()
    assert [note["origin"][each] for each in ("claim_id", "promoted_by", "reason")] == [
        claim,
        "owner",
        "All services upload",
    ]

    remit("memory", "demote", claim)
    owner.press("/memory", "Promote")
    assert 'by "owner")' in depot("delegate", TASK)["prompt_markdown"]

    remit("memory", "demote", claim)
    remit("brain", "isolate")
    assert ("Promote" in owner.open("/memory").buttons, "isolated_brain" in owner.submit(offered).text) == (False, True)
    assert remit("log", "verify")["stamps"]["signed"] == 1
