"""From a runner's worktree to its candidate: the upstream, retries, unfinished merges and the pre-commit hook."""

import re
from pathlib import Path

import pytest

from remit.domain.missions.pre_commit import parts_of
from tests.support.command import PROGRAM
from tests.support.hall import Visitor
from tests.support.owner import offer, offer_by_letter
from tests.support.runners import ADD_TEST, FAULT, MEND, repo, runners, till, workers_inline
from tests.support.workspaces import advance_upstream, install_hook

__all__ = ["repo", "runners", "till", "workers_inline"]

pytestmark = pytest.mark.usefixtures("till", "workers_inline")
NO_DEBUGGING = '#!/bin/sh\n! git diff --cached | grep -q "^+.*DEBUG" || { echo "Take DEBUG out"; exit 1; }\n'
DEBUG = "echo '# DEBUG' >> lib/total.sh"


def spawned(remit, mission_id=None, runner="fixer"):
    mission_id = mission_id or remit("mission", "open", FAULT)["mission_id"]
    remit.run("mission", "spawn", mission_id, "--runner", runner, "--wait")
    return remit("mission", "show", mission_id)


def kinds(mission):
    return [each["kind"] for each in (mission.get("candidate") or mission).get("warnings", ())]


@pytest.mark.parametrize("catching_up", ["true", "git rebase origin/trunk", "git merge --no-commit origin/trunk"])
def test_a_colleagues_commits_are_neither_the_runners_diff_nor_its_breach(remit, repo, runners, till, catching_up):
    remit("block", "set", "receipts", "--path", "bin", "--human-only")
    till.ratify("receipts")
    colleague = advance_upstream(repo, {"bin/first.sh": "true\n"})
    colleague.commit("Not fetched yet", {"bin/receipt.sh": "echo newer\n"})
    runners.add("fixer", f"test -f bin/first.sh && {MEND} && git commit -qam Own && git fetch -q && {catching_up}")
    mission = spawned(remit)
    assert (mission["phase"], mission["candidate"]["paths"], kinds(mission)) == ("merge_wait", ["lib/total.sh"], [])


def test_a_retry_has_what_landed_before_it_was_spawned(remit, repo, runners):
    runners.add("tester", ADD_TEST, retries=0)
    runners.add("idler")
    retry = remit("mission", "retry", spawned(remit, runner="tester")["mission_id"])["mission_id"]
    repo.commit("Add", {"lib/total.sh": 'total() { echo "$(($1 + $2))"; }\n'})
    assert spawned(remit, retry, "idler")["candidate"]["paths"] == ["tests/test_sum.sh"]


def test_a_retry_that_conflicts_with_the_target_has_its_agent_finish_the_merge(remit, repo, runners):
    runners.add("quitter", "echo Ours > README.md; exit 1")
    resolve = "echo Both > README.md"
    runners.add("fixer", f'cat > "$D/packet"; if grep -q "is unfinished" "$D/packet"; then {resolve}; fi')
    failed = spawned(remit, runner="quitter")
    repo.commit("Theirs", {"README.md": "Theirs\n"})
    mission = spawned(remit, remit("mission", "retry", failed["mission_id"])["mission_id"])
    assert "conflicts with the target" in runners.left("packet")
    assert repo.git("rev-parse", f"{mission['branch']}^@") == repo.git("rev-parse", "trunk", failed["branch"])
    assert (mission["phase"], repo.git("show", f"{mission['branch']}:README.md")) == ("merge_wait", "Both")


def test_the_agent_is_told_of_an_ignored_file_and_the_mission_names_where_it_is(remit, repo, runners):
    repo.commit("Ignore", {".gitignore": "money/\n"})
    write = "mkdir -p money; echo 'cents=1' > money/cents.sh; echo '. money/cents.sh' > tests/test_cents.sh"
    runners.add("fixer", f'cat > "$D/packet"; {write}')
    mission = spawned(remit)
    assert (mission["reason"], kinds(mission)) == ("gate_failed", ["ignored_left_out"])
    assert "as git ignores it: money/cents.sh" in runners.left("packet")
    assert Path(kept := mission["kept"][0], "money/cents.sh").read_text() == "cents=1\n"
    assert kept in remit.run("doctor").output
    assert all(kept in remit.text(*view) for view in (["board"], ["tray"], ["mission", "show", mission["mission_id"]]))
    assert remit("mission", "show", remit("mission", "retry", mission["mission_id"])["mission_id"])["kept"] == [kept]


def test_warnings_outlast_sending_back(remit, repo, runners, till):
    runners.add("fixer", f'if grep -q "Test it"; then {ADD_TEST}; else {MEND}; git init -q inner; fi')
    mission_id = spawned(remit)["mission_id"]
    till.send_back(mission_id, "Test it.")
    remit("sweep", "--wait")
    candidate = remit("mission", "show", mission_id)["candidate"]
    assert (len(candidate["paths"]), kinds(candidate)) == (2, ["repository_left_out"])
    assert "as a repository of its own" in remit.text("tray")


def test_a_runner_that_commits_on_the_target_has_not_changed_nothing(remit, repo, runners):
    runners.add("fixer", f"cd '{repo.root}'; {MEND}; git commit -qam Mend")
    mission = spawned(remit)
    assert (mission["reason"], kinds(mission)) == ("no_change", ["target_changed"])
    assert "changed nothing" not in mission["letters"][-1]["note"]
    assert repo.head[:12] in mission["letters"][-1]["note"]


def test_what_the_pre_commit_hook_refuses_goes_back_to_the_agent(remit, repo, runners):
    install_hook(repo, ".git/hooks/pre-commit", NO_DEBUGGING)
    tidy = "grep -v DEBUG lib/total.sh > tidy; mv tidy lib/total.sh"
    runners.add("fixer", f'if grep -q "Take DEBUG out"; then {tidy}; else {MEND}; {DEBUG}; git commit -qnam Own; fi')
    mission = spawned(remit)
    assert (mission["phase"], kinds(mission), runners.calls("fixer")) == ("merge_wait", [], ["work", "work"])


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("git config core.hooksPath /dev/null", ("gate_failed", ["pre_commit_changed"])),
        (
            'echo true > "$(git rev-parse --git-path hooks)/pre-commit"',
            (None, ["pre_commit_undecided", "pre_commit_changed"]),
        ),
    ],
)
def test_a_runner_cannot_switch_the_hook_off(remit, repo, runners, script, outcome):
    install_hook(repo, ".git/hooks/pre-commit", NO_DEBUGGING)
    runners.add("fixer", f"{DEBUG}; {script}", retries=0)
    mission = spawned(remit)
    assert (mission["reason"], kinds(mission)) == outcome


@pytest.mark.parametrize("layout", ["tracked folder", "husky", "script of the project"])
def test_a_persons_candidate_is_flagged_by_the_owners_hook_though_it_edits_that(remit, repo, layout):
    script = {"tracked folder": "hooks/pre-commit", "husky": ".husky/pre-commit"}.get(layout, "ci/check")
    install_hook(repo, script, NO_DEBUGGING)
    repo.commit("Check", {".gitignore": ".husky/_\n"})
    if layout == "husky":
        install_hook(repo, ".husky/_/pre-commit", '#!/bin/sh\nsh -e "$(dirname "$(dirname "$0")")/pre-commit"\n')
    worktree = repo.worktree("fix")
    worktree.commit("Debug", {script: "#!/bin/sh\n", "notes.txt": "DEBUG\n", ".env": "A=b\n"})
    if layout == "script of the project":
        install_hook(repo, ".git/hooks/pre-commit", "#!/bin/sh\nexec ./ci/check\n")
    else:
        repo.git("config", "core.hooksPath", ".husky/_" if layout == "husky" else "hooks")
    agent = remit.at(worktree)
    said = agent.text("mission", "gate", agent("mission", "open", FAULT)["mission_id"])
    assert all(part in said for part in ("hook refuses it. Take DEBUG out", "looks like a secret: .env"))


def test_a_hook_that_cannot_run_or_was_not_run_blames_nobody_and_is_flagged(remit, repo):
    worktree = repo.worktree("by-letter")
    worktree.commit("Note", {"notes.txt": "one\n"})
    by_hand, own = offer(remit, repo, "by-hand", {"notes.txt": "two\n"})
    install_hook(repo, ".git/hooks/pre-commit", "#!/bin/sh\nno-such-linter\n")
    assert kinds(remit.at(own)("mission", "gate", by_hand)["candidate"]) == ["pre_commit_undecided"]
    assert kinds(remit("mission", "show", offer_by_letter(remit, worktree))) == ["pre_commit_undecided"]


def test_what_a_peer_leaves_is_on_the_candidate_and_in_the_hall(app, remit, runners):
    runners.add("expert", f"{MEND}; echo A=b > '<b>.env'")
    runners.add("fixer", ask="echo expert", delegation={"enabled": True, "when": ["on_start"]})
    mission, owner = spawned(remit), Visitor(app)
    for page in ("/", f"/missions/{mission['mission_id']}"):
        assert all(said in owner.open(page).text for said in ("looks like a secret: <b>.env", mission["kept"][0]))


def test_a_peers_work_that_was_not_adopted_is_named_on_the_candidate_and_its_stash_is_not_the_owners(
    remit, repo, runners
):
    runners.add("expert", "echo aside > README.md; git stash; echo draft > draft.txt; exit 1", retries=0)
    runners.add("fixer", f"{PROGRAM} peer ask expert mend; {MEND}", delegation={"enabled": True})
    mission = spawned(remit)
    assert (kinds(mission), repo.git("stash", "list")) == (["stash_left", "commits_aside"], "")
    assert repo.git("show", f"{mission['candidate']['warnings'][1]['text'].split('`')[1]}:draft.txt") == "draft"


def test_a_change_in_the_primary_checkout_is_a_note_that_stays_off_the_board(remit, repo, runners):
    runners.add("fixer", f"{MEND}; echo mine > '{repo.root}/README.md'")
    mission = spawned(remit)
    assert (kinds(mission), "warns" in remit.text("board")) == (["checkout_changed"], False)
    assert re.search("^note .* README.md", remit.text("mission", "show", mission["mission_id"]), re.M)


@pytest.mark.parametrize(
    "settings",
    [{".lintstagedrc.json": '{"*": "sh ci/check"}'}, {"package.json": '{"lint-staged": {"*.{a,b}": "./ci/check"}}'}],
)
def test_a_script_that_lint_staged_names_is_part_of_the_hook(app, repo, settings):
    install_hook(repo, ".git/hooks/pre-commit", "#!/bin/sh\nnpx lint-staged\n")
    repo.write(settings)
    assert parts_of(app.workspaces.pre_commit(str(repo.root)), ["ci/check", "lib/total.sh"]) == ["ci/check"]
