"""What came of the money, and the forms in which `remit cost` says it."""

import csv
from pathlib import Path

import pytest

from remit.projections.board import Board
from remit.projections.brains import Brains
from tests.support.claude import Claude
from tests.support.hall import Visitor
from tests.support.owner import Owner
from tests.support.transcripts import HAIKU, OPUS, USD, append, claude_line, cost_state


@pytest.fixture
def owner(app, remit):
    remit("brain", "set", "--gate", "test ! -e red")
    owner = Owner(app)
    owner.ratify()
    return owner


@pytest.fixture
def work(app, repo, remit):
    def work(name, model=OPUS, *, red_first=False, gated=True):
        """A session that commits on a branch of its own, and ends. Gives its mission."""
        tree = repo.worktree(name)
        claude, here = Claude(tree.root, name), remit.at(tree)
        claude.edit(f"shop/{name}.py")
        with app.log.read() as view:
            mission_id = view.of(Board).on_branch(view.of(Brains).named("shop").brain_id, name).mission_id
        if red_first:
            tree.commit("Try", {"red": ""})
            here.run("mission", "gate", mission_id)
        tree.commit(f"Work on {name}", {f"shop/{name}.py": f"NAME = {name!r}\n"} | ({"red": None} if red_first else {}))
        append(Path.home() / f"{name}.jsonl", claude_line(name, model), cost_state({model: 1}))
        claude.send("SessionEnd")
        return here("mission", "gate", mission_id)["mission_id"] if gated else mission_id

    return work


def outcomes(remit, *options):
    def counts(came):
        return {name: (each["count"], each["of"]) for name, each in came.items() if isinstance(each, dict)}

    return {row["model"]: counts(row["outcomes"]) for row in remit("cost", "--by", "model", *options)["rows"]}


def test_each_model_has_what_landed_passed_its_first_gate_was_sent_back_and_was_reverted(repo, remit, owner, work):
    owner.land(work("one"))
    landed = owner.land(work("two", red_first=True)).landed_commit
    owner.send_back(work("three"), "Not so.")
    owner.stamp_only(work("four", HAIKU))
    then = remit("log", "show")["events"][-1]["position"]
    repo.git("revert", "--no-edit", "-m", "1", landed)
    assert outcomes(remit) == {
        OPUS: {"landed": (2, 3), "first_gate": (2, 3), "sent_back": (1, 3), "reverted": (1, 2)},
        HAIKU: {"landed": (0, 1), "first_gate": (1, 1), "sent_back": (0, 1), "reverted": (0, 0)},
    }
    opus, haiku = (row["outcomes"] for row in remit("cost", "--by", "model")["rows"])
    assert [each["missions_cost_usd"] for each in (opus, haiku)] == pytest.approx([3 * USD[OPUS], USD[HAIKU]])
    assert opus["cost_per_landed_usd"] is None
    shown = remit.text("cost", "--by", "model")
    assert ("2 of 3" in shown, "$0.02 for 2" in shown, "%" in shown) == (True, True, False)
    assert outcomes(remit, "--at", then)[OPUS]["reverted"] == (0, 2)
    repo.git("revert", "--no-edit", "HEAD")
    assert outcomes(remit)[OPUS]["reverted"] == (0, 2)


def test_work_that_was_squashed_by_hand_has_landed_and_its_revert_is_known_by_its_change(repo, remit, work):
    for name, model in (("one", OPUS), ("two", HAIKU)):
        work(name, model, gated=False)
        repo.git("merge", "--squash", name)
        repo.commit(f"Take {name}")
    assert [each["landed"] for each in outcomes(remit).values()] == [(1, 1), (1, 1)]
    repo.git("revert", "--no-edit", "HEAD~")
    assert {model: each["reverted"] for model, each in outcomes(remit).items()} == {OPUS: (1, 1), HAIKU: (0, 1)}


def test_a_turn_that_commits_on_the_target_has_landed_and_a_later_question_is_no_part_of_it(repo, remit):
    claude = Claude(repo.root)
    claude.edit("shop/cart.py")
    claude.run("git -c user.name=T -c user.email=t@example.invalid commit -am 'Mend the cart'")
    for name, model in (("work", OPUS), ("question", HAIKU)):
        append(Path.home() / "one.jsonl", claude_line(name, model))
        claude.send("Stop")
    assert {row.get("title"): row["models"] for row in remit("cost", "--by", "mission")["rows"]} == {
        "Mend the cart": [OPUS],
        None: [HAIKU],
    }
    repo.git("revert", "--no-edit", "HEAD")
    assert remit("cost")["rows"][0]["outcomes"]["reverted"] == {"count": 1, "of": 1, "rate": None}


def test_a_sub_agent_that_only_reads_adds_to_its_missions_cost_and_has_no_outcomes(remit, work):
    append(Path.home() / "one/subagents/agent-a1.jsonl", claude_line("look"))
    append(Path.home() / "one.jsonl", claude_line("one"), cost_state({OPUS: 2}))
    work("one", gated=False)
    assert {row["agent"]: bool(row["outcomes"]) for row in remit("cost")["rows"]} == {
        "claude-one": True,
        "claude-one/a1": False,
    }
    (row,) = remit("cost", "--by", "mission")["rows"]
    assert (row["title"], row["cost_usd"]) == ("Work on one", pytest.approx(2 * USD[OPUS]))


def by_mission(remit):
    return {row.get("title"): row["input_tokens"] // 1500 for row in remit("cost", "--by", "mission")["rows"]}


@pytest.mark.parametrize("reads_early", [False, True])
def test_a_turn_counts_for_its_mission_however_early_its_transcript_is_read(repo, remit, reads_early):
    claude = Claude(repo.root)

    def respond(name, file="one.jsonl"):
        append(Path.home() / file, claude_line(name))
        if reads_early:
            remit("cost")

    respond("question")
    claude.send("Stop")
    for name in ("cart", "prices"):  # The second turn starts on the branch of the first.
        claude.send("UserPromptSubmit", prompt=f"Mend the {name}")
        respond(f"{name}: looks around")
        repo.git("switch", "-c", name, "trunk")
        claude.edit(f"shop/{name}.py")
        repo.commit(name)
        respond(f"{name}: edits")
        respond(f"{name}: reports")
        claude.send("Stop")
    assert by_mission(remit) == {None: 1, "Mend the cart": 3, "Mend the prices": 3}


def test_what_sub_agents_spent_before_the_first_change_goes_to_the_mission_too(repo, remit):
    claude = Claude(repo.root)
    claude.send("UserPromptSubmit", prompt="Mend the cart")
    append(Path.home() / "one/subagents/agent-a1.jsonl", claude_line("explores", HAIKU))
    remit("cost")
    repo.git("switch", "-c", "cart")
    claude.edit("shop/cart.py")
    append(Path.home() / "one.jsonl", claude_line("edits"))
    claude.send("Stop")
    assert list(by_mission(remit).values()) == [2]
    outcomes = {row["model"]: bool(row["outcomes"]) for row in remit("cost", "--by", "model")["rows"]}
    assert outcomes == {OPUS: True, HAIKU: False}


def test_a_parent_that_leaves_the_work_to_a_sub_agent_is_charged_where_its_turn_ends(repo, remit):
    claude = Claude(repo.root)
    claude.send("UserPromptSubmit", prompt="Mend the cart")
    repo.git("switch", "-c", "cart")
    append(Path.home() / "one.jsonl", claude_line("delegates"))
    child = claude.child("a1")
    child.start()
    child.edit("shop/cart.py")
    child.stop()
    append(Path.home() / "one.jsonl", claude_line("reports"))
    claude.send("Stop")
    assert list(by_mission(remit).values()) == [2]


def test_no_cell_of_the_csv_is_a_formula_and_what_is_unknown_is_empty(remit, repo):
    append(Path.home() / "one.jsonl", claude_line(1, '=HYPERLINK("x",1)'), claude_line(2, HAIKU))
    Claude(repo.root).send("Stop")
    rows = list(csv.DictReader(remit.text("cost", "--by", "model", "--csv").splitlines()))
    assert [(row["model"], row["input_tokens"], row["cost_usd"]) for row in rows] == [
        (HAIKU, "1500", "0.000178"),
        ('\'=HYPERLINK("x",1)', "1500", ""),
    ]
    assert [cell for row in rows for cell in row.values() if cell.startswith("=")] == []
    assert remit.refused("cost", "--csv")["refused"] == "invalid_input"


def test_the_hall_reads_what_is_new_and_keeps_names_as_text(database, app, remit, repo):
    hall = Visitor(app).client
    Claude(repo.root).send("SessionStart")
    then = remit("log", "show")["events"][-1]["position"]
    append(Path.home() / "one.jsonl", claude_line(1, "<b>model</b>"), claude_line(2))
    page = hall.get("/cost?by=model").text
    assert ("&lt;b&gt;model" in page, "<b>" in page, "at least $0.01" in page) == (True, False, True)
    assert "Nothing was spent" in hall.get(f"/cost?at={then}").text
    assert "is not a time" in hall.get("/cost?since=soon").text


def test_the_hall_reads_one_day_at_both_ends_as_the_command_does(app, remit, repo):
    append(Path.home() / "one.jsonl", claude_line(1))
    Claude(repo.root).send("Stop")
    assert "claude-one" in remit.text("cost", "--since", "today", "--until", "today")
    assert "claude-one" in Visitor(app).client.get("/cost?since=today&until=today").text
