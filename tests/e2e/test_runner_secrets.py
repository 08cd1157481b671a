"""A runner gets its keys from where its spec says, under cron too, and Remit keeps none of them."""

import os
import signal

import pytest

from remit.domain.missions.titles import WITHHELD_SUBJECT
from tests.support.runners import FAULT, MEND, arm, eventually, gone, repo, runners, says, till, workers_inline

__all__ = ["repo", "runners", "till", "workers_inline"]

KEY = "plum orchard 4417"
LEAKS = 'printf %s "$DOOR" > "$D/got"; echo "it is $DOOR"; echo "$DOOR" >&2'
NEEDS_KEY = '[ -n "$DOOR" ] || { echo "Not logged in · Please run /login"; exit 1; }; echo OK'
FROM_FILE = {"DOOR": {"file": "key"}}


@pytest.mark.parametrize(
    ("source", "saved"),
    [
        ({"file": "key"}, f"{KEY}\n"),
        ({"file": "{spec_dir}/key"}, f"\ufeff\r\n{KEY}\r\n\r\n"),
        ({"file": "key"}, f'# Keys\r\nOTHER=1\r\nexport DOOR="{KEY}"  # mine\r\n'),
        ({"command": ["cat", "key"]}, KEY),
    ],
)
def test_a_secret_reaches_the_agent_and_is_kept_nowhere(remit, runners, home, source, saved):
    (runners.folder / "key").write_bytes(saved.encode())
    runners.add("fixer", LEAKS, secrets={"DOOR": source}, verify='[ -z "$DOOR" ]')
    assert (remit("run", "fixer", "task")["output"], runners.left("got")) == ("it is [masked]", KEY)
    assert [file for file in home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()] == []


def test_a_secret_in_a_commits_message_is_warned_of_and_not_recorded_by_a_sweep(remit, runners, home, till):
    (runners.folder / "key").write_text(KEY)
    runners.add(
        "fixer", f'{MEND}; git commit -qam "Use $DOOR"; env -u DOOR -u REMIT_SECRETS remit sweep', secrets=FROM_FILE
    )
    mission_id = remit("mission", "open", "total in lib/total.sh subtracts")["mission_id"]
    remit("mission", "spawn", mission_id, "--runner", "fixer", "--wait")
    shown = remit.text("mission", "show", mission_id)
    assert ("Use [masked]" in shown, "See the message of" in shown) == (True, True)
    assert [file for file in home.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()] == []


def test_a_subject_that_a_killed_worker_left_unmasked_is_not_recorded_for_its_mission_or_a_retry(remit, runners, till):
    (runners.folder / "key").write_text(KEY)
    runners.add("fixer", f'{MEND}; git commit -qam "Use $DOOR"; echo $PPID > "$D/pid"; sleep 60', secrets=FROM_FILE)
    runners.add("other", "echo more > more.txt")
    mission_id = remit("mission", "open", "total in lib/total.sh subtracts")["mission_id"]
    remit("mission", "spawn", mission_id, "--runner", "fixer")
    os.kill(worker := runners.pid(), signal.SIGKILL)
    eventually(lambda: gone(worker))
    remit("runner", "remove", "fixer")
    remit("sweep")
    retry_id = remit("mission", "retry", mission_id)["mission_id"]
    remit("mission", "spawn", retry_id, "--runner", "other", "--wait")
    for each in (mission_id, retry_id):
        assert remit("mission", "show", each)["work"]["commits"][0]["title"] == WITHHELD_SUBJECT
    assert KEY not in remit.text("log", "export")


def test_nor_is_a_subject_with_the_secret_of_a_peer(remit, runners, till):
    (runners.folder / "key").write_text(KEY)
    runners.add("expert", f'{MEND}; git commit -qam "Use $DOOR"', secrets=FROM_FILE)
    runners.add("front", "remit peer ask expert task", delegation={"enabled": True})
    mission_id = remit("mission", "open", "total in lib/total.sh subtracts")["mission_id"]
    remit("mission", "spawn", mission_id, "--runner", "front", "--wait")
    assert remit("mission", "show", mission_id)["work"]["commits"][0]["title"] == WITHHELD_SUBJECT
    assert KEY not in remit.text("log", "export")


def test_nor_one_that_a_run_committed_in_the_owners_checkout(remit, repo, runners):
    (runners.folder / "key").write_text(KEY)
    runners.add("fixer", f'{MEND}; git -c user.name=A -c user.email=a@b commit -qam "Use $DOOR"', secrets=FROM_FILE)
    repo.git("switch", "-c", "work")
    remit("run", "fixer", "task")
    repo.git("commit", "--allow-empty", "-m", "Mine", "--date", "2099-01-01T00:00Z")
    mission_id = remit("mission", "open", "Add up")["mission_id"]
    listed = remit("mission", "show", mission_id)["work"]["commits"]
    assert [each["title"] for each in listed] == [WITHHELD_SUBJECT, "Mine"]


@pytest.mark.usefixtures("workers_inline")
def test_a_sweep_in_an_agents_shell_leaves_runners_to_the_owners(remit, runners, till):
    runners.add("fixer", f'{MEND}; echo "${{AGENTS_KEY:-none}}" > "$D/got"')
    arm(till, "fixer")
    remit("report", "add", "--class", "bug", "--what", FAULT)
    swept = remit.as_agent("coder").with_env(AGENTS_KEY=KEY)("sweep", "--wait")
    [charter] = swept["charters"]
    assert (swept["started"], swept["deferred"], runners.calls("fixer")) == ([], [charter["mission_id"]], [])
    assert (remit("sweep", "--wait")["started"], runners.left("got")) == (swept["deferred"], "none\n")


@pytest.mark.parametrize("source", [KEY, {"value": KEY}, {}, {"file": "a", "command": ["b"]}])
def test_a_value_in_the_spec_is_refused_and_not_repeated(remit, runners, source):
    refused = remit.refused("runner", "add", runners.write("fixer", secrets={"DOOR": source}))
    assert (refused["refused"], "secrets.DOOR" in refused["message"], KEY in str(refused)) == (
        "invalid_input",
        True,
        False,
    )


@pytest.mark.parametrize(("saved", "cause"), [(None, "no file"), ("\n", "empty"), (f"OTHER={KEY}", "other variables")])
def test_a_secret_that_cannot_be_fetched_holds_the_runner_until_the_owner_lifts_it(remit, runners, saved, cause):
    if saved:
        (runners.folder / "key").write_text(saved)
    runners.add("fixer", NEEDS_KEY, secrets=FROM_FILE)
    ran = remit.refused("run", "fixer", "task")
    assert (ran["status"], ran["cost_usd"], cause in ran["remark"], KEY in str(ran)) == ("unavailable", 0, True, False)
    (runners.folder / "key").write_text(KEY)
    assert (remit.refused("run", "fixer", "task")["refused"], runners.calls("fixer")) == ("runner_unavailable", [])
    assert remit.as_agent("coder").refused("runner", "release", "fixer")["refused"] == "owner_only"
    assert remit("runner", "release", "fixer")["hold"] is None
    assert remit("run", "fixer", "task")["output"] == "OK"


def test_a_peer_gets_its_own_secrets_and_not_those_of_the_runner_that_asked(remit, runners):
    (runners.folder / "key").write_text(KEY)
    runners.add("expert", 'echo "${DOOR:-none} $GATE" > "$D/got"', secrets={"GATE": {"command": ["echo", "theirs"]}})
    runners.add("front", "remit peer ask expert task", secrets=FROM_FILE, delegation={"enabled": True})
    remit("run", "front", "task")
    assert runners.left("got") == "none theirs\n"


def test_doctor_tries_a_runner_without_the_shells_variables(remit, runners):
    remit = remit.with_env(DOOR=KEY)
    runners.add("fixer", NEEDS_KEY)
    assert remit.as_agent("coder").refused("doctor", "--runner", "fixer")["refused"] == "owner_only"
    found = remit.refused("doctor", "--runner", "fixer")
    assert ("is not logged in" in found["message"], "[secrets]" in found["next_move"]) == (True, True)
    assert remit("run", "fixer", "task")["output"] == "OK"


def test_a_trial_that_works_lifts_the_hold_and_counts_only_its_cost(remit, runners):
    runners.add("fixer", says(cost=0.02), output="json", secrets=FROM_FILE)
    remit.refused("run", "fixer", "task")
    assert "fixer cannot get one of its secrets" in remit.text("runner", "list")
    (runners.folder / "key").write_text(KEY)
    assert remit.at(runners.folder)("doctor", "--runner", "fixer")["ok"]
    (listed,) = remit("runner", "list")["runners"]
    assert (listed["hold"], listed["runs"], remit("tray")["spend"]["cost_usd"]) == (None, 0, 0.02)
