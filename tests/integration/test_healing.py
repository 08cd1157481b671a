"""A landing is killed at each of its steps, in a real process."""

import subprocess
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from remit.adapters.hall.server import recover_and_sweep
from remit.domain.landing.events import LandingStamped, Receipt, Way
from remit.service.owner.landing import queue_again
from remit.service.owner.landing_recovery import recover_landings
from tests.support import workloads
from tests.support.browser import open_hall
from tests.support.candidates import waiting
from tests.support.crowd import Worker
from tests.support.hall import Visitor
from tests.support.owner import Owner, offer
from tests.support.plain_shop import repo  # noqa: F401


@pytest.fixture
def crash(app, remit, repo):
    remit("brain", "set", "--gate", "true", "--target", "trunk")
    mission, work = offer(remit, repo, "work", {"README.md": "changed\n", "added.txt": "added\n"})

    def crash(moment, *others):
        subjects = map(Owner(app).subject, (mission, *others))
        Worker(workloads.land_and_die, moment, *subjects).dies()
        # git lets go of its locks, and the checkout is put in order, a moment later.
        waiting = "while test -e .git/HEAD.lock -o -e .git/remit-landing; do sleep 0.01; done"
        subprocess.run(["sh", "-c", waiting], cwd=repo.root, timeout=60)
        return mission, work

    return crash


@pytest.fixture
def other(crash, app, repo):
    return waiting(app, repo, "true", other={"other.txt": ""})[0]


def receipts(remit):
    return len(remit("log", "show", "--topic", "landing.receipt_imported")["events"])


@pytest.mark.parametrize(
    "moment", ["one commit made", "stamped", "files updated", "target moved", "one receipt written"]
)
def test_a_crashed_batch_ends_with_one_merge_and_one_receipt_for_each(crash, other, app, remit, repo, moment):
    mission, _ = crash(moment, other)
    assert receipts(remit) == 0

    assert recover_landings(app) == recover_landings(app) == []

    assert (repo.git("rev-list", "--merges", "--count", "HEAD"), receipts(remit)) == ("2", 2)
    assert (repo.git("status", "--porcelain"), remit("mission", "show", mission)["phase"]) == ("", "landed")
    assert [each["step"] for each in remit("tray")["queue"]] == ["landed", "landed"]


@pytest.mark.parametrize("moment", ["queued", "gating"])
def test_a_batch_that_crashed_before_its_stamps_waits_again_and_says_why(crash, other, app, remit, repo, moment):
    before = repo.head
    mission, _ = crash(moment, other)
    assert [each["step"] for each in remit("tray")["queue"]] == ["interrupted"] * 2

    assert recover_landings(app) == []

    assert [each["refusal"]["code"] for each in remit("tray")["queue"]] == ["gate_interrupted"] * 2
    assert repo.head == before
    assert Owner(app).land_all(mission, other)[other].landed_commit == repo.head


def test_the_next_hall_goes_on_with_a_batch_that_crashed_before_its_stamps(crash, other, app, remit):
    mission, _ = crash("gating", other)
    with freeze_time(datetime.now(UTC) + timedelta(days=2)):
        assert queue_again(app) == []
    recover_and_sweep((owner := Visitor(app)).hall)
    owner.wait()
    assert [remit("mission", "show", name)["phase"] for name in (mission, other)] == ["landed"] * 2


def test_but_not_with_a_press_that_the_owners_passkey_did_not_sign(crash, app, remit):
    mission, _ = crash("queued")
    (owner := Visitor(app)).add_passkey()
    recover_and_sweep(owner.hall)
    owner.wait()
    assert remit("mission", "show", mission)["phase"] == "merge_wait"


def test_only_the_commits_that_the_target_still_holds_get_receipts(crash, other, app, remit, repo):
    mission, _ = crash("target moved", other)
    repo.git("reset", "--hard", "HEAD^")
    recover_landings(app)
    assert [remit("mission", "show", name)["phase"] for name in (mission, other)] == ["landed", "merge_wait"]


def test_a_stamp_of_format_1_heals(app, remit, repo):
    remit("brain", "set", "--gate", "true", "--target", "trunk")
    mission, work = offer(remit, repo, "work", {"added.txt": "added\n"})
    shown, stamp = remit("mission", "show", mission), Owner(app).stamp()
    receipt = Receipt(work.head, Way.MERGED, "trunk", shown["candidate"]["tree"], "true", "h", ())
    with app.log.transaction() as log:  # It has no press before it, and names no tree of its own.
        log.append(LandingStamped(mission, shown["brain_id"], receipt, app.host, repo.head, stamp, at=log.now))
    assert (recover_landings(app), receipts(remit), (repo.root / "added.txt").exists()) == ([], 1, True)


def test_a_merge_that_others_have_built_on_still_gets_its_receipt(crash, app, remit, repo):
    crash("target moved")
    tip = repo.commit("Later", {"later.txt": ""})
    recover_landings(app)
    assert (repo.head, receipts(remit)) == (tip, 1)


def test_a_stamp_is_void_if_the_target_has_gone_elsewhere_and_the_candidate_waits_again(crash, app, remit, repo):
    mission, _ = crash("stamped")
    tip = repo.commit("Later", {"later.txt": ""})
    recover_landings(app)
    assert (repo.head, receipts(remit), remit("board")["bell"]) == (tip, 0, 1)
    assert Owner(app).land(mission).landed_commit == repo.head


def test_healing_names_a_stale_lock_and_waits_for_it(crash, app, remit, repo):
    crash("files updated")
    (lock := repo.root / ".git/index.lock").touch()
    assert [refusal.evidence["lock"] for refusal in recover_landings(app)] == [str(lock)]
    lock.unlink()
    assert (recover_landings(app), receipts(remit), repo.git("status", "--porcelain")) == ([], 1, "")


def test_a_newer_candidate_that_came_during_a_landing_goes_on_waiting(crash, app, remit, repo):
    mission, work = crash("target moved")
    work.commit("More", {"more.txt": ""})
    remit.at(work)("mission", "gate", mission)
    recover_landings(app)
    assert (receipts(remit), remit("board")["bell"]) == (1, 1)
    Owner(app).land(mission)
    assert (repo.root / "more.txt").exists()


def test_opening_the_hall_heals(crash, remit, repo):
    mission, _ = crash("stamped")
    with open_hall(remit) as terminal:
        terminal.link()
        assert (remit("mission", "show", mission)["phase"], (repo.root / "added.txt").exists()) == ("landed", True)
