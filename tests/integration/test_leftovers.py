"""Remit's commit of what an agent left is one that a careful person would make, and the rest is kept."""

from pathlib import Path

import pytest

from remit.domain.attempts.leftovers import standing
from remit.domain.refusals import Refusal
from tests.support.workspaces import Agent, add_submodule, paths_by_kind, repo

__all__ = ["repo"]

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
OURS = "echo ours > notes.md; git commit -qam Ours"
PACKAGES = "mkdir -p node_modules/a; for n in $(seq 60); do echo x > node_modules/a/$n.js; done"


@pytest.fixture
def agent(app, repo):
    """Beside it is a branch `side`, whose first commit changes `notes.md` and whose second adds a file."""
    side = repo.worktree("side")
    side.commit("Theirs", {"notes.md": "theirs\n"})
    side.commit("More", {"more.txt": "more\n"})
    return Agent(app, repo)


@pytest.mark.parametrize(
    "script",
    [
        "git merge side",
        "git merge side; git add -A",
        "git merge side; git reset -q",
        "git merge side; sed -i.bak /^\\</d notes.md; rm *.bak; git add -A",
        "git merge --squash side; git add -A",
        "git rebase side",
        "git rebase side; echo both > notes.md; git add -A",
        "git rebase --apply side",
        "git cherry-pick side~",
        "git cherry-pick side~ side; echo both > notes.md; git add -A",
        "echo later > notes.md; git commit -qam Later; git revert HEAD~",
        "git format-patch -1 --stdout side~ | git am",
        "echo aside > notes.md; git stash; echo later > notes.md; git commit -qam Later; git stash pop; git add -A",
        "git rm -q notes.md; git commit -qm Gone; git merge side",
        "printf '\\0' > notes.md; git commit -qam Binary; git merge side",
        "echo 'notes.md -merge' > .gitattributes; git merge side",
        "git bisect start; git checkout -q HEAD~",
    ],
)
def test_an_unfinished_merge_is_not_committed_and_its_worktree_stays(agent, repo, script):
    agent.runs(f"{OURS}; {script}; echo draft > draft.txt")
    tip = repo.git("rev-parse", "remit/one")
    with pytest.raises(Refusal, match="is unfinished"):
        agent.commit()
    assert Path(agent.close().worktree, "draft.txt").read_text() == "draft\n"
    assert repo.git("rev-parse", "remit/one") == tip


@pytest.mark.parametrize("staging", ["git add -A", "true"])
def test_a_resolved_merge_keeps_both_parents(agent, repo, staging):
    commit = agent.runs(f"{OURS}; git merge side; echo both > notes.md; {staging}").commit()
    assert repo.git("log", "--no-walk=unsorted", "--format=%s", f"{commit}^1", f"{commit}^2").split() == [
        "Ours",
        "More",
    ]
    assert (agent.close().kept, repo.git("rev-parse", "remit/one")) == ([], commit)
    assert [repo.git("show", f"{commit}:{path}") for path in ("notes.md", "more.txt")] == ["both", "more"]


@pytest.mark.parametrize(
    ("script", "notes"),
    [
        ("git merge side; echo ours > notes.md", "ours"),
        ("git merge side; echo theirs > notes.md", "theirs"),
        ("git merge side; rm notes.md", None),
        ("git rm -q notes.md; git commit -qm Gone; git merge side; rm notes.md", None),
    ],
)
def test_keeping_one_side_or_neither_resolves_a_conflict_with_no_git_add(agent, repo, script, notes):
    commit = agent.runs(f"{OURS}; {script}").commit()
    assert repo.git("log", "-1", "--format=%s", f"{commit}^2") == "More"
    is_there = repo.git("ls-tree", commit, "notes.md")
    assert (repo.git("show", f"{commit}:notes.md") if is_there else None) == notes


def test_a_resolved_cherry_pick_is_concluded_and_a_new_file_may_show_markers(agent):
    agent.runs(f"{OURS}; git cherry-pick side~; echo both > notes.md; git add -A").commit()
    agent.runs("echo '<<<<<<< HEAD' > example.txt")
    assert (agent.close().kept, agent.changed()) == ([], ["example.txt", "notes.md"])


@pytest.mark.parametrize("staging", ["git add -A", "true"])
def test_secrets_packages_and_huge_files_stay_out_and_are_named(agent, staging):
    secrets = f"echo A=b > .env; echo {TOKEN} >> other.txt"
    left = agent.runs(f"{secrets}; {PACKAGES}; truncate -s 6M 'a dump'; echo two > notes.md; {staging}").close()
    assert agent.changed() == ["notes.md"]
    assert paths_by_kind(left.warnings) == {
        "secret_left_out": [".env", "other.txt"],
        "bulk_left_out": ["a dump", "node_modules/"],
    }
    assert (left.worktree, sorted(file.name for file in Path(left.files).iterdir())) == (
        None,
        [".env", "a dump", "other.txt"],
    )


def test_an_ignored_file_is_kept_unless_it_is_a_by_product_or_the_set_ups(app, repo):
    repo.commit("Include", {".worktreeinclude": "lib/settings\n"})
    repo.write({"lib/settings": "the owner's"})
    agent = Agent(app, repo, "echo made > lib/generated")
    agent.runs("mkdir -p shop/lib/__pycache__; echo 1 | tee shop/lib/money.py shop/lib/__pycache__/m.pyc run.log")
    left = agent.runs("echo more >> lib/settings; echo 1 > lib/wanted; git add -f lib/wanted lib/settings").close()
    assert (paths_by_kind(left.warnings), agent.changed()) == (
        {"ignored_left_out": ["shop/lib/money.py"]},
        ["lib/wanted"],
    )
    assert [file.name for file in Path(left.files).rglob("*") if file.is_file()] == ["money.py"]


def test_a_secret_in_a_file_that_the_branch_has_changed_is_still_named_on_the_candidate(agent):
    left = agent.runs(f"echo two > other.txt; git commit -qam Two; echo {TOKEN} >> other.txt").close()
    assert paths_by_kind(standing(left.warnings, agent.changed())) == {"edit_left_out": ["other.txt"]}


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_was_told_to_overlook_is_committed(agent, flag):
    agent.runs(f"git update-index {flag} notes.md; echo two > notes.md").close()
    assert agent.changed() == ["notes.md"]


def test_what_the_agent_made_beside_its_worktree_is_kept_until_the_owner_deletes_it(app, agent, repo):
    assert app.workspaces.kept() == []
    left = agent.runs("git worktree add -q ../other; echo two > ../other/notes.md; echo plan > ../plan.md").close()
    other, plan = paths_by_kind(left.warnings)["files_beside"]
    assert (repo.git("-C", other, "diff", "--name-only"), Path(plan).read_text()) == ("notes.md", "plan\n")
    assert (other in repo.git("worktree", "list"), app.workspaces.kept()) == (True, left.kept)


def test_a_name_that_is_not_utf_8_is_committed_or_kept(agent):
    left = agent.runs("mkdir lib; n=$(printf 'caf\\351'); echo 1 > $n; echo 2 > lib/$n").close()
    assert (len(agent.changed()), [file.read_text() for file in Path(left.files, "lib").iterdir()]) == (1, ["2\n"])


def test_a_staged_repository_is_not_committed_and_the_kept_worktree_frees_the_branch(agent, repo):
    left = agent.runs("git init -q inner; git -C inner commit -q --allow-empty -m In; git add -A").close()
    assert (paths_by_kind(left.warnings), agent.changed()) == ({"repository_left_out": ["inner/"]}, [])
    assert (left.worktree, repo.git("branch", "--format=%(worktreepath)", "--list", "remit/one")) == (
        agent.place.folder,
        "",
    )


def test_what_the_commits_hold_is_warned_of_though_a_later_one_removes_it(app, repo):
    base = repo.commit("Known", {"old.md": f"{TOKEN}\n<<<<<<< HEAD\n"})
    repo.commit("Oops", {".env": "A=b\n", "node_modules/a/index.js": "1\n", "app.py": f"key = '{TOKEN}'\n"})
    changes = {".env": None, "app.py": "", "notes.md": ">>>>>>> side\n", "old.md": f"{TOKEN}\n<<<<<<< HEAD\nMore\n"}
    assert paths_by_kind(app.workspaces.committed_warnings(str(repo.root), base, repo.commit("Tidy", changes))) == {
        "secret_committed": [".env", "app.py"],
        "bulk_committed": ["node_modules/"],
        "conflict_markers": ["notes.md"],
    }


def test_a_commit_in_a_submodule_reaches_the_owners_copy_and_outlives_gc(app, repo):
    owners = add_submodule(repo, "parts/cart", {"cart.txt": "one\n"})
    head = owners.head
    left = Agent(app, repo).runs("cd parts/cart; echo two > cart.txt; git commit -qam Two").close()
    owners.git("gc", "-q", "--prune=now")
    assert owners.git("show", f"{repo.git('rev-parse', 'remit/one:parts/cart')}:cart.txt") == "two"
    assert (left.kept, paths_by_kind(left.warnings)) == ([], {"submodule_commit": ["parts/cart"]})
    assert (owners.head, repo.git("status", "--porcelain")) == (head, "")


def test_uncommitted_work_in_a_submodule_keeps_the_worktree(app, repo):
    add_submodule(repo, "cart", {"cart.txt": "one\n"})
    left = Agent(app, repo).runs("echo two > cart/cart.txt").close()
    assert paths_by_kind(left.warnings) == {"submodule_left_out": ["cart"]}
    assert Path(left.worktree, "cart/cart.txt").read_text() == "two\n"


def test_a_submodule_that_a_merge_moved_on_is_not_moved_back(app, repo):
    owners = add_submodule(repo, "cart", {"cart.txt": "one\n"})
    agent = Agent(app, repo)
    owners.commit("Two", {"cart.txt": "two\n"})
    repo.commit("Move the cart on")
    left = agent.runs("git merge -q trunk; echo two > notes.md").close()
    assert (agent.changed(), left.kept, left.warnings) == (["notes.md"], [], ())


def test_work_is_committed_where_it_cannot_be_signed(agent, repo):
    repo.git("config", "commit.gpgsign", "true")
    repo.git("config", "gpg.program", "false")
    assert (agent.runs("echo two > notes.md; git commit -qam Own").close().kept, agent.changed()) == (
        [],
        ["notes.md"],
    )


def test_commits_that_the_agent_left_on_another_branch_are_named(agent):
    (warned,) = agent.runs(f"git checkout -qb fix; {OURS}; git checkout -q remit/one").close().warnings
    assert (warned.kind, warned.text) == ("commits_aside", "See `fix`.")


def test_a_commit_in_a_submodules_submodule_reaches_the_owners_copy_too(app, repo):
    wheels = add_submodule(add_submodule(repo, "cart", {"cart.txt": "one\n"}), "wheels", {"count": "3\n"})
    repo.commit("Add wheels")
    left = (
        Agent(app, repo)
        .runs("cd cart/wheels; echo 4 > count; git commit -qam Four; cd ..; git commit -qam Four")
        .close()
    )
    assert (left.kept, paths_by_kind(left.warnings)) == ([], {"submodule_commit": ["cart", "cart/wheels"]})
    assert wheels.git("for-each-ref", "--format=%(subject)", "refs/remit/kept") == "Four"
