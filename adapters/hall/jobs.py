"""Acts under way, and how they ended. Each runs in its own thread, since a landing can run a gate for minutes."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from remit.adapters.failures import refusing
from remit.adapters.phrases import refusal_line
from remit.domain.refusals import Code, Refusal
from remit.domain.stamps import Act
from remit.domain.values import Value

MAX_KEPT = 100
CLOSING_S = 15


class Notice(Value, frozen=True):
    text: str
    details: tuple[str, ...] = ()
    good: bool = True


@dataclass
class Job:
    number: int
    act: Act
    back: str
    """The page that it came from."""
    ended: threading.Event = field(default_factory=threading.Event)
    outcome: Notice | Refusal | None = None
    told: bool = False


class Jobs:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs: deque[Job] = deque(maxlen=MAX_KEPT)
        self.closing = threading.Event()
        self._started = 0

    def start(self, act: Act, back: str, perform: Callable[[], Notice]) -> Job:
        """Run an act in its own thread. A second click on the same act joins the first."""
        with self._lock:
            if same := next((job for job in self._jobs if job.act == act and job.outcome is None), None):
                return same
            self._started += 1
            self._jobs.append(job := Job(self._started, act, back))
        threading.Thread(target=_run, args=(job, perform), daemon=True).start()
        return job

    def find(self, number: int) -> Job | None:
        with self._lock:
            return next((job for job in self._jobs if job.number == number), None)

    def busy_with(self) -> list[str]:
        with self._lock:
            return [subject for job in self._jobs if job.outcome is None for subject in job.act.subjects]

    def take_notices(self) -> list[Notice]:
        """Give the outcomes that the owner has not been told yet, even if they left the page that waited for it."""
        notices = []
        with self._lock:
            for job in self._jobs:
                if job.outcome and not job.told:
                    job.told = True
                    notices.append(job.outcome if isinstance(job.outcome, Notice) else notice_of(job.outcome))
        return list(dict.fromkeys(notices))

    def close(self) -> None:
        """End the gates that are running, and let each act finish."""
        self.closing.set()
        for job in list(self._jobs):
            job.ended.wait(CLOSING_S)


def notice_of(refusal: Refusal) -> Notice:
    return Notice(refusal_line(refusal), (refusal.next_move,), good=False)


def _run(job: Job, perform: Callable[[], Notice]) -> None:
    try:
        with refusing():
            job.outcome = perform()
    except Refusal as refusal:
        job.outcome = refusal
    except Exception as error:
        logging.getLogger(__name__).exception("%s failed", job.act.verb)
        job.outcome = Refusal(
            Code.SYSTEM_ERROR, f"Remit failed with {type(error).__name__}.", "See the Hall's terminal."
        )
    finally:
        job.ended.set()
