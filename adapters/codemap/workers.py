"""Reading files in other processes, side by side.

`multiprocessing` would start each with the working directory on its import path, and so could run a repository's
`signal.py`. Forking is unsafe in a server that has threads.
"""

import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock

from msgspec import msgpack

from remit.adapters.codemap.contents import in_batches
from remit.adapters.codemap.readings import Reading, read
from remit.domain.refusals import Code, Refusal

REQUEST_BYTES = 100_000
AHEAD_BYTES = 4_000_000
"""How much may be sent before the oldest answer is awaited. It keeps the others busy while one has a large file."""
HUGE_REQUEST_BYTES = 600_000
"""Parsing can take 150 times a file's size, which a process then keeps. So one worker gets all of the huge files."""

_File = tuple[str, bytes | None]
_Batch = list[tuple[str, Reading | None]]


def read_all(files: Iterable[_File]) -> Iterator[_Batch]:
    """Read files in this process, and give their readings in order, a batch at a time."""
    return map(_read, _requests(files))


def _requests(files: Iterable[_File]) -> Iterator[list[_File]]:
    return in_batches(((file, len(file[1] or b"")) for file in files), REQUEST_BYTES)


def _read(files: list[_File]) -> _Batch:
    return [(path, None if content is None else read(path, content)) for path, content in files]


class Workers:
    def __init__(self, count: int) -> None:
        self._workers = [_Worker() for _ in range(count)]
        self._threads, self._thread_for_huge = ThreadPoolExecutor(count), ThreadPoolExecutor(1)
        self._idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def read(self, files: Iterable[_File]) -> Iterator[_Batch]:
        """Do as `read_all` does. The workers read on while the caller is busy with a batch."""
        sent: deque[tuple[Future[bytes], int]] = deque()
        for request in _requests(files):
            size = max(REQUEST_BYTES, sum(len(content or b"") for _, content in request))
            if size > HUGE_REQUEST_BYTES:
                sent.append((self._thread_for_huge.submit(self._workers[0].ask, request), size))
            else:
                sent.append((self._threads.submit(self._ask_any, request), size))
            while sent and (sent[0][0].done() or sum(size for _, size in sent) > AHEAD_BYTES):
                yield msgpack.decode(sent.popleft()[0].result(), type=_Batch)
        while sent:
            yield msgpack.decode(sent.popleft()[0].result(), type=_Batch)

    def close(self) -> None:
        for worker in self._workers:
            worker.process.kill()
        for threads in (self._threads, self._thread_for_huge):
            threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            with suppress(BrokenPipeError):
                worker.process.communicate()

    def _ask_any(self, files: list[_File]) -> bytes:
        worker = self._idle.get()
        try:
            return worker.ask(files)
        finally:
            self._idle.put(worker)


class _Worker:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._turn = Lock()

    def ask(self, files: list[_File]) -> bytes:
        """Have files read. The answer stays encoded until it is needed, since it is far smaller so."""
        assert self.process.stdin
        assert self.process.stdout
        try:
            with self._turn:
                pickle.dump(files, self.process.stdin)
                self.process.stdin.flush()
                answer: bytes = pickle.load(self.process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            message = "A process that was reading files has died."
            raise Refusal(Code.SYSTEM_ERROR, message, "Try again.", files=[path for path, _ in files]) from None
        return answer


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears it too, and ends this process.
    with suppress(EOFError, BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as answers:
        while True:
            pickle.dump(msgpack.encode(_read(pickle.load(sys.stdin.buffer))), answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
