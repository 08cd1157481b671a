"""What the record says after denied edits, questions, renames and later changes."""

import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from freezegun import freeze_time

from remit.adapters.hooks.handling import handle
from remit.adapters.hooks.received import Received
from tests.support.claude import Claude
from tests.support.transcripts import OPUS, append, claude_line, cost_state

CART = "shop/cart.py"


def files(remit, *asked):
    return [each["files"] for each in remit("activity", *asked)["work"]]


@pytest.mark.parametrize("then", [{"name": "Stop"}, {"name": "UserPromptSubmit", "prompt": "No, leave it"}])
def test_a_denied_edit_is_not_listed(remit, repo, then):
    claude = Claude(repo.root)
    with freeze_time(datetime.now(UTC) + timedelta(seconds=5), tick=True):
        claude.send("UserPromptSubmit", prompt="Round the cart")
        claude.about_to_edit(CART)
        claude.about_to_edit("docs/never/made.md")
        claude.edit("shop/prices.py")
        claude.send(**then)
        assert (files(remit)[0], files(remit, CART)) == (["shop/prices.py"], [])


def test_a_question_gives_no_title_to_the_work_of_a_later_turn(remit, repo):
    claude = Claude(repo.worktree("work").root)
    for prompt in ("How are prices stored?", "Round the cart", "Yes, go ahead"):
        claude.send("UserPromptSubmit", prompt=prompt)
        claude.send("Stop")
    claude.edit(CART)
    assert [each["title"] for each in remit("board")["missions"]] == ["Round the cart"]


@pytest.mark.parametrize("committed", [True, False])
def test_a_files_activity_follows_its_renames(remit, repo, committed):
    Claude(repo.root).edit(CART)
    repo.commit("Edit")
    repo.git("mv", CART, "shop/trolley.py")
    repo.commit("Rename")
    repo.git("mv", "shop/trolley.py", "shop/basket.py")
    if committed:
        repo.commit("Rename again")
    assert files(remit, "shop/basket.py") == [[CART]]


def test_why_in_the_past_shows_the_text_of_then(remit, repo):
    with freeze_time(datetime.now(UTC) + timedelta(seconds=5)):
        remit("north")
        then, commit = remit("log", "head")["position"], repo.head
        repo.write({CART: "written later\n"})
        assert remit("why", CART, "--at", then)["commit"] == commit
        assert "written later" not in remit.text("why", CART, "--at", then)


def test_a_start_that_is_handled_after_the_sessions_end_leaves_its_cost_exact(remit, repo):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as program:
        claude = Claude(repo.root, pid=program.pid)
        start = Received("claude", claude.event("SessionStart").encode(), program.pid)
        claude.send("UserPromptSubmit", prompt="Round the cart")
        append(Path.home() / "one.jsonl", claude_line(1), cost_state({OPUS: 1}))
        claude.send("SessionEnd")
    handle(start, lambda answer: None, lambda: False)
    assert remit("cost")["total"]["lower_bound"] is False
