"""Erasing a secret that masking missed."""

import json
import subprocess
from hashlib import sha256

import pytest

from remit.adapters.store import sqlite
from remit.domain.refusals import Refusal
from remit.domain.stamps import Stamp, StampOrigin
from remit.projections.board import Board
from remit.service.owner.erasure import erase, preview
from remit.service.owner.reports import charter
from tests.support.chains import lines_of, text_of
from tests.support.owner import Owner
from tests.support.reports import DISCOUNT, add
from tests.support.runners import runners, workers_inline  # noqa: F401

SECRET = "Zq7Xv9Kw2Jp4_Ty6Hn8Bm3Fd5"
TRACES = (b"zq7xv9", b"bm3fd5", b"kw2jp4", b"ty6hn8")


def erased(app, text=SECRET):
    shown = preview(app, text)
    return erase(app, text, shown.subject, Stamp(StampOrigin.UI, shown.seen))


def leak(remit):
    """It goes into a task, a lesson, claims, a packet's notes, a title, a note and a theme, whole and clipped."""
    packet = remit("delegate", f"Round the discount in prices.py, {'so ' * 37} {SECRET}", "--path", "shop/prices.py")
    finding = f"The discount service takes the key {SECRET.lower()}."
    remit("debrief", packet["delegation_id"], "--outcome=success", "--touched=billing/invoice.py", "--finding", finding)
    assert SECRET.lower() in remit("delegate", "Call the discount service with its key")["prompt_markdown"]
    mission_id = remit("mission", "open", f"Rotate {SECRET} in shop")["mission_id"]
    remit("mission", "post", mission_id, "--phase", "failed", "--note", f"It was\n{SECRET}")
    remit("--agent=coder", "presence", "beat", "--theme", f"{'x' * 184} {SECRET}")
    remit("log", "rebuild")
    return mission_id


def held(data):
    return [trace for trace in TRACES if trace in data.lower()]


def files_holding(home):
    """Read by another process: closing a database's file in this one would drop SQLite's locks on it."""
    search = ["grep", "-rlia", *(part for trace in TRACES for part in ("-e", trace)), home]
    return subprocess.run(search, capture_output=True).stdout.split()


def test_the_secret_is_gone_from_events_projections_and_every_file_and_every_hash_stays(database, app, remit, home):
    with app.log.read():  # An open connection keeps the WAL alive, as the Hall's does.
        mission_id = leak(remit)
    (log_file := app.folder("logs") / "run_1.log").write_text(f"é\nexport KEY={SECRET}\ndone\n")
    before = lines_of(remit.text("log", "export"))

    erasure = erased(app)

    export = remit.text("log", "export")
    assert [line["hash"] for line in lines_of(export)[:-1]] == [line["hash"] for line in before]
    assert held(export.encode()) == []
    assert files_holding(home) == []
    assert log_file.read_text() == f"é\nexport KEY={'*' * len(SECRET)}\ndone\n"
    assert held(repr(database.sql("SELECT * FROM remit_rows")).encode()) == []
    assert (erasure.files, erasure.kept) == (["logs/run_1.log"], [])
    assert ("PostgreSQL" in " ".join(erasure.unreached)) == bool(database.url)
    assert remit("mission", "show", mission_id)["title"] == "Rotate [erased] in shop"
    assert remit("replay", "--all")["changed"] in (0, [])
    changed = [line["position"] for line in lines_of(export) if "digest" in line]
    (listed,) = remit("log", "audit")["erasures"]
    assert (listed["position"], listed["events"], erasure.events) == (erasure.position, changed, len(changed))
    assert f"erased a text in {len(changed)} events" in remit.text("log", "verify")


def test_it_goes_from_a_report_its_charter_and_all_that_a_runner_printed(app, remit, runners, workers_inline, home):
    remit("brain", "set", "--gate", "grep -q 'return price' shop/prices.py")
    runners.add("fixer", "cat; exit 1")
    report_id = add(remit, f"{DISCOUNT} with {SECRET}", "--snippet", f"KEY = '{SECRET}'")
    mission_id = charter(app, report_id, Owner(app).stamp(), block_id="shop").mission_id
    remit("mission", "spawn", mission_id, "--runner", "fixer")
    assert SECRET in remit.text("mission", "logs", mission_id)
    assert erased(app).files
    assert files_holding(home) == []
    assert remit("log", "audit")["ok"]


def test_an_erased_log_travels_and_can_be_erased_again(app, remit, tmp_path):
    mission_id = leak(remit)
    erased(app)
    erased(app, "Rotate")
    elsewhere = remit.with_env(REMIT_HOME=tmp_path / "elsewhere")
    elsewhere("log", "import", "-", stdin=remit.text("log", "export"))
    assert len(elsewhere("log", "audit")["erasures"]) == 2
    assert elsewhere("mission", "show", mission_id)["title"] == "[erased] [erased] in shop"
    assert "would not verify" in remit.refused("log", "export", "--at", remit("log", "head")["position"] - 1)["message"]


def test_any_other_change_is_still_caught(app, remit):
    remit("mission", "open", f"Rotate {SECRET} in shop")
    *_, original = lines_of(remit.text("log", "export"))
    erased(app)
    first, *between, title, stamp = lines_of(remit.text("log", "export"))
    passed_off = {
        "payload": first["payload"].replace("20", "19", 1),
        "digest": sha256(first["payload"].encode()).hexdigest(),
    }
    forgeries = [
        (title["position"], [first, *between, title | {"payload": title["payload"].replace("Rotate", "Keep")}, stamp]),
        (title["position"], [first, *between, title]),
        (title["position"], [first, *between, original, stamp]),
        (1, [first | passed_off, *between, title, stamp]),
    ]
    for position, lines in forgeries:
        refused = remit.refused("log", "verify", "--file", "-", stdin=text_of(lines))
        assert (refused["refused"], refused["evidence"]["position"]) == ("chain_broken", position)


def test_ids_enums_and_paths_are_never_blanked_and_are_named(app, remit):
    mission_id = remit("mission", "open", "Work in shop")["mission_id"]
    remit("mission", "post", mission_id, "--phase", "failed", "--note", f"{mission_id} has agent_failed")
    kept = {text: {place.field for place in erased(app, text).kept} for text in (mission_id, "agent_failed")}
    assert kept[mission_id] >= {"mission_id"}
    assert kept["agent_failed"] == {"reason"}
    shown = remit("mission", "show", mission_id)
    assert (shown["reason"], shown["letters"][-1]["note"]) == ("agent_failed", "[erased] has [erased]")


def test_copies_that_came_after_the_preview_go_too_but_another_text_is_refused(app, remit):
    remit("--agent=coder", "presence", "beat", "--theme", SECRET)
    shown = preview(app, SECRET)
    remit("--agent=coder", "presence", "beat", "--intent", "mutate")
    with pytest.raises(Refusal, match="not those that the page showed"):
        erase(app, SECRET[:-1], shown.subject, Stamp(StampOrigin.UI, shown.seen))
    erasure = erase(app, SECRET, shown.subject, Stamp(StampOrigin.UI, shown.seen))
    with app.log.read() as view:
        assert view.event(erasure.position).subject == shown.subject
    assert (shown.events, erasure.events, erased(app).position) == (1, 2, None)


def test_a_forged_event_is_not_stamped_as_the_owners(database, app, remit):
    remit("mission", "open", f"Rotate {SECRET} in shop")
    ((payload,),) = database.sql("SELECT state FROM remit_events WHERE topic = 'mission.opened'")
    database.sql("UPDATE remit_events SET state = ? WHERE topic = 'mission.opened'", payload.replace(b"Rot", b"Mut"))
    with pytest.raises(Refusal, match="chain breaks"):
        erased(app)


def test_a_reader_that_folded_before_the_erasure_does_not_bring_the_secret_back(database, app, remit, monkeypatch):
    monkeypatch.setattr(sqlite, "READERS_WAIT_S", 0)
    remit("mission", "open", f"Rotate {SECRET} in shop")
    database.sql("DELETE FROM remit_tracking")
    with app.log.read() as view:
        view.of(Board)
        erased(app)
    assert held(repr(database.sql("SELECT * FROM remit_rows")).encode()) == []


def test_pages_that_a_reader_held_are_named_and_go_with_the_next_erasure(app, remit, home, monkeypatch):
    monkeypatch.setattr(sqlite, "READERS_WAIT_S", 0)
    remit("mission", "open", f"Rotate {SECRET} in shop")
    with app.log.read():
        assert "which a reader holds" in erased(app).unreached[0]
    assert files_holding(home) != []
    assert "reader" not in " ".join(erased(app).unreached)
    assert files_holding(home) == []


def test_a_rebuild_that_an_erasure_overtakes_starts_again(database, app, remit, monkeypatch):
    remit("mission", "open", f"Rotate {SECRET} in shop")
    save, pending = app.log._save, [SECRET]

    def save_after_an_erasure(foldings, wait_s=None):
        if foldings[0].kind is Board and pending:
            erased(app, pending.pop())
        return save(foldings, wait_s)

    monkeypatch.setattr(app.log, "_save", save_after_an_erasure)
    app.log.catch_up(from_zero=True)
    assert held(repr(database.sql("SELECT * FROM remit_rows")).encode()) == []
    assert "[erased]" in json.dumps(remit("board"))
