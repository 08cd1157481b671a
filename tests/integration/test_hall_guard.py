"""Every route, taken from the table, refuses a request that is not the owner's."""

import re

import pytest
from anyio.from_thread import start_blocking_portal

from remit.adapters.hall.acts.registry import ACTS
from remit.adapters.hall.auth import MAX_FORM_BYTES
from remit.adapters.hall.routes import routes
from remit.domain.stamps import Verb
from tests.support.hall import Visitor
from tests.support.owner import offer
from tests.support.plain_shop import repo  # noqa: F401


@pytest.fixture
def owner(app, remit, repo):
    remit("brain", "set", "--gate", "true", "--target", "trunk")
    offer(remit, repo, "work", {"new.txt": ""})
    return Visitor(app)


def every_route(owner):
    return [("POST" if "POST" in r.methods else "GET", re.sub(r"{.*}", "1", r.path)) for r in routes(owner.hall)]


def test_every_route_refuses_whatever_is_not_the_owners(owner, remit, app):
    fields, site = owner.open("/").form("Land").fields, owner.hall.auth.site
    stranger, forger = owner.stranger(), owner.stranger()
    forger.cookies.set(owner.hall.auth.cookie, *Visitor(app).client.cookies.values())
    own = {"Origin": site}
    never = {
        "no cookie": (stranger, own, fields),
        "another Hall's cookie": (forger, own, fields),
        "another host": (owner.client, own | {"Host": "example.invalid:7364"}, fields),
        "another site": (owner.client, {"Origin": "http://example.invalid"}, fields),
        "another port": (owner.client, {"Origin": "http://localhost:1"}, fields),
        "a sandbox": (owner.client, {"Origin": "null"}, fields),
        "a frame": (owner.client, own | {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}, fields),
    }
    never_posted = {
        "no origin": (owner.client, {}, fields),
        "no token": (owner.client, own, fields | {"csrf": ""}),
        "a wrong token": (owner.client, own, fields | {"csrf": "é" * 43}),
    }
    before = remit("log", "head")

    with start_blocking_portal() as portal:  # Otherwise each of some 500 requests starts an event loop.
        stranger.portal = forger.portal = owner.client.portal = portal
        for method, path in every_route(owner):
            for flaw, (client, headers, form) in (never | never_posted if method == "POST" else never).items():
                answer = client.request(method, path, headers=headers, data=form if method == "POST" else None)
                assert (answer.status_code, answer.text[:22]) == (403, "human_gesture_required"), (path, flaw)
        assert remit("log", "head") == before
        owner.post("/acts/land", fields)
        owner.wait()
        assert "Landed on trunk" in owner.open("/").text


def test_with_a_passkey_enrolled_no_act_passes_unsigned(owner, remit):
    owner.add_passkey()
    fields, before = owner.open("/").form("Land").fields, remit("log", "head")
    assert set(ACTS) == set(Verb)
    for verb in ACTS:
        answer = owner.post(f"/acts/{verb}", fields | {"origin": "human-passkey"})
        assert (answer.status_code, "passkey_required" in answer.text) == (403, True), verb
    assert remit("log", "head") == before


def test_a_subject_that_is_not_an_acts_own_is_refused_in_words(owner, remit):
    fields, before = owner.open("/").form("Land").fields, remit("log", "head")
    for verb in set(ACTS) - {Verb.REMOVE_PASSKEY, Verb.DISARM}:  # With nothing to undo, these two do nothing.
        for subjects in ("", "a b", "a:b", "a:b:c", "../x"):
            answer = owner.post(f"/acts/{verb}", fields | {"subjects": subjects})
            assert (answer.status_code // 100, "system_error" in answer.text) == (4, False), (verb, subjects)
    assert remit("log", "head") == before


def test_a_request_cannot_name_its_origin_a_head_of_another_log_or_a_way_out(owner, remit):
    form = owner.open("/").form("Stamp only")
    for seen in (f"1:{'0' * 64}", f"999999:{'0' * 64}"):
        assert "stale_head" in owner.submit(form, seen=seen).text
    answer = owner.post(form.action, form.fields | {"origin": "human-passkey", "back": "//example.invalid"})
    assert answer.history[0].headers["location"] == f"{owner.hall.auth.root}/"
    assert remit("log", "show", "--topic", "landing")["events"][0]["payload"]["stamp"]["origin"] == "human-ui"


def test_no_answer_can_be_framed_cached_or_load_from_elsewhere(owner):
    for answer in (owner.client.get("/"), owner.client.get("/nowhere"), owner.stranger().get("/")):
        policy = answer.headers["content-security-policy"]
        assert set(re.findall(r" ([^ ;]+)(?:;|$)", policy)) == {"'none'", "'self'"}
        assert "frame-ancestors 'none'" in policy
        assert answer.headers["cache-control"] == "no-store"


def test_a_huge_form_is_refused(owner):
    assert owner.submit(owner.open("/").form("Land"), note="x" * MAX_FORM_BYTES).status == 413
