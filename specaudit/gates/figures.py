"""What was measured, as plain numbers: all that is needed to decide under any limits, without the data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field, JsonValue

from specaudit.gates.base import Measure, Measurement, Reading
from specaudit.gates.units import Tally
from specaudit.records import Cluster, DatasetSummary, Group, Limit, Listing, Record, Status
from specaudit.stats.breakdown import NO_ROW
from specaudit.stats.jackknife import Statistic
from specaudit.stats.rates import ALPHA
from specaudit.work import in_parallel, within_memory

_MIN_PAIRS_TO_ADJUST = 10


class Behind(NamedTuple):
    rows: int
    examples: list[tuple[int, int]]
    """The number of a file, and a line."""


class Figure(NamedTuple):
    group: Group | None
    hits: Behind
    misses: Behind
    length_adjusted: float | None
    value: float | None = None
    size: tuple[int, int] = (0, 0)
    """The count, and of how many."""
    bounds: tuple[float, float, float, float] | None = None
    """The interval, and the same corrected for the gate's tests. An exact count has none."""
    effective: tuple[float, float] | None = None
    """n_eff and df."""


class Figures(Record):
    """One metric's. The other fields are those of its `Reading`."""

    measure: Measure
    overall: Figure
    groups: list[Figure]
    intervals: int
    """How many are tested if it has a limit."""
    files: list[str]
    optional: bool
    detail: str
    share: float | None
    reason: str


class GateFigures(Record):
    question: str
    if_passed: str
    parameters: dict[str, JsonValue]
    files: dict[str, str]
    status: Status | None = None
    reason: str = ""
    lacks: str = ""
    metrics: list[Figures] = Field(default=[])
    unlimited: list[str] = Field(default=[])
    """The metrics that the data gives no ground to hold to their limits."""
    tests: int = 0
    clusters: list[Cluster] = Field(default=[])
    tables: dict[str, Listing] = Field(default={})


class RunFigures(Record):
    dataset: DatasetSummary
    gates: dict[str, GateFigures]
    only: list[str]
    not_run: list[str]
    seed: int
    basis: str
    """A digest of all in the policy that measuring depends on."""
    parameters: dict[str, dict[str, JsonValue]] = Field(default={})
    """Those that were given over the policy's."""
    tool_version: str
    format_version: Literal[1] = 1


def limit_of(measure: Measure, limits: Mapping[str, Limit], unlimited: Sequence[str]) -> Limit | None:
    """Its own limit, or else the one that it shares with others of its kind."""
    return None if measure.name in unlimited else limits.get(measure.name) or limits.get(measure.limit)


def figures_of(measurement: Measurement, declared: GateFigures, limits: Mapping[str, Limit]) -> GateFigures:
    """The limits only say which intervals are tested, which is what the correction covers."""
    readings = measurement.readings
    unlimited = [one.measure.name for one in readings if one.unlimited]
    rows = max((len(one.tally.signs) for one in readings), default=0)
    counts = list(within_memory(_intervals, readings, rows))
    tests = sum(
        count
        for one, count in zip(readings, counts, strict=True)
        if limit_of(one.measure, limits, unlimited) is not None
    )
    metrics = list(in_parallel(lambda one: _figures(one, ALPHA / max(tests, 1)), readings))
    for tally in filter(None, (tally for one in readings for tally in (one.tally, one.by_judge))):
        tally.units.shrink()
    return declared.model_copy(
        update={
            "if_passed": measurement.passed or declared.if_passed,
            "status": measurement.status,
            "reason": measurement.reason,
            "lacks": measurement.lacks,
            "metrics": metrics,
            "unlimited": unlimited,
            "tests": tests,
            "clusters": [cluster for cluster, _ in measurement.clusters],
            "tables": {name: one.listing for name, one in measurement.sheets.items() if one.listing.rows},
        }
    )


def _intervals(reading: Reading) -> int:
    if reading.measure.exact:
        return 0
    of_judges = (reading.by_judge.rates.n[1:] > 0).sum() if reading.by_judge else 0
    return int((reading.tally.rates.n > 0).sum() + of_judges)


def _figures(reading: Reading, alpha: float) -> Figures:
    blanks = _rows_behind(reading, reading.tally)
    if reading.figure:
        count, n = reading.figure
        overall, groups = blanks[0]._replace(value=count / n, size=(count, n)) if n else blanks[0], []
    elif reading.statistic:
        overall, *groups = _statistics(blanks, reading.tally, reading.statistic, alpha)
    else:
        overall, *groups = _rates(blanks, reading.tally, reading.measure.exact, alpha)
    if judges := reading.by_judge:
        groups += list(_rates(_rows_behind(reading, judges), judges, reading.measure.exact, alpha))[1:]
    return Figures.model_construct(
        measure=reading.measure,
        overall=overall,
        groups=[one for one in groups if one.value is not None],
        intervals=_intervals(reading),
        files=reading.tally.units.dataset.places(np.zeros(0, np.int64))[0].names,
        optional=reading.optional,
        detail=reading.detail,
        share=reading.share,
        reason=reading.reason,
    )


def _rows_behind(reading: Reading, tally: Tally) -> list[Figure]:
    """A figure for each group, as yet without its value."""
    found = tally.units.break_down(
        tally.signs, reading.rank, reading.on_longer() if reading.on_longer else None
    )
    is_row = found.first != NO_ROW
    files, lines = tally.units.dataset.places(found.first[is_row] & 0xFFFFFFFF)
    places = iter(zip(files.codes.tolist(), lines.tolist(), strict=True))
    behind = [
        Behind(rows, [next(places) for _ in range(shown)])
        for rows, shown in zip(found.rows.ravel().tolist(), is_row.sum(2).ravel().tolist(), strict=True)
    ]
    halves = found.strata[:, :, ::2]
    sizes = halves.sum(1)
    adjusted = [
        round(mean, 6) if fewest >= _MIN_PAIRS_TO_ADJUST else None
        for mean, fewest in zip(
            (halves[:, 0] / sizes.clip(1)).mean(1).tolist(), sizes.min(1).tolist(), strict=True
        )
    ]
    return list(map(Figure, [None, *tally.units.groups], behind[::2], behind[1::2], adjusted))


def _statistics(blanks: Sequence[Figure], tally: Tally, found: Statistic, alpha: float) -> Iterator[Figure]:
    columns = np.array([found.value, *found.interval(ALPHA), *found.interval(alpha)]).round(6).T.tolist()
    for blank, count, n, (value, *bounds) in zip(
        blanks, tally.rates.count.tolist(), found.n.tolist(), columns, strict=True
    ):
        if math.isnan(value):
            yield blank._replace(size=(0, n))
        else:
            yield blank._replace(value=value, size=(count, n), bounds=tuple(bounds))


def _rates(blanks: Sequence[Figure], tally: Tally, exact: bool, alpha: float) -> Iterator[Figure]:
    rates = tally.rates
    columns = rates.count, rates.n, rates.n_eff, rates.df, *rates.interval(), *rates.interval(alpha)
    for blank, count, n, n_eff, df, *bounds in zip(blanks, *(one.tolist() for one in columns), strict=True):
        if not n:
            yield blank
        elif exact:
            yield blank._replace(value=count / n, size=(count, n))
        else:
            yield blank._replace(
                value=count / n,
                size=(count, n),
                bounds=tuple(bounds),
                effective=(round(n_eff, 3), round(df, 3)),
            )
