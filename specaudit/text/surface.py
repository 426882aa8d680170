"""Counts of formatting and wording cues, from one pass over the raw bytes (Aho-Corasick).

The same pass gives the positions that are highlighted, so a highlight is always what was counted.
"""

from collections import deque
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from specaudit.arrays import Bytes, Ints, Spans, kernel
from specaudit.text.cues import ANYWHERE, MARKUP, WORDING

STYLE = [*MARKUP, *WORDING]
FEATURES = [*STYLE, *ANYWHERE]
_BOLD, _CODE = FEATURES.index("bold"), FEATURES.index("code")
_FIRST_WORDING, _FIRST_ANYWHERE = len(MARKUP), len(STYLE)
_NEWLINE = ord("\n")
_LANES = 4


class _Automaton(NamedTuple):
    steps: Ints
    """The next state at `state + byte`. States are multiples of 256, and those that match come last."""
    first_match: int
    features: Ints
    sizes: Ints


def _cues() -> dict[bytes, int]:
    cues = {cue: FEATURES.index(name) for name, group in MARKUP.items() for cue in group}
    for name, phrases in (WORDING | ANYWHERE).items():
        for phrase in phrases:
            for apostrophe in "'’":
                cues[phrase.replace("'", apostrophe).encode()] = FEATURES.index(name)
    return cues


@cache
def _automaton() -> _Automaton:
    children: list[dict[int, int]] = [{}]
    matches: dict[int, tuple[int, int]] = {}
    for cue, feature in _cues().items():
        state = 0
        for byte in cue:
            state = children[state].setdefault(byte, len(children))
            if state == len(children):
                children.append({})
        matches[state] = feature, len(cue)

    steps = np.zeros((len(children), 256), np.uint32)
    queue = deque([(0, 0)])
    while queue:
        state, fallback = queue.popleft()
        if fallback in matches:
            matches.setdefault(state, matches[fallback])
        steps[state] = steps[fallback]
        for byte, child in children[state].items():
            queue.append((child, int(steps[state, byte])))
            steps[state, byte] = child
    steps[:, ord("A") : ord("Z") + 1] = steps[:, ord("a") : ord("z") + 1]
    steps[:, ord("1") : ord("9") + 1] = steps[:, [ord("0")]]

    order = sorted(range(len(children)), key=matches.__contains__)
    renumbered = (256 * np.argsort(order)).astype(np.uint32)
    features, sizes = np.array([matches.get(state, (-1, 0)) for state in order]).T.copy()
    return _Automaton(renumbered[steps[order]].ravel(), 256 * (len(order) - len(matches)), features, sizes)


def _find(texts: Spans) -> Ints:
    """A row (text, feature, start, end) for each cue that counts."""
    steps, first_match, features, sizes = _automaton()
    return _confirm(*texts, _scan(*texts, steps, first_match), features, sizes)


def count_features(texts: Spans) -> tuple[Ints, tuple[Ints, Spans]]:
    """Counts with a row per feature and a column per text; and the lines that may be sensitive, with their
    texts.
    """
    found, size = _find(texts), len(texts.starts)
    counts = np.bincount(found[:, 1] * size + found[:, 0], minlength=len(FEATURES) * size)
    suspects = found[found[:, 1] == FEATURES.index("maybe_sensitive")]
    rows, starts, ends = _lines_around(*texts, suspects)
    return counts.reshape(len(FEATURES), size), (rows, Spans(texts.data, starts, ends))


def locate_feature(text: str, feature: str) -> list[tuple[int, int]]:
    """Where a feature was counted in one text, as character ranges."""
    spans = Spans.of(pa.array([text]))
    characters_before = np.concatenate([[0], np.cumsum(spans.data & 0xC0 != 0x80)])
    found = _find(spans)
    bounds = characters_before[found[found[:, 1] == FEATURES.index(feature), 2:]]
    return [(start, end) for start, end in bounds.tolist()]


def lengths(texts: Spans) -> Ints:
    """Lengths in code points."""
    return _lengths(*texts)


@kernel
def _lines_around(data: Bytes, starts: Ints, ends: Ints, found: Ints) -> Ints:
    lines, used, reached = np.empty((3, len(found)), np.int64), 0, starts.copy()
    for hit in range(len(found)):
        row, start, end = found[hit, 0], found[hit, 2], found[hit, 3]
        if end > reached[row]:
            while start > starts[row] and data[start - 1] != _NEWLINE:
                start -= 1
            while end < ends[row] and data[end] != _NEWLINE:
                end += 1
            lines[0, used], lines[1, used], lines[2, used], reached[row] = row, start, end, end
            used += 1
    return lines[:, :used]


@kernel
def _lengths(data: Bytes, starts: Ints, ends: Ints) -> Ints:
    counts = np.zeros(len(starts), np.int64)
    for row in range(len(starts)):
        count = np.int32(0)
        for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
            count = np.int32(count + (np.int8(data[at]) >= -0x40))
        counts[row] = count
    return counts


@kernel
def _scan(data: Bytes, starts: Ints, ends: Ints, steps: Ints, first_match: int) -> Ints:
    """A row (text, end, state) for each match, in order within a text.

    Each step waits for the table lookup before it, so four texts are read side by side.
    """
    hits, used = np.empty((1024, 3), np.int64), 0
    row, at, end = np.zeros(_LANES, np.int64), np.zeros(_LANES, np.int64), np.zeros(_LANES, np.int64)
    state, following = np.zeros(_LANES, np.uint32), 0
    while True:
        run, busy = 1 << 40, -1
        for lane in range(_LANES):
            while at[lane] >= end[lane] and following < len(starts):
                row[lane], at[lane], end[lane] = following, starts[following], ends[following]
                state[lane] = steps[_NEWLINE]
                following += 1
            if at[lane] < end[lane]:
                run, busy = min(run, end[lane] - at[lane]), lane
        if busy < 0:
            return hits[:used]
        for lane in range(_LANES):
            if at[lane] >= end[lane]:  # no text is left: shadow a busy lane, and record nothing
                at[lane], end[lane], row[lane] = at[busy], at[busy] + run, -1
        a, b, c, d = state[0], state[1], state[2], state[3]
        at_a, at_b, at_c, at_d = at[0], at[1], at[2], at[3]
        read = 0
        while read < run:
            a = steps[np.uint64(a + data[np.uint64(at_a + read)])]
            b = steps[np.uint64(b + data[np.uint64(at_b + read)])]
            c = steps[np.uint64(c + data[np.uint64(at_c + read)])]
            d = steps[np.uint64(d + data[np.uint64(at_d + read)])]
            read += 1
            if max(max(a, b), max(c, d)) >= first_match:
                break
        state[0], state[1], state[2], state[3] = a, b, c, d
        if used + _LANES > len(hits):
            hits = np.concatenate((hits, hits))
        for lane in range(_LANES):
            at[lane] += read
            if row[lane] < 0:
                end[lane] = at[lane]
            elif state[lane] >= first_match:
                hits[used, 0], hits[used, 1], hits[used, 2] = row[lane], at[lane], state[lane] >> 8
                used += 1


@kernel
def _is_letter(byte: np.uint8) -> bool:
    return bool(0x61 <= (byte | 0x20) <= 0x7A)


@kernel
def _confirm(data: Bytes, starts: Ints, ends: Ints, hits: Ints, features: Ints, sizes: Ints) -> Ints:
    """Keep whole words, paired bold marks on one line, opening fences, and nothing inside a fence."""
    found, used = np.empty((len(hits), 4), np.int64), 0
    fenced, bold_from = np.zeros(len(starts), np.bool_), np.full(len(starts), -1)
    last_end = np.zeros(len(starts), np.int64)
    for hit in range(len(hits)):
        row, end, feature = hits[hit, 0], hits[hit, 1], features[hits[hit, 2]]
        start = max(end - sizes[hits[hit, 2]], starts[row])
        start += data[start] == _NEWLINE
        if feature >= _FIRST_ANYWHERE:
            found[used, 0], found[used, 1], found[used, 2], found[used, 3] = row, feature, start, end
            used += 1
            continue
        if start < last_end[row]:
            continue
        if feature >= _FIRST_WORDING and _is_letter(data[start]):
            after_letter = start > starts[row] and _is_letter(data[start - 1])
            if after_letter or (end < ends[row] and _is_letter(data[end])):
                continue
        last_end[row] = end
        if feature == _CODE:
            fenced[row] = not fenced[row]
        if fenced[row] != (feature == _CODE):
            continue
        if feature == _BOLD:
            opened = at = bold_from[row]
            while 0 <= at < start and data[at] != _NEWLINE:
                at += 1
            power = start > starts[row] and (_is_letter(data[start - 1]) or 0x30 <= data[start - 1] <= 0x39)
            bold_from[row] = -1 if at == start or power else start  # x**2 opens nothing
            if at != start:
                continue
            start = opened
        found[used, 0], found[used, 1], found[used, 2], found[used, 3] = row, feature, start, end
        used += 1
    return found[:used]
