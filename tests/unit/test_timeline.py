"""The timeline's bars stay on its axis, whatever the span and wherever the clocks change."""

import random
import time
from types import SimpleNamespace

import pytest

from remit.adapters.hall.timeline import MAX_TICKS, timeline
from remit.domain.instants import DAY, HOUR, Instant, plus


@pytest.fixture(autouse=True)
def berlin(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def line(agent, start, seconds):
    return SimpleNamespace(agent=agent, parent=None, started_at=start, last_at=plus(start, seconds))


def test_a_subagents_lane_follows_its_sessions_and_a_bar_is_cut_to_the_times_asked_for():
    nine = Instant("2026-03-02T08:00:00.000Z")
    lines = [
        line("coder", plus(nine, -DAY), DAY + HOUR),
        line("editor", nine, 4 * HOUR),
        line("coder/1", plus(nine, HOUR), HOUR),
    ]
    drawn = timeline(lines, nine, None)
    assert [label for _, label in drawn.ticks] == ["09:00", "10:00", "11:00", "12:00", "13:00"]
    assert [(lane.agent, lane.is_subagent, lane.bars[0].x, lane.bars[0].width) for lane in drawn.lanes] == [
        ("coder", False, 0, 25),
        ("coder/1", True, 25, 25),
        ("editor", False, 0, 100),
    ]


@pytest.mark.parametrize("change", ["2026-03-29T01:00:00.000Z", "2026-10-25T01:00:00.000Z"])
def test_every_bar_lies_on_the_axis_around_a_change_of_the_clocks(change):
    chance = random.Random(1)
    for _ in range(500):
        seconds = 10 ** chance.uniform(0, 8)
        drawn = timeline([line("coder", plus(change, chance.uniform(-2, 2) * min(seconds, DAY)), seconds)], None, None)
        places, bar = [x for x, _ in drawn.ticks], drawn.lanes[0].bars[0]
        assert (places == sorted(set(places)), 2 <= len(places) <= MAX_TICKS + 2) == (True, True)
        assert 0 <= bar.x < bar.x + bar.width <= 100.01
