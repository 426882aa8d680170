"""Which rows stand behind a rate, in every group at once."""

from typing import NamedTuple

import numpy as np

from specaudit.arrays import Ints, kernel

EXAMPLES = 3
NO_ROW = np.iinfo(np.int64).max


class Breakdown(NamedTuple):
    """Each array is by group, and then by hits and misses."""

    rows: Ints
    """How many different rows the units belong to."""
    first: Ints
    """The lowest keys of those rows, and then `NO_ROW`."""
    strata: Ints
    """The units by the stratum of their row: -1, 0 and +1."""


def break_down(
    signs: Ints, rows: Ints, groups: Ints, group_count: int, rank: Ints, strata: Ints
) -> Breakdown:
    """Units of one row must be adjacent. A row's key is its `rank`, and then its number in the low 32 bits.

    `groups` is as for `clustered_rates`. `rank` and `strata` are by row, and either may be empty.
    """
    return Breakdown(*_break_down(signs, rows, groups, group_count, rank, strata))


@kernel
def _break_down(
    signs: Ints, rows: Ints, groups: Ints, group_count: int, rank: Ints, strata: Ints
) -> tuple[Ints, Ints, Ints]:
    distinct, last = np.zeros((group_count, 2), np.int64), np.full((group_count, 2), -1, np.int64)
    first = np.full((group_count, 2, EXAMPLES), NO_ROW, np.int64)
    stratified = np.zeros((group_count, 2, 3), np.int64)
    for unit in range(len(signs)):
        if signs[unit]:
            side, row = np.int64(signs[unit] < 0), rows[unit]
            key = (np.int64(rank[row]) << 32 if len(rank) else 0) | np.int64(row)
            stratum = strata[row] + 1 if len(strata) else 1
            for column in range(groups.shape[1]):
                group = groups[unit, column]
                if group >= 0:
                    stratified[group, side, stratum] += 1
                    if last[group, side] != key:
                        last[group, side] = key
                        distinct[group, side] += 1
                        at = EXAMPLES - 1
                        if key < first[group, side, at]:
                            while at and key < first[group, side, at - 1]:
                                first[group, side, at] = first[group, side, at - 1]
                                at -= 1
                            first[group, side, at] = key
    return distinct, first, stratified
