"""`remit activity`: who was asked what, in which files, how it ended, and what became of it."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from tests.support.claude import INVOICES, RETRIES, Claude
from tests.support.command import PROGRAM
from tests.support.hall import Visitor
from tests.support.hooked import Codex, Gemini
from tests.support.owner import Owner
from tests.support.repository import Repository
from tests.support.runners import runners, says, workers_inline

__all__ = ["runners", "workers_inline"]

CART, UPLOADER, INVOICE = "shop/cart.py", "shop/uploader.py", "billing/invoice.py"


def turn(claude, prompt, *paths):
    claude.send("UserPromptSubmit", prompt=prompt)
    for path in paths:
        claude.edit(path)
    claude.send("Stop")


def told(remit, *args, fields="prompt"):
    rows = [tuple(line[name] for name in fields.split()) for line in remit("activity", *args)["work"]]
    return rows if " " in fields else [row[0] for row in rows]


def fates(remit):
    found = told(remit, fields="fate")
    return [each and (each["state"], each["gate"], each["sent_back"]) for each in found]


@pytest.fixture
def claude(repo):
    return Claude(repo.root)


def test_each_typed_prompt_is_a_line_with_its_own_files_and_ending(remit, claude):
    turn(claude, "Round the total", CART, INVOICE)
    claude.send("UserPromptSubmit", prompt="No, round it down")
    claude.edit(CART)
    turn(claude, "Stop. What does it do?")
    claude.send("UserPromptSubmit", prompt="Go on")
    assert told(remit, fields="prompt files status cost_usd") == [
        ("Round the total", [CART, INVOICE], "finished", None),
        ("No, round it down", [CART], "interrupted", None),
        ("Stop. What does it do?", [], "finished", None),
        ("Go on", [], "working", None),
    ]
    claude.send("SessionEnd")
    assert told(remit, "--limit", "1", fields="status") == ["interrupted"]
    remit("log", "audit")


def test_a_subagent_and_its_packet_are_one_line_and_a_plain_delegation_is_another(remit, claude):
    claude.send("UserPromptSubmit", prompt="Fix the uploads")
    call, child = claude.spawn(RETRIES), claude.child("a1")
    child.start()
    assert told(remit, fields="kind status") == [("turn", "working"), ("subagent", "working")]
    child.write(UPLOADER)
    child.stop("OUTCOME: success")
    claude.child("compaction", kind="").stop()
    claude.send("Stop")
    plain = remit.as_agent("coder")("delegate", INVOICES)["delegation_id"]
    assert told(remit, "--by", "coder", fields="status") == ["open"]
    claude.write(INVOICE)
    remit("debrief", plain, "--outcome", "partial")
    assert told(remit, fields="kind parent prompt files outcome delegation_id") == [
        ("turn", None, "Fix the uploads", [], None, None),
        ("subagent", "claude-one", RETRIES, [UPLOADER], "success", call.delegation_id),
        ("delegation", "coder", INVOICES, [INVOICE], "partial", plain),
    ]


def test_the_subagents_of_codex_and_gemini_are_lines_too(remit, repo):
    codex, gemini = Codex(repo.root), Gemini(repo.root)
    codex.send("UserPromptSubmit", prompt=RETRIES)
    child = codex.spawn("fix_uploader")
    child.send("SubagentStart")
    child.edit(UPLOADER)
    child.stop()
    gemini.send("BeforeAgent", prompt="Do the invoices")
    given = gemini.spawn(INVOICES)
    gemini.edit(INVOICE)
    gemini.returned(given)
    assert told(remit, fields="program kind prompt files status") == [
        ("codex", "turn", RETRIES, [], "working"),
        ("codex", "subagent", "fix_uploader", [UPLOADER], "finished"),
        ("gemini", "turn", "Do the invoices", [], "working"),
        ("gemini", "subagent", INVOICES, [INVOICE], "finished"),
    ]
    assert told(remit, "--by", "Gemini") == ["Do the invoices", INVOICES]


def test_a_hand_off_has_its_own_cost_which_is_not_its_parents_too(remit, runners):
    runners.priced("expert", "theirs", 0.25)
    runners.priced("front", cost=0.0, ask=says("expert", 0.2), delegation={"enabled": True, "when": ["on_start"]})
    remit("run", "front", "Sort the cart")
    assert told(remit, fields="kind agent parent prompt status cost_usd") == [
        ("run", "front", None, "Sort the cart", "success", 0.2),
        ("hand_off", "expert", "front", "Sort the cart", "success", 0.25),
    ]
    assert remit("activity")["total"]["cost_usd"] == 0.45


def test_a_runners_attempt_is_one_line_with_its_missions_task_and_no_prompt(remit, runners, workers_inline):
    remit("brain", "set", "--gate", "true")
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "%s", "prompt": "Own words"})
    hooked = f"printf '{event}' \"$PWD\" | {PROGRAM} hook claude >&2"
    runners.priced("fixer", cost=0.25, first=f"{hooked}; echo '# retries' >> {UPLOADER}")
    remit("mission", "spawn", remit("mission", "open", RETRIES)["mission_id"], "--runner", "fixer", "--wait")
    assert told(remit, fields="kind agent prompt files status verdict cost_usd") == [
        ("run", "fixer", RETRIES, [UPLOADER], "success", "stayed", 0.25)
    ]
    assert fates(remit) == [("waiting", "green", False)]
    assert remit("log", "show", "--topic", "session")["events"] == []


def test_work_on_the_target_is_merged_once_it_is_committed(remit, claude):
    claude.send("UserPromptSubmit", prompt="Round the total")
    claude.edit(CART)
    claude.run("git -c user.name=Test -c user.email=test@example.invalid commit -qam Round")
    claude.send("Stop")
    with freeze_time(datetime.now(UTC) + timedelta(minutes=1)):
        turn(claude, "And the invoice", INVOICE)
        assert fates(remit) == [("merged", None, False), None]


def test_work_follows_its_mission_through_the_gate_a_sending_back_and_a_landing(app, remit, repo, claude):
    owner, start = Owner(app), datetime.now(UTC)
    remit("brain", "set", "--gate", "true")
    repo.git("switch", "-qc", "fix")

    def work(prompt):
        turn(claude, prompt, CART)
        repo.commit(prompt)
        (mission,) = remit("board")["missions"]
        remit("mission", "gate", mission["mission_id"])
        return mission["mission_id"]

    mission_id = work("Round the total")
    assert fates(remit) == [("waiting", "green", False)]
    owner.send_back(mission_id, "Round it down")
    assert fates(remit) == [("sent_back", "green", True)]
    before = remit("log", "head")["position"]
    work("Round it down")
    owner.land(mission_id)
    turn(claude, "What did you do?")
    repo.git("switch", "-q", "trunk")
    with freeze_time(start + timedelta(minutes=5)):
        turn(claude, "One more thing", CART)
    assert fates(remit) == [("landed", "green", True), ("landed", "green", False), None, None]
    assert [each["state"] for each in told(remit, "--at", before, fields="fate")] == ["sent_back"]


def test_a_day_has_the_work_that_went_on_in_it(remit, claude, repo):
    slow = Claude(repo.root, "slow")
    with freeze_time("2031-03-01T10:00Z") as clock:
        slow.send("UserPromptSubmit", prompt="Slow")
        for day in (1, 2, 4, 5):
            clock.move_to(f"2031-03-0{day}T12:00Z")
            turn(claude, f"Day {day}", CART)
            if day == 4:
                slow.send("Stop")
        assert told(remit, "--since", "today") == ["Day 5"]
        assert told(remit, "--since", "yesterday", "--until", "today") == ["Slow", "Day 4"]
        assert told(remit, "--since", "2031-03-03T00:00Z", "--until", "2031-03-04T00:00Z") == ["Slow"]
        assert told(remit, "--since", "3d", CART) == ["Day 2", "Day 4", "Day 5"]
        assert told(remit, "--until", "3d", CART) == ["Day 1"]
        assert told(remit, "--since", "yesterday", "--until", "yesterday") == ["Slow", "Day 4"]
        assert remit.refused("activity", "--since", "9:30", "--until", "9:30")["refused"] == "invalid_input"
        assert remit.refused("activity", "--since", "today", "--until", "yesterday")["refused"] == "invalid_input"
        assert "not a time such as yesterday" in remit.run("activity", "--since", "soon").stderr


def test_the_answer_names_the_times_that_it_took_and_an_empty_one_blames_no_installation(remit, claude):
    assert "remit install" in remit.text("activity")
    with freeze_time("2031-03-04T12:00Z"):
        turn(claude, "Round", CART)
        span = "from Sat 1 Mar 2031 00:00, before Tue 4 Mar 2031 00:00"
        assert remit.text("activity", "--since", "saturday", "--until", "tuesday") == f"No work matches {span}.\n"
        assert "1 piece of work from Tue 4 Mar 2031 00:00, at" in remit.text("activity", "--since", "today")
        assert remit.text("activity", "--by", "nobody") == remit.text("activity", INVOICE) == "No work matches.\n"


def test_a_finished_turn_is_not_called_working_because_another_is_at_work_on_its_branch(remit, repo, claude):
    repo.git("switch", "-qc", "round")
    turn(claude, "Round", CART)
    claude.send("UserPromptSubmit", prompt="Go on")
    claude.edit(CART)
    done, going = remit.text("activity").splitlines()[1:3]
    assert "finished, mission under way" in done
    assert "working" in going
    assert "mission" not in going
    claude.send("Stop")
    assert remit.text("activity").count("finished, branch dirty") == 2


def test_a_path_is_read_from_wherever_it_is_typed(remit, repo, claude, tmp_path):
    repo.write({"shop/gone.py": "", "shopping.py": ""})
    for path in (CART, INVOICE, "shop/gone.py", "shopping.py"):
        turn(claude, path, path)
    (repo.root / "shop/gone.py").unlink()
    inside, outside = remit.at(repo.root / "shop"), remit.at(tmp_path)
    assert told(inside, "cart.py") == told(inside, CART) == told(outside, repo.root / CART) == [CART]
    assert told(inside, ".") == told(remit, "shop/") == told(outside, "shop/shop") == [CART, "shop/gone.py"]
    assert told(inside, "gone.py") == ["shop/gone.py"]
    assert told(inside, "../billing") == told(inside, "inv*.py") == [INVOICE]
    assert remit.refused("activity", "../..")["refused"] == "invalid_input"


def test_an_isolated_brains_work_stays_in_it_in_the_past_too(remit, claude, tmp_path):
    vault = Repository.create(tmp_path / "vault", {"key.py": "KEY = 1\n"})
    turn(claude, "Ours", CART)
    turn(Claude(vault.root, "two"), "Theirs", "key.py")
    before = remit("log", "head")["position"]
    assert told(remit, "--all-brains") == ["Ours", "Theirs"]
    remit.at(vault.root)("brain", "isolate")
    assert told(remit, "--all-brains", "--at", before) == ["Ours"]
    assert (told(remit, vault.root / "key.py"), remit("activity", "--all-brains")["excluded_count"]) == ([], 1)
    assert told(remit.at(vault.root), "--all-brains") == ["Theirs"]
    outside = remit.at(tmp_path)
    assert (told(outside), told(outside, "vault/key.py"), outside("activity")["excluded_count"]) == (["Ours"], [], 1)


def test_work_goes_with_its_clone_when_a_brain_comes_apart(remit, repo, claude, tmp_path):
    repo.git("remote", "add", "origin", "https://example.invalid/shop.git")
    repo.git("clone", "-q", repo.root, tmp_path / "fork")
    fork = Repository(tmp_path / "fork")
    fork.git("remote", "set-url", "origin", "https://example.invalid/shop.git")
    turn(claude, "Ours", CART)
    turn(Claude(fork.root, "two"), "Theirs", CART)
    assert told(remit) == ["Ours", "Theirs"]
    fork.git("remote", "set-url", "origin", "https://example.invalid/client.git")
    remit.at(fork.root)("brain", "isolate")
    assert (told(remit, "--all-brains"), told(remit.at(fork.root), CART)) == (["Ours"], ["Theirs"])


def test_a_prompt_stays_text_in_the_terminal_and_the_hall(app, remit, claude):
    turn(claude, "Fix \x1b[2J<b>this</b>\nplease", CART)
    (line,) = (each for each in remit.text("activity").splitlines() if "claude-one" in each)
    assert ("\x1b" in line, "<b>this</b> please" in line, CART in line) == (False, True, True)
    assert "<b>this</b> please" in Visitor(app).open("/activity").text


def test_the_hall_shows_today_and_filters_as_the_command_does(app, claude, repo):
    with freeze_time("2031-03-01T12:00Z") as clock:
        turn(claude, "Round the total", CART)
        clock.tick(timedelta(days=1))
        turn(claude, "Show the currency", INVOICE)
        Codex(repo.root).send("UserPromptSubmit", prompt="Sort the cart")
        visitor = Visitor(app)

        def shown(query):
            text = visitor.open(f"/activity?{query}").text
            return [word for word in ("Round", "Show the", "Sort") if word in text]

        assert shown("") == ["Show the", "Sort"]
        assert shown("since=yesterday&until=today") == shown("path=shop") == shown("at=1d") == ["Round"]
        assert shown("by=codex") == ["Sort"]
        assert "is not a time" in visitor.open("/activity?since=soon").text


def test_the_log_takes_the_same_filters(database, remit, claude, repo):
    with freeze_time("2031-03-01T12:00Z") as clock:
        turn(claude, f"Round {INVOICE} for codex", CART)
        clock.tick(timedelta(days=1))
        turn(claude, "Show the currency", INVOICE)
        Codex(repo.root).edit(UPLOADER)

        def edits(*args):
            return [
                each["payload"]["path"]
                for each in remit("log", "show", "--topic", "session", *args)["events"]
                if "path" in each["payload"]
            ]

        assert edits("--since", "1d") == [CART, INVOICE, UPLOADER]
        assert edits("--since", "today") == [INVOICE, UPLOADER]
        assert edits("--until", "now") == edits("--by", "claude-one", "shop") == [CART]
        assert edits("--by", "Claude-ONE") == edits("--by", "CLAUDE") == [CART, INVOICE]
        assert edits("--by", "codex") == edits("--limit", "1", "shop") == [UPLOADER]
        assert "Round" not in remit.text("log", "show", INVOICE) + remit.text("log", "show", "--by", "codex")
        assert remit("log", "show", "--limit", "1", "shop")["more"]
        assert edits("--since", "yesterday", "--until", "yesterday") == [CART]
        assert f"agent=claude-one path={INVOICE}" in remit.text("log", "show", "--topic", "lines")
        assert "agent=claude-one" in remit.text("log", "show", "--topic", "presence.beat")


def test_a_packet_that_nobody_took_up_has_no_unknown_cost(remit):
    remit("delegate", RETRIES)
    said = remit.text("activity")
    assert "no run seen" in said
    assert "unknown" not in said
