"""`remit replay` with other rules, and the Hall's pages that say the same."""

import shutil
from urllib.parse import urlencode

import pytest
from freezegun import freeze_time

from tests.support.hall import Visitor
from tests.support.repository import SHOP, Repository

PRICES, CART = "shop/prices.py", "shop/cart.py"


def work(remit, *paths, by="coder", task="Round the discount"):
    name = remit("delegate", task, "--path", "shop", "--fence", "billing", "--subagent", by)["delegation_id"]
    remit("debrief", name, "--outcome", "success", "--evidence", "Seen", *(f"--touched={path}" for path in paths))
    return name


def flips(answer):
    return [(flip["delegation_id"], flip["before"], flip["after"], *flip["paths"]) for flip in answer["flips"]]


@pytest.fixture
def history(remit):
    """One that stayed on the first of March, one unpredicted on the second, and a breach on the third."""
    names = []
    for day, by, path in ((1, "coder", CART), (2, "codex-1f/b0", "uv.lock"), (3, "coder", "billing/invoice.py")):
        with freeze_time(f"2026-03-0{day} 12:00"):
            names.append(work(remit, PRICES, path, by=by))
    return names


def test_each_rule_flips_its_verdicts_and_nothing_is_appended(remit, history):
    stayed, unpredicted, breach = history
    head, agent = remit("log", "head"), remit.as_agent("auditor")
    answer = agent("replay", "--all", "--ignore", "billing", "--allow", "*.lock", "--fence", CART, "--ignore", "nope")
    assert (answer["replayed"], answer["changed"], answer["excluded_count"], len(answer["changes"])) == (3, 3, 0, 3)
    assert flips(answer) == [
        (breach, "breach", "stayed", "billing/invoice.py"),
        (unpredicted, "unpredicted", "stayed", "uv.lock"),
        (stayed, "stayed", "breach", CART),
    ]
    assert answer["calibration"]["before"] == remit("calibration")
    after = answer["calibration"]["after"]["trusted"]["counts"]
    assert (after["touched"], after["unpredicted"], after["breach"]) == (5, 0, 1)
    assert [note[:30] for note in answer["rules"]["notes"]] == [
        "The pattern nope, to ignore, m",
        "A file that git ignores was wa",
    ]
    assert f"{unpredicted} unpredicted stayed uv.lock task: Round the discount" in " ".join(
        agent.text("replay", "--ignore", "*.lock").split()
    )
    assert "compares the record with the installed rules" in agent.text("replay", "--all")
    assert remit("log", "head") == head


def test_a_time_an_agent_and_a_moment_of_the_past_narrow_it(remit, history):
    def replayed(*options):
        answer = remit("replay", "--all", "--ignore", PRICES, *options)
        assert answer["calibration"]["before"]["rows"] == answer["replayed"]
        return [history.index(each["delegation_id"]) for each in answer["changes"]]

    remit("debrief", history[0], "--amend", "--reason", "It failed", "--outcome", "failure")
    assert replayed("--since", "2026-03-02T00:00Z") == [2, 1]
    with freeze_time("2026-03-03 13:00"):
        assert replayed("--since", "2 hours ago") == [2]
    assert replayed("--by", "coder") == [2, 0]
    assert replayed("--by", "coder", "--since", "2026-03-02T00:00Z") == [2]
    assert replayed("--at", "2026-03-03T00:00Z") == [1, 0]
    assert [replayed("--by", name) for name in ("codex-1f/b0", "codex-1f", "Codex", "code")] == [[1], [1], [1], []]
    assert remit.refused("replay", "--by", " ")["refused"] == "invalid_input"
    assert remit.run("replay", history[0], "--by", "coder").exit_code == 2


def test_the_last_amendment_is_what_is_graded_again(remit):
    name = work(remit, "uv.lock")
    then = remit("log", "head")["position"]
    remit("debrief", name, "--amend", "--reason", "Wrong paths", "--touched", "docs/a.md")
    assert remit("replay", name, "--allow", "*.lock")["changed"] is False
    assert remit("replay", name, "--allow", "docs")["flip"]["paths"] == ["docs/a.md"]
    assert remit("replay", name, "--allow", "*.lock", "--at", then)["today"]["verdict"] == "stayed"


def test_a_pattern_is_read_from_where_one_stands_and_from_the_root_once_the_repository_is_gone(remit, repo, tmp_path):
    flip = [(work(remit, PRICES), "stayed", "breach", PRICES)]
    inside = remit.at(repo.root / "shop")
    for pattern in ("prices.py", ".", "../shop/", "*.py", repo.root / PRICES):
        assert flips(inside("replay", "--fence", pattern)) == flip
    assert flips(remit("replay", "--fence", "prices.py")) == []
    assert "outside the repository" in remit.refused("replay", "--fence", "../other")["message"]
    shutil.rmtree(repo.root)
    assert flips(remit.at(tmp_path)("replay", "--fence", "./shop//")) == flip
    for pattern in ("", " ", "../shop", "/shop"):
        assert remit.at(tmp_path).refused("replay", "--fence", pattern)["refused"] == "invalid_input"


def test_an_isolated_brain_is_in_no_figure_of_another_even_in_the_past(remit, tmp_path):
    own, vault = work(remit, PRICES), remit.at(Repository.create(tmp_path / "vault", SHOP | {"key": ""}))
    work(vault, PRICES, CART)
    then = remit("log", "head")["position"]
    vault("brain", "isolate")
    for asker, excluded in ((remit, 0), (remit.at(tmp_path).as_agent("spy"), 1)):
        answer = asker("replay", "--fence", "shop", "--at", then)
        assert (flips(answer), answer["excluded_count"]) == ([(own, "stayed", "breach", PRICES)], excluded)
        assert (answer["rules"]["patterns"][0]["paths"], answer["calibration"]["after"]["rows"]) == (1, 1)


def test_a_large_change_whose_paths_the_log_only_counts_is_not_said_to_stay_as_it_was(remit):
    name = work(remit, *(f"generated/{'long-name-' * 8}{number}" for number in range(200)))
    answer = remit("replay", "--ignore", "generated")
    assert (answer["flips"], answer["rules"]["unsettled"]) == ([], [name])
    assert f"could be others: {name}" in remit.text("replay", name, "--ignore", "generated")


def test_the_halls_form_replays_and_its_links_keep_the_rules_the_brain_and_the_moment(app, remit, history):
    owner, then = Visitor(app), remit("log", "head")["position"]
    work(remit, "yarn.lock", by="codex", task="Round the <b>later</b> discount")
    assert "Replayed 1 delegation; 0 would be graded otherwise. No other rule" in owner.open("/replay").text
    assert "Replayed 4 delegations" in owner.open("/replay?since=").text
    assert "Round the <b>later</b> discount" in owner.open("/replay?ignore=*.lock").text

    form = owner.open(f"/replay?brain=shop&at={then}").form("Replay")
    typed = {"ignore": " nope\r\n\r\n*.lock \r\n", "fence": CART, "since": "2026-03-02T00:00Z", "by": "codex"}
    page = owner.open(f"{form.action}?{urlencode(form.fields | typed)}")
    for shown in (
        "Replayed 1 delegation by codex; 1 would be graded otherwise, 1 with another verdict.",
        "The pattern nope, to ignore, matches no recorded path.",
        "unpredicted → stayed",
        "Unpredicted 1 0",
    ):
        assert shown in page.text
    assert all(f"brain=shop&at={then}" in link for link in page.links if link.startswith(("/deleg", "/calib")))
    [link] = [link for link in page.links if history[1] in link]
    assert "These rules grade it differently. Flipped by uv.lock." in owner.open(link).text


@pytest.mark.parametrize(("name", "typed"), [("fence", "../<other>"), ("since", "soon")])
def test_a_wrong_entry_is_refused_under_the_form_which_keeps_it(app, name, typed):
    page = Visitor(app).open(f"/replay?{urlencode({name: typed})}")
    assert ("invalid_input" in page.text, "Replayed" in page.text) == (True, False)
    assert (page.form("Replay").fields | page.typed)[name] == typed


def test_a_delegations_page_and_the_command_explain_a_grade_in_the_same_words(app, remit, repo):
    name = remit("delegate", f"Round the discount in {PRICES}. Do not touch {CART}.")["delegation_id"]
    repo.write({PRICES: "changed\n", CART: "changed\n"})
    remit("debrief", name, "--outcome", "success", "--finding", "Cents", "--verify", "echo $((6 * 7)) failed; false")
    remit("debrief", name, "--amend", "--reason", "Flaky", "--verify", "echo $((7 * 8)) failed; false")
    for text in (remit.text("replay", name), Visitor(app).open(f"/delegations/{name}").text):
        assert text.count(f"{CART}, which the task seemed to forbid") == 2
        assert text.count("claim_contradicted: success was claimed, but a check failed") == 2
        for shown in ("42 failed", "56 failed", "Cents", "Amended: Flaky", "Today's rules give the recorded grade."):
            assert shown in text


def test_both_name_an_excerpt_by_its_commit_and_say_that_the_change_fell_in_its_place(app, remit, repo):
    packet = remit("delegate", f"Round the discount in {PRICES}")
    excerpt, lines = packet["excerpts"][0], (repo.root / PRICES).read_text().splitlines(keepends=True)
    lines[excerpt["end_line"] - 1] = "    return 0\n"
    repo.write({PRICES: "".join(lines)})
    fell = f"{excerpt['name']} ({PRICES}:{excerpt['line']})"
    assert fell in remit.text("debrief", "--outcome", "success")
    named = f"{PRICES}:{excerpt['line']}-{excerpt['end_line']} ({excerpt['name']}) at {excerpt['commit'][:12]}"
    name = packet["delegation_id"]
    for text in (remit.text("replay", name), Visitor(app).open(f"/delegations/{name}").text):
        assert (fell in text, named in text) == (True, True)
    assert remit("replay", name, "--ignore", PRICES)["today"]["map_grade"]["in_places"] is None


def test_calibrations_page_has_the_trusted_figures_beside_all(app, remit, history):
    remit("debrief", history[2], "--amend", "--reason", "Unseen", "--evidence", "")
    text = Visitor(app).open("/calibration").text
    assert "Touched paths 6 Trusted: 4 Unpredicted 1 Trusted: 1 Breaches 1 Trusted: 0" in text
