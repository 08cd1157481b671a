"""What the log promises on every database."""

import threading
from contextlib import closing

import pytest
from eventsourcing.system import NotificationLogReader
from freezegun import freeze_time
from msgspec import ValidationError

from remit.adapters.bootstrap import Remit
from remit.adapters.store import recorder
from remit.domain.activity.filters import Filters
from remit.domain.chain import EMPTY, checked
from remit.domain.presences.events import PresenceLeft
from remit.domain.refusals import Refusal
from remit.projections.presences import Roster
from remit.service.queries.log import page
from tests.support.chains import beat, beats

pytestmark = pytest.mark.usefixtures("database")


def roster(view):
    return sorted(presence.agent_id for presence in view.of(Roster).presences.range())


def test_a_new_log_is_empty_until_its_first_event_names_its_format(app):
    with app.log.transaction() as log:
        assert log.head == EMPTY
    assert list(app.log.entries()) == []
    beats(app, "coder")
    assert [entry.topic for entry in app.log.entries()] == ["log.created", "presence.beat"]


def test_each_stream_counts_its_own_versions_along_one_chain(app, monkeypatch):
    monkeypatch.setattr(recorder, "PAGE", 2)
    beats(app, "coder", "editor", "coder", "coder")
    found = [(entry.position, entry.stream, entry.version) for entry in checked(app.log.entries())]
    assert found == [(1, "log", 1), (2, "prs_coder", 1), (3, "prs_editor", 1), (4, "prs_coder", 2), (5, "prs_coder", 3)]
    with app.log.read() as view:
        assert roster(view) == ["coder", "editor"]
        assert view.events("prs_editor") == [view.event(3)]


def test_the_eventsourcing_library_reads_the_log_as_its_own(app, monkeypatch):
    monkeypatch.setattr(recorder, "PAGE", 2)
    beats(app, "coder", "editor", "coder", "linter")
    stored = [recorder.EventRow(e.stream, e.version, e.topic, e.payload, e.position) for e in app.log.entries()]
    with app.log.read() as view:
        log = view.notification_log
        assert list(NotificationLogReader(log).read(start=1)) == stored
        assert log.select(2, 2) == stored[1:3]
        assert log.select(2, 2, stop=3, inclusive_of_start=False) == stored[2:3]
        assert log.select(None, 2, topics=["presence.beat"]) == stored[1:3]
        assert log.recorder.max_notification_id() == 5
        assert [each.event.presence.agent_id for each in view.event_store.get("prs_coder")] == ["coder", "coder"]
        for bounds, versions in [({"gt": 1}, [2]), ({"lte": 1}, [1]), ({"desc": True, "limit": 1}, [2])]:
            assert [each.originator_version for each in view.event_store.get("prs_coder", **bounds)] == versions
    with app.log.read(3) as past:
        assert list(NotificationLogReader(past.notification_log).read(start=1)) == stored[:3]
        assert len(list(past.event_store.get("prs_coder"))) == 1


def test_a_transaction_that_fails_leaves_no_event_row_or_gap(app):
    beats(app, "coder")
    with pytest.raises(ZeroDivisionError), app.log.transaction() as log:  # noqa: PT012
        beat(log, "editor")
        assert roster(log) == ["coder", "editor"]
        raise ZeroDivisionError
    beats(app, "linter")
    with app.log.read() as view:
        assert (view.head.position, roster(view)) == (3, ["coder", "linter"])


def test_an_event_that_could_not_be_read_back_is_never_stored(app):
    with pytest.raises(ValidationError), app.log.transaction() as log:
        beat(log, "coder", ttl_s="soon")
    assert list(app.log.entries()) == []


def test_a_command_folds_its_event_as_every_later_reader_will(app):
    with app.log.transaction() as log:
        presences = log.of(Roster).presences
        beat(log, "coder", working_set=["a list"])
        assert presences["prs_coder"].working_set == ("a list",)


def test_a_view_stays_at_its_position_while_others_write(app):
    beats(app, "coder")
    with app.log.read() as view:
        with app.log.transaction() as log:
            log.of(Roster)
            beat(log, "editor")
        assert (view.head.position, roster(view)) == (2, ["coder"])
    assert app.log.drift() == []


def test_a_reader_never_waits_and_a_writer_waits_only_as_long_as_it_may(app):
    beats(app, "coder")
    with closing(Remit(wait_s=0.05)) as hurried:
        with app.log.transaction() as log:
            beat(log, "editor")
            with hurried.log.read() as view:
                assert roster(view) == ["coder"]
            with pytest.raises(Refusal) as refused:
                beats(hurried, "linter")
            assert refused.value.code == "store_busy"
        beats(app, "planner")
    with app.log.read() as view:
        assert roster(view) == ["coder", "editor", "planner"]


def test_what_a_transaction_has_read_stays_true_so_a_cap_holds(app):
    def join(name):
        with app.log.transaction() as log:
            if len(roster(log)) < 3:
                beat(log, name)

    threads = [threading.Thread(target=join, args=(f"agent{number}",)) for number in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with app.log.read() as view:
        assert len(roster(view)) == 3


def test_the_past_is_found_by_position_or_by_time(app):
    with freeze_time("2030-01-01 09:00") as clock:
        beats(app, "coder")
        clock.tick(60)
        beats(app, "editor")
        clock.tick(60)
        with app.log.transaction() as log:
            log.append(PresenceLeft("prs_coder", at=log.now))
    moments = {
        0: [],
        2: ["coder"],
        4: ["editor"],
        "2029-01-01T00:00:00.000Z": [],
        "2030-01-01T09:01:00.000Z": ["coder", "editor"],
    }
    for at, expected in moments.items():
        with app.log.read(at) as view:
            assert (roster(view), roster(view.present)) == (expected, ["editor"])
    with pytest.raises(Refusal, match="ends at position 4"), app.log.read(5):
        pass


def test_event_time_never_decreases_when_the_clock_is_set_back(app):
    for moment in ("2030-01-01 09:00", "2020-01-01", "2030-01-01 09:05"):
        with freeze_time(moment):
            beats(app, "coder")
    with app.log.read() as view:
        assert [event.at[:16] for event in view.events("prs_coder")] == ["2030-01-01T09:00"] * 2 + ["2030-01-01T09:05"]


def test_the_librarys_own_settings_cannot_redirect_the_log(monkeypatch):
    monkeypatch.setenv("PERSISTENCE_MODULE", "eventsourcing.popo")
    monkeypatch.setenv("CIPHER_KEY", "x")
    with closing(Remit()) as first:
        beats(first, "coder")
    with closing(Remit()) as second:
        assert b'"coder"' in list(second.log.entries())[-1].payload


def test_an_agents_events_are_found_by_its_name_in_any_letter_case(app):
    names = ["Ada", "adam", "ÉMILE", "Straße", 'a"b\\c', "50%_"]
    beats(app, *names)
    for name in names:
        for typed in (name, name.upper(), name.lower()):
            found = page(app, 100, 10, filters=Filters(by=typed)).events
            assert [each.payload.presence.agent_id for each in found] == [name]
    assert [entry.stream for entry in app.log.latest(10, 100, holding=["ADAM"])] == ["prs_adam"]
