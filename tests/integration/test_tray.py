from freezegun import freeze_time

from tests.support.hall import Visitor
from tests.support.owner import offer
from tests.support.repository import SHOP, Repository


def test_remit_alone_tells_a_new_user_what_to_do(remit, tmp_path):
    assert "remit demo" in remit.at(tmp_path).text()


def test_the_tray_shows_what_needs_the_owner_in_every_brain_from_any_folder(remit, repo, tmp_path):
    remit("brain", "set", "--gate", "true")
    waiting, _ = offer(remit, repo, "fix", {"shop/prices.py": "rounded = True\n"})
    depot = remit.at(Repository.create(tmp_path / "depot", SHOP))
    failed = depot("mission", "open", "Count the stock")["mission_id"]
    depot("mission", "post", failed, "--phase", "failed")
    breach = depot("delegate", "Round the discount", "--fence", "billing")["delegation_id"]
    depot("debrief", breach, "--touched", "billing/invoice.py", "--outcome", "success")
    depot("--agent", "counter", "presence", "beat")

    tray = remit.at(tmp_path)("tray")
    assert (tray["bell"], tray["non_claims"], tray["spend"]["runs"]) == (1, [], 0)
    screen = remit.at(tmp_path).text()
    places = [screen.index(word) for word in (waiting, failed, breach, "depot on trunk")]
    assert places == sorted(places)


def test_a_bad_grade_leaves_the_tray_after_three_days(remit):
    with freeze_time("2030-01-01") as clock:
        remit("delegate", "Round the discount")
        remit("debrief", "--touched", "shop/prices.py", "--outcome", "failure")
        assert len(remit("tray")["badly_graded"]) == 1
        clock.move_to("2030-01-05")
        assert remit("tray")["badly_graded"] == []


def test_the_command_and_the_page_list_the_same_things_in_the_same_order(app, remit, repo):
    def graded(task, touched, outcome):
        name = remit("delegate", task, "--fence", "billing")["delegation_id"]
        remit("debrief", name, "--touched", touched, "--outcome", outcome)
        return name

    def failed(title):
        name = remit.at(repo.worktree(title))("mission", "open", title)["mission_id"]
        remit("mission", "post", name, "--phase", "failed")
        return name

    remit("brain", "set", "--gate", "true", "--target", "trunk")
    merged, older, newer = (offer(remit, repo, name, {f"{name}.py": name})[0] for name in ("merged", "older", "newer"))
    repo.git("merge", "merged")
    breach = graded("Round the discount", "billing/invoice.py", "success")
    failure = graded("Round the discount again", "shop/prices.py", "failure")
    first_failed, last_failed = failed("first"), failed("last")
    remit.as_agent("a-reader")("presence", "beat", "--intent", "read")
    for agent in ("x-writer", "y-writer"):
        remit.as_agent(agent)("presence", "beat", "--path", "shop/cart.py")

    screen, page = remit.text("tray"), Visitor(app).open("/")
    for shown in (screen, page.html.partition('id="tray"')[2]):  # Above that, the page has the collisions.
        for expected in ([older, newer, merged, breach, failure, "x-writer", "a-reader"], [last_failed, first_failed]):
            assert sorted(expected, key=shown.index) == expected
    for words in ("already in trunk", "Badly graded"):
        assert (words in screen, words in page.text) == (True, True)
    assert [each["mission_id"] for each in remit("tray")["waiting"]] == [older, newer, merged]
