"""The real `remit hall` on a terminal, and a real browser."""

import os
import pty
import re
import select
import shutil
import signal
from contextlib import contextmanager

import pytest

from tests.support.programs import lacking
from tests.support.runners import eventually

PATIENCE_S = 60
_FEATURES_OFF = (
    # Chromium draws its address bar's menus and starts spare processes for each window, though nobody sees them.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess", "RenderDocument"),
    # This list replaces Playwright's own. Of that, these keep clicks from being lost and the browser off the network.
    *("PaintHolding", "AvoidUnnecessaryBeforeUnloadCheckSync", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable"),
    *("AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"),
    "PreconnectToSearch",
)
_FLAGS = ["--disable-gpu", "--disable-software-rasterizer", f"--disable-features={','.join(_FEATURES_OFF)}"]


class Terminal:
    def __init__(self, remit, *args):
        self._screen, inner = pty.openpty()
        self.process = remit.start(*args, stdin=inner, stdout=inner, stderr=inner)
        os.close(inner)

    def read(self, pattern):
        said = ""
        while not (found := re.search(pattern, said)):
            assert select.select([self._screen], [], [], PATIENCE_S)[0], said
            try:
                said += os.read(self._screen, 4096).decode()
            except OSError:
                pytest.fail(f"It ended, having said: {said}")
        return found[0]

    def link(self):
        return self.read(r"http://\S+(?=\s)")

    def press_enter(self):
        os.write(self._screen, b"\n")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()
            os.close(self._screen)


def open_hall(remit, *flags):
    return Terminal(remit, "hall", "--port", "0", "--no-open", *flags)


def recording_browser(folder):
    """A program for $BROWSER, and a function that waits for the arguments that it was started with."""
    program, told = folder / "browser", folder / "arguments"
    program.write_text(f'#!/bin/sh\necho "$@" > "{told}.new" && mv "{told}.new" "{told}"\n')
    program.chmod(0o755)

    def arguments():
        eventually(told.exists)
        return told.read_text().strip()

    return program, arguments


@contextmanager
def chromium():
    """The one on PATH, or else Playwright's own."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        lacking("No browser test ran: Playwright is not installed.")
    with sync_playwright() as playwright:
        found = (
            *map(shutil.which, ("chromium", "chromium-browser", "google-chrome")),
            playwright.chromium.executable_path,
        )
        if (program := next((path for path in found if path and os.path.exists(path)), None)) is None:
            lacking("No browser test ran: there is no Chromium on PATH.")
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser
        browser.close()


def plug_in_authenticator(page):
    """Chromium's virtual one. It gives a function that sets whether the user passes verification."""
    session = page.context.new_cdp_session(page)
    session.send("WebAuthn.enable")
    options = {"protocol": "ctap2", "transport": "internal", "hasResidentKey": True, "hasUserVerification": True}
    added = session.send("WebAuthn.addVirtualAuthenticator", {"options": options | {"isUserVerified": True}})
    return lambda verified: session.send("WebAuthn.setUserVerified", added | {"isUserVerified": verified})
