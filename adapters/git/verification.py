"""Running the command that a grader gives to check an outcome."""

import os
import signal
import subprocess
from contextlib import suppress
from hashlib import file_digest
from tempfile import TemporaryFile

from remit.adapters.git.program import unbound_environment
from remit.domain.delegation.grades import Check
from remit.domain.instants import HOUR
from remit.domain.refusals import Code, Refusal
from remit.domain.secrets import mask

TIMEOUT_S = HOUR
TAIL_CHARACTERS = 2_000
# More is read than is kept, so that a secret is masked whole before the tail is cut.
_READ_BYTES = 32 * 1024
_UNRUNNABLE = {126: "is not executable", 127: "names a program that was not found", None: "did not end within an hour"}


def run_check(root: str, command: str) -> Check:
    """A command that could not run says nothing of the work, and must not spend its one outcome."""
    with TemporaryFile() as output:
        process = subprocess.Popen(
            ["/bin/sh", "-c", command],
            cwd=root,
            env=unbound_environment(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            status = process.wait(TIMEOUT_S)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        digest = file_digest(output, "sha256").hexdigest()
        output.seek(max(0, output.tell() - _READ_BYTES))
        tail = mask(output.read().decode(errors="replace"))[-TAIL_CHARACTERS:]
    if status is None or status in _UNRUNNABLE:
        raise Refusal(
            Code.GATE_UNRUNNABLE,
            f"The command to verify with {_UNRUNNABLE[status]}.",
            "Mend the command and debrief again; nothing was recorded.",
            command=command,
            exit_status=status,
            output_tail=tail,
        )
    return Check(command, status, digest, tail)
