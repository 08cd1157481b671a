"""Erasing a secret from stored commands, whose stamps must still verify and which must never run again."""

import json
from hashlib import sha256

import pytest

from remit.domain.chain import link
from tests.support.chains import lines_of, text_of
from tests.support.hall import Visitor
from tests.support.owner import offer
from tests.support.runners import runners  # noqa: F401

SECRET = "".join(["Zx81k", "QpLm3", "9vTTa7"])


def erase(owner, text=SECRET):
    shown = owner.press("/security", "Erase…", text=text)
    return shown, owner.submit(shown.form("Erase"))


def ratify(owner, remit):
    block_id = next(block["block_id"] for block in remit("block", "list")["blocks"] if block["name"] == "shop")
    form = next(form for form in owner.open("/map").forms if block_id in form.fields.get("subjects", ""))
    assert owner.submit(form).status == 200


@pytest.fixture
def owner(app):
    owner = Visitor(app)
    owner.add_passkey()
    return owner


def test_it_goes_from_every_command_and_the_signed_stamps_still_verify(owner, remit, repo, runners, tmp_path):
    command = f"echo {SECRET} >> {tmp_path}/ran"
    remit("brain", "set", "--gate", command, "--setup", command)
    remit("block", "set", "shop", "--gate", command)
    remit("notify", "set", command)
    runners.add("fixer", command, ask=command, verify=command)
    ratify(owner, remit)
    owner.press("/map", "Arm")
    offer(remit, repo, "first", {"shop/a.py": ""})
    owner.press("/", "Land")
    waiting, worktree = offer(remit, repo, "second", {"shop/b.py": ""})
    signed, ran = remit("log", "verify")["stamps"]["signed"], (tmp_path / "ran").read_text()

    shown, _ = erase(owner)

    assert "is not run until you set it again" in shown.text
    assert SECRET not in remit.text("log", "export")
    assert remit("log", "verify")["stamps"]["signed"] == signed + 1 >= 5
    assert remit.refused("mission", "spawn", waiting, "--runner", "fixer")["refused"] == "untrusted_runner"
    refused = remit.at(worktree).refused("mission", "gate", waiting)
    assert (refused["refused"], "set it again" in refused["next_move"]) == ("gate_unrunnable", True)
    assert "erased from the notification command" in json.dumps(remit("sweep"))
    assert (tmp_path / "ran").read_text() == ran
    assert "[erased]" not in remit.text("delegate", "Round the discount", "--path", "shop/prices.py")
    assert "[erased]" in remit.refused("brain", "set", "--gate", "echo [erased]")["message"]


def test_an_arming_lapses_when_its_gate_is_erased_and_cannot_be_renewed_as_it_is(owner, remit, runners):
    remit("brain", "set", "--gate", f"echo {SECRET}")
    runners.add("fixer")
    owner.press("/map", "Arm")
    erase(owner)
    assert "A secret was erased from a command that it was armed with" in owner.open("/map").text
    assert "Set it again" in owner.press("/map", "Arm").text


def test_an_erasure_cannot_be_stretched_over_a_ratification_that_it_was_not_signed_for(owner, remit):
    remit("mission", "open", f"Rotate {SECRET} in shop")
    remit("block", "set", "shop", "--gate", "make test")
    shown = owner.press("/security", "Erase…", text=SECRET)
    ratify(owner, remit)
    owner.submit(shown.form("Erase"))
    *lines, erasure = lines_of(remit.text("log", "export"))
    ratified = next(line for line in lines if line["topic"] == "block.ratified" and "make test" in line["payload"])
    ratified["digest"] = sha256(ratified["payload"].encode()).hexdigest()
    ratified["payload"] = ratified["payload"].replace("make test", "true")
    payload = json.loads(erasure["payload"])
    payload["blanked"] += [
        {"position": ratified["position"], "digest": sha256(ratified["payload"].encode()).hexdigest()}
    ]
    erasure["payload"] = json.dumps(payload)
    place = (erasure[name] for name in ("position", "stream", "version", "topic"))
    erasure["hash"] = link(lines[-1]["hash"], *place, sha256(erasure["payload"].encode()).hexdigest())
    refused = remit.refused("log", "verify", "--file", "-", stdin=text_of([*lines, erasure]))
    assert "a stamped command that it was not signed for" in refused["message"]


def test_the_preview_shows_each_place_in_context_and_counts_what_it_lists(owner, app, remit, home):
    remit("mission", "open", f"Rotate {SECRET} in shop, not <b>{SECRET}</b>")
    (app.folder("logs") / "run_1.log").write_text(f"one\nlogged in as {SECRET}\n")
    shown = owner.press("/security", "Erase…", text=SECRET)
    assert f"Rotate <mark>{SECRET}</mark> in shop, not &lt;b&gt;" in shown.html
    assert f"logged in as <mark>{SECRET}</mark></td>" in shown.html
    assert f"stands in {shown.html.count('<mark>')} places, in 1 event and 1 file" in shown.text


def test_it_goes_from_the_homes_spool_and_runners_and_no_report_is_lost_or_doubled(owner, app, remit, home):
    def report(what):
        return json.dumps({"ts": "2026-03-01T09:30:00Z", "class": "bug", "what": f"{what} {SECRET}"}) + "\n"

    (spec := app.folder("runners") / "fixer.toml").write_text(f'command = ["fix", "{SECRET}"]\n')
    (spool := home / "field-reports.jsonl").write_text(report("Filed"))
    remit("sweep")
    spool.write_text(report("Filed") + report("Not yet filed"))
    erase(owner)
    remit("sweep")
    assert SECRET not in spool.read_text()
    assert spec.read_text() == 'command = ["fix", "[erased]"]\n'
    filed = [
        json.loads(line["payload"]) for line in lines_of(remit.text("log", "export")) if line["topic"] == "report.filed"
    ]
    assert [each["report"]["what"] for each in filed] == ["Filed [erased]", f"Not yet filed {'*' * len(SECRET)}"]
