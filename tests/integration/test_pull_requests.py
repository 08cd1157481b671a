"""Open pull request, against a bare repository and the real `gh`."""

import json
import re
import threading
from html import unescape
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from freezegun import freeze_time

from remit.domain.instants import DAY, plus
from remit.domain.pushes import decide
from tests.integration.test_imported_issues import issue
from tests.support.candidates import waiting_in_worktree
from tests.support.forge import HOST, Remote, forge, origin  # noqa: F401
from tests.support.hall import Visitor
from tests.support.owner import offer
from tests.support.repository import Repository

BUTTON = "Open pull request"


@pytest.fixture
def owner(app, remit):
    remit("brain", "set", "--gate", "true")
    return Visitor(app)


def offered(owner, repo):
    return waiting_in_worktree(owner.hall.app, repo, "work", {"new.py": ""})


def page_of(owner, mission):
    return owner.open(f"/missions/{mission}/pull-request")


def press(owner, page, **typed):
    body = unescape(re.search(r"<textarea name=\"text\".*?>(.*?)</textarea>", page.html, re.S)[1])
    return owner.submit(page.form(BUTTON), **{"text": body} | typed)


def state(remit, mission):
    return remit("mission", "show", mission)["state"]


def test_a_signed_request_holds_the_proof_rings_no_bell_and_is_merged_once_fetched(owner, remit, repo, origin, forge):
    owner.add_passkey()
    start, mine = repo.head, repo.commit("My own unpushed work", {"deploy/id_rsa": "key"})
    repo.commit("Drop the key again", {"deploy/id_rsa": None})
    mission, worktree = offer(remit, repo, "work", {"new.py": ""})
    assert f"/missions/{mission}/pull-request" in owner.open("/").links
    page, head = page_of(owner, mission), remit("log", "head")
    for shown in (str(origin.root), "2 other commits would leave too", mine[:12], worktree.head[:12]):
        assert shown in page.text
    assert "what looks like a secret: deploy/id_rsa" in page.text
    assert origin.refs.keys() == {"trunk"}

    assert "opened a pull request" in press(owner, page, title="--draft $(x)").text
    [made] = forge.requests
    assert (made["title"], made["headRefName"], made["baseRefName"]) == ("--draft $(x)", "work", "trunk")
    assert all(each in made["body"] for each in ("`true` was green", worktree.head, head["hash"]))
    assert origin.refs == {"trunk": start, "work": worktree.head}
    shown = remit("mission", "show", mission)
    assert (shown["state"], shown["pull_request"]["url"]) == ("in_review", f"https://{HOST}/acme/shop/pull/1")
    assert shown["pull_request"]["url"] in remit.text("mission", "show", mission)
    assert shown["pull_request"]["url"] in owner.open("/").html
    assert remit("board")["bell"] == 0
    assert remit("log", "verify")["stamps"]["signed"] == 2

    remit("notify", "set", "true")
    origin.commit_on("trunk", "Squashed", tree_of="work")
    with freeze_time(plus(shown["updated_at"], 30 * DAY)):
        swept = remit("sweep")
        assert (swept["closed"], swept["notified"], state(remit, mission)) == ([], [], "in_review")
        repo.git("fetch", "-q")
        assert state(remit, mission) == "merged"
        assert "Stamp all" in owner.open("/").buttons


def test_a_forks_branch_gets_a_request_on_its_parent_and_a_newer_candidate_joins_it(owner, remit, repo, origin, forge):
    fork = Remote.of(repo, "fork")
    fork.serve_as(repo, f"git@{HOST}:Coder/shop.git", "fork")
    repo.git("config", "branch.trunk.pushRemote", "fork")
    mission, worktree = offered(owner, repo)
    press(owner, page_of(owner, mission))
    assert (forge.requests[0]["repositoryId"], forge.requests[0]["headRefName"]) == ("acme/shop", "Coder:work")

    worktree.commit("More", {"more.py": ""})
    remit.at(worktree)("mission", "gate", mission)
    assert (state(remit, mission), remit("board")["bell"]) == ("waiting", 1)
    page = page_of(owner, mission)
    assert "The text below is added to it as a comment" in page.text
    assert "had a pull request already" in press(owner, page).text
    assert (len(forge.requests), fork.refs["work"], state(remit, mission)) == (1, worktree.head, "in_review")
    assert (worktree.head in forge.comments[0], "work" in origin.refs) == (True, False)


def test_a_second_clones_fix_for_an_issue_names_it_and_says_none_of_its_words(owner, remit, repo, origin, tmp_path):
    remit("report", "import", "-", stdin=json.dumps([issue()]))
    owner.press("/reports", "Charter")
    [mission] = remit("board")["missions"]
    repo.git("clone", "-q", origin.root, tmp_path / "second")
    second = Repository(tmp_path / "second")
    second.git("switch", "-c", "fix")
    second.commit(mission["title"], {"shop/prices.py": ""})
    remit.at(second)("mission", "gate", mission["mission_id"])
    page = page_of(owner, mission["mission_id"])
    assert (page.form(BUTTON).fields["title"], "Fixes #12" in page.text) == ("Fix #12 in shop", True)
    press(owner, page)
    assert origin.refs["fix"] == second.head


def test_where_gh_cannot_help_the_branch_is_pushed_and_the_link_shown(owner, remit, repo, forge, monkeypatch):
    forge.complaint = "Issues are closed"
    mission, _ = offered(owner, repo)
    answer = press(owner, page_of(owner, mission), text="My words")
    assert forge.complaint in answer.text
    monkeypatch.delenv("GH_TOKEN")
    page = page_of(owner, mission)
    assert "My words" in page.text
    for each in (answer, answer := press(owner, page)):
        assert f"https://{HOST}/acme/shop/compare/trunk...work?expand=1" in each.html
    assert "not logged in" in answer.text
    assert remit("mission", "show", mission)["pull_request"]["outcome"] == "pushed"


def test_no_setting_widens_the_push_and_no_login_is_shown(owner, remit, repo, origin):
    other, url = Remote.of(repo, "other"), "https://coder:pa55word@gitlab.example.invalid/acme/shop.git"
    origin.serve_as(repo, url)
    mission, worktree = offered(owner, repo)
    worktree.git("branch", "-u", "origin/trunk")
    worktree.git("tag", "-a", "v1", "-m", "A tag")
    settings = "push.default=upstream push.followTags=true push.recurseSubmodules=only remote.origin.mirror=true"
    for setting in (*settings.split(), "remote.origin.push=+refs/heads/*:refs/heads/*", "remote.pushDefault=other"):
        repo.git("config", *setting.split("="))
    answer = press(owner, page_of(owner, mission))
    assert (origin.refs, other.refs) == ({"trunk": repo.head, "work": worktree.head}, {"trunk": repo.head})
    assert "https://gitlab.example.invalid/acme/shop/-/merge_requests/new" in answer.html
    assert "pa55word" not in answer.html + remit.text("log", "export")


def test_a_rejection_and_a_crash_are_told_and_a_later_press_completes_it(owner, remit, repo, origin, monkeypatch):
    mission, worktree = offered(owner, repo)
    origin.git("branch", "work")
    theirs = origin.commit_on("work", "Someone else's")
    assert "It has commits that this push lacks" in press(owner, page_of(owner, mission), text="My words").text
    assert (origin.refs["work"], state(remit, mission)) == (theirs, "waiting")
    assert "push_rejected" in owner.open("/").text
    page = page_of(owner, mission)
    assert "My words" in page.text

    origin.git("branch", "-D", "work")
    with monkeypatch.context() as patched:
        patched.setattr(decide, "record_request", None)
        press(owner, page)
    assert (origin.refs["work"], state(remit, mission)) == (worktree.head, "waiting")
    assert "may have pushed the branch" in owner.open("/").text
    press(owner, page)
    assert state(remit, mission) == "in_review"


def test_nothing_leaves_that_the_page_did_not_show(owner, remit, repo, origin):
    start = repo.head
    repo.commit("A leak", {"leak.txt": "x"})
    repo.git("push", "-q")
    mission, _ = offered(owner, repo)
    page = page_of(owner, mission)
    origin.git("update-ref", "refs/heads/trunk", start)
    origin.commit_on("trunk", "Work after the leak was dropped")
    assert "origin lacks 1 commit that the page did not show" in press(owner, page).text
    repo.git("fetch", "-q")
    answer = press(owner, page, text="My words").text
    assert all(each in answer for each in ("has changed since the page showed it", "My words"))
    page = page_of(owner, mission)
    repo.git("remote", "set-url", "--push", "origin", Remote.of(repo, "other").root)
    assert "has changed since the page showed it" in press(owner, page).text
    assert origin.refs.keys() == {"trunk"}


def test_a_remote_that_wants_a_password_is_refused_and_nothing_asks(owner, remit, repo, origin, tmp_path, monkeypatch):
    class WantsLogin(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(401)

    (ask := tmp_path / "ask").write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    ask.chmod(0o700)
    repo.git("config", "core.askPass", ask)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    mission, _ = offered(owner, repo)
    with HTTPServer(("127.0.0.1", 0), WantsLogin) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        repo.git("remote", "set-url", "--push", "origin", f"http://coder@127.0.0.1:{server.server_port}/shop.git")
        assert "Remit asks for no password" in press(owner, page_of(owner, mission)).text
        server.shutdown()
    assert not (tmp_path / "asked").exists()


def test_the_page_says_that_work_beneath_it_was_squashed_and_would_show_again(owner, remit, repo, origin):
    offer(remit, repo, "below", {"below.py": "1\n"})
    mission, _ = offer(remit, repo, "above", {"above.py": ""}, on=["below"])
    assert "show that work again" not in page_of(owner, mission).text
    repo.commit("Below (#1)", {"below.py": "1\n"})
    repo.git("push", "origin", "trunk")
    assert "show that work again" in page_of(owner, mission).text
