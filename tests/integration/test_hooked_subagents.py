"""A sub-agent gets its packet and its grade through hooks alone."""

import os
import time

import pytest

from remit.adapters.git.places import GitPlaces
from remit.adapters.home import home_path
from remit.adapters.hooks import drops
from remit.adapters.store import lock
from tests.support.claude import INVOICES, RETRIES, Claude

UPLOADER, INVOICE = "shop/uploader.py", "billing/invoice.py"


@pytest.fixture
def claude(repo):
    return Claude(repo.root)


@pytest.fixture
def graded(remit):
    """The touched paths of each delegation, or else its status."""

    def by_id():
        rows = remit("delegations")["delegations"]
        return {row["delegation_id"]: row["touched"] if row["status"] == "graded" else row["status"] for row in rows}

    return by_id


def own_worktree(repo, name, start="HEAD"):
    root = repo.root / ".claude/worktrees" / name
    repo.git("worktree", "add", "-q", "-b", f"worktree-{name}", root, start)
    return root


def test_the_packet_follows_the_prompt_and_does_not_repeat_the_task(claude):
    call = claude.spawn()
    assert call.prompt.startswith(f"{RETRIES}\n\n# Remit packet dlg_")
    assert call.prompt.count(RETRIES) == 1
    assert UPLOADER in call.prompt
    assert call.heard.output["updatedInput"] == call.fields["tool_input"] | {"prompt": call.prompt}


def test_a_hook_that_is_installed_twice_makes_one_delegation(claude, graded):
    call = claude.spawn()
    assert claude.send("PreToolUse", **call.fields).prompt == call.prompt
    assert len(graded()) == 1


def test_a_sub_agent_in_the_background_is_graded_once_with_an_unstated_outcome(claude, remit):
    call, child = claude.spawn(), claude.child("a")
    claude.launched(call, child)
    child.start()
    claude.send("Stop")
    child.edit(UPLOADER)
    child.stop("Added retries.\n\nFINDINGS:\n- Uploads were never retried.")
    [row] = remit("delegations")["delegations"]
    assert (row["verdict"], row["outcome"], row["touched"]) == ("stayed", "partial", [UPLOADER])
    assert "outcome_unstated" in row["caveats"]
    assert claude.send("UserPromptSubmit").context == ""
    assert [presence["agent_id"] for presence in remit("presence", "list")["presences"]] == ["claude-one"]
    assert drops.read() == []


def test_a_sub_agent_is_measured_from_its_own_worktree_as_it_starts(repo, claude, remit):
    repo.commit("Ahead of the remote", {"shop/prices.py": "# newer\n"})
    call = claude.spawn()
    child = claude.child("a", own_worktree(repo, "a", "HEAD~"))
    child.write("README.md")
    child.start()
    child.edit(UPLOADER)
    child.stop("OUTCOME: success")
    claude.returned(call, child)
    [row] = remit("delegations")["delegations"]
    assert (row["worktree"], row["touched"], row["outcome"]) == (str(child.cwd), [UPLOADER], "success")
    assert [mission["title"] for mission in remit("board")["missions"]] == [RETRIES[:20].strip()]


@pytest.mark.parametrize("clue", ["launch", "meta", "return"])
def test_sub_agents_at_once_are_each_graded_against_their_own_packet(repo, claude, graded, clue):
    calls = [claude.spawn(RETRIES), claude.spawn(INVOICES)]
    children = [claude.child(name, own_worktree(repo, name)) for name in "ab"]
    backwards = list(zip(calls, children, (UPLOADER, INVOICE), strict=True))[::-1]
    for call, child, _ in backwards:
        child.write("README.md")
        child.start()
        if clue == "launch":
            claude.launched(call, child)
        if clue == "meta":
            child.keep_meta(call)
    for _, child, path in backwards:
        child.write(path)
        child.stop()
    if clue == "return":
        assert set(graded().values()) == {"live"}
        claude.returned(calls[0], children[0])
    assert graded() == {calls[0].delegation_id: [UPLOADER], calls[1].delegation_id: [INVOICE]}


def test_a_sub_agent_that_quotes_its_siblings_id_is_still_graded_against_its_own(claude, graded):
    own, other, child = claude.spawn(RETRIES), claude.spawn(INVOICES), claude.child("a")
    child.keep_meta(own)
    child.start()
    child.edit(UPLOADER)
    child.stop(f"[remit {other.delegation_id}]\nOUTCOME: success")
    assert graded() == {own.delegation_id: [UPLOADER], other.delegation_id: "live"}


def test_a_sub_agent_that_nothing_ties_to_a_packet_is_not_guessed_at(claude, graded):
    claude.spawn(RETRIES), claude.spawn(INVOICES)
    child = claude.child("a")
    child.start()
    child.stop()
    claude.send("SessionEnd")
    assert set(graded().values()) == {"live"}
    assert [drop.code for drop in drops.read()] == ["ambiguous_id"]


def test_a_return_with_no_stop_before_it_is_graded(claude, graded):
    call, child = claude.spawn(), claude.child("a")
    child.edit(UPLOADER)
    claude.returned(call, child)
    child.stop()
    assert graded() == {call.delegation_id: [UPLOADER]}


def test_a_file_that_only_another_agent_edited_meanwhile_is_not_charged(repo, claude, graded):
    claude.edit("shop/prices.py")
    call, child = claude.spawn(), claude.child("a")
    child.start()
    claude.edit("README.md")
    Claude(repo.root, "two").edit(INVOICE)
    claude.edit(UPLOADER)
    child.edit(UPLOADER)
    child.write("shop/prices.py")
    child.stop()
    assert graded() == {call.delegation_id: ["shop/prices.py", UPLOADER]}


def test_a_start_that_was_measured_too_late_neither_hides_its_work_nor_charges_it_with_the_parents(claude, graded):
    call, child = claude.spawn(), claude.child("a")
    child.write(UPLOADER)
    claude.edit("README.md")
    child.send("SubagentStart", in_time=lambda: False)
    child.stop()
    assert graded() == {call.delegation_id: [UPLOADER]}


def test_a_worktree_that_is_gone_is_graded_on_the_edits_that_were_seen(repo, claude, graded):
    call, child = claude.spawn(), claude.child("a", own_worktree(repo, "a"))
    child.start()
    child.edit(UPLOADER)
    claude.edit("README.md")
    repo.git("worktree", "remove", "--force", child.cwd)
    child.stop()
    assert graded() == {call.delegation_id: [UPLOADER]}


def test_the_parent_hears_of_a_bad_grade_once_at_its_next_event(claude):
    call, child = claude.spawn(), claude.child("a")
    child.start()
    child.edit(INVOICE)
    assert child.stop().output == {}
    told = claude.returned(call, child).context
    assert all(word in told for word in (call.delegation_id, "unpredicted", INVOICE))
    assert claude.send("UserPromptSubmit").context == ""


def test_a_parent_does_not_end_its_turn_before_it_has_heard_of_a_bad_grade(claude):
    call, child = claude.spawn(), claude.child("a")
    claude.launched(call, child)
    child.start()
    child.edit(INVOICE)
    child.stop()
    assert claude.send("StopFailure").output == {}
    assert call.delegation_id in claude.send("Stop").context
    assert claude.send("Stop").output == {}


@pytest.mark.parametrize(
    "tools", ["tools: Read, Grep", "tools:\r\n  - Read\r\n  - Bash", "disallowedTools: [Edit, Write]"]
)
def test_a_kind_of_agent_that_only_reads_gets_the_anchors_and_no_grade(repo, claude, graded, tools):
    repo.write({".claude/agents/critic.md": f"\ufeff---\r\nname: reviewer\r\n{tools}\r\n---\r\nNever Edit.\r\n"})
    for kind in ("Explore", "reviewer"):
        call, child = claude.spawn(kind=kind), claude.child(kind, kind=kind)
        assert "# Remit anchors" in call.prompt
        assert UPLOADER in call.prompt
        child.start()
        child.stop()
    assert graded() == {}


def test_a_reader_beside_a_writer_never_takes_its_packet(claude, graded):
    writer = claude.spawn()
    claude.spawn(kind="Explore")
    reader = claude.child("reader", kind="Explore")
    reader.start()
    reader.stop()
    assert graded() == {writer.delegation_id: "live"}


def test_a_task_that_cannot_be_scoped_passes_unchanged(claude, graded):
    assert claude.spawn("Qzxv wvkj").heard.output == {}
    assert (graded(), drops.read()) == ({}, [])


def test_a_prompt_that_has_a_packet_passes_unchanged_and_is_graded_against_it(claude, remit, graded):
    packet, child = remit("delegate", RETRIES), claude.child("a")
    assert claude.spawn(packet["prompt_markdown"]).heard.output == {}
    child.start()
    child.edit(UPLOADER)
    child.stop()
    assert graded() == {packet["delegation_id"]: [UPLOADER]}


def test_a_packet_that_was_too_late_for_the_prompt_reaches_the_sub_agent_at_its_next_step(claude, graded):
    assert claude.spawn(in_time=lambda: False).heard.output == {}
    [delegation_id], child = graded(), claude.child("a")
    assert f"# Remit packet {delegation_id}" in child.start().context
    assert child.edit(UPLOADER).context == ""
    child.stop()
    assert graded() == {delegation_id: [UPLOADER]}


def test_a_packet_that_is_on_the_record_gets_its_code_while_others_may_write(claude, monkeypatch):
    read, lock_was_free = GitPlaces.source, []

    def watched(places, root, path):
        turn = lock.acquire(f"{home_path()}/log.lock", 0)
        lock_was_free.append(turn is not None and not os.close(turn))
        return read(places, root, path)

    call = claude.spawn(in_time=lambda: False)
    monkeypatch.setattr(GitPlaces, "source", watched)
    assert "def " in claude.send("PreToolUse", **call.fields).prompt  # A hook that is installed twice.
    assert "def " in claude.child("a").start().context
    assert set(lock_was_free) == {True}


def test_at_the_end_of_a_session_work_that_was_cut_off_is_graded_and_a_refused_spawn_expires(claude, graded):
    cut, child = claude.spawn(RETRIES), claude.child("a")
    child.start()
    child.edit(UPLOADER)
    refused = claude.spawn(INVOICES)
    claude.send("SessionEnd")
    assert graded() == {cut.delegation_id: [UPLOADER], refused.delegation_id: "expired"}


def test_a_secret_in_a_prompt_or_a_last_message_stays_out_of_the_log(claude, remit):
    secret = "ghp_" + "a1B2" * 9
    prompt = f"{RETRIES}, with {secret}, and half an emoji: \ud83d"
    assert claude.spawn(prompt).prompt.startswith(prompt)
    claude.spawn(INVOICES)
    claude.child("a").stop(f"I used {secret}.")
    exported = remit.text("log", "export")
    assert "I used [masked]" in exported
    assert secret[:12] not in exported


def test_a_sub_agent_that_was_told_only_to_read_is_not_at_fault_for_changing_nothing(claude, remit):
    for name, task, caveats in (("a", "Explain how the uploader sends a file", []), ("b", RETRIES, ["empty_diff"])):
        call, child = claude.spawn(task), claude.child(name)
        child.start()
        child.stop("OUTCOME: success")
        assert remit("replay", call.delegation_id)["recorded"]["caveats"] == ["outcome_unverified", *caveats]
        assert ("claims success" in claude.send("UserPromptSubmit").context) == bool(caveats)
        assert bool(remit("calibration")["counts"]["anchors_offered"]) == bool(caveats)
    assert remit("tray")["badly_graded"] == []


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_sub_agent_that_writes_in_the_primary_checkout_is_warned_and_its_grade_says_so(
    repo, claude, remit, is_removed
):
    time.sleep(0.02)  # Files are dated by a coarse clock.
    call = claude.spawn(remit("delegate", RETRIES, "--fence", "billing")["prompt_markdown"])
    child = claude.child("a", own_worktree(repo, "a"))
    child.start()
    assert child.edit(UPLOADER).context == ""
    assert "primary checkout" in child.edit(repo.root / INVOICE).context
    assert child.edit(repo.root / INVOICE).context == ""
    assert "primary checkout" in child.about_to_edit(repo.root / "README.md").context  # And then it is denied.
    assert "primary checkout" not in claude.edit("shop/prices.py").context
    if is_removed:
        repo.git("worktree", "remove", "--force", child.cwd)
    claude.returned(call, child, "OUTCOME: success")
    replayed = remit("replay", call.delegation_id)
    assert (replayed["seen"]["written_outside"], replayed["recorded"]["verdict"]) == ([INVOICE], "breach")
    assert replayed["recorded"]["caveats"] == ["outcome_unverified", "wrote_outside_worktree"]


@pytest.mark.parametrize(("path", "is_doubted"), [(UPLOADER, True), ("notes.txt", False)])
def test_a_change_in_the_primary_checkout_by_an_unseen_hand_is_a_doubt_if_the_packet_names_it(
    repo, claude, remit, path, is_doubted
):
    call, child = claude.spawn(), claude.child("a", own_worktree(repo, "a"))
    child.start()
    child.edit("README.md")
    child.write(repo.root / path)
    child.stop("OUTCOME: success")
    [row] = remit("delegations")["delegations"]
    assert (row["touched"], "attribution_uncertain" in row["caveats"]) == (["README.md"], is_doubted)
    assert call.delegation_id not in remit.text("tray")


def after_a_command(repo, claude, remit, command):
    """What a sub-agent with its own worktree hears as it runs a command, while the owner works too, and its replay."""
    time.sleep(0.02)  # Files are dated by a coarse clock.
    call, child = claude.spawn(), claude.child("a", own_worktree(repo, "a"))
    child.start()
    child.edit(UPLOADER)
    heard = child.run(command.format(root=repo.root)).context
    repo.write({"owners-notes.txt": "mine\n"})
    child.stop("OUTCOME: success")
    return heard, remit("replay", call.delegation_id)


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("cat > {root}/notes.txt <<'END'\nIt's > here\nEND", ["notes.txt"]),
        ("cd {root} && sed -i.bak -e 's/a/b/' billing/invo*.py; rm billing/*.bak", [INVOICE]),
        ("cp README.md ../../../billing && rm {root}/README.md", ["README.md", "billing/README.md"]),
        ("rm -r {root}/billing/invoice.py; mkdir {root}/new; touch '{root}/new/a b'", [INVOICE, "new/a b"]),
    ],
)
def test_a_shell_command_that_writes_in_the_primary_checkout_is_warned_of_and_charged(
    repo, claude, remit, command, written
):
    heard, replayed = after_a_command(repo, claude, remit, command)
    assert ("primary checkout" in heard, replayed["seen"]["written_outside"]) == (True, written)


@pytest.mark.parametrize(
    ("command", "is_doubted"),
    [
        ("cd {root} && python3 -c \"open('made.txt', 'w')\"", True),
        ("python3 -c \"open('{root}/made.txt', 'w')\"", True),
        ("# Let's go\ncd {root}; python3 -c pass", True),
        ("(cd {root} && git log -1); python3 -c pass", False),
        ("cat {root}/README.md > copy.md; grep -r def {root}/billing 2>/dev/null", False),
        ("cd {root}/.claude/worktrees/a && python3 -c pass && echo > {root}/.claude/worktrees/a/own.txt", False),
    ],
)
def test_any_change_in_the_primary_checkout_is_a_doubt_once_a_program_of_the_agent_worked_there(
    repo, claude, remit, command, is_doubted
):
    heard, replayed = after_a_command(repo, claude, remit, command)
    assert ("primary checkout" in heard, replayed["seen"]["written_outside"]) == (is_doubted, [])
    assert replayed["recorded"]["caveats"] == ["outcome_unverified", *["attribution_uncertain"] * is_doubted]
