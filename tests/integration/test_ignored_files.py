"""A file that git ignores is part of the environment: `--verify` has it, and a gate that lacks it blames nobody."""

import os

import pytest

from remit.adapters.git.ignored_files import MAX_BYTES
from tests.support.projects import gate
from tests.support.repository import Repository

TEST = """import unittest, cart

class Cart(unittest.TestCase):
    def test_it(self):
        {}
        assert cart.RIGHT
"""
UNITTEST = "python3 -m unittest -q"
IGNORED = {"made.py": "", "local.ini": "API_TOKEN=quiet-harbour-lamp\n", "build/deep/out": "built"}


@pytest.fixture
def repo(tmp_path):
    files = {".gitignore": "made.py\n*.ini\nbuild/\n.trees/\n__pycache__/\n", "cart.py": "RIGHT = False\n"}
    repo = Repository.create(tmp_path / "shop", files)
    repo.write(IGNORED)
    return repo


def debrief(remit, repo, verify, right=True):
    remit("delegate", "Mend the cart", "--path", "cart.py")
    repo.write({"cart.py": f"RIGHT = {right}  # Mended.\n"})
    return "debrief", "--outcome", "success", "--verify", verify


@pytest.mark.parametrize(("right", "outcome"), [(True, "success"), (False, "failure")])
def test_verify_has_the_worktrees_ignored_files_and_keeps_none_of_their_secrets(remit, repo, right, outcome):
    repo.commit("Test", {"test_it.py": TEST.format("import made; print(open('local.ini').read()[10:])")})
    verify = f"grep -q built build/deep/out && rm -r build && {UNITTEST}"
    assert remit(*debrief(remit, repo, verify, right))["outcome"] == outcome
    assert ((repo.root / "build/deep/out").exists(), "harbour" in remit.text("log", "export")) == (True, False)


def test_verify_has_no_cache_and_no_other_worktree(remit, repo):
    repo.git("worktree", "add", "-q", ".trees/other")
    repo.write({"__pycache__/cart.pyc": "", "build/cache/CACHEDIR.TAG": ""})
    repo.write({"tools/.gitignore": "*", "tools/pyvenv.cfg": "", "tools/bin/tool": ""})
    verify = "test ! -e tools && test ! -e .trees/other && test ! -e __pycache__ && test ! -e build/cache"
    assert remit(*debrief(remit, repo, verify))["outcome"] == "success"


def test_the_base_of_a_verify_has_the_ignored_files_too(remit, repo):
    repo.commit("Test", {"check.py": "import made, sys; sys.exit('The licence server sleeps')"})
    assert remit.refused(*debrief(remit, repo, "python3 check.py"))["refused"] == "gate_unrunnable"


def test_a_verify_that_needs_a_folder_too_large_to_copy_records_nothing(remit, repo):
    os.truncate(repo.root / "build/deep/out", MAX_BYTES + 1)
    refusal = remit.refused(*debrief(remit, repo, "test -e local.ini && test -e build/deep/out"))
    assert (refusal["refused"], "`build/`" in refusal["next_move"]) == ("gate_unrunnable", True)


def test_what_was_built_from_other_sources_is_older_than_the_worktrees(remit, repo):
    repo.commit("Build", {".worktreeinclude": "build/\n", "Makefile": "build/deep/out: cart.py\n\tfalse\n"})
    assert gate(repo, "make").result == "red"
    arguments = debrief(remit, repo, "make")
    os.utime(repo.root / "cart.py", (0, 0))
    assert remit(*arguments)["outcome"] == "failure"


@pytest.mark.parametrize(
    ("command", "step", "named"),
    [
        (UNITTEST, "open('local.ini')", "local.ini"),
        (UNITTEST, "open('./build/deep/out')", "build/"),
        ("python3 -c 'import made'", "pass", "made.py"),
        (f"test -f local.ini && {UNITTEST}", "pass", "local.ini"),
        (UNITTEST, "open('absent.ini')", None),
        (UNITTEST, "print('local.ini: No such file, so the defaults count')", None),
    ],
)
def test_a_gate_that_lacks_one_of_the_owners_ignored_files_names_it(remit, repo, command, step, named):
    repo.commit("Test", {"test_it.py": TEST.format(step)})
    remit("brain", "set", "--gate", command)
    tree = repo.worktree("fix")
    mission_id = remit.at(tree)("mission", "open", "Mend it")["mission_id"]
    tree.commit("Work", {"notes.txt": ""})
    refusal = remit.at(tree).refused("mission", "gate", mission_id)
    assert refusal["refused"] == ("gate_unrunnable" if named else "gate_failed")
    assert (f"`{named}`" in refusal["next_move"] and ".worktreeinclude" in refusal["next_move"]) == bool(named)
