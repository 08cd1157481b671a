"""Many real processes at little cost: each is forked from a server that has already imported Remit."""

import multiprocessing
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil

PATIENCE_S = 120
_PROJECT = Path(__file__).parents[2]
_PRELOADED = (
    *("domain", "projections", "service", "scheduler"),
    *(f"adapters/{name}" for name in ("cli", "codemap", "git", "process", "runners", "store")),
)
_FORKS = multiprocessing.get_context("forkserver")


def _modules_in(folder):
    files = (_PROJECT / folder).rglob("[a-z]*.py")
    return [".".join(("remit", *file.relative_to(_PROJECT).with_suffix("").parts)) for file in files]


_FORKS.set_forkserver_preload(
    ["pytest", "rich.table", "freezegun", "unittest.mock", *(name for each in _PRELOADED for name in _modules_in(each))]
)


class Worker:
    """Runs `work(tell, *arguments)` in this test's environment. What it tells survives its death."""

    def __init__(self, work, *arguments):
        self._told, telling = _FORKS.Pipe(duplex=False)
        self._process = _FORKS.Process(target=_run, args=(dict(os.environ), telling, work, arguments), daemon=True)
        self._process.start()
        telling.close()

    def hear(self):
        assert self._told.poll(PATIENCE_S), "the worker has gone silent"
        return self._told.recv()

    def finish(self):
        told = self._rest()
        assert self._process.exitcode == 0
        return told

    def dies(self):
        """Wait for it to kill itself."""
        self._rest()
        assert self._process.exitcode == -signal.SIGKILL

    def kill(self, after_s):
        time.sleep(after_s)
        self._process.kill()
        told = self._rest()
        assert self._process.exitcode in (0, -signal.SIGKILL)
        return told

    def _rest(self):
        told = []
        try:
            while True:
                told.append(self.hear())
        except EOFError:
            self._process.join(PATIENCE_S)
        return told


def _run(environment, telling, work, arguments):
    os.environ.clear()
    os.environ.update(environment)
    os.set_inheritable(telling.fileno(), False)
    work(telling.send, *arguments)


def together(count, work, *arguments):
    """All that `count` workers told, each having waited for the others to be ready."""
    gate = _FORKS.Barrier(count)
    workers = [Worker(_after, gate, work, number, *arguments) for number in range(count)]
    return [told for worker in workers for told in worker.finish()]


def _after(tell, gate, work, *arguments):
    gate.wait(PATIENCE_S)
    work(tell, *arguments)


def wait_for_group(group):
    """Until the children of a killed worker have ended by themselves."""
    deadline = time.monotonic() + PATIENCE_S
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            while os.getpgid(process.pid) == group and process.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.01)
