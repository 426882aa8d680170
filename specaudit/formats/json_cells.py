"""JSON objects to cells. Every row's own keys are read, so a field that appears late is not lost."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from specaudit.arrays import Flags, Labels, Spans, flags
from specaudit.formats.cells import MAX_COLUMNS, Cells, Column, column_name
from specaudit.formats.framing import NOT_UTF8, Frames, as_text
from specaudit.store.engine import evaluate, single
from specaudit.text.tokens import trimmed

_PLAIN = {str: pa.string(), int: pa.int64(), bool: pa.bool_()}
_LOOKS_TYPED = r'"(?:[\[{]|NaN|N?a?\\u)'
"""The start of any string that could read as a list, an object or NaN."""


def json_cells(frames: Frames) -> Cells:
    cells = Cells(frames.lines)
    texts, garbled = as_text(frames.binary())
    cells.reject(garbled, NOT_UTF8)
    cells.columns = (not garbled.any() and _regular_columns(frames)) or object_columns(texts, cells)
    return cells


def _regular_columns(frames: Frames) -> dict[str, Column]:
    """Nothing, unless every row has the same fields, of text, whole numbers or booleans.

    Arrow reads such a block five times as fast as `object_columns`, and to the same cells.
    """
    data, starts, ends = frames.data, frames.starts, frames.ends
    try:
        first = json.loads(data[starts[0] : ends[0]].tobytes())
        schema = pa.schema({name: _PLAIN[type(value)] for name, value in first.items()})
        table = pyarrow.json.read_json(
            pa.BufferReader(pa.py_buffer(data[starts[0] : ends[-1]])),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            pyarrow.json.ParseOptions(schema, unexpected_field_behavior="error"),
        )
        values = [single(one).cast(pa.string()) for one in table.columns]
    except (ValueError, LookupError, AttributeError, RecursionError, pa.ArrowException):
        return {}
    columns = {column_name(name): Column.of(one) for name, one in zip(first, values, strict=True)}
    core = trimmed(
        Spans(np.frombuffer(data.data.toreadonly(), np.uint8), starts.astype(np.int64), ends.astype(np.int64))
    )
    is_one_each = (
        len(table) == len(starts)
        and (core.starts < core.ends).all()
        and (data[core.starts] == ord("{")).all()
        and (data[core.ends - 1] == ord("}")).all()
    )
    is_regular = (
        is_one_each
        and len(first) == len(columns) <= MAX_COLUMNS
        and not any(one.null_count for one in values)
    )
    return columns if is_regular else {}


def _keys(texts: pa.Array) -> pa.Array:
    """Null for whatever is not an object."""
    keys = evaluate("try(json_keys(text))", text=texts)
    if not (empty := flags(pc.equal(pc.list_value_length(keys), 0))).any():
        return keys
    return pc.if_else(empty & ~flags(pc.match_substring_regex(texts, r"^\s*\{")), None, keys)


def object_columns(texts: pa.Array, cells: Cells | None = None) -> dict[str, Column]:
    """A column for each key of these JSON objects. Other rows are rejected, if `cells` is given."""
    keys = _keys(texts)
    if cells is not None and keys.null_count:
        keys = _keys(texts := _reject_broken(texts, flags(keys.is_null()), cells))
    texts = pc.if_else(keys.is_valid(), texts, None) if keys.null_count else texts
    # Keys and values are read apart, since making a MAP of them takes twice as long.
    values = evaluate("json_extract_string(text, '$.*')", text=texts).flatten()
    owners = np.repeat(np.arange(len(texts)), pc.list_value_length(keys).fill_null(0).to_numpy())
    names = Labels.of(keys.flatten()).renamed(column_name)
    if len(names.names) > MAX_COLUMNS:
        if cells is not None:
            cells.reject(cells.accepted, f"the rows have over {MAX_COLUMNS:,} different fields")
        return {}
    values, nested = _typed(texts, owners, values)

    columns = {}
    for code, name in enumerate(names.names):
        found = np.flatnonzero(names.codes == code)
        times = np.bincount(owners[found], minlength=len(texts))
        if cells is not None:
            cells.reject(times > 1, f"the object has the field {name} twice, ignoring case")
        entry = np.zeros(len(texts), np.int64)
        entry[owners[found]] = found
        present = times > 0
        columns[name] = Column(values.take(pa.array(entry, mask=~present)), nested[entry] & present, present)
    return columns


def other_columns(cells: Cells) -> dict[str, pa.Array]:
    """The columns that are left, with an object such as `metadata` opened out by one level."""
    others: dict[str, pa.Array] = {}
    for name, column in cells.columns.items():
        if name in cells.taken:
            continue
        objects = column.nested & flags(pc.starts_with(column.values, "{"))
        inner = object_columns(pc.if_else(objects, column.values, None)) if objects.any() else {}
        others |= {f"{name}.{key}": value.values for key, value in inner.items()}
        rest = pc.if_else(objects, None, column.values) if inner else column.values
        if rest.null_count < len(rest):
            others[name] = rest
    return others


def _typed(texts: pa.Array, owners: np.ndarray, values: pa.Array) -> tuple[pa.Array, Flags]:
    """The values, with NaN as null, and which are lists or objects. A reply may only look like either."""
    nested = flags(pc.or_(pc.starts_with(values, "["), pc.starts_with(values, "{")))
    missing = flags(pc.equal(values, "NaN"))  # how pandas and Python write an empty cell
    doubtful = np.bincount(owners[nested | missing], minlength=len(texts)) > 0
    if doubtful.any():
        doubtful &= flags(pc.match_substring_regex(texts, _LOOKS_TYPED))
    if doubtful.any():
        types = evaluate("json_type(text, '$.*')", text=texts if doubtful.all() else texts.filter(doubtful))
        nested[doubtful[owners]] = flags(pc.is_in(types.flatten(), pa.array(["ARRAY", "OBJECT"])))
        missing[doubtful[owners]] &= flags(pc.not_equal(types.flatten(), "VARCHAR"))
    return pc.if_else(missing, None, values) if missing.any() else values, nested


def _reject_broken(texts: pa.Array, broken: Flags, cells: Cells) -> pa.Array:
    def matching(pattern: str) -> Flags:
        return broken & flags(pc.match_substring_regex(texts, pattern))

    # Files that were joined end to end have a byte-order mark at the start of each part.
    marked = matching("^\ufeff")
    if marked.any():
        texts = pc.if_else(marked, pc.utf8_ltrim(texts, "\ufeff"), texts)
        broken = flags(_keys(texts).is_null())
    cells.skip(matching(r"^[\s\x1a]*$"))
    valid = broken & flags(evaluate("json_valid(text)", text=pc.if_else(broken, texts, None)))
    cells.reject(valid, "the row is not a JSON object")
    cells.reject(
        matching(r'"[\s\]}]*\}\s*\{\s*"'), "several objects are on one line; end each with a line feed"
    )
    cells.reject(matching(r"^\s*\{\s*'"), "not valid JSON: it has single quotes; write it with json.dumps")
    cells.reject(
        matching(r"[^}\s]\s*$") & matching(r"^\s*\{"),
        "not valid JSON: the row does not end with }, so it may be cut short",
    )
    cells.reject(
        matching(r"(?i)\\ud[89ab]..(?:[^\\]|\\[^u])|[^0-9a-f]\\ud[c-f]"),
        "not valid JSON: it has half of a surrogate pair, often from an emoji cut in two",
    )
    cells.reject(broken, "not valid JSON")
    return texts
