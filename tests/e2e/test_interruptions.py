"""A mission waits, and does not fail, when its runner meets a limit or asks a question. The owner can stop one."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from tests.support.hall import Visitor
from tests.support.runners import (
    ADD_TEST,
    FAULT,
    MEND,
    arm,
    eventually,
    gone,
    repo,
    runners,
    says,
    till,
    workers_inline,
)

__all__ = ["repo", "runners", "till", "workers_inline"]

pytestmark = pytest.mark.usefixtures("till")
inline = pytest.mark.usefixtures("workers_inline")
LIMIT = f"{says('Try again in 5 hours.', 0.5, 'unavailable')}; exit 1"
ASKS = says("**QUESTION:** Cents <or> euros?", 0.1)
DONE = says(cost=0.25)


def in_turn(runners, *scripts, name="fixer", **keys):
    """Add a runner whose calls run these scripts, one each. `prompt` and `budget` are what its last call got."""
    cases = " ".join(f"{number}) {script};;" for number, script in enumerate(scripts, 1))
    saved = 'cat > "$D/prompt"; echo $REMIT_BUDGET_USD > "$D/budget"'
    runners.add(name, f'{saved}; case $(grep -c work "$D/{name}.calls") in {cases} esac', output="json", **keys)


def spawned(remit, title=FAULT, runner="fixer"):
    mission_id = remit("mission", "open", title)["mission_id"]
    remit.run("mission", "spawn", mission_id, "--runner", runner, "--wait")
    return mission_id


def shown(remit, mission_id, *fields):
    mission = remit("mission", "show", mission_id)
    return tuple(mission[field] for field in fields) if fields else mission


def later(**time):
    return freeze_time(datetime.now(UTC) + timedelta(**time))


@inline
def test_a_limit_blocks_the_mission_until_a_sweep_after_the_reset_and_counts_against_nothing(remit, runners):
    in_turn(runners, f"{MEND}; {LIMIT}", DONE)
    first, second = spawned(remit), spawned(remit, "Print the date in bin/receipt.sh")
    assert remit("sweep", "--wait")["started"] == []
    for state, waits in (shown(remit, each, "state", "waits") for each in (first, second)):
        assert (state, waits["code"], "held until" in waits["message"]) == ("blocked", "runner_unavailable", True)
    remit("mission", "cancel", second)
    with later(hours=5, minutes=1):
        assert remit("sweep", "--dry-run")["started"] == [first]
        remit("sweep", "--wait")
        mission = shown(remit, first)
        assert (mission["state"], mission["cost_usd"], runners.left("budget")) == ("waiting", 0.75, "1.5\n")
        (runner,), (graded,) = remit("runner", "list")["runners"], remit("delegations")["delegations"]
    assert (runner["runs"], runner["success_rate"], runner["mean_cost_usd"], runner["hold"]) == (1, 1, 0.75, None)
    assert (graded["verdict"], graded["touched"]) == ("stayed", ["lib/total.sh"])


@inline
def test_a_limit_in_a_retry_keeps_that_retry_and_what_it_was_to_mend(remit, runners):
    in_turn(runners, f"echo 'exit 1' > tests/test_red.sh; {DONE}", LIMIT, f"{MEND}; {DONE}", DONE)
    mission_id = spawned(remit)
    remit("runner", "release", "fixer")
    remit("sweep", "--wait")
    assert (*shown(remit, mission_id, "reason"), len(runners.calls("fixer"))) == ("gate_failed", 3)
    assert runners.left("prompt").count("tests/test_red.sh is red") == 1


@inline
def test_a_held_charter_goes_on_only_while_its_brain_is_armed_and_remit_is_not_paused(remit, runners, till, app, repo):
    in_turn(runners, f"{ADD_TEST}; {says(cost=0, status='unavailable')}", f"{MEND}; {DONE}")
    arm(till, "fixer")
    remit("report", "add", "--class", "bug", "--what", FAULT)
    mission_id = remit("sweep", "--wait")["charters"][0]["mission_id"]
    assert remit("tray")["spend"]["automatic_usd"] == 0
    Visitor(app).press("/map", "Disarm")
    remit("runner", "release", "fixer")
    assert (remit("sweep", "--wait")["started"], shown(remit, mission_id)["waits"]["code"]) == ([], "not_armed")
    arm(till, "fixer")
    remit("pause")
    assert shown(remit, mission_id)["waits"]["code"] == "paused"
    remit("resume")
    remit("sweep", "--wait")
    assert shown(remit, mission_id)["candidate"]["red_first"] == "proven"
    till.land(mission_id)
    assert repo.git("log", "-1", "--format=%s").strip() == "Fix a reported fault in lib"


@inline
def test_the_owner_can_give_a_held_mission_to_another_runner(remit, runners):
    in_turn(runners, f"{MEND}; {says(status='unavailable')}")
    runners.add("other", "true")
    mission_id = spawned(remit)
    assert shown(remit, mission_id)["cost"]["unknown_usd"] == 2  # It had worked, and reported no cost.
    assert remit("mission", "spawn", mission_id, "--runner", "other", "--wait")["phase"] == "merge_wait"


@inline
def test_the_last_hand_off_waits_for_a_peer_that_is_held(remit, runners):
    hand_off = {"ask": says("expert", 0), "delegation": {"enabled": True, "when": ["on_verify_fail"]}}
    in_turn(runners, says("unsure", 0.25), verify="grep -q done", retries=0, **hand_off)
    in_turn(runners, LIMIT, f"{MEND}; {DONE}", name="expert")
    mission_id = spawned(remit)
    state, waits = shown(remit, mission_id, "state", "waits")
    assert (state, waits["message"].startswith("expert is unavailable")) == ("blocked", True)
    remit("runner", "release", "expert")
    remit("sweep", "--wait")
    assert (*shown(remit, mission_id, "state", "cost_usd"), runners.calls("fixer")) == (
        "waiting",
        1,
        ["work", "ask", "ask"],
    )


@inline
def test_a_judge_that_meets_a_limit_gives_its_opinion_later(remit, runners):
    runners.add("fixer", MEND)
    in_turn(runners, LIMIT, says("APPROVE: it adds", 0.25), name="critic", capability="review-runner")
    remit("brain", "set", "--judge", "critic")
    mission_id = spawned(remit)
    assert shown(remit, mission_id, "state", "opinion") == ("waiting", None)
    remit("runner", "release", "critic")
    remit("sweep", "--wait")
    opinion, cost = shown(remit, mission_id, "opinion", "cost")
    assert (opinion["decision"], cost["known_usd"], cost["unknown_calls"]) == ("APPROVE", 0.75, 1)


@inline
def test_a_merge_that_a_limit_interrupts_is_begun_again(remit, runners, repo):
    resolve = """grep -q '^<<<' lib/total.sh && echo 'total() { echo $(($1 + $2)); }' > lib/total.sh; git add lib"""
    in_turn(runners, f"{MEND}; exit 1", LIMIT, f"{resolve}; {DONE}")
    failed = spawned(remit)
    repo.commit("Multiply by one", {"lib/total.sh": 'total() { echo "$(($1 * 1 - $2))"; }\n'})
    retried = remit("mission", "retry", failed)["mission_id"]
    remit.refused("mission", "spawn", retried, "--runner", "fixer", "--wait")
    remit("runner", "release", "fixer")
    remit("sweep", "--wait")
    assert shown(remit, retried, "state") == ("waiting",)


@inline
def test_what_was_resolved_before_a_limit_stays_resolved(remit, runners, repo):
    half = "echo 'total() { echo $(($1 + $2)); }' > lib/total.sh; echo Why > NOTES"
    in_turn(runners, f"{MEND}; echo mine > README.md; exit 1", f"{half}; {LIMIT}", f"echo both > README.md; {DONE}")
    failed = spawned(remit)
    repo.commit("Multiply by one", {"lib/total.sh": 'total() { echo "$(($1 * 1 - $2))"; }\n', "README.md": "Ours\n"})
    retried = remit("mission", "retry", failed)["mission_id"]
    remit.refused("mission", "spawn", retried, "--runner", "fixer", "--wait")
    assert len(shown(remit, retried)["kept"]) == 1
    remit("runner", "release", "fixer")
    remit("sweep", "--wait")
    state, kept, branch = shown(remit, retried, "state", "kept", "branch")
    assert (state, kept, len(repo.git("worktree", "list").splitlines())) == ("waiting", [], 1)
    assert [repo.git("show", f"{branch}:{path}") for path in ("NOTES", "README.md")] == ["Why", "both"]
    conflicts = runners.left("prompt").partition("conflicts with")[2]
    assert ("README.md" in conflicts, "lib/total.sh" in conflicts) == (True, False)


@inline
def test_a_prompt_lists_the_files_in_conflict_once(app, remit, runners, repo):
    in_turn(runners, f"echo mine > README.md; {DONE}", f"echo both > README.md; {DONE}")
    mission_id = spawned(remit)
    repo.commit("Reword", {"README.md": "Ours\n"})
    Visitor(app).press("/", "Send back")
    remit("sweep", "--wait")
    assert (shown(remit, mission_id)["state"], runners.left("prompt").count("\nREADME.md\n")) == ("waiting", 1)


@inline
@pytest.mark.parametrize("first", [ASKS, DONE])
def test_a_runner_waits_while_the_owner_has_its_branch_checked_out(app, remit, runners, repo, first):
    in_turn(runners, f"{MEND}; {first}", DONE if first == ASKS else f"{ADD_TEST}; {DONE}")
    mission_id = spawned(remit)
    repo.git("switch", f"remit/{mission_id}")
    if first == ASKS:
        remit("mission", "answer", mission_id, "Cents")
    else:
        Visitor(app).press(f"/missions/{mission_id}", "Send back", note="Test it")
    remit("sweep", "--wait")
    assert shown(remit, mission_id)["waits"]["code"] == "branch_taken"
    repo.git("switch", "trunk")
    assert (remit("sweep", "--wait")["started"], shown(remit, mission_id)["state"]) == ([mission_id], "waiting")


@inline
def test_a_question_rings_once_waits_for_ever_and_goes_on_with_its_answer(remit, runners, tmp_path):
    in_turn(runners, f"{MEND}; {ASKS}", DONE, verify="grep -q done")
    remit("notify", "set", f"cat >> {tmp_path}/told")
    mission_id = spawned(remit)
    assert "`QUESTION:`" in runners.left("prompt")
    with later(days=30):
        assert [remit("sweep", "--wait")["notified"] for _ in range(2)] == [[mission_id], []]
        assert json.loads((tmp_path / "told").read_text())["question"] == "Cents <or> euros?"
        assert shown(remit, mission_id, "state", "question") == ("needs_you", "Cents <or> euros?")
        assert (remit("tray")["bell"], "Cents <or> euros?" in remit.text("tray")) == (1, True)
        assert remit.as_agent("coder").refused("mission", "answer", mission_id, "Cents")["refused"] == "owner_only"
        assert remit.refused("mission", "answer", mission_id, " ")["refused"] == "invalid_input"
        remit("mission", "answer", mission_id, "Whole cents")
        assert remit.refused("mission", "answer", mission_id, "Again")["refused"] == "invalid_transition"
        assert remit("tray")["bell"] == 0
        remit("sweep", "--wait")
        assert shown(remit, mission_id, "state", "question") == ("waiting", None)
    assert ("Cents <or> euros?" in runners.left("prompt"), "Whole cents" in runners.left("prompt")) == (True, True)


@inline
def test_the_hall_answers_only_the_question_that_its_page_showed(remit, runners, app):
    in_turn(runners, ASKS, ASKS.replace("Cents", "Pence"))
    mission_id, owner = spawned(remit), Visitor(app)
    owner.add_passkey()
    stale = owner.open(f"/missions/{mission_id}").form("Answer")
    assert "Cents <or> euros?" in owner.open("/").text
    owner.press("/", "Answer", text="Neither")
    remit("sweep", "--wait")
    assert "stale_scope" in owner.submit(stale, text="Cents").text
    owner.press(f"/missions/{mission_id}", "Stop")
    assert (*shown(remit, mission_id, "reason", "question"), remit("tray")["bell"]) == ("cancelled", None, 0)
    remit("log", "verify")


@inline
def test_a_failure_shows_the_agents_last_words_and_the_hall_offers_only_builders(remit, runners, app):
    runners.add("fixer", "echo Looking; echo The sign is right as it is.")
    runners.add("critic", "true", capability="review-runner")
    owner, mission_id = Visitor(app), spawned(remit)
    pages = (owner.open("/").text, owner.open(f"/missions/{mission_id}").text)
    assert all("The sign is right as it is." in text for text in (remit.text("tray"), *pages))
    assert shown(remit, mission_id, "reason", "last_words") == ("no_change", "Looking\nThe sign is right as it is.")
    assert "The sign is right" in remit.text("mission", "show", mission_id)
    assert owner.open(f"/missions/{remit('mission', 'open', FAULT)['mission_id']}").buttons.count("Spawn") == 1


def test_the_hall_shows_an_attempt_from_its_first_check_follows_its_log_and_stops_it(remit, runners, app):
    remit("brain", "set", "--gate", f"until [ -e {runners.folder}/go ]; do sleep 0.05; done")
    runners.add("fixer", 'echo Reading total.sh; echo $$ > "$D/pid"; sleep 60')
    mission_id, owner = remit("mission", "open", FAULT)["mission_id"], Visitor(app)
    page = owner.press(path := f"/missions/{mission_id}", "Spawn")
    try:
        assert ("is being prepared" in page.text, "Stop" in owner.open("/runs").buttons) == (True, True)
        assert shown(remit, mission_id)["cost"]["reserved_usd"] == 2
    finally:
        (runners.folder / "go").touch()
    agent = runners.pid()
    eventually(lambda: "Reading total.sh" in owner.open(path).text)
    owner.submit(page.form("Stop"))
    eventually(lambda: gone(agent) and "Stop" not in owner.open(path).buttons)
    assert shown(remit, mission_id, "reason") == ("cancelled",)
    assert "stale_scope" in owner.submit(page.form("Stop")).text
