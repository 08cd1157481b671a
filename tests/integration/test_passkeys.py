import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from remit.adapters.bootstrap import Remit
from remit.domain.authority import STAMPED_TOPICS
from remit.domain.blocks.events import BlockRatified
from remit.domain.blocks.state import block_subject
from remit.domain.brains.events import IsolationLifted
from remit.domain.log.export import understood
from remit.domain.stamps import Act, Stamp, StampOrigin, Verb
from remit.domain.topics import FAMILIES, events_of
from remit.service.owner.landing_recovery import recover_landings
from tests.support.authenticator import PRESENT, Passkey
from tests.support.hall import Visitor
from tests.support.owner import offer
from tests.support.plain_shop import repo  # noqa: F401


@pytest.fixture
def owner(app, remit):
    remit("brain", "set", "--gate", "true", "--target", "trunk")
    owner = Visitor(app)
    assert "The passkey is enrolled" in owner.add_passkey().text
    return owner


def last(app, topic):
    return understood(app.log.latest(1, 10**9, topic)[0])


def append(app, event):
    """As a program with the log's file could, hashes and all."""
    with app.log.transaction() as log:
        log.append(replace(event, at=log.now))


def test_every_event_that_can_bear_a_stamp_is_bound_to_a_subject():
    kinds = [kind for family in FAMILIES for kind in events_of(family).values()]
    assert {kind.topic for kind in kinds if "stamp" in kind.__struct_fields__} == STAMPED_TOPICS


def test_a_signed_landing_verifies_offline_from_an_export(owner, app, remit, repo, tmp_path):
    mission, work = offer(remit, repo, "work", {"new.txt": ""})
    shown = remit("log", "head")
    owner.press("/", "Land")

    stamp = last(app, "landing.receipt_imported").stamp
    assert (stamp.origin, stamp.seen.hash) == ("human-passkey", shown["hash"])
    assert stamp.subjects[0].startswith(f"{mission}:{work.head}:")
    (tmp_path / "export").write_text(remit.text("log", "export"))
    elsewhere = remit.with_env(REMIT_HOME=tmp_path / "elsewhere")
    assert elsewhere("log", "verify", "--file", tmp_path / "export")["stamps"]["signed"] == 4


def test_a_signature_is_good_for_its_own_act_only_and_once(owner, remit, repo):
    first, _ = offer(remit, repo, "a", {"a.txt": ""})
    second, _ = offer(remit, repo, "b", {"b.txt": ""})
    page = owner.open("/")
    land, older = page.form("Land", first), f"1:{remit('log', 'head', '--at', '1')['hash']}"
    wrong = [
        (page.form("Land", second), owner.signature(land)),
        (page.form("Stamp only", first), owner.signature(land)),
        (land, owner.signature(land) | {"seen": older}),
        (land, owner.signature(land, flags=PRESENT)),
        (land, owner.signature(land, origin="http://localhost:1")),
        (land, owner.signature(land) | {"signature": "AAAA"}),
        (land, owner.signature(land) | {"authenticator_data": "é"}),
        (land, owner.signature(land) | {"client_data": "W10"}),
    ]
    for form, signature in wrong:
        assert owner.post(form.action, form.fields | signature).status_code == 403
    assert remit("board")["bell"] == 2

    signed = land.fields | owner.signature(land)
    assert [owner.post(land.action, signed).status_code for _ in range(2)] == [200, 403]


def test_adding_and_removing_a_passkey_need_one(owner, app):
    key, owner.passkey = owner.passkey, None
    removal = owner.press("/security", "Remove").form("Remove the last passkey")
    assert owner.add_passkey().status == owner.submit(removal).status == 403
    owner.passkey = Passkey()
    assert owner.submit(removal).status == 403

    owner.passkey = key
    assert owner.add_passkey().buttons.count("Remove") == 2
    assert owner.press("/security", "Remove").buttons.count("Remove") == 1
    assert owner.press("/map", "Ratify all").status == 403


def test_removing_the_last_passkey_asks_first_and_says_what_it_turns_off(owner, remit):
    both = owner.add_passkey("<b>Spare</b>")
    assert "<b>Spare</b>" in both.text
    first, spare = (form for form in both.forms if form.button == "Remove")
    owner.submit(spare)
    assert "now the last passkey" in owner.submit(first).text

    before, asked = remit("log", "head"), owner.press("/security", "Remove")
    assert ("cookie alone will land" in asked.text, remit("log", "head")) == (True, before)
    assert "None is enrolled" in owner.submit(asked.form("Remove the last passkey")).text
    assert remit("log", "verify")["stamps"]["signed"] == 3


def test_an_authenticator_that_ignores_the_list_of_enrolled_ones_is_refused(owner):
    assert "enrolled already" in owner.add_passkey(new=owner.passkey).text


@pytest.fixture
def places(app, remit):
    """Two places for a report that points at no file."""
    remit("report", "add", "--class", "bug", "--what", "It is slow")
    for name in ("one", "two"):
        remit("block", "set", name, "--path", name)
    brain_id = remit("brain", "list")["brains"][0]["brain_id"]
    return [f"{brain_id}:{block['block_id']}" for block in remit("block", "list")["blocks"]][-2:]


def test_a_signature_covers_the_place_beside_charter(owner, places, app, remit):
    form = owner.open("/reports").form("Charter")
    form.fields["place"] = places[0]
    for other in (places[1], places[0].partition(":")[0], ""):
        assert owner.post(form.action, form.fields | owner.signature(form) | {"place": other}).status_code == 403
    assert "Chartered as" in owner.submit(form).text
    chartered = last(app, "report.chartered")
    assert (f"{chartered.brain_id}:{chartered.block_id}", remit("log", "verify")["ok"]) == (places[0], True)


def test_a_choice_that_does_not_apply_is_refused_and_not_passed_over(owner, places):
    elsewhere = f"brn_0:{places[0].partition(':')[2]}"
    assert "no longer applies" in owner.press("/reports", "Charter", place=elsewhere).text


@pytest.mark.parametrize(("forgery", "flaw"), [("event", "something else"), ("stamp", "does not cover")])
def test_verification_catches_a_charter_in_another_place_than_was_signed(owner, places, app, remit, forgery, flaw):
    owner.press("/reports", "Charter", place=places[0])
    moved = replace(last(app, "report.chartered"), block_id=places[1].partition(":")[2])
    unchosen = replace(moved.stamp, act=replace(moved.stamp.act, choices=()))
    append(app, replace(moved, stamp=unchosen) if forgery == "stamp" else moved)
    assert flaw in remit.refused("log", "verify")["message"]


def test_a_signature_holds_only_with_the_note_that_was_typed_and_keeps_nothing_of_it(owner, app, remit, repo):
    mission, _ = offer(remit, repo, "work", {"new.txt": ""})
    form = owner.open(f"/missions/{mission}").form("Send back")
    form.fields["note"] = "Add a test"
    assert owner.post(form.action, form.fields | owner.signature(form) | {"note": "Drop it"}).status_code == 403
    assert "Sent back" in owner.submit(form).text
    assert last(app, "mission.letter_posted").stamp.act == Act(Verb.SEND_BACK, (form.fields["subjects"],))


def test_the_way_back_from_a_lost_passkey_leaves_a_mark_for_ever(owner, app, remit):
    assert "Forget every passkey" not in owner.open("/security").buttons
    back = Visitor(app, passkey_lost=True)
    back.press("/security", "Forget every passkey")
    back.add_passkey()
    assert back.press("/map", "Ratify all").status == 200

    assert len(remit("log", "verify")["stamps"]["passkeys_forgotten"]) == 1
    assert "Every passkey was forgotten" in remit.text("log", "verify")
    assert "Every passkey was forgotten" in back.open("/log").text


@pytest.mark.parametrize("forgery", ["unsigned", "other content", "other act", "again"])
def test_verification_catches_a_forged_stamp_in_a_sound_chain(owner, app, remit, forgery):
    owner.press("/map", "Ratify")
    real = last(app, "block.ratified")
    wider = replace(real.shape, paths=(".",))
    other_act = Act(Verb.RATIFY, (block_subject(real.block_id, wider),))
    assert remit("log", "verify")["ok"]

    forged = {
        "unsigned": IsolationLifted(real.brain_id, Stamp(StampOrigin.UI, real.stamp.seen), at=real.at),
        "other content": replace(real, shape=wider),
        "other act": BlockRatified(real.block_id, real.brain_id, wider, replace(real.stamp, act=other_act), at=real.at),
        "again": real,
    }
    append(app, forged[forgery])

    refused = remit.refused("log", "verify")
    assert (refused["refused"], refused["evidence"]["position"]) == ("chain_broken", remit("log", "head")["position"])
    assert "chain_broken" in owner.open("/log").text


def test_a_signed_stamp_shows_that_the_history_before_it_was_rewritten(owner, app, remit, tmp_path):
    remit("mission", "open", "To be dropped")
    owner.press("/map", "Ratify")
    events = [understood(entry) for entry in app.log.entries()]
    with closing(Remit({"REMIT_HOME": str(tmp_path / "rewritten")})) as rewritten:
        for event in events[1:]:
            if event.topic != "mission.opened":
                append(rewritten, event)
    assert "never had" in remit.with_env(REMIT_HOME=tmp_path / "rewritten").refused("log", "verify")["message"]


def test_healing_merges_nothing_on_a_stamp_that_was_not_signed_for_it(owner, app, remit, repo):
    offer(remit, repo, "a", {"a.txt": ""})
    owner.press("/", "Land")
    real, tip = last(app, "landing.stamped"), repo.head
    mission, work = offer(remit, repo, "b", {"b.txt": ""})
    receipt = replace(real.receipt, commit=work.head, tree=work.git("rev-parse", "HEAD^{tree}"))
    for stamp in (real.stamp, Stamp(StampOrigin.UI, real.stamp.seen)):
        append(app, replace(real, mission_id=mission, receipt=receipt, old_tip=tip, stamp=stamp))
        recover_landings(app)
        assert (repo.head, remit("board")["bell"]) == (tip, 1)


def test_git_shows_a_log_that_was_cut_short(owner, app, remit, repo, home):
    offer(remit, repo, "work", {"new.txt": ""})
    before = remit("log", "head")["position"]
    owner.press("/", "Land")
    assert remit("log", "verify")["git_witnesses"] == 1

    with closing(sqlite3.connect(home / "log.sqlite")) as database, database:
        database.execute("DELETE FROM remit_events WHERE rowid > ?", (before,))

    assert remit.refused("log", "verify")["refused"] == "chain_broken"
