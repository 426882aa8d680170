"""Which generators met, and who won."""

from dataclasses import dataclass

import numpy as np

from specaudit.arrays import Flags, Ints, Labels
from specaudit.gates.base import Context
from specaudit.stats.votes import as_signs

MOST_GENERATORS = 200


@dataclass(frozen=True)
class Generators:
    names: list[str]
    """The most used first. The rest of a very long list count as unknown."""
    a: Ints
    b: Ints
    pairs: Ints
    """By one generator and the other, in both orders."""
    wins: Ints
    """By winner and loser."""

    @property
    def differ(self) -> Flags:
        return np.asarray((self.a >= 0) & (self.b >= 0) & (self.a != self.b))

    def meeting(self, one: int, other: int) -> Flags:
        return np.asarray(((self.a == one) & (self.b == other)) | ((self.a == other) & (self.b == one)))


def read_generators(context: Context) -> Generators:
    table = context.dataset.comparisons
    both = Labels.concat([table.model_a, table.model_b]).used()
    order = np.argsort([-size for size in both.counts().values()], kind="stable")[:MOST_GENERATORS]
    rank, size, signs = np.full(len(both.names) + 1, -1), len(order), as_signs(table.label)
    rank[order] = np.arange(size)
    a, b = np.split(rank.astype(np.int32)[both.codes], 2)

    def matrix(rows: Flags) -> Ints:
        rows = rows & (a >= 0) & (b >= 0)
        return np.bincount(a[rows] * size + b[rows], minlength=size**2).reshape(size, size)

    met = matrix(np.ones(len(a), bool))
    return Generators(
        [both.names[at] for at in order],
        a,
        b,
        met + met.T - np.diag(met.diagonal()),
        matrix(signs > 0) + matrix(signs < 0).T,
    )
