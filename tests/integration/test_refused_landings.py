"""Whatever stops a landing, and whenever, the owner's checkout is left as it was."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from remit.adapters.git import targets
from remit.adapters.git.checkout_updates import Journal
from remit.domain.refusals import Refusal
from remit.service.owner.landing_recovery import recover_landings
from tests.support.checkouts import snapshot
from tests.support.owner import Owner, offer
from tests.support.plain_shop import repo  # noqa: F401
from tests.support.programs import require
from tests.support.repository import Repository

LANDING = """
import os, sys
from remit.adapters.bootstrap import Remit
from remit.domain.refusals import Refusal
from tests.support.programs import require
from tests.support.owner import Owner
open(sys.argv[2], "w").write(str(os.getpid()))
try:
    Owner(Remit()).land(sys.argv[1])
except Refusal as refusal:
    print(refusal.code)
"""
FILE_PROTOCOL = ("-c", "protocol.file.allow=always")


@pytest.fixture
def owner(app, remit):
    remit("brain", "set", "--gate", "true", "--target", "trunk")
    return Owner(app)


@pytest.fixture
def mission(owner, remit, repo):
    """A candidate with every kind of change, whose last file goes through the filter `last`. The checkout is dirty."""
    (repo.root / "link").symlink_to("README.md")
    repo.commit("More", {"gone/only.txt": "gone\n", "file": "file\n", "mine.txt": "1\n", "zz.dat": "old\n"})
    (repo.root / "gone").chmod(0o750)
    work = repo.worktree("work")
    work.git("rm", "-rq", "billing", "gone", "file", "link")
    (work.root / "link").symlink_to("shop")
    (work.root / "billing").symlink_to("shop")
    (work.root / "shop/cart.txt").chmod(0o755)
    added = {"file/inner": "in\n", "new/deep/é\n.txt": "new\n", ".gitattributes": "*.dat filter=last\n"}
    work.commit("Work", {"README.md": "theirs\n", "zz.dat": "new\n"} | added)
    name = remit.at(work)("mission", "open", "Work")["mission_id"]
    remit.at(work)("mission", "gate", name)
    repo.write({"mine.txt": "staged\n"})
    repo.git("add", "mine.txt")
    repo.write({"mine.txt": "unstaged\n", "notes.txt": "untracked\n"})
    os.utime(repo.root / "README.md", (1, 1))  # A refresh would now rewrite the index.
    return name


def smudge(repo, midway):
    """Make the last file's filter run a command, once git has begun to change the owner's files."""
    repo.git("config", "filter.last.smudge", f"if grep -q theirs README.md; then {midway}; fi; cat")
    repo.git("config", "filter.last.clean", "cat")
    repo.git("config", "filter.last.required", "true")


def refusal(owner, repo, mission):
    before = snapshot(repo)
    with pytest.raises(Refusal) as raised:
        owner.land(mission)
    assert snapshot(repo) == before
    return raised.value


def land_in_a_process(mission, tmp_path, *prefix):
    command = [*prefix, sys.executable, "-c", LANDING, mission, tmp_path / "pid"]
    return subprocess.run(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, text=True)


def test_a_filter_that_fails_is_found_before_anything_is_stamped(owner, remit, repo, mission):
    smudge(repo, "true")
    repo.git("config", "filter.last.smudge", "echo No key >&2; false")
    refused = refusal(owner, repo, mission)
    assert (refused.code, "No key" in refused.evidence["git_said"]) == ("checkout_failed", True)
    assert remit("log", "show", "--topic", "landing.stamped")["events"] == []


@pytest.mark.parametrize("links", [True, False], ids=["linked", "copied"])
def test_a_checkout_that_fails_midway_is_put_back(owner, repo, mission, monkeypatch, links):
    if not links:
        monkeypatch.setattr(os, "link", lambda *_, **__: os.close(-1))
    smudge(repo, "exit 1")
    assert refusal(owner, repo, mission).code == "checkout_failed"
    smudge(repo, "true")
    owner.land(mission)
    assert repo.git("status", "--porcelain").split("\n") == ["MM mine.txt", "?? notes.txt"]


def test_what_the_owner_saves_while_a_landing_fails_is_kept_and_named(owner, repo, mission):
    smudge(repo, "echo mine >> README.md; exit 1")
    with pytest.raises(Refusal) as raised:
        owner.land(mission)
    assert (raised.value.evidence["paths"], (repo.root / "README.md").read_text()) == (["README.md"], "theirs\nmine\n")
    assert repo.git("diff", "--name-only", "HEAD").split() == ["README.md", "mine.txt"]


def test_a_folder_that_cannot_be_written_is_refused(repo, mission, tmp_path):
    (repo.root / "gone").chmod(0o555)
    before = snapshot(repo)
    as_any_user = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override") if os.getuid() == 0 else ()
    assert land_in_a_process(mission, tmp_path, *as_any_user).stdout == "checkout_failed\n"
    assert snapshot(repo) == before


def test_a_landing_that_is_killed_midway_is_undone_at_once_and_recovery_starts_afresh(app, repo, mission, tmp_path):
    smudge(repo, f"kill -9 $(cat {tmp_path}/pid)")
    before = snapshot(repo)
    assert land_in_a_process(mission, tmp_path).returncode == -9
    subprocess.run(["sh", "-c", "while test -e .git/remit-landing; do sleep 0.02; done"], cwd=repo.root, timeout=60)
    assert snapshot(repo) == before

    smudge(repo, "exit 1")
    before = snapshot(repo)
    assert (recover_landings(app), snapshot(repo)) == ([], before)


@pytest.mark.parametrize("moved", [False, True])
def test_after_a_power_cut_the_checkout_follows_the_branch(repo, mission, monkeypatch, moved):
    smudge(repo, "true" if moved else "exit 1")
    before, old, new = snapshot(repo), repo.head, repo.git("rev-parse", "work")
    with monkeypatch.context() as cut:
        cut.setattr(Journal, "settle", lambda _: sys.exit())
        with pytest.raises(SystemExit):
            targets.advance(str(repo.root), "trunk", old, new)
    assert (repo.root / "README.md").read_text() == "theirs\n"
    targets.settle(str(repo.root))
    if moved:
        assert (repo.head, repo.git("status", "--porcelain")) == (new, "MM mine.txt\n?? notes.txt")
    else:
        assert snapshot(repo) == before


# Large files


def second_clone(repo, tmp_path):
    repo.git(*FILE_PROTOCOL, "clone", "-q", "--recurse-submodules", repo.root, tmp_path / "clone")
    return Repository(tmp_path / "clone")


@pytest.fixture
def lfs(repo):
    require("git-lfs")
    repo.git("lfs", "install", "--skip-repo")
    repo.commit("Track", {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"})


def test_large_files_come_along_from_a_second_clone_or_are_named(lfs, owner, remit, repo, tmp_path):
    clone = second_clone(repo, tmp_path)
    mission, _ = offer(remit, clone, "work", {"README.md": "theirs\n", "model.bin": "weights\n"})
    (store := clone.root / ".git/lfs/objects").rename(tmp_path / "away")
    refused = refusal(owner, repo, mission)
    assert (refused.code, refused.evidence["paths"]) == ("content_missing", ["model.bin"])

    (tmp_path / "away").rename(store)
    owner.land(mission)
    assert ((repo.root / "model.bin").read_text(), repo.git("status", "--porcelain")) == ("weights\n", "")


# Submodules


@pytest.fixture
def library(repo, tmp_path):
    library = Repository.create(tmp_path / "library", {"lib.txt": "1\n"})
    repo.git(*FILE_PROTOCOL, "submodule", "add", "-q", "--name", "named", library.root, "lib")
    repo.commit("Add the library")
    return library


def gated(remit, clone, message):
    clone.commit(message)
    mission = remit.at(clone)("mission", "open", message)["mission_id"]
    remit.at(clone)("mission", "gate", mission)
    return mission


def test_a_submodules_commit_reaches_the_owners_copy_or_cannot_land(library, owner, remit, repo, tmp_path):
    clone = second_clone(repo, tmp_path)
    clone.git("switch", "-qc", "work")
    inner = Repository(clone.root / "lib").commit("Inside", {"lib.txt": "2\n"})
    mission = gated(remit, clone, "Move the pointer")
    (modules := clone.root / ".git/modules").rename(tmp_path / "away")
    refused = refusal(owner, repo, mission)
    assert (refused.code, refused.evidence["paths"]) == ("content_missing", ["lib"])

    (tmp_path / "away").rename(modules)
    owner.land(mission)
    Repository(repo.root / "lib").git("gc", "-q", "--prune=now")
    repo.git("submodule", "update", "--no-fetch")
    assert Repository(repo.root / "lib").head == inner


def test_a_new_submodule_lands_once_its_commit_is_pushed(owner, remit, repo, tmp_path):
    library, work = Repository.create(tmp_path / "library", {"lib.txt": "1\n"}), repo.worktree("work")
    work.git(*FILE_PROTOCOL, "submodule", "add", "-q", library.root, "lib")
    (inner := Repository(work.root / "lib")).commit("Inside")
    mission = gated(remit, work, "Add a library")
    assert refusal(owner, repo, mission).code == "content_missing"
    inner.git("push", "-q", "origin", "HEAD:refs/heads/pushed")
    assert owner.land(mission).landed_commit == repo.head
