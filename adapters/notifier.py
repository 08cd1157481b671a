"""The owner's notification command, run by a shell."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import Future, wait
from threading import Thread

import msgspec

from remit.domain.home import Notification
from remit.domain.limits import clip
from remit.domain.secrets import is_erased, mask
from remit.domain.text import printable_line
from remit.service.ports.notifier import Notice

_OUTPUT_BYTES = 300
_READ_BYTES = 32 * 1024
"""More is masked than is kept, so that a secret is whole when it is looked for."""


class ShellNotifier:
    def send(self, notification: Notification, notices: Sequence[Notice], patience_s: float) -> list[str]:
        if notices and is_erased(notification.command):
            return ["A secret was erased from the notification command, so it is not run. Set it again."]
        outcomes = [_start(notification, notice) for notice in notices]
        wait(outcomes, patience_s)
        return [failure for outcome in outcomes if outcome.done() and (failure := outcome.result())]


def _start(notification: Notification, notice: Notice) -> Future[str | None]:
    """Start the command for one notice. A title is anyone's text, so it goes beside the command, never into it."""
    told = {
        "REMIT_MISSION": notice.mission_id,
        "REMIT_BRAIN": notice.brain,
        "REMIT_TITLE": printable_line(notice.title),
        "REMIT_COMMIT": notice.commit,
        "REMIT_QUESTION": printable_line(notice.question or ""),
        "PATH": notification.search_path or os.environ.get("PATH", os.defpath),
    }
    output = tempfile.TemporaryFile()  # noqa: SIM115 - It lives as long as the command. A pipe would break when the tick ends.
    with tempfile.TemporaryFile() as given:
        given.write(msgspec.json.encode(notice) + b"\n")
        given.seek(0)
        streams = {"stdin": given, "stdout": output, "stderr": output}
        process = subprocess.Popen(  # type: ignore[call-overload]
            notification.command, shell=True, cwd="/", env=os.environ | told, start_new_session=True, **streams
        )
    outcome: Future[str | None] = Future()

    def watch() -> None:
        with output:
            status = process.wait()
            output.seek(0)
            said = clip(mask(output.read(_READ_BYTES).decode(errors="replace")), _OUTPUT_BYTES)
        failure = f"The notification command exited with {status}" + (f": {said}" if said else ".")
        outcome.set_result(failure if status else None)

    Thread(target=watch, daemon=True).start()
    return outcome
