"""What an agent edits straight on the target, and leaves uncommitted."""

from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from remit.domain.refusals import Refusal
from remit.domain.sessions.left_edits import branch_for
from remit.service.owner.left_edits import commit_and_gate
from tests.support.claude import Claude
from tests.support.hall import Visitor
from tests.support.runners import workers_inline

__all__ = ["workers_inline"]

CART, NEW = "shop/cart.py", "shop/né w*.py"


def work(repo, *paths, stop=True):
    claude = Claude(repo.root)
    claude.send("UserPromptSubmit", prompt="Round the cart")
    for path in paths:
        claude.edit(path)
    if stop:
        claude.send("Stop")


def subject(app):
    return Visitor(app).open("/").form("Commit and gate").fields["subjects"]


def state(repo):
    return repo.git("status", "--porcelain", "--branch"), repo.git("branch"), repo.git("diff"), repo.head


@pytest.fixture(autouse=True)
def identity(repo):
    repo.git("config", "user.name", "Test")
    repo.git("config", "user.email", "test@example.invalid")


def test_only_the_agents_files_move_and_the_owners_stay_as_they_were(app, remit, repo):
    repo.write({"notes.txt": "mine\n", "shop/né was.py": "mine\n", "shop/prices.py": "staged\n"})
    repo.git("add", "shop/prices.py")
    status, _, diff, head = state(repo)
    work(repo, CART, NEW)
    (left,) = remit("tray")["left_edits"]
    assert (left["files"], left["other_files"], left["title"]) == ([CART, NEW], 3, "Round the cart")

    branch = commit_and_gate(app, subject(app), "--Round it").branch
    assert state(repo) == (status, "round-it\n* trunk", diff, head)
    assert repo.git("diff", "--name-only", "-z", "trunk", branch).split("\0")[:-1] == [CART, NEW]
    assert remit("tray")["left_edits"] == []


def test_a_shell_edit_counts_where_the_program_names_it(remit, repo):
    claude = Claude(repo.root)
    claude.run(f"echo '# named' >> {CART}", changed=[CART])
    claude.run("echo '# unseen' >> shop/prices.py")
    claude.send("Stop")
    assert [(each["files"], each["other_files"]) for each in remit("tray")["left_edits"]] == [([CART], 1)]


def test_nothing_is_offered_during_a_turn_or_in_the_past(remit, repo):
    work(repo, CART, stop=False)
    assert remit("tray")["left_edits"] == []
    Claude(repo.root).send("Stop")
    assert len(remit("tray")["left_edits"]) == 1
    assert remit("tray", "--at", remit("log", "verify")["events"] - 1)["left_edits"] == []


def test_a_persons_edit_after_the_commit_is_not_the_agents(remit, repo):
    with freeze_time(datetime.now(UTC) - timedelta(hours=1)):
        work(repo, CART)
    repo.git("commit", "-am", "Round")
    repo.write({CART: "by hand\n"})
    assert remit("tray")["left_edits"] == []


@pytest.mark.parametrize(
    ("trouble", "code"), [("edited", "stale_scope"), ("unsigned", "git_failed"), ("no message", "invalid_input")]
)
def test_a_refused_press_leaves_the_checkout_as_it_was(app, remit, repo, trouble, code):
    work(repo, CART, NEW)
    shown = subject(app)
    if trouble == "edited":
        repo.write({NEW: "later\n"})
    if trouble == "unsigned":
        repo.git("config", "commit.gpgsign", "true")
        repo.git("config", "gpg.program", "false")
    before = state(repo)
    with pytest.raises(Refusal) as refused:
        commit_and_gate(app, shown, " " if trouble == "no message" else "Round")
    assert (refused.value.code, state(repo), remit("board")["missions"]) == (code, before, [])


@pytest.mark.parametrize(("message", "name"), [("Fix: it!", "fix-it-2"), ("Docs", "docs-2"), ("修正", "edits")])
def test_a_branch_takes_a_free_name(message, name):
    assert branch_for(message, ["fix-it", "docs/old"]) == name
