"""Alpha, raw agreement and kappa, overall and within each slice and band of similarity."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from specaudit.arrays import Ints, Labels
from specaudit.gates.agreement import measures
from specaudit.gates.agreement.annotators import Kappa, annotator_figures
from specaudit.gates.agreement.causes import causes
from specaudit.gates.agreement.strengths import pooled_score
from specaudit.gates.base import Context, Gate, Measurement, Reading, Sheet
from specaudit.gates.panel import Panel, read_panel
from specaudit.gates.replies import reply_similarity
from specaudit.gates.sheets import group_label, sheet, with_intervals
from specaudit.gates.units import Tally, Units
from specaudit.records import Format, Record
from specaudit.spec.wording import percent
from specaudit.stats.agreement import Agreement, agreement
from specaudit.stats.votes import Kind, Outcome

SIMILARITY = "reply similarity"
_BANDS = {"low (under 0.1)": 0, "medium": 0.1, "high (0.5 or more)": 0.5}


class Parameters(Record):
    least_seconds: float = Field(
        default=3, ge=0, description="Give the seconds under which a vote is rushed."
    )


def _measure(context: Context, parameters: Parameters) -> Measurement:
    dataset, panel = context.dataset, context.once(read_panel)
    shared = np.flatnonzero(panel.overlap)
    bands = Labels(np.full(len(panel.sizes), -1, np.int32), list(_BANDS))
    bands.codes[shared] = (
        np.searchsorted(list(_BANDS.values()), reply_similarity(dataset, shared, context.tick), "right") - 1
    )
    bands = bands.used()
    units = Units(dataset, shared, others={SIMILARITY: bands.take(shared)} if len(bands.names) > 1 else None)
    found = agreement(panel.counts[:, shared], units.prompts, units.divisions.values())
    unanimous = Tally.of(units, panel.counts[:, shared].max(axis=0) == panel.sizes[shared])
    lacks = _lack(panel, found)
    shares = ", ".join(
        f"{name} {percent(share)}"
        for name, share in zip(["A", "B", "tie", "both bad"], found.shares[:, 0], strict=True)
    )
    beside = (
        f"Over all pairs, raw agreement is {percent(np.nan_to_num(found.raw.value[0]))}, "
        f"and the votes are {shares}."
    )
    readings = [
        Reading(measures.ALPHA, unanimous, statistic=found.alpha, reason=lacks, detail=beside),
        Reading(measures.RAW, unanimous, statistic=found.raw),
        Reading(measures.CEILING, unanimous, statistic=found.ceiling),
    ]
    parts = [pooled_score(context, panel)]
    sheets = {}
    if (dataset.judgments.kind == Kind.HUMAN).any():
        undecided = _undecided(context, bands if len(bands.names) > 1 else None)
        kappa, hurried = (
            Kappa(dataset.judgments, panel),
            dataset.judgments.details.number("seconds") < parameters.least_seconds,
        )
        readings += undecided
        sheets = {"by_slice": _by_slice(units, found, kappa), "undecided": _undecided_sheet(undecided)}
        parts[:0] = [
            annotator_figures(context, panel, kappa, hurried),
            causes(dataset, panel, units, hurried),
        ]
    for part in parts:
        readings += part.readings
        sheets |= part.sheets
    return Measurement(readings, lacks=lacks, sheets=sheets)


def _lack(panel: Panel, found: Agreement) -> str:
    if not panel.overlap.any():
        return (
            "No pair has votes from two people. Have a few hundred pairs labelled twice, and keep each vote."
        )
    if np.isnan(found.alpha.value[0]):
        return (
            "Alpha is undefined, since every vote is the same. "
            "Order the replies independently of which one wins."
        )
    return ""


def _undecided(context: Context, bands: Labels | None) -> list[Reading]:
    dataset, votes = context.dataset, context.dataset.judgments

    def units(comparisons: Ints) -> Units:
        return Units(dataset, comparisons, others={SIMILARITY: bands.take(comparisons)} if bands else None)

    human = np.flatnonzero(votes.kind == Kind.HUMAN)
    cast, outcome, size = units(votes.comparison[human]), votes.outcome[human], len(dataset.comparisons)
    voted = np.flatnonzero(np.bincount(cast.comparison, minlength=size))
    decided = (votes.kind == Kind.ADJUDICATION) & (votes.details.number("hidden_check") != 1)
    return [
        Reading(measures.TIES, Tally.of(cast, (outcome == Outcome.TIE) | (outcome == Outcome.BOTH_BAD))),
        Reading(measures.ABSTENTIONS, Tally.of(cast, outcome == Outcome.ABSTAIN)),
        Reading(
            measures.ADJUDICATED,
            Tally.of(units(voted), np.bincount(votes.comparison[decided], minlength=size)[voted] > 0),
        ),
    ]


def _by_slice(units: Units, found: Agreement, kappa: Kappa) -> Sheet:
    alpha = with_intervals(found.alpha)
    columns: dict[str, Format] = {
        "Pairs of": "text",
        "Pairs": "count",
        "Alpha": "number",
        "Mean kappa": "number",
        "Raw": "share",
    }
    columns |= {"A": "share", "B": "share", "Neither": "share"}
    rows = [
        (
            group,
            [
                group_label(group),
                found.raw.n[at],
                alpha[at][0],
                kappa.mean(units.comparisons_in(group)),
                found.raw.value[at],
                *found.shares[:2, at],
                found.shares[2:, at].sum(),
            ],
        )
        for at, group in enumerate([None, *units.groups])
        if found.raw.n[at]
    ]
    caption = (
        "On pairs with two or more people. The last three columns share out the votes: "
        "where one dominates, alpha is low even if nearly all agree."
    )
    return sheet("Agreement by slice and similarity", caption, columns, rows, units.comparisons_in)


def _undecided_sheet(readings: Sequence[Reading]) -> Sheet:
    units, n = readings[0].tally.units, readings[0].tally.rates.n
    rates = [with_intervals(reading.tally.rates) for reading in readings]
    rows = [
        (group, [group_label(group), n[at], *(rate[at][0] for rate in rates)])
        for at, group in enumerate([None, *units.groups])
        if n[at]
    ]
    columns: dict[str, Format] = {
        "Pairs of": "text",
        "Votes": "count",
        "Neither": "share",
        "Abstained": "share",
        "Adjudicated": "share",
    }
    shown = any(reading.tally.rates.count[0] for reading in readings)
    return sheet(
        "Ties, abstentions and adjudications",
        "Similarity is measured on pairs with two or more people.",
        columns,
        rows * shown,
        units.comparisons_in,
    )


AGREEMENT = Gate(
    name="agreement",
    question="Do people agree, in every slice, and why not where they differ?",
    if_passed="People agree well beyond chance, and no slice is shown to fall short",
    method="Alpha's interval is Wilson's on the observed disagreement, "
    "with the jackknife variance of alpha itself. "
    "Abstentions and unparsed votes do not count. The causes of disagreement are suggestions.",
    measures=measures.ALL,
    measure=_measure,
    after="leakage",
    parameters=Parameters,
    cost=2,
)
