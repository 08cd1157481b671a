import random
import subprocess
import threading
import time

import pytest

from remit.adapters.git import targets
from remit.domain.refusals import Refusal
from tests.support.owner import Owner, land_one, offer, offer_by_letter
from tests.support.plain_shop import PLAIN_SHOP, repo  # noqa: F401
from tests.support.repository import Repository

RETRY = {"shop/uploader.txt": "Send it twice.\n"}


@pytest.fixture
def runs(tmp_path):
    """The gate adds a line to this file each time that it runs."""
    return tmp_path / "runs"


@pytest.fixture
def owner(app, remit, runs):
    remit("brain", "set", "--gate", f"echo ran >> {runs}; ! {{ test -e left && test -e right; }}", "--target", "trunk")
    return Owner(app)


def refusal(act, *args):
    with pytest.raises(Refusal) as raised:
        act(*args)
    return raised.value


def phase(remit, mission):
    return remit("mission", "show", mission)["phase"]


def attempt(repo, *args):
    """A git command that is expected to stop half way."""
    identity = ("-c", "user.name=T", "-c", "user.email=t@example.invalid")
    return subprocess.run(["git", *identity, *args], cwd=repo.root, capture_output=True).returncode


def test_landing_merges_the_tested_tree_and_git_witnesses_the_log(owner, remit, repo, runs):
    before = repo.head
    mission, work = offer(remit, repo, "retry", RETRY)

    receipt = owner.land(mission)

    assert repo.git("log", "-1", "--format=%H %P").split() == [receipt.landed_commit, before, work.head]
    assert (repo.root / "shop/uploader.txt").read_text() == RETRY["shop/uploader.txt"]
    assert repo.git("status", "--porcelain") == ""
    assert phase(remit, mission) == "landed"
    assert runs.read_text().count("ran") == 1
    stamped = remit("log", "show", "--topic", "landing.stamped")["events"][0]
    assert repo.git("log", "-1", "--format=%(trailers:key=Remit-Mission,valueonly)") == mission
    assert repo.git("log", "-1", "--format=%(trailers:key=Remit-Log)").endswith(
        f" {stamped['position']}:{stamped['hash']}"
    )


def test_a_squashing_brain_gets_one_commit_by_the_candidates_author(owner, remit, repo):
    remit("brain", "set", "--squash")
    before = repo.head
    mission, _ = offer(remit, repo, "retry", RETRY, "Retry\n\nRemit-Mission: msn_forged")
    owner.land(mission)
    assert repo.git("log", "-1", "--format=%P %an").split() == [before, "Test"]
    assert repo.git("log", "-1", "--format=%(trailers:key=Remit-Mission,valueonly)") == mission


def test_stamp_only_leaves_the_target_and_the_branch(owner, remit, repo):
    before = repo.head
    mission, work = offer(remit, repo, "retry", RETRY)
    assert owner.stamp_only(mission).way == "left"
    assert (repo.head, repo.git("rev-parse", "retry"), phase(remit, mission)) == (before, work.head, "landed")


def test_two_clicks_at_once_land_once(owner, app, remit, repo):
    mission, _ = offer(remit, repo, "retry", RETRY)
    subject, stamp, receipts = owner.subject(mission), owner.stamp(), []
    clicks = [threading.Thread(target=lambda: receipts.append(land_one(app, subject, stamp))) for _ in range(2)]
    for click in clicks:
        click.start()
    for click in clicks:
        click.join()
    assert receipts[0] == receipts[1]
    assert repo.git("rev-list", "--merges", "--count", "HEAD") == "1"


def test_after_the_target_has_moved_the_merge_is_gated_and_a_red_one_lands_nothing(owner, remit, repo, runs):
    left, _ = offer(remit, repo, "a", {"left": ""})
    right, _ = offer(remit, repo, "b", {"right": "."})
    retry, _ = offer(remit, repo, "c", RETRY)
    owner.land(left)
    tip = repo.head

    assert refusal(owner.land, right).code == "gate_failed"
    assert (repo.head, phase(remit, right)) == (tip, "merge_wait")
    assert owner.land(retry).tree == repo.git("rev-parse", "HEAD^{tree}")
    assert runs.read_text().count("ran") == 6  # The target is tried before the candidate is blamed.


def test_a_target_that_moves_during_the_gate_is_merged_and_gated_again(owner, remit, repo, tmp_path):
    mission, _ = offer(remit, repo, "retry", RETRY)
    commit = f"git -C {repo.root} -c user.name=T -c user.email=t@example.invalid commit --allow-empty -m Meanwhile"
    remit("brain", "set", "--gate", f"if mkdir {tmp_path}/once; then {commit}; fi")
    owner.land(mission)
    assert repo.git("log", "-1", "--format=%s", "HEAD^") == "Meanwhile"


def test_a_conflict_lands_nothing_and_names_the_path(owner, remit, repo):
    mission, _ = offer(remit, repo, "retry", RETRY)
    tip = repo.commit("Meanwhile", {"shop/uploader.txt": "other\n"})
    refused = refusal(owner.land, mission)
    assert (refused.code, refused.evidence["paths"], repo.head) == ("merge_conflict", ("shop/uploader.txt",), tip)


def test_a_replaced_candidate_is_stale(owner, app, remit, repo):
    mission, work = offer(remit, repo, "retry", RETRY)
    shown = owner.subject(mission)
    work.commit("More", {"more.txt": ""})
    remit.at(work)("mission", "gate", mission)
    assert refusal(land_one, app, shown, owner.stamp()).code == "stale_head"


def test_a_changed_block_makes_a_candidate_stale_only_once_the_change_holds(owner, remit, repo):
    owner.ratify()
    first, _ = offer(remit, repo, "a", RETRY)
    second, _ = offer(remit, repo, "b", {"shop/new.txt": ""})
    remit("block", "set", "shop", "--path", "shop", "--path", "more")
    owner.land(first)
    owner.ratify()
    assert refusal(owner.land, second).code == "stale_scope"


def test_impossible_or_missing_evidence_is_refused(owner, remit, repo):
    work = repo.worktree("said")
    work.commit("Work", RETRY)
    flaws = [
        {"updated_at": "2025-01-01T00:00:00Z"},
        {"updated_at": "2999-01-01T00:00:00Z"},
        {"gate": {"command": "true", "exit_status": 0, "artifact_hash": ""}},
    ]
    for number, flaw in enumerate(flaws):
        mission = offer_by_letter(remit, work, mission_id=f"msn_{number:012}", **flaw)
        assert refusal(owner.land, mission).code == "incomplete_evidence", flaw
        owner.reject(mission)


def test_a_synthetic_candidate_never_lands(owner, remit, repo):
    work = repo.worktree("smoke")
    work.commit("Work", RETRY)
    before = repo.head
    assert refusal(owner.land, offer_by_letter(remit, work, synthetic=True)).code == "invalid_transition"
    assert repo.head == before


def test_a_candidate_from_another_clone_lands_in_the_primary(owner, remit, repo, tmp_path):
    repo.git("clone", "-q", repo.root, tmp_path / "clone")
    mission, work = offer(remit, Repository(tmp_path / "clone"), "retry", RETRY)
    owner.land(mission)
    assert repo.git("rev-parse", "HEAD^2") == work.head
    assert repo.git("for-each-ref", "--format=%(refname)") == "refs/heads/trunk"


def test_work_that_arrived_some_other_way_is_stamped_with_no_second_merge(owner, remit, repo):
    merged, squashed, edited = (offer(remit, repo, name, {f"{name}.txt": name})[0] for name in "abc")
    repo.commit("Meanwhile", {"other.txt": ""})
    repo.git("merge", "a")
    for name in "bc":
        repo.git("merge", "--squash", name)
        repo.commit("Take it")
    tip = repo.commit("Edit it", {"c.txt": "edited\n"})
    assert ([owner.land(each).way for each in (merged, squashed, edited)], repo.head) == (["arrived"] * 3, tip)


def test_unrelated_uncommitted_work_is_kept(owner, remit, repo):
    mission, _ = offer(remit, repo, "retry", RETRY)
    repo.write({"README.md": "staged\n", "notes.txt": "mine\n"})
    repo.git("add", "README.md")
    repo.write({"shop/cart.txt": "unstaged\n"})
    before = repo.git("status", "--porcelain")
    owner.land(mission)
    assert repo.git("status", "--porcelain") == before


def test_uncommitted_untracked_and_ignored_files_are_never_overwritten(owner, remit, repo):
    repo.git("config", "merge.autoStash", "true")
    repo.commit("Ignore more", {".gitignore": ".env\n/file\n/folder\n"})
    landed = dict.fromkeys(("shop/uploader.txt", "new.txt", ".env", "folder/inner", "file"), "theirs\n")
    mission, _ = offer(remit, repo, "work", landed | {".gitignore": ""})

    for mine in ("shop/uploader.txt", "new.txt", ".env", "folder", "file/inner"):
        repo.write({mine: "mine\n"})
        before = (repo.head, repo.git("status", "--porcelain"))
        assert refusal(owner.land, mission).code == "target_dirty", mine
        assert (repo.root / mine).read_text() == "mine\n"
        assert (repo.head, repo.git("status", "--porcelain")) == before
        repo.write({mine: PLAIN_SHOP.get(mine)})

    assert (repo.git("stash", "list"), phase(remit, mission)) == ("", "merge_wait")
    assert owner.land(mission).landed_commit == repo.head


def test_a_tracked_file_and_a_folder_can_trade_places(owner, remit, repo):
    work = repo.worktree("trade")
    work.git("rm", "-rq", "billing", "README.md")
    work.commit("Trade", {"billing": "a file\n", "README.md/inner": "in a folder\n"})
    mission = remit.at(work)("mission", "open", "Trade")["mission_id"]
    remit.at(work)("mission", "gate", mission)
    owner.land(mission)
    assert ((repo.root / "billing").read_text(), repo.git("status", "--porcelain")) == ("a file\n", "")


def test_after_a_switch_the_default_target_moves_and_the_checked_out_branch_does_not(app, remit, repo):
    remit("brain", "set", "--gate", "true")
    mission, _ = offer(remit, repo, "retry", RETRY)
    repo.git("switch", "-qc", "mine")
    before = repo.head
    assert Owner(app).land(mission).landed_commit == repo.git("rev-parse", "trunk")
    assert (repo.head, repo.git("status", "--porcelain")) == (before, "")


def test_a_target_in_a_linked_worktree_is_updated_there(owner, remit, repo, tmp_path):
    mission, _ = offer(remit, repo, "retry", RETRY)
    repo.git("switch", "-qc", "mine")
    repo.git("worktree", "add", "-q", tmp_path / "held", "trunk")
    owner.land(mission)
    assert (tmp_path / "held/shop/uploader.txt").read_text() == RETRY["shop/uploader.txt"]
    assert Repository(tmp_path / "held").git("status", "--porcelain") == ""


def test_a_target_in_the_middle_of_a_rebase_or_merge_is_busy(owner, remit, repo):
    mission, _ = offer(remit, repo, "retry", RETRY)
    repo.worktree("other").commit("Theirs", {"README.md": "theirs\n"})
    tip = repo.commit("Mine", {"README.md": "mine\n"})
    for operation in ("rebase", "merge"):
        assert attempt(repo, operation, "other") == 1
        assert (refusal(owner.land, mission).code, repo.git("rev-parse", "trunk")) == ("target_busy", tip), operation
        repo.git(operation, "--abort")


def test_a_stale_git_lock_is_named_and_left(owner, remit, repo):
    mission, _ = offer(remit, repo, "retry", RETRY)
    for name in ("index.lock", "HEAD.lock", "refs/heads/trunk.lock"):
        lock = repo.root / ".git" / name
        lock.touch()
        assert refusal(owner.land, mission).evidence["lock"].endswith(name)
        lock.unlink()
        assert repo.git("status", "--porcelain") == ""
    assert owner.land(mission).landed_commit == repo.head


def test_racing_a_commit_never_leaves_the_checkout_half_updated(repo):
    chance = random.Random(1)
    for turn in range(15):
        old = repo.head
        repo.git("switch", "-q", "--detach")
        new = repo.commit("Landed", {f"landed-{turn}": "."})
        repo.git("switch", "-q", "trunk")
        repo.write({"README.md": f"{turn}\n"})
        pause = chance.uniform(0, 0.04)
        racer = threading.Thread(target=lambda p=pause: (time.sleep(p), attempt(repo, "commit", "-qam", "Mine")))
        racer.start()
        try:
            targets.advance(str(repo.root), "trunk", old, new)
        except Refusal:
            landed = False
        else:
            landed = True
        racer.join()
        assert (repo.root / f"landed-{turn}").exists() == landed
        assert repo.git("diff", "--name-only", "HEAD") in ("", "README.md")
        assert (repo.root / "README.md").read_text() == f"{turn}\n"
        repo.commit("Settle")


def test_sending_back_and_rejecting_keep_the_branch(owner, remit, repo):
    first, work = offer(remit, repo, "a", RETRY)
    second, other = offer(remit, repo, "b", {"b.txt": ""})
    owner.send_back(first, "Add a test.")
    owner.reject(second)
    returned, rejected = remit("mission", "show", first), remit("mission", "show", second)
    assert (returned["phase"], returned["letters"][-1]["note"]) == ("executing", "Add a test.")
    assert (rejected["phase"], rejected["reason"]) == ("failed", "rejected")
    assert repo.git("rev-parse", "a", "b").split() == [work.head, other.head]
