"""What is particular to a log on a server: reaching it, losing it, and sharing it between hosts."""

import shutil
import sys

import pytest

from remit.adapters import machine
from remit.adapters.bootstrap import Remit
from remit.domain.refusals import Refusal
from tests.support.chains import a_days_work, beat, beats
from tests.support.databases import PASSWORD


def unavailable(remit, url, *secrets):
    remit = remit.with_env(REMIT_DATABASE_URL=url)
    refused, shown = remit.refused("mission", "open", "Work"), remit.run("log", "head").output
    assert refused["refused"] == "store_unavailable"
    assert not any(secret in f"{refused}{shown}" for secret in secrets)
    return refused["message"]


def test_nothing_is_kept_in_sqlite_beside_the_server(postgres, remit, home):
    a_days_work(remit)
    assert postgres.sql("SELECT count(*) FROM remit_events") == [(remit("log", "head")["position"],)]
    assert not list(home.glob("log.*"))


def test_a_server_that_cannot_be_used_is_refused_with_the_cause_and_no_password(postgres_server, remit, home):
    url = postgres_server.url
    assert "password authentication failed" in unavailable(remit, url("postgres", "wr0ng-h0rse"), "wr0ng-h0rse")
    assert '"absent" does not exist' in unavailable(remit, url("absent"), PASSWORD)
    assert "No such file" in unavailable(remit, url("postgres").replace(":5432", ":5433"), PASSWORD)
    latin = postgres_server.create("TEMPLATE template0 ENCODING LATIN1")
    assert "LATIN1" in unavailable(remit, latin.url, PASSWORD)
    assert not list(home.glob("log.*"))


@pytest.mark.parametrize("password", ["fir5t@s3cond", "fir5t/s3cond", "fir5t%s3cond"])
def test_a_password_that_breaks_the_url_is_not_shown(postgres_server, remit, password):
    assert "not a PostgreSQL URL" in unavailable(remit, postgres_server.url("postgres", password), "fir5t", "s3cond")


def test_a_missing_extra_is_named(remit, home, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "remit.adapters.store.postgres", raising=False)
    assert "`postgres` extra" in unavailable(remit, f"postgresql:///remit?host={home}")
    assert not list(home.glob("log.*"))


def test_a_server_lost_in_the_middle_of_a_command_keeps_none_of_it(postgres_server, postgres, app, remit):
    beats(app, "coder")
    try:
        with pytest.raises(Refusal, match="connection to PostgreSQL was lost"), app.log.transaction() as log:  # noqa: PT012
            beat(log, "editor")
            postgres_server.stop()
            beat(log, "linter")
        assert "cannot be used" in unavailable(remit, postgres.url, PASSWORD)
    finally:
        postgres_server.start()
    beats(app, "planner")
    assert [entry.stream for entry in app.log.entries()] == ["log", "prs_coder", "prs_planner"]
    assert remit("log", "audit")["ok"]


def test_a_long_lived_process_goes_on_after_its_connection_was_dropped(postgres, app):
    beats(app, "coder")
    ours = "datname = current_database() AND application_name = 'remit'"
    assert postgres.sql(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {ours}") == [(True,)]
    beats(app, "editor")
    assert len(list(app.log.entries())) == 3


def test_a_read_only_database_is_read_and_refuses_writes(postgres, remit):
    a_days_work(remit)
    postgres.sql(f"ALTER DATABASE {postgres.name} SET default_transaction_read_only = on")
    assert len(remit("board")["missions"]) == 1
    assert "read-only" in remit.refused("mission", "open", "More", "--block", "shop")["message"]


def test_another_host_has_its_own_checkouts_of_the_same_brain(postgres, remit, repo, tmp_path):
    repo.git("remote", "add", "origin", "https://example.invalid/shop.git")
    a_days_work(remit)
    shutil.copytree(repo.root, tmp_path / "there")
    there = remit.at(tmp_path / "there").with_env(REMIT_HOST="desktop", REMIT_HOME=tmp_path / "its-home")
    assert there("board")["missions"] == remit("board")["missions"]
    assert str(repo.root) not in str(there("brain", "list"))
    assert str(tmp_path / "there") not in str(remit("brain", "list"))


def test_a_home_keeps_its_host_on_a_new_machine_unless_the_log_is_shared(home, tmp_path, monkeypatch):
    shared = {"REMIT_HOME": str(home), "REMIT_DATABASE_URL": f"postgresql:///remit?host={home}"}
    first = Remit().host
    assert first == Remit({"REMIT_HOME": str(tmp_path / "new")}).host == Remit(shared).host
    monkeypatch.setattr(machine, "_system_id", lambda: b"another machine")
    assert Remit().host == first != Remit(shared).host
