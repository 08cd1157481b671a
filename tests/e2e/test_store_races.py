"""Crowds of real processes, and `kill -9`, on every database."""

import random
import time
from collections import Counter

import pytest

from remit.projections.attempts import Attempts
from remit.projections.runs import Runs
from remit.service.owner.landing_recovery import recover_landings
from tests.support import workloads
from tests.support.chains import a_days_work, beat
from tests.support.crowd import Worker, together, wait_for_group
from tests.support.owner import Owner, offer
from tests.support.reports import listed
from tests.support.runners import runners  # noqa: F401

pytestmark = pytest.mark.usefixtures("database")


@pytest.fixture
def owner(database, app, remit):
    remit("brain", "set", "--gate", "true")
    owner = Owner(app)
    owner.ratify()
    return owner


def charters(remit):
    return {each["mission_id"]: each["report_id"] for each in remit("board")["missions"] if each["origin"] == "immune"}


def test_sixteen_processes_on_a_new_home_lose_nothing(remit):
    opened = together(16, workloads.first_use, remit)
    assert sorted(mission["mission_id"] for mission in remit("board")["missions"]) == sorted(opened)
    assert (len(set(opened)), len(remit("brain", "list")["brains"])) == (16, 1)
    assert remit("log", "audit")["ok"]


def test_thirty_two_writers_of_mixed_commands_meet_no_error_lose_no_event_and_pass_no_cap(remit, app, owner):
    contested = remit("delegate", "Round the discount in prices.py")["delegation_id"]
    told = together(32, workloads.mixed_commands, remit, contested)
    assert Counter(said for kind, said in told if kind == "debrief") == {None: 1, "already_debriefed": 31}
    streams = {said for kind, said in told if kind == "stream"}
    assert len(streams) == 56
    assert streams <= {entry.stream for entry in app.log.entries()}
    assert len(charters(remit)) == 3
    assert remit("log", "audit")["ok"]


def test_a_writer_killed_at_any_point_leaves_each_transaction_whole_or_absent(remit, app):
    chance, acknowledged = random.Random(9), []
    for turn in range(6):
        writers = [Worker(workloads.append_pairs, f"w{turn}{number}") for number in range(2)]
        if turn:  # The first are killed while they make the store.
            acknowledged += [writer.hear() for writer in writers]
        for writer in writers:
            acknowledged += writer.kill(after_s=chance.uniform(0, 0.02))
    stored = list(app.log.entries())
    assert {(head.position, head.hash) for head in acknowledged} <= {(e.position, e.hash) for e in stored}
    assert set(Counter(entry.stream[:-2] for entry in stored[1:]).values()) == {2}
    remit("mission", "open", "Go on in shop")
    assert remit("log", "audit")["ok"]


def test_a_rebuild_killed_at_any_point_while_a_writer_goes_on_needs_no_repair(remit, app):
    a_days_work(remit)
    with app.log.transaction() as log:
        for number in range(300):
            beat(log, f"agent{number}")
    chance, board = random.Random(9), remit("board")["missions"]
    for turn in range(4):
        writer, rebuilder = (
            Worker(workloads.append_pairs, f"w{turn}"),
            Worker(workloads.repeat, remit, "log", "rebuild"),
        )
        rebuilder.hear()
        rebuilder.kill(after_s=chance.uniform(0, 0.08))
        last = [writer.hear(), *writer.kill(after_s=0)][-1]
        assert remit("log", "verify", "--head", f"{last.position}:{last.hash}")["ok"]
        assert app.log.drift() == []
    assert remit("board")["missions"] == board


def test_a_sweep_killed_at_any_point_leaves_no_half_charter_and_the_next_goes_on(remit, owner):
    chance, told = random.Random(9), []
    for turn in range(5):
        sweeper = Worker(workloads.report_and_sweep, remit, f"scout{turn}")
        told += [sweeper.hear(), *sweeper.kill(after_s=chance.uniform(0, 0.15))]
    for _ in range(3):
        assert remit("sweep")["failures"] == []
    reports, opened = listed(remit), charters(remit)
    assert {each["report_id"] for each in told if "report_id" in each} <= reports.keys()
    assert {charter["mission_id"] for each in told for charter in each["charters"]} <= opened.keys()
    assert {each["mission_id"]: name for name, each in reports.items() if each["fate"] == "in_flight"} == opened
    assert len(opened) == len(remit("delegations")["delegations"]) == 3
    assert remit("log", "audit")["ok"]


def test_a_landing_killed_at_any_point_ends_with_both_merge_and_receipt_or_neither(remit, repo, app, owner):
    chance, whole_s = random.Random(9), None
    for turn in range(5):
        mission_id, _ = offer(remit, repo, f"work{turn}", {f"shop/new{turn}.py": "READY = True\n"})
        lander = Worker(workloads.land, mission_id)
        group, started = lander.hear(), time.monotonic()
        if whole_s is None:  # The first is timed, so that the kills fall inside a landing on any machine.
            acknowledged, whole_s = lander.hear(), time.monotonic() - started
            lander.finish()
        else:
            acknowledged = lander.kill(after_s=whole_s * chance.uniform(0.3, 1))
        wait_for_group(group)
        assert recover_landings(app) == []
        merged = mission_id in repo.git("log", "--format=%B", "trunk")
        assert merged == (remit("mission", "show", mission_id)["phase"] == "landed")
        assert merged or not acknowledged
        owner.land(mission_id)
        assert repo.git("log", "--format=%B", "trunk").count(mission_id) == 1
        assert (repo.git("status", "--porcelain"), (repo.root / f"shop/new{turn}.py").exists()) == ("", True)
    assert remit("log", "audit")["git_witnesses"] == 5


def test_a_run_killed_at_any_point_is_reaped_by_its_own_host_alone_and_its_commit_is_kept(remit, repo, owner, runners):
    commit = "git add -A && git -c user.name=Agent -c user.email=agent@example.invalid commit -qm Mend"
    runners.add("fixer", f'echo "# $$" >> shop/prices.py && {commit} && git rev-parse HEAD >> "$D/commits"')
    elsewhere = remit.with_env(REMIT_HOST="another")
    chance, whole_s = random.Random(9), None
    for turn in range(4):
        mission_id = remit("mission", "open", f"Mend the discount in shop/prices.py, take {turn}")["mission_id"]
        worker = Worker(workloads.spawn, remit, mission_id)
        group, started = worker.hear(), time.monotonic()
        if whole_s is None:
            acknowledged, whole_s = worker.finish(), time.monotonic() - started
        else:
            acknowledged = worker.kill(after_s=whole_s * chance.uniform(0.1, 0.9))
        wait_for_group(group)
        assert elsewhere("sweep")["closed"] == []
        assert remit("sweep")["failures"] == []
        shown = remit("mission", "show", mission_id)
        ends = [("merge_wait", None)] + ([] if acknowledged else [("failed", "abandoned"), ("judging", None)])
        assert (shown["phase"], shown["reason"]) in ends
    with owner.app.log.read() as view:
        assert view.of(Attempts).open() == view.of(Runs).running() == []
    assert set(runners.left("commits").split()) <= set(repo.git("rev-list", "--branches").split())
    assert repo.git("status", "--porcelain") == ""
    assert remit("log", "audit")["ok"]
