"""Signals, and the arithmetic that every stage of the model does on them."""

import math
from collections.abc import Mapping, Sequence

Signals = dict[str, Sequence[float]]
"""By name, one value for each file or function that is ranked."""
Weights = Mapping[str, float]


def relative(column: Sequence[float]) -> list[float]:
    """Turn scores into shares of the best, so that a weight means the same for any task and any repository."""
    best = max(column, default=0.0)
    return [value / best for value in column] if best > 0 else list(column)


def scores_of(signals: Signals, weights: Weights, start: Sequence[float]) -> list[float]:
    scores = list(start)
    for name, column in signals.items():
        if (weight := weights.get(name, 0.0)) and any(column):
            scores = [score + weight * value for score, value in zip(scores, column, strict=True)]
    return scores


def softmax(scores: Sequence[float]) -> list[float]:
    best = max(scores, default=0.0)
    powers = [math.exp(score - best) for score in scores]
    total = sum(powers)
    return [power / total for power in powers]
