"""`remit log`, on every database."""

import codecs
import json

import pytest

from tests.support.chains import a_days_work, lines_of, overwrite, rechained, text_of


@pytest.fixture
def export(database, remit):
    a_days_work(remit)
    return remit.text("log", "export")


@pytest.fixture
def elsewhere(remit, tmp_path):
    return remit.with_env(REMIT_HOME=tmp_path / "elsewhere", REMIT_DATABASE_URL="")


def changed(lines, **fields):
    return [*lines[:3], lines[3] | fields, *lines[4:]]


def renumbered(lines):
    return [line | {"position": position} for position, line in enumerate(lines, 1)]


TAMPERING = {
    "payload": lambda lines: changed(lines, payload=lines[3]["payload"].replace("20", "19", 1)),
    "stream": lambda lines: changed(lines, stream="another"),
    "version": lambda lines: changed(lines, version=9),
    "topic": lambda lines: changed(lines, topic="presence.left"),
    "hash": lambda lines: changed(lines, hash="f" * 64),
    "removed": lambda lines: lines[:3] + lines[4:],
    "removed and renumbered": lambda lines: renumbered(lines[:3] + lines[4:]),
    "inserted": lambda lines: renumbered([*lines[:3], lines[1] | {"version": 9}, *lines[3:]]),
    "reordered": lambda lines: renumbered([*lines[:3], lines[4], lines[3], *lines[5:]]),
}


def test_show_filters_by_topic_family_and_stream(export, remit):
    def topics(*options):
        return [event["topic"] for event in remit("log", "show", *options)["events"]]

    assert topics() == [line["topic"] for line in lines_of(export)]
    assert topics("--topic", "mission.opened") == ["mission.opened"]
    assert topics("--topic", "delegation") == ["delegation.delegated", "delegation.debriefed"]
    assert topics("--stream", "log") == topics("--at", 1) == ["log.created"]
    assert remit("log", "show", "--limit", 1)["more"] is True
    assert "mission.opened" in remit.text("log", "show")


def test_an_untouched_log_verifies_and_its_head_is_its_last_line(export, remit):
    lines = lines_of(export)
    assert all(list(line) == ["position", "stream", "version", "topic", "payload", "hash"] for line in lines)
    assert lines == rechained(lines) == remit("log", "export")["events"]
    assert remit("log", "head") == {"position": len(lines), "hash": lines[-1]["hash"]}
    for options in ((), ("--head", remit.text("log", "head")), ("--head", f"2:{lines[1]['hash']}"), ("--file", "-")):
        verified = remit("log", "verify", *options, stdin=export)
        assert (verified["ok"], verified["events"]) == (True, len(lines))


def test_every_kind_of_tampering_is_found_at_its_first_position(export, database, remit):
    for kind, tamper in TAMPERING.items():
        lines = tamper(lines_of(export))
        overwrite(database, lines)
        for command in (["verify"], ["audit"], ["verify", "--file", "-"]):
            refused = remit.refused("log", *command, stdin=text_of(lines))
            assert (refused["refused"], refused["evidence"]["position"]) == ("chain_broken", 4), (kind, command)


def test_only_a_kept_head_shows_a_log_that_was_cut_short_or_rewritten(export, database, remit):
    lines, head = lines_of(export), remit.text("log", "head")
    for forged, position in ((lines[:-2], len(lines) - 1), (rechained(TAMPERING["payload"](lines)), len(lines))):
        overwrite(database, forged)
        assert remit("log", "verify")["ok"]
        refused = remit.refused("log", "verify", "--head", head)
        assert (refused["refused"], refused["evidence"]["position"]) == ("chain_broken", position)


def test_an_export_moves_to_a_new_home_with_its_head_and_its_checkouts(export, remit, elsewhere):
    assert elsewhere("log", "import", "-", stdin=export)["events"] == len(lines_of(export))
    assert elsewhere("board")["missions"] == remit("board")["missions"]
    for command in (["calibration"], ["brain", "list"], ["log", "head"], ["log", "audit"]):
        assert elsewhere(*command) == remit(*command)
    assert elsewhere.text("log", "export") == export


def test_an_export_of_the_past_is_the_log_as_it_was(export, remit):
    assert lines_of(remit.text("log", "export", "--at", 3)) == lines_of(export)[:3]


def test_an_import_is_all_or_nothing_and_only_into_an_empty_log(database, remit, elsewhere):
    a_days_work(elsewhere)
    export = elsewhere.text("log", "export")
    lines = lines_of(export)
    orphaned = rechained([line for line in lines if line["topic"] != "delegation.delegated"])
    faulty = {"chain_broken": export[:-30], "log_damaged": text_of(rechained([*lines, lines[-1]]))}
    for code, text in (*faulty.items(), ("log_damaged", text_of(orphaned))):
        assert remit.refused("log", "import", "-", stdin=text)["refused"] == code
        assert remit("log", "head")["position"] == 0
    remit("log", "import", "-", stdin=export)
    assert remit("board")["missions"] == elsewhere("board")["missions"]
    assert remit.refused("log", "import", "-", stdin=export)["refused"] == "log_not_empty"
    assert remit("log", "head") == elsewhere("log", "head")


def test_an_export_is_read_as_people_save_it_or_the_cause_is_named(remit):
    a_days_work(remit)
    export = remit.text("log", "export")
    saved = codecs.BOM_UTF8 + b"\r\n" + export.replace("\n", " \r\n\r\n").encode().rstrip()
    assert remit("log", "verify", "--file", "-", stdin=saved)["head"] == remit("log", "head")
    assert "UTF-8" in remit.refused("log", "verify", "--file", "-", stdin=export.encode("utf-16"))["message"]
    for cause, text in (("empty", "\n"), ("without --json", remit.text("--json", "log", "export"))):
        assert cause in remit.refused("log", "verify", "--file", "-", stdin=text)["message"]
    assert "No such file" in remit.refused("log", "verify", "--file", "missing.jsonl")["message"]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE remit_rows SET body = '7' WHERE name = 'Board.counts'",
        "UPDATE remit_rows SET ordering = 'z' WHERE name = 'Board.missions'",
        "DELETE FROM remit_rows WHERE name = 'Board.missions'",
        "INSERT INTO remit_rows VALUES ('Board.counts', 'extra', 'extra', '1')",
    ],
)
def test_an_audit_names_drifted_rows_and_changes_nothing_and_a_rebuild_mends_them(export, database, remit, damage):
    board = remit("board")["missions"]
    database.sql(damage)
    stored = database.sql("SELECT * FROM remit_rows ORDER BY name, key")
    refused = remit.refused("log", "audit")
    assert refused["refused"] == "projection_drift"
    assert all(row["table"] in damage and row["key"] for row in refused["evidence"]["rows"])
    assert database.sql("SELECT * FROM remit_rows ORDER BY name, key") == stored
    remit("log", "rebuild")
    assert remit("log", "audit")["ok"]
    assert (remit("board")["missions"], remit.text("log", "export")) == (board, export)


def test_a_newer_format_is_refused_by_name(export, database, remit, elsewhere):
    first, *rest = lines_of(export)
    declared = first | {"payload": json.dumps(json.loads(first["payload"]) | {"format": 99})}
    upgraded = declared | {"position": len(rest) + 2, "version": 2}
    newer = [text_of(rechained(lines)) for lines in ([declared, *rest], [first, *rest, upgraded])]
    database.set_format(99)
    refusals = [remit.refused("board"), remit.refused("mission", "open", "More"), remit.refused("log", "verify")]
    for command in (["import"], ["verify", "--file"]):
        refusals += [elsewhere.refused("log", *command, "-", stdin=text) for text in newer]
    assert {(refused["refused"], refused["evidence"]["format"]) for refused in refusals} == {("newer_format", 99)}


@pytest.mark.parametrize("topic", ["os:system", "mission.teleported"])
def test_an_unknown_topic_is_refused_by_name(export, database, remit, elsewhere, topic):
    lines = lines_of(export)
    lines = rechained([*lines, lines[-1] | {"topic": topic, "stream": "new"}])
    overwrite(database, lines)
    refusals = [remit.refused("log", command) for command in ("verify", "audit", "rebuild", "show")]
    refusals.append(elsewhere.refused("log", "import", "-", stdin=text_of(lines)))
    assert {(refused["refused"], refused["evidence"]["topic"]) for refused in refusals} == {("unknown_topic", topic)}


@pytest.mark.parametrize("name", ["100%41 sure?#1", "é \udcff", "a/../b/"])
def test_a_home_may_have_any_name(remit, tmp_path, name):
    (tmp_path / "a").mkdir()
    there = remit.with_env(REMIT_HOME=f"{tmp_path}/{name}")
    there("mission", "open", "Round the discount")
    assert (len(there("board")["missions"]), (tmp_path / name / "log.sqlite").exists()) == (1, True)
