"""A dataset's text, kept on disk so that memory holds only numbers.

The file has no name, so the system removes it when the process ends, however it ends.
"""

import mmap
import tempfile
import threading
import weakref
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from specaudit.arrays import Floats, flags
from specaudit.spill import room_on_disk


class Segment(NamedTuple):
    offset: int
    size: int
    rows: int


class TextStore:
    def __init__(self) -> None:
        with room_on_disk():
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._notes: list[Segment] = []

    def write(self, batch: pa.RecordBatch) -> Segment:
        with self._lock, room_on_disk():
            end = self._file.tell()
            start = self._file.seek(end + -end % mmap.ALLOCATIONGRANULARITY)
            with pa.ipc.new_stream(self._file, batch.schema) as writer:
                writer.write_batch(batch)
            return Segment(start, self._file.tell() - start, batch.num_rows)

    def read(self, segment: Segment) -> pa.RecordBatch:
        """Maps the segment: only what is touched is read, and it is released with the batch."""
        mapped = mmap.mmap(self._file.fileno(), segment.size, offset=segment.offset, access=mmap.ACCESS_READ)
        return pa.ipc.open_stream(pa.py_buffer(mapped)).read_next_batch()

    def keep_notes(self, texts: pa.Array) -> Floats:
        """For free text such as a rationale: a number that stands for each, or NaN where it is empty."""
        if not (filled := flags(pc.not_equal(texts, ""))).any():
            return np.full(len(texts), np.nan)
        segment = self.write(pa.record_batch({"note": texts}))
        with self._lock:
            self._notes.append(segment)
            return np.where(filled, (len(self._notes) << 32) + np.arange(len(texts)), np.nan)

    def notes(self, numbers: Floats) -> pa.Array:
        filled = np.flatnonzero(~np.isnan(numbers))
        filled = filled[np.argsort(numbers[filled], kind="stable")]
        segments, rows = np.divmod(numbers[filled].astype(np.int64), 1 << 32)
        wanted, starts = np.unique(segments, return_index=True)
        parts = [
            self.read(self._notes[segment - 1])["note"].take(own)
            for segment, own in zip(wanted, np.split(rows, starts[1:]), strict=False)
        ]
        position = np.full(len(numbers), -1)
        position[filled] = np.arange(len(filled))
        return pa.concat_arrays([pa.nulls(0, pa.string()), *parts]).take(
            pa.array(position, mask=position < 0)
        )
