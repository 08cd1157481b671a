"""Unusual files, ignored files under a fence, and reading a worktree without writing to it."""

import os
import shutil

from tests.support.repository import Repository
from tests.support.watching import CART, PRICES, certain, watch


def test_names_with_spaces_line_breaks_and_any_script_work(repo):
    names = ["with space.py", "数据/größe.py", 'quo"te\nbreak.py', "-dash", ":(top)x"]
    stray = os.path.join(os.fsencode(repo.root), b"latin\xe9.txt")
    with open(stray, "w") as file:
        file.write("mine")
    since = watch(repo)
    repo.write(dict.fromkeys(names, "1\n"))
    assert certain(since()) == dict.fromkeys(names, "added")
    repo.commit("All")
    assert certain(since()) == dict.fromkeys(names, "added")


def test_a_symlink_is_its_target_name_and_a_mode_is_a_change(repo, tmp_path):
    (tmp_path / "outside").write_text("1")
    (repo.root / "link").symlink_to(tmp_path / "outside")
    since = watch(repo)
    (tmp_path / "outside").write_text("2")
    (repo.root / "dangling").symlink_to("nowhere")
    (repo.root / CART).chmod(0o755)
    assert certain(since()) == {"dangling": "added", CART: "modified"}


def test_a_fenced_file_is_watched_though_git_ignores_it(repo):
    repo.commit("Ignore", {".gitignore": "__pycache__/\n.env\n*.key\nvault/\n"})
    repo.write({".env": "A=1\n", "vault/a": "1", "billing/old.key": "1", "other.key": "1"})
    since = watch(repo, fences=(".env", "vault", "billing"))
    assert certain(since()) == {}
    repo.write({".env": "A=2\n", "vault/b": "2", "billing/old.key": None, "other.key": "2"})
    assert certain(since()) == {".env": "modified", "vault/b": "added", "billing/old.key": "deleted"}


def test_a_glob_reaches_into_an_ignored_folder_but_not_into_another_worktree(repo):
    repo.commit("Ignore", {".gitignore": "certs/\n.claude/\n", "public.pem": "1"})
    since = watch(repo, fences=("*.pem",))
    repo.git("worktree", "add", "-qb", "child", repo.root / ".claude/worktrees/child")
    repo.write({"certs/site.pem": "1", "certs/notes.txt": "1"})
    assert certain(since()) == {"certs/site.pem": "added"}


def test_running_the_tests_of_a_fenced_folder_is_no_breach(repo):
    since = watch(repo, fences=("tests", "shop/**"))
    repo.write({"tests/__pycache__/test_cart.pyc": "1", "shop/__pycache__/cart.pyc": "1"})
    assert certain(since()) == {}


def test_a_large_ignored_folder_is_watched_as_a_whole(repo):
    repo.commit("Ignore", {".gitignore": "node_modules/\n"})
    repo.write({f"node_modules/p{number}/index.js": "1" for number in range(210)})
    since = watch(repo, fences=("node_modules",))
    assert certain(since()) == {}
    repo.write({"node_modules/p7/index.js": "22"})
    assert certain(since()) == {"node_modules": "modified"}


def test_files_that_a_changed_ignore_rule_uncovers_are_not_charged(repo):
    repo.write({".env": "A=1\n", "shop/__pycache__/cart.pyc": "1"})
    since = watch(repo, fences=(".env",))
    repo.write({".gitignore": ""})
    assert certain(since()) == {".gitignore": "modified"}


def test_line_ending_conversion_does_not_make_the_owners_file_the_agents(repo):
    repo.git("config", "core.autocrlf", "true")
    (repo.root / PRICES).write_bytes(b"mine\r\n")
    since = watch(repo)
    repo.commit("Work", {CART: "agent\n"})
    assert certain(since()) == {CART: "modified"}


def test_reading_writes_nothing_to_the_repository_and_ignores_a_hooks_environment(repo, tmp_path, monkeypatch):
    def state():
        return {file: file.read_bytes() for file in (repo.root / ".git").rglob("*") if file.is_file()}

    other = Repository.create(tmp_path / "other", {"a.py": "1"})
    repo.git("update-index", "--split-index")
    os.utime(repo.root / PRICES, (1, 1))
    before = state()
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other.root / ".git/index"))
    since = watch(repo)
    repo.write({CART: "agent\n"})
    assert certain(since()) == {CART: "modified"}
    assert state() == before


def test_a_damaged_or_deleted_copy_of_the_index_is_made_anew(repo, tmp_path):
    since = watch(repo)
    repo.write({CART: "agent\n"})
    for copy in (tmp_path / "scratch/indexes").iterdir():
        copy.write_bytes(b"not an index, by any means, at all")
    assert certain(since()) == {CART: "modified"}
    shutil.rmtree(tmp_path / "scratch")
    assert certain(since()) == {CART: "modified"}
