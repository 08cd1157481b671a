"""Many real processes at little cost: each is forked from a server that has already imported Remit."""

import multiprocessing
import os
import signal
import time
from contextlib import suppress
from importlib.util import find_spec

import psutil

from remit.adapters.cli.root import COMMANDS

PATIENCE_S = 120
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("pytest", "rich.table", "tests.support.workloads", "remit.adapters.store.sqlite"),
        *(["remit.adapters.store.postgres"] if find_spec("psycopg") else []),
        *(f"remit.adapters.cli.{module}" for module in set(COMMANDS.values())),
        *(
            f"remit.adapters.{name}"
            for name in ("codemap.codemap", "git.changes", "git.repositories", "process.host_processes")
        ),
    ]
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
