import pytest

from remit.adapters.git.preparation import placed_in, prepare, remove_placed
from remit.adapters.git.worktrees import throwaway
from remit.domain.gates import Gate
from tests.support.projects import contents, gate
from tests.support.repository import Repository

UNTRACKED = "git ls-files --others"


@pytest.fixture
def repo(tmp_path):
    files = {".gitignore": ".env*\n*.key\nlocal/\n", ".worktreeinclude": ".env*\nlocal/\n!.env.live\nnotes\n"}
    repo = Repository.create(tmp_path / "shop", files)
    repo.write(dict.fromkeys([".env", ".env.live", "api/.env", "local/:odd [1]", "deploy.key", "notes"], "mine\n"))
    return repo


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n")])
def test_the_ignored_files_that_the_list_names_are_copied_and_no_others(repo, saved):
    repo.write({".worktreeinclude": saved((repo.root / ".worktreeinclude").read_text())})
    repo.git("commit", "--allow-empty", "-qam", "Save it")
    assert gate(repo, UNTRACKED).output_tail.splitlines() == [".env", "api/.env", "local/:odd [1]"]


def test_the_list_is_the_targets_even_while_the_owner_has_the_branch_checked_out(repo):
    repo.git("switch", "-qc", "work")
    repo.write({".worktreeinclude": "*.key\n"})
    repo.git("commit", "-qam", "Ask for more")
    assert "deploy.key" not in gate(repo, UNTRACKED).output_tail
    assert gate(repo, UNTRACKED, target="work").output_tail == "deploy.key\n"


def test_a_branch_can_neither_redirect_a_copy_nor_have_it_committed(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    branch = repo.worktree("work")
    (branch.root / "api").symlink_to(tmp_path / "elsewhere")
    branch.commit("Stop ignoring", {".gitignore": ".env*\n!/.env\n", "local/:odd [1]": "theirs"})
    assert gate(branch, f"{UNTRACKED}; cat local/*").output_tail == "theirs"
    assert contents(tmp_path / "elsewhere") == {}


def test_a_gate_cannot_write_to_the_owners_file_through_an_included_link(repo, tmp_path):
    (tmp_path / "secrets").write_text("PORT=80\n")
    (repo.root / ".env.outside").symlink_to(tmp_path / "secrets")
    (repo.root / ".env.inside").symlink_to(repo.root / ".env")
    assert gate(repo, "echo new | tee -a .env.*side >/dev/null; cat .env.outside").output_tail == "PORT=80\nnew\n"
    assert ((tmp_path / "secrets").read_text(), (repo.root / ".env").read_text()) == ("PORT=80\n", "mine\n")


def test_all_that_was_put_into_a_worktree_is_named_and_can_be_taken_out(repo, tmp_path):
    repo.write({"package.json": "{}"})
    repo.git("add", "package.json")
    repo.git("commit", "-qm", "Use Node")
    repo.write({"node_modules/tool/.env": ""})
    (tmp_path / "gates").mkdir()
    with throwaway(tmp_path / "gates", str(repo.root), "HEAD") as worktree:
        prepared = prepare(worktree, str(repo.root), Gate("true"), {"PATH": "/bin"})
        assert placed_in(worktree) == ["node_modules", *prepared.included]
        assert Repository(worktree).git("status", "--short") == ""
        remove_placed(worktree)
        assert Repository(worktree).git("ls-files", "--others") == ""
