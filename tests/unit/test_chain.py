"""How a log begins, what breaks its chain, and how an erasure keeps it whole."""

from base64 import b64encode
from hashlib import sha256

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from remit.domain.chain import EMPTY, Blanked, Entry, Head, checked, digest_of, link
from remit.domain.events import Event
from remit.domain.log.blanking import Blanking
from remit.domain.log.erasure import SecretSearch
from remit.domain.log.events import (
    FORMAT,
    Erased,
    LogCreated,
    LogUpgraded,
    declare_format,
    require_known_format,
    require_no_later_erasure,
)
from remit.domain.log.export import understood
from remit.domain.log.secret import Secret
from remit.domain.presences.events import Beat, Presence
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Stamp, StampOrigin

AT = "2030-01-01T09:00:00.000Z"
SECRET = "hunter2-hunter2"


def beat(theme="plain", branch="main"):
    return Beat(Presence("prs_1", "brn_1", "coder", "here", "/shop", branch, AT, AT, theme=theme), at=AT)


def chained(*events, onto=()):
    """Bytes stand for an erasure's payload."""
    entries = list(onto)
    for position, event in enumerate(events, len(entries) + 1):
        topic, payload = (
            (event.topic, msgspec.json.encode(event)) if isinstance(event, Event) else ("log.erased", event)
        )
        linked = link(entries[-1].hash if entries else EMPTY.hash, position, "s", 7, topic, digest_of(payload))
        entries.append(Entry(position, "s", 7, topic, payload, linked))
    return entries


def overwritten(entries, new):
    return [
        replace(e, payload=new[e.position], digest=e.digest or digest_of(e.payload)) if e.position in new else e
        for e in entries
    ]


def stamp(seen):
    return Stamp(StampOrigin.UI, Head(seen, "any"))


def erasure(position, payload):
    return Erased((Blanked(position, digest_of(payload)),), stamp(0), at=AT)


def broken_at(entries, *witnesses):
    with pytest.raises(Refusal) as raised:
        list(checked(entries, witnesses))
    assert raised.value.code is Code.CHAIN_BROKEN
    assert f"position {raised.value.evidence['position']}:" in raised.value.message
    return raised.value.evidence


LOG = chained(beat(), beat(f"use {SECRET}"), beat())
HEADS = [Head(entry.position, entry.hash) for entry in LOG]


def test_a_format_is_declared_in_a_new_log_and_again_in_an_older_one():
    ours, older = LogCreated("log_1", FORMAT, at=AT), LogCreated("log_1", 1, at=AT)
    assert declare_format(None, lambda: "log_1", AT) == [ours]
    assert declare_format(ours, lambda: "log_2", AT) == []
    assert declare_format(older, lambda: "log_2", AT) == [ours, LogUpgraded(1, at=AT)]


def test_a_log_of_a_newer_format_is_refused():
    require_known_format(FORMAT)
    with pytest.raises(Refusal, match="has format") as raised:
        require_known_format(FORMAT + 1)
    assert raised.value.code is Code.NEWER_FORMAT
    assert raised.value.evidence == {"format": FORMAT + 1, "supported": FORMAT}


def test_a_hash_is_as_the_format_states_it():
    text = f"{'0' * 64}\n1\ns\n7\npresence.beat\n{sha256(LOG[0].payload).hexdigest()}"
    assert LOG[0].hash == sha256(text.encode()).hexdigest()


def test_a_whole_log_passes_with_every_head_that_it_had():
    assert list(checked(LOG, [EMPTY, *HEADS])) == LOG
    assert list(checked([], [EMPTY])) == []


@pytest.mark.parametrize(
    "change",
    [
        {"payload": b"{}"},
        {"stream": "t"},
        {"version": 8},
        {"topic": "x"},
        {"hash": "0"},
        {"position": 3},
        {"digest": "0"},
    ],
)
def test_a_change_to_any_field_breaks_the_chain_there(change):
    assert broken_at([LOG[0], replace(LOG[1], **change), LOG[2]]) == {"position": 2}


def test_a_missing_event_breaks_the_chain_at_its_place():
    assert broken_at([LOG[0], LOG[2]]) == {"position": 2}


def test_a_kept_head_shows_a_log_that_was_rewritten():
    rewritten = chained(beat(), beat(), beat())
    assert broken_at(rewritten, *HEADS) == {"position": 2, "expected": HEADS[1].hash}
    assert broken_at(rewritten, HEADS[2])["position"] == 3


def test_a_kept_head_shows_a_log_that_was_cut_short():
    assert broken_at(LOG[:1], HEADS[2]) == {"position": 2}


def test_a_changed_payload_holds_only_as_the_last_erasure_left_it():
    twice = chained(erasure(2, b"first"), erasure(2, b"second"), onto=LOG)
    assert len(list(checked(overwritten(twice, {2: b"second"})))) == 5
    assert broken_at(overwritten(twice, {2: b"first"})) == {"position": 2}
    assert broken_at(overwritten(twice, {2: b"second", 1: b"unlisted", 3: b"unlisted"})) == {"position": 1}
    assert broken_at(twice) == {"position": 2}


@pytest.mark.parametrize("position", [4, 5])
def test_an_erasure_vouches_only_for_earlier_events(position):
    log = chained(erasure(position, b"forged"), beat(), onto=LOG)
    assert list(checked(log)) == log
    assert broken_at(overwritten(log, {position: b"forged"})) == {"position": position}


@pytest.mark.parametrize("payload", [b"{}", b"\xff"])
def test_an_unreadable_erasure_breaks_the_chain(payload):
    assert broken_at(chained(payload, onto=LOG)) == {"position": 4}


def erase(later=(), shown=LOG):
    subject = SecretSearch(Secret(SECRET)).through(shown).subject(3)
    search = SecretSearch(Secret(SECRET)).through(LOG)
    return search, search.erase(later, subject, stamp(3), AT)


def test_an_erasure_blanks_the_secret_and_leaves_the_chain_whole():
    search, erased = erase()
    assert search.payloads == {2: msgspec.json.encode(beat("use [erased]"))}
    assert erased == Erased((Blanked(2, digest_of(search.payloads[2])),), stamp(3), at=AT)
    assert erased.subject == search.subject(3) == search.subject(2) != search.subject(1)
    assert len(list(checked(chained(erased, onto=overwritten(LOG, search.payloads))))) == 4


def test_a_copy_that_came_after_the_page_is_erased_too():
    _, erased = erase(later=chained(beat(SECRET), onto=LOG)[3:])
    assert [each.position for each in erased.blanked] == [2, 4]


@pytest.mark.parametrize(
    "meanwhile", [{"later": chained(erasure(1, b""), onto=LOG)[3:]}, {"shown": chained(beat(), beat(), beat(SECRET))}]
)
def test_an_erasure_is_refused_if_it_is_no_longer_what_the_page_showed(meanwhile):
    with pytest.raises(Refusal) as raised:
        erase(**meanwhile)
    assert raised.value.code is Code.STALE_HEAD


def test_an_export_may_end_before_an_erasure_only_if_it_holds_no_event_that_was_changed():
    require_no_later_erasure([erasure(2, b"")], through=1)
    with pytest.raises(Refusal) as raised:
        require_no_later_erasure([erasure(2, b"")], through=2)
    assert (raised.value.code, raised.value.evidence) == (Code.INVALID_INPUT, {"position": 2})


def test_a_secret_outside_free_text_is_named_and_kept():
    search = SecretSearch(Secret(SECRET)).through(chained(beat(branch=SECRET)))
    assert (search.places.count, [(each.position, each.field) for each in search.kept.listed]) == (
        0,
        [(1, "branch")],
    )
    assert search.erase([], search.subject(1), stamp(1), AT) is None


def test_a_search_reads_only_the_events_that_hold_the_text(monkeypatch):
    read = []
    monkeypatch.setattr(
        "remit.domain.log.erasure.understood", lambda entry: read.append(entry.position) or understood(entry)
    )
    entries = chained(beat("Mend the fence", "globs"), beat('Say "a FENCE is a glob"'), beat("Each glob is a pattern"))
    assert list(SecretSearch(Secret("A fence is a glob")).through(entries).payloads) == read == [2]


@given(st.sampled_from([SECRET, "a fence is a glob", 'pä"ss\\word', "kiosks", "changeme"]), st.data())
def test_a_search_passes_over_no_event_in_which_the_text_would_be_blanked(text, data):
    marks = ["", " ", "\n", '"', "'", "\\", "\\\n", "…", "...", "\x1b[0m"]
    spellings = [text, text.upper(), text.replace("k", "\u212a"), b64encode(text.encode()).decode()]
    spelled, mark = data.draw(st.sampled_from(spellings)), st.sampled_from(marks)
    start, middle, stop = data.draw(st.integers(0, 2)), data.draw(st.integers(2, 5)), data.draw(st.integers(5, 30))
    event = beat(data.draw(mark) + spelled[start:middle] + data.draw(mark) + spelled[middle:stop] + data.draw(mark))
    found = SecretSearch(Secret(text)).through(chained(event))
    assert bool(found.payloads) == (Blanking(Secret(text), event).result() != event)
