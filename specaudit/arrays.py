"""Columnar building blocks: compiled loops, views of Arrow text, and columns of repeated names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

Ints = npt.NDArray[np.integer[Any]]
Floats = npt.NDArray[np.floating[Any]]
Flags = npt.NDArray[np.bool_]
Hashes = npt.NDArray[np.uint64]
Bytes = npt.NDArray[np.uint8]
Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a loop on first use, keep it on disk, and let other threads run meanwhile."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """A step of a kernel, which may not allocate: so it counts no references to the arrays passed."""
    return cast(Function, numba.njit(forceinline=True, _nrt=False, error_model="numpy")(function))


def flags(mask: pa.Array) -> Flags:
    """An Arrow mask as numpy, with null as false."""
    return cast(Flags, mask.fill_null(False).to_numpy(zero_copy_only=False))


def offsets_of(sizes: Ints | Flags) -> Ints:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The concatenation of `range(start, start + size)` for each pair."""
    offsets = offsets_of(sizes)
    return cast(Ints, np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1]))


def in_batches(size: int, most: int = 1 << 16) -> list[Ints]:
    return [np.arange(start, min(start + most, size)) for start in range(0, size, most)]


def run_starts(ordered: Ints) -> Flags:
    """Where each run of equal values begins."""
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def number(keys: Ints) -> tuple[Ints, Ints]:
    """A number for each key, counted in order of first appearance, and where each first appears."""
    return Numbering(len(keys)).add(keys)


class Numbering:
    """Numbers up to `most` keys in order of first appearance, a part at a time."""

    def __init__(self, most: int) -> None:
        self._slots = np.zeros(1 << (most + most // 2).bit_length(), np.int32)
        self._keys, self._used = np.empty(most, np.uint64), 0

    def add(self, keys: Ints) -> tuple[Ints, Ints]:
        """Their numbers, and the positions of those that are new."""
        codes, new = _number(np.require(keys, np.uint64, ["C", "W"]), self._slots, self._keys, self._used)
        self._used += len(new)
        return codes, new


@kernel
def _number(keys: Hashes, slots: Ints, known: Hashes, used: int) -> tuple[Ints, Ints]:
    codes, new, first = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64), used
    for at, key in enumerate(keys):
        mixed = (key ^ (key >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        slot = np.int64(mixed >> np.uint64(32)) & (len(slots) - 1)
        while slots[slot] and known[slots[slot] - 1] != key:
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            known[used], new[used - first], slots[slot] = key, at, used + 1
            used += 1
        codes[at] = slots[slot] - 1
    return codes, new[: used - first]


def narrowed(values: Ints) -> Ints:
    """In the smallest signed type that holds them, for columns that are kept."""
    most = max(int(values.max(initial=0)), -int(values.min(initial=0)))
    return values.astype(np.min_scalar_type(-most - 1), copy=False)


class Spans(NamedTuple):
    """Texts as byte ranges of one UTF-8 buffer, so that choosing some of them copies nothing."""

    data: Bytes
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, texts: pa.Array) -> Self:
        _, offsets, data = texts.buffers()
        bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset).astype(np.int64)
        view = np.frombuffer(data or b"", np.uint8)
        view.flags.writeable = False  # one array type, so that each kernel compiles once
        return cls(view, bounds[:-1], bounds[1:])

    def to_arrow(self) -> pa.Array:
        """A copy."""
        pieces = zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        view = self.data.data
        buffers = (
            offsets_of(self.ends - self.starts).astype(np.int32),
            b"".join(view[start:end] for start, end in pieces),
        )
        return pa.StringArray.from_buffers(len(self.starts), *map(pa.py_buffer, buffers))

    def take(self, rows: Ints) -> "Spans":
        return Spans(self.data, self.starts[rows], self.ends[rows])


@dataclass(frozen=True)
class Labels:
    """A column of repeated names, as positions in `names`. Code -1 means that there is none."""

    codes: Ints
    names: list[str]

    @classmethod
    def of(cls, texts: pa.Array) -> "Labels":
        """Names are trimmed, and an empty one is none."""
        encoded = pc.dictionary_encode(texts)
        raw = cls(encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary.to_pylist())
        return raw.renamed(lambda name: name.strip() or None)

    @classmethod
    def constant(cls, name: str | None, size: int) -> "Labels":
        return cls(np.full(size, -1 if name is None else 0, np.int32), [] if name is None else [name])

    @classmethod
    def concat(cls, parts: Sequence["Labels"]) -> "Labels":
        names = sorted({name for part in parts for name in part.names})
        code = {name: position for position, name in enumerate(names)}
        return cls(np.concatenate([part.lookup(code.__getitem__, -1) for part in parts]), names)

    def lookup(self, function: Callable[[str], int], missing: int) -> Ints:
        """A number for each row, with `function` called once for each name."""
        return np.array([*map(function, self.names), missing], np.int32)[self.codes]

    def renamed(self, function: Callable[[str], str | None]) -> "Labels":
        new = {name: function(name) for name in self.names}
        names = sorted({name for name in new.values() if name is not None})
        code: dict[str | None, int] = {name: position for position, name in enumerate(names)}
        return Labels(self.lookup(lambda name: code.get(new[name], -1), -1), names)

    def take(self, rows: Ints | Flags) -> "Labels":
        return Labels(self.codes[rows], self.names)

    def where(self, keep: Flags, other: "Labels") -> "Labels":
        """This column's name where `keep` holds, and the other's elsewhere."""
        both = Labels.concat([self, other])
        return Labels(np.where(keep, *np.split(both.codes, 2)), both.names)

    def used(self) -> "Labels":
        """The same column without the names that no row has."""
        kept = {name for name, rows in self.counts().items() if rows}
        return self.renamed(lambda name: name if name in kept else None)

    def counts(self) -> dict[str, int]:
        sizes = np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]
        return dict(zip(self.names, sizes.tolist(), strict=True))

    def to_arrow(self) -> pa.Array:
        return pa.array(self.names, pa.string()).take(pa.array(self.codes, mask=self.codes < 0))

    def __getitem__(self, row: int) -> str | None:
        return None if self.codes[row] < 0 else self.names[self.codes[row]]
