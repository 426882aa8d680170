"""The stored tables, a group of pairs at a time, and the account of what an export leaves out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from specaudit.arrays import Flags, Ints, flags
from specaudit.store.engine import single

Columns = dict[str, pa.Array]


@dataclass(frozen=True)
class Group:
    pairs: Columns
    """`id` is the one that traces a row back."""
    votes: Columns
    owners: Ints
    """Each vote's position among the pairs."""

    def __len__(self) -> int:
        return len(self.pairs["pair"])

    def labelled(self, *outcomes: str) -> Flags:
        return flags(pc.is_in(self.pairs["label"], pa.array(outcomes)))


@dataclass(frozen=True)
class Tables:
    paths: Mapping[str, Path]
    slices: Sequence[str]
    """The keys of the column `slices`, in order."""
    split: str | None = None
    ids: pa.Array | None = None
    """By default, the pairs' numbers."""
    left_out: Counter[str] = field(default_factory=Counter)
    ids_left_out: dict[str, list[str]] = field(default_factory=dict)

    def columns(self, table: str) -> list[str]:
        return list(pq.read_schema(self.paths[table]).names)

    def groups(self) -> Iterator[Group]:
        votes = pq.read_table(self.paths["judgments"]).sort_by("pair")
        numbers = votes["pair"].to_numpy()
        with pq.ParquetFile(self.paths["comparisons"]) as file:
            for at in range(file.num_row_groups):
                pairs = file.read_row_group(at)
                if self.split is not None and not len(pairs := pairs.filter(pc.field("split") == self.split)):
                    continue
                own = pairs["pair"].to_numpy()
                near = np.arange(*np.searchsorted(numbers, [own[0], own[-1] + 1]))
                near = near[np.isin(numbers[near], own)]
                columns = {name: single(pairs[name]) for name in pairs.column_names}
                columns["id"] = (
                    columns["pair"].cast(pa.string()) if self.ids is None else self.ids.take(own - 1)
                )
                if "ranking_id" in columns:
                    columns["ranking_id"] = columns["ranking_id"].cast(pa.int64(), safe=False)
                cast = votes.slice(near[0], near[-1] + 1 - near[0]).take(near - near[0])
                yield Group(
                    columns,
                    {name: single(cast[name]) for name in cast.column_names},
                    np.searchsorted(own, numbers[near]),
                )

    def keep(self, reasons: Mapping[str, Flags], group: Group | None = None) -> Flags:
        """The rows to which no reason applies.

        Each other is counted under its first, and named if a `group` is given.
        """
        kept = np.ones(len(next(iter(reasons.values()))), bool)
        for reason, rows in reasons.items():
            self.left_out[reason] += int((rows & kept).sum())
            if group is not None and (rows & kept).any():
                self.ids_left_out.setdefault(reason, []).extend(
                    group.pairs["id"].filter(rows & kept).to_pylist()
                )
            kept &= ~rows
        return kept
