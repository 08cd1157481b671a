import shutil

import pytest

from remit.domain.callers import AGENT_MARKERS
from remit.service.brains.binding import bind
from remit.service.brains.proof import target_of
from tests.support.repository import SHOP, Repository


def brain_at(remit, place):
    return remit.at(place)("north")["binding"]["brain"]


def test_the_first_use_registers_a_brain_and_writes_nothing_into_it(remit, repo, home):
    assert brain_at(remit, repo.root / "billing") == "shop"
    assert [(brain["name"], brain["root"]) for brain in remit("brain", "list")["brains"]] == [("shop", str(repo.root))]
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert home.stat().st_mode & 0o777 == 0o700


def test_a_linked_worktree_used_first_still_makes_the_main_one_primary(remit, repo):
    assert brain_at(remit, repo.worktree("fix")) == "shop"
    assert remit("brain", "list")["brains"][0]["root"] == str(repo.root)


def test_the_worktrees_of_a_bare_repository_share_a_brain(remit, repo, tmp_path):
    repo.git("clone", "-q", "--bare", repo.root, tmp_path / "store.git")
    bare = Repository(tmp_path / "store.git")
    assert {brain_at(remit, bare.worktree(name)) for name in ("one", "two")} == {"store"}


def test_clones_with_one_origin_share_a_brain_and_keep_no_credential(remit, repo, tmp_path):
    other = Repository.create(tmp_path / "elsewhere" / "copy", SHOP)
    repo.git("remote", "add", "origin", "https://me:hunter2@example.org/acme/shop")
    other.git("remote", "add", "origin", "git@example.org:acme/shop.git")
    assert [brain_at(remit, repo), brain_at(remit, other)] == ["shop", "shop"]
    assert "hunter2" not in remit.text("log", "export")


def test_a_clone_of_a_checkout_shares_its_brain(remit, repo, tmp_path):
    repo.git("clone", "-q", repo.root, tmp_path / "copy")
    assert [brain_at(remit, repo), brain_at(remit, tmp_path / "copy")] == ["shop", "shop"]


def test_a_clone_shares_the_brain_of_a_repository_that_got_its_origin_after_its_first_use(remit, repo, tmp_path):
    brain_at(remit, repo)
    other = Repository.create(tmp_path / "elsewhere" / "copy", SHOP)
    for each in (repo, other):
        each.git("remote", "add", "origin", "https://example.org/acme/shop")
    assert brain_at(remit, other) == "shop"


def test_a_clone_of_a_linked_worktree_shares_its_brain(remit, repo, tmp_path):
    repo.git("clone", "-q", repo.worktree("fix").root, tmp_path / "copy")
    assert [brain_at(remit, repo), brain_at(remit, tmp_path / "copy")] == ["shop", "shop"]


def test_a_new_clone_sees_its_brains_record_before_it_is_registered(remit, repo, tmp_path):
    name = remit("delegate", "Round the discount")["delegation_id"]
    remit("brain", "isolate")
    repo.git("clone", "-q", repo.root, tmp_path / "copy")
    copy, head = remit.at(tmp_path / "copy"), remit("log", "head")
    assert [row["delegation_id"] for row in copy("delegations")["delegations"]] == [name]
    assert copy("replay", name)["delegation_id"] == name
    assert remit("log", "head") == head


def test_a_new_repository_in_an_isolated_brains_folder_sees_nothing_of_it(remit, repo):
    remit("delegate", "Round the discount")
    remit("brain", "isolate")
    shutil.rmtree(repo.root)
    Repository.create(repo.root, {"a.py": ""})
    assert remit("delegations")["delegations"] == []


def test_unrelated_repositories_with_one_folder_name_stay_apart(remit, repo, tmp_path):
    other = Repository.create(tmp_path / "elsewhere" / "shop", {"a.py": ""})
    assert [brain_at(remit, repo), brain_at(remit, other)] == ["shop", "shop-2"]


def test_a_new_repository_in_an_old_folder_is_a_new_brain(remit, repo):
    brain_at(remit, repo)
    shutil.rmtree(repo.root)
    assert brain_at(remit, Repository.create(repo.root, {"a.py": ""})) == "shop-2"


def test_a_repository_restored_in_its_folder_is_the_same_brain(remit, repo):
    brain_at(remit, repo)
    (repo.root / ".git/description").touch()
    assert brain_at(remit, repo) == "shop"


@pytest.mark.parametrize("used_first", [False, True])
def test_a_moved_repository_is_linked_to_its_brain(remit, repo, tmp_path, used_first):
    mission = remit("mission", "open", "Keep this")["mission_id"]
    moved = remit.at(repo.root.rename(tmp_path / "moved"))
    if used_first:
        moved("north")
    assert moved("brain", "link", "Shop")["root"] == str(tmp_path / "moved")
    assert [each["mission_id"] for each in moved("board")["missions"]] == [mission]
    assert [brain["name"] for brain in moved("brain", "list")["brains"] if brain["root"]] == ["shop"]


def test_linking_to_an_unknown_brain_is_refused(remit):
    assert remit.refused("brain", "link", "nowhere")["refused"] == "unknown_brain"


def test_outside_a_repository_there_is_no_brain(remit, tmp_path):
    assert remit.at(tmp_path).refused("board")["refused"] == "needs_ingest"


@pytest.mark.parametrize("marker", AGENT_MARKERS)
def test_an_agent_cannot_change_what_counts_as_proof(remit, marker):
    assert remit.with_env(**{marker: "1"}).refused("brain", "set", "--gate", "true")["refused"] == "owner_only"


def test_a_person_in_an_ide_terminal_sets_and_clears_a_setting(remit):
    person = remit.with_env(CLAUDECODE="1", AGENT="curl/8")
    person("brain", "set", "--gate", "make check", "--setup", "make")
    settings = person("brain", "set", "--setup", "")["settings"]
    assert (settings["gate"], settings["setup"]) == ("make check", None)


def test_a_holdout_must_be_a_share(remit):
    assert remit.refused("brain", "set", "--process-holdout", "nan")["refused"] == "invalid_input"


def test_a_target_must_be_a_branch(remit):
    assert remit.refused("brain", "set", "--target", "main")["refused"] == "unknown_target"


def test_the_target_is_the_branch_that_the_repository_began_on(app, caller, repo):
    repo.git("branch", "main")
    repo.git("switch", "-qc", "feature")
    assert target_of(app, bind(app, caller).brain, str(repo.root)) == "trunk"


def test_the_target_of_a_clone_is_its_remotes_default(app, caller, repo):
    repo.git("update-ref", "refs/remotes/origin/develop", "HEAD")
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    assert target_of(app, bind(app, caller).brain, str(repo.root)) == "develop"
