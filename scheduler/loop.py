"""Repeating the tick, for `remit sweep --every` and for the Hall while it is open."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from apscheduler.schedulers.background import BackgroundScheduler

DEFAULT_EVERY_S = 20.0


@contextmanager
def repeating(sweep: Callable[[], object], every_s: float = DEFAULT_EVERY_S) -> Iterator[None]:
    """Call `sweep` in another thread, now and then at each interval, until the block ends.

    No two calls overlap, and those missed during a long one, or while the machine slept, become one.
    """
    logging.getLogger("apscheduler").setLevel(logging.ERROR)  # It warns of each call that it skips.
    scheduler = BackgroundScheduler(timezone=UTC)
    settings = {"max_instances": 1, "coalesce": True, "misfire_grace_time": None}
    scheduler.add_job(sweep, "interval", seconds=every_s, next_run_time=datetime.now(UTC), **settings)
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown()
