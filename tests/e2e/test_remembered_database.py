"""A home that uses PostgreSQL reaches that log or refuses, whatever its environment says."""

import json
from contextlib import closing

import pytest

from remit.adapters.bootstrap import Remit
from remit.domain.refusals import Refusal
from tests.support.chains import beats
from tests.support.databases import PASSWORD
from tests.support.plain_shop import repo  # noqa: F401


@pytest.fixture
def cron(remit):
    return remit.with_env(REMIT_DATABASE_URL="")


@pytest.fixture
def pgpass(tmp_path, monkeypatch):
    (file := tmp_path / "pgpass").write_text(f"*:*:*:owner:{PASSWORD}\n")
    file.chmod(0o600)
    monkeypatch.setenv("PGPASSFILE", str(file))


def titles(remit):
    return sorted(mission["title"] for mission in remit("board")["missions"])


def strays(remit):
    checks = json.loads(remit.run("doctor", "--json").stdout)["checks"]
    return [(check["status"], check["detail"]) for check in checks if "log.sqlite" in check["detail"]]


def test_without_the_variable_or_a_password_a_command_refuses_and_starts_no_log(postgres, remit, cron, home):
    remit("mission", "open", "One")
    for command in (["sweep"], ["board"], ["mission", "open", "Two"]):
        refused = cron.refused(*command)
        assert (refused["refused"], postgres.name in refused["message"]) == ("store_unavailable", True)
    assert not list(home.glob("log.*"))
    assert not any(PASSWORD.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_without_the_variable_a_hook_starts_no_log_and_doctor_tells_of_it(postgres, remit, cron, repo, home):
    remit("mission", "open", "One")
    event = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repo.root), "source": "startup"}
    hook = cron.start("hook", "claude")
    hook.communicate(json.dumps(event), timeout=60)
    assert (hook.returncode, list(home.glob("log.*"))) == (0, [])
    assert [each["code"] for each in json.loads(remit.run("doctor", "--json").stdout)["dropped"]] == [
        "store_unavailable"
    ]


def test_without_the_variable_a_command_reaches_the_same_log_as_the_same_host(
    postgres_server, postgres, pgpass, remit, cron, home
):
    libpq = {"PGHOST": postgres_server.folder, "PGUSER": "owner"}
    remit.with_env(REMIT_DATABASE_URL=f"postgresql:///{postgres.name}", **libpq)("mission", "open", "One")
    (home / "host").write_text("hst_of_an_earlier_laptop\n")
    cron("mission", "open", "Two")
    assert (titles(remit), cron("brain", "list")) == (["One", "Two"], remit("brain", "list"))


def test_another_database_is_refused_whether_empty_a_copy_or_another_log(postgres_server, postgres, remit, tmp_path):
    remit("mission", "open", "One")
    empty, copy, other = (remit.with_env(REMIT_DATABASE_URL=postgres_server.create().url) for _ in range(3))
    copy.with_env(REMIT_HOME=tmp_path / "a")("log", "import", "-", stdin=remit.text("log", "export"))
    other.with_env(REMIT_HOME=tmp_path / "b")("mission", "open", "Other")
    for wrong in (empty, copy, other):
        assert "names another database" in wrong.refused("mission", "open", "Two")["message"]
    assert titles(remit) == ["One"]


def test_a_database_that_has_lost_its_log_starts_no_new_one_and_takes_the_export(postgres, remit):
    remit("mission", "open", "One")
    export = remit.text("log", "export")
    postgres.sql("DROP TABLE remit_events, remit_rows, remit_tracking, remit_format")
    assert remit.refused("mission", "open", "Two")["refused"] == "store_unavailable"
    remit("log", "import", "-", stdin=export)
    assert titles(remit) == ["One"]


def test_a_log_moves_to_the_server_and_back_over_what_it_left(postgres, remit, cron):
    cron("mission", "open", "One")
    remit("log", "import", "-", stdin=cron.text("log", "export"))
    remit("mission", "open", "Two")
    [(status, detail)] = strays(remit)
    assert (status, "has all of" in detail) == ("warn", True)

    head = remit("log", "head")
    assert "has left PostgreSQL" in cron.run("log", "import", "-", stdin=remit.text("log", "export")).output
    assert (cron("log", "head"), cron("log", "audit")["ok"], strays(cron)) == (head, True, [])
    cron("mission", "open", "Three")
    assert "log is in SQLite" in remit.refused("board")["message"]


def test_moving_back_loses_no_event_of_either_log(postgres, pgpass, remit, cron, home):
    cron("mission", "open", "Stray")
    stray = cron.text("log", "export")
    remit("mission", "open", "One")
    old = remit.text("log", "export")
    remit("mission", "open", "Two")
    [(_, detail)] = strays(remit)
    assert "events that PostgreSQL lacks" in detail
    assert "the export lacks" in cron.refused("log", "import", "-", stdin=remit.text("log", "export"))["message"]

    (home / "log.sqlite").unlink()
    for export in (stray, old):
        assert "does not hold all" in cron.refused("log", "import", "-", stdin=export)["message"]
    assert titles(cron) == ["One", "Two"]


def test_an_old_export_is_refused_where_the_server_needs_the_password_that_was_unset(postgres, remit, cron):
    remit("mission", "open", "One")
    old = remit.text("log", "export")
    remit("mission", "open", "Two")
    assert "does not hold all" in cron.refused("log", "import", "-", stdin=old)["message"]
    cron("log", "import", "-", stdin=remit.text("log", "export"))
    assert titles(cron) == ["One", "Two"]


def test_an_old_export_is_the_way_back_from_a_server_that_is_gone(postgres_server, postgres, remit, cron):
    remit("mission", "open", "One")
    old = remit.text("log", "export")
    remit("mission", "open", "Two")
    with postgres_server.stopped():
        cron("log", "import", "-", stdin=old)
    assert titles(cron) == ["One"]


def test_doctor_tells_once_of_a_server_that_it_cannot_reach(postgres, remit, cron):
    cron("mission", "open", "Stray")
    remit("mission", "open", "One")
    checks = json.loads(cron.run("doctor", "--json").stdout)["checks"]
    assert [check["name"] for check in checks if "store_unavailable" in check["detail"]] == ["log"]


def test_a_process_from_before_a_move_writes_no_more_to_the_old_log(postgres, remit, cron, home):
    with closing(Remit({"REMIT_HOME": str(home)})) as server:
        beats(server, "coder")
        remit("log", "import", "-", stdin=cron.text("log", "export"))
        with pytest.raises(Refusal, match="has moved to postgresql"):
            beats(server, "editor")


def test_a_damaged_memory_is_named_and_starts_no_log(postgres, remit, cron, home):
    remit("mission", "open", "One")
    (home / "database.json").write_text("")
    assert "database.json" in cron.refused("board")["message"]
    assert not list(home.glob("log.*"))
