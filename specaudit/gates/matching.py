"""Finds rows that share one thing and differ in another, and the words that two texts share."""

import re
import unicodedata

import numpy as np

from specaudit.arrays import Flags, Ints, number
from specaudit.work import stop_if_cancelled

_WORDS = re.compile(
    r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+"
)


def partner_unlike(keys: Ints, sides: Ints, among: Flags) -> Ints:
    """For each row, one with the same key and another side, or -1. Only rows in `among` take part."""
    stop_if_cancelled()
    rows = np.flatnonzero(among).astype(np.int32)
    key, firsts = number(keys if among.all() else keys[rows])
    firsts = rows[firsts]
    unlike_first = sides[rows] != sides[firsts][key]
    first_unlike = np.full(len(firsts), -1, np.int32)
    first_unlike[key[unlike_first][::-1]] = rows[unlike_first][::-1]
    partner = np.full(len(keys), -1, np.int32)
    partner[rows] = np.where(unlike_first, firsts[key], first_unlike[key])
    return partner


def shared_passages(text: str, other: str) -> list[tuple[int, int]]:
    """Where a text has a run of three words that the other has too. For display only."""
    mine, theirs = (list(_WORDS.finditer(one)) for one in (text, other))
    size = max(min(3, len(mine), len(theirs)), 1)

    def runs(words: list[re.Match[str]]) -> list[tuple[str, ...]]:
        folded = [unicodedata.normalize("NFKC", word[0]).casefold() for word in words]
        return list(zip(*(folded[at:] for at in range(size)), strict=False))

    known = set(runs(theirs))
    return [
        (mine[at].start(), mine[at + size - 1].end()) for at, run in enumerate(runs(mine)) if run in known
    ]


def differences(text: str, other: str) -> list[tuple[int, int]]:
    """What is not in a shared passage, unless the two have so little in common that this is nearly all."""
    shared = np.zeros(len(text), bool)
    for start, end in shared_passages(text, other):
        shared[start:end] = True
    if shared.sum() < 0.25 * min(len(text), len(other)) or not shared.any():
        return []
    edges = np.flatnonzero(np.diff(~shared, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [(start, end) for start, end in edges if _WORDS.search(text, start, end)]
