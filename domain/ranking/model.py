"""The model: a weighted sum of signals, a second look that follows links from the leaders, then a probability."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest

from remit.domain.ranking.candidates import Candidates
from remit.domain.ranking.links import Link
from remit.domain.ranking.matching import Signals
from remit.domain.values import Value

LEADERS = 8
ODDS = ("odds.bias", "odds.share", "odds.rest", "odds.leader")
"""The weights that turn a share of the total score into a probability."""

Weights = Mapping[str, float]


class Ranking(Value, frozen=True):
    order: list[int]
    """Places among the candidates, best first."""
    shares: list[float]
    """By place, as the probabilities are."""
    probabilities: list[float]
    signals: Signals
    """Those of the second look included."""


def rank(candidates: Candidates, weights: Weights, pulled: Sequence[float] = ()) -> Ranking:
    """Rank the candidates. `pulled` is added first, so that what the caller knows spreads along the links too."""
    first = scores_of(candidates.signals, weights, pulled or [0.0] * len(candidates.paths))
    linked = second_look(candidates, first)
    scores = scores_of(linked, weights, first)
    shares = softmax(scores)
    odds = [weights.get(name, 0.0) for name in ODDS]
    logits = (sum(w * x for w, x in zip(odds, inputs, strict=True)) for inputs in odds_inputs(shares))
    return Ranking(
        sorted(range(len(scores)), key=lambda place: -scores[place]),
        shares,
        [1 / (1 + math.exp(-logit)) for logit in logits],
        candidates.signals | linked,
    )


def scores_of(signals: Signals, weights: Weights, start: Sequence[float]) -> list[float]:
    scores = list(start)
    for name, column in signals.items():
        if (weight := weights.get(name, 0.0)) and any(column):
            scores = [score + weight * value for score, value in zip(scores, column, strict=True)]
    return scores


def second_look(candidates: Candidates, scores: Sequence[float]) -> Signals:
    """Rescore the candidates: each leader lends its share to the files that it is linked to."""
    shares = softmax(scores)
    lent = {link: [0.0] * len(shares) for link in Link}
    for leader in nlargest(LEADERS, range(len(shares)), key=shares.__getitem__):
        for link, others in candidates.links(leader).items():
            for place, strength in others.items():
                lent[link][place] += shares[leader] * strength
    of_kind: defaultdict[int, float] = defaultdict(float)
    for kind, share in zip(candidates.kinds, shares, strict=True):
        of_kind[kind] += share
    signals: Signals = {"kind.crowded": [math.log(of_kind[kind] + 0.01) for kind in candidates.kinds]}
    for link, column in lent.items():
        signals[f"{link}.lent"] = [math.sqrt(value) for value in column]
        # A link matters most to a file that had little of its own.
        signals[f"{link}.gain"] = [
            math.log1p(value / (5 * share + 5e-4)) for value, share in zip(column, shares, strict=True)
        ]
    return signals


def odds_inputs(shares: Sequence[float]) -> list[tuple[float, float, float, float]]:
    """Give the figures that a probability is fitted on. A share understates it, as tasks change several files."""
    leader = -math.log(1.02 - max(shares, default=0.0))
    return [(1.0, math.log(share + 1e-9), -math.log(1.02 - share), leader) for share in shares]


def softmax(scores: Sequence[float]) -> list[float]:
    best = max(scores, default=0.0)
    powers = [math.exp(score - best) for score in scores]
    total = sum(powers)
    return [power / total for power in powers]
