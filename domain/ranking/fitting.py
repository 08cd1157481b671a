"""Fitting the model's weights to trials, by Newton's method. Only tuning and the benchmark import this."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from remit.domain.ranking.cases import Trial
from remit.domain.ranking.model import Ranking, best_functions, merits_of, rank, second_look
from remit.domain.ranking.signals import Signals, Weights
from remit.domain.ranking.survey import MAX_ANCHORS

ROUNDS = 3
"""The second look depends on the weights, so its signals are worked out anew this many times."""
MAX_STEPS = 30
DECIMALS = 3

Array = NDArray[np.float64]
Labels = Sequence[bool | None]
"""Whether each was changed, or None if that is not known."""


def fit(trials: Sequence[Trial], prior: Weights, stiffness: float) -> dict[str, float]:
    """The weights that best put each changed file above the unchanged ones, held towards `prior` by `stiffness`."""
    trials = [trial for trial in trials if trial.candidates.paths]
    usable = [trial for trial in trials if _teaches(file_labels(trial))]
    weights = dict(prior)
    if usable:
        lists = _Lists(list(map(file_labels, usable)), [trial.weight for trial in usable])
        direct, table = _table(
            trial.candidates.signals | best_functions(trial.candidates, merits_of(trial.candidates.functions, prior))
            for trial in usable
        )
        if weights.keys().isdisjoint(direct):
            weights |= lists.solve(table, direct, weights, prior, stiffness)
        for _ in range(ROUNDS):
            first = np.split(table @ _vector(weights, direct), lists.starts[1:])
            pairs = zip(usable, first, strict=True)
            linked, more = _table(second_look(trial.candidates, own.tolist()) for trial, own in pairs)
            weights |= lists.solve(np.hstack([table, more]), [*direct, *linked], weights, prior, stiffness)
    offers = ((rank(trial.candidates, weights)[0], file_labels(trial)) for trial in trials)
    return rounded(weights | fit_odds(offers, MAX_ANCHORS, prior, stiffness))


def fit_lists(lists: Iterable[tuple[Signals, Labels, float]], stiffness: float) -> dict[str, float]:
    """The weights that best put what was changed first, in lists that each have signals, labels and a weight."""
    signals, labels, worths = zip(*(each for each in lists if _teaches(each[1])), strict=True)
    names, table = _table(signals)
    return _Lists(labels, worths).solve(table, names, {}, {}, stiffness)


def fit_odds(
    rankings: Iterable[tuple[Ranking, Labels]], offered: int, prior: Weights, stiffness: float
) -> dict[str, float]:
    """Logistic regression on the first `offered` of each ranking, given which were changed."""
    signals: list[Signals] = []
    labels: list[bool] = []
    for ranking, changed in rankings:
        top = [position for position in ranking.order[:offered] if changed[position] is not None]
        signals.append({name: [column[position] for position in top] for name, column in ranking.odds.items()})
        labels += [bool(changed[position]) for position in top]
    if not labels:
        return {}
    names, table = _table(signals)
    odds, centre = np.zeros(len(names)), _vector(prior, names)
    for _ in range(MAX_STEPS):
        chances = _sigmoid(table @ odds)
        gradient = table.T @ (chances - np.array(labels)) + stiffness * (odds - centre)
        curvature = (table.T * (chances * (1 - chances))) @ table + stiffness * np.eye(len(names))
        odds = odds - np.linalg.solve(curvature, gradient)
    return dict(zip(names, odds.tolist(), strict=True))


def rounded(weights: Weights) -> dict[str, float]:
    return {name: round(weight, DECIMALS) for name, weight in sorted(weights.items())}


class _Lists:
    """Every trial's candidates, end to end. A changed one competes only with the unchanged ones."""

    def __init__(self, labels: Sequence[Labels], weights: Sequence[float]) -> None:
        sizes = [len(own) for own in labels]
        self.starts = np.cumsum([0, *sizes[:-1]])
        self._owner = np.repeat(np.arange(len(labels)), sizes)
        self._changed = np.array([label is True for own in labels for label in own])
        self._unchanged = np.array([label is False for own in labels for label in own])
        worth = np.array([weight / own.count(True) ** 0.5 for weight, own in zip(weights, labels, strict=True)])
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
        rivals = np.where(self._unchanged, scores, -np.inf)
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


def _table(lists: Iterable[Signals]) -> tuple[list[str], Array]:
    """Stack lists that have the same signals. Gives their names, and a row for each entry."""
    names: list[str] = []
    blocks = []
    for signals in lists:
        names = names or list(signals)
        blocks.append(np.array([signals[name] for name in names], dtype=float).T)
    return names, np.vstack(blocks)


def file_labels(trial: Trial) -> Labels:
    return [None if path in trial.unjudged else path in trial.answer for path in trial.candidates.paths]


def _teaches(labels: Labels) -> bool:
    return True in labels and False in labels


def _vector(weights: Weights, names: Sequence[str]) -> Array:
    return np.array([weights.get(name, 0.0) for name in names])


def _sigmoid(values: Array) -> Array:
    return np.exp(-np.logaddexp(0, -values))
