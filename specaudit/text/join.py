"""An exact search for sets whose Jaccard similarity reaches a threshold. It misses none.

It is a prefix-filter join with a positional filter (Xiao, Wang, Lin and Yu, WWW 2008). Order all
shingles from rare to common: two sets that overlap enough must share one of the first few shingles
of each. Entries that the filters treat alike sit in one bucket, which is kept or skipped whole, and
runs of entries already in one cluster are jumped. So neither a shared template nor a flood of near
copies makes the work quadratic. Most entries never reach the index: a bitmap of each set
rules out all their partners, without reading a shingle from disk.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from specaudit.arrays import Flags, Hashes, Ints, inlined, kernel, offsets_of, ranges, run_starts
from specaudit.spill import give_back_memory, release, spilled
from specaudit.text.bitmaps import SCALE, fewest_apart, flip_bits, with_partner
from specaudit.text.hashing import combined
from specaudit.text.shingles import CHUNK_SETS, Frequencies, Sets, Template
from specaudit.work import in_parallel

_TOKEN_BITS = np.uint64(40)
_TOKEN_MASK = (np.uint64(1) << _TOKEN_BITS) - np.uint64(1)
_QUERIES_PER_STEP = 2000
_SORTED_AT_ONCE, _MOST_MAPPED = 1 << 21, 1 << 29


@dataclass(frozen=True)
class Matches:
    witness: Ints
    """For each set, a similar set from another side, or -1."""
    cluster: Ints
    """For each set, the lowest-numbered set that a chain of similar sets links it to."""
    links: Ints
    """Pairs of similar sets that span every cluster without a cycle."""


class _Index(NamedTuple):
    members: Ints
    bucket_offsets: Ints
    bucket_positions: Ints
    token_buckets: Ints
    probe_offsets: Ints
    probe_positions: Ints
    probe_tokens: Ints
    bitmaps: Hashes


def similar_sets(
    sets: Sets,
    frequencies: Frequencies,
    sides: Ints,
    threshold: int,
    queries: Flags | None = None,
    tick: Callable[[float], None] = lambda done: None,
    without: tuple[Template, Ints] | None = None,
) -> Matches:
    """Find the matches of the sets in `queries` (by default all), among all the sets.

    A witness has another number in `sides`. Empty sets match nothing. `without` is a template to leave out,
    and the sizes that the sets then have.
    """
    size, sides = len(sets), sides.astype(np.int32)
    queries = np.ones(size, bool) if queries is None else queries
    template, sizes = without or (Template(), sets.sizes)
    indexed, index = _build_index(sets, template, sizes, frequencies, sides, threshold, tick)
    give_back_memory()
    # Few sets have a possible partner. Numbered anew and put together, they stay in the cache.
    rows = np.flatnonzero(indexed)
    found = _search(
        sets.only(indexed), index, template, sizes[rows], sides[rows], queries[rows], threshold, tick
    )
    witness, cluster = np.full(size, -1, np.int32), np.arange(size, dtype=np.int32)
    witness[rows], cluster[rows] = np.append(rows, -1)[found.witness], rows[found.cluster]
    return Matches(witness, cluster, rows.astype(np.int32)[found.links])


def _search(
    sets: Sets,
    index: _Index,
    template: Template,
    sizes: Ints,
    sides: Ints,
    queries: Flags,
    threshold: int,
    tick: Callable[[float], None],
) -> Matches:
    witness, parent = np.full(len(sets), -1, np.int32), np.arange(len(sets), dtype=np.int32)
    links, checked = np.full((len(sets), 2), -1, np.int32), np.full(len(sets), -1, np.int32)
    state = witness, parent, links, checked, np.arange(1, len(index.members) + 1, dtype=np.int32)
    given = queries, sets.shingles, sets.offsets, sizes, template.sorted, template.maybe, sides, threshold
    asked = np.flatnonzero(queries)
    for first in range(0, len(asked), _QUERIES_PER_STEP):
        tick(0.5 + 0.5 * first / len(asked))
        _probe(asked[first : first + _QUERIES_PER_STEP], *given, *index, *state)
        if sets.shingles.nbytes > _MOST_MAPPED:
            release(sets.shingles)
    release(sets.shingles)
    while not np.array_equal(parent, grandparent := parent[parent]):
        parent = grandparent
    return Matches(witness, parent, links[links[:, 0] >= 0])


def _build_index(
    sets: Sets,
    template: Template,
    sizes: Ints,
    frequencies: Frequencies,
    sides: Ints,
    threshold: int,
    tick: Callable[[float], None],
) -> tuple[Flags, _Index]:
    """Which sets are in the index, whose members are numbered among those alone."""
    prefix_sizes = np.minimum(sizes, sizes - -(-sizes * threshold // SCALE) + 1)
    prefix_offsets, bitmaps = offsets_of(prefix_sizes), np.zeros((len(sets), 2), np.uint64)

    def prefixes(part: tuple[int, Sets]) -> Hashes:
        # Any order that all sets share is exact, so a rough rarity will do. Shortening a shingle to
        # 40 bits can only add candidates, and every candidate is checked in full.
        first, chunk = part
        chunk = chunk.without(template.find(chunk.shingles)[0]) if len(template.sorted) else chunk
        flip_bits(chunk.shingles, chunk.offsets, bitmaps[first : first + len(chunk)])
        counts = frequencies.of(chunk.shingles).astype(np.float32)
        rarity = ((counts.view(np.uint32) >> 20) - (127 << 3)).astype(np.uint64)  # 8 steps per doubling
        ordered = chunk.sorted_by((rarity << _TOKEN_BITS) | (chunk.shingles & _TOKEN_MASK))
        return ordered[ranges(chunk.offsets[:-1], prefix_sizes[first : first + len(chunk)])] & _TOKEN_MASK

    def in_turn() -> Iterator[Hashes]:
        for done, found in enumerate(in_parallel(prefixes, sets.chunks())):
            tick(0.4 * done * CHUNK_SETS / len(sets))
            yield found

    tokens = spilled(in_turn())

    # Tokens are divided by their last bits, so that each sort is small.
    shares = 1 << (len(tokens) // _SORTED_AT_ONCE).bit_length()
    share_of = tokens.astype(np.uint8) & min(shares - 1, 255)

    def buckets(share: int) -> tuple[Ints, Ints, Flags, Any]:
        """The entries of the tokens that recur, bucket by bucket, and where tokens and buckets start."""
        entries = np.flatnonzero(share_of == share)
        entries = entries[_repeated(tokens[entries])]
        owners = np.searchsorted(prefix_offsets, entries, "right") - 1
        columns = sizes[owners], entries - prefix_offsets[owners], sides[owners]
        order = np.argsort(
            (tokens[entries] << np.uint64(24)) | (combined(*columns) >> _TOKEN_BITS), kind="stable"
        )
        lists = np.flatnonzero(np.append(run_starts(tokens[entries[order]]), True))
        order = order[
            with_partner(lists, bitmaps[owners[order]], columns[0][order], columns[1][order], threshold)
        ]
        new_token = run_starts(tokens[entries[order]])
        new_bucket = np.any([new_token, *(run_starts(column[order]) for column in columns)], axis=0)
        return owners[order].astype(np.int32), columns[1][order].astype(np.int32), new_token, new_bucket

    parts = []
    for share, found_in_share in enumerate(in_parallel(buckets, range(min(shares, 256)))):
        tick(0.4 + 0.1 * share / shares)
        parts.append(found_in_share)
    release(tokens)
    members, positions, new_token, new_bucket = map(np.concatenate, zip(*parts, strict=True))
    parts.clear()
    starts = np.flatnonzero(new_bucket)
    entries_of = np.bincount(members, minlength=len(sets))
    indexed = entries_of > 0
    members, probe_offsets = (
        (np.cumsum(indexed, dtype=np.int32) - 1)[members],
        offsets_of(entries_of[indexed]),
    )
    token_buckets = np.append(np.flatnonzero(new_token[starts]), len(starts)).astype(np.int32)
    return indexed, _Index(
        members,
        np.append(starts, len(members)).astype(np.int32),
        positions[starts],
        token_buckets,
        probe_offsets,
        *_by_member(members, positions, new_token, probe_offsets),
        bitmaps[indexed],
    )


def _repeated(tokens: Hashes) -> Ints:
    """The positions of all tokens that occur twice or more, and of a few that do not."""
    bits = np.uint64(len(tokens).bit_length())
    keyed = (tokens << bits) | np.arange(len(tokens), dtype=np.uint64)
    keyed.sort()
    again = ~run_starts(keyed >> bits)
    again[:-1] |= again[1:].copy()
    return np.sort(keyed[again] & ((np.uint64(1) << bits) - np.uint64(1))).astype(np.int64)


@kernel
def _by_member(members: Ints, positions: Ints, new_token: Flags, offsets: Ints) -> tuple[Ints, Ints]:
    """Each set's entries, as their positions and the numbers of their tokens."""
    own_positions, own_tokens = np.empty(len(members), np.int32), np.empty(len(members), np.int32)
    free, token = offsets[:-1].copy(), -1
    for entry, member in enumerate(members):
        token += new_token[entry]
        own_positions[free[member]], own_tokens[free[member]] = positions[entry], token
        free[member] += 1
    return own_positions, own_tokens


@inlined
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@inlined
def _overlaps(
    shingles: Hashes, template: Hashes, maybe: Flags, i: int, i_end: int, j: int, j_end: int, needed: int
) -> bool:
    while 0 < needed <= min(i_end - i, j_end - j):
        left, right = shingles[i], shingles[j]
        needed -= left == right
        if maybe[np.uint16(left)] and left == right:
            needed += template[min(np.searchsorted(template, left), len(template) - 1)] == left
        i += left <= right
        j += right <= left
    return needed <= 0


@kernel
def _probe(
    asked: Ints,
    queries: Flags,
    shingles: Hashes,
    offsets: Ints,
    sizes: Ints,
    template: Hashes,
    maybe_template: Flags,
    sides: Ints,
    threshold: int,
    members: Ints,
    bucket_offsets: Ints,
    bucket_positions: Ints,
    token_buckets: Ints,
    probe_offsets: Ints,
    probe_positions: Ints,
    probe_tokens: Ints,
    bitmaps: Hashes,
    witness: Ints,
    parent: Ints,
    links: Ints,
    checked: Ints,
    jump: Ints,
) -> None:
    """`jump[entry]` is the first later entry not known to be in the same cluster as `entry`."""
    for x in asked:
        x_size = sizes[x]
        for probe in range(probe_offsets[x], probe_offsets[x + 1]):
            for bucket in range(token_buckets[probe_tokens[probe]], token_buckets[probe_tokens[probe] + 1]):
                entry, stop, run = bucket_offsets[bucket], bucket_offsets[bucket + 1], -1
                y_size = sizes[members[entry]]
                needed = -(-threshold * (x_size + y_size) // (SCALE + threshold))
                if min(x_size - probe_positions[probe], y_size - bucket_positions[bucket]) < needed:
                    continue
                across = sides[members[entry]] != sides[x]
                while entry < stop:
                    y = members[entry]
                    x_root, y_root = _root(parent, x), _root(parent, y)
                    if x_root == y_root and not (across and witness[x] < 0):
                        run = entry if run < 0 else run
                        entry = jump[run] = jump[entry]
                        continue
                    run = -1
                    entry += 1
                    # An earlier query in another cluster has already found that it is not like x.
                    if checked[y] == x or (y < x and queries[y] and x_root != y_root):
                        continue
                    checked[y] = x
                    if fewest_apart(bitmaps, x, y) > x_size + y_size - 2 * needed:
                        continue
                    if _overlaps(
                        shingles,
                        template,
                        maybe_template,
                        offsets[x],
                        offsets[x + 1],
                        offsets[y],
                        offsets[y + 1],
                        needed,
                    ):
                        if across:
                            witness[x] = y if witness[x] < 0 else witness[x]
                            witness[y] = x if witness[y] < 0 else witness[y]
                        if x_root != y_root:
                            merged = max(x_root, y_root)
                            parent[merged] = min(x_root, y_root)
                            links[merged, 0], links[merged, 1] = x, y
