"""Says in plain sentences what a graded metric means."""

from collections.abc import Iterator, Mapping, Sequence

from specaudit.gates.base import Side
from specaudit.gates.figures import Figures
from specaudit.gates.units import JUDGE
from specaudit.records import Estimate, Finding, GroupEstimate, Limit, Metric, Place, Severity
from specaudit.spec.findings import SEVERITIES
from specaudit.spec.wording import (
    continued,
    count_text,
    counted,
    group_text,
    interval_text,
    limit_text,
    listed,
    percent,
    value_text,
)
from specaudit.stats.rates import ALPHA, more_needed, more_to_narrow

GROUPS_PER_METRIC = 5


def write_findings(measured: Sequence[Figures], metrics: Mapping[str, Metric], tests: int) -> list[Finding]:
    """The findings, gravest and widest first."""
    ranked = []
    for figures in measured:
        metric = metrics[figures.measure.name]
        for estimate, severity, others in _worth_saying(figures, metric):
            finding = _finding(figures, metric, estimate, severity, others, tests)
            # A named cause comes before the combined model, which only says that there is one.
            vague = not metric.exact and metric.family is None and not figures.measure.too_low
            ranked.append(
                (
                    (
                        SEVERITIES.index(severity),
                        not metric.pinned and metric.exact,
                        vague,
                        -_excess(estimate, metric),
                    ),
                    finding,
                )
            )
    distinct: dict[str, Finding] = {}
    for _, finding in sorted(ranked, key=lambda entry: entry[0]):
        distinct.setdefault(f"{finding.title} {finding.rows} {finding.examples}", finding)
    return list(distinct.values())


def more_labels(metric: Metric, estimate: Estimate, tests: int) -> int | None:
    if estimate.value is None or estimate.low is None or estimate.high is None or metric.limit is None:
        return None
    edges = [edge for edge in (metric.limit.min, metric.limit.max) if 0 < edge < 1]
    if not edges:
        return None
    value = estimate.value
    inside = metric.limit.min <= value <= metric.limit.max
    nearest = min(edges, key=lambda edge: abs(edge - value))
    if estimate.n_eff is None:
        reach = estimate.high - value if nearest > value else value - estimate.low
        return more_to_narrow(estimate.n, reach, abs(nearest - value), ALPHA if inside else ALPHA / tests)
    return more_needed(value, estimate.n, estimate.n_eff, nearest, ALPHA if inside else ALPHA / tests)


def _is_low(estimate: Estimate, metric: Metric) -> bool:
    limit = metric.limit or Limit()
    return limit.min > 0 and (limit.max == 1 or (estimate.value or 0) < (limit.min + limit.max) / 2)


def _excess(estimate: Estimate, metric: Metric) -> float:
    """About how many rows lie past the limit."""
    limit = metric.limit or Limit(max=0)
    value = estimate.value or 0
    return round(estimate.n * max(value - limit.max, limit.min - value), 6)


def _worth_saying(
    figures: Figures, metric: Metric
) -> Iterator[tuple[Estimate, Severity, list[GroupEstimate]]]:
    """Each estimate that needs a finding, with the other groups that the finding speaks for."""

    def groups(standing: str, low: bool) -> list[GroupEstimate]:
        found = [
            group for group in metric.groups if group.standing == standing and _is_low(group, metric) == low
        ]
        return sorted(found, key=lambda group: -_excess(group, metric))

    for low in (False, True):
        failing = groups("beyond", low)
        if metric.standing == "beyond" and _is_low(metric, metric) == low:
            # Slices usually just echo the overall figure. Those that are further out are worth naming.
            value = metric.value or 0
            worse = [g for g in failing if ((g.high or 0) < value if low else (g.low or 0) > value)]
            yield metric, "fail", sorted(worse, key=lambda group: (group.value or 0) * (1 if low else -1))
        elif failing:
            own = GROUPS_PER_METRIC if metric.pinned else 1
            for at, group in enumerate(failing[:own], 1):
                yield group, "fail", failing[own:] if at == own else []
        elif metric.pinned and metric.standing == "within" and (suspects := groups("suspect", low)):
            yield suspects[0], "inconclusive", suspects[1:]
    fails = any(estimate.standing == "beyond" for estimate in (metric, *metric.groups))
    if metric.pinned and metric.standing != "within" and not fails:
        yield metric, "inconclusive", []
    elif (metric.exact and metric.count and not fails and not figures.measure.quiet) or (
        metric.standing == "suspect" and not metric.family and not fails
    ):
        yield metric, "note", []


def _finding(
    figures: Figures,
    metric: Metric,
    estimate: Estimate,
    severity: Severity,
    others: list[GroupEstimate],
    tests: int,
) -> Finding:
    measure, low = figures.measure, _is_low(estimate, metric) and bool(figures.measure.too_low)
    group = estimate.group if isinstance(estimate, GroupEstimate) else None
    side: Side = "misses" if low else "hits"
    figure = next(one for one in (figures.overall, *figures.groups) if one.group == group)
    behind = figure.misses if low else figure.hits
    title, detail, repair = f"{measure.title} could not be measured", [], metric.reason or measure.repair
    if estimate.value is not None:
        title = (measure.too_low if low else measure.too_high or measure.too_low).format(
            rate=value_text(estimate, 0),
            inverse=percent(round(1 - estimate.value, 12), 0),
            count=f"{estimate.count:,}",
            n=f"{estimate.n:,}",
            others=f"{estimate.n - estimate.count:,}",
        )
        if group:
            title += f" {'for' if group.by.startswith(JUDGE) else 'in'} {group_text(group)}"
        detail, repair = [_in_words(metric, estimate), figures.detail], measure.repair
    if severity == "inconclusive" and measure.if_undecided and estimate.value is not None:
        title, repair = (
            f"{measure.title} could be anywhere in {interval_text(estimate)}",
            measure.if_undecided,
        )
    elif severity == "inconclusive" and (more := more_labels(metric, estimate, tests)):
        title = f"Too few labels to settle: {continued(title)}"
        where = " there" if group else ""
        repair = f"Collect about {more:,} more labels{where}, on new prompts, and audit again."
    if estimate.standing == "suspect":
        detail.append(f"That is beyond the limit, but could be chance among {counted(tests, 'test')}.")
    if others:
        names = listed([f"{group_text(other.group)} ({value_text(other, 0)})" for other in others])
        detail.append(f"{'Also' if group else 'Furthest out:'} {names}.")
    if (adjusted := figure.length_adjusted) is not None:
        limit = metric.limit or Limit()
        explained = ", so length may be the cause" if limit.min <= adjusted <= limit.max else ""
        detail.append(f"With length balanced it is {percent(adjusted, 0)}{explained}.")
    return Finding(
        metric=measure.name,
        group=group,
        severity=severity,
        title=title,
        detail=" ".join(filter(None, detail)),
        learns=measure.learns_if_low if low and measure.learns_if_low else measure.learns,
        repair=repair,
        side=side,
        rows=behind.rows,
        examples=[Place(file=figures.files[file], line=line) for file, line in behind.examples],
    )


def _in_words(metric: Metric, estimate: Estimate) -> str:
    parts = count_text(estimate), value_text(estimate)
    figure = "{}: {} ({}".format(metric.title, *(parts if metric.unit == "rate" else parts[::-1]))
    figure += ")." if metric.exact else f", 95% interval {interval_text(estimate)})."
    return f"{figure} Limit: {limit_text(metric.limit, metric.unit)}." if metric.limit else figure
