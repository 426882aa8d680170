"""CSV and TSV to cells. No type is guessed: every cell is text."""

import csv
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from specaudit.arrays import Flags, Spans, flags
from specaudit.formats.cells import Cells, Column, column_name, holds_messages
from specaudit.formats.framing import BAD_QUOTE, NOT_UTF8, Frames, as_text, count_bytes
from specaudit.store.engine import single

SEPARATORS = ",\t;|"
MAX_TITLE_LINES = 30
_PYTHON_MESSAGES = r"^\s*(?:\[\s*)?\{\s*'(?:role|content|from|value|messages)'\s*:"


@dataclass(frozen=True)
class Header:
    names: list[str]
    separator: str
    line: int
    size: int
    """In bytes, from the start of the file to the end of the header."""
    padded: bool
    """Whether a space follows every separator, and so is no part of the cell."""


def find_header(head: bytes, is_layout: Callable[[Collection[str]], bool]) -> Header:
    """The first line that names a known layout under some separator, or else the widest line."""
    candidates, size = [], 0
    for line, raw in enumerate(head.splitlines(keepends=True)[:MAX_TITLE_LINES], 1):
        size += len(raw)
        for separator in SEPARATORS:
            cells = next(csv.reader([raw[:100_000].decode(errors="replace")], delimiter=separator), [])
            names = [column_name(cell) or f"column_{at}" for at, cell in enumerate(cells, 1)]
            padded = all(cell.startswith(" ") for cell in cells[1:])
            candidates.append(Header(names, separator, line, size, padded))
        if fitting := [one for one in candidates[-len(SEPARATORS) :] if is_layout(one.names)]:
            return max(fitting, key=lambda header: len(header.names))
    return max(candidates[: 3 * len(SEPARATORS)], key=lambda header: len(header.names))


def delimited_cells(frames: Frames, header: Header) -> Cells:
    cells, width = Cells(frames.lines), len(header.names)
    texts, garbled = as_text(frames.binary())
    cells.reject(garbled, NOT_UTF8)
    empty = rf'^(?:[\s\x1a\x{ord(header.separator):02x}]|"")*$'
    cells.skip(flags(pc.match_substring_regex(texts, empty)))
    cells.reject(frames.fields == BAD_QUOTE, "a quote is not closed, or a quote inside a cell is not doubled")
    for fields in np.unique(frames.fields[cells.accepted & (frames.fields != width)]).tolist():
        advice = "; put quotes around any cell that holds the separator" if fields > width else ""
        cells.reject(
            frames.fields == fields, f"the row has {fields} cells but the header has {width}{advice}"
        )
    cells.reject(
        _swallowing(frames, header),
        "a quote at the start of a cell runs on through the next rows; quote the cell and double its quotes",
    )
    if not cells.accepted.any():
        return cells

    parsed = cells.accepted.copy()
    table = _parse(texts if parsed.all() else texts.filter(parsed), header)
    positions = None if parsed.all() else pa.array(np.cumsum(parsed) - 1, mask=~parsed)
    columns = {}
    for at, (name, whole) in enumerate(zip(header.names, table.columns, strict=True)):
        values = single(whole) if positions is None else single(whole).take(positions)
        padded = header.padded and at > 0
        columns[name] = pc.replace_substring_regex(values, "^ ", "", max_replacements=1) if padded else values
    fill_with_text(cells, columns)
    return cells


def fill_with_text(cells: Cells, columns: Mapping[str, pa.Array]) -> None:
    """In a sheet, a list of messages is text too, and a header may come again."""
    header_again = cells.accepted.copy()
    for name, values in columns.items():
        if header_again.any():
            header_again &= _spells(values, name)
        pythonic = flags(pc.match_substring_regex(values, _PYTHON_MESSAGES))
        cells.reject(pythonic, f"{name} holds messages in Python's notation; write them with json.dumps")
        cells.columns[name] = Column.of(values, holds_messages(values))
    cells.skip(header_again)


def _swallowing(frames: Frames, header: Header) -> Flags:
    """Records over several lines, each of which is a whole row: two stray quotes have joined them."""
    separator, wanted = header.separator.encode(), len(header.names) - 1
    # Prose has commas, so with any separator but a tab more is asked before a valid record is doubted.
    fewest = 2 if separator == b"\t" else 3

    swallowing = count_bytes(frames.data, frames.starts, frames.ends - 1, ord("\n")) + 1 >= fewest
    if swallowing.any():
        separators = count_bytes(frames.data, frames.starts, frames.ends, separator[0])
        swallowing &= (separators >= fewest * wanted) & (separators % wanted == 0)
    for at in np.flatnonzero(swallowing).tolist():
        record = frames.data[frames.starts[at] : frames.ends[at]].tobytes()
        swallowing[at] = (fewest == 2 or separator + b" " not in record) and all(
            line.count(separator) == wanted for line in record.splitlines() if line
        )
    return swallowing


def _parse(records: pa.Array, header: Header) -> pa.Table:
    data, starts, ends = Spans.of(records)
    return pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(data[starts[0] : ends[-1]])),
        pyarrow.csv.ReadOptions(column_names=header.names, use_threads=False, block_size=len(data) + 1),
        pyarrow.csv.ParseOptions(delimiter=header.separator, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(header.names, pa.string()), check_utf8=False),
    )


def _spells(values: pa.Array, name: str) -> Flags:
    """Whether a cell repeats its column's header, as where several files were joined into one."""
    pattern = "[ _-]*".join(f"\\Q{word}\\E" for word in name.replace("\\", "").split("_"))
    unnamed = "?" if name.startswith("column_") else ""
    return flags(pc.match_substring_regex(values, rf"^\s*(?:{pattern}){unnamed}\s*$", ignore_case=True))
