import os
import shutil

import pytest

from remit.domain.gates import Gate, GateResult
from remit.service.proofs import prove
from tests.support.programs import require
from tests.support.projects import gate, shell


def test_a_gate_sees_what_the_owner_has_unlocked_with_git_crypt(repo):
    require("git-crypt")
    shell(repo, "git-crypt init && git-crypt init -k other")
    attributes = "one filter=git-crypt\ntwo filter=git-crypt-other\n"
    repo.commit("Encrypt", {".gitattributes": attributes, "one": "plain ", "two": "text"})
    assert "GITCRYPT" in repo.git("grep", "-ao", "GITCRYPT", "HEAD", "--", "one")
    assert gate(repo, "cat one two; git status --short").output_tail == "plain text"
    gate(repo, "git-crypt lock --all")
    assert (repo.root / ".git/git-crypt/keys/default").exists()


@pytest.fixture
def under_cron(repo, remit, tmp_path, monkeypatch):
    """A repository with LFS, whose owner has saved a PATH. Calling it leaves git-lfs on that one only."""
    require("git-lfs")
    shell(repo, "git lfs install --local --skip-repo && git lfs track '*.bin'")
    repo.commit("Add data", {"data.bin": "first"})
    remit("brain", "set", "--gate", "grep -qx second data.bin")
    (short := tmp_path / "short").mkdir()
    for name in ("git", "sh"):
        (short / name).symlink_to(shutil.which(name))
    return lambda: monkeypatch.setenv("PATH", str(short))


def test_lfs_works_in_a_gate_and_a_landing_under_a_short_path(repo, remit, app, under_cron):
    branch = repo.worktree("work")
    old, new = repo.head, branch.commit("Change data", {"data.bin": "second"})
    os.utime(repo.root / "data.bin", (0, 0))  # So that git has to run the filter to see that it is unchanged.
    under_cron()
    assert (
        prove(app, remit("brain", "set")["brain_id"], str(repo.root), new, Gate("grep -qx second data.bin")).result
        is GateResult.GREEN
    )
    app.landings.advance(str(repo.root), "trunk", old, new)
    assert (repo.root / "data.bin").read_text() == "second"


def test_a_debrief_reads_an_lfs_file_under_a_short_path(repo, remit, under_cron):
    delegation_id = remit("delegate", "Change the cart")["delegation_id"]
    os.utime(repo.root / "data.bin", (0, 0))
    repo.write({"shop/cart.py": ""})
    under_cron()
    graded = remit.text("debrief", delegation_id, "--outcome", "success")
    assert "shop/cart.py" in graded
    assert "data.bin" not in graded
