"""Every page of the registry is walked here, so a new one is held to the past and to its brain as soon as it exists."""

import re
import threading
from datetime import datetime
from difflib import unified_diff
from urllib.parse import parse_qs, urlsplit

import pytest

from benchmarks.sessions import Session
from remit.adapters.hall.jobs import Notice
from remit.adapters.hall.routes import CONFIRMATIONS, PAGES
from remit.domain.stamps import Act, Verb
from remit.service.attempts.tick import wait
from tests.support.hall import Visitor
from tests.support.memory import another_brain, promoted
from tests.support.owner import offer
from tests.support.plans import plans  # noqa: F401
from tests.support.reports import add, later
from tests.support.runners import FAULT, arm, repo, runners, till, workers_inline  # noqa: F401

ASKED = ("/memory?q=total", "/why?file=lib/total.sh", "/log?topic=mission", "/reports?fate=waiting")


@pytest.fixture
def owner(app):
    return Visitor(app)


@pytest.fixture
def session(repo, tmp_path):
    return Session(repo.worktree("hooked").root, tmp_path / "transcripts", "one", "claude-sonnet-4-5")


@pytest.fixture
def pages(app, remit, repo, runners, till, plans, workers_inline, session):
    """The address of each page, in a home that has something to show on all of them."""
    another_brain(remit)
    plans.add(first="")
    plans.start()
    wait(app)
    plans.add(second="")
    arm(till, "worker")
    add(remit, FAULT, kind="friction")
    promoted(remit, "The total is in cents.", "--evidence", "lib/total.sh")
    waiting, _ = offer(remit, repo, "work", {"lib/new.sh": "true\n"})
    session.turn("Print the date", ("bin/receipt.sh", "date --utc\n"))
    idle = remit("mission", "open", "Not started")["mission_id"]
    for agent in ("coder", "editor"):
        remit.as_agent(agent)("presence", "beat", "--path", "lib/total.sh")
    run = remit("run", "worker", "do-nothing")["run_id"]
    missions = [waiting, idle, remit("plan", "show", plans.plan_id)["missions"][0]["mission_id"]]
    missions += (each["mission_id"] for each in remit("board")["missions"] if each["runner_id"])
    delegation = remit("delegations")["delegations"][0]["delegation_id"]
    ids = {"missions": missions, "plans": [plans.plan_id], "runs": [run], "delegations": [delegation]}
    named = (path.format(id=each) for path in PAGES if "{" in path for each in ids[path.split("/")[1]])
    return [*(path for path in PAGES if "{" not in path), *named, *ASKED]


def asking(path, query):
    return f"{path}{'&' if '?' in path else '?'}{query}"


def destinations(page):
    """What each link and form asks for, but for those that say that they change the moment or the brain."""
    for tag, attributes in page.tags:
        address = urlsplit(attributes.get("href", "")) if tag == "a" else None
        if address and address.path.startswith("/") and not address.netloc:
            asked = {name: value for name, [value] in parse_qs(address.query).items()}
            yield attributes["href"], asked, attributes.get("data-changes")
    yield from ((form.action, form.fields, form.changes) for form in page.forms if form.method == "get")


def test_every_link_and_form_keeps_the_moment_and_the_brain(owner, remit, pages):
    then, forgotten = str(remit("log", "head")["position"]), []
    for wanted in ({"at": then, "brain": "shop"}, {"brain": "shop"}):
        for path in (*pages, "/missions/msn_none", "/nowhere"):
            page = owner.open(asking(path, "&".join(f"{name}={value}" for name, value in wanted.items())))
            assert page.status == (200 if path in pages else 404), (path, page.text)
            for address, asked, changes in destinations(page):
                forgotten += (
                    (path, address, name) for name in wanted.keys() - {changes} if asked.get(name) != wanted[name]
                )
    assert forgotten == []


def test_no_page_of_the_past_changes_with_the_present_or_can_act_on_it(owner, remit, repo, runners, session, pages):
    def read(path):
        page = owner.open(asking(path, f"at={then}"))
        assert (page.status, "could not be read" in page.text) == (200, False), path
        assert [form.action for form in page.forms if form.method == "post"] == [], path
        assert not re.search("live.js|data-live|data-ring|Notify me|class=.bell", page.html), path
        return re.sub(r'(type="range" min="0") max="\d+"', r"\1", page.html).splitlines()

    then = remit("log", "head")["position"]
    before = {path: read(path) for path in pages}
    shown = owner.open("/").form("Land")

    owner.add_passkey()
    owner.press("/", "Land", shown.fields["subjects"])
    session.turn("And the time", ("bin/receipt.sh", "date +%T\n"))
    session.end()
    offer(remit, repo, "later", {"later.sh": ""})
    remit("pause")
    (runners.folder / "worker.toml").unlink()
    repo.commit("Moved on", {"lib/total.sh": "# A first line.\n" + (repo.root / "lib/total.sh").read_text()})
    repo.git("branch", "-m", "elsewhere")
    owner.hall.sweep_failures = [Notice("The sweep failed.", good=False)]
    owner.hall.jobs.start(Act(Verb.TIDY, ("x",)), "/", lambda: Notice("Tidied.")).ended.wait()
    release, head = threading.Event(), remit("log", "head")
    owner.hall.jobs.start(Act(Verb.LAND, tuple(shown.fields["subjects"].split())), "/", release.wait)
    try:
        changed = {path: "\n".join(unified_diff(before[path], read(path), n=0)) for path in pages}
        assert not any(changed.values()), "\n".join(f"{path}\n{diff}" for path, diff in changed.items() if diff)
        assert remit("log", "head") == head
        assert "Tidied." in owner.open("/").text
    finally:
        release.set()


def test_a_runner_that_was_at_work_shows_nothing_of_what_it_printed_later(
    owner, app, remit, runners, till, workers_inline
):
    runners.add("talker", "echo Finished at last")
    mission = remit("mission", "open", "Say something")["mission_id"]
    queued = remit("log", "head")["position"]
    owner.press(f"/missions/{mission}", "Spawn")
    wait(app)
    past = owner.open(f"/missions/{mission}?at={queued + 1}")
    assert "Finished at last" in "".join(app.programs.read_log(mission, lambda: False))
    assert ("talker waits for its turn" in past.text, "Finished at last" in past.text) == (True, False)


def test_a_page_that_prepares_an_act_has_no_past(owner, remit, repo, till):
    mission, _ = offer(remit, repo, "work", {"new.sh": ""})
    for path in (path for method, path in CONFIRMATIONS if method == "GET"):
        page = owner.open(f"{path.format(id=mission)}?at={remit('log', 'head')['position']}")
        assert (page.status, "has no past" in page.text, page.buttons) == (400, True, ["Show"]), path


def test_the_future_is_not_called_the_past(owner, till):
    for moment in ("2999-01-01", "99999"):
        page = owner.open(f"/?at={moment}")
        assert (page.status, "the past" in page.text) == (400, False)


def test_a_time_that_was_typed_as_an_age_stands_still_in_links(owner, till):
    for path in (path for path in PAGES if "{" not in path):
        found = destinations(owner.open(f"{path}?at=2h"))
        [moment] = {asked["at"] for _, asked, changes in found if changes != "at"}
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]+Z", moment), path


def test_the_slider_shows_the_time_of_its_position(owner, remit, till):
    first = remit("log", "show", "--at", 1)["events"][0]["payload"]["at"]
    with later(3):
        remit("mission", "open", "Days later")
        for position in (0, 1):
            said = owner.client.get(f"/moment?at={position}").json()["said"]
            assert said == f"{datetime.fromisoformat(first).astimezone():%Y-%m-%d %H:%M:%S}, position {position}"
            assert said in owner.open(f"/map?at={position}").text


def test_an_unknown_brain_is_named_with_the_known_ones(owner, remit, till):
    for path in (path for path in PAGES if "{" not in path):
        page = owner.open(f"{path}?brain=shpo")
        assert (page.status, "No brain is named 'shpo'" in page.text, "shop" in page.text) == (404, True, True), path
        early = owner.open(f"{path}?brain=shop&at=1")
        assert (early.status, "could not be read" in early.text) == (200, False), path
        assert "did not know the brain shop yet" in early.text
    assert owner.open("/?brain=SHOP").status == owner.open("/?brain=").status == 200


def test_an_act_leads_on_in_the_brain_that_was_chosen(owner, remit, repo, till):
    first, second = (offer(remit, repo, name, {f"{name}.sh": ""})[0] for name in "ab")
    sent_back = owner.send(owner.open(f"/missions/{first}?brain=shop").form("Send back"), note="Again")
    rejected = owner.send(owner.press(f"/missions/{second}?brain=shop", "Reject").form("Reject"))
    assert (sent_back.url.query, rejected.url.query) == (b"brain=shop", b"brain=shop")
