"""Reads every prompt and reply once, for all the gates, and keeps their surface as numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from specaudit.arrays import Floats, Hashes, Ints, Spans, narrowed
from specaudit.gates.base import Context, Marker
from specaudit.spill import release, spilled
from specaudit.store.dataset import Dataset
from specaudit.text import sensitive, surface
from specaudit.text.sizes import estimated_tokens, shared_opening, similarity
from specaudit.text.tokens import EDGE_TOKENS, edge_phrases, trimmed
from specaudit.text.turns import Turns

STYLE = ["length", "leading_space", "trailing_space", *surface.STYLE]
_OF_ANY_TEXT = [*surface.FEATURES, *sensitive.PATTERNS, "tokens"]
_OF_REPLY = [*STYLE[:3], *_OF_ANY_TEXT, "echoed"]
_OF_PROMPT = ["residue", *sensitive.PATTERNS, "tokens"]
SHORTEST_ECHO = 20


@dataclass(frozen=True)
class Replies:
    counts: dict[str, Ints]
    """Each has a row for A and one for B. These are in the smallest types, so widen them to do sums."""
    phrases: list[Hashes]
    """On disk: for each part of the comparisons, by A or B, by phrase and by comparison."""
    prompts: dict[str, Ints]
    """Over all the turns of each comparison's prompt."""
    shared_tokens: Ints
    """In the opening that both replies have."""

    def phrase(self, slot: int) -> Hashes:
        """A row for A and one for B."""
        found = np.concatenate([part[:, slot] for part in self.phrases], axis=1)
        release(self.phrases[0])
        return found


def read_replies(context: Context) -> Replies:
    table, parts = context.dataset.comparisons, list[list[Ints]]()

    def visit(text: pa.RecordBatch, positions: Ints, where: slice) -> tuple[list[Ints], Hashes]:
        turns = Turns.of_arrow(text["prompt"].take(positions))
        found = _count(Spans.of(turns.contents))[[_OF_ANY_TEXT.index(name) for name in _OF_PROMPT]]
        prompts = np.diff(np.cumsum(np.pad(found, ((0, 0), (1, 0))), axis=1)[:, turns.offsets])
        asked = trimmed(Spans.of(turns.between(np.maximum(turns.sizes - 1, 0), turns.sizes).joined("")))
        a, b = (Spans.of(text[side]).take(positions) for side in "ab")
        counts, phrases = (
            np.where(table.exchanged[where], [other, one], [one, other])
            for one, other in zip(_describe(a, asked), _describe(b, asked), strict=True)
        )
        shared = estimated_tokens(Spans(a.data, a.starts, a.starts + shared_opening(a, b)))
        return [narrowed(one).copy() for one in (*counts.swapaxes(0, 1), *prompts, shared)], phrases

    def kept_apart() -> Iterator[Hashes]:
        for numbers, phrases in context.dataset.rows.stream(
            table.row, visit, lambda done: context.tick(0.6 * done)
        ):
            parts.append(numbers)
            yield phrases

    on_disk = spilled(kept_apart())
    ends = np.cumsum([4 * EDGE_TOKENS * len(part[-1]) for part in parts])
    *columns, shared = (np.concatenate(column, axis=-1) for column in zip(*parts, strict=True))
    return Replies(
        dict(zip(_OF_REPLY, columns, strict=False)),
        [one.reshape(2, 2 * EDGE_TOKENS, -1) for one in np.split(on_disk, ends[:-1])],
        dict(zip(_OF_PROMPT, columns[len(_OF_REPLY) :], strict=True)),
        shared,
    )


def _count(texts: Spans) -> Ints:
    features, (rows, lines) = surface.count_features(texts)
    held, suspects = np.zeros((len(sensitive.PATTERNS), len(texts.starts)), bool), lines.to_arrow()
    for found, kind in zip(held, sensitive.PATTERNS, strict=True) if len(rows) else ():
        found[rows[sensitive.holding(suspects, kind)]] = True
    return np.vstack([features, held, estimated_tokens(texts)])


def _describe(texts: Spans, asked: Spans) -> tuple[Ints, Hashes]:
    core, size = trimmed(texts), asked.ends - asked.starts
    margins = Spans(texts.data, texts.starts, core.starts), Spans(texts.data, core.ends, texts.ends)
    echoed = (size >= SHORTEST_ECHO) & (shared_opening(core, asked) == size)
    counts = np.vstack([*map(surface.lengths, (texts, *margins)), _count(texts), echoed])
    return counts, edge_phrases(core)[0]


def reply_similarity(dataset: Dataset, comparisons: Ints, tick: Callable[[float], None]) -> Floats:
    """For the ascending `comparisons` only, since it reads every word."""

    def visit(text: pa.RecordBatch, positions: Ints, where: slice) -> Floats:
        return similarity(*(Spans.of(text[side]).take(positions) for side in "ab"))

    return np.concatenate(
        [np.zeros(0), *dataset.rows.scan(dataset.comparisons.row[comparisons], visit, tick)]
    )


def marker(feature: str) -> Marker:
    """Highlights what was counted."""

    def mark(text: str, other: str) -> list[tuple[int, int]]:
        if feature == "length":
            return [(len(other), len(text))]
        if feature == "leading_space":
            return [(0, len(text) - len(text.lstrip()))]
        if feature == "trailing_space":
            return [(len(text.rstrip()), len(text))]
        if feature in sensitive.PATTERNS:
            return sensitive.locate(text, feature)
        return surface.locate_feature(text, feature)

    return mark
