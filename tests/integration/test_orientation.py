from tests.support.memory import another_brain, promoted


def test_north_says_where_an_agent_is_and_what_to_do_next(remit, repo):
    branch = remit.at(repo.worktree("fix")).as_agent("fixer")
    mission = branch("mission", "open", "Round the discount")["mission_id"]
    branch("memory", "add", "The discount is a percentage.")
    north = branch("north", "Round the discount")
    assert (north["binding"]["branch"], north["binding"]["agent"], north["bell"]) == ("fix", "fixer", 0)
    assert north["anchors"][0]["path"] == "shop/prices.py"
    assert [claim["text"] for claim in north["claims"]] == ["The discount is a percentage."]
    assert mission in north["next_move"]
    assert north["non_claims"]


def test_north_answers_a_task_that_nothing_supports(remit):
    north = remit("north", "zqxv wjkp")
    assert north["anchors"] == []
    assert north["honest_gaps"]


def test_the_slots_of_the_cockpit_never_move(remit):
    before = remit("cockpit")
    remit("mission", "open", "Round the discount")
    after = remit("cockpit")
    names = ["tray", "map", "missions", "health", "trust", "memories", "drift", "presences", "portfolio"]
    assert [slot["name"] for slot in after["slots"]] == names
    assert (after["menu_sig"], after["non_claims"]) == (before["menu_sig"], [])
    assert remit("cockpit", "3") == remit("cockpit", "Missions")
    assert "Round the discount" in remit.text("cockpit", "3")
    assert remit.refused("cockpit", "land")["refused"] == "invalid_input"


def test_the_cockpits_memories_hold_the_medulla_until_its_source_is_isolated(remit):
    depot = another_brain(remit)
    promoted(depot, "Labels are retried twice.")
    opened = remit("cockpit", "memories")
    assert (opened["slots"][0]["summary"], opened["left_out"]) == ("0 claims here, 1 in the medulla", 0)
    assert all(word in opened["lines"][0] for word in ("Labels are retried twice.", "depot"))
    depot("brain", "isolate")
    opened = remit("cockpit", "memories")
    assert (opened["slots"][0]["summary"], opened["lines"]) == ("0 claims here, 0 in the medulla", [])
