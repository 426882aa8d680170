"""Opening and closing phrases that go with winning or losing, learned from the data.

No list names them. Each fold chooses phrases from the other folds alone, and a phrase is tested
only on the folds that chose it.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from specaudit.arrays import Flags, Hashes, Ints, Spans, narrowed, run_starts
from specaudit.text.tokens import EDGE_TOKENS, edge_phrases, trimmed
from specaudit.work import within_memory

MIN_PROMPTS = 8
"""A phrase on fewer prompts is a passage of the data, not a habit, and never enters a record."""
MIN_Z = 3.0
_SHORTLIST_FACTOR = 6
_MAX_BYTES = 120


@dataclass(frozen=True)
class Phrase:
    slot: int
    """Its row among a reply's edge phrases."""
    identity: np.uint64
    side: Ints
    """For each comparison: +1 if only A has it, -1 if only B has it."""
    chosen_by: Flags
    """By fold."""

    @property
    def opening(self) -> bool:
        return self.slot < EDGE_TOKENS

    def locate(self, text: str, other: str = "") -> list[tuple[int, int]]:
        core = trimmed(Spans.of(pa.array([text])))
        identities, sizes = edge_phrases(core)
        if identities[self.slot, 0] != self.identity:
            return []
        size, data = sizes[self.slot, 0], text.encode()
        start = core.starts[0] if self.opening else core.ends[0] - size
        return [(len(data[:start].decode()), len(data[: start + size].decode()))]

    def spelling(self, text: str) -> str:
        """The phrase as one reply that has it spells it, on one line."""
        start, end = self.locate(text)[0]
        return " ".join(text[start:end].split())[:_MAX_BYTES]


def learn_phrases(
    edges: Callable[[int], Hashes], wins: Ints, prompts: Ints, folds: Ints, fold_count: int, most: int
) -> list[Phrase]:
    """`edges` gives the phrases of A and of B in one slot."""

    def count(slot: int) -> tuple[Hashes, Ints, Ints]:
        a, b = edges(slot)
        return _count(a, b, wins, folds, fold_count)

    counted = list(within_memory(count, range(2 * EDGE_TOKENS), len(wins)))
    slots = np.repeat(np.arange(len(counted)), [len(identities) for identities, _, _ in counted])
    identities, counts = (np.concatenate(column) for column in list(zip(*counted, strict=True))[:2])
    starts = np.searchsorted(slots, slots)
    found: dict[int, Phrase] = {}
    applies: dict[int, Ints] = {}
    for fold in range(fold_count):
        won, lost = (counts.sum(axis=1) - counts[:, fold]).T
        root = np.sqrt(np.maximum(won + lost, 1))
        # Ranked by the evidence for a win rate outside 40-60%, so that mild common phrases come last.
        score = (np.abs(won - lost) - 0.2 * (won + lost)) / root
        eligible = np.flatnonzero(np.abs(won - lost) >= MIN_Z * root)
        covered: dict[tuple[bool, bool], Flags] = {}
        chosen = 0
        for at in eligible[np.argsort(-score[eligible], kind="stable")][: _SHORTLIST_FACTOR * most].tolist():
            if at not in found:
                has = counted[slots[at]][2] == at - starts[at]
                side = has[0].astype(np.int8) - has[1]
                found[at] = Phrase(int(slots[at]), identities[at], side, np.zeros(fold_count, bool))
                applies[at] = np.flatnonzero(side * wins)
            rows = applies[at][folds[applies[at]] != fold]
            # "Sure, here" adds nothing once "Sure" is chosen.
            seen = covered.setdefault((found[at].opening, won[at] > lost[at]), np.zeros(len(wins), bool))
            if seen[rows].mean() > 0.5 or len(pc.unique(pa.array(prompts[rows]))) < MIN_PROMPTS:
                continue
            seen[rows] = found[at].chosen_by[fold] = True
            if (chosen := chosen + 1) == most:
                break
    return [phrase for phrase in found.values() if phrase.chosen_by.any()]


def _recurring(phrases: Hashes) -> Hashes:
    phrases.sort()
    reach = MIN_PROMPTS - 1
    often = phrases[reach:][phrases[reach:] == phrases[:-reach]]
    return np.asarray(often[run_starts(often) & (often != 0)])


def _count(a: Hashes, b: Hashes, wins: Ints, folds: Ints, fold_count: int) -> tuple[Hashes, Ints, Ints]:
    """The phrases that recur; for each its wins and losses in each fold; and which of them A and B have."""
    rows = np.flatnonzero((a != b) & (wins != 0))
    recurring = _recurring(np.concatenate([a[rows], b[rows]]))
    has = np.array(
        [pc.index_in(pa.array(one), pa.array(recurring)).fill_null(len(recurring)) for one in (a, b)]
    )
    counts, fold, won = np.zeros((len(recurring) + 1) * fold_count * 2, np.int64), folds[rows], wins[rows]
    for held, losing in zip(has, (-1, 1), strict=True):
        counts += np.bincount((held[rows] * fold_count + fold) * 2 + (won == losing), minlength=len(counts))
    return recurring, counts.reshape(-1, fold_count, 2)[:-1], narrowed(has)
