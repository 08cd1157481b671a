"""However dirty a worktree is, every event stays small and no unchanged file is read twice."""

import os
import shutil
import time

import pytest

from remit.adapters.git import content_ids, scratch_files
from remit.adapters.git.content_ids import ContentIds
from tests.support.claude import Claude

TASK, PRICES = "Round the discount to whole cents", "shop/prices.py"


def many(folder, text="1", count=700):
    return {f"{folder}/{'long-name-' * 8}{number}.bin": text for number in range(count)}


def test_no_event_passes_50_kb_and_replay_needs_neither_repository_nor_kept_files(remit, repo, home, tmp_path):
    repo.write(many("mine") | {".gitignore": "vault*/\n"} | many("vault", count=190) | many("vault2", count=190))
    remit("brain", "set", "--gate", "true")
    claude, fences = Claude(repo.root), ("--fence", "vault*", "--fence", "billing")
    packet = remit("delegate", TASK, *fences)
    claude.spawn(packet["prompt_markdown"])
    claude.child("a").start()
    repo.write(many("new") | many("billing") | many("vault", "2", 190) | {PRICES: "agent\n"})
    result = remit("debrief", packet["delegation_id"])
    assert (len(result["paths"]), result["counts"]["breach"], result["counts"]["unpredicted"]) == (1591, 890, 700)
    repo.git("checkout", "-qb", "work")
    repo.commit("Work")
    candidate = remit("mission", "gate", remit("mission", "open", TASK)["mission_id"])["candidate"]
    assert len(candidate["paths"]) + candidate["unlisted"] == 2102

    shutil.rmtree(repo.root)
    shutil.rmtree(home / "scratch")
    remit = remit.at(tmp_path)
    assert max(map(len, remit.text("log", "export").encode().splitlines())) < 50_000
    replayed = remit("replay", packet["delegation_id"])
    assert (replayed["changed"], replayed["today"]["counts"]) == (False, result["counts"])
    assert replayed["today"]["map_grade"]["recall"] == result["map_grade"]["recall"]
    for grade in (replayed["recorded"], replayed["today"]):
        assert grade["conformance"]["breached"] == result["conformance"]["breached"]
    assert (replayed["recorded"], list(replayed["seen"]["unlisted"])) == (replayed["today"], ["unpredicted"])
    amended = remit("debrief", packet["delegation_id"], "--amend", "--reason", "It failed", "--outcome", "failure")
    for grade in (amended, remit("replay", packet["delegation_id"])["recorded"]):
        assert (grade["counts"], len(grade["conformance"]["breached"])) == (result["counts"], 890)
    assert remit("calibration")["counts"]["touched"] == 1591


@pytest.mark.parametrize("loss", ["deleted", "damaged"])
def test_a_lost_baseline_gives_the_same_paths_with_a_caveat(remit, repo, home, loss):
    repo.write(many("mine", count=100) | {"billing/invoice.py": None, "billing/mine.py": "1", ".env": "A=1"})
    time.sleep(0.03)  # Files are dated by a coarse clock.
    remit("delegate", TASK, "--fence", "billing", "--fence", ".env")
    repo.commit("Everything", {PRICES: "agent\n"})
    [kept] = (home / "scratch/baselines").iterdir()
    kept.unlink() if loss == "deleted" else kept.write_bytes(kept.read_bytes()[:-9])
    result = remit("debrief", "--evidence", "Seen", "--outcome", "success")
    assert ([each["path"] for each in result["paths"]], result["caveats"]) == ([PRICES], ["attribution_uncertain"])


def test_a_working_set_of_long_paths_fits_an_event(remit, repo):
    claude = Claude(repo.root)
    paths = [f"{('f' * 240 + '/') * 12}{number}.py" for number in range(20)]
    for path in paths:
        claude.about_to_edit(path)
    assert max(map(len, remit.text("log", "export").encode().splitlines())) < 50_000
    assert remit("presence", "list")["presences"][0]["working_set"][-1] == paths[-1]


def test_kept_files_are_pruned_by_age_and_by_size(tmp_path, monkeypatch):
    monkeypatch.setattr(scratch_files, "MAX_FOLDER_BYTES", 2_500)
    folder = tmp_path / "kept"
    for name, days in (("expired", 15), ("crowded out", 2), ("used", 3)):
        scratch_files.write(folder / name, os.urandom(1_000))
        os.utime(folder / name, (time.time() - days * 86_400,) * 2)
    assert scratch_files.read(folder / "used")
    scratch_files.write(folder / "new", os.urandom(1_000))
    assert sorted(os.listdir(folder)) == ["new", "used"]


def test_a_file_is_read_again_only_if_it_changed_or_could_have_within_a_tick(tmp_path, monkeypatch):
    reads, read = [], content_ids.content_id
    monkeypatch.setattr(content_ids, "content_id", lambda *args: reads.append(args) or read(*args))
    file = tmp_path / "data"

    def identify():
        ids = ContentIds(str(tmp_path), tmp_path / "scratch")
        found = ids.of(b"data", None)
        ids.save()
        return found

    file.write_text("1")
    with monkeypatch.context() as slow_clock:
        slow_clock.setattr(content_ids, "FINE_TICK_NS", 10**12)
        assert (identify() == identify(), len(reads)) == (True, 2)
    time.sleep(0.03)
    first, written = identify(), file.stat()
    assert (identify(), len(reads)) == (first, 3)
    file.write_text("2")
    os.utime(file, ns=(written.st_atime_ns, written.st_mtime_ns))
    assert identify() != first
