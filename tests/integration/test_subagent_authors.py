"""A sub-agent is graded on all of its own work, however often it stops, and on nobody else's."""

import os

import pytest

from remit.adapters.hooks import drops
from remit.adapters.hooks.handling import handle
from remit.adapters.hooks.received import Received
from tests.support.claude import INVOICES, Claude

UPLOADER, INVOICE, PRICES = "shop/uploader.py", "billing/invoice.py", "shop/prices.py"


@pytest.fixture
def claude(repo):
    yield Claude(repo.root)
    assert drops.read() == []


def at_work(claude, name="a", *task):
    call, child = claude.spawn(*task), claude.child(name)
    child.keep_meta(call)
    child.start()
    return call, child


def row_of(remit, call):
    return next(row for row in remit("delegations")["delegations"] if row["delegation_id"] == call.delegation_id)


@pytest.mark.parametrize("between", [["start"], [], ["SessionEnd", "SessionStart", "start"]])
def test_the_last_stop_decides_and_there_is_one_outcome(claude, remit, between):
    call, child = at_work(claude)
    child.edit(UPLOADER)
    child.stop("Waiting for the tests.\nFINDINGS:\n- Uploads were never retried.")
    for event in between:
        child.start() if event == "start" else claude.send(event)
    child.edit(INVOICE)
    for _ in range(2):
        child.stop("Could not.\nOUTCOME: failure\nFINDINGS:\n- The ledger is wrong.")
    row = row_of(remit, call)
    assert (row["outcome"], row["touched"], remit("calibration")["rows"]) == ("failure", [INVOICE, UPLOADER], 1)
    assert len(remit("replay", call.delegation_id)["amendments"]) == 1
    assert all(said in remit.text("memory", "list") for said in ("never retried", "ledger is wrong"))
    assert claude.send("UserPromptSubmit").context.count("Its outcome is failure") == 1


def test_a_continued_sub_agent_is_charged_with_its_shell_and_not_with_what_changed_as_it_stood_still(claude, remit):
    call, child = at_work(claude)
    child.run(f"echo '# one' >> {UPLOADER}")
    child.stop("OUTCOME: failure")
    claude.edit(UPLOADER), claude.edit("README.md"), claude.write(PRICES)
    child.start()
    child.run(f"echo '# two' >> {INVOICE}")
    child.stop("OUTCOME: success")
    row = row_of(remit, call)
    assert (row["outcome"], row["touched"]) == ("success", [INVOICE, UPLOADER])
    assert f"none is charged: {PRICES}." in remit.text("replay", call.delegation_id, "--json")


def test_a_later_stop_leaves_the_owners_correction_and_a_return_only_repeats_a_stop(claude, remit):
    call, child = at_work(claude)
    child.stop("OUTCOME: success")
    claude.returned(call, child, "Other words.")
    assert row_of(remit, call)["outcome"] == "success"
    remit("debrief", call.delegation_id, "--amend", "--reason", "It did nothing.", "--outcome", "failure")
    child.start()
    child.stop("OUTCOME: partial")
    assert row_of(remit, call)["outcome"] == "failure"


@pytest.mark.parametrize(("listed", "flags"), [(True, {}), (True, {"shared": True}), (False, {})])
def test_siblings_that_edit_through_the_shell_are_never_charged_with_each_others_files(claude, remit, listed, flags):
    siblings = {UPLOADER: at_work(claude, "a"), INVOICE: at_work(claude, "b", INVOICES)}
    for path, (_, child) in siblings.items():
        child.run(f"file={path}; echo '# more' >> $file", listed and [path], **flags)
    is_known = listed and not flags
    for path, (call, child) in siblings.items():
        child.stop("OUTCOME: success")
        row = row_of(remit, call)
        assert (row["touched"], "attribution_uncertain" in row["caveats"]) == ([path] if is_known else [], not is_known)
    assert claude.send("UserPromptSubmit").context == ""


@pytest.mark.parametrize(
    ("command", "charged"),
    [
        (f"echo '# more' >> {UPLOADER}", [UPLOADER]),
        ("cd shop && sed -i '$a # more' uploader.py", [UPLOADER]),
        ("sed -i 's/def upload/def send/' */*.py", []),
    ],
)
def test_of_what_changed_as_two_commands_ran_each_is_charged_with_what_it_names(claude, remit, command, charged):
    (call, child), (others_call, other) = at_work(claude, "a"), at_work(claude, "b", INVOICES)
    other.run(f"echo '# more' >> {INVOICE}", [INVOICE, UPLOADER], shared=True)
    child.run(command, [INVOICE, UPLOADER], shared=True)
    child.stop(), other.stop()
    assert [row_of(remit, each)["touched"] for each in (call, others_call)] == [charged, [INVOICE]]


@pytest.mark.parametrize("other", ["parent", "sibling", "session's shell"])
def test_a_commands_diff_does_not_charge_it_with_what_another_edited_as_it_ran(claude, remit, other):
    call, child = at_work(claude)
    if other == "session's shell":
        Claude(claude.cwd, "two").run(f"echo '# more' >> {INVOICE}")
    else:
        (claude if other == "parent" else at_work(claude, "b", INVOICES)[1]).edit(INVOICE)
    child.run(f"echo '# more' >> {UPLOADER}; true", [INVOICE, UPLOADER])
    child.stop()
    assert row_of(remit, call)["touched"] == [UPLOADER]


@pytest.mark.parametrize("step", ["git switch -q theirs", "git -C . merge -q theirs", "git reset --hard theirs"])
def test_the_files_that_git_brings_are_nobodys_edits(repo, claude, remit, step):
    repo.git("switch", "-qc", "theirs")
    claude.write(INVOICE)
    repo.git("commit", "-qam", "Theirs")
    repo.git("switch", "-q", "-")
    claude.run(f"{step} && echo '# more' >> {PRICES}", [INVOICE, PRICES])
    assert remit("presence", "list")["presences"][0]["working_set"] == [PRICES]


@pytest.mark.parametrize("act", [Claude.write, lambda claude, path: (claude.cwd / path).unlink()])
def test_what_changes_after_a_stop_and_before_its_grade_is_not_charged(claude, remit, act):
    call, child = at_work(claude)
    child.run(f"echo '# more' >> {UPLOADER}")
    stop = Received("claude", child.event("SubagentStop", last_assistant_message="Done.").encode(), claude.pid)
    while os.stat(claude.cwd / "billing").st_ctime <= stop.arrived:  # The file system's clock moves in ticks.
        os.utime(claude.cwd / "billing")
    act(claude, INVOICE)
    handle(stop, len, lambda: True)
    row = row_of(remit, call)
    assert (row["touched"], "attribution_uncertain" in row["caveats"]) == ([UPLOADER], True)


def test_work_that_may_precede_a_late_packets_baseline_puts_the_grade_in_doubt(claude, remit):
    child = claude.child("a")
    child.write(UPLOADER)  # The hooks wait for the store's lock, and the agents do not.
    claude.spawn(in_time=lambda: False)
    child.send("SubagentStart", in_time=lambda: False)
    child.send("PostToolUse", **child.editing(UPLOADER))
    child.stop("OUTCOME: success")
    assert "attribution_uncertain" in remit("delegations")["delegations"][0]["caveats"]
    assert "claims success" not in claude.send("Stop").context


def test_a_handback_that_returns_after_its_stop_does_not_revive_a_sub_agent(claude, remit):
    _, child = at_work(claude)
    child.stop()
    child.send("PostToolUse", tool_name="SubagentHandback", tool_input={"message": "Done."})
    assert [each["parent"] for each in remit("presence", "list")["presences"]] == [None]


@pytest.mark.parametrize(("command", "charged"), [("git status", [UPLOADER]), ("touch notes.txt", [])])
@pytest.mark.parametrize("other", ["parent", "sibling", "session"])
def test_an_unseen_change_is_charged_only_if_no_other_shell_can_have_made_it(claude, remit, other, command, charged):
    rival = {"parent": claude, "session": Claude(claude.cwd, "two")}.get(other) or at_work(claude, "b", INVOICES)[1]
    call, child = at_work(claude)
    rival.run(command)
    child.run(f"echo '# more' >> {UPLOADER}")
    child.stop()
    assert row_of(remit, call)["touched"] == charged
