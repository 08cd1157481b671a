"""Law 6. By default a brain sees its own claims and the medulla."""

from tests.support.memory import another_brain, promoted, recalled, riding, verified


def test_a_brain_sees_its_own_claims_and_the_medulla_unless_it_asks_for_more(remit):
    depot = another_brain(remit)
    own = depot("memory", "add", "Uploads of labels need a carrier.")["claim_id"]
    shared = promoted(remit, "Failed uploads must be retried.")
    foreign = verified(remit, "Failed uploads of labels raise.")

    assert set(recalled(depot, "uploads")) == set(riding(depot, "Retry failed uploads of labels")) == {own, shared}
    assert foreign not in depot.text("north", "Retry failed uploads of labels")
    assert set(recalled(depot, "uploads", "--tier", "project")) == {own}
    assert set(recalled(depot, "uploads", "--tier", "medulla")) == {shared}
    assert {own, shared, foreign} <= set(recalled(depot, "uploads", "--tier", "all-brains"))


def test_nothing_is_promoted_by_itself(remit):
    claim_id = verified(remit, "Failed uploads must be retried.")
    for agent in ("coder", "editor", "linter"):
        remit.as_agent(agent)("memory", "learn", claim_id, "helped")
    remit("sweep")
    assert not remit("memory", "list", "--tier", "medulla")["claims"]
