"""Hands a sign-in link to a browser in a file that only the owner can read. Every user can read a command line."""

import html
import sys
import tempfile
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

LIFETIME_S = 120
"""How long a browser has to start and read the file."""
_PREFIX, _SUFFIX = "remit-sign-in-", ".html"
_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="0; url={link}">
<title>Remit</title>
<a href="{link}">Open the Hall</a>
"""


class LinkFile:
    """A page that leads to the link. It lies in the user's own folder: a snap reads no hidden one, and not /tmp."""

    def __init__(self) -> None:
        self._file: Path | None = None
        _remove_stale()

    def open_in_browser(self, link: str) -> None:
        try:
            descriptor, name = tempfile.mkstemp(_SUFFIX, _PREFIX, Path.home())
            self._file = Path(name)
            with open(descriptor, "w", encoding="utf-8") as file:
                file.write(_PAGE.format(link=html.escape(link)))
        except OSError as error:
            print(f"No browser was opened, so open the link yourself: {error}", file=sys.stderr)
            return
        # Opening waits for a program that $BROWSER names.
        opener = threading.Thread(target=webbrowser.open, args=(self._file.as_uri(),))
        for thread in (opener, threading.Timer(LIFETIME_S, self.close)):
            thread.daemon = True
            thread.start()

    def close(self) -> None:
        if self._file:
            self._file.unlink(missing_ok=True)


def _remove_stale() -> None:
    """Remove what a Hall that was killed left behind. Its link died with it."""
    for file in Path.home().glob(f"{_PREFIX}????????{_SUFFIX}"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > LIFETIME_S:
                file.unlink()
