"""Interval charts, laid out once. The PDF, the HTML page and the window only paint the shapes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from specaudit.documents.palette import tone
from specaudit.records import Estimate, GateResult, Group, Limit, Listing, Metric
from specaudit.spec.wording import count_text, interval_text, limit_text, percent, value_text

STRIP_HEIGHT = 16
TICKS = (0.0, 0.25, 0.5, 0.75, 1.0)
_INSET = 9
_ATTENTION = ["beyond", "suspect", "undecided", "within", "unlimited", "unmeasured"]


class Box(NamedTuple):
    """A filled rectangle, in points from the top left. Lines and dots are thin and round boxes."""

    x: float
    y: float
    width: float
    height: float
    radius: float
    colour: str


@dataclass(frozen=True)
class Row:
    label: str
    metric_name: str
    metric: Metric
    estimate: Estimate
    group: Group | None = None

    @property
    def side(self) -> Literal["hits", "misses"]:
        """Which of its rows make the point: the misses, under a minimum or where a two-sided rate is under a
        half.
        """
        limit = self.metric.limit or Limit()
        return "misses" if limit.min > 0 and (limit.max == 1 or (self.estimate.value or 0) < 0.5) else "hits"

    @property
    def is_for_signers(self) -> bool:
        """It decides the gate, or it lies beyond its limit."""
        return self.metric.pinned or self.estimate.standing in ("beyond", "suspect")

    def figure(self, column: str) -> str:
        if column == "Applies to":
            return percent(self.metric.share or 0)
        if column == "Limit":
            return limit_text(self.metric.limit, self.metric.unit)
        return {"95% interval": interval_text, "Count": count_text}.get(column, value_text)(self.estimate)


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    figures: list[str]
    rows: list[Row]
    kind: Literal["overall", "rewards", "counts", "groups"]

    @property
    def has_strips(self) -> bool:
        return self.kind != "counts"


def position(share: float, width: float) -> float:
    return _INSET + min(max(share, 0), 1) * (width - 2 * _INSET)


def strip(row: Row, width: float) -> Iterator[Box]:
    """One estimate on a scale from 0 to 100%, over the band that its limit allows."""
    estimate, limit, middle = row.estimate, row.metric.limit, STRIP_HEIGHT / 2

    def span(low: float, high: float, height: float, radius: float, colour: str) -> Box:
        left = position(low, width)
        return Box(left, middle - height / 2, position(high, width) - left, height, radius, colour)

    if limit:
        yield span(limit.min, limit.max, STRIP_HEIGHT, 0, "good_wash")
    yield span(0, 1, 0.6, 0, "line")
    for tick in TICKS:
        yield Box(position(tick, width) - 0.3, middle - 3, 0.6, 6, 0, "line")
    if estimate.value is not None:
        colour = tone(estimate.standing)
        if estimate.low is not None and estimate.high is not None:
            yield span(estimate.low, estimate.high, 2, 1, colour)
        yield Box(position(estimate.value, width) - 3, middle - 3, 6, 6, 3, colour)


def charts(gate: GateResult) -> list[Chart]:
    rows = [Row(metric.title, name, metric, metric) for name, metric in gate.metrics.items()]
    rows = [row for row in rows if row.metric.value is not None or row.metric.pinned or row.metric.limit]
    rates = [row for row in rows if not row.metric.exact and (row.metric.pinned or not row.metric.family)]
    found = [
        Chart(
            "Against the limits",
            "The dot is the figure, the bar its 95% interval, and the green band what the policy allows.",
            ["Value", "95% interval", "Count", "Limit"],
            rates,
            "overall",
        ),
        Chart(
            "What this data rewards",
            "How often the reply with a feature beats the one with less of it, ranked by net wins or losses. "
            "These are associations, not causes.",
            ["Wins", "95% interval", "Count", "Applies to"],
            rewards(gate),
            "rewards",
        ),
        Chart(
            "Counts",
            "Exact, over the whole dataset.",
            ["Count", "Share", "Limit"],
            [row for row in rows if row.metric.exact],
            "counts",
        ),
        *map(_by_group, rates),
    ]

    def urgency(chart: Chart) -> int:
        """Slices that fail come straight after the overall figures, which may hide them."""
        if chart.kind == "groups":
            return 1 if chart.rows[0].estimate.standing == "beyond" != chart.rows[0].metric.standing else 3
        return {"overall": 0, "rewards": 2, "counts": 4}[chart.kind]

    return sorted((chart for chart in found if chart.rows), key=urgency)


def rewards(gate: GateResult) -> list[Row]:
    rows = [
        Row("Longer reply" if metric.family == "length" else metric.title, name, metric, metric)
        for name, metric in gate.metrics.items()
        if metric.family and metric.n
    ]
    return sorted(rows, key=lambda row: -abs(2 * row.metric.count - row.metric.n))


def _by_group(overall: Row) -> Chart:
    metric = overall.metric
    groups = sorted(
        metric.groups, key=lambda group: (_ATTENTION.index(group.standing), group.group.by == "judge")
    )
    kinds = {"judge" if group.group.by == "judge" else "slice" for group in groups}
    undecided = sum(group.standing == "undecided" for group in groups)
    return Chart(
        f"{metric.title}, by {' and '.join(sorted(kinds, reverse=True))}",
        f"{undecided:,} of {len(groups):,} are too small, or too near the limit, to judge."
        if undecided
        else "",
        ["Value", "95% interval", "Count"],
        [Row(f"{g.group.by}: {g.group.name}", overall.metric_name, metric, g, g.group) for g in groups],
        "groups",
    )


def numeric_columns(listing: Listing) -> list[int]:
    return [at for at, form in enumerate(listing.columns.values()) if form != "text"]
