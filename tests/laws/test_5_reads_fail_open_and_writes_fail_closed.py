"""Law 5: a broken section of a view drops out whole and says so; a write refuses with its code and a next move."""

import sqlite3
from contextlib import closing

import pytest


@pytest.fixture
def broken_board(remit, home):
    mission = remit("mission", "open", "Round the discount")["mission_id"]
    with closing(sqlite3.connect(home / "log.sqlite")) as store, store:
        store.execute(
            "INSERT INTO remit_rows SELECT name, replace(key, 'open', 'waiting'), '', body FROM remit_rows"
            " WHERE name = 'Board.counts' AND key LIKE '%open%'"
        )
        store.execute("UPDATE remit_rows SET body = 'torn' WHERE name IN ('Board.missions', 'Board.counts')")
    return mission


def test_reads_fail_open(remit, broken_board):
    north = remit("north", "Round the discount")
    assert north["bell"] is None
    assert north["anchors"]
    assert any("the bell (projection_damaged)" in line for line in north["non_claims"])

    cockpit = remit("cockpit")
    assert [slot["name"] for slot in cockpit["slots"] if slot["summary"] is None] == ["tray", "missions"]
    assert len(cockpit["non_claims"]) == 2


def test_writes_fail_closed(remit, broken_board):
    head = remit("log", "head")
    refusal = remit.refused("mission", "post", broken_board, "--phase", "executing")
    assert refusal["refused"] == "projection_damaged"
    assert refusal["evidence"]
    assert "remit log rebuild" in refusal["next_move"]
    assert remit("log", "head") == head
