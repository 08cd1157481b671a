"""Land and push, against a bare repository."""

import pytest

from remit.domain.stamps import Verb
from remit.service.owner import landing, landing_recovery
from tests.integration.test_pre_push import write_script
from tests.support.candidates import waiting
from tests.support.forge import Remote, origin  # noqa: F401
from tests.support.hall import Form, Visitor
from tests.support.owner import Owner, offer

BUTTON = "Land and push"
GATE = "test ! -e a.py || test ! -e bad.py"


@pytest.fixture
def owner(app, remit):
    remit("brain", "set", "--gate", GATE)
    return Visitor(app)


def offered(owner, repo):
    return waiting(owner.hall.app, repo, GATE, work={"new.py": ""})[0]


def page_of(owner):
    return owner.open(next(link for link in owner.open("/").links if link.startswith("/push")))


def test_a_selection_lands_on_a_colleagues_work_and_leaves_without_the_one_set_aside(owner, remit, repo, origin):
    owner.add_passkey()
    waiting(owner.hall.app, repo, GATE, **{name: {f"{name}.py": ""} for name in ("a", "bad", "c")})
    heads = {name: repo.git("rev-parse", name) for name in ("a", "bad", "c")}
    theirs = origin.commit_on("trunk", "A colleague's")
    page = owner.submit(Form("/push", owner.open("/").selection("Land all", "msn_").fields))
    assert all(each in page.text for each in (str(origin.root), *(head[:12] for head in heads.values())))
    assert owner.submit(page.form(BUTTON)).text.count("Pushed to origin/trunk") == 2
    assert origin.refs == {"trunk": repo.head}
    pushed = origin.git("rev-list", "trunk").split()
    assert [each in pushed for each in (theirs, *heads.values())] == [True, True, False, True]
    assert remit("log", "verify")["stamps"]["signed"] > 0


def test_no_commit_leaves_unshown_and_nothing_lands_on_a_target_that_has_diverged(owner, remit, repo, origin):
    start, mission = repo.head, offered(owner, repo)
    form = page_of(owner).form(BUTTON)
    repo.commit("Private", {"notes.txt": ""})
    assert "has changed since the page showed it" in owner.submit(form).text
    assert remit("mission", "show", mission)["state"] == "waiting"

    mine, _ = repo.head, origin.commit_on("trunk", "Theirs")
    assert "Nothing was landed. Pull into trunk" in owner.submit(page_of(owner).form(BUTTON)).text
    assert repo.head == mine
    origin.git("update-ref", "refs/heads/trunk", start)
    repo.git("fetch", "-q")

    commit = f"git -C {repo.root} -c user.name=T -c user.email=t@example.invalid commit --allow-empty -m Meanwhile"
    remit("brain", "set", "--gate", f"test -e {repo.root}/.git/once || {{ touch {repo.root}/.git/once; {commit}; }}")
    assert "It has landed here. origin lacks 1 commit that" in owner.submit(page_of(owner).form(BUTTON)).text
    assert origin.refs == {"trunk": start}


def test_a_rejected_push_says_why_and_can_be_repeated_and_the_candidates_hook_never_runs(owner, remit, repo, origin):
    write_script(repo.root / ".githooks/pre-push", f"echo owner > {origin.root}/ran")
    repo.commit("Check before pushing")
    repo.git("config", "core.hooksPath", ".githooks")
    write_script(origin.root / "hooks/pre-receive", "echo trunk is protected; exit 1")
    mission, _ = offer(remit, repo, "work", {".githooks/pre-push": f"#!/bin/sh\necho agent > {origin.root}/ran\n"})
    page, again = page_of(owner), f"/missions/{mission}/push"
    assert "This work changes your pre-push hook: .githooks/pre-push" in page.text
    answer = owner.submit(page.form(BUTTON))
    assert all(each in answer.text for each in ("push_rejected", "It has landed here", "trunk is protected"))
    assert ((origin.root / "ran").read_text(), remit("mission", "show", mission)["state"]) == ("owner\n", "landed")

    assert again in answer.links
    (origin.root / "hooks/pre-receive").unlink()
    (origin.root / "ran").unlink()
    stale, mine = owner.open(again).form("Push again"), repo.commit("Mine")
    assert "has changed since the page showed it" in owner.submit(stale).text
    assert "Pushed to origin/trunk" in (answer := owner.press(again, "Push again")).text
    assert (origin.refs, (origin.root / "ran").read_text(), again in answer.links) == (
        {"trunk": mine},
        "owner\n",
        False,
    )


def test_a_squash_makes_the_branch_of_an_empty_remote_and_leaves_the_candidates_commits_behind(owner, remit, repo):
    remit("brain", "set", "--squash")
    empty, start = Remote.of(repo, "hub"), repo.head
    repo.git("push", "hub", ":trunk", "--receive-pack=git -c receive.denyDeleteCurrent=ignore receive-pack")
    offered(owner, repo)
    page = page_of(owner)
    assert "Commits that leave 1 Start" in page.text
    owner.submit(page.form(BUTTON))
    assert empty.git("rev-list", "trunk").split() == [repo.head, start]


def test_a_hall_that_dies_between_landing_and_pushing_leaves_that_on_the_card(owner, app, remit, repo, monkeypatch):
    mission, stamper = offered(owner, repo), Owner(app)
    [batch] = landing.queue(app, [stamper.subject(mission)], stamper.stamp(), Verb.LAND_AND_PUSH)
    landing.land(app, batch)
    assert "the target is being pushed" in owner.open("/").text
    monkeypatch.setattr(app.processes, "alive", lambda process: False)
    landing_recovery.recover_landings(app)
    assert "closed before its push was seen to end" in owner.open("/").text
