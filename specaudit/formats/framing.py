"""Cuts a stream of bytes into records, each with the line on which it starts.

The parsers that come next are libraries, which neither number the rows they accept nor go on after
one that is broken. Cutting first gives every row its line, and keeps a broken row from swallowing
those after it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from specaudit.arrays import Bytes, Flags, Ints, flags, inlined, kernel
from specaudit.errors import SpecauditError

BLOCK_BYTES = 16 << 20
# The first block is read alone, to recognise the layout, so it is small.
FIRST_BLOCK_BYTES = 1 << 18
MAX_ROW_BYTES = 64 << 20
BAD_QUOTE = -1
_STRIDE = 32
_NEWLINE, _RETURN, _QUOTE, _BACKSLASH = b'\n\r"\\'

Cutter = Callable[[Bytes, bool], tuple[Ints, int]]
"""From a block and whether it is the last: rows of (start, end, fields), and how much was used."""


@dataclass(frozen=True)
class Frames:
    data: Bytes
    starts: Ints
    ends: Ints
    fields: Ints
    """For delimited text, the number of cells, or BAD_QUOTE."""
    lines: Ints

    def binary(self) -> pa.Array:
        apart = not np.array_equal(self.starts[1:], self.ends[:-1])
        bounds = np.column_stack([self.starts, self.ends]) if apart else np.append(self.starts, self.ends[-1])
        buffers = [None, pa.py_buffer(bounds.astype(np.int32)), pa.py_buffer(self.data)]
        array = pa.Array.from_buffers(pa.binary(), bounds.size - 1, buffers)
        return array.take(np.arange(0, len(array), 2)) if apart else array


NOT_UTF8 = "the text is not UTF-8; save the file as UTF-8"
_UTF8 = (
    r"^(?:[\x00-\x7F]|[\xC2-\xDF][\x80-\xBF]"
    r"|(?:\xE0[\xA0-\xBF]|\xED[\x80-\x9F]|[\xE1-\xEC\xEE\xEF][\x80-\xBF])[\x80-\xBF]"
    r"|(?:\xF0[\x90-\xBF]|[\xF1-\xF3][\x80-\xBF]|\xF4[\x80-\x8F])[\x80-\xBF]{2})*$"
)


def as_text(binary: pa.Array) -> tuple[pa.Array, Flags]:
    """The records as strings, and which are not UTF-8 and so were left null."""
    try:
        return binary.cast(pa.string()), np.zeros(len(binary), bool)
    except pa.ArrowInvalid:
        valid = pc.match_substring_regex(binary, _UTF8)
        return pc.if_else(valid, binary, None).cast(pa.string()), flags(pc.invert(valid))


def frames(stream: BinaryIO, cut: Cutter | None, place: str, line: int = 1) -> Iterator[Frames]:
    """With no cutter, each line is a record."""
    left, size = np.zeros(0, np.uint8), FIRST_BLOCK_BYTES
    while True:
        block = np.empty(len(left) + size, np.uint8)
        block[: len(left)] = left
        read = stream.readinto(block[len(left) :].data)  # type: ignore[attr-defined]
        block, last = block[: len(left) + read], read < size
        newlines = np.flatnonzero(block == _NEWLINE)
        records, used = cut(block, last) if cut else _cut_lines(newlines, len(block), last)
        if len(records):
            starts, ends, fields = records.T
            yield Frames(block, starts, ends, fields, line + np.searchsorted(newlines, starts))
        if last:
            return
        left, size, line = block[used:], BLOCK_BYTES, line + int(np.searchsorted(newlines, used))
        if len(left) > MAX_ROW_BYTES:
            raise SpecauditError(
                f"this row is over the limit of {MAX_ROW_BYTES >> 20} MB",
                place=f"{place}:{line}",
                hint="Look for a quote or bracket that is never closed, or write one row per line.",
            )


def _cut_lines(newlines: Ints, size: int, last: bool) -> tuple[Ints, int]:
    bounds = np.append(0, newlines + 1)
    if last and bounds[-1] < size:
        bounds = np.append(bounds, size)
    return np.column_stack([bounds[:-1], bounds[1:], np.zeros_like(bounds[1:])]), int(bounds[-1])


@inlined
def _next_of(data: Bytes, at: int, one: int, two: int, three: int) -> int:
    """Where the next of these bytes is, or else at or past the end."""
    while at + _STRIDE <= len(data):  # a loop with no exit is compiled to vector instructions
        found = np.uint8(0)
        for step in range(_STRIDE):
            byte = data[np.uint64(at + step)]
            found |= np.uint8((byte == np.uint8(one)) | (byte == np.uint8(two)) | (byte == np.uint8(three)))
        if found:
            break
        at += _STRIDE
    while at < len(data) and data[at] != one and data[at] != two and data[at] != three:
        at += 1
    return at


@kernel
def _with_room(records: Ints, count: int) -> Ints:
    return records if count < len(records) else np.concatenate((records, np.zeros_like(records)))


@kernel
def count_bytes(data: Bytes, starts: Ints, ends: Ints, byte: int) -> Ints:
    counts = np.zeros(len(starts), np.int64)
    for row in range(len(starts)):
        count = np.int32(0)
        for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
            count = np.int32(count + (data[at] == np.uint8(byte)))
        counts[row] = count
    return counts


@kernel
def cut_json_values(data: Bytes, last: bool) -> tuple[Ints, int]:
    """The items of a JSON array, or objects that follow one another over several lines."""
    records: Ints = np.zeros((1024, 3), np.int32)
    count = 0
    start, depth, at = -1, 0, 0
    while at < len(data):
        byte = data[at]
        at += 1
        between = byte == 0x2C or byte == 0x5D or byte == _NEWLINE  # , ]
        if start < 0:
            if between or byte <= 0x20 or byte == 0x5B:  # [
                continue
            start = at - 1
        if byte == _QUOTE:
            # JSON allows no line break in a string, so one ends a string that was left open.
            at = _next_of(data, at, _QUOTE, _NEWLINE, _BACKSLASH)
            while at < len(data) and data[at] == _BACKSLASH:
                at = _next_of(data, at + 2, _QUOTE, _NEWLINE, _BACKSLASH)
            at += 1
        elif byte == 0x7B:  # {
            depth += 1
        elif (byte == 0x7D and depth <= 1) or (between and depth == 0):  # }
            records[count, 0], records[count, 1] = start, at - between
            start, depth, count = -1, 0, count + 1
            records = _with_room(records, count)
        elif byte == 0x7D:
            depth -= 1
    if start >= 0 and last:
        records[count, 0], records[count, 1] = start, len(data)
        start, count = -1, count + 1
    return records[:count].copy(), len(data) if start < 0 else start


@kernel
def cut_delimited(data: Bytes, last: bool, separator: int) -> tuple[Ints, int]:
    """Records as RFC 4180 quotes them. A wrongly quoted one ends with its first line."""
    records: Ints = np.zeros((1024, 3), np.int32)
    count = start = 0
    while start < len(data):
        at, fields, ended = start, 1, False
        while at < len(data) and not ended and fields != BAD_QUOTE:
            if data[at] == _QUOTE:
                closed = False
                while at < len(data) and data[at] == _QUOTE:  # twice round is a doubled quote
                    at = _next_of(data, at + 1, _QUOTE, _QUOTE, _QUOTE)
                    closed = at < len(data)
                    at += 1
                follower = data[at] if at < len(data) else _NEWLINE
                stray = follower != separator and follower != _NEWLINE and follower != _RETURN
                if stray or (last and not closed):
                    fields, at = BAD_QUOTE, start
            stop = _NEWLINE if fields == BAD_QUOTE else separator
            at = _next_of(data, at, stop, _NEWLINE, _RETURN)
            if at < len(data):
                ended = data[at] != separator
                fields += not ended
                at += 2 if data[at] == _RETURN and at + 1 < len(data) and data[at + 1] == _NEWLINE else 1
        if at >= len(data) and not last:
            break
        records[count, 0], records[count, 1], records[count, 2] = start, min(at, len(data)), fields
        start, count = min(at, len(data)), count + 1
        records = _with_room(records, count)
    return records[:count].copy(), start
