"""Law 12: Remit never stashes, resets, cleans or force-deletes what it did not make, and keeps a runner's commits."""

import pytest

from remit.domain.refusals import Refusal
from tests.support.runners import MEND, repo, runners, till  # noqa: F401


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
