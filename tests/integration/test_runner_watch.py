"""What a runner does outside its worktree is undone or pointed out, and what the owner does meanwhile is respected."""

import shutil

import pytest

from tests.support.workspaces import Agent, install_hook, paths_by_kind, repo

__all__ = ["repo"]

PAST_THE_WRAPPER = f'git() {{ {shutil.which("git")} "$@"; }}; '


def stash(repo, name):
    repo.write({"notes.md": f"{name}\n"})
    repo.git("stash", "push", "-m", name)


def stashed(repo):
    return [line.rpartition(" ")[2] for line in repo.git("stash", "list").splitlines()]


@pytest.fixture
def agent(app, repo):
    for name in ("oldest", "middle", "newest"):
        stash(repo, name)
    return Agent(app, repo)


@pytest.mark.parametrize(
    "script",
    [
        "git stash; git stash pop",
        "git stash apply",
        "git stash drop stash@{1}",
        "git stash drop 2; git stash drop",
        'git -C "$PRIMARY" stash clear',
        "git stash branch aside",
        "git -c alias.undo='stash pop' undo",
        f"{shutil.which('git')} stash clear",
        "git update-ref -d refs/stash",
        f"{PAST_THE_WRAPPER} git stash; git stash pop",
        f"{PAST_THE_WRAPPER} git stash apply",
        f"{PAST_THE_WRAPPER} echo two > other.txt; git stash; git stash drop 1; git stash pop",
        f"env -i {shutil.which('git')} stash pop",
    ],
)
def test_the_owners_entries_come_back_in_order(agent, repo, script):
    before = repo.git("stash", "list", "--format=%H %gs")
    assert paths_by_kind(agent.runs(script).close().warnings) == {"stash_taken": ["notes.md"]}
    assert repo.git("stash", "list", "--format=%H %gs") == before


def test_what_the_owner_stashes_and_drops_meanwhile_is_respected(agent, repo):
    stash(repo, "later")
    agent.runs("git stash pop; git stash drop")
    repo.git("stash", "drop", "stash@{1}")
    stash(repo, "last")
    agent.close()
    assert stashed(repo) == ["last", "later", "newest", "middle"]


@pytest.mark.parametrize("how", ["", PAST_THE_WRAPPER])
def test_a_runner_that_pops_its_own_entry_is_not_blamed_for_the_owners_drop(agent, repo, how):
    repo.git("stash", "drop")
    assert agent.runs(f"{how} echo two > other.txt; git stash -q; git stash pop; git stash list").close().warnings == ()
    assert (stashed(repo), agent.changed()) == (["middle", "oldest"], ["other.txt"])


@pytest.mark.parametrize("first", ["true", "echo two > other.txt; git stash"])
def test_an_entry_that_was_made_during_the_run_and_dropped_past_the_wrapper_comes_back(agent, repo, first):
    agent.runs(PAST_THE_WRAPPER + first)
    stash(repo, "later")
    assert paths_by_kind(agent.runs(f"{PAST_THE_WRAPPER} git stash drop").close().warnings)["stash_taken"]
    assert stashed(repo) == ["later", "newest", "middle", "oldest"]


def test_an_entry_that_was_dropped_before_the_run_stays_dropped(app, repo):
    for name in ("kept", "dropped"):
        stash(repo, name)
    repo.git("stash", "drop")
    Agent(app, repo).runs(f"{PAST_THE_WRAPPER} git stash drop").close()
    assert stashed(repo) == ["kept"]


def test_the_warning_says_when_an_entry_that_came_back_may_be_one_that_the_owner_dropped(agent, repo):
    repo.git("stash", "drop")
    (warned,) = agent.runs(f"{PAST_THE_WRAPPER} git stash drop").close().warnings
    assert ("drop again" in warned.text, stashed(repo)) == (True, ["newest", "middle", "oldest"])


def test_the_wrapper_changes_nothing_else_and_no_trace_is_left(agent, repo):
    script = 'echo 1 > stash; git add stash; echo "a  b" | git commit -qF - stash; git stash show 9; echo $? >> stash'
    agent.runs(script).close()
    assert (repo.git("log", "-1", "--format=%s", "remit/one~"), repo.git("show", "remit/one:stash")) == (
        "a  b",
        "1\n128",
    )
    assert list(repo.root.glob(".git/remit-*")) == []


def test_a_hooks_own_backup_in_the_stash_is_no_loss(agent, repo):
    install_hook(repo, ".git/hooks/pre-commit", "#!/bin/sh\ngit stash store $(git stash create) && git stash drop\n")
    repo.git("stash", "drop")
    assert agent.runs("echo two > other.txt; git commit -qam Own").close().warnings == ()
    assert stashed(repo) == ["middle", "oldest"]


def test_an_entry_that_the_runner_left_moves_to_a_ref_that_is_named(agent, repo):
    (warned,) = agent.runs("git checkout -qb fix; echo draft > draft.txt; git stash -u").close().warnings
    ref = warned.text.split("`")[1].split()[-1]
    assert (warned.kind, warned.paths, repo.git("show", f"{ref}^3:draft.txt")) == (
        "stash_left",
        ("draft.txt",),
        "draft",
    )
    assert stashed(repo) == ["newest", "middle", "oldest"]


def test_the_owners_changes_that_a_runner_stashed_stay_in_the_stash(app, repo):
    repo.write({"notes.md": "unsaved\n"})
    left = Agent(app, repo).runs('cd "$PRIMARY"; git stash push -m away').close()
    assert (paths_by_kind(left.warnings), stashed(repo)) == ({"checkout_changed": ["notes.md"]}, ["away"])


def test_the_stash_is_repaired_though_the_worktree_has_vanished(agent, repo):
    shutil.rmtree(agent.runs("git stash clear").place.folder)
    agent.close()
    assert stashed(repo) == ["newest", "middle", "oldest"]


@pytest.mark.parametrize(
    "script",
    [
        'cd "$PRIMARY"; echo two > notes.md; git commit -qam "The runner\'s"',
        'git merge -q trunk; echo two > notes.md; git commit -qam Own; git -C "$PRIMARY" merge -q remit/one',
        "git checkout -q --ignore-other-worktrees trunk; echo two > notes.md; git commit -qam Own",
    ],
)
def test_a_commit_on_the_target_is_pointed_out_and_the_owners_is_not(app, repo, script):
    agent = Agent(app, repo)
    repo.commit("By the owner", {"other.txt": "two\n"})
    assert paths_by_kind(agent.runs(script).close().warnings)["target_changed"] == ["notes.md"]


def test_a_file_written_in_the_primary_checkout_is_pointed_out(app, repo):
    repo.write({"other.txt": "unsaved\n", "mine.txt": "unsaved\n"})
    left = Agent(app, repo).runs('echo two > "$PRIMARY/notes.md"').close()
    assert paths_by_kind(left.warnings) == {"checkout_changed": ["notes.md"]}


def test_the_owner_may_commit_while_a_runner_works(app, repo):
    repo.write({"other.txt": "unsaved\n"})
    agent = Agent(app, repo).runs('echo two > notes.md; git commit -qam Own; git -C "$PRIMARY" status')
    repo.commit("By the owner", {"other.txt": "two\n", "new.txt": "new\n"})
    assert agent.runs("git rebase -q trunk").close().warnings == ()
