"""A push runs the owner's pre-push hook, and never a candidate's."""

import pytest

from remit.domain.pushes.events import Push
from remit.domain.refusals import Refusal
from tests.support.forge import origin  # noqa: F401
from tests.support.programs import require

SCRIPTS = {
    "a tracked folder": (".githooks/pre-push", ".githooks", None),
    "husky": (".husky/pre-push", ".husky/_", 'sh "$(dirname "$(dirname "$0")")/pre-push"'),
    "a script that it runs": ("bin/check.sh", ".git/hooks", "bin/check.sh"),
    "one beside the git directory": ("bin/check.sh", ".git/hooks", '. "$(dirname "$0")/../../bin/check.sh"'),
    "one by its absolute path": ("bin/check.sh", ".git/hooks", "{root}/bin/check.sh"),
    "one that a makefile runs": ("bin/check.sh", ".git/hooks", "make -s check"),
    "a link": ("bin/check.sh", ".git/hooks", "link"),
}


def write_script(file, command):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{command}\n")
    file.chmod(0o755)


def push(app, repo):
    root = str(repo.root)
    hook = app.remotes.changed_hook(root, "trunk", repo.git("rev-parse", "origin/trunk"), [])
    if hook is None:
        return app.remotes.push(root, Push("origin", (), "trunk", ()), repo.head)
    with app.workspaces.reading(root, repo.head, "trunk") as place:
        app.remotes.restore_hook(root, place.folder, hook)
        return app.remotes.push(root, Push("origin", (), "trunk", ()), repo.head, place.folder)


@pytest.mark.parametrize("layout", SCRIPTS)
def test_the_owners_version_runs_after_a_candidates_has_landed(app, repo, origin, tmp_path, layout):
    (script, folder, command), ran = SCRIPTS[layout], tmp_path / "ran"
    write_script(repo.root / script, f"echo owner >> {ran}")
    repo.commit("Check before pushing", {"Makefile": "check:\n\tbin/check.sh\n"})
    repo.git("config", "core.hooksPath", folder)
    if command == "link":
        (repo.root / folder / "pre-push").symlink_to(f"../../{script}")
    elif command:
        write_script(repo.root / folder / "pre-push", command.format(root=repo.root))
    write_script(repo.root / script, f"echo agent >> {ran}")
    repo.git("commit", "-am", "Land it\n\nRemit-Mission: msn_1")
    push(app, repo)
    assert (ran.read_text(), origin.refs["trunk"]) == ("owner\n", repo.head)


def test_the_owners_version_checks_the_sources_that_leave(app, repo, origin):
    write_script(repo.root / ".git/hooks/pre-push", "bin/check.sh")
    write_script(repo.root / "bin/check.sh", "bin/lint.sh")
    write_script(repo.root / "bin/lint.sh", "! grep -r TODO shop")
    repo.commit("Check before pushing")
    write_script(repo.root / "bin/check.sh", "true")
    repo.commit("Land it\n\nRemit-Mission: msn_1", {"bin/lint.sh": None, "shop/new.py": "# TODO\n"})
    with pytest.raises(Refusal, match="Your pre-push hook refused it") as raised:
        push(app, repo)
    assert "shop/new.py:# TODO" in raised.value.evidence["git_said"]


def test_the_owners_hook_can_refuse_and_no_other_hook_runs(app, repo, origin):
    write_script(repo.root / ".git/hooks/reference-transaction", "touch ran")
    write_script(repo.root / ".git/hooks/pre-push", 'read -r _ commit _; echo "Not $commit to $1"; test -e allowed')
    repo.git("-c", "core.hooksPath=/dev/null", "commit", "--allow-empty", "-m", "Mine")
    with pytest.raises(Refusal, match="Your pre-push hook refused it") as raised:
        push(app, repo)
    assert f"Not {repo.head} to origin" in raised.value.evidence["git_said"]
    repo.write({"allowed": ""})
    push(app, repo)
    assert (origin.refs["trunk"], (repo.root / "ran").exists()) == (repo.head, False)


@pytest.mark.parametrize("has_hook", [True, False])
def test_large_files_are_uploaded(app, repo, origin, has_hook):
    require("git-lfs")
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.bin")
    repo.commit("Add a picture", {"picture.bin": "pixels"})
    if not has_hook:
        (repo.root / ".git/hooks/pre-push").unlink()
    push(app, repo)
    assert [file.read_text() for file in origin.root.glob("lfs/objects/*/*/*")] == ["pixels"]
