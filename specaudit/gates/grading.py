"""Puts figures against a policy's limits, and writes the run record. It never sees the data."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from specaudit.errors import NeedsData
from specaudit.gates.custom import METRIC
from specaudit.gates.figures import Figure, Figures, GateFigures, RunFigures, limit_of
from specaudit.gates.findings import more_labels, write_findings
from specaudit.records import GateResult, GroupEstimate, Limit, Metric, Run, Standing, Verdict
from specaudit.spec import decision
from specaudit.spec.policy import GateSettings, Policy
from specaudit.spec.wording import continued, counted, listed


def limits_of(gate: str, policy: Policy) -> Mapping[str, Limit]:
    own = policy.custom.get(gate)
    return {METRIC: own.limit} if own else policy.gates.get(gate, GateSettings()).limits


def required_of(policy: Policy) -> list[str]:
    return [*(policy.required or ()), *policy.custom]


def grade(figures: RunFigures, policy: Policy, required: Sequence[str]) -> Run:
    results = {
        name: _gate(name, gate, limits_of(name, policy), name in (figures.only or required))
        for name, gate in figures.gates.items()
    }
    verdict = decision.verdict(results.values(), figures.dataset.rows_rejected)
    return Run(
        verdict=verdict,
        headline=_headline(verdict, results, figures.dataset.rows_rejected),
        gates_assessed=sum(decision.is_assessed(result.status) for result in results.values()),
        gates_not_run=figures.not_run,
        dataset=figures.dataset,
        gates=results,
        policy=policy.as_used(),
        seed=figures.seed,
        tool_version=figures.tool_version,
    )


def _gate(name: str, gate: GateFigures, limits: Mapping[str, Limit], required: bool) -> GateResult:
    result = partial(
        GateResult, question=gate.question, required=required, parameters=gate.parameters, files=gate.files
    )
    if gate.status:
        return result(status=gate.status, summary=gate.reason)
    metrics = {
        one.measure.name: _metric(one, limit_of(one.measure, limits, gate.unlimited)) for one in gate.metrics
    }
    if gate.tests != sum(
        one.intervals for one in gate.metrics if metrics[one.measure.name].limit is not None
    ):
        raise NeedsData(f"the policy tests other metrics of {name}, which changes the correction")
    findings, status = (
        write_findings(gate.metrics, metrics, gate.tests),
        decision.gate_status(metrics.values()),
    )
    if gate.lacks and status != "fail":
        status, findings = "no_evidence", [finding for finding in findings if finding.severity == "note"]
    needs = [
        more_labels(metric, estimate, gate.tests)
        for one in gate.metrics
        if (metric := metrics[one.measure.name]).pinned
        and status == "inconclusive"
        and not one.measure.if_undecided
        for estimate in (metric, *metric.groups)
        if estimate.standing == "suspect" or (estimate is metric and estimate.standing == "undecided")
    ]
    more = max(filter(None, needs), default=None)
    if status == "pass":
        doubts = [one.title for one in findings if metrics[one.metric].standing == "suspect"]
        summary = f"{gate.if_passed}." + "".join(
            f" But {continued(one)}, which may be chance." for one in doubts
        )
    elif status == "fail":
        summary = f"{findings[0].title}."
    else:
        advice = (
            f"About {more:,} more labels would settle all of this gate's figures."
            if more
            else findings and findings[0].repair
        )
        summary = gate.lacks or f"{findings[0].title}. {advice}"
    return result(
        status=status,
        summary=summary,
        tests=gate.tests,
        more_labels=more,
        metrics=metrics,
        findings=findings,
        clusters=gate.clusters,
        tables=gate.tables,
    )


def _metric(figures: Figures, limit: Limit | None) -> Metric:
    measure, overall = figures.measure, figures.overall
    standing = _standing(overall, limit)
    if measure.casts_doubt and standing == "unlimited":
        standing = "undecided" if overall.size[0] else "within"
    pinned = measure.pinned or measure.casts_doubt or (measure.exact and limit is not None)
    return Metric(
        **_estimate(overall),
        standing=standing,
        title=measure.title,
        exact=measure.exact,
        pinned=pinned and not (figures.optional and not overall.size[1]),
        limit=limit,
        family=measure.family,
        share=figures.share,
        length_adjusted=overall.length_adjusted,
        unit=measure.unit,
        reason=figures.reason or measure.if_unmeasured or None if overall.value is None else None,
        groups=[
            GroupEstimate(**_estimate(one), standing=judged, group=one.group, unit=measure.unit)
            for one in figures.groups
            if one.group
            and ((judged := _standing(one, limit)) == "beyond" or measure.pinned or measure.by_group)
        ],
    )


def _standing(figure: Figure, limit: Limit | None) -> Standing:
    if figure.value is None:
        return "unmeasured"
    if figure.bounds:
        return decision.standing(figure.bounds[:2], figure.bounds[2:], limit)
    # The limit on a count is for the whole dataset. Its slices only say where the rows are.
    point = figure.value, figure.value
    return decision.standing(point, point, None if figure.group else limit)


def _estimate(figure: Figure) -> dict[str, Any]:
    low, high = (round(end, 6) for end in figure.bounds[:2]) if figure.bounds else (None, None)
    (count, n), (n_eff, df) = figure.size, figure.effective or (None, None)
    return {"value": figure.value, "count": count, "n": n, "low": low, "high": high, "n_eff": n_eff, "df": df}


def _headline(verdict: Verdict, gates: Mapping[str, GateResult], rows_rejected: int) -> str:
    if verdict == "fail":
        title = next(gate.findings[0].title for gate in gates.values() if gate.status == "fail")
        return f"Not ready: {continued(title)}"
    if verdict == "pass":
        passed = [name for name, gate in gates.items() if gate.status == "pass"]
        named = listed(passed, 5) if len(passed) <= 5 else counted(len(passed), "gate")
        return f"Ready: passes {named}" if passed else "Nothing to check: no gate applies to this data"
    states = {"error": "crashed", "inconclusive": "is inconclusive", "no_evidence": "has no evidence"}
    reasons = [f"{name} {states[gate.status]}" for name, gate in gates.items() if decision.holds_back(gate)]
    unread = [f"{counted(rows_rejected, 'row')} could not be read"] if rows_rejected else []
    return f"Not settled: {listed(unread + reasons)}"
