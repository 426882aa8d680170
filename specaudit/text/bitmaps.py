"""A 128-bit summary of a set, which bounds its overlap with any other (Sandes, Teodoro and Melo, 2020)."""

import numpy as np

from specaudit.arrays import Flags, Hashes, Ints, inlined, kernel

SCALE = 1000
"""Thresholds are in thousandths, so that 4 of 5 is exactly 0.8."""
_MOST_SIFTED = 1000


@kernel
def flip_bits(shingles: Hashes, offsets: Ints, bitmaps: Hashes) -> None:
    for row in range(len(bitmaps)):
        for shingle in shingles[offsets[row] : offsets[row + 1]]:
            bitmaps[row, (shingle >> np.uint64(6)) & np.uint64(1)] ^= np.uint64(1) << (
                shingle & np.uint64(63)
            )


@inlined
def _ones(bits: np.uint64) -> int:
    count = 0
    while bits:  # compiled to one instruction
        bits &= bits - np.uint64(1)
        count += 1
    return count


@inlined
def fewest_apart(bitmaps: Hashes, x: int, y: int) -> int:
    """Each bit that differs takes a shingle that only one of the two sets has."""
    return _ones(bitmaps[x, 0] ^ bitmaps[y, 0]) + _ones(bitmaps[x, 1] ^ bitmaps[y, 1])


@kernel
def with_partner(lists: Ints, bitmaps: Hashes, sizes: Ints, positions: Ints, threshold: int) -> Flags:
    """The entries that another of their token's list may be similar to. A very long list is kept whole."""
    kept = np.zeros(len(sizes), np.bool_)
    for at in range(len(lists) - 1):
        start, stop = np.uint64(lists[at]), np.uint64(lists[at + 1])
        if stop - start > _MOST_SIFTED:
            kept[start:stop] = True
            continue
        for x in range(start, stop):
            for y in range(start, x):
                both, apart = sizes[x] + sizes[y], fewest_apart(bitmaps, x, y)
                most = min((both - apart) >> 1, sizes[x] - positions[x], sizes[y] - positions[y])
                if most * (SCALE + threshold) >= threshold * both:
                    kept[x] = kept[y] = True
    return kept
