"""Runs a program that is not to be relied on: its time and output are bounded, and nothing of it outlives it."""

import hashlib
import os
import selectors
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from tempfile import TemporaryFile

from remit.adapters.process import trees
from remit.adapters.process.masking import MaskedStream, masked, secrets_given
from remit.domain.secrets import NOT_RUN, is_erased, mask
from remit.domain.secrets.known import KnownSecrets

MAX_STDOUT_BYTES = 8 * 1024 * 1024
"""A result is one line, and is of use only if it is whole."""
_TAIL_BYTES = 256 * 1024
# More is masked than is kept, so that a secret is whole when it is looked for.
_MASK_MARGIN_BYTES = 32 * 1024
_POLL_S = 0.05
_ASK_EVERY_S = 0.2
_LONGEST_GAP_S = 0.5
NOT_EXECUTABLE, NOT_FOUND = 126, 127


@dataclass(frozen=True)
class Ended:
    """How a program ended. The values of the secrets that it was given are masked in all its output."""

    status: int | None
    """None if it was ended from outside. A signal is 128 and its number, as in a shell."""
    timed_out: bool
    stdout: bytes
    """The end of standard output."""
    stderr: bytes
    """The end of standard error, if it was kept apart."""
    printed: bytes
    """The end of both streams."""
    digest: str
    """SHA-256 of all that it printed."""
    started: bool = True

    def tail(self, characters: int) -> str:
        return tail_of(self.printed, characters)


def tail_of(printed: bytes, characters: int) -> str:
    return mask(printed[-(4 * characters + _MASK_MARGIN_BYTES) :].decode(errors="replace"))[-characters:]


class _Output:
    def __init__(self, secrets: KnownSecrets, sink: Callable[[bytes], None] | None) -> None:
        self.stdout, self.stderr, self.printed = bytearray(), bytearray(), bytearray()
        self.digest, self.secrets = hashlib.sha256(), secrets
        # One for each stream, so that a line of one does not part a secret in the other.
        self.sinks = [MaskedStream(secrets, sink) for _ in range(2)] if sink else []

    def add(self, chunk: bytes, is_stdout: bool) -> None:
        self.digest.update(chunk)
        own = (self.stdout, MAX_STDOUT_BYTES) if is_stdout else (self.stderr, _TAIL_BYTES)
        for kept, limit in (own, (self.printed, _TAIL_BYTES)):
            kept += chunk
            del kept[:-limit]
        if self.sinks:
            self.sinks[is_stdout].write(chunk)

    def ended(self, status: int | None, timed_out: bool = False) -> Ended:
        status = 128 - status if status and status < 0 else status
        for sink in self.sinks:
            sink.close()
        stdout, stderr, printed = (
            masked(bytes(kept), self.secrets) for kept in (self.stdout, self.stderr, self.printed)
        )
        return Ended(status, timed_out, stdout, stderr, printed, self.digest.hexdigest())


def supervise(
    command: Sequence[str],
    cwd: str,
    environment: dict[str, str],
    timeout_s: float,
    *,
    stdin: bytes = b"",
    apart: bool = False,
    sink: Callable[[bytes], None] | None = None,
    stop: Callable[[], bool] | None = None,
    included: Iterable[str] = (),
    temporary: Iterable[str] = (),
    masks: bool = True,
) -> Ended:
    """Run a command to its end. `apart` keeps standard error out of `stdout`. `stop` is asked five times a second.

    `included` names the files that were copied in for it, from `cwd`, so that their secrets are masked too.
    `temporary` names files that the caller removes afterwards, so that they go even if it is killed.
    `masks` is false for a program that is asked for a secret.
    """
    secrets = secrets_given(environment, cwd, included) if masks else KnownSecrets()
    output, mark = _Output(secrets, sink), os.urandom(8).hex()
    warden = trees.if_killed(trees.__name__, [mark, *temporary])
    if is_erased(*command):
        output.add(f"{NOT_RUN}\n".encode(), False)
        return output.ended(NOT_EXECUTABLE)
    with TemporaryFile() as given, warden, selectors.DefaultSelector() as pipes:
        given.write(stdin)
        given.seek(0)
        try:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env=trees.marked(environment, mark) | {"PWD": cwd},
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if apart else subprocess.STDOUT,
                start_new_session=True,
                preexec_fn=trees.limit_marker(mark),
            )
        except OSError as error:
            output.add(f"{error.filename or command[0]}: {error.strerror}\n".encode(errors="replace"), False)
            failed = output.ended(NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE)
            return replace(failed, started=False)
        with process:
            for pipe in filter(None, (process.stdout, process.stderr)):
                pipes.register(pipe, selectors.EVENT_READ, pipe is process.stdout)
            try:
                status, timed_out = _wait_for(process, pipes, output, timeout_s, stop)
            finally:
                trees.end_tree(mark, process.pid)
            drained_by = _elapsed() + 1
            while _read(pipes, output, 0) and _elapsed() < drained_by:
                pass
    return output.ended(status, timed_out)


class AwakeClock:
    """Counts the seconds for which this process was awake. It must be read often: a long gap is taken for sleep.

    No clock of the system will do, since each goes on while a process is stopped, and some while a laptop sleeps.
    """

    def __init__(self) -> None:
        self._read_at, self._awake_s = _elapsed(), 0.0

    def __call__(self) -> float:
        before, self._read_at = self._read_at, _elapsed()
        self._awake_s += min(max(0.0, self._read_at - before), _LONGEST_GAP_S)
        return self._awake_s


def _elapsed() -> float:
    """Seconds on a clock that cannot be set."""
    return os.times().elapsed


def _wait_for(
    process: subprocess.Popen[bytes],
    pipes: selectors.BaseSelector,
    output: _Output,
    timeout_s: float,
    stop: Callable[[], bool] | None,
) -> tuple[int | None, bool]:
    awake, asked = AwakeClock(), 0.0
    while (status := process.poll()) is None:
        _read(pipes, output, _POLL_S if pipes.get_map() else _POLL_S / 10)
        if (now := awake()) >= timeout_s:
            return None, True
        if stop and now - asked >= _ASK_EVERY_S:
            asked = now
            if stop():
                return None, False
    return status, False


def _read(pipes: selectors.BaseSelector, output: _Output, wait_s: float) -> bool:
    ready = pipes.select(wait_s)
    for pipe, _ in ready:
        if chunk := os.read(pipe.fd, 65536):
            output.add(chunk, pipe.data)
        else:
            pipes.unregister(pipe.fileobj)
    return bool(ready)
