"""Fitting the model's weights to trials, by Newton's method. Only tuning and the benchmark import this."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from remit.domain.ranking import model
from remit.domain.ranking.cases import Trial
from remit.domain.ranking.model import ODDS, Weights
from remit.domain.ranking.survey import MAX_ANCHORS

ROUNDS = 3
"""The second look depends on the weights, so its signals are worked out anew this many times."""
MAX_STEPS = 30
DECIMALS = 3

Array = NDArray[np.float64]


def fit(trials: Sequence[Trial], prior: Weights, stiffness: float) -> dict[str, float]:
    """The weights that best put each changed file above the unchanged ones, held towards `prior` by `stiffness`."""
    trials = [trial for trial in trials if trial.candidates.paths]
    usable = [trial for trial in trials if 0 < sum(_labels(trial)) < len(trial.candidates.paths)]
    weights = dict(prior)
    if usable:
        lists = _Lists(usable)
        direct = list(usable[0].candidates.signals)
        table = np.vstack([np.array([trial.candidates.signals[name] for name in direct]).T for trial in usable])
        if not prior:
            weights = lists.solve(table, direct, weights, prior, stiffness)
        for _ in range(ROUNDS):
            first = np.split(table @ _vector(weights, direct), lists.starts[1:])
            looks = [
                model.second_look(trial.candidates, own.tolist()) for trial, own in zip(usable, first, strict=True)
            ]
            linked = np.vstack([np.array(list(look.values())).T for look in looks])
            weights |= lists.solve(np.hstack([table, linked]), [*direct, *looks[0]], weights, prior, stiffness)
    weights |= _fit_odds(trials, weights, prior, stiffness)
    return {name: round(weight, DECIMALS) for name, weight in sorted(weights.items())}


class _Lists:
    """Every trial's candidates, end to end. A changed file competes only with the unchanged ones."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        labels = [_labels(trial) for trial in trials]
        sizes = [len(own) for own in labels]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self._owner = np.repeat(np.arange(len(trials)), sizes)
        self._changed = np.concatenate(labels)
        worth = np.array([trial.weight / sum(own) ** 0.5 for trial, own in zip(trials, labels, strict=True)])
        self._worth = self._changed * worth[self._owner]

    def solve(
        self, table: Array, names: list[str], start: Weights, prior: Weights, stiffness: float
    ) -> dict[str, float]:
        weights, centre = _vector(start, names), _vector(prior, names)

        def loss(trying: Array) -> float:
            misfit = self._worth @ np.logaddexp(0, -self._margins(table @ trying)[1])
            return float(misfit + stiffness / 2 * np.sum((trying - centre) ** 2))

        for _ in range(MAX_STEPS):
            gradient, curvature = self._slopes(table, weights)
            gradient += stiffness * (weights - centre)
            step = np.linalg.solve(curvature + stiffness * np.eye(len(names)), gradient)
            if gradient @ step < 1e-3:
                break
            before = loss(weights)
            while loss(weights - step) > before:
                step /= 2
            weights = weights - step
        return dict(zip(names, weights.tolist(), strict=True))

    def _margins(self, scores: Array) -> tuple[Array, Array]:
        """Each unchanged file's share among its like, and each file's lead over all of them together."""
        rivals = np.where(self._changed, -np.inf, scores)
        best = np.maximum.reduceat(rivals, self.starts)[self._owner]
        powers = np.exp(rivals - best)
        totals = np.add.reduceat(powers, self.starts)[self._owner]
        return powers / totals, scores - best - np.log(totals)

    def _slopes(self, table: Array, weights: Array) -> tuple[Array, Array]:
        shares, margins = self._margins(table @ weights)
        wins = _sigmoid(margins)
        pull = self._worth * (1 - wins)
        push = shares * np.add.reduceat(pull, self.starts)[self._owner]
        centred = table - np.add.reduceat(table * shares[:, None], self.starts)[self._owner]
        centred *= np.sqrt(push + pull * wins)[:, None]
        return table.T @ (push - pull), centred.T @ centred


def _fit_odds(trials: Sequence[Trial], weights: Weights, prior: Weights, stiffness: float) -> dict[str, float]:
    """Logistic regression on the files that would be offered."""
    rows, labels = [], []
    for trial in trials:
        ranking = model.rank(trial.candidates, weights)
        inputs, changed = model.odds_inputs(ranking.shares), _labels(trial)
        rows += [inputs[place] for place in ranking.order[:MAX_ANCHORS]]
        labels += [changed[place] for place in ranking.order[:MAX_ANCHORS]]
    table, centre = np.array(rows).reshape(-1, len(ODDS)), _vector(prior, ODDS)
    odds = np.zeros(len(ODDS))
    for _ in range(MAX_STEPS):
        chances = _sigmoid(table @ odds)
        gradient = table.T @ (chances - np.array(labels)) + stiffness * (odds - centre)
        curvature = (table.T * (chances * (1 - chances))) @ table + stiffness * np.eye(len(ODDS))
        odds = odds - np.linalg.solve(curvature, gradient)
    return dict(zip(ODDS, odds.tolist(), strict=True))


def _labels(trial: Trial) -> list[bool]:
    return [path in trial.answer for path in trial.candidates.paths]


def _vector(weights: Weights, names: Sequence[str]) -> Array:
    return np.array([weights.get(name, 0.0) for name in names])


def _sigmoid(values: Array) -> Array:
    return np.exp(-np.logaddexp(0, -values))
