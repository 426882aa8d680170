"""The language of each prompt, where the data does not give it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from specaudit.arrays import Flags, Ints, Labels, number
from specaudit.gates.base import Context
from specaudit.gates.leakage.prompts import user_text

SAMPLE = 500
UNKNOWN = "unknown"
_SHORTEST, _READ = 20, 300


def detected(context: Context, wanted: Flags, *, sample: bool) -> Labels:
    """For the `wanted` comparisons. With `sample`, only for those of the prompts with the lowest hashes."""
    import py3langid  # slow to load

    table = context.dataset.comparisons
    rows = np.flatnonzero(wanted)
    if sample and len(prompts := np.flatnonzero(np.bincount(table.prompt[rows]))) > SAMPLE:
        rows = rows[table.prompt[rows] < prompts[SAMPLE]]
    prompt, firsts = number(table.prompt[rows])

    def visit(text: pa.RecordBatch, positions: Ints, where: slice) -> list[str]:
        return list(
            pc.utf8_slice_codeunits(
                user_text(text.select(["prompt"]).take(positions), np.arange(len(positions))), 0, _READ
            ).to_pylist()
        )

    blocks = context.dataset.rows.stream(table.row[rows[firsts]], visit, context.tick)
    names = [
        py3langid.classify(text)[0] if len(text.encode()) >= _SHORTEST else UNKNOWN
        for block in blocks
        for text in block
    ]
    found, codes = Labels.of(pa.array(names, pa.string())), np.full(len(table), -1, np.int32)
    codes[rows] = found.codes[prompt]
    return Labels(codes, found.names)
