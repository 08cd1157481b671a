"""Finding a passage in a file that others have changed since.

Both are strings here, with one character for each distinct line, so that searching is `str.find`.
"""

from collections.abc import Callable, Iterator
from heapq import nsmallest
from itertools import islice
from typing import NamedTuple

MAX_PLACES = 12
"""A line that stands in more places than this starts no match, unless the lines after it make it rarer."""
MAX_SEED = 4
LONG_MATCH = 8
MAX_LOOKBACK = 60
GAP_COST, COST_PER_LINE, MAX_GAP_COST = 0.2, 0.02, 2.5
"""What a fit pays for lines that were put in or taken out between two of its matches. A unique line earns 1."""


class Match(NamedTuple):
    """`length` lines of the passage, from `start`, stand in the file at `at`."""

    start: int
    at: int
    length: int

    @property
    def shift(self) -> int:
        return self.at - self.start

    @property
    def indexes(self) -> range:
        return range(self.start, self.start + self.length)


class Fit(NamedTuple):
    """One way in which the passage lies in the file. Two matches overlap where a line could belong to either."""

    score: float
    matches: tuple[Match, ...]


def fits(passage: str, file: str, weigh: Callable[[Match], float], near: int | None) -> list[Fit]:
    """The places of a passage, the best first. No two share a match. Of many exact ones, the nearest are weighed."""
    if exact := nsmallest(MAX_PLACES, _places(passage, file), key=lambda at: abs(at - (near or 0))):
        whole = (Match(0, at, len(passage)) for at in exact)
        return sorted((Fit(weigh(match), (match,)) for match in whole), reverse=True)
    found: list[Fit] = []
    taken: set[Match] = set()
    for fit in sorted(_chained(_matches(passage, file), weigh), reverse=True):
        if taken.isdisjoint(fit.matches):
            found.append(fit)
            taken.update(fit.matches)
    return found


def _places(lines: str, file: str) -> Iterator[int]:
    at = -1
    while (at := file.find(lines, at + 1)) >= 0:
        yield at


def _matches(passage: str, file: str) -> list[Match]:
    """The longest runs that the two have in common, in the order of the file."""
    found, reached, start = [], dict[int, int](), 0
    while start < len(passage):
        longest_end = start
        for at in _seeds(passage, start, file):
            if reached.get(at - start, 0) <= start:
                found.append(match := _extended(passage, file, start, at))
                reached[match.shift] = match.start + match.length
                longest_end = max(longest_end, reached[match.shift])
        start = longest_end - 1 if longest_end - start >= LONG_MATCH else start + 1
    return sorted(found, key=lambda match: (match.at, match.start))


def _seeds(passage: str, start: int, file: str) -> list[int]:
    for length in range(1, MAX_SEED + 1):
        if len(places := list(islice(_places(passage[start : start + length], file), MAX_PLACES + 1))) <= MAX_PLACES:
            return places
    return []


def _extended(passage: str, file: str, start: int, at: int) -> Match:
    end, shift = start, at - start
    while start > 0 and start + shift > 0 and passage[start - 1] == file[start - 1 + shift]:
        start -= 1
    while end < len(passage) and end + shift < len(file) and passage[end] == file[end + shift]:
        end += 1
    return Match(start, start + shift, end - start)


def _chained(matches: list[Match], weigh: Callable[[Match], float]) -> list[Fit]:
    """For each match, the best fit that ends in it."""
    best: list[Fit] = []
    leader = Fit(0, ())  # So that a long row of stray matches cannot hide it.
    for match in matches:
        weight = weigh(match)
        score, before = weight, Fit(0, ())
        for fit in (*best[-MAX_LOOKBACK:], leader) if best and leader.matches else ():
            if fit.score + weight - GAP_COST <= score:
                continue
            last = fit.matches[-1]
            overlap = max(0, last.start + last.length - match.start, last.at + last.length - match.at)
            if overlap >= min(match.length, last.length):
                continue
            gap = max(match.start - last.start, match.at - last.at) - last.length
            cost = min(MAX_GAP_COST, GAP_COST + COST_PER_LINE * max(0, gap))
            cost += weigh(Match(match.start, match.at, overlap)) if overlap else 0
            if fit.score + weight - cost > score:
                score, before = fit.score + weight - cost, fit
        best.append(Fit(score, (*before.matches, match)))
        leader = max(leader, best[-1])
    return best
