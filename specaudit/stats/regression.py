"""A logistic regression's coefficients, with variances that are clustered by prompt.

With few prompts the usual sandwich is too narrow, so each prompt is deleted in turn by one Newton step (CR3).
Where the outcome is all but determined, the sandwich collapses, so no variance is less than the model's own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from specaudit.arrays import Floats, Ints, kernel, number
from specaudit.stats.jackknife import Statistic, symmetric
from specaudit.stats.logistic import TIE, Differences, fit, hessian_of, margins_of

# Enough to keep a strength finite where one side always wins, and too little to move any other.
FAINT_RIDGE = 1e-3
FEW_PROMPTS = 100
BOUND = 20.0


@dataclass(frozen=True)
class Regression:
    weights: Floats
    covariances: Floats
    """Clustered, and then the model's own."""
    n: Ints
    """For each coefficient, the rows that bear on it."""
    df: Floats

    def coefficients(self) -> Statistic:
        return symmetric(
            np.where(self.n > 0, self.weights, np.nan),
            self.covariances.diagonal(axis1=1, axis2=2).max(axis=0),
            self.df,
            self.n,
            BOUND,
        )


def regress(matrix: Differences, wins: Ints, prompts: Ints, ridge: float) -> Regression:
    """Every row has a win of +1, −1 or `TIE`."""
    wins = wins.astype(np.int8)
    weights = fit(matrix, wins, np.zeros(matrix.width), np.arange(matrix.width), ridge)
    errors = np.where(wins == TIE, 0.5, (wins + 1) / 2) - expit(
        margins_of(matrix, np.arange(len(wins)), weights)
    )
    cluster, hessian = number(prompts)[0], hessian_of(matrix, wins, weights) + ridge * np.eye(matrix.width)
    size, inverse = int(cluster.max(initial=-1)) + 1, np.linalg.inv(hessian)
    order = np.sort((cluster.astype(np.int64) << 32) | np.arange(len(wins))).astype(np.int32)
    meat, n, squares = _by_prompt(
        matrix.offsets, matrix.columns, matrix.values, matrix.width, errors, cluster, order
    )
    if size > FEW_PROMPTS:
        covariance = inverse @ meat @ inverse * size / (size - 1)
    else:
        steps, sizes = np.zeros((size, matrix.width)), np.diff(matrix.offsets)
        terms, owners = matrix.values * np.repeat(errors, sizes), np.repeat(cluster, sizes)
        for at in range(size):
            score = np.bincount(matrix.columns[owners == at], terms[owners == at], matrix.width)
            steps[at] = np.linalg.solve(hessian - hessian_of(matrix, wins * (cluster == at), weights), score)
        covariance = steps.T @ steps * max(size - 1, 0) / max(size, 1)
    return Regression(
        weights, np.array([covariance, inverse]), n.astype(np.int64), n**2 / np.maximum(squares, 1) - 1
    )


@kernel
def _by_prompt(
    offsets: Ints, columns: Ints, values: Floats, width: int, errors: Floats, cluster: Ints, order: Ints
) -> tuple[Floats, Floats, Floats]:
    """Summed over prompts: the outer product of its score, and the rows that bear on each column, and
    their square.
    """
    meat, n, squares = np.zeros((width, width)), np.zeros(width), np.zeros(width)
    score, rows, touched, used = np.zeros(width), np.zeros(width), np.zeros(width, np.int64), 0
    for place, row in enumerate(order):
        for at in range(offsets[row], offsets[row + 1]):
            if values[at]:
                if not rows[columns[at]]:
                    touched[used] = columns[at]
                    used += 1
                rows[columns[at]] += 1
                score[columns[at]] += errors[row] * values[at]
        if place + 1 == len(order) or cluster[order[place + 1]] != cluster[row]:
            for one in range(used):
                for other in range(used):
                    meat[touched[one], touched[other]] += score[touched[one]] * score[touched[other]]
            for one in range(used):
                n[touched[one]] += rows[touched[one]]
                squares[touched[one]] += rows[touched[one]] ** 2
                score[touched[one]] = rows[touched[one]] = 0
            used = 0
    return meat, n, squares


def bradley_terry(
    a: Ints, b: Ints, size: int, wins: Ints, prompts: Ints, controls: Sequence[Floats] = ()
) -> Statistic:
    """The strength of each of `size` players about their mean, with the `controls` held equal."""
    shape, width = (len(a), 2 + len(controls)), size + len(controls)
    columns, values = np.empty(shape, np.int16), np.empty(shape, np.float32)
    terms: list[tuple[Any, Any]] = [(a, 1), (b, -1), *enumerate(controls, size)]
    for at, (column, value) in enumerate(terms):
        columns[:, at], values[:, at] = column, value
    matrix = Differences(np.arange(len(a) + 1) * columns.shape[1], columns.ravel(), values.ravel(), width)
    found = regress(matrix, wins, prompts, FAINT_RIDGE)
    centred = np.eye(size) - 1 / size
    covariance = centred @ found.covariances[:, :size, :size] @ centred
    return Regression(
        centred @ found.weights[:size], covariance, found.n[:size], found.df[:size]
    ).coefficients()
