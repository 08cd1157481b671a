"""`remit tidy`, and the Hall's page for it."""

import subprocess

import pytest
from freezegun import freeze_time

from remit.adapters.git.merged_commits import TargetHistory
from remit.adapters.git.worktree_contents import would_be_missed
from remit.domain.instants import DAY, plus
from tests.support.candidates import waiting, waiting_in_worktree
from tests.support.hall import Visitor
from tests.support.owner import Owner, offer
from tests.support.repository import Repository


@pytest.fixture
def landed(app, remit, repo):
    remit("brain", "set", "--gate", "true", "--squash")

    def landed(branch):
        mission, worktree = waiting_in_worktree(app, repo, branch, {f"{branch}.py": branch})
        Owner(app).land(mission)
        return worktree

    return landed


def names(items):
    return [(each["kind"], each["branch"] or each["name"]) for each in items]


def reasons(answer):
    return {each["branch"] or each["name"]: each["reason"] for each in answer["left"]}


def test_only_the_owners_yes_removes_a_squashed_branch_and_its_worktree(remit, repo, landed):
    worktree = landed("done")
    worktree.write({"shop/__pycache__/cart.pyc": "compiled"})
    last, both = worktree.head, [("worktree", "done"), ("branch", "done")]
    assert names(remit.as_agent("coder")("tidy")["finished"]) == both
    assert remit.as_agent("coder").refused("tidy", "--yes")["refused"] == "owner_only"
    assert worktree.root.exists()
    assert last in remit.text("tidy", "--yes")
    assert (worktree.root.exists(), repo.git("branch", "--list", "done")) == (False, "")
    assert last in remit.text("log", "export").splitlines()[-1]
    assert remit.text("tidy") == "Nothing to tidy.\n"


def test_what_is_in_use_or_not_merged_is_left_with_its_reason(remit, repo, landed):
    worktree = landed("done")

    def why(command=remit):
        answer = command("tidy", "--yes")
        assert answer["removed"] == []
        return reasons(answer)["done"]

    assert why(remit.at(worktree)) == "current_directory"
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=worktree.root / "shop"):
        assert why() == "at_work"
    remit.at(worktree).as_agent("coder")("presence", "beat")
    assert why() == "at_work"
    remit.at(worktree).as_agent("coder")("presence", "leave")
    repo.git("worktree", "lock", worktree.root)
    assert why() == "locked"
    repo.git("worktree", "unlock", worktree.root)
    worktree.write({"done.py": "edited"})
    assert why() == "dirty"
    worktree.git("stash")
    assert why() == "stash"
    worktree.git("stash", "drop")
    worktree.commit("One more", {"more.py": ""})
    assert why() == "unmerged"
    worktree.git("reset", "--hard", "HEAD^")
    above = worktree.worktree("above")
    above.commit("On top", {"above.py": ""})
    remit.at(above)("mission", "open", "Go on")
    repo.git("branch", "mine")
    repo.git("worktree", "add", "--detach", loose := repo.root.with_name("loose"))
    left = {"done": "built_on", "above": "open_mission", "mine": "no_mission", str(loose): "detached"}
    assert reasons(remit("tidy", "--yes")) == left


def test_the_hall_removes_only_what_it_showed_and_is_still_finished(app, remit, repo, landed):
    owner, (_, touched) = Visitor(app), (landed("shown"), landed("touched"))
    owner.add_passkey()
    assert "/tidy" in owner.open("/").links
    form = owner.open("/tidy").form("Tidy up")
    touched.write({"notes.txt": "mine"})
    waiting(app, repo, "true", later={"later.py": ""})
    repo.git("merge", "later")
    assert "Removed 2 items. 2 had changed" in owner.submit(form).text
    assert repo.git("branch", "--format=%(refname:short)").split() == ["later", "touched", "trunk"]
    assert remit("log", "verify")["stamps"]["signed"] >= 2


def test_a_branch_that_was_merged_by_hand_goes_and_its_mission_can_still_be_stamped(app, remit, repo):
    work = repo.worktree("work")
    work.commit("One", {"one.py": "1"})
    mission = remit.at(work)("mission", "open", "Add one")["mission_id"]
    repo.git("merge", "--squash", "work")
    repo.commit("Squashed")
    assert names(remit("tidy", "--yes")["removed"]) == [("worktree", "work"), ("branch", "work")]
    assert remit("mission", "show", mission)["state"] == "merged"
    Visitor(app).press("/", "Stamp all")
    assert remit("mission", "show", mission)["state"] == "landed"


def test_a_failure_is_archived_and_its_log_deleted_once_they_are_old(app, remit):
    mission = remit("mission", "open", "Try it")["mission_id"]
    remit("mission", "post", mission, "--phase", "failed")
    app.programs.note(mission, "It failed.")
    assert remit("tidy")["finished"] == []
    with freeze_time(plus(remit("board")["now"], 7 * DAY)):
        assert names(remit("tidy", "--yes")["removed"]) == [("failure", mission), ("log", mission)]
    assert (remit("mission", "show", mission)["archived"], app.tidier.logs()) == (True, [])


@pytest.mark.parametrize("way", ["merge --squash work", "cherry-pick trunk..work"])
def test_a_branch_is_merged_only_while_each_of_its_commits_is(repo, way):
    def has_all():
        return TargetHistory(str(repo.root), {}, [repo.head], None).has_all_of(work.head)

    work = repo.worktree("work")
    work.commit("One", {"one.py": "1"})
    last = work.commit("Two", {"two.py": "2"})
    repo.commit("Meanwhile", {"other.py": ""})
    assert not has_all()
    repo.git(*way.split())
    repo.commit("Take it")
    repo.commit("Edit it further", {"one.py": "one"})
    assert has_all()
    for later in ([{"two.py": None}], [{}], [{"three.py": "3"}, {"three.py": None}]):
        work.git("reset", "--hard", last)
        for files in later:
            work.commit("Later", files)
        assert not has_all(), later


def test_nothing_that_git_status_hides_is_lost_with_a_worktree(app, repo, tmp_path):
    library = Repository.create(tmp_path / "library", {"lib.py": ""})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    repo.commit("Add the library", {".gitignore": ".env\ndist/\nnode_modules/\n*.db\n", "package.json": "{}"})
    repo.git("config", "status.showUntrackedFiles", "no")
    work = repo.worktree("work")
    work.git("-c", "protocol.file.allow=always", "submodule", "update", "--init")
    inner = Repository(work.root / "lib")

    def why():
        return (found := would_be_missed(str(work.root))) and found.reason

    work.write({"dist/app.js": "", "node_modules/left/index.js": ""})
    assert why() is None
    ignored = dict.fromkeys((".env", "dist/.env", "dist/results.csv", "my.db"), "ignored_files")
    for path, reason in {"new.py": "dirty", "lib/new.py": "submodule_work", **ignored}.items():
        work.write({path: "A=1"})
        assert why() == reason, path
        work.write({path: None})
    for flag in ("assume-unchanged", "skip-worktree"):
        work.git("update-index", f"--{flag}", "package.json")
        assert why() is None
        work.write({"package.json": "{ }"})
        assert why() == "dirty"
        work.write({"package.json": "{}"})
    work.git("switch", "--detach")
    loose = work.commit("An experiment")
    work.git("switch", "work")
    assert why() == "unmerged"
    work.git("tag", "experiment", loose)
    inner.git("switch", "-c", "fix")
    inner.commit("Mend the library", {"lib.py": "mended"})
    inner.git("switch", "--detach", "HEAD^")
    assert why() == "submodule_work"
    inner.git("branch", "-D", "fix")
    assert why() is None
    Repository.create(work.root / "node_modules/mine", {"index.js": ""})
    assert why() == "submodule_work"
    work.git("clean", "-ffdx")
    app.tidier.remove_worktree(str(repo.root), str(work.root))
    assert (work.root.exists(), (repo.root / "lib/lib.py").exists()) == (False, True)


def test_a_tasks_replaced_commits_go_only_once_it_has_landed(app, remit, repo):
    remit("brain", "set", "--gate", "true")
    refs = {}
    for name in ("open", "rejected", "landed"):
        mission, worktree = offer(remit, repo, name, {f"{name}.py": name})
        refs[name] = f"refs/remit/replaced/{name}/{worktree.head[:12]}"
        repo.git("update-ref", refs[name], worktree.head)
        if name != "open":
            (Owner(app).land if name == "landed" else Owner(app).reject)(mission)
    left = reasons(remit("tidy", "--yes"))
    assert (left[refs["open"]], left[refs["rejected"]]) == ("open_mission", "unmerged")
    assert repo.git("for-each-ref", "--format=%(refname)", "refs/remit").split() == [refs["open"], refs["rejected"]]
