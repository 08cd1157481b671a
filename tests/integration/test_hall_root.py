"""The Hall lives under a random path. Every address stays under it, and nothing outside it gives it away."""

import re
from importlib.resources import files

import pytest

from tests.support.hall import Visitor
from tests.support.owner import offer
from tests.support.plain_shop import repo  # noqa: F401

HALL = files("remit.adapters.hall")


@pytest.mark.parametrize(
    ("folder", "bare_address"),
    [
        ("templates", r"""(?:href|src|action)=["'](?!#|\{\{).*|(?:href|src|action)="\{\{ *["']/.*"""),
        ("static", r"""(?<!address)[(=] ?["'`]/[a-z].*|url\(.*"""),
    ],
)
def test_no_template_or_script_spells_an_address_that_would_leave_the_root(folder, bare_address):
    found = {file.name: re.findall(bare_address, file.read_text()) for file in (HALL / folder).rglob("*.*")}
    assert {name: lines for name, lines in found.items() if lines} == {}


def test_every_kind_of_link_that_the_tray_leads_to_is_a_page_under_the_root(app, remit, repo):
    remit("brain", "set", "--gate", "true", "--target", "trunk")
    offer(remit, repo, "work", {"new.txt": ""})
    remit("delegate", "Mend the cart")
    owner, waiting, opened = Visitor(app), ["/"], set()
    while waiting:
        if (kind := re.sub(r"=[^&]*|#.*", "", path := waiting.pop())) not in opened:
            opened.add(kind)
            page = owner.open(path)
            assert page.status == 200, path
            waiting += page.links
    assert {"/static/acts.js", "/calibration", "/?at"} <= opened


def test_every_redirect_stays_under_the_root(app):
    owner = Visitor(app)
    auth = owner.hall.auth
    for path in (auth.link("/log"), "/sign-in", "/map/", "/outcomes/9", auth.site + auth.root):
        assert owner.client.get(path, follow_redirects=False).next_request.url.path.startswith(f"{auth.root}/"), path


def test_no_answer_from_outside_the_root_names_it_even_to_one_who_holds_the_cookie_and_the_token(app):
    owner = Visitor(app)
    auth, token = owner.hall.auth, owner.hall.auth.link().partition("?")[2]
    headers = {"Origin": auth.site, "Cookie": f"{auth.cookie}={owner.client.cookies[auth.cookie]}"}
    outside = ("/", "//", "/map/", "/poll", "/static/acts.js", f"/sign-in?{token}", "/acts/land", f"{auth.root}0/")
    for path in outside:
        for method in ("GET", "HEAD", "POST", "OPTIONS"):
            answer = owner.client.request(method, auth.site + path, headers=headers, data={"csrf": auth.csrf})
            assert (answer.status_code, answer.history) == (403, []), path
            assert auth.root[1:] not in f"{answer.text}{answer.headers.multi_items()}"
    assert [cookie.path for cookie in owner.client.cookies.jar] == [auth.root]
    assert Visitor(app).hall.auth.root != auth.root


def test_no_script_of_the_hall_can_be_made_a_service_worker(app):
    assert Visitor(app).client.get("/static/clock.js", headers={"Service-Worker": "script"}).status_code == 403
