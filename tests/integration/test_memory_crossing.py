import shutil

import pytest

from tests.support.memory import another_brain, owner_lifts, owner_rules, promoted, recalled, riding, verified

TEXT = "Failed uploads must be retried with backoff."
MORE = "Uploads time out after a minute."
TASK = "Retry failed uploads of labels"


@pytest.fixture
def depot(remit):
    return another_brain(remit)


def merge(remit, *claim_ids):
    merged = remit.as_agent("coder")("memory", "consolidate", *claim_ids)["claim_id"]
    remit.as_agent("editor")("memory", "approve", merged)
    return merged


def test_only_a_claim_that_reads_verified_today_is_promoted(remit, repo):
    authored = remit("memory", "add", MORE)["claim_id"]
    stale = verified(remit, TEXT, "--evidence", "shop/uploader.py")
    repo.write({"shop/uploader.py": "changed = True\n"})
    for claim_id in (authored, stale):
        assert remit.refused("memory", "promote", claim_id, "--reason", "Useful")["refused"] == "not_verified"


def test_a_brain_cannot_promote_merge_or_refute_the_claims_of_another(remit, depot):
    theirs, own = verified(remit, TEXT), verified(depot, MORE)
    for arguments in (
        ("promote", theirs, "--reason", "Mine"),
        ("consolidate", theirs, own),
        ("learn", theirs, "wrong"),
    ):
        assert depot.refused("memory", *arguments)["refused"] == "brain_mismatch"


def test_a_weaker_claim_does_not_replace_a_stronger_but_a_stronger_does(remit, depot):
    promoted(remit, TEXT, "--confidence", 0.7)
    weaker = verified(depot, TEXT, "--confidence", 0.6)
    assert depot.refused("memory", "promote", weaker, "--reason", "Useful")["refused"] == "would_downgrade"
    stronger = promoted(another_brain(remit, "vault"), TEXT, "--confidence", 0.9)
    assert list(recalled(depot, "uploads", "--tier", "medulla")) == [stronger]


def test_promoting_twice_appends_nothing(remit):
    copy, head = promoted(remit, TEXT), remit("log", "head")
    original = remit("memory", "show", copy)["origin"]["claim_id"]
    assert remit("memory", "promote", original, "--reason", "Again")["claim_id"] == copy
    assert remit("log", "head") == head
    assert list(riding(remit, "Retry failed uploads")) == [original]


def test_evidence_is_checked_in_its_own_brain_or_marked_unverifiable(remit, repo, depot):
    copy = promoted(remit, TEXT, "--evidence", "shop/uploader.py")
    claim = recalled(depot, "uploads")[copy]
    assert claim["evidence"] == [{"brain": "shop", "path": "shop/uploader.py", "standing": "unchanged"}]
    repo.write({"shop/uploader.py": "changed = True\n"})
    assert recalled(depot, "uploads")[copy]["state"] == "stale"
    shutil.rmtree(repo.root)
    assert recalled(depot, "uploads")[copy]["evidence_unverifiable"]
    assert "evidence unverifiable" in depot("delegate", TASK)["prompt_markdown"]


def test_demoting_leaves_the_original_alone(remit, depot):
    original = remit("memory", "demote", promoted(remit, TEXT))["origin"]["claim_id"]
    assert not recalled(depot, "uploads")
    assert not riding(depot, TASK)
    assert {name: claim["state"] for name, claim in recalled(remit, "uploads").items()} == {original: "verified"}
    copy = remit("memory", "promote", original, "--reason", "After all")["claim_id"]
    assert list(recalled(depot, "uploads")) == [copy]


def test_a_copy_falls_with_its_original_and_only_the_owner_raises_it(remit, depot):
    copy = promoted(remit, TEXT)
    original = remit("memory", "show", copy)["origin"]["claim_id"]
    remit("memory", "learn", original, "wrong")
    assert not riding(depot, TASK)
    assert remit.refused("memory", "promote", original, "--reason", "Again")["refused"] == "not_verified"
    owner_rules(copy)
    assert (list(riding(depot, TASK)), list(riding(remit, "Retry failed uploads"))) == ([copy], [original])


def test_an_original_falls_with_its_copy(remit, depot):
    original = depot("memory", "learn", promoted(remit, TEXT), "wrong")["origin"]["claim_id"]
    assert (remit("memory", "show", original)["state"], riding(remit, "Retry failed uploads")) == ("wrong", {})
    assert remit.run("log", "audit").exit_code == 0


def test_a_merge_says_nothing_new_and_waits_for_another_agent(remit):
    one = verified(remit, f"{TEXT} Uploads are slow", "--evidence", "shop/uploader.py", "--confidence", 0.9)
    two = verified(remit, f"{MORE} {TEXT}", "--evidence", "shop/cart.py", "--confidence", 0.4)
    merged = remit.as_agent("coder")("memory", "consolidate", one, two)
    assert (merged["text"], merged["confidence"]) == (f"{TEXT} Uploads are slow\n{MORE}", 0.4)
    assert [cited["path"] for cited in merged["evidence"]] == ["shop/uploader.py", "shop/cart.py"]
    for approver in (remit.as_agent("coder"), remit.as_agent("CODER"), remit):
        assert approver.refused("memory", "approve", merged["claim_id"])["refused"] == "grader_is_author"
    assert set(recalled(remit, "uploads")) == set(riding(remit, "Retry failed uploads")) == {one, two}
    assert remit.as_agent("editor")("memory", "approve", merged["claim_id"])["state"] == "authored"
    assert list(recalled(remit, "uploads")) == list(riding(remit, "Retry failed uploads")) == [merged["claim_id"]]


def test_a_merge_of_two_kinds_rides_once_and_tells_one_origin_once(remit, depot):
    merged = merge(remit, promoted(remit, TEXT), promoted(remit, MORE, "--kind", "process"))
    prompt = depot("delegate", TASK)["prompt_markdown"]
    assert (prompt.count(merged), prompt.count('from brain "shop"')) == (1, 1)


def test_a_merge_falls_with_one_child_and_the_others_stand_again(remit):
    one, two = verified(remit, TEXT), verified(remit, MORE)
    merge(remit, one, two)
    remit("memory", "learn", one, "wrong")
    assert list(riding(remit, "Retry failed uploads")) == [two]
    assert remit.refused("memory", "consolidate", one, two)["refused"] == "invalid_input"


def test_merging_with_the_medulla_promotes_nothing(remit, depot):
    copy = promoted(remit, TEXT)
    merged = merge(depot, copy, depot("memory", "add", MORE)["claim_id"])
    assert list(recalled(another_brain(remit, "vault"), "uploads")) == [copy]
    note = riding(depot, TASK)[merged]
    assert (note["tier"], note["crossed"], note["also_from"][0]["brain"]) == ("project", True, "shop")


def test_isolating_one_giver_hides_a_merge_and_leaves_the_other_givers_claim(remit, depot):
    vault = another_brain(remit, "vault")
    kept = promoted(remit, TEXT)
    merged = merge(remit, kept, promoted(vault, MORE))
    vault("brain", "isolate")
    assert list(recalled(depot, "uploads")) == [kept]
    owner_lifts("vault")
    assert list(recalled(depot, "uploads")) == [merged]


def test_a_reuse_counts_once_and_not_at_home_or_when_wrong(remit, depot):
    copy = promoted(remit, TEXT)
    recalled(remit.as_agent("coder"), "uploads")
    depot("memory", "list")
    assert remit("portfolio")["reuse_events"] == 0
    for agent in ("editor", "editor", "linter"):
        assert copy in riding(depot.as_agent(agent), TASK)
        assert copy in recalled(depot.as_agent(agent), "uploads")
    portfolio = remit("portfolio")
    assert portfolio["reuse_events"] == 1
    assert [(b["name"], b["gave"], b["took"], b["freshness"]) for b in portfolio["brains"]] == [
        ("depot", 0, 1, None),
        ("shop", 1, 0, 1.0),
    ]
    depot("memory", "learn", copy, "wrong")
    assert remit("portfolio")["reuse_events"] == 0


def test_merging_what_a_brain_already_took_is_no_new_reuse(remit, depot):
    copies = promoted(remit, TEXT), promoted(remit, MORE)
    assert set(recalled(depot, "uploads")) == set(copies)
    merged = merge(remit, *copies)
    assert list(recalled(depot, "uploads")) == [merged]
    assert remit("portfolio")["reuse_events"] == 2
    assert remit.run("log", "audit").exit_code == 0
