"""From estimates and limits to a status, and from statuses to the verdict. Nothing else decides."""

import math
from collections.abc import Collection

from specaudit.records import GateResult, Limit, Metric, Standing, Status, Verdict

Interval = tuple[float, float]


def standing(interval: Interval, corrected: Interval, limit: Limit | None) -> Standing:
    """`corrected` is the interval widened for the number of tests. An exact count is its own interval."""
    if limit is None:
        return "unlimited"
    least, most = limit.min or -math.inf, limit.max if limit.max < 1 else math.inf
    if corrected[0] > most or corrected[1] < least:
        return "beyond"
    if interval[0] > most or interval[1] < least:
        return "suspect"
    return "within" if least <= interval[0] and interval[1] <= most else "undecided"


def gate_status(metrics: Collection[Metric]) -> Status:
    if any(estimate.standing == "beyond" for metric in metrics for estimate in (metric, *metric.groups)):
        return "fail"
    pinned = [metric for metric in metrics if metric.pinned]
    if all(metric.standing == "unmeasured" for metric in pinned):
        return "no_evidence"
    suspects = any(group.standing == "suspect" for metric in pinned for group in metric.groups)
    return (
        "pass" if all(metric.standing == "within" for metric in pinned) and not suspects else "inconclusive"
    )


def is_assessed(status: str) -> bool:
    return status in ("pass", "fail", "inconclusive")


def holds_back(gate: GateResult) -> bool:
    """Whether a gate that did not fail still keeps the verdict from being `pass`."""
    return gate.status == "error" or (gate.required and gate.status in ("inconclusive", "no_evidence"))


def verdict(gates: Collection[GateResult], rows_rejected: int) -> Verdict:
    if any(gate.status == "fail" for gate in gates):
        return "fail"
    return "incomplete" if rows_rejected or any(map(holds_back, gates)) else "pass"
