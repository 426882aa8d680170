"""Prompts as sets of three-token shingles, and the template text that many of them share."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from specaudit.arrays import Flags, Hashes, Ints, Spans, kernel, offsets_of
from specaudit.spill import release, spilled
from specaudit.text.hashing import hash_sequences, hash_texts, scrambled
from specaudit.text.tokens import normalised, word_hashes

# A shingle is the top 48 bits of its hash. That leaves 16 for its set's number within a chunk,
# so one vectorised sort orders every set of the chunk.
SHINGLE_BITS = np.uint64(48)
CHUNK_SETS = 1 << 13
_SHINGLE_MASK = (np.uint64(1) << SHINGLE_BITS) - np.uint64(1)
_MAX_SKETCH_BITS = 24


@dataclass(frozen=True)
class Sets:
    """Sorted sets of shingles, end to end."""

    shingles: Hashes
    offsets: Ints

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @classmethod
    def spilled(cls, parts: Iterable["Sets"]) -> "Sets":
        """The parts end to end, on disk."""
        sizes: list[Ints] = [np.zeros(0, np.int64)]

        def shingles() -> Iterator[Hashes]:
            for part in parts:
                sizes.append(part.sizes)
                yield part.shingles

        return cls(spilled(shingles()), offsets_of(np.concatenate(sizes)))

    def keeping(self, kept: Flags) -> "Sets":
        return (
            self
            if kept.all()
            else Sets(self.shingles[np.repeat(kept, self.sizes)], offsets_of(self.sizes[kept]))
        )

    def only(self, kept: Flags) -> "Sets":
        """As `keeping`, from disk to disk."""
        parts = (chunk.keeping(kept[first : first + len(chunk)]) for first, chunk in self.chunks())
        return self if kept.all() else Sets.spilled(parts)

    def without(self, dropped: Ints) -> "Sets":
        """Leave out the shingles at these ascending positions."""
        return Sets(np.delete(self.shingles, dropped), self.offsets - np.searchsorted(dropped, self.offsets))

    def chunks(self) -> Iterator[tuple[int, "Sets"]]:
        """Views of a few thousand sets, each with the number of its first set."""
        for first in range(0, len(self), CHUNK_SETS):
            offsets = self.offsets[first : first + CHUNK_SETS + 1]
            yield first, Sets(self.shingles[offsets[0] : offsets[-1]], offsets - offsets[0])
            release(self.shingles)

    def sorted_by(self, keys: Hashes) -> Hashes:
        """48-bit keys, one per shingle of a chunk, sorted within each set and marked with its number."""
        marked = np.repeat(np.arange(len(self), dtype=np.uint64) << SHINGLE_BITS, self.sizes) | keys
        marked.sort()
        return marked


def shingle(texts: pa.Array) -> tuple[Sets, Hashes]:
    """Each text's shingles, and an identity that texts share when they have the same tokens.

    A text with no tokens has no shingles, and shares its identity only with equal text.
    """
    raw = Spans.of(texts)
    words, offsets = word_hashes(Spans.of(normalised(texts)))
    identities = hash_sequences(words, offsets)
    wordless = np.flatnonzero(np.diff(offsets) == 0)
    identities[wordless] = scrambled(hash_texts(raw.take(wordless)))

    return sets_of(words, offsets), identities


def sets_of(words: Hashes, offsets: Ints) -> Sets:
    sets = Sets(*_triples(words, offsets))
    for _, chunk in sets.chunks():
        chunk.shingles[:] = chunk.sorted_by(chunk.shingles)
    return Sets(*_distinct(sets.shingles, sets.offsets))


@kernel
def _distinct(marked: Hashes, offsets: Ints) -> tuple[Hashes, Ints]:
    """In place, and without the marks."""
    bounds, used = np.zeros(len(offsets), np.int64), 0
    for row in range(len(offsets) - 1):
        last = ~np.uint64(0)
        for at in range(offsets[row], offsets[row + 1]):
            marked[used] = shingle_hash = marked[at] & _SHINGLE_MASK
            used += shingle_hash != last
            last = shingle_hash
        bounds[row + 1] = used
    return marked[:used], bounds


@kernel
def _triples(words: Hashes, offsets: Ints) -> tuple[Hashes, Ints]:
    shingles, bounds, used = np.empty(len(words), np.uint64), np.zeros(len(offsets), np.int64), 0
    for row in range(len(offsets) - 1):
        start, end = offsets[row], offsets[row + 1]
        for first in range(start, max(end - 2, min(start + 1, end))):
            state = np.uint64(0)
            for at in range(first, min(first + 3, end)):
                state = (state + words[at]) * np.uint64(0xD6E8FEB86659FD93)
                state ^= state >> np.uint64(32)
            shingles[used] = state & _SHINGLE_MASK
            used += 1
        bounds[row + 1] = used
    return shingles[:used], bounds


class Template:
    """Shingles to leave out of every set. The sets are large, so they are not copied without them."""

    def __init__(self, shingles: Hashes | None = None) -> None:
        given = np.zeros(0, np.uint64) if shingles is None else shingles
        self._ranks = np.argsort(given)
        self.sorted = given[self._ranks]
        self.maybe = np.zeros(1 << 16, bool)
        """By a shingle's last bits."""
        self.maybe[given.astype(np.uint16)] = True

    def find(self, shingles: Hashes) -> tuple[Ints, Ints]:
        """The positions of those that it holds, and the place of each in the order that it was given in."""
        suspects = np.flatnonzero(self.maybe.take(shingles.astype(np.uint16)))
        places = np.searchsorted(self.sorted, shingles[suspects]).clip(max=len(self.sorted) - 1)
        held = self.sorted[places] == shingles[suspects]
        return suspects[held], self._ranks[places[held]]


class Frequencies:
    """An upper bound on how many sets hold each shingle, from a table in which shingles share slots."""

    def __init__(self, sets: Sets) -> None:
        bits = min(max(len(sets.shingles).bit_length() - 1, 10), _MAX_SKETCH_BITS)
        self._slot = np.uint64((1 << bits) - 1)
        self._counts = np.zeros(1 << bits, np.uint32)
        for _, chunk in sets.chunks():
            _count(chunk.shingles, self._slot, self._counts)
        self.highest = int(self._counts.max())

    def reaching(self, least: int) -> Callable[[Hashes], Ints]:
        """Finds the positions of the shingles that may be so frequent. A small table rules out most."""
        busy = np.zeros(1 << 16, bool)
        busy[np.flatnonzero(self._counts >= least) & 0xFFFF] = True

        def find(shingles: Hashes) -> Ints:
            suspects = np.flatnonzero(busy.take(shingles.view(np.int64) & (int(self._slot) & 0xFFFF)))
            return suspects[self.of(shingles[suspects]) >= least]

        return find

    def of(self, shingles: Hashes) -> Ints:
        return self._counts.take((shingles & self._slot).view(np.int64))


@kernel
def _count(shingles: Hashes, slot: np.uint64, counts: Ints) -> None:
    for shingle_hash in shingles:
        counts[shingle_hash & slot] += 1
