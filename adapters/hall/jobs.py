"""Acts under way, and how they ended. Each runs in its own thread, since a landing can run a gate for minutes."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count

from msgspec.structs import replace

from remit.adapters.failures import refusing
from remit.adapters.phrases import refusal_line
from remit.domain.landing.presses import crashed
from remit.domain.refusals import Refusal
from remit.domain.stamps import Act, Verb
from remit.domain.values import Value

MAX_KEPT = 100
CLOSING_S = 15


class Notice(Value, frozen=True):
    text: str
    details: tuple[str, ...] = ()
    good: bool = True
    about: str | None = None
    """The title of the mission that it concerns."""
    page: str | None = None
    """Where to go on, if the page of the act has nothing left to decide."""


NO_NOTICE = Notice("")
"""The outcome of an act whose events show on the page by themselves."""


@dataclass
class Job:
    number: int
    act: Act
    back: str
    """The page that it came from."""
    about: str | None = None
    lane: str | None = None
    """Jobs of one lane run one after another."""
    ended: threading.Event = field(default_factory=threading.Event)
    outcome: Notice | Refusal | None = None
    told: bool = False


class Jobs:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs: deque[Job] = deque(maxlen=MAX_KEPT)
        self.closing = threading.Event()
        self._numbers = count(1)

    def start(self, act: Act, back: str, perform: Callable[[], Notice], about: str | None = None) -> Job:
        """Run an act in its own thread. A second click on the same act joins the first."""
        with self._lock:
            same = next((job for job in self._running() if job.act == act and job.lane is None), None)
            return same or self._begin(Job(next(self._numbers), act, back, about), perform)

    def start_in_turn(self, lane: str, act: Act, perform: Callable[[], Notice], about: str | None = None) -> Job:
        """Run the slow part of an act, which no request waits for, once the earlier jobs of its lane have ended."""
        with self._lock:
            earlier = [job for job in self._running() if job.lane == lane]
            return self._begin(Job(next(self._numbers), act, "/", about, lane), perform, earlier)

    def find(self, number: int) -> Job | None:
        with self._lock:
            return next((job for job in self._jobs if job.number == number), None)

    def busy_with(self, *, in_turn: bool = False) -> list[str]:
        """List the subjects of the jobs that have not ended, or only of those that run in turn."""
        with self._lock:
            return [subject for job in self._running() if job.lane or not in_turn for subject in job.act.subjects]

    def titles_of(self, verb: Verb) -> list[str]:
        """Name the missions for which the slow part of such an act is under way."""
        with self._lock:
            return [job.about for job in self._running() if job.lane and job.about and job.act.verb is verb]

    def take_notices(self) -> list[Notice]:
        """Give the outcomes that the owner has not been told yet, even if they left the page that waited for it."""
        notices = []
        with self._lock:
            for job in self._jobs:
                if job.outcome and job.outcome is not NO_NOTICE and not job.told:
                    job.told = True
                    notice = job.outcome if isinstance(job.outcome, Notice) else notice_of(job.outcome)
                    notices.append(replace(notice, about=job.about))
        return list(dict.fromkeys(notices))

    def close(self) -> None:
        """End the gates that are running, and let each act finish."""
        self.closing.set()
        for job in list(self._jobs):
            job.ended.wait(CLOSING_S)

    def _running(self) -> list[Job]:
        return [job for job in self._jobs if job.outcome is None]

    def _begin(self, job: Job, perform: Callable[[], Notice], after: Sequence[Job] = ()) -> Job:
        self._jobs.append(job)
        threading.Thread(target=_run, args=(job, perform, after), daemon=True).start()
        return job


def notice_of(refusal: Refusal) -> Notice:
    return Notice(refusal_line(refusal), (refusal.next_move,), good=False)


def _run(job: Job, perform: Callable[[], Notice], after: Sequence[Job]) -> None:
    for earlier in after:
        earlier.ended.wait()
    try:
        with refusing():
            job.outcome = perform()
    except Refusal as refusal:
        job.outcome = refusal
    except Exception as error:
        logging.getLogger(__name__).exception("%s failed", job.act.verb)
        job.outcome = crashed(error)
    finally:
        job.ended.set()
