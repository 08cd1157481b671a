"""The model: weighted sums of signals for functions and files, a second look along links, then probabilities."""

import math
from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest

from remit.domain.ranking.candidates import Candidates
from remit.domain.ranking.function_matching import Functions
from remit.domain.ranking.links import Link
from remit.domain.ranking.signals import Signals, Weights, scores_of, softmax
from remit.domain.values import Value

LEADERS = 8
FAR_BEHIND = -8.0
"""A function that scores this far below the best says no more against its file than one that scores less."""


class Ranking(Value, frozen=True):
    """Of files or of functions. Each list but `order` is by position among the candidates."""

    order: list[int]
    """Positions, best first."""
    shares: list[float]
    probabilities: list[float]
    signals: Signals
    odds: Signals
    """The figures that the probabilities were made from."""


def rank(candidates: Candidates, weights: Weights) -> tuple[Ranking, Ranking]:
    """Rank the files, and then their functions."""
    merits = merits_of(candidates.functions, weights)
    own = candidates.signals | best_functions(candidates, merits)
    first = scores_of(own, weights, candidates.pulled)
    linked = second_look(candidates, first)
    shares = softmax(scores_of(linked, weights, first))
    files = _ranking(shares, own | linked, _odds_signals("odds", shares, candidates.is_for_report), weights)
    signals = _place_signals(candidates.functions, merits, files.shares)
    shares = softmax(scores_of(signals, weights, [0.0] * len(merits)))
    odds = _odds_signals("place_odds", shares, candidates.is_for_report)
    odds["place_odds.file"] = [math.log(files.probabilities[file] + 1e-4) for file in candidates.functions.files]
    return files, _ranking(shares, signals, odds, weights)


def merits_of(functions: Functions, weights: Weights) -> list[float]:
    """Score each function on its own text, with 0 for the best."""
    scores = scores_of(functions.signals, weights, [0.0] * len(functions.files))
    best = max(scores, default=0.0)
    return [score - best for score in scores]


def best_functions(candidates: Candidates, merits: Sequence[float]) -> Signals:
    """What a file's functions say of it. One whose functions were not read is in the middle."""
    best = dict(sorted(zip(candidates.functions.files, merits, strict=True)))
    column = (best.get(position, FAR_BEHIND / 2) for position in range(len(candidates.paths)))
    return {"functions.best": [max(merit, FAR_BEHIND) / 2 for merit in column]}


def _place_signals(functions: Functions, merits: Sequence[float], file_shares: Sequence[float]) -> Signals:
    """A function is as likely as its file is, and competes with the others of that file."""
    together: defaultdict[int, float] = defaultdict(float)
    for file, merit in zip(functions.files, merits, strict=True):
        together[file] += math.exp(merit)
    return {
        "place.merit": merits,
        "place.file": [math.log(file_shares[file] + 1e-6) for file in functions.files],
        "place.rivals": [math.log(together[file] + 1e-9) for file in functions.files],
    }


def second_look(candidates: Candidates, scores: Sequence[float]) -> Signals:
    """Rescore the candidates: each leader lends its share to the files that it is linked to."""
    shares = softmax(scores)
    lent = {link: [0.0] * len(shares) for link in Link}
    for leader in nlargest(LEADERS, range(len(shares)), key=shares.__getitem__):
        for link, others in candidates.links(leader).items():
            for position, strength in others.items():
                lent[link][position] += shares[leader] * strength
    of_kind: defaultdict[int, float] = defaultdict(float)
    for kind, share in zip(candidates.kinds, shares, strict=True):
        of_kind[kind] += share
    together = zip(lent[Link.CO_CHANGE], shares, strict=True)
    return {
        "kind.crowded": [math.log(of_kind[kind] + 0.01) for kind in candidates.kinds],
        **{f"{link}.lent": [math.sqrt(value) for value in column] for link, column in lent.items()},
        # Having changed with a leader matters most to a file that had little of its own.
        "co_change.gain": [math.log1p(value / (5 * share + 5e-4)) for value, share in together],
    }


def _odds_signals(family: str, shares: Sequence[float], is_for_report: bool) -> Signals:
    """Give the figures that a probability is fitted on.

    A share understates it, as tasks change several files. A report leaves more doubt than its shares show.
    """
    logs, count = [math.log(share + 1e-9) for share in shares], len(shares)
    return {
        f"{family}.bias": [1.0] * count,
        f"{family}.share": logs,
        f"{family}.rest": [-math.log(1.02 - share) for share in shares],
        f"{family}.leader": [-math.log(1.02 - max(shares, default=0.0))] * count,
        f"{family}.report": [is_for_report] * count,
        f"{family}.report_share": [is_for_report * each for each in logs],
    }


def _ranking(shares: list[float], signals: Signals, odds: Signals, weights: Weights) -> Ranking:
    logits = scores_of(odds, weights, [0.0] * len(shares))
    order = sorted(range(len(shares)), key=lambda position: -shares[position])
    return Ranking(order, shares, [1 / (1 + math.exp(-logit)) for logit in logits], signals, odds)
