"""The landing queue in the terminal."""

from collections.abc import Sequence

from remit.adapters import phrases
from remit.adapters.cli import screen
from remit.adapters.cli.screen import Tone, Toned
from remit.domain.instants import Instant
from remit.domain.limits import clip
from remit.domain.wording import ago
from remit.service.queries.landing_queue import QueueItem


def render_queue(items: Sequence[QueueItem], now: Instant) -> None:
    screen.say()
    screen.heading(f"Landing queue: {phrases.queue_counts(items)}")
    rows = [
        (Toned(each.mission_id, Tone.NAME), clip(each.title, 40), ago(each.since, now), step_of(each)) for each in items
    ]
    screen.table((), rows)


def step_of(item: QueueItem) -> Toned:
    return Toned(phrases.queue_step(item), Tone.GOOD if item.receipt else Tone.WARN if item.is_under_way else Tone.BAD)
