"""Near-duplicate prompts across splits, with template text left out. docs/gates/leakage.md defines them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from specaudit.arrays import Flags, Hashes, Ints
from specaudit.text.bitmaps import SCALE
from specaudit.text.join import Matches, similar_sets
from specaudit.text.shingles import Frequencies, Sets, Template
from specaudit.work import in_parallel

THIN = 5
"""With fewer shingles of its own than this, a prompt may be a light edit of the template itself."""


@dataclass(frozen=True)
class NearDuplicates:
    matches: Matches
    template_witness: Ints
    """For each thin prompt, one from another side that it matches with the template kept, or -1."""
    template_cluster: Ints
    """The clusters that those matches make."""
    template_shingles: int
    template_of: Hashes
    """For each prompt, its most widely shared template shingle, or 0."""


def find_near_duplicates(
    sets: Sets,
    sides: Ints,
    *,
    similarity: float,
    template_share: float,
    template_prompts: int,
    tick: Callable[[float], None] = lambda done: None,
) -> NearDuplicates:
    """Search distinct prompts. `sides` numbers the split, or the mix of splits, that each is in."""
    threshold = round(similarity * SCALE)
    frequencies = Frequencies(sets)
    least = max(template_prompts, int(round(len(sets) * template_share, 6)) + 1)
    frequent = frequencies.reaching(least)
    template = (
        _find_template(sets, frequent, least) if frequencies.highest >= least else np.zeros(0, np.uint64)
    )
    tick(0.2)
    left_out, own_sizes, template_of = Template(template), sets.sizes, np.zeros(len(sets), np.uint64)

    def discount(part: tuple[int, Sets]) -> None:
        first, chunk = part
        found, ranks = left_out.find(chunk.shingles)
        removed = np.searchsorted(found, chunk.offsets)
        touched = np.flatnonzero(np.diff(removed))
        own_sizes[first : first + len(chunk)] -= np.diff(removed)
        template_of[first + touched] = template[np.maximum.reduceat(ranks, removed[touched])]

    list(in_parallel(discount, sets.chunks() if len(template) else ()))
    matches = similar_sets(
        sets,
        frequencies,
        sides,
        threshold,
        tick=lambda done: tick(0.2 + 0.8 * done),
        without=(left_out, own_sizes),
    )

    templated = own_sizes < sets.sizes
    thin: Flags = templated & (own_sizes < THIN)
    witness, cluster = np.full(len(sets), -1), np.arange(len(sets))
    if thin.any():
        # A prompt with no template text that matched a thin one would have matched it above.
        rows = np.flatnonzero(
            wanted := templated & (sets.sizes * threshold <= sets.sizes[thin].max() * SCALE)
        )
        kept = similar_sets(
            sets.only(wanted), frequencies, sides[rows], threshold, thin[rows], lambda _: tick(1)
        )
        witness[rows] = np.where(thin[rows], np.append(rows, -1)[kept.witness], -1)
        cluster[rows] = rows[kept.cluster]
    return NearDuplicates(matches, witness, cluster, len(template), template_of)


def _find_template(sets: Sets, frequent: Callable[[Hashes], Ints], least: int) -> Hashes:
    """The shingles that at least `least` sets hold, rarest first."""

    def counted(part: tuple[int, Sets]) -> tuple[Hashes, Ints]:
        shingles = part[1].shingles
        return np.unique(shingles[frequent(shingles)], return_counts=True)

    found, times = map(np.concatenate, zip(*in_parallel(counted, sets.chunks()), strict=True))
    shingles, which = np.unique(found, return_inverse=True)
    counts = np.bincount(which, times)
    return np.asarray(shingles[np.lexsort((shingles, counts))][np.count_nonzero(counts < least) :])
