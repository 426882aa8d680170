"""The things that a metric counts, each in its prompt's cluster, its slices and its judge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from specaudit.arrays import Flags, Floats, Ints, Labels, narrowed, run_starts
from specaudit.records import Group
from specaudit.stats.breakdown import Breakdown, break_down
from specaudit.stats.jackknife import Jackknife, Statistic
from specaudit.stats.rates import Rates, clustered_rates
from specaudit.store.dataset import Dataset
from specaudit.store.trial import Observed
from specaudit.work import stop_if_cancelled

if TYPE_CHECKING:
    from specaudit.gates.base import Context

JUDGE = "judge"


class Units:
    """Group 0 is all the units, and the others follow `groups`."""

    def __init__(
        self,
        dataset: Dataset | Observed,
        comparison: Ints | None = None,
        *,
        judge: Labels | None = None,
        slices: bool = True,
        others: Mapping[str, Labels] | None = None,
    ) -> None:
        """`comparison` gives each unit's comparison. By default the units are the comparisons.

        `others` are further ways to divide the units.
        """
        stop_if_cancelled()
        table, self.dataset = dataset.comparisons if isinstance(dataset, Dataset) else dataset, dataset
        self._is_shared = comparison is None
        self.comparison = (np.arange(len(table)) if comparison is None else comparison).astype(np.int32)
        self._prompt, self._slices, self._own = (
            table.prompt,
            table.slices if slices else {},
            dict[str, Labels](),
        )
        # A judge who cast every vote would only repeat the overall figure.
        if judge is not None and not (slices and len(judge.names) == 1 and (judge.codes >= 0).all()):
            self._own[JUDGE] = judge
        self._own |= others or {}
        self._own = {by: Labels(narrowed(one.codes), one.names) for by, one in self._own.items()}
        self.groups = [
            Group(by=by, name=name)
            for by, column in (self._slices | self._own).items()
            for name in column.names
        ]

    # Units live as long as the audit, so what can be made again is not kept.
    @property
    def prompts(self) -> Ints:
        return self._prompt[self.comparison]

    @property
    def divisions(self) -> dict[str, Labels]:
        return {by: self._division(by) for by in self._slices | self._own}

    def _division(self, by: str) -> Labels:
        if by in self._own:
            return Labels(self._own[by].codes.astype(np.int32), self._own[by].names)
        return self._slices[by].take(self.comparison)

    @cached_property
    def _by_prompt(self) -> tuple[Ints, Ints, Ints]:
        """The order that sorts the units by prompt and comparison, a number that changes with the prompt,
        and their groups.
        """
        by_row = np.argsort(self.comparison, kind="stable").astype(np.int32)
        keyed = self.prompts[by_row].astype(np.int64)
        keyed <<= 32
        keyed |= np.arange(len(by_row), dtype=np.int32)
        keyed.sort()
        order, prompts = by_row[keyed.astype(np.int32)], np.cumsum(run_starts(keyed >> 32), dtype=np.int8)
        del keyed, by_row
        first, divisions = 1, list(self._slices | self._own)
        membership = np.zeros(
            (len(order), len(divisions) + 1), np.int16 if len(self.groups) < 32_000 else np.int32
        )
        for at, column in enumerate(map(self._division, divisions), 1):
            membership[:, at] = np.where(column.codes >= 0, column.codes + first, -1)[order]
            first += len(column.names)
        return order, prompts, membership

    def shrink(self) -> None:
        """Once its figures are made. The comparisons' own units are left, since other gates use them."""
        if not self._is_shared:
            vars(self).pop("_by_prompt", None)

    def rates(self, signs: Ints) -> Rates:
        order, prompts, membership = self._by_prompt
        return clustered_rates(
            signs.astype(np.int8, copy=False).take(order), prompts, membership, len(self.groups) + 1
        )

    def break_down(self, signs: Ints, rank: Ints | None, strata: Ints | None) -> Breakdown:
        order, _, membership = self._by_prompt
        return break_down(
            signs.astype(np.int8, copy=False).take(order),
            self.comparison.take(order),
            membership,
            len(self.groups) + 1,
            np.asarray(() if rank is None else rank, np.int32),
            np.asarray(() if strata is None else strata, np.int8),
        )

    def jackknife(self, columns: Floats, figures: Callable[[Floats], Floats]) -> Jackknife:
        return Jackknife.of(columns, self.prompts, self.divisions.values(), figures)

    def share(self, values: Floats, among: Flags | bool = True) -> Statistic:
        """The mean of values from 0 to 1."""
        counted = np.broadcast_to(among, len(values))
        found = self.jackknife(np.array([counted, counted * values], float), lambda sums: sums[1:] / sums[0])
        return found.share(found.totals[0])

    def comparisons_in(self, group: Group | None) -> Ints:
        return np.unique(self.comparison[self.within(group)])

    def within(self, group: Group | None) -> Flags:
        if group is None:
            return np.ones(len(self.comparison), bool)
        column = self._division(group.by)
        return np.equal(column.codes, column.names.index(group.name))


@dataclass(frozen=True)
class Tally:
    """For each unit: +1 for a hit, -1 for a miss, and 0 where the metric does not apply."""

    units: Units
    signs: Ints
    out_of_fold: bool = False

    @classmethod
    def of(cls, units: Units, hits: Flags | np.bool_, among: Flags | bool = True) -> "Tally":
        return cls(units, (2 * np.asarray(hits, np.int8) - 1) * among)

    @cached_property
    def rates(self) -> Rates:
        rates = self.units.rates(self.signs)
        return rates.across_folds() if self.out_of_fold else rates


def comparison_units(context: "Context") -> Units:
    return Units(context.dataset)
