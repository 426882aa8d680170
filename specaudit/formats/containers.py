"""Opens a file of any supported type, and yields its blocks, each ready to be parsed on any thread."""

import codecs
import gzip
import json
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO, cast

import numpy as np
import pyarrow as pa

from specaudit.errors import SpecauditError
from specaudit.formats import framing, workbooks
from specaudit.formats.cells import Cells, Expected, column_name
from specaudit.formats.delimited_cells import delimited_cells, find_header
from specaudit.formats.json_cells import json_cells, object_columns
from specaudit.formats.sources import Source
from specaudit.formats.table_cells import blocks_of, class_names, table_cells
from specaudit.store.files import explained

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Block = tuple[Callable[[], Cells], float]
"""How to parse a block, and the share of its file that has been read."""

_HEAD_BYTES = 1 << 18
MAX_WHOLE_BYTES = 1500 << 20
MAX_RATIO, _SMALL_BYTES = 500, 64 << 20
MAX_TABLE_ROWS = 200_000_000
_COMPRESSED: dict[bytes, Callable[[BinaryIO], Any]] = {b"\x1f\x8b": gzip.open, b"\x28\xb5\x2f\xfd": zstd.open}
_TABLES = (b"PAR1", b"ARROW1\x00", b"\xff\xff\xff\xff")
_CHECK = "Check the file and its permissions."
_SAVE_AS = "Save it as JSONL, JSON, CSV, TSV, XLSX or Parquet."
_ANNOTATED_PAIRS = rb'(?s)(?=.*"annotators"\s*:)(?=.*"(?:default_annotator|comparisons)"\s*:)\s*\{'
_NOT_DATA = [
    (
        rb"version https://git-lfs",
        "this is a Git LFS pointer, not the data",
        "Run `git lfs pull` in the repository that it came from, or download the file itself.",
    ),
    (rb"\xff\xfe|\xfe\xff|[ -~]\x00[ -~]\x00", "the text is UTF-16", "Save the file as UTF-8."),
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "this is an old, packed or encrypted spreadsheet", _SAVE_AS),
    (rb"BZh\d1|\xfd7zXZ", "this compression is not supported", "Unpack it, or use gzip or zstd."),
    (rb"(?i)\s*<(?:!doctype|html)", "this is a web page, not the data", "Download the raw file."),
    (rb"[^{\[\n]{0,300}\x00", "this is not a text file", _SAVE_AS),
]


def is_workbook(source: Source) -> bool:
    with explained(source.path, "read this file", _CHECK), source.path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def blocks(source: Source, expected: Expected) -> Iterator[Block]:
    place = str(source.path)
    if is_workbook(source):
        fitting = (at for at, one in workbooks.sheets(source.path, expected).items() if one.fits)
        sheet = next(fitting, 0) if source.sheet is None else source.sheet
        for cells, share in workbooks.sheet_blocks(source.path, sheet, expected):
            yield partial(lambda parsed: parsed, cells), share
        return
    with explained(place, "read this file", _CHECK), ExitStack() as stack:
        raw = stack.enter_context(source.path.open("rb"))
        size = max(source.path.stat().st_size, 1)
        try:
            opener = next((one for magic, one in _COMPRESSED.items() if raw.peek(4).startswith(magic)), None)
            stream = cast(BinaryIO, stack.enter_context(opener(raw)) if opener else raw)
            head = stream.read(_HEAD_BYTES)
            parsers = _table_blocks if head.startswith(_TABLES) else _text_blocks
            for parse in parsers(stream, head, source, expected):
                if opener and stream.tell() > max(MAX_RATIO * raw.tell(), _SMALL_BYTES):
                    raise SpecauditError(
                        f"this unpacks to over {MAX_RATIO} times its size",
                        place=place,
                        hint="If it is meant to, unpack it yourself.",
                    )
                yield parse, raw.tell() / size
        except (EOFError, zlib.error, gzip.BadGzipFile, zstd.ZstdError, pa.ArrowException) as error:
            hint = "Download or export it again."
            raise SpecauditError(
                f"the file is damaged or cut short ({error})", place=place, hint=hint
            ) from error


def gathered(stream: Iterable[Block], source: Source) -> Cells:
    """For a file whose rows only make sense together."""
    parts, size = [], 0
    for parse, _ in stream:
        parts.append(cells := parse())
        if (size := size + sum(one.values.nbytes for one in cells.columns.values())) > MAX_WHOLE_BYTES:
            raise SpecauditError(
                f"this file is read whole, and so may hold at most {MAX_WHOLE_BYTES >> 20:,} MB",
                place=str(source.path),
                hint="Divide it, keeping all the rows of a prompt in one file.",
            )
    return Cells.concat(parts) if parts else Cells(np.arange(0))


def _table_blocks(
    stream: BinaryIO, head: bytes, source: Source, expected: Expected
) -> Iterator[Callable[[], Cells]]:
    import pyarrow.parquet  # slow to load, and few audits need it

    stream.seek(0)
    if head.startswith(b"PAR1"):
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        if file.metadata.num_rows > MAX_TABLE_ROWS:
            hint = "Audit it in parts."
            raise SpecauditError(f"this has over {MAX_TABLE_ROWS:,} rows", place=str(source.path), hint=hint)
        schema, batches = file.schema_arrow, file.iter_batches(4096, use_threads=False)
    elif head.startswith(b"ARROW1"):
        table = pa.ipc.open_file(stream)
        schema, batches = table.schema, map(table.get_batch, range(table.num_record_batches))
    else:
        schema = (batches := pa.ipc.open_stream(stream)).schema
    expected.check([column_name(name) for name in schema.names], str(source.path))
    for batch, first in blocks_of(batches):
        yield partial(table_cells, batch, first, class_names(schema))


def _text_blocks(
    stream: BinaryIO, head: bytes, source: Source, expected: Expected
) -> Iterator[Callable[[], Cells]]:
    place = str(source.path)
    for signature, message, hint in _NOT_DATA:
        if re.match(signature, head):
            raise SpecauditError(message, place=place, hint=hint)
    start = len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0
    head = head[start:]
    if not head.strip():
        raise SpecauditError("the file is empty", place=place, hint="Check that the export finished.")

    if source.suffix != ".jsonl" and re.match(_ANNOTATED_PAIRS, head):
        stream.seek(start)
        yield from _annotated_pairs(stream, place)
        return
    if re.match(rb'\s*(?:\{\s*["\']|\[\s*[{\]])', head) or (
        source.suffix.endswith(("json", "jsonl")) and b'{"' in re.sub(rb"\s", b"", head)
    ):
        stream.seek(start)
        yield from _json_blocks(stream, head, source)
        return
    header = find_header(head, expected.fits)
    expected.check(header.names, f"{place}:{header.line}")
    stream.seek(start + header.size)
    cut = partial(framing.cut_delimited, separator=ord(header.separator))
    for frames in framing.frames(stream, cut, place, header.line + 1):
        yield partial(delimited_cells, frames, header)


def _json_blocks(stream: BinaryIO, head: bytes, source: Source) -> Iterator[Callable[[], Cells]]:
    first_line = head.lstrip().partition(b"\n")[0].strip()
    is_array = first_line.startswith(b"[")
    indented = first_line == b"{" or (source.suffix == ".json" and not first_line.endswith(b"}"))
    cut = framing.cut_json_values if is_array or indented else None
    frames, items = None, 0
    for frames in framing.frames(stream, cut, str(source.path)):
        if is_array and b"\n" not in head.strip():  # all on one line, so its items are numbered instead
            frames = replace(frames, lines=items + 1 + np.arange(len(frames.lines)))
            items += len(frames.lines)
        yield partial(json_cells, frames)
    if is_array and frames is not None and frames.data[frames.ends[-1] - 1] == ord("}"):
        ending = frames.data[frames.ends[-1] :].tobytes() + _ending(stream)
        if b"]" not in ending:
            yield partial(_cut_short, int(frames.lines[-1]))


def _annotated_pairs(stream: BinaryIO, place: str) -> Iterator[Callable[[], Cells]]:
    """One object, whose comparisons are the rows. Each is given the annotators that it names."""
    try:
        whole = json.loads(stream.read(MAX_WHOLE_BYTES))
        default, known = whole.get("metadata", {}).get("default_annotator"), whole["annotators"]
        known = {key: one | {"default": key == default} for key, one in known.items()}
        rows = [
            json.dumps(one | {"annotators": {key: known.get(key, {}) for key in one.get("annotations", ())}})
            for one in whole["comparisons"]
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        hint = (
            f"It must be one JSON object with annotators and comparisons, under {MAX_WHOLE_BYTES >> 20:,} MB."
        )
        raise SpecauditError(
            "this is not a whole AnnotatedPairs file", place=place + line, hint=hint
        ) from None

    def parse(start: int) -> Cells:
        cells = Cells(start + 1 + np.arange(len(texts := pa.array(rows[start : start + 1000]))))
        cells.columns = object_columns(texts, cells)
        return cells

    return (partial(parse, start) for start in range(0, len(rows), 1000))


def _ending(stream: BinaryIO) -> bytes:
    stream.seek(max(stream.tell() - 64, 0))
    return stream.read().rstrip()[-1:]


def _cut_short(line: int) -> Cells:
    cells = Cells(np.array([line]))
    cells.reject(
        cells.accepted, "the JSON array is never closed, so the file may be cut short after this row"
    )
    return cells
