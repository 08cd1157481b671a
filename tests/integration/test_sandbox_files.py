"""The empty files that a sandbox mounts over are nobody's work. Real files of the same names are."""

import pytest

from remit.adapters.git.tidying import GitTidier
from remit.domain.refusals import Refusal
from tests.support.claude import Claude
from tests.support.watching import certain, watch
from tests.support.workspaces import Agent

# As Claude Code 2.1 leaves them while a command runs.
CLAUDES = """
    .bash_profile .bashrc .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode .zprofile .zshrc
    .claude/agents .claude/commands .claude/hooks .claude/launch.json .claude/settings.json .claude/settings.local.json
    shop/.bashrc billing/.claude
""".split()  # noqa: SIM905
PLANT = f"mkdir -p .claude; touch {' '.join(CLAUDES)}; chmod 444 {' '.join(CLAUDES)}"


def plant(repo):
    repo.write(dict.fromkeys(CLAUDES, ""))
    for path in CLAUDES:
        (repo.root / path).chmod(0o444)


@pytest.mark.parametrize("ignored", ["", ".claude/\n.mcp.json\n"])
def test_they_are_not_charged_as_they_come_or_go(repo, ignored):
    repo.commit("Ignore", {".gitignore": ignored})
    fences = [".claude/**", ".mcp.json"]
    before = watch(repo, fences)
    plant(repo)
    during = watch(repo, fences)
    assert certain(before()) == {}
    repo.git("add", "-A")
    assert certain(before()) == {}
    repo.git("reset", "-q")
    repo.write(dict.fromkeys(CLAUDES))
    assert certain(during()) == {}


def test_a_commands_diff_puts_none_of_them_in_a_working_set(repo, remit):
    Claude(repo.root).run(f"sh -c '{PLANT}; touch shop/new.py'", [*CLAUDES, "shop/new.py"])
    assert remit("presence", "list")["presences"][0]["working_set"] == ["shop/new.py"]


def test_real_files_of_the_same_names_and_other_empty_ones_are_charged(repo):
    plant(repo)
    since = watch(repo)
    repo.write({".mcp.json": None, ".bashrc": None})
    real = {".mcp.json": "{}", ".bashrc": "", "shop/py.typed": "", "shop/.gitkeep": "", "shop/.gitignore": ""}
    repo.write(real)
    for path in (".mcp.json", "shop/.gitkeep"):
        (repo.root / path).chmod(0o444)
    assert certain(since()) == dict.fromkeys(real, "added")


@pytest.mark.parametrize(
    "then",
    [
        "true",
        "git add -A",
        "git add -N .",
        "git add -A; git commit -m All",
        "echo .claude/ >> $PRIMARY/.git/info/exclude",
    ],
)
def test_a_runners_are_neither_committed_nor_kept(app, repo, tmp_path, then):
    agent = Agent(app, repo).runs(f"{PLANT}; touch .geminiignore shop/py.typed; {then}; cd $PRIMARY; {PLANT}")
    agent.commit()
    left = agent.close()
    assert (agent.changed(), left.worktree, left.warnings, app.workspaces.kept()) == (["shop/py.typed"], None, (), [])


def test_they_do_not_make_a_worktree_dirty(remit, repo):
    work = repo.worktree("fix")
    remit("brain", "set", "--gate", "true")
    mission = remit.at(work)("mission", "open", "Round the discount")["mission_id"]
    work.commit("Round", {"shop/prices.py": "discount = round\n"})
    plant(work)
    assert remit.at(work)("mission", "gate", mission)["phase"] == "merge_wait"


def test_they_do_not_keep_a_worktree_from_being_tidied_as_a_real_empty_file_does(repo, tmp_path):
    work, tidier = repo.worktree("fix"), GitTidier(tmp_path)
    plant(work)
    work.write({"shop/empty.py": ""})
    with pytest.raises(Refusal, match="untracked"):
        tidier.remove_worktree(str(repo.root), str(work.root))
    (work.root / "shop/empty.py").unlink()
    tidier.remove_worktree(str(repo.root), str(work.root))
    assert not work.root.exists()


def test_the_two_that_gemini_makes_count_once_they_have_content(repo):
    repo.commit("Ignore nothing", {".gitignore": None})
    since = watch(repo)
    repo.write({".gitignore": "", ".geminiignore": ""})
    assert certain(since()) == {}
    repo.write({".gitignore": "*.log\n"})
    assert certain(since()) == {".gitignore": "added"}
