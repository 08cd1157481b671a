import json
from hashlib import sha256

import pytest

MISSION = "msn_0123456789ab"
GATE = {"command": "make test", "exit_status": 0, "artifact_hash": "sha256:abc"}


@pytest.fixture
def letter(remit):
    block = remit("block", "list")["blocks"][0]["block_id"]
    return lambda **changes: {
        "schema": "m1nd-mission-letter-v0",
        "mission_id": MISSION,
        "mission_seq": 1,
        "block_id": block,
        "brain_ref": "shop",
        "seat": "hand",
        "capability": "build-runner",
        "phase": "executing",
        "tokens_total": 12,
        "started_at": "2026-01-01T10:00:00Z",
        "updated_at": "2026-01-01T10:05:00Z",
        **changes,
    }


def post(send, letter):
    return send("mission", "post", "--file", "-", stdin=json.dumps(letter) + "\n")


def test_a_letter_is_named_by_the_hash_of_its_line_and_taken_once(remit, letter):
    first = post(remit, letter())
    assert first["letter_id"] == sha256(json.dumps(letter()).encode()).hexdigest()[:12]
    post(remit, letter(mission_seq=2, prev_letter_id=first["letter_id"], phase="review"))
    assert post(remit, letter())["deduped"]
    assert [each["phase"] for each in remit("mission", "show", MISSION)["letters"]] == ["executing", "review"]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_letter_saved_by_an_editor_is_the_same_letter(remit, letter, repo, newline):
    compact = remit("mission", "post", "--file", "-", stdin=json.dumps(letter(), separators=(",", ":")))
    (repo.root / "letter.json").write_text(f"\n{json.dumps(letter(), indent=2)}\n\n", "utf-8-sig", newline=newline)
    assert remit("mission", "post", "--file", "letter.json") == compact | {"deduped": True}


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"origin": "human-ui"}, "invalid_input"),
        ({"mission_id": "../x"}, "invalid_input"),
        ({"started_at": "0001-01-01T00:00:00+14:00", "gate": GATE}, "invalid_input"),
        ({"mission_seq": 2, "prev_letter_id": "0" * 12}, "stale_head"),
        ({"block_id": "sb_nope"}, "unknown_block"),
        ({"brain_ref": "other"}, "brain_mismatch"),
        ({"brain_ref": "/srv/shop"}, "absolute_path"),
        ({"packet_ref": "C:\\packets\\1.md"}, "absolute_path"),
        ({"receipt_candidate": {"evidence": {"evidence_refs": ["~/log.txt"]}}}, "absolute_path"),
        ({"phase": "merge_wait"}, "invalid_phase"),
        ({"phase": "done"}, "invalid_phase"),
        ({"phase": "merge_wait", "gate": GATE | {"exit_status": 1}}, "invalid_phase"),
        ({"phase": "landed", "receipt": {"imported": True}}, "human_gesture_required"),
    ],
)
def test_a_wrong_letter_is_refused_by_name_and_leaves_nothing(remit, letter, changes, code):
    assert post(remit.refused, letter(**changes))["refused"] == code
    assert remit("board")["missions"] == []


def test_a_path_in_prose_is_only_prose(remit, letter):
    posted = post(remit, letter(phase="judging", verdict={"decision": "APPROVE", "gist": "/health is fine"}))
    assert posted["phase"] == "judging"


def test_a_synthetic_letter_needs_no_real_block_and_is_marked(remit, letter):
    post(remit, letter(block_id="sb_smoke", synthetic=True))
    assert remit("board")["missions"][0]["synthetic"]


def test_a_gate_that_a_letter_reports_is_marked_as_such(remit, letter, repo):
    post(remit, letter(phase="merge_wait", gate=GATE))
    candidate = remit("mission", "show", MISSION)["candidate"]
    assert (candidate["reported"], candidate["commit"]) == (True, repo.head)
    assert "gate only reported" in remit.text("tray")


def test_a_date_in_digits_alone_is_not_taken_for_seconds(remit, letter):
    post(remit, letter(gate=GATE, started_at="20260101"))
    assert remit("mission", "show", MISSION)["letters"][0]["gate"]["started_at"] == "2026-01-01T00:00:00.000Z"


def test_a_smoke_test_neither_takes_a_branch_nor_spoils_a_waiting_candidate(remit, letter, repo):
    smoke = {"phase": "merge_wait", "gate": GATE, "synthetic": True}
    repo.git("switch", "-qc", "fix")
    repo.commit("Fix", {"README.md": "Better"})
    post(remit, letter(mission_id="msn_aaaaaaaaaaaa", **smoke))
    real = post(remit, letter(phase="merge_wait", gate=GATE))
    refusal = post(remit.refused, letter(mission_seq=2, prev_letter_id=real["letter_id"], **smoke))
    assert refusal["refused"] == "invalid_transition"
