"""Out-of-fold predictions of which reply wins, from the differences between the two replies.

The model is a ridge logistic regression with no intercept, so exchanging the replies exchanges the
prediction. It is fitted by Newton's method in one thread, which makes it the same on any machine.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from specaudit.arrays import Floats, Ints, kernel, offsets_of

RIDGE = 1.0
TIE = 2
"""Among wins of +1 and −1: half a win for each side."""
MAX_STEPS = 50
# Newton's decrement, in log-likelihood: a step this small leaves an error of about its square.
CONVERGED = 1e-2


@dataclass(frozen=True)
class Differences:
    """A sparse matrix, by rows: for each comparison, reply A's features less reply B's."""

    offsets: Ints
    columns: Ints
    values: Floats
    width: int

    @classmethod
    def of(cls, features: Iterable[Floats | Ints], most: Any = None) -> "Differences":
        """Given the `most` nonzero features in each row, it holds only one feature at a time."""
        if most is None:
            features = list(features)
            most = sum(feature != 0 for feature in features)
        offsets, column = offsets_of(most), -1
        columns, values = np.zeros(offsets[-1], np.int16), np.zeros(offsets[-1], np.float32)
        free = offsets[:-1].copy()
        for column, feature in enumerate(features):
            rows = np.flatnonzero(feature)
            slots = free[rows]
            columns[slots], values[slots] = column, feature[rows]
            free[rows] = slots + 1
        return cls(offsets, columns, values, column + 1)

    @classmethod
    def of_names(cls, a: Ints, b: Ints, width: int) -> "Differences":
        """+1 for A's name and -1 for B's, where both are known and differ: the Bradley-Terry model."""
        known = (a >= 0) & (b >= 0) & (a != b)
        columns = np.column_stack([a[known], b[known]]).ravel().astype(np.int16)
        return cls(offsets_of(2 * known), columns, np.tile(np.array([1, -1], np.float32), known.sum()), width)


def out_of_fold(
    matrix: Differences,
    wins: Ints,
    folds: Ints,
    allowed: Callable[[int], Sequence[bool]] | None = None,
    tick: Callable[[float], None] = lambda done: None,
) -> Floats:
    """Each row's log-odds that A wins, from a model fitted without the row's fold.

    `wins` is +1 where A won, -1 where B won and 0 elsewhere. `allowed(fold)` says which columns
    that fold's model may use, for features that were themselves learned from the other folds.
    """
    margins = np.zeros(len(wins))
    weights: Floats = np.zeros(matrix.width)
    fold_count = int(folds.max(initial=-1)) + 1
    for fold in range(fold_count):
        tick(fold / fold_count)
        free = np.flatnonzero(allowed(fold)) if allowed else np.arange(matrix.width)
        # The last fold's weights only save steps: the optimum is unique.
        weights = fit(matrix, np.where(folds == fold, 0, wins).astype(np.int8), weights, free)
        rows = np.flatnonzero(folds == fold)
        margins[rows] = margins_of(matrix, rows, weights)
    return margins


def hessian_of(matrix: Differences, wins: Ints, weights: Floats) -> Floats:
    return _whole(_derivatives(matrix.offsets, matrix.columns, matrix.values, wins, weights)[2])


def _whole(half: Floats) -> Floats:
    return np.asarray(half + half.T - np.diag(half.diagonal()))


def margins_of(matrix: Differences, rows: Ints, weights: Floats) -> Floats:
    return _margins(matrix.offsets, matrix.columns, matrix.values, rows, weights)


def fit(matrix: Differences, wins: Ints, start: Floats, free: Ints, ridge: float = RIDGE) -> Floats:
    weights = np.zeros(matrix.width)
    weights[free] = start[free]
    if not wins.any():
        return np.zeros(matrix.width)
    best, step = np.inf, np.zeros(len(free))
    for _ in range(MAX_STEPS):
        loss, gradient, half = _derivatives(matrix.offsets, matrix.columns, matrix.values, wins, weights)
        loss += ridge * float(weights @ weights) / 2
        if loss > best:
            step /= 2
            weights[free] -= step
            continue
        best = loss
        hessian = _whole(half)[np.ix_(free, free)]
        slope = gradient[free] - ridge * weights[free]
        step = np.linalg.solve(hessian + ridge * np.eye(len(free)), slope)
        weights[free] += step
        if step @ slope < CONVERGED:
            break
    return weights


@kernel
def _derivatives(
    offsets: Ints, columns: Ints, values: Floats, wins: Ints, weights: Floats
) -> tuple[float, Floats, Floats]:
    """The loss, its downhill gradient, and its Hessian with each pair of columns in one triangle."""
    loss, gradient, half = 0.0, np.zeros(len(weights)), np.zeros((len(weights), len(weights)))
    odds = 1.0
    for row in range(len(wins)):
        if wins[row] == 0:
            continue
        start, stop = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
        margin = 0.0
        for at in range(start, stop):
            margin += weights[np.uint16(columns[at])] * values[at]
        target = 0.5 if wins[row] == TIE else (wins[row] + 1) / 2
        odds_against = np.exp(min(-margin, 500.0))
        chance = 1 / (1 + odds_against)
        loss += (1 - target) * margin
        if (odds := odds * (1 + odds_against)) > 1e60:  # one logarithm serves many rows
            loss, odds = loss + np.log(odds), 1.0
        for at in range(start, stop):
            column, scaled = np.uint16(columns[at]), values[at] * chance * (1 - chance)
            gradient[column] += (target - chance) * values[at]
            for other in range(at, stop):
                half[column, np.uint16(columns[other])] += scaled * values[other]
    return loss + np.log(odds), gradient, half


@kernel
def _margins(offsets: Ints, columns: Ints, values: Floats, rows: Ints, weights: Floats) -> Floats:
    margins = np.zeros(len(rows))
    for slot in range(len(rows)):
        for at in range(offsets[rows[slot]], offsets[rows[slot] + 1]):
            margins[slot] += weights[columns[at]] * values[at]
    return margins
