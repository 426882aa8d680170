"""Files of labelled answers, and of a reward model's scores: a row for a reply, or chosen against
rejected.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from specaudit.arrays import Labels
from specaudit.errors import SpecauditError
from specaudit.formats.answer_rows import NOT_SLICES, RESPONSE, Reply, RowReader, Unusable, expected_columns
from specaudit.formats.cells import Cells, quoted
from specaudit.formats.containers import blocks
from specaudit.formats.layouts.base import read_prompt
from specaudit.formats.slices import MAX_NAME_LENGTH, choose_slices, slice_candidate
from specaudit.formats.sources import Source
from specaudit.formats.tables import as_messages
from specaudit.records import Rejection, SourceFile
from specaudit.store.blobs import digest_of
from specaudit.store.trial import REPLIES, SLICE
from specaudit.work import Progress, keeping_objects

MOST_REPLIES = 2_000_000


def _rows(cells: Cells) -> Iterator[tuple[int, str, dict[str, Any], list[str]]]:
    prompts = as_messages(read_prompt(cells)[0]).to_pylist()
    columns = {name: one.values.to_pylist() for name, one in cells.columns.items() if name not in cells.taken}
    structured = [name for name in (*RESPONSE, "chosen", "rejected") if name in columns]
    for at in np.flatnonzero(cells.accepted).tolist():
        row = {name: values[at] for name, values in columns.items() if values[at] is not None}
        nested = [name for name in structured if cells.columns[name].nested[at]]
        yield int(cells.lines[at]), json.dumps(prompts[at], ensure_ascii=False), row, nested


@keeping_objects()
def read_answers(path: Path, progress: Progress, *, is_scored: bool) -> tuple[list[Reply], SourceFile]:
    """With `is_scored`, rows that give the same reply are its samples, or its scores by several members."""
    reader, expected, rejected, read = (
        RowReader(is_scored),
        expected_columns(is_scored),
        dict[str, list[int]](),
        0,
    )
    for parse, share in blocks(Source(path, path.name), expected):
        progress(f"Reading {path.name}", share)
        if (cells := parse()).accepted.any():
            expected.require(cells.columns, str(path))
            for line, *row in _rows(cells):
                try:
                    reader.add(line, *row)  # type: ignore[arg-type]
                except Unusable as error:
                    rejected.setdefault(str(error), []).append(line)
        for reason, lines in cells.rejections:
            rejected.setdefault(reason, []).extend(lines.tolist())
        if (read := read + int((~cells.blank).sum())) > MOST_REPLIES:
            hint = "Use a sample of the prompts. A whole training run goes in as a log."
            raise SpecauditError(f"there are over {MOST_REPLIES:,} rows", place=str(path), hint=hint)
    members = {member for one in reader.replies for member in one.members}
    for one in reader.replies if len(members) > 1 else ():
        if missing := members - set(one.members) or members & {""}:
            hint = "Give each reply a score from every member of the ensemble, by name."
            raise SpecauditError(
                f"this reply has no score from {quoted(min(missing))}", place=f"{path}:{one.line}", hint=hint
            )
    return reader.replies, described(path, "scores" if is_scored else "labelled answers", read, rejected)


def described(path: Path, layout: str, read: int, rejected: dict[str, list[int]]) -> SourceFile:
    """Raises if no row is left."""
    rejections = [Rejection(reason=reason, lines=sorted(lines)) for reason, lines in rejected.items()]
    if read == (unread := sum(map(len, rejected.values()))):
        place, why = (
            (f"{path}:{rejections[0].lines[0]}", f": {rejections[0].reason}")
            if rejections
            else (str(path), "")
        )
        raise SpecauditError(f"no row can be used{why}", place=place, hint="Correct the file, and try again.")
    return SourceFile(
        name=path.name,
        sha256=digest_of(path),
        layout=layout,
        splits=[],
        rows_read=read,
        rows_rejected=unread,
        rejections=rejections,
    )


def as_table(replies: list[Reply]) -> pa.Table:
    columns = {name: [getattr(one, name) for one in replies] for name in REPLIES.names}
    columns["fields"] = [json.dumps(one, ensure_ascii=False) for one in columns["fields"]]
    table, candidates = pa.table(columns, REPLIES), dict[str, Labels | str]()
    for name in sorted({name for one in replies for name in one.fields} - NOT_SLICES):
        values = pa.array([one.fields.get(name) for one in replies], pa.string())
        labels = slice_candidate(values, np.ones(len(replies), bool))
        if labels and len(labels.names) <= 50 and max(map(len, labels.names), default=0) <= MAX_NAME_LENGTH:
            candidates[name] = labels
    for name, labels in choose_slices(candidates, len(replies), always=(), never=())[0].items():
        table = table.append_column(SLICE + name, labels.to_arrow())
    return table
