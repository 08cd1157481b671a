"""What is recorded of a session: its program, its models, and the prompts that a person typed."""

from dataclasses import replace

import pytest

from remit.adapters.hooks.payload import FROM_REMIT
from remit.domain.stamps import Stamp, StampOrigin
from remit.projections.work import Work
from remit.service.owner.erasure import erase, preview
from tests.support.claude import INVOICES, RETRIES, Claude
from tests.support.hooked import Codex, Gemini

CART, UPLOADER = "shop/cart.py", "shop/uploader.py"
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


@pytest.fixture
def recorded(remit):
    return lambda topic: [each["payload"] for each in remit("log", "show", "--topic", f"session.{topic}")["events"]]


@pytest.fixture
def behind_edits(app, recorded):
    """What each recorded edit's agent was doing as it made it."""

    def find():
        edits = recorded("edit_seen")
        with app.log.read() as view:
            found = [view.of(Work).doing(each["brain_id"], each["agent"], each["at"]) for each in edits]
        return [(each.program, each.seen.session, each.model, each.piece.prompt) for each in found]

    return find


def with_model(agent, model):
    return replace(agent, own=agent.own | {"model": model})


def test_each_edit_has_the_prompt_and_the_model_of_its_time(repo, behind_edits):
    claude = Claude(repo.root)
    for prompt, model in (("Round the total", "opus"), ("No, round it down", "haiku")):
        claude.send("UserPromptSubmit", prompt=prompt)
        with_model(claude, model).edit(CART)
        claude.send("Stop")
    claude.send("UserPromptSubmit", prompt="\n<task-notification>Done</task-notification>")
    claude.edit(UPLOADER)
    first, second = ("claude", "one", "opus", "Round the total"), ("claude", "one", "haiku", "No, round it down")
    assert behind_edits() == [first, second, second]


def test_a_subagent_has_its_own_model_and_task(repo, behind_edits):
    claude = with_model(Claude(repo.root), "opus")
    claude.send("UserPromptSubmit", prompt=INVOICES)
    call, child = claude.spawn(RETRIES), claude.child("a1")
    child.keep_meta(call)
    child.start()
    with_model(child, "haiku").edit(UPLOADER)
    claude.edit(CART)
    assert behind_edits() == [("claude", "one", "haiku", RETRIES), ("claude", "one", "opus", INVOICES)]


def test_two_sessions_under_one_name_keep_their_own_prompts(repo, behind_edits, monkeypatch):
    monkeypatch.setenv("REMIT_AGENT", "coder")
    codex, gemini = Codex(repo.root), Gemini(repo.root)
    codex.send("UserPromptSubmit", prompt=RETRIES)
    gemini.send("BeforeAgent", prompt=INVOICES)
    codex.edit(UPLOADER)
    gemini.edit(CART)
    assert behind_edits() == [("codex", "codex-one", None, RETRIES), ("gemini", "gemini-one", None, INVOICES)]


def test_a_prompt_is_masked_before_it_is_cut(repo, recorded):
    Claude(repo.root).send("UserPromptSubmit", prompt=f"{'é ' * 990}{TOKEN} {'word ' * 9000}")
    (text,) = (each["text"] for each in recorded("prompt_seen"))
    assert (len(text) <= 2000, text[1980:1993]) == (True, "[masked] word")


def test_a_secret_that_masking_missed_is_erased_from_prompts_and_tasks_even_where_the_cut_split_it(app, repo, remit):
    secret, claude = "hunter2-correct-horse-battery", Claude(repo.root)
    claude.send("UserPromptSubmit", prompt=f"Log in with {secret}")
    claude.spawn(f"Look around, with {secret}", "Explore")
    claude.send("UserPromptSubmit", prompt=f"{'a ' * 995}{secret}")
    assert "hunter2" in remit.text("activity")
    shown = preview(app, secret)
    erase(app, secret, shown.subject, Stamp(StampOrigin.UI, shown.seen))
    assert "hunter2" not in remit.text("log", "export")
    assert remit("activity")["work"][0]["prompt"] == "Log in with [erased]"


def test_a_hook_that_is_installed_twice_records_a_prompt_once_each_time_that_it_is_typed(repo, recorded):
    claude = Claude(repo.root)
    for _ in range(2):
        claude.send("UserPromptSubmit", prompt="Go on")
        claude.send("UserPromptSubmit", prompt="Go on")
        claude.send("Stop")
    assert [each["text"] for each in recorded("prompt_seen")] == ["Go on", "Go on"]


def test_remits_own_words_are_no_prompt(repo, remit, recorded):
    packet, codex = remit("delegate", RETRIES), Codex(repo.root)
    codex.send("UserPromptSubmit", prompt=f"{FROM_REMIT}\n\nYour sub-agent strayed.")
    codex.send("UserPromptSubmit", prompt=f"Do this:\n\n{packet['prompt_markdown']}")
    assert [(each["text"], each["brought"]) for each in recorded("prompt_seen")] == [
        ("Do this:", packet["delegation_id"])
    ]


def test_with_no_prompts_no_typed_word_reaches_the_log_until_they_are_kept_again(repo, remit):
    repo.git("switch", "-qc", "fix")
    assert remit("brain", "set", "--no-prompts")["settings"]["prompts"] is False
    codex = Codex(repo.root)
    codex.send("UserPromptSubmit", prompt=f"Zanzibar: {RETRIES}")
    codex.spawn("uploader").send("SubagentStart")
    codex.edit(UPLOADER)
    assert "zanzibar" not in remit.run("log", "export").stdout.lower()
    assert [each["title"] for each in remit("board")["missions"]] == [f"Changes to {UPLOADER}"]
    remit("brain", "set", "--prompts")
    codex.send("UserPromptSubmit", prompt="Zanzibar again")
    assert "Zanzibar again" in remit.run("log", "export").stdout
