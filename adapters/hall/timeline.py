"""Pieces of work as bars in a lane for each agent. Each place runs from 0 to 100, and the template draws it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, time, timedelta

from remit.adapters.activity_phrases import who
from remit.adapters.moments import local
from remit.domain.instants import DAY, HOUR, MINUTE, Instant
from remit.domain.values import Value
from remit.service.queries.activity import WorkLine

MAX_TICKS = 6
_LEAST_WIDTH = 0.8
_STEPS_S = (
    *(minutes * MINUTE for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * HOUR for hours in (1, 2, 3, 4, 6, 12)),
    *(days * DAY for days in (1, 2, 7, 14, 28, 91, 364)),
)


class Bar(Value, frozen=True):
    number: int
    """Its line's place in the list, from 1."""
    line: WorkLine
    x: float
    width: float


class Lane(Value, frozen=True):
    agent: str
    is_subagent: bool
    bars: list[Bar]


class Timeline(Value, frozen=True):
    lanes: list[Lane]
    ticks: list[tuple[float, str]]


def timeline(lines: Sequence[WorkLine], since: Instant | None, until: Instant | None) -> Timeline:
    """Draw the stretch in which there was work. Sub-agents' lanes follow their session's."""
    spans = [
        (local(max(x.started_at, since or x.started_at)), local(min(x.last_at, until or x.last_at))) for x in lines
    ]
    marks, label = _marks(min(start for start, _ in spans), max(end for _, end in spans))

    def place(moment: datetime) -> float:
        return round(100 * ((moment - marks[0]) / (marks[-1] - marks[0])), 2)

    sessions: dict[str, dict[str, list[Bar]]] = defaultdict(lambda: defaultdict(list))
    for number, (line, (start, end)) in enumerate(zip(lines, spans, strict=True), 1):
        x, name = min(place(start), 100 - _LEAST_WIDTH), who(line)
        sessions[name.partition("/")[0]][name].append(Bar(number, line, x, max(round(place(end) - x, 2), _LEAST_WIDTH)))
    lanes = [
        Lane(name, name != top and top in agents, agents[name])
        for top, agents in sessions.items()
        for name in sorted(agents, key=top.__ne__)
    ]
    return Timeline(lanes, [(place(mark), f"{mark:{label}}") for mark in marks])


def _marks(first: datetime, last: datetime) -> tuple[list[datetime], str]:
    """Round times on the local clock, from at or before the first moment to at or after the last, and their format."""
    seconds = next((each for each in _STEPS_S if (last - first).total_seconds() / each < MAX_TICKS - 1), _STEPS_S[-1])
    step = timedelta(seconds=seconds)
    start = first - (first - datetime.combine(first.date(), time(), first.tzinfo)) % step
    if seconds > HOUR:  # Long steps keep to the clock when that is changed, and short ones elapse.
        start = start.replace(tzinfo=None)
    marks = [min(start.astimezone(), first)]
    while len(marks) < 2 or marks[-1] < last:
        marks.append((start + len(marks) * step).astimezone())
    return marks, "%m-%d" if seconds >= DAY else "%a %Hh" if seconds >= 12 * HOUR else "%H:%M"
