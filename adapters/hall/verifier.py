"""The log's verification, kept off the path of a page: a long log takes seconds."""

import threading
import time

from remit.adapters.failures import refusing
from remit.domain.refusals import Refusal
from remit.service.app import App
from remit.service.log.verification import Verified, verify

REST_FACTOR = 20
"""After a slow verification it rests this many times as long, so that an open page costs little."""
QUICK_S = 0.05
FIRST_WAIT_S = 1.0


class Verifier:
    def __init__(self, app: App) -> None:
        self._app = app
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None
        self._due = 0.0
        self._quick = True
        self.result: Verified | Refusal | None = None

    def latest(self) -> Verified | Refusal | None:
        """None while the first is still running."""
        with self._lock:
            if not (self._worker and self._worker.is_alive()) and time.monotonic() >= self._due:
                self._worker = threading.Thread(target=self._verify, daemon=True)
                self._worker.start()
            worker = self._worker
        if worker and self._quick:
            worker.join(FIRST_WAIT_S)
        return self.result

    def _verify(self) -> None:
        started = time.monotonic()
        try:
            with refusing():
                self.result = verify(self._app)
        except Refusal as refusal:
            self.result = refusal
        took = time.monotonic() - started
        self._quick = took < QUICK_S
        self._due = 0 if self._quick else time.monotonic() + REST_FACTOR * took
