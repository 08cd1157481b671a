"""Reading files in other processes, one for each core.

`multiprocessing` would start each with the working directory on its import path, and so could run a repository's
`signal.py`. Forking is unsafe in a server that has threads.
"""

import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue

from remit.adapters.codemap.readings import Reading, read
from remit.domain.refusals import Code, Refusal

FILES_PER_REQUEST = 16

_Files = Sequence[tuple[str, bytes]]


class Workers:
    def __init__(self, count: int) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        self._processes = [
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(count)
        ]
        self._threads = ThreadPoolExecutor(count)
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        for process in self._processes:
            self._idle.put(process)

    def read(self, files: _Files) -> Iterator[Reading]:
        """Read the files on all cores, and give their readings in the order given."""
        requests = (files[start : start + FILES_PER_REQUEST] for start in range(0, len(files), FILES_PER_REQUEST))
        for readings in self._threads.map(self._send, requests):
            yield from readings

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with suppress(BrokenPipeError):
                process.communicate()

    def _send(self, files: _Files) -> list[Reading]:
        process = self._idle.get()
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(files, process.stdin)
            process.stdin.flush()
            readings: list[Reading] = pickle.load(process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            message = "A process that was reading files has died."
            raise Refusal(Code.SYSTEM_ERROR, message, "Try again.", files=[path for path, _ in files]) from None
        finally:
            self._idle.put(process)
        return readings


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears it too, and ends this process.
    with suppress(EOFError, BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as answers:
        while True:
            pickle.dump([read(path, content) for path, content in pickle.load(sys.stdin.buffer)], answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
