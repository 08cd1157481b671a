import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urljoin

import pytest

from remit.adapters.hall.routes import PAGES
from tests.support.browser import Terminal, chromium, open_hall, plug_in_authenticator, recording_browser
from tests.support.owner import offer
from tests.support.plain_shop import repo  # noqa: F401
from tests.support.runners import eventually

SPY_ON_NOTIFICATIONS = """
window.rung = [];
window.Notification = class { static permission = "granted"; constructor(title, { body }) { rung.push(body); } };
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def sign_in(browser, remit):
    remit("brain", "set", "--gate", "true")
    with open_hall(remit) as terminal:
        contexts, complaints = [], []

        def sign_in(**options):
            contexts.append(context := browser.new_context(**options))
            context.add_init_script(SPY_ON_NOTIFICATIONS)
            page = context.new_page()
            page.on("pageerror", lambda error: complaints.append(error))
            page.on("console", lambda said: "Content Security Policy" in said.text and complaints.append(said.text))
            page.goto(terminal.link())
            return page

        yield sign_in
        for context in contexts:
            context.close()
    assert complaints == []


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def test_the_owner_ratifies_sees_a_collision_and_lands_two_candidates_with_a_passkey(sign_in, remit, repo):
    page = sign_in()
    set_verified = plug_in_authenticator(page)
    button(page, "Add a passkey").click()
    page.get_by_text("The passkey is enrolled").wait_for()

    page.get_by_role("link", name="Map").click()
    button(page, "Ratify all").click()
    page.get_by_text("Ratified ").first.wait_for()
    assert {block["state"] for block in remit("block", "list")["blocks"]} == {"ratified"}

    page.get_by_role("link", name="Tray").click()
    for agent in ("coder", "editor"):
        remit.as_agent(agent)("presence", "beat", "--path", "shop/cart.txt")
    page.get_by_text("coder and editor are both changing shop/cart.txt").wait_for()

    first, _ = offer(remit, repo, "first", {"shop/first.txt": "1\n"}, "The first")
    second, _ = offer(remit, repo, "second", {"shop/second.txt": "2\n"}, "The second")
    page.locator(f"#{second}").get_by_text("Gate green").wait_for()
    eventually(lambda: page.title() == "(2) Tray · Remit")  # A refresh can show a card one poll before it rings.
    assert sorted(page.evaluate("rung")) == ["The first", "The second"]

    button(page.locator(f"#{first}"), "Land").dblclick()
    page.get_by_text("Landed on trunk").wait_for()
    page.get_by_role("link", name="The second").click()
    page.get_by_text("Runs the gate on the merge").wait_for()
    page.wait_for_load_state()  # Unlike a person, a script can press a key on a page that is not yet drawn.
    button(page, "Land").focus()
    page.keyboard.press("Enter")
    page.get_by_text("was stamped").wait_for()
    assert repo.git("log", "--merges", "--format=%s").splitlines() == ["The second", "The first"]

    third, _ = offer(remit, repo, "third", {"shop/third.txt": "3\n"})
    set_verified(False)
    page.get_by_role("link", name="Tray").click()
    button(page, "Land").click()
    page.get_by_text("The passkey did not answer").wait_for()
    assert remit("mission", "show", third)["phase"] == "merge_wait"
    verified = remit("log", "verify")
    assert (verified["git_witnesses"], verified["stamps"]["signed"]) == (2, verified["stamps"]["stamped_events"] - 1)


def test_a_passkey_is_named_enrolled_once_signs_a_chosen_place_and_asks_before_it_goes(sign_in, remit):
    remit("block", "set", "cart", "--path", "shop")
    remit("report", "add", "--class", "bug", "--what", "It is slow")
    page = sign_in()
    plug_in_authenticator(page)
    page.get_by_role("link", name="Security").click()
    page.get_by_role("heading", name="Security").wait_for()
    page.get_by_label("The passkey's name").fill("Laptop")
    button(page, "Add a passkey").click()
    page.get_by_text("Laptop", exact=True).wait_for()
    button(page, "Add a passkey").click()
    page.get_by_text("That authenticator is enrolled already").wait_for()

    page.get_by_role("link", name="Reports").click()
    page.get_by_label("Where it belongs").select_option(label="shop: cart")
    button(page, "Charter").click()
    page.get_by_text("Chartered as").wait_for()
    [chartered] = remit("log", "show", "--topic", "report.chartered")["events"]
    place = "{brain_id}:{block_id}".format(**chartered["payload"])
    assert chartered["payload"]["stamp"]["act"]["choices"] == [["place", place]]

    page.get_by_role("link", name="Security").click()
    button(page, "Remove").click()
    page.get_by_text("Removing it turns signatures off").wait_for()
    button(page, "Remove the last passkey").click()
    page.get_by_text("None is enrolled").wait_for()
    assert remit("log", "verify")["stamps"]["signed"] == 2


@pytest.fixture
def neighbour():
    """Another local server, which keeps every request that it gets."""
    heard = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(f"{self.path}\n{self.headers}")
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<p>A neighbour")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://localhost:{server.server_port}/", heard
        server.shutdown()


def test_another_local_server_learns_neither_the_cookie_nor_the_path(sign_in, neighbour):
    (address, heard), page = neighbour, sign_in()
    [cookie], site = page.context.cookies(), urljoin(page.url, "/")
    with page.expect_popup() as popup:
        page.evaluate("(address) => void open(address)", address)
    page.evaluate("(address) => location.assign(address)", address)
    for visited in (popup.value, page):
        visited.get_by_text("A neighbour").wait_for()
        assert visited.evaluate("[document.referrer, document.cookie, opener]") == ["", "", None]
    assert len(heard) >= 2
    assert not any(secret in "".join(heard) for secret in (cookie["value"], cookie["path"], "Cookie"))

    for path in ("", "poll", "sign-in", "static/acts.js"):
        page.goto(address)
        with page.expect_response(site + path) as answer:
            page.evaluate("(address) => location.assign(address)", site + path)
        page.get_by_text("human_gesture_required").wait_for()
        assert (answer.value.status, cookie["path"] in page.url + page.content()) == (403, False)


@pytest.mark.parametrize("scripts", [True, False])
def test_the_links_file_signs_the_browser_in_and_is_then_gone(browser, remit, tmp_path, scripts):
    (user := tmp_path / "a user").mkdir()
    program, arguments = recording_browser(tmp_path)
    hall = Terminal(remit.with_env(HOME=user, BROWSER=program), "hall", "--port", "0", "--lost-passkey")
    with hall, browser.new_context(java_script_enabled=scripts) as context:
        page = context.new_page()
        page.goto(arguments(), wait_until="commit")
        page.get_by_role("heading", name="Security").wait_for()
        assert list(user.iterdir()) == []
        assert page.reload().status == 200


def test_an_open_page_keeps_a_half_typed_note_and_never_swaps_the_diff_under_its_reader(sign_in, remit, repo):
    mission, work = offer(remit, repo, "work", {"shop/new.txt": "first try\n"})
    page = sign_in()
    page.goto(urljoin(page.url, f"missions/{mission}"))
    page.get_by_label("Note").fill("Half a thou")

    repo.commit("Meanwhile", {"other.txt": ""})
    page.get_by_text("Runs the gate on the merge").wait_for()
    page.keyboard.type("ght")
    assert page.get_by_label("Note").input_value() == "Half a thought"

    work.commit("Again", {"shop/new.txt": "second try\n"})
    remit.at(work)("mission", "gate", mission)
    page.get_by_text("The candidate was replaced").wait_for()
    assert "second try" not in page.content()
    button(page, "Land").click()
    page.get_by_text("stale_head").wait_for()


def test_what_is_typed_outlasts_an_update_a_reload_and_a_failed_passkey_and_reaches_the_agent(sign_in, remit, repo):
    mission, work = offer(remit, repo, "work", {"shop/new.py": "one = 1\ntwo = 2\nthree = 3\n"})
    page = sign_in()
    set_verified = plug_in_authenticator(page)
    button(page, "Add a passkey").click()
    page.get_by_text("The passkey is enrolled").wait_for()
    page.goto(urljoin(page.url, f"missions/{mission}"))
    page.get_by_text("Comment", exact=True).wait_for()
    numbers = page.locator(".diff .add td:nth-child(2)")
    numbers.nth(0).click()
    page.keyboard.type("Name these")
    numbers.nth(1).click(modifiers=["Shift"])
    repo.commit("Meanwhile", {"other.txt": ""})
    page.get_by_text("Runs the gate on the merge").wait_for()
    page.keyboard.type(" better.")

    page.route("**/drafts", lambda route: route.abort())
    page.get_by_label("Note").fill("Nearly.")
    page.unroute("**/drafts")
    page.reload()
    assert page.get_by_label("Lines 1\u20132").input_value() == "Name these better."
    set_verified(False)
    button(page, "Send back").click()
    page.get_by_text("passkey_required").wait_for()
    set_verified(True)
    button(page, "Reject").click()
    page.get_by_role("link", name="Keep it").click()
    assert page.get_by_label("Note").input_value() == "Nearly."
    button(page, "Send back").click()
    page.get_by_text("note not delivered").wait_for()
    [heard] = remit.at(work)("north")["feedback"]
    assert all(said in heard for said in ("Nearly.", "`shop/new.py:1-2`", "> two = 2\nName these better."))
    page.get_by_role("link", name="Work on work").first.click()
    page.get_by_text("Name these better.").first.wait_for()
    assert page.locator("textarea").count() == 0


def test_a_press_keeps_the_readers_place_and_shows_its_notice_there(sign_in, remit):
    claims = [remit("memory", "add", f"Rule {number} holds.")["claim_id"] for number in range(32)]
    page = sign_in(viewport={"width": 1280, "height": 500})
    page.get_by_role("link", name="Memory").click()

    def press(control, then):
        control.scroll_into_view_if_needed()
        before = page.evaluate("scrollY")
        control.click()
        then.wait_for()
        page.wait_for_load_state()
        assert page.evaluate("scrollY") == before > 500

    row, notice = page.locator(f"#{claims[10]}"), page.get_by_text("The claim is verified")
    press(button(row, "Verify"), notice)
    assert all(0 <= each.bounding_box()["y"] < 500 for each in (row, notice))
    button(page, "Close").click()
    assert notice.count() == 0
    press(page.get_by_role("link", name="Show more"), page.get_by_text("Rule 0 holds"))

    row.scroll_into_view_if_needed()
    before, address = page.evaluate("scrollY"), page.url
    row.locator("[data-act=promote-claim]").evaluate("(form) => (form.subjects.value = 'gone', form.requestSubmit())")
    page.get_by_role("link", name="Go back").click()
    page.wait_for_url(address)
    assert page.evaluate("scrollY") == before
    page.get_by_role("link", name="Memory").click()
    page.wait_for_url("**/memory")
    assert page.evaluate("scrollY") == 0


def test_the_slider_says_where_it_is_moved_and_the_past_asks_nothing_of_the_present(sign_in, remit):
    page, asked = sign_in(), []
    page.goto(urljoin(page.url, "map?at=2"))
    page.on("request", lambda request: asked.append(request.url.rpartition("/")[2]))
    page.get_by_label("Position").press("ArrowLeft")
    page.get_by_text("position 1").wait_for()
    said = page.locator("output").inner_text()
    page.wait_for_timeout(800)  # Longer than a live page waits between two polls.
    assert set(asked) - {"icon.svg"} == {"moment?at=1"}
    button(page, "Show").click()
    page.get_by_text(f"This is the past: {said}").wait_for()
    assert page.url.endswith("/map?at=1")


def test_a_phone_with_no_javascript_fits_every_page_and_can_send_back_and_land(sign_in, remit, repo):
    returned, _ = offer(remit, repo, "long", {f"shop/{'long' * 30}.txt": "x" * 500}, "Unbroken" * 30)
    offer(remit, repo, "work", {"shop/new.txt": ""})
    page = sign_in(java_script_enabled=False, viewport={"width": 360, "height": 740}, color_scheme="dark")
    assert page.locator("#top").bounding_box()["height"] < 60
    button(page, "Menu").click()
    page.get_by_role("link", name="Memory").click()
    page.get_by_role("heading", name="Memory").wait_for()
    root, pages = urljoin(page.url, "."), [path[1:] for path in PAGES if "{" not in path]
    for path in (*pages, "?at=1", f"missions/{returned}"):
        page.goto(root + path)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path

    page.get_by_label("Note").fill("Shorter, please.")
    page.get_by_text("Comment", exact=True).click()
    page.get_by_label("A comment on").fill("Wrap it.")
    page.get_by_label("Line numbers").fill("1")
    page.keyboard.press("Enter")
    button(page, "Add the comment").click()
    assert page.get_by_label("Line 1").input_value() == "Wrap it."
    button(page, "Send back").click()
    page.get_by_role("heading", name="Tray").wait_for()
    button(page, "Land").click()
    page.get_by_text("Landed on trunk").wait_for()
    assert remit("mission", "show", returned)["letters"][-1]["note"] == "Shorter, please."
    assert (repo.root / "shop/new.txt").exists()
