"""Crowds of real processes, and `kill -9`, on every database."""

import random
from collections import Counter

import pytest

from tests.support import workloads
from tests.support.chains import a_days_work, beat
from tests.support.crowd import Worker, together

pytestmark = pytest.mark.usefixtures("database")


def test_sixteen_processes_on_a_new_home_lose_nothing(remit):
    opened = together(16, workloads.first_use, remit)
    assert sorted(mission["mission_id"] for mission in remit("board")["missions"]) == sorted(opened)
    assert (len(set(opened)), len(remit("brain", "list")["brains"])) == (16, 1)
    assert remit("log", "audit")["ok"]


def test_thirty_two_writers_of_mixed_commands_meet_no_error_and_lose_no_event(remit, app):
    contested = remit("delegate", "Round the discount in prices.py")["delegation_id"]
    told = together(32, workloads.mixed_commands, remit, contested)
    assert Counter(said for kind, said in told if kind == "debrief") == {None: 1, "already_debriefed": 31}
    streams = {said for kind, said in told if kind == "stream"}
    assert len(streams) == 48
    assert streams <= {entry.stream for entry in app.log.entries()}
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
