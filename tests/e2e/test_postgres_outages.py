"""Work goes on through a server's restart, wherever that falls, and through a pooler."""

from contextvars import Context
from random import Random

import psycopg
import pytest

from remit.adapters.runners.programs import HostPrograms
from remit.adapters.store import outages
from remit.domain.attempts import decide
from remit.domain.attempts.plan import Start
from remit.domain.presences.events import Beat
from remit.domain.refusals import Refusal
from remit.projections.attempts import Attempts
from remit.projections.presences import Roster
from remit.service.attempts import queue
from tests.support.chains import beat, beats
from tests.support.runners import ADD_TEST, FAULT, MEND, eventually, gone, repo, runners, till, workers_inline  # noqa: F401

END_IT = "SELECT pg_terminate_backend(pg_backend_pid())"


def drop_connections(postgres):
    ours = "datname = current_database() AND application_name = 'remit'"
    postgres.sql(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {ours}")


def streams(app):
    return [entry.stream for entry in app.log.entries() if entry.topic == Beat.topic]


def present(view):
    return [presence.presence_id.removeprefix("prs_") for presence in view.of(Roster).presences.range()]


def test_a_read_that_loses_its_connection_keeps_its_snapshot(postgres, app, remit):
    beats(app, "coder")
    app.log.catch_up()
    with app.log.patiently(), app.log.read() as view:
        view.of(Roster)
        drop_connections(postgres)
        beats(app, "editor")
        app.log.catch_up()
        assert present(view) == ["coder"]


def test_a_write_that_loses_its_connection_is_stored_once_after_what_came_meanwhile(postgres, app, remit):
    beats(app, "coder")
    with app.log.patiently(), app.log.transaction() as log:
        beat(log, "editor")
        drop_connections(postgres)
        beats(app, "linter")
        beat(log, "planner")
        assert sorted(present(log)) == ["coder", "editor", "planner"]
    assert streams(app) == ["prs_coder", "prs_linter", "prs_editor", "prs_planner"]
    assert remit("log", "audit")["ok"]


def test_a_lost_write_is_refused_if_its_stream_has_moved_on(postgres, app):
    beats(app, "coder")
    with pytest.raises(Refusal, match="has changed since"), app.log.patiently(), app.log.transaction() as log:  # noqa: PT012
        beat(log, "editor")
        drop_connections(postgres)
        beats(app, "linter", "editor")
    assert streams(app) == ["prs_coder", "prs_linter", "prs_editor"]


def test_a_claim_that_loses_its_connection_does_not_pass_the_cap(postgres, till, remit, runners, monkeypatch):
    app, claim = till.app, decide.claim
    runners.add("mender", MEND)
    remit("runner", "limits", "--concurrent", 1)
    with monkeypatch.context() as patch:
        patch.setattr(queue, "start", lambda *_, **__: True)
        for _ in range(2):
            remit("mission", "spawn", remit("mission", "open", FAULT)["mission_id"], "--runner", "mender")
    with app.log.read() as view:
        ours, theirs = (
            Start(mission, attempt.order, attempt.attempt_id) for attempt, mission in queue.queued(app, view)
        )

    def overtaken(*facts):
        monkeypatch.setattr(decide, "claim", claim)
        drop_connections(postgres)
        assert Context().run(queue.start, app, theirs)
        return claim(*facts)

    monkeypatch.setattr(decide, "claim", overtaken)
    monkeypatch.setattr(HostPrograms, "start_worker", lambda programs, *_, **__: programs.this_process())
    with app.log.patiently():
        assert not queue.start(app, ours)
    with app.log.read() as view:
        assert [each.attempt_id for each in view.of(Attempts).open() if each.running] == [theirs.attempt_id]


def test_a_step_that_loses_its_connection_is_decided_again_on_what_came_meanwhile(postgres, app):
    def step(log):
        if (seen := present(log)) == ["coder"]:
            drop_connections(postgres)
            beats(app, "editor")
        beat(log, "editor")
        return sorted(seen)

    beats(app, "coder")
    with app.log.patiently():
        assert app.log.transact(step) == ["coder", "editor"]
    assert streams(app) == ["prs_coder", "prs_editor", "prs_editor"]


@pytest.mark.parametrize("repeatable", [True, False])
@pytest.mark.parametrize("stored", [True, False])
def test_a_commit_with_no_answer_is_stored_once(postgres, app, monkeypatch, stored, repeatable):
    beats(app, "coder")
    commit = psycopg.Connection.commit

    def unanswered(connection):
        monkeypatch.setattr(psycopg.Connection, "commit", commit)
        if stored:
            commit(connection)
        connection.execute(END_IT)

    def step(log):
        beat(log, "editor")
        if cuts:
            monkeypatch.setattr(psycopg.Connection, "commit", cuts.pop())

    cuts = [unanswered]
    with app.log.patiently():
        if repeatable:
            app.log.transact(step)
        else:
            with app.log.transaction() as log:
                step(log)
    assert streams(app) == ["prs_coder", "prs_editor"]


def test_patience_ends_and_a_poll_never_waits(postgres_server, postgres, app, monkeypatch):
    beats(app, "coder")
    monkeypatch.setattr(outages, "MAX_OUTAGE_S", 0)
    anyone = app.log.watch(lambda view: bool(present(view)))
    with postgres_server.stopped(), app.log.patiently():
        assert anyone() is False
        with pytest.raises(Refusal, match="cannot be used"):
            beats(app, "editor")
    eventually(anyone)


def test_an_attempt_records_the_same_when_its_transactions_are_cut_short_at_random(
    postgres, till, remit, runners, workers_inline, monkeypatch
):
    def attempt():
        start = remit("log", "head")["position"]
        mission = remit("mission", "open", FAULT)["mission_id"]
        remit("mission", "spawn", mission, "--runner", "mender")
        assert remit("mission", "show", mission)["phase"] == "merge_wait"
        return [entry.topic for entry in till.app.log.entries(after=start) if not entry.topic.startswith("claim.")]

    runners.add("mender", f"{MEND}; {ADD_TEST}")
    attempt()  # It also checks the gate, once for all. Claims differ too, since each attempt teaches the next.
    undisturbed, run, dice, cuts = attempt(), outages.SteadySession._run, Random(1), []

    def cut_short(session, step, writes):
        if not session.lost and dice.random() < 0.03:
            cuts.append(writes)
            drop_connections(postgres)
        return run(session, step, writes)

    monkeypatch.setattr(outages.SteadySession, "_run", cut_short)
    assert attempt() == undisturbed
    assert (set(cuts), remit("log", "audit")["ok"]) == ({True, False}, True)


def test_a_worker_whose_agent_ends_during_an_outage_offers_its_candidate(
    postgres_server, postgres, till, remit, runners, home
):
    wait = 'echo $$ > "$D/pid"; until test -e "$D/go"; do sleep 0.02; done'
    runners.add("mender", f"{wait}; head -c 300000 /dev/zero | tr '\\0' '\\n'; {MEND}; {ADD_TEST}")
    mission = remit("mission", "open", FAULT)["mission_id"]
    remit("mission", "spawn", mission, "--runner", "mender")
    agent = runners.pid()
    with postgres_server.stopped():
        (runners.folder / "go").touch()
        eventually(lambda: gone(agent))
    eventually(lambda: remit("log", "show", "--topic", "attempt.ended")["events"])
    assert (remit("mission", "show", mission)["phase"], runners.calls("mender")) == ("merge_wait", ["work"])
    assert not any("Traceback" in file.read_text() for file in (home / "logs").iterdir())


def test_it_works_behind_pgbouncer_in_transaction_mode(postgres_server, postgres, remit, tmp_path):
    local = remit.with_env(REMIT_DATABASE_URL="", REMIT_HOME=tmp_path / "local")
    for number in range(8):
        local("mission", "open", f"Mission {number}")
    with postgres_server.pooled(postgres) as url:
        pooled = remit.with_env(REMIT_DATABASE_URL=url)
        pooled("log", "import", "-", stdin=local.text("log", "export"))
        for _ in range(2):
            pooled("log", "rebuild")
            pooled("mission", "open", "More")
        assert pooled("log", "audit")["ok"]
    assert len(remit("board")["missions"]) == 10


def test_a_command_refuses_when_the_pooler_holds_it_for_a_server_that_is_down(postgres_server, postgres, remit):
    with postgres_server.pooled(postgres) as url:
        pooled = remit.with_env(REMIT_DATABASE_URL=f"{url}?connect_timeout=2")
        pooled("mission", "open", "One")
        with postgres_server.stopped():
            refused = pooled.refused("board")
    assert (refused["refused"], "no answer within 2 s" in refused["message"]) == ("store_unavailable", True)
