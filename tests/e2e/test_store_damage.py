"""A full disk, a read-only home and damaged files: the cause is named, and nothing is half done."""

import json

import pytest

from remit.adapters.store.sqlite import PAGE_BYTES
from tests.support.chains import a_days_work
from tests.support.workloads import heeding_permissions, on_a_disk_with_room_for

OPEN = ("mission", "open", "More work", "--block", "shop")


def answer(process, status, stdin=None):
    out, err = process.communicate(stdin)
    assert (process.returncode, err) == (status, "")
    return json.loads(out)


@pytest.mark.parametrize("room", [0, 40_000])
def test_a_full_disk_is_named_and_the_same_command_works_once_there_is_room(remit, room):
    a_days_work(remit)
    head, long = remit("log", "head"), "Work in shop. " * 10_000
    command = ("--json", "memory", "add", "-")
    refused = answer(remit.start(*command, preexec_fn=on_a_disk_with_room_for(room)), 1, long)
    assert (refused["refused"], "disk is full" in refused["message"]) == ("store_unavailable", True)
    assert remit("log", "audit")["head"] == head
    assert remit(*command, stdin=long)["claim_id"]


def test_a_disk_too_full_for_a_new_log_leaves_no_half_made_one(remit):
    refused = answer(remit.start("--json", "log", "head", preexec_fn=on_a_disk_with_room_for(9_000)), 1)
    assert refused["refused"] == "store_unavailable"
    assert remit(*OPEN)["mission_id"]


def test_a_read_only_home_can_be_read_and_refuses_writes(remit, home):
    a_days_work(remit)
    for path in (*home.glob("log.*"), home):
        path.chmod(0o500)
    try:
        commands = (["board"], OPEN)
        reading, writing = (remit.start("--json", *command, preexec_fn=heeding_permissions) for command in commands)
        assert len(answer(reading, 0)["missions"]) == 1
        assert "read-only" in answer(writing, 1)["message"]
    finally:
        home.chmod(0o700)


def test_a_clone_that_must_leave_its_brain_says_so_in_a_read_only_home(remit, repo, home):
    other = repo.root.with_name("other")
    repo.git("clone", "-q", repo.root, other)
    assert remit("north")["binding"]["brain"] == remit.at(other)("north")["binding"]["brain"]
    repo.git("-C", other, "remote", "set-url", "origin", "https://example.org/other/shop")
    for path in (*home.glob("log.*"), home):
        path.chmod(0o500)
    try:
        staying, leaving = (
            each.start("--json", "board", preexec_fn=heeding_permissions) for each in (remit, remit.at(other))
        )
        assert answer(staying, 0)["missions"] == []
        assert "its origin differs" in answer(leaving, 1)["message"]
    finally:
        home.chmod(0o700)


DAMAGE = {
    "not a database": lambda data: b"notes\n" * 1000,
    "emptied": lambda data: b"",
    "cut in half": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: data[:PAGE_BYTES] + b"\xff" * (len(data) - PAGE_BYTES),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_never_written_to_or_replaced(remit, home, damage):
    a_days_work(remit)
    export, file = remit.text("log", "export"), home / "log.sqlite"
    file.write_bytes(damaged := DAMAGE[damage](file.read_bytes()))
    for command in (OPEN, ["board"], ["log", "verify"], ["log", "rebuild"], ["log", "import", "-"]):
        assert remit.refused(*command, stdin=export)["refused"] == "log_damaged", command
    assert file.read_bytes() == damaged


def test_an_audit_finds_an_index_that_disagrees_with_its_table(remit, home):
    a_days_work(remit)
    file = home / "log.sqlite"
    pages = [file.read_bytes()[start : start + PAGE_BYTES] for start in range(0, file.stat().st_size, PAGE_BYTES)]
    index_leaf = b"\x0a"
    changed = (p.replace(b"mission.opened", b"mission.openex") if p[:1] == index_leaf else p for p in pages)
    file.write_bytes(b"".join(changed))
    assert remit("log", "verify")["ok"]
    assert "remit_events_by_topic" in remit.refused("log", "audit")["message"]


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        ("UPDATE remit_events SET topic = 'presence.left' WHERE rowid = ?", "chain_broken"),
        ("DELETE FROM remit_events WHERE rowid = ?", "log_damaged"),
    ],
)
def test_nothing_is_appended_to_a_log_whose_end_was_changed_or_cut_off(database, remit, damage, code):
    a_days_work(remit)
    database.sql(damage, remit("log", "head")["position"])
    events = database.sql("SELECT * FROM remit_events ORDER BY rowid")
    assert remit.refused(*OPEN)["refused"] == code
    assert remit.refused("log", "audit")["refused"] in (code, "projection_drift")
    assert len(remit("board")["missions"]) == 1
    assert database.sql("SELECT * FROM remit_events ORDER BY rowid") == events


def test_a_lost_table_of_events_is_not_made_anew(database, remit):
    a_days_work(remit)
    database.sql("DROP TABLE remit_events")
    assert remit.refused(*OPEN)["refused"] == "log_damaged"


@pytest.mark.parametrize(
    "damage", ["UPDATE remit_rows SET body = '{'", "DELETE FROM remit_rows WHERE name = 'Board.missions'"]
)
def test_a_damaged_projection_is_named_and_a_rebuild_mends_it(database, remit, damage):
    post = ("mission", "post", a_days_work(remit), "--phase", "executing")
    head = remit("log", "head")
    database.sql(damage)
    refused = remit.refused(*post)
    assert (refused["refused"], "remit log rebuild" in refused["next_move"]) == ("projection_damaged", True)
    assert remit("log", "rebuild")["position"] == head["position"]
    assert remit(*post)["phase"] == "executing"


@pytest.mark.parametrize("table", ["remit_rows", "remit_tracking"])
def test_deleted_projections_come_back_the_same(database, remit, table):
    a_days_work(remit)
    board = remit("board")["missions"]
    database.sql(f"DROP TABLE {table}")
    assert remit("board")["missions"] == board
    assert remit("log", "audit")["ok"]


def test_a_damaged_code_index_is_made_anew(remit, home):
    task = ("delegate", "Round the discount in prices.py")
    anchors = remit(*task)["anchors"]
    files = [file for file in (home / "index").rglob("*") if file.is_file()]
    assert files
    for file in files:
        file.write_bytes(b"\xff" * file.stat().st_size)
    assert remit(*task)["anchors"] == anchors
