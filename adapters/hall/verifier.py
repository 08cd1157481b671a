"""The log's verification, kept off the path of a page: a long log takes seconds."""

import threading
import time

from remit.adapters.failures import refusing
from remit.domain.refusals import Refusal
from remit.service.app import App
from remit.service.log import Verified, verify

REST_FACTOR = 20
"""After verifying a long log it rests this many times as long, so that an open page costs little."""
SHORT_LOG = 2_000
"""Up to this many events, each visit waits for a verification of its own."""
WAIT_S = 2.0


class Verifier:
    def __init__(self, app: App) -> None:
        self._app = app
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None
        self._due = 0.0
        self.result: Verified | Refusal | None = None

    def latest(self, events: int) -> Verified | Refusal | None:
        """Give the last result, or None while the first is still running, and start another if one is due."""
        short = events <= SHORT_LOG
        with self._lock:
            if not (self._worker and self._worker.is_alive()) and (short or time.monotonic() >= self._due):
                self._worker = threading.Thread(target=self._verify, daemon=True)
                self._worker.start()
            worker = self._worker
        if worker and short:
            worker.join(WAIT_S)
        return self.result

    def _verify(self) -> None:
        started = time.monotonic()
        try:
            with refusing():
                self.result = verify(self._app)
        except Refusal as refusal:
            self.result = refusal
        self._due = time.monotonic() + REST_FACTOR * (time.monotonic() - started)
