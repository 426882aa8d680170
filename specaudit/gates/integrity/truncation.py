"""Pairs whose difference the trainer would cut off."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from specaudit.arrays import Flags, Ints
from specaudit.gates.base import Context, Reading
from specaudit.gates.integrity.measures import CUT_EMPTY, CUT_IDENTICAL
from specaudit.gates.replies import read_replies
from specaudit.gates.units import Tally, Units
from specaudit.store.extras import load_tokenizer
from specaudit.text.turns import Turns

_BATCH = 256


def truncation_readings(context: Context, units: Units, most: int, tokenizer: str) -> list[Reading]:
    table, measures = context.dataset.comparisons, [CUT_IDENTICAL, CUT_EMPTY]
    if not most:
        return [
            Reading(one, Tally.of(units, np.zeros(len(table), bool), False), optional=True)
            for one in measures
        ]
    if tokenizer:
        identical, empty = _exactly(context, most, tokenizer)
        detail = (
            f"Counted with {tokenizer}, up to {most:,} tokens. The chat template's own tokens come on top."
        )
    else:
        replies = context.once(read_replies)
        room = most - replies.prompts["tokens"].astype(np.int64)
        identical, empty = (room > 0) & (replies.shared_tokens >= room) & (table.a != table.b), room <= 0
        measures = [
            replace(
                one,
                title=f"{one.title} (estimate)",
                too_high=one.too_high.replace("{count}", "about {count}"),
            )
            for one in measures
        ]
        detail = f"This is an estimate for {most:,} tokens. Name the trainer's tokenizer to count exactly."
    return [
        Reading(one, Tally.of(units, found), detail=detail)
        for one, found in zip(measures, (identical, empty), strict=True)
    ]


def _exactly(context: Context, most: int, name: str) -> tuple[Flags, Flags]:
    tokenizer = load_tokenizer(context.setting.files[name], name)

    def encoded(texts: pa.Array) -> list[list[int]]:
        return [one.ids for one in tokenizer.encode_batch(texts.to_pylist(), add_special_tokens=False)]

    def visit(text: pa.RecordBatch, positions: Ints, where: slice) -> list[tuple[bool, bool]]:
        found = []
        for start in range(0, len(positions), _BATCH):
            some = text.select(["prompt", "a", "b"]).take(positions[start : start + _BATCH])
            prompts = Turns.of_arrow(some["prompt"]).joined("\n")
            for prompt, a, b in zip(*map(encoded, (prompts, some["a"], some["b"])), strict=True):
                room = most - len(prompt)
                found.append((room > 0 and a != b and a[:room] == b[:room], room <= 0))
        return found

    both = np.concatenate(context.dataset.rows.scan(context.dataset.comparisons.row, visit, context.tick))
    return both[:, 0], both[:, 1]
