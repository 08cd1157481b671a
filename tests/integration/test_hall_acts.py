"""The owner's other buttons. Each is pressed with a passkey, and the log must then verify."""

import sys

import pytest

from remit.adapters.hall.server import recover_and_sweep
from remit.service.attempts.tick import wait
from tests.support.fixer import FIXER
from tests.support.hall import Visitor
from tests.support.owner import offer
from tests.support.reports import INVOICE, add, fates
from tests.support.runners import runners, workers_inline  # noqa: F401


@pytest.fixture
def owner(app, remit, workers_inline):
    remit("brain", "set", "--gate", "true", "--target", "trunk")
    owner = Visitor(app)
    owner.add_passkey()
    yield owner
    stamps = remit("log", "verify")["stamps"]
    assert stamps["signed"] == stamps["stamped_events"] - 1 > 0


def add_runner(remit, folder, script):
    (folder / "fixer.py").write_text(script)
    (folder / "fixer.toml").write_text(f'name = "fixer"\ncommand = ["{sys.executable}", "{{spec_dir}}/fixer.py"]\n')
    remit("runner", "add", folder / "fixer.toml")


def test_a_report_waits_until_arm_then_becomes_a_proven_fix_and_a_recurrence_shows(owner, app, remit, tmp_path):
    remit("brain", "set", "--gate", f'for t in tests/test_*.py; do PYTHONPATH=. {sys.executable} "$t" || exit 1; done')
    add_runner(remit, tmp_path, FIXER)
    owner.press("/map", "Ratify all")
    report = add(remit)
    recover_and_sweep(owner.hall)
    assert "not armed" in owner.open("/").text

    assert "Disarm" in owner.press("/map", "Arm").buttons
    recover_and_sweep(owner.hall)
    wait(app)
    assert "Red first, proven" in owner.open("/").text
    assert "fixer success" in owner.open("/runs").text
    run = next(link for link in owner.open("/runs").links if link.startswith("/runs/"))
    assert "goes negative" in owner.open(run).text
    assert "fixer success" in owner.open(f"/missions/{remit('board')['missions'][0]['mission_id']}").text

    owner.press("/", "Land")
    assert fates(remit)[report] == "fixed"
    assert "the median of 1" in owner.open("/metrics").text
    add(remit)
    assert "Reported again after its fix" in owner.open("/").text
    assert "Arm" in owner.press("/map", "Disarm").buttons


def test_arm_is_for_the_gate_that_the_page_showed(owner, remit, tmp_path):
    add_runner(remit, tmp_path, "")
    owner.press("/map", "Ratify all")
    page = owner.open("/map")
    shown = page.form("Arm")
    assert "'{spec_dir}/fixer.py'" in page.text  # Quoted as for a shell, so that each argument can be told.
    remit("brain", "set", "--gate", "exit 0")
    assert "stale_scope" in owner.submit(shown).text


def test_spawn_starts_a_runner_on_a_mission(owner, app, remit, tmp_path):
    add_runner(remit, tmp_path, "open('new.py', 'w')")
    mission = remit("mission", "open", "Add a module to shop")["mission_id"]
    owner.press(f"/missions/{mission}", "Spawn")
    wait(app)
    assert remit("mission", "show", mission)["phase"] == "merge_wait"


def test_the_judges_opinion_stands_beside_a_candidate_and_blocks_nothing(owner, app, remit, repo, runners):
    runners.add("critic", "echo 'REJECT: It has no test.'", capability="review-runner")
    remit("brain", "set", "--judge", "critic")
    runners.add("builder")
    owner.press("/map", "Ratify all")
    owner.press("/map", "Arm")
    offer(remit, repo, "work", {"new.py": ""})
    recover_and_sweep(owner.hall)
    wait(app)
    assert "The judge, critic, says REJECT: It has no test." in owner.open("/").text
    assert "Landed" in owner.press("/", "Land").text
    assert "Overridden 1" in owner.open("/metrics").text


def test_any_report_can_be_chartered_or_dismissed(owner, remit):
    friction, bug = add(remit, kind="friction"), add(remit, INVOICE)
    assert "Chartered as" in owner.press("/reports", "Charter", friction).text
    owner.press("/reports", "Dismiss", bug)
    assert fates(remit) == {friction: "in_flight", bug: "dismissed"}


def test_sending_back_and_rejecting_are_signed(owner, remit, repo):
    first, second = (offer(remit, repo, branch, {f"{branch}.py": ""})[0] for branch in "ab")
    assert "Land" in owner.press(f"/missions/{first}", "Send back", note="One\r\nTwo").buttons  # The next, in the tray.
    assert "the owner (human-passkey)" in owner.open(f"/missions/{first}").text
    owner.reject(second)
    assert remit("mission", "show", first)["letters"][-1]["note"] == "One\nTwo"
    assert remit("mission", "show", second)["reason"] == "rejected"


def test_the_owner_verifies_a_claim_sees_where_it_crossed_from_and_lifts_isolation(owner, remit):
    coder = remit.as_agent("coder")
    claim = coder("memory", "add", "Prices are in cents.")["claim_id"]
    owner.press("/memory", "Verify", claim)
    coder("memory", "promote", claim, "--reason", "Holds everywhere")
    for path in ("/memory", "/portfolio"):
        assert 'by "coder" because "Holds everywhere"' in owner.open(path).text
    owner.press("/memory", "Mark wrong", claim)
    assert remit("memory", "show", claim)["state"] == "wrong"

    coder("brain", "isolate")
    assert "Prices are in cents." in owner.open("/memory").text
    owner.press("/map", "Lift isolation")
    assert not remit("brain", "list")["brains"][0]["isolated"]


def test_a_secret_is_erased_from_a_signed_note_and_every_signature_still_holds(owner, remit, repo):
    secret = 'hunter2 & "sons"'
    mission, _ = offer(remit, repo, "work", {"new.py": ""})
    owner.press(f"/missions/{mission}", "Send back", note=f"Log in with {secret}.")
    found = owner.press("/security", "Erase…", text=secret)
    assert "mission.letter_posted" in found.text
    assert "Erased from 2 events" in owner.submit(found.form("Erase")).text
    assert "hunter2" not in remit.text("log", "export") + owner.open(f"/missions/{mission}").html
