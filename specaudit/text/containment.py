"""An exact search for prompts that hold most of some other text's shingles.

A prompt that holds enough of an item must hold one of its few rarest shingles, so only those are indexed.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from specaudit.arrays import Hashes, Ints, kernel, offsets_of, ranges
from specaudit.text.bitmaps import SCALE
from specaudit.text.shingles import Frequencies, Sets

SHORT = 5
"""With fewer shingles, an item turns up inside prompts by chance, so it must be most of the prompt."""


def containing(prompts: Sets, items: Sets, share: float) -> Ints:
    """For each prompt, an item of which it holds this share, or -1."""
    threshold, sizes = round(share * SCALE), items.sizes
    needed = -(-sizes * threshold // SCALE)
    owner = np.repeat(np.arange(len(items)), sizes)
    rarity = Frequencies(prompts).of(items.shingles)
    indexed = np.lexsort((rarity, owner))[ranges(items.offsets[:-1], np.minimum(sizes, sizes - needed + 1))]
    keys, key = np.unique(items.shingles[indexed], return_inverse=True)
    members, starts = owner[indexed][np.argsort(key, kind="stable")], offsets_of(np.bincount(key))
    found: list[Ints] = [np.zeros(0, np.int64)]
    for _, chunk in prompts.chunks():
        slots = pc.index_in(pa.array(chunk.shingles), pa.array(keys)).fill_null(-1).to_numpy()
        found.append(
            _probe(
                chunk.shingles,
                chunk.offsets,
                slots,
                members,
                starts,
                items.shingles,
                items.offsets,
                needed,
                threshold,
            )
        )
    return np.concatenate(found)


@kernel
def _probe(
    shingles: Hashes,
    offsets: Ints,
    slots: Ints,
    members: Ints,
    starts: Ints,
    items: Hashes,
    item_offsets: Ints,
    needed: Ints,
    threshold: int,
) -> Ints:
    found, checked = np.full(len(offsets) - 1, -1), np.full(len(needed), -1)
    for prompt in range(len(found)):
        own = shingles[offsets[prompt] : offsets[prompt + 1]]
        for slot in slots[offsets[prompt] : offsets[prompt + 1]]:
            if slot < 0 or found[prompt] >= 0:
                continue
            for item in members[starts[slot] : starts[slot + 1]]:
                if checked[item] == prompt:
                    continue
                checked[item], held = prompt, 0
                for wanted in items[item_offsets[item] : item_offsets[item + 1]]:
                    at = np.searchsorted(own, wanted)
                    held += at < len(own) and own[at] == wanted
                long_enough = item_offsets[item + 1] - item_offsets[item] >= SHORT
                if held >= needed[item] and (long_enough or held * SCALE >= threshold * len(own)):
                    found[prompt] = item
                    break
    return found
