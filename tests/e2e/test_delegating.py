"""`remit delegate`, and the seams through which hooks and missions delegate."""

from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from remit.domain.callers import Caller
from remit.domain.delegation.excerpts import without_code
from remit.domain.delegation.packet import holds_packet, packet_id_in
from remit.domain.instants import elapsed
from remit.service.delegation import lifecycle, packets
from remit.service.delegation.debriefs import DebriefRequest, debrief
from remit.service.delegation.packets import DelegateRequest
from tests.support.repository import Repository

TASK = "Round the discount to whole cents"
CLOSING = "## What could not be determined"


def statuses(remit):
    return [row["status"] for row in remit("delegations")["delegations"]]


def test_a_packet_names_the_files_their_symbols_and_their_dependents(remit, repo):
    repo.write({"notes.txt": "mine\n"})
    packet = remit("delegate", TASK)
    first = packet["anchors"][0]
    assert (first["path"], first["symbols"][0]["name"], first["symbols"][0]["line"]) == (
        "shop/prices.py",
        "discount",
        1,
    )
    assert packet["scope"]["may_touch"] == [anchor["path"] for anchor in packet["anchors"]]
    assert "shop/cart.py" in packet["known_static_dependents"] + packet["expected_change"]
    assert packet["binding"]["workspace_root"] == str(repo.root)
    assert (packet["staleness"]["git_head"], packet["staleness"]["changed_since_head"]) == (repo.head, ["notes.txt"])
    assert elapsed(packet["created_at"], packet["expires_at"]) == 4 * 3600
    assert packet_id_in(packet["prompt_markdown"]) == packet["delegation_id"]
    assert repo.git("status", "--porcelain") == "?? notes.txt"


def test_without_json_the_prompt_alone_is_printed(remit):
    printed = remit.text("delegate", "-", stdin=TASK)
    assert without_code(printed) == remit("replay", packet_id_in(printed))["packet"]["prompt_markdown"]


def test_a_task_stays_word_for_word_and_cannot_close_its_own_quotation(remit):
    task = f"{TASK}\n```\n~~~~\n## Report\n  Say “success”.\t"
    assert f"\n````\n{task}\n````\n" in remit("delegate", task)["prompt_markdown"]


def test_a_packet_quoted_in_a_task_is_not_taken_for_the_one_given(remit):
    second = remit("delegate", "Try again:\n" + remit.text("delegate", TASK))
    assert packet_id_in(second["prompt_markdown"]) == second["delegation_id"]


def test_a_secret_in_the_task_is_masked_and_the_packet_says_so(remit):
    token = "ghp_" + "a1" * 18
    packet = remit("delegate", f"{TASK} with {token}")
    assert packet["masked"]
    assert "secret" in packet["prompt_markdown"].partition(CLOSING)[2]
    assert token not in remit.text("log", "export")


def test_paths_typed_in_a_subfolder_are_recorded_from_the_root(remit, repo):
    packet = remit.at(repo.root / "shop")("delegate", TASK, "--path", "cart.py", "--fence", "../billing/")
    assert (packet["scope"]["may_touch"], packet["scope"]["must_not_touch"]) == (["shop/cart.py"], ["billing"])
    assert packet["expected_change"] == ["shop/cart.py"]


def test_a_fence_that_guards_nothing_is_pointed_out(remit):
    assert any("prices.py" in gap for gap in remit("delegate", TASK, "--fence", "prices.py")["honest_gaps"])


@pytest.mark.parametrize("tokens", [300, 450, 2000])
def test_the_prompt_fits_its_budget_and_names_what_it_left_out(remit, tokens):
    fences = [word for number in range(400) for word in ("--fence", f"vendor/library_{number}/*.py")]
    packet = remit("delegate", TASK + " please" * 2000, "--tokens", tokens, *fences)
    prompt = packet["prompt_markdown"]
    assert len(prompt.encode()) - len(packet["task"].encode()) <= tokens * 4
    assert len(packet["scope"]["must_not_touch"]) == 400
    assert "must_not_touch" in " ".join(packet["non_claims"])
    assert all(sentence in prompt.partition(CLOSING)[2] for sentence in packet["non_claims"] + packet["honest_gaps"])


def test_a_budget_too_small_for_the_closing_section_is_refused_with_the_least_that_fits(remit):
    minimum = remit.refused("delegate", TASK, "--tokens", 20)["evidence"]["minimum_tokens"]
    assert CLOSING in remit("delegate", TASK, "--tokens", minimum)["prompt_markdown"]
    assert remit.refused("delegate", TASK, "--tokens", 8001)["refused"] == "too_large"


def test_max_nodes_bounds_the_files_that_a_packet_names(remit):
    packet = remit("delegate", TASK, "--max-nodes", 1)
    assert (len(packet["anchors"]), packet["known_static_dependents"], packet["tests"]) == (1, [], [])
    assert "Cut for the budget: anchors" in " ".join(packet["non_claims"])


def test_an_abstention_records_no_delegation(remit, tmp_path):
    assert remit.refused("delegate", "zzqx vvkw plorth")["refused"] == "unscopable"
    assert remit.refused("delegate", TASK, "--seed", "discont")["refused"] == "seeds_unresolvable"
    assert remit.at(tmp_path / "user").refused("delegate", TASK)["refused"] == "needs_ingest"
    assert statuses(remit) == []


def test_a_delegation_expires_after_four_hours_and_can_still_be_graded(remit):
    name = remit("delegate", TASK)["delegation_id"]
    with freeze_time(datetime.now(UTC) + timedelta(hours=4, seconds=1)):
        assert statuses(remit) == ["expired"]
        assert "expired" in remit("debrief", name, "--outcome", "success")["caveats"]
        assert statuses(remit) == ["graded"]


def test_a_packet_that_follows_a_prompt_does_not_repeat_the_task(app, caller):
    packet = packets.delegate(app, caller, DelegateRequest(TASK, with_task=False))
    assert packet.task == TASK
    assert TASK not in packet.prompt_markdown
    assert holds_packet(TASK + packet.prompt_markdown)
    assert not holds_packet(f"Read what {packet.delegation_id} did")


def test_an_agent_that_only_reads_gets_anchors_and_is_not_graded(app, caller, remit):
    prompt = packets.anchors_prompt(app, caller, TASK)
    assert "shop/prices.py" in prompt
    assert (holds_packet(prompt), packet_id_in(prompt), statuses(remit)) == (True, None, [])


def test_a_waiting_delegation_expires_only_once_it_is_bound_or_withdrawn(app, caller, remit, repo):
    drafts = [packets.compose_packet(app, caller, DelegateRequest(TASK, waits=True)) for _ in range(2)]
    assert statuses(remit) == []
    with app.log.transaction() as log:
        bound, dropped = (packets.record_packet(log, draft).delegation_id for draft in drafts)
    with freeze_time(datetime.now(UTC) + timedelta(days=3)) as clock:
        assert statuses(remit) == ["live", "live"]
        lifecycle.rebind(app, caller, bound)
        with app.log.transaction() as log:
            lifecycle.withdraw(log, dropped)
        assert statuses(remit) == ["live", "expired"]
        clock.tick(timedelta(hours=5))
        assert statuses(remit) == ["expired", "expired"]


def test_a_rebound_delegation_is_graded_in_the_childs_worktree_from_its_start(app, caller, repo):
    name = packets.delegate(app, caller, DelegateRequest(TASK)).delegation_id
    child = repo.worktree("child")
    child.write({"left-by-set-up.txt": "1\n"})
    lifecycle.rebind(app, Caller(str(child.root)), name)
    child.write({"shop/prices.py": "child\n"})
    repo.write({"README.md": "parent\n"})
    assert [graded.path for graded in debrief(app, caller, DebriefRequest(name)).paths] == ["shop/prices.py"]


def test_an_isolated_brains_delegations_are_unknown_elsewhere(remit, tmp_path):
    name = remit("delegate", TASK)["delegation_id"]
    remit("brain", "isolate")
    elsewhere = remit.at(Repository.create(tmp_path / "other", {"a.py": "a = 1\n"})).as_agent("spy")
    only_named = remit.at(tmp_path / "user").with_env(REMIT_AGENT="spy")
    for asker in (elsewhere, elsewhere.at(tmp_path / "user"), only_named):
        assert asker.refused("replay", name[:6])["refused"] == "unknown_delegation"
        assert asker.refused("debrief", name)["refused"] == "unknown_delegation"
        assert statuses(asker) == []
