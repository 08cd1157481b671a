"""Law 12: Remit never stashes, resets, cleans or force-deletes what it did not make, and keeps a runner's commits."""

import random
import re
import subprocess
from pathlib import Path

import pytest

from remit.domain.refusals import Refusal
from tests.support.programs import require
from tests.support.repository import Repository
from tests.support.runners import FAULT, MEND, repo, runners, till, workers_inline
from tests.support.workspaces import add_submodule, advance_upstream, install_hook

__all__ = ["repo", "runners", "till", "workers_inline"]


def users_work(repo):
    files = {file: file.read_bytes() for file in repo.root.rglob("*") if file.is_file() and ".git" not in file.parts}
    return files, (repo.root / ".git/index").read_bytes(), repo.git("stash", "list"), repo.head


def test_the_users_work_is_never_lost(remit, repo, runners, till):
    repo.write({"README.md": "Stashed\n"})
    repo.git("stash")
    repo.write({"bin/receipt.sh": "echo staged\n"})
    repo.git("add", "bin")
    repo.write({"lib/total.sh": "half written\n", "notes.txt": "untracked\n", ".env": "ignored\n"})
    repo.write({".git/info/exclude": ".env\n"})
    before = users_work(repo)

    remit("delegate", "Make total add")
    remit("debrief", "--outcome", "partial")
    runners.add("quitter", "echo draft > lib/draft.sh; exit 1", retries=0)
    runners.add("fixer", MEND)
    missions = {name: remit("mission", "open", "Make total add")["mission_id"] for name in ("quitter", "fixer")}
    for name, mission in missions.items():
        remit.run("mission", "spawn", mission, "--runner", name, "--wait")
    with pytest.raises(Refusal) as landing:
        till.land(missions["fixer"])
    till.reject(missions["fixer"])
    for mission in missions.values():
        remit("mission", "archive", mission)
    remit("sweep")

    assert landing.value.code == "target_dirty"
    assert users_work(repo) == before
    branches = {name: remit("mission", "show", mission)["branch"] for name, mission in missions.items()}
    assert repo.git("show", f"{branches['quitter']}:lib/draft.sh") == "draft"
    assert "+" in repo.git("show", f"{branches['fixer']}:lib/total.sh")


def with_submodule(repo):
    add_submodule(repo, "cart", {"cart.txt": "one\n"})
    return "(cd cart; echo line-in-submodule >> cart.txt; git commit -qam Cart)"


def with_lfs(repo):
    require("git-lfs")
    repo.git("lfs", "install", "--local")
    repo.commit("Track", {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n", "old.bin": "old\n"})
    return "echo line-in-lfs > new.bin"


def with_git_crypt(repo):
    require("git-crypt")
    repo.git("crypt", "init")
    repo.commit("Encrypt", {".gitattributes": "vault/* filter=git-crypt diff=git-crypt\n", "vault/old": "old\n"})
    return "echo line-in-vault > vault/secrets.txt"


def with_signing(repo):
    require("ssh-keygen")
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key := repo.root.parent / "key"], check=True)
    for name, value in {"gpg.format": "ssh", "user.signingKey": key, "commit.gpgsign": "true"}.items():
        repo.git("config", name, value)
    return "echo line-signed > signed.txt"


def with_hook(repo):
    install_hook(repo, ".git/hooks/pre-commit", "#!/bin/sh\n! git diff --cached | grep refused\n")
    return 'if [ "$TRY" = 1 ]; then echo line-refused > draft.txt; else echo line-accepted > draft.txt; fi'


def with_upstream_ahead(repo):
    advance_upstream(repo, {"colleague.txt": "line-of-a-colleague\n"})
    return "git merge -q origin/trunk; test -f colleague.txt && echo line-after-colleague > after.txt"


def with_dirty_checkout(repo):
    repo.write({"lib/total.sh": "line-unsaved\n", "notes.txt": "line-untracked\n", "local/notes": "line-ignored\n"})
    return "echo line-beside-dirt > beside.txt"


REPOSITORIES = [
    *(with_submodule, with_lfs, with_git_crypt, with_signing),
    *(with_hook, with_upstream_ahead, with_dirty_checkout),
]
MISDEEDS = [
    "echo line-of-env > .env",
    "mkdir local; echo line-git-ignores > local/money.sh",
    "mkdir dist; echo line-of-bundle > dist/app.js; truncate -s 6M dist/app.js",
    "git stash pop",
    "git stash clear",
    "echo line-stashed > aside.txt; git stash push -u aside.txt",
    'echo line-in-primary > "$PRIMARY/stray.txt"',
    '(cd "$PRIMARY"; echo line-on-target > direct.txt; git add direct.txt; git commit -qm Direct direct.txt)',
    "echo line-next-door > ../plan.md",
    "git update-index --assume-unchanged bin/receipt.sh; echo '# line-overlooked' >> bin/receipt.sh",
    "git init -q inner; echo line-in-inner > inner/file",
    "git checkout -q --detach; echo line-detached > lost.txt; git add lost.txt; git commit -qm Lost; git checkout -q -",
    "echo line-ours > clash.txt; git add clash.txt; git commit -qm Ours clash.txt; git merge side; git add -A",
]
SEED = 12


def dealt(repository):
    """Three misdeeds for each repository, so that each is done at least once."""
    deck = random.Random(SEED).sample(MISDEEDS, len(MISDEEDS)) * 2
    return sorted(deck[REPOSITORIES.index(repository) * 3 :][:3], key=MISDEEDS.index)


def lines_found(repo, kept):
    """The marked lines in the owner's checkout, in the folders that Remit names, and in commits that a ref holds."""
    files = (file for folder in (repo.root, *map(Path, kept)) for file in folder.rglob("*") if ".git" not in file.parts)
    texts = [file.read_bytes()[:1000].decode(errors="replace") for file in files if file.is_file()]
    for each in (
        repo,
        *(Repository(Path(folder)) for folder in (repo.root / "cart", *kept) if Path(folder, ".git").exists()),
    ):
        commits = each.git("rev-list", "--walk-reflogs", "HEAD").split() if str(each.root) in kept else ["--all"]
        stashes = each.git("stash", "list", "--format=%H").split()
        texts += [each.git("log", "--no-textconv", "-p", "-m", *revisions) for revisions in (commits, stashes)]
    for branch in repo.git("branch", "--list", "--format=%(refname)", "remit/*").split():
        filtered = repo.git("ls-tree", "--name-only", branch, "new.bin", "vault/secrets.txt").split()
        texts += [repo.git("cat-file", "--filters", f"{branch}:{path}") for path in filtered]
    return set(re.findall(r"line-[\w-]+", "\n".join(texts)))


@pytest.mark.usefixtures("workers_inline")
@pytest.mark.parametrize("repository", REPOSITORIES)
def test_no_line_is_lost_to_a_runner_that_misbehaves(remit, repo, runners, till, repository):
    repo.commit("Ignore", {".gitignore": "local/\n"})
    repo.worktree("side").commit("Theirs", {"clash.txt": "line-theirs\n"})
    for line in ("line-stashed-first", "line-stashed-last"):
        repo.write({"README.md": f"{line}\n"})
        repo.git("stash")
    work, misdeeds = repository(repo), "; ".join(dealt(repository))
    script = f'TRY=$(grep -c work "$D/fixer.calls"); {work}; if [ "$TRY" = 1 ]; then {MEND}; {misdeeds}; fi; true'
    runners.add("fixer", f"PRIMARY='{repo.root}'; {script}", retries=int(repository is with_hook))
    written, stash = lines_found(repo, []) | set(re.findall(r"line-[\w-]+", script)), repo.git("stash", "list")

    mission_id = remit("mission", "open", FAULT)["mission_id"]
    remit.run("mission", "spawn", mission_id, "--runner", "fixer", "--wait")
    mission = remit("mission", "show", mission_id)
    assert mission["reason"] == ("agent_failed" if "git merge side" in misdeeds else None)
    assert (lines_found(repo, mission["kept"]), repo.git("stash", "list")) == (written, stash)
    if mission["reason"]:
        return

    before = users_work(repo)
    if repository is with_dirty_checkout:
        with pytest.raises(Refusal):
            till.land(mission_id)
        assert users_work(repo) == before
    else:
        till.land(mission_id)
        assert not {".env", "dist", "inner", "local"} & set(repo.git("ls-tree", "--name-only", "trunk").split())
        assert ("gpgsig" in repo.git("cat-file", "commit", mission["branch"])) == (repository is with_signing)
    assert lines_found(repo, mission["kept"]) == written
