"""Arrays that are too large to keep in memory, in a file with no name, which the system removes."""

import ctypes
import mmap
import platform
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from specaudit.arrays import Hashes
from specaudit.errors import SpecauditError


@contextmanager
def room_on_disk() -> Iterator[None]:
    """Around writes to an unnamed file in TMPDIR."""
    try:
        yield
    except OSError as error:
        raise SpecauditError(
            f"cannot keep a working copy here: {error.strerror}",
            place=tempfile.gettempdir(),
            hint="It needs about as much room as the data. Free some, or set TMPDIR to a larger disk.",
        ) from error


def spilled(parts: Iterable[Hashes]) -> Hashes:
    """The parts end to end, read-only."""
    with room_on_disk(), tempfile.TemporaryFile() as file:
        file.writelines(np.ascontiguousarray(part).data for part in parts)
        file.flush()
        return np.frombuffer(
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if file.tell() else b"", np.uint64
        )


def release(array: Hashes) -> None:
    """Give back the memory that reading a spilled array has taken. It can still be read."""
    while isinstance(array.base, np.ndarray):
        array = array.base
    if isinstance(mapped := getattr(array.base, "obj", None), mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        mapped.madvise(mmap.MADV_DONTNEED)


def give_back_memory() -> None:
    """Allocators keep what was freed, in pieces that the next stage's larger arrays cannot use."""
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
