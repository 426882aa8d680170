"""What counts as a word, a space and a letter's case, and the loops that read text by those rules.

A token is a run of letters, marks and digits, or one character of a script written without spaces.
The loops share this file because the compiler's cache notices changes only within a file.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from specaudit.arrays import Bytes, Flags, Hashes, Ints, Spans, flags, inlined, kernel

SYMBOL, SPACE, LETTER, UNSPACED = range(4)
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\x{30FC}"
EDGE_TOKENS = 4
_TABLE_SIZE = 0x20000
_STEP = np.uint64(0x9E3779B97F4A7C15)


class Alphabet(NamedTuple):
    kinds: Bytes
    folded: Ints
    """For each code point, the up to three that it case-folds to, padded with zeros."""


@cache
def _characters() -> pa.Array:
    points = np.arange(_TABLE_SIZE, dtype="<u4")
    points[0xD800:0xE000] = 0xFFFD
    data = points.tobytes().decode("utf-32-le").encode()
    starts = np.flatnonzero(np.frombuffer(data + b" ", np.uint8) & 0xC0 != 0x80).astype(np.int32)
    return pa.StringArray.from_buffers(_TABLE_SIZE, pa.py_buffer(starts), pa.py_buffer(data))


@cache
def _unstable() -> Flags:
    """The characters that NFKC can change, or join to the one before: marks and Hangul jamo."""
    characters = _characters()
    joining = pc.match_substring_regex(characters, r"[\p{M}\x{1100}-\x{11FF}\x{16D67}]")
    return flags(pc.or_(joining, pc.not_equal(pc.utf8_normalize(characters, "NFKC"), characters)))


@cache
def alphabet() -> Alphabet:
    characters = _characters()

    def matching(pattern: str) -> Ints:
        return np.flatnonzero(flags(pc.match_substring_regex(characters, f"^[{pattern}]")))

    kinds = np.full(_TABLE_SIZE, SYMBOL, np.uint8)
    kinds[flags(pc.utf8_is_space(characters))] = SPACE
    letters = matching(r"\p{L}\p{M}\p{N}")
    kinds[letters] = LETTER
    kinds[np.intersect1d(letters, matching(UNSPACED_SCRIPTS), assume_unique=True)] = UNSPACED
    folded = np.zeros((_TABLE_SIZE, 3), np.int32)
    folded[:, 0] = np.arange(_TABLE_SIZE)
    for point in matching(r"\p{Lu}\p{Ll}\p{Lt}\p{Nl}\x{345}\x{24B6}-\x{24CF}").tolist():
        if (fold := chr(point).casefold()) != chr(point):
            folded[point, : len(fold)] = list(map(ord, fold))
    return Alphabet(kinds, folded)


def normalised(texts: pa.Array) -> pa.Array:
    """NFKC. It is slow, so it is applied only to the texts that it can change."""
    changing = _holds_any(*Spans.of(texts), _unstable())
    return pc.replace_with_mask(texts, changing, pc.utf8_normalize(texts.filter(changing), "NFKC"))


def word_hashes(texts: Spans) -> tuple[Hashes, Ints]:
    """A hash of every case-folded token, and the offsets at which each text's tokens begin."""
    return _words(*texts, *alphabet())


def trimmed(texts: Spans) -> Spans:
    """The texts without the whitespace at either end."""
    return Spans(texts.data, *_trim(*texts, alphabet().kinds))


def edge_phrases(texts: Spans) -> tuple[Hashes, Ints]:
    """Hashes of each text's first 1 to 4 tokens, then of its last 1 to 4, and their sizes in bytes.

    Here a punctuation mark is a token too. Both results have a row per phrase and a column per
    text, and the hash is 0 where a text is too short. The texts must be trimmed.
    """
    return _edges(*texts, *alphabet())


@inlined
def _decode(data: Bytes, at: int) -> tuple[int, int]:
    """The code point at a position, and its size in bytes."""
    lead = np.int64(data[at])
    if lead < 0x80:
        return lead, 1  # type: ignore[return-value]
    size = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    point = lead & (0x7F >> size)
    for follower in range(1, size):
        point = (point << 6) | (data[at + follower] & 0x3F)
    return point, size  # type: ignore[return-value]


@inlined
def _decode_before(data: Bytes, end: int) -> tuple[int, int]:
    at = end - 1
    while data[at] & 0xC0 == 0x80:
        at -= 1
    return _decode(data, at)


@inlined
def _kind(kinds: Bytes, point: int) -> int:
    if point < _TABLE_SIZE:
        return int(kinds[point])
    # Planes 2 and 3 are ideographs, and plane 14 has variation selectors, which are marks.
    return UNSPACED if point < 0x40000 else LETTER if 0xE0100 <= point <= 0xE01EF else SYMBOL


@inlined
def _with_character(state: np.uint64, point: int, folded: Ints) -> np.uint64:
    if point < 0x80:
        return ((state ^ (state >> np.uint64(32))) + np.uint64(folded[np.uint64(point), 0])) * _STEP
    for part in range(3):
        fold = folded[point, part] if point < _TABLE_SIZE else point * (part == 0)
        if fold == 0:
            break
        state = ((state ^ (state >> np.uint64(32))) + np.uint64(fold)) * _STEP
    return state


@kernel
def _words(data: Bytes, starts: Ints, ends: Ints, kinds: Bytes, folded: Ints) -> tuple[Hashes, Ints]:
    offsets = np.zeros(len(starts) + 1, np.int64)
    room = 1
    for row in range(len(starts)):
        room += (ends[row] - starts[row]) // 2 + 2
    hashes, used = np.empty(room, np.uint64), 0
    for row in range(len(starts)):
        at, state = starts[row], np.uint64(0)
        while at < ends[row]:
            lead = data[np.uint64(at)]
            if lead < 0x80:  # the same steps as below, without branches that words make hard to predict
                inside = kinds[lead] == LETTER
                hashes[np.uint64(used)] = state
                used += (state != 0) & (not inside)
                state = ((state ^ (state >> np.uint64(32))) + np.uint64(folded[lead, 0])) * _STEP
                state &= np.uint64(0) - np.uint64(inside)
                at += 1
                continue
            point, size = _decode(data, at)
            kind = _kind(kinds, point)
            at += size
            if kind != LETTER and state:
                hashes[used], state = state, np.uint64(0)
                used += 1
            if kind == LETTER:
                state = _with_character(state, point, folded)
            elif kind == UNSPACED:
                hashes[used] = _with_character(state, point, folded)
                used += 1
        if state:
            hashes[used] = state
            used += 1
        offsets[row + 1] = used
    return hashes[:used], offsets


@kernel
def _holds_any(data: Bytes, starts: Ints, ends: Ints, wanted: Flags) -> Flags:
    """Whether each text has a wanted character beyond ASCII, or one beyond the table."""
    found = np.zeros(len(starts), np.bool_)
    for row in range(len(starts)):
        for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
            if data[at] >= 0xC0:
                point, _ = _decode(data, np.int64(at))  # type: ignore[arg-type]
                if point >= _TABLE_SIZE or wanted[point]:
                    found[row] = True
                    break
    return found


@kernel
def _trim(data: Bytes, starts: Ints, ends: Ints, kinds: Bytes) -> tuple[Ints, Ints]:
    starts, ends = starts.copy(), ends.copy()
    for row in range(len(starts)):
        while starts[row] < ends[row]:
            point, size = _decode(data, starts[row])
            if _kind(kinds, point) != SPACE:
                break
            starts[row] += size
        while starts[row] < ends[row]:
            point, size = _decode_before(data, ends[row])
            if _kind(kinds, point) != SPACE:
                break
            ends[row] -= size
    return starts, ends


@kernel
def _edges(data: Bytes, starts: Ints, ends: Ints, kinds: Bytes, folded: Ints) -> tuple[Hashes, Ints]:
    hashes = np.zeros((2 * EDGE_TOKENS, len(starts)), np.uint64)
    sizes = np.zeros((2 * EDGE_TOKENS, len(starts)), np.int64)
    for row in range(len(starts)):
        start, end = starts[row], ends[row]
        for edge in range(2):
            state, read, tokens, last = np.uint64(1), 0, 0, SPACE
            while read < end - start:
                point, size = int(np.int64(data[np.uint64(end - read - 1 if edge else start + read)])), 1
                if point >= 0x80:
                    point, size = _decode_before(data, end - read) if edge else _decode(data, start + read)
                kind = _kind(kinds, point)
                read += size
                if kind != SPACE:
                    if kind != LETTER or last != LETTER:
                        if tokens == EDGE_TOKENS:
                            break
                        tokens += 1
                        state += np.uint64(1)
                    state = _with_character(state, point, folded)
                    hashes[edge * EDGE_TOKENS + tokens - 1, row] = state
                    sizes[edge * EDGE_TOKENS + tokens - 1, row] = read
                last = kind
    return hashes, sizes
