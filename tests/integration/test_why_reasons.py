"""Behind a line stand its prompt, mission, grade, proof and stamp, on the command line and in the Hall."""

import json

import pytest

from tests.support.hall import Visitor
from tests.support.reports import later
from tests.support.repository import Repository
from tests.support.runners import FAULT, MEND, TILL, repo, runners, till, workers_inline
from tests.support.writers import Editor, blame

__all__ = ["repo", "runners", "till", "workers_inline"]

pytestmark = pytest.mark.usefixtures("till", "workers_inline")
TOTAL, RECEIPT = "lib/total.sh", "bin/receipt.sh"
COMMIT = "git -c user.name=T -c user.email=t@example.invalid"


def only(remit, place, *flags):
    [run] = remit("why", place, *flags)["lines"]
    return run


def asked(cwd, prompt, session="a"):
    (agent := Editor(cwd, session)).send("UserPromptSubmit", prompt=prompt)
    return agent


def spawned(remit):
    mission_id = remit("mission", "open", FAULT)["mission_id"]
    remit("mission", "spawn", mission_id, "--runner", "fixer", "--wait")
    return remit("mission", "show", mission_id)


def test_each_line_has_the_prompt_of_its_own_turn_and_a_sub_agents_has_its_task_and_grade(remit, repo):
    claude = asked(repo.root, "Thank the customer")
    claude.replace(RECEIPT, "receipt\n", "receipt\necho thank you\n")
    asked(repo.root, "Now say goodbye").replace(RECEIPT, "you\n", "you\necho goodbye\n")
    runs = remit("why", RECEIPT)["lines"]
    assert [(run["prompt"], run["model"], run["program"]) for run in runs] == [
        (None, None, None),
        ("Thank the customer", "opus", "claude"),
        ("Now say goodbye", "opus", "claude"),
    ]
    call, child = claude.spawn(FAULT), claude.child("kid")
    child.keep_meta(call)
    child.start()
    child.replace(TOTAL, "- $2", "+ $2")
    child.stop("OUTCOME: success")
    run = only(remit, TOTAL)
    assert (run["agent"], run["prompt"], run["grade"]["delegation_id"]) == (child.name, FAULT, call.delegation_id)


def test_a_landed_line_has_its_proof_and_stamp_and_the_past_has_neither(app, remit, repo):
    work = repo.worktree("fix")
    before = remit("log", "head")["position"]
    claude = asked(work.root, "Make total add")
    claude.replace(TOTAL, "- $2", "+ $2")
    written, commit = remit("log", "head")["position"], work.commit("Add")
    mission_id = only(remit.at(work), TOTAL)["mission"]["mission_id"]
    remit.at(work)("mission", "gate", mission_id)
    claude.replace(RECEIPT, "receipt", "unproven")
    work.commit("After the gate")
    late = only(remit.at(work), RECEIPT)
    assert (late["mission"]["mission_id"], late["proof"]) == (mission_id, None)
    work.git("reset", "--hard", commit)

    owner = Visitor(app)
    owner.add_passkey("Laptop")
    gate = remit("mission", "show", mission_id)["candidate"]["command"]
    remit("brain", "set", "--gate", "echo another")
    repo.commit("Meanwhile", {"other": ""})
    owner.press(f"/missions/{mission_id}", "Land")
    run = only(remit, TOTAL)
    assert (run["mission"]["phase"], run["proof"]["result"], run["proof"]["commit"]) == ("landed", "green", commit)
    assert run["proof"]["command"] == gate  # The other ran on the merge, and never on that commit.
    assert (run["stamp"]["by"], run["stamp"]["origin"]) == ("Laptop", "human-passkey")
    assert all(each in remit.text("why", TOTAL) for each in ("Make total add", mission_id, "was green", "by Laptop"))
    past = only(remit, TOTAL, "--at", written)
    assert (past["agent"], past["proof"], past["stamp"]) == (claude.name, None, None)
    assert only(remit, TOTAL, "--at", before)["agent"] is None


@pytest.mark.parametrize("ending", ["true", f"{COMMIT} commit -qam Mend"], ids=["left", "committed"])
def test_a_runners_lines_have_its_task_and_survive_a_squash(remit, runners, till, ending):
    remit("brain", "set", "--squash")
    runners.add("fixer", f"{MEND}; {ending}")
    mission = spawned(remit)
    landed = till.land(mission["mission_id"]).landed_commit
    run = only(remit, TOTAL)
    assert (run["agent"], run["prompt"], run["commit"], run["stamp"]["by"]) == ("fixer", FAULT, landed, "owner")
    assert (run["mission"]["mission_id"], run["grade"]["outcome"]) == (mission["mission_id"], "success")


@pytest.mark.parametrize("joining", ["merge -q --no-edit trunk", "rebase -q trunk", "cherry-pick trunk"])
def test_a_runner_wrote_neither_what_git_brought_nor_a_file_that_it_moved(remit, repo, runners, joining):
    persons = f"cd {repo.root} && echo echo by a person >> {RECEIPT} && {COMMIT} commit -qam Person"
    own = f"{MEND}; git mv README.md ABOUT.md; {COMMIT} commit -qam Mend"
    runners.add("fixer", f"{own}; ({persons}); {COMMIT} {joining}; echo echo by the runner >> {RECEIPT}")
    branch = spawned(remit)["branch"]
    assert [blame(remit, path, "--commit", branch) for path in (RECEIPT, TOTAL, "ABOUT.md")] == [
        ". . fixer",
        "fixer",
        ".",
    ]


def test_a_run_in_a_checkout_has_only_what_changed_while_it_ran(remit, repo, runners):
    repo.write({RECEIPT: "echo receipt\necho unsaved\n"})
    runners.add("fixer", f"echo echo by the runner >> {RECEIPT}")
    remit("run", "fixer", "Sign the receipt")
    assert (blame(remit, RECEIPT), only(remit, f"{RECEIPT}:3")["prompt"]) == (". . fixer", "Sign the receipt")
    assert (only(remit, f"{RECEIPT}:3")["presumed"], "an edit of yours" in remit.text("why", RECEIPT)) == (True, True)


def claude_call(name, **given):
    return {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": given}]}}


def codex_call(kind, **fields):
    return {"type": "item.completed", "item": {"type": kind, "status": "completed", **fields}}


@pytest.mark.parametrize(
    ("form", "call", "own"),
    [
        ("claude", claude_call("Edit", file_path=f"./{TOTAL}"), [TOTAL]),
        ("claude", claude_call("Read", file_path=RECEIPT), []),
        ("codex", codex_call("file_change", changes=[{"path": TOTAL}]), [TOTAL]),
        ("codex", codex_call("command_execution", command="ls"), []),
    ],
)
def test_in_a_shared_checkout_a_runner_has_only_the_files_that_its_calls_name(remit, runners, form, call, own):
    by_a_person = f"echo echo typed meanwhile >> {RECEIPT}"
    runners.add("fixer", f"{MEND}; {by_a_person}; echo '{json.dumps(call)}'", output=form)
    remit.run("run", "fixer", FAULT)
    assert [path for path in (TOTAL, RECEIPT) if "fixer" in blame(remit, path)] == own
    assert remit("activity")["work"][0]["files"] == own


def test_and_only_the_lines_that_its_calls_hold(remit, runners):
    call = claude_call("Edit", file_path=RECEIPT, new_string="receipt in full\necho thanks")
    written = "echo receipt in full\\necho thanks\\necho typed meanwhile\\n"
    runners.add("fixer", f"printf '{written}' > {RECEIPT}; printf %s '{json.dumps(call)}'", output="claude")
    remit.run("run", "fixer", FAULT)
    assert (blame(remit, RECEIPT), only(remit, f"{RECEIPT}:1")["presumed"]) == ("fixer fixer .", False)


def test_a_runner_has_the_model_that_its_program_reports(remit, runners):
    usage = {"small": {"inputTokens": 900, "outputTokens": 5}, "large": {"inputTokens": 100, "outputTokens": 80}}
    result = json.dumps({"type": "result", "result": "Done.", "total_cost_usd": 0.1, "modelUsage": usage})
    runners.add("fixer", f"{MEND}; echo '{result}'", output="claude")
    remit("run", "fixer", FAULT)
    assert (only(remit, TOTAL)["program"], only(remit, TOTAL)["model"]) == ("claude", "large")


def test_a_commit_on_the_target_brings_its_mission(remit, repo):
    claude = asked(repo.root, "Make total add")
    claude.replace(TOTAL, "- $2", "+ $2")
    claude.run(f"{COMMIT} commit -qam Add")
    claude.send("Stop")
    [mission] = remit("board")["missions"]
    assert only(remit, TOTAL)["mission"]["mission_id"] == mission["mission_id"]
    assert mission["state"] == "merged"
    assert "executing" not in remit.text("why", TOTAL)


def test_a_peers_lines_are_not_those_of_the_runner_that_adopts_them(remit, runners):
    runners.add("helper", f"echo echo by the peer >> {RECEIPT}")
    runners.add("fixer", f"{MEND}; remit peer ask helper Sign", delegation={"enabled": True, "when": ["model_choice"]})
    branch = spawned(remit)["branch"]
    assert [blame(remit, path, "--commit", branch) for path in (RECEIPT, TOTAL)] == [". helper", "fixer"]


def test_a_debrief_attributes_no_line(remit, repo):
    delegation_id = remit("delegate", FAULT)["delegation_id"]
    repo.write({TOTAL: TILL[TOTAL].replace("-", "+")})
    remit("debrief", delegation_id, "--outcome", "success")
    assert blame(remit, TOTAL) == "."


def test_another_brain_shows_nothing_of_the_same_lines_nor_shares_their_digests(remit, repo, tmp_path):
    other = Repository.create(tmp_path / "other", TILL | {"own": "another first commit"})
    asked(other.root, "A private prompt").replace(TOTAL, "- $2", "+ $2")
    remit.at(other)("brain", "isolate")
    repo.write({TOTAL: (other.root / TOTAL).read_text()})
    assert blame(remit, TOTAL) == "."
    assert "private" not in str(remit.refused("why", other.root / TOTAL))
    repo.write(TILL)
    asked(repo.root, "The same", "b").replace(TOTAL, "- $2", "+ $2")
    first, second = (each["payload"]["hunks"] for each in remit("log", "show", "--topic", "lines")["events"])
    assert first != second


def test_a_clone_that_leaves_its_brain_takes_its_lines_along(remit, repo, tmp_path):
    repo.git("remote", "add", "origin", "https://example.invalid/till.git")
    repo.git("clone", "-q", repo.root, tmp_path / "fork")
    (fork := Repository(tmp_path / "fork")).git("remote", "set-url", "origin", "https://example.invalid/till.git")
    remit("board")
    asked(fork.root, "A private prompt").replace(TOTAL, "- $2", "+ $2")
    repo.commit("The same by hand", {TOTAL: (fork.root / TOTAL).read_text()})
    fork.git("remote", "set-url", "origin", "https://example.invalid/client.git")
    remit.at(fork)("brain", "isolate")
    assert (only(remit.at(fork), TOTAL)["prompt"], only(remit, TOTAL)["agent"]) == ("A private prompt", None)


def test_the_hall_reaches_a_blame_from_a_missions_diff_and_from_a_typed_path(app, remit, repo):
    work, marked = repo.worktree("fix"), "<marquee>Sign\x1b it"
    asked(work.root, marked).put("bin/sign.sh", f"echo '{marked}'\n")
    mission_id, owner = only(remit.at(work), "bin/sign.sh")["mission"]["mission_id"], Visitor(app)
    for is_gated in (False, True):
        if is_gated:
            work.commit("Sign")
            remit.at(work)("mission", "gate", mission_id)
        [link] = (each for each in owner.open(f"/missions/{mission_id}").links if each.startswith("/why?"))
        page = owner.open(link)
        assert ("claude-a <marquee>Sign\\x1b it" in page.text, "green" in page.text) == (True, is_gated)
        assert "marquee" not in [tag for tag, _ in page.tags]
    [link] = (each for each in owner.open("/why").links if "sign.sh" in each)
    assert "claude-a 1 line" in owner.open(link).text
    assert "has no line 9" in owner.open(f"/why?file={TOTAL}:9").text
    for outside in ("../home/host", "/etc/hostname", ".git/config", "%00"):
        assert "Lines by agent" not in owner.open(f"/why?file={outside}").html
    with later(1):
        past = owner.open("/why?file=bin/sign.sh&at=1h")
    assert all("at=" in link for link in past.links if link.startswith("/missions"))
    assert "as it was last committed then" in past.text


def test_the_hall_finds_no_brain_to_have_a_file_outside_its_checkouts(app, remit, tmp_path):
    remit.at(Repository.create(tmp_path / "other", {"a.py": "A = 1\n"}).root)("board")
    (tmp_path / "beside.txt").write_text("one\n")
    for typed in (tmp_path / "beside.txt", "../beside.txt"):
        assert "No checkout on this host has that file" in Visitor(app).open(f"/why?file={typed}").text
