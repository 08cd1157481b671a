"""Laying a plan's graph out for an SVG: a row for each depth, and each task under those that it stands on."""

from itertools import groupby
from statistics import fmean
from typing import NamedTuple

from remit.service.queries.plans import PlanSummary, TaskView

WIDTH, HEIGHT = 156, 50
_ACROSS, _DOWN, _MARGIN = 172, 84, 12


class Box(NamedTuple):
    task: TaskView
    x: int
    y: int


class Edge(NamedTuple):
    path: str
    is_turn: bool


class Graph(NamedTuple):
    boxes: list[Box]
    edges: list[Edge]
    columns: int
    width: int
    height: int
    box_width: int = WIDTH
    box_height: int = HEIGHT


def draw(plan: PlanSummary) -> Graph:
    links = [(before, task.key, False) for task in plan.missions for before in task.after]
    links += [(turn.behind, turn.key, True) for turn in plan.turns]
    rows = [list(row) for _, row in groupby(plan.missions, key=lambda task: task.depth)]
    widest, boxes = max(map(len, rows)), dict[str, Box]()

    def middle_above(task: TaskView) -> float:
        above = [boxes[before].x for before, key, _ in links if key == task.key and before in boxes]
        return fmean(above) if above else 0

    for depth, row in enumerate(rows):
        left = _MARGIN + (widest - len(row)) * _ACROSS // 2
        for place, task in enumerate(sorted(row, key=middle_above)):
            boxes[task.key] = Box(task, left + place * _ACROSS, _MARGIN + depth * _DOWN)
    edges = [Edge(_curve(boxes[before], boxes[key]), is_turn) for before, key, is_turn in links if before in boxes]
    size = (2 * _MARGIN + (widest - 1) * _ACROSS + WIDTH, 2 * _MARGIN + (len(rows) - 1) * _DOWN + HEIGHT)
    return Graph(list(boxes.values()), edges, widest, *size)


def _curve(upper: Box, lower: Box) -> str:
    """Join two boxes. A line that skips rows runs down the gap beside the upper one, so that it crosses few others."""
    x, y, to_x, to_y, bend = upper.x + WIDTH // 2, upper.y + HEIGHT, lower.x + WIDTH // 2, lower.y, _DOWN - HEIGHT

    def step(start: tuple[int, int], end_x: int) -> str:
        return f"C{start[0]} {start[1] + bend // 2} {end_x} {start[1] + bend // 2} {end_x} {start[1] + bend}"

    if to_y - y == bend:
        return f"M{x} {y}{step((x, y), to_x)}"
    gap = x + (_ACROSS // 2 if to_x >= x else -_ACROSS // 2)
    return f"M{x} {y}{step((x, y), gap)}V{to_y - bend}{step((gap, to_y - bend), to_x)}"
