"""One fold gives the same rows in memory, on SQLite and on PostgreSQL."""

from contextlib import closing
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from remit.adapters.bootstrap import Remit
from remit.adapters.store.folds import Fold
from remit.domain.missions.events import MissionArchived
from remit.domain.presences.events import Beat, Presence, PresenceLeft
from remit.domain.refusals import Refusal
from remit.projections.presences import Roster
from remit.projections.projection import Projection, fold
from remit.projections.rows import LAST, Table, key
from tests.support.chains import beat, beats

AT = "2030-01-01T00:00:00.000Z"
# Orders that a language's collation, UTF-16 or a C string would each get wrong.
WORDS = [
    "",
    "a",
    "B",
    "a b",
    "a-b",
    "ab",
    "é",
    "\uffff",
    "😀",
    "%",
    "?",
    "a\0b",
    "x" * 159,
    *("界" * 9000 + c for c in "ab"),
]
words = st.sampled_from(WORDS)
steps = st.lists(st.lists(st.tuples(st.sampled_from("pqrst"), st.none() | words), max_size=4), max_size=4)
ranges = st.tuples(words, words | st.just(LAST), st.booleans(), st.none() | st.integers(0, 3))


class Themes(Projection):
    folds = (Beat, PresenceLeft)
    themes = Table(tuple[str, str, str], order=lambda row: key(row[0], row[1]))

    def apply(self, event, position):
        if isinstance(event, Beat):
            self.themes.put(event.stream, (event.presence.brain_id, event.presence.theme, event.stream))
        else:
            self.themes.delete(event.stream)


def event_of(run, name, theme, at):
    if theme is None:
        return PresenceLeft(run + name, at=at)
    return Beat(Presence(run + name, run, name, "", "", None, at, at, theme=theme), at=at)


def agrees(projection, run, model, asked):
    start, stop = key(run, asked[0]), key(run, asked[1])
    ordered = sorted((key(run, theme), (run, theme, run + name)) for name, theme in model.items() if theme is not None)
    ordered.sort(key=lambda item: (item[0], item[1][2]), reverse=asked[2])
    expected = [row for order, row in ordered if start <= order < stop][: asked[3]]
    assert projection.themes.range(start, stop, reverse=asked[2], limit=asked[3]) == expected
    assert {name: (projection.themes.get(run + name) or (None, None))[1] for name in model} == model


@given(steps, ranges)
def test_rows_in_memory_behave_as_a_sorted_dictionary(batches, asked):
    changes = [change for batch in batches for change in batch]
    agrees(fold(Themes, [event_of("run", *change, AT) for change in changes]), "run", dict(changes), asked)


def test_stored_rows_behave_the_same_before_and_after_they_are_saved(database, app):
    runs = count()

    @settings(max_examples=30, suppress_health_check=list(HealthCheck))
    @given(steps, ranges)
    def check(batches, asked):
        run, model = f"run{next(runs)}", {}
        for number, batch in enumerate(batches):
            model |= dict(batch)
            with app.log.transaction() as log:
                log.append(*(event_of(run, *change, log.now) for change in batch))
                if number % 2:
                    agrees(log.of(Themes), run, model, asked)
            with app.log.read() as view:
                agrees(view.of(Themes), run, model, asked)

    check()


def test_texts_that_differ_only_far_in_keep_their_own_keys():
    keys = {key("brn", word, 7) for word in WORDS}
    assert len(keys) == len(WORDS)
    assert all(key("brn", word, 7).startswith(key("brn", word)) for word in WORDS)


def test_a_read_catches_up_and_spares_the_next_one_the_work(database, app):
    beats(app, "coder", "editor")
    with app.log.read() as view:
        assert len(view.of(Roster).presences.range()) == 2
    assert database.sql("SELECT projection, position FROM remit_tracking") == [("Roster", 3)]


def test_the_past_takes_stored_rows_only_if_they_know_of_nothing_later(database, app, monkeypatch):
    def themes_at(position):
        applied.clear()
        with app.log.read(position) as view:
            return [row[2] for row in view.of(Themes).themes.range()], list(applied)

    for name in "ab":
        with app.log.transaction() as log:
            log.append(event_of("", name, name, log.now), MissionArchived("msn_1", "brn_1", None, at=log.now))
            log.of(Themes)
    with app.log.transaction() as log:
        log.append(event_of("", "c", "c", log.now))
    applied, apply = [], Themes.apply
    monkeypatch.setattr(Themes, "apply", lambda self, event, at: (applied.append(at), apply(self, event, at)))
    assert [themes_at(position) for position in range(7)] == [
        *(([], []), ([], []), (["a"], [2]), (["a"], [2])),
        *((["a", "b"], []), (["a", "b"], []), (["a", "b", "c"], [6])),
    ]
    assert database.sql("SELECT projection, position FROM remit_tracking") == [("Themes", 5)]


def test_a_fold_of_a_new_version_is_made_anew(database, app, monkeypatch):
    beats(app, "coder")
    app.log.catch_up()
    database.sql("INSERT INTO remit_rows VALUES ('Roster.retired', 'k', 'k', ?)", b"1")
    database.sql("UPDATE remit_rows SET body = ?", b"an older shape")
    monkeypatch.setattr(Roster, "version", Roster.version + 1)
    with app.log.read() as view:
        assert view.of(Roster).presences["prs_coder"].agent_id == "coder"
    assert database.sql("SELECT name FROM remit_rows") == [("Roster.presences",)]


def test_a_row_that_is_only_spelled_another_way_has_not_drifted(database, app):
    beats(app, "coder")
    app.log.catch_up()
    ((body,),) = database.sql("SELECT body FROM remit_rows")
    database.sql("UPDATE remit_rows SET body = ?", body.replace(b',"busy":false', b" "))
    assert app.log.drift() == []


def test_catching_up_mends_a_projection_that_proves_damaged(database, app, remit):
    mission_id = remit("mission", "open", "Work in shop")["mission_id"]
    with app.log.transaction() as log:
        log.append(MissionArchived(mission_id, "brn_1", None, at=log.now))
    database.sql("DELETE FROM remit_rows WHERE name = 'Board.missions'")
    app.log.catch_up()
    assert remit("board")["archived"] == 1


def test_a_caller_that_cannot_wait_is_refused_a_long_catch_up(database, app):
    beats(app, "coder", "editor", "linter")
    with closing(Remit(max_tail=2)) as hook:
        with pytest.raises(Refusal, match="too far behind"), hook.log.read() as view:
            view.of(Roster)
        app.log.catch_up()
        with hook.log.read() as view:
            assert len(view.of(Roster).presences.range()) == 3


def test_a_rebuild_holds_no_lock_while_it_folds_and_takes_in_what_came_meanwhile(database, app, monkeypatch):
    beats(app, "coder")
    advance, late = Fold.advance, ["editor"]

    def advance_and_be_overtaken(fold, *arguments):
        advance(fold, *arguments)
        if fold.kind is Roster and late:
            with closing(Remit(wait_s=0)) as other, other.log.transaction() as log:
                beat(log, late.pop())

    monkeypatch.setattr(Fold, "advance", advance_and_be_overtaken)
    app.log.catch_up(from_zero=True)
    assert database.sql("SELECT key FROM remit_rows ORDER BY key") == [("prs_coder",), ("prs_editor",)]
    assert app.log.drift() == []


def test_a_slow_reader_does_not_put_back_rows_that_are_older(database, app):
    beats(app, "coder")
    app.log.catch_up()
    beats(app, "editor")
    with app.log.read() as slow:
        slow.of(Roster)
        with app.log.transaction() as log:
            log.of(Roster)
            log.append(PresenceLeft("prs_editor", at=log.now))
    assert database.sql("SELECT key FROM remit_rows") == [("prs_coder",)]
