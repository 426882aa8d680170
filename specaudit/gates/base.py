"""What a gate declares, and what it returns. Help, schemas, reports and docs derive from these."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal

import numpy as np
from typing_extensions import TypeVar

from specaudit.arrays import Ints
from specaudit.gates.units import JUDGE, Tally
from specaudit.records import Cluster, Group, Listing, Record, Status, Unit
from specaudit.spec.policy import Policy
from specaudit.stats.jackknife import Statistic
from specaudit.store.dataset import Dataset

Marker = Callable[[str, str], list[tuple[int, int]]]
"""The character ranges to highlight in a text, given the text that it is shown beside."""
Side = Literal["hits", "misses"]
Shared = TypeVar("Shared")
Audited = TypeVar("Audited", default=Dataset)
"""A dataset, or the evidence on a reward source."""


@dataclass(frozen=True)
class Measure:
    """A metric's declaration. Its sentences may use {rate}, {inverse}, {count}, {others} and {n}."""

    name: str
    title: str
    meaning: str
    too_high: str
    learns: str
    repair: str
    too_low: str = ""
    learns_if_low: str = ""
    if_unmeasured: str = ""
    """What to collect."""
    if_undecided: str = ""
    """What would settle it, if not more labels."""
    pinned: bool = False
    exact: bool = False
    """A count over the whole dataset, rather than an estimate."""
    casts_doubt: bool = False
    """Any count at all keeps the gate from passing, without failing it."""
    quiet: bool = False
    """A breakdown of another metric, which needs no finding of its own."""
    limit: str = ""
    """The name of a limit that it shares with others, unless the policy gives it its own."""
    family: str | None = None
    unit: Unit = "rate"
    by_group: bool = False
    """Whether every slice and judge is recorded, though it is not pinned."""


@dataclass(frozen=True)
class Reading:
    """A metric's rows."""

    measure: Measure
    tally: Tally
    by_judge: Tally | None = None
    """Each judge's own votes, where the metric itself counts final labels."""
    optional: bool = False
    """With no rows, there is nothing to ask, so it does not hold the gate back."""
    detail: str = ""
    share: float | None = None
    on_longer: Callable[[], Ints] | None = None
    """For each comparison, whether the feature is in the longer reply (+1) or the shorter (-1)."""
    marker: Marker | None = None
    partner: Ints | None = None
    """For each comparison, the one to show beside it."""
    shows: Literal["replies", "prompts", "repeats"] = "replies"
    about_order: bool = False
    """Whether its evidence is the order of the votes, rather than the texts."""
    rank: Ints | None = None
    """For each comparison, its place in the order in which rows are shown."""
    statistic: Statistic | None = None
    """For a figure that is no rate, its value in each of the tally's groups.

    The tally still gives the rows.
    """
    figure: tuple[int, int] | None = None
    """For a count of things other than comparisons, how many of how many."""
    unlimited: bool = False
    """Whether the data gives no ground to hold it to its limit."""
    reason: str = ""
    """Why it has no value, should it have none."""
    beside: Callable[[int], tuple[str, str]] | None = None
    """For a comparison, the title and the outside text to show beside its prompt."""

    def tally_for(self, group: Group | None) -> Tally:
        return self.by_judge if self.by_judge and group and group.by == JUDGE else self.tally

    def rows(self, group: Group | None, side: Side) -> Ints:
        """The comparisons behind the metric."""
        tally = self.tally_for(group)
        wanted = tally.units.within(group) & (tally.signs == (1 if side == "hits" else -1))
        rows = np.flatnonzero(np.bincount(tally.units.comparison[wanted]))
        return rows if self.rank is None else rows[np.argsort(self.rank[rows], kind="stable")]


@dataclass(frozen=True)
class Sheet:
    """A table of figures, and the comparisons behind each of its rows."""

    listing: Listing
    rows: Callable[[int], Ints]


@dataclass(frozen=True)
class Measurement:
    readings: Sequence[Reading] = ()
    clusters: Sequence[tuple[Cluster, Ints]] = field(default_factory=tuple)
    """Each with its leaked comparisons."""
    status: Status | None = None
    """Set when there was nothing to measure, and then `reason` says why."""
    reason: str = ""
    lacks: str = ""
    """What to collect, where there are figures to show but not those that could make it pass."""
    passed: str = ""
    """What to say if it passes, where less was asked than usual."""
    sheets: Mapping[str, Sheet] = field(default_factory=dict)
    dataset: Dataset | None = None
    """What its rows are of, if not the dataset that was audited."""


@dataclass(frozen=True)
class Setting:
    """What is known of a dataset beyond its rows."""

    spec: str | None = None
    rubric: str | None = None
    clauses: Mapping[str, bool] = field(default_factory=dict)
    """The spec's, and whether each needs pairs of its own, which a mere section does not."""
    stored: bool = False
    """Whether a workspace records how it was read and derived."""
    files: Mapping[str, Path] = field(default_factory=dict)
    """Where each file that the policy names is."""


@dataclass(frozen=True)
class Context(Generic[Audited]):
    dataset: Audited
    seed: int
    tick: Callable[[float], None]
    """Reports the share of the gate's work that is done, and lets the user cancel."""
    policy: Policy
    setting: Setting
    shared: dict[object, Any]
    cleanup: ExitStack
    """It is closed when the last gate has run."""

    def once(self, work: Callable[["Context[Audited]"], Shared]) -> Shared:
        """Work that several gates need is done for the first that asks."""
        with self.shared.setdefault((work, "lock"), threading.Lock()):
            if work not in self.shared:
                self.shared[work] = work(self)
        found: Shared = self.shared[work]
        return found


class NoParameters(Record):
    pass


@dataclass(frozen=True)
class Gate:
    name: str
    question: str
    if_passed: str
    method: str
    measures: Sequence[Measure]
    measure: Callable[[Context[Any], Any], Measurement]
    parameters: type[Record] = NoParameters
    cost: int = 1
    """Its rough share of an audit's time, for the progress bar."""
    files: Callable[[Any], list[str]] = lambda parameters: []
    """The files that its parameters name."""
    after: str = ""
    """A gate to wait for, if that one runs too: to use its work, or to spare the memory."""
    reads_probes: bool = False
    unpaired: Literal["as they are", "in drawn pairs", "not at all"] = "as they are"
    """How it reads replies that were labelled alone."""
