import json
import os
import signal
import socket
from urllib.parse import urlsplit

import httpx
import psutil
import pytest

from tests.support.browser import Terminal, open_hall, recording_browser
from tests.support.hall import Page
from tests.support.owner import offer
from tests.support.plain_shop import repo  # noqa: F401


def test_with_no_terminal_the_hall_does_not_open(remit):
    process = remit.start("hall", "--port", "0", "--no-open", "--json")
    assert (json.loads(process.communicate(timeout=60)[0])["refused"], process.returncode) == (
        "human_gesture_required",
        1,
    )


@pytest.mark.parametrize("marker", ["AI_AGENT", "REMIT_RUN"])
def test_an_agent_with_a_terminal_gets_no_link(remit, marker):
    with open_hall(remit.with_env(**{marker: "1"})) as terminal:
        assert "http" not in terminal.read(r"(?s).*human_gesture_required.*Next")
        assert terminal.process.wait(60) == 1


def test_a_link_works_once_enter_gives_another_and_no_secret_reaches_the_disk(remit, home):
    remit("block", "list")
    with open_hall(remit) as terminal, httpx.Client(trust_env=False) as owner, httpx.Client(trust_env=False) as other:
        link = terminal.link()
        signed_in = owner.get(link)
        assert {"httponly", "samesite=strict"} <= set(signed_in.headers["set-cookie"].lower().split("; "))
        assert other.get(link).status_code == 403
        assert owner.get(link, follow_redirects=True).status_code == 200
        terminal.press_enter()
        assert other.get(terminal.link(), follow_redirects=True).status_code == 200
        stored = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
        assert not any(secret.encode() in stored for secret in (link.partition("=")[2], *owner.cookies.values()))
        assert urlsplit(link).hostname == "localhost"
    assert terminal.process.returncode == 0


def test_closing_the_hall_ends_a_landings_gate_and_lands_nothing(remit, repo, tmp_path):
    remit("brain", "set", "--gate", "true")
    offer(remit, repo, "work", {"new.txt": ""})
    os.mkfifo(told := tmp_path / "pid")
    remit("brain", "set", "--gate", f"echo $$ > {told}; sleep 100")
    with open_hall(remit) as terminal, httpx.Client(trust_env=False, follow_redirects=True) as owner:
        tray = owner.get(terminal.link())
        form, root = Page(tray).form("Land"), str(tray.url).rstrip("/")
        origin = {"Origin": root.rpartition("/")[0]}
        owner.post(root + form.action, data=form.fields, headers=origin, timeout=60)
        gate = int(told.read_text())
    assert (psutil.pid_exists(gate), remit("board")["bell"]) == (False, 1)
    assert [each["refusal"]["code"] for each in remit("tray")["queue"]] == ["gate_interrupted"]


def test_ctrl_c_closes_the_hall_from_the_moment_that_it_shows_its_link(remit):
    with open_hall(remit) as terminal:
        terminal.link()
    assert terminal.process.returncode == 0


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_the_browser_gets_its_link_in_a_private_file_that_goes_with_the_hall(remit, tmp_path, ending):
    (user := tmp_path / "a user é").mkdir()
    (stale := user / "remit-sign-in-12345678.html").touch()
    os.utime(stale, (0, 0))
    program, arguments = recording_browser(tmp_path)
    with Terminal(remit.with_env(HOME=user, BROWSER=program), "hall", "--port", "0") as terminal:
        link, given = terminal.link(), arguments()
        [file] = user.glob("remit-*")
        assert (given, file.stat().st_mode & 0o777, link in file.read_text()) == (file.as_uri(), 0o600, True)
        terminal.process.send_signal(ending)
        assert (terminal.process.wait(60), list(user.glob("remit-*"))) == (0, [])


def test_a_port_that_is_taken_is_named(remit):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with Terminal(remit, "hall", "--no-open", "--port", port) as terminal:
            terminal.read(f"The port {port} is in use")
            assert terminal.process.wait(60) == 1
