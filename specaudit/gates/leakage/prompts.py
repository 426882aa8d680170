"""The distinct prompts of a dataset, and which of them match across splits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from specaudit.arrays import Flags, Hashes, Ints, Numbering, Spans, number
from specaudit.store.dataset import Dataset
from specaudit.text.hashing import hash_texts
from specaudit.text.shingles import Sets, shingle
from specaudit.text.turns import Role, Turns


@dataclass(frozen=True)
class Prompts:
    sets: Sets
    """One for each distinct prompt, where prompts with the same tokens are not distinct."""
    first: Ints
    """The first comparison of each."""
    of: Ints
    """Each comparison's prompt."""
    wording: Hashes
    """Each comparison's user text, exactly."""


def user_text(text: pa.RecordBatch, positions: Ints) -> pa.Array:
    asked = Turns.of_arrow(text["prompt"]).spoken_by(Role.USER).joined("\n")
    return asked if len(positions) == len(asked) else asked.take(positions)


def read_prompts(dataset: Dataset, tick: Callable[[float], None]) -> Prompts:
    table = dataset.comparisons

    def visit(text: pa.RecordBatch, positions: Ints, where: slice) -> tuple[Sets, Hashes, Hashes]:
        asked = user_text(text, positions)
        return *shingle(asked), hash_texts(Spans.of(asked))

    same_context, firsts = number(table.prompt)
    numbering, found = Numbering(len(firsts)), list[tuple[Ints, Flags, Hashes]]()

    def distinct_sets() -> Iterator[Sets]:
        for sets, identities, wording in dataset.rows.stream(table.row[firsts], visit, tick):
            codes, new = numbering.add(identities)
            found.append((codes, np.bincount(new, minlength=len(codes)) > 0, wording))
            yield sets.keeping(found[-1][1])

    sets = Sets.spilled(distinct_sets())
    distinct, is_new, wording = map(np.concatenate, zip(*found, strict=True))
    return Prompts(sets, firsts[is_new], distinct[same_context], wording[same_context])
