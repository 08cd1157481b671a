"""Starts the Hall on loopback, and only from a person's terminal."""

import errno
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from remit.adapters.bootstrap import Remit
from remit.domain.callers import Caller
from remit.domain.refusals import Code, Refusal

_FREE_PORT_TRIES = 5


def at_terminal(caller: Caller) -> bool:
    return caller.marker is None and all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))


def serve(
    app: Remit,
    caller: Caller,
    port: int = 0,
    page: str = "/",
    open_browser: bool = True,
    say: Callable[[str], object] = print,
    *,
    announce: Callable[[str], object] | None = None,
    passkey_lost: bool = False,
) -> None:
    """Serve until interrupted. The sign-in link leads to `page`, and goes to `announce` if that is given."""
    if not at_terminal(caller):
        where = "in an agent's or runner's environment" if caller.marker else "with no terminal"
        message = f"The Hall is the owner's, and this was started {where}."
        next_move = "The owner runs `remit hall` in a terminal of their own."
        raise Refusal(Code.HUMAN_GESTURE_REQUIRED, message, next_move, marker=caller.marker)
    sockets = listen(port)
    # These take most of a second, which a refusal need not wait for.
    from remit.adapters.hall.link_file import LinkFile
    from remit.adapters.hall.server import HallServer, sweep_in_background
    from remit.adapters.hall.state import Hall

    hall = Hall(app, sockets[0].getsockname()[1], passkey_lost=passkey_lost)
    link_file = LinkFile()
    hall.auth.on_sign_in = link_file.close
    for ending in (signal.SIGHUP, signal.SIGTERM):  # Closing the terminal tidies up as Ctrl-C does.
        signal.signal(ending, lambda *_: signal.raise_signal(signal.SIGINT))

    def tell(link: str) -> None:
        say(f"The Hall is open. Sign in with this link, which works once:\n\n  {link}\n")
        say("Enter prints a new link. Ctrl-C closes the Hall.")

    def on_open() -> None:
        (announce or tell)(link := hall.auth.link(page))
        if open_browser and _has_display():
            link_file.open_in_browser(link)
        if announce is None:
            threading.Thread(target=_on_enter, args=(lambda: say(f"  {hall.auth.link(page)}"),), daemon=True).start()

    with suppress(KeyboardInterrupt), closing(link_file), sweep_in_background(hall):
        HallServer(hall, on_open).run(sockets)


def listen(port: int) -> list[socket.socket]:
    """Listen on both loopback addresses, so that a browser meets no other program whichever it takes for localhost."""
    for _ in range(1 if port else _FREE_PORT_TRIES):
        sockets = []
        try:
            sockets.append(socket.create_server(("127.0.0.1", port)))
            sockets.append(socket.create_server(("::1", sockets[0].getsockname()[1]), family=socket.AF_INET6))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                for opened in sockets:
                    opened.close()
                continue
            if not sockets:  # Otherwise this machine merely has no IPv6.
                raise
        return sockets
    next_move = "If a Hall is open there, use that one. Otherwise pass `--port 0`."
    raise Refusal(Code.SYSTEM_ERROR, f"The port {port} is in use.", next_move, port=port)


def _has_display() -> bool:
    """Say whether a browser can be opened. With no display, `webbrowser` would run a text browser in this terminal."""
    return sys.platform == "darwin" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))


def _on_enter(act: Callable[[], object]) -> None:
    # Reading the terminal from the background would otherwise stop the whole process.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTIN})
    with suppress(OSError):
        while os.read(sys.stdin.fileno(), 1024):
            act()
