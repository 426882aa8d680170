"""How long texts are in tokens without a tokenizer, and how much two texts have in common."""

import numpy as np

from specaudit.arrays import Bytes, Floats, Ints, Spans, kernel
from specaudit.text.shingles import sets_of
from specaudit.text.tokens import word_hashes


def estimated_tokens(texts: Spans) -> Ints:
    """A token for every four ASCII bytes or three others, and at least one for each space."""
    return _estimate(*texts)


def shared_opening(one: Spans, other: Spans) -> Ints:
    """The bytes that each two texts start with alike."""
    return _shared_opening(*one, *other)


def similarity(one: Spans, other: Spans) -> Floats:
    """The Jaccard similarity of each two texts' three-token shingles."""
    left, right = (sets_of(*word_hashes(texts)) for texts in (one, other))
    shared = _shared(left.shingles, left.offsets, right.shingles, right.offsets)
    return shared / np.maximum(left.sizes + right.sizes - shared, 1)


@kernel
def _estimate(data: Bytes, starts: Ints, ends: Ints) -> Ints:
    tokens = np.zeros(len(starts), np.int64)
    for row in range(len(starts)):
        spaces, wide = np.int32(0), np.int32(0)
        for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
            spaces = np.int32(spaces + (data[at] == 0x20))
            wide = np.int32(wide + (data[at] >> 7))
        tokens[row] = max(spaces, (3 * (ends[row] - starts[row]) + wide + 11) // 12)
    return tokens


@kernel
def _shared_opening(
    data: Bytes, starts: Ints, ends: Ints, other: Bytes, other_starts: Ints, other_ends: Ints
) -> Ints:
    sizes = np.zeros(len(starts), np.int64)
    for row in range(len(starts)):
        size, most = 0, min(ends[row] - starts[row], other_ends[row] - other_starts[row])
        while size < most and data[starts[row] + size] == other[other_starts[row] + size]:
            size += 1
        sizes[row] = size
    return sizes


@kernel
def _shared(left: Ints, left_offsets: Ints, right: Ints, right_offsets: Ints) -> Ints:
    shared = np.zeros(len(left_offsets) - 1, np.int64)
    for row in range(len(shared)):
        i, j = left_offsets[row], right_offsets[row]
        while i < left_offsets[row + 1] and j < right_offsets[row + 1]:
            one, other = left[i], right[j]
            shared[row] += one == other
            i += one <= other
            j += other <= one
    return shared
