"""Sets the mixture against its target, and the comparisons against the spec's clauses."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from specaudit.arrays import Labels
from specaudit.formats.cells import column_name
from specaudit.gates.base import Context, Gate, Measure, Measurement, Reading, Sheet
from specaudit.gates.coverage.languages import SAMPLE, detected
from specaudit.gates.coverage.mixture import Dimension, filled
from specaudit.gates.leakage.gate import prompt_clusters
from specaudit.gates.replies import read_replies
from specaudit.gates.sheets import sheet
from specaudit.gates.tags import Tags
from specaudit.gates.units import Tally, Units, comparison_units
from specaudit.records import Record
from specaudit.spec.wording import listed, percent

LENGTHS = {"short": 0, "medium": 256, "long": 1024, "very_long": 4096}
_COLUMNS = {
    "source": "source",
    "language": "language lang locale",
    "task": "task task_type category domain topic",
    "risk": "risk risk_level",
}
MIXTURE_GAP = Measure(
    "mixture_gap",
    "Off the target mixture",
    "The share of the data that would have to change value to meet the target, "
    "along the dimension that is furthest off.",
    "The mixture is {rate} off its target",
    "A model learns most from what is plentiful, which is not what it is meant for.",
    "Collect more of the values that fall short, or thin the others.",
    if_unmeasured="Declare a target mixture in the policy.",
    pinned=True,
    exact=True,
    quiet=True,
)
SCARCE = Measure(
    "scarce_targets",
    "Targets under half met",
    "Of the values that the target asks for, those with under half of their share. "
    "A small one barely moves the gap.",
    "Under half of the target is met for {count} of {n} values",
    "A model is left to guess how to behave there.",
    "Collect pairs for these values.",
    exact=True,
)
THIN_CLAUSES = Measure(
    "thin_clauses",
    "Clauses with too few pairs",
    "Of the spec's clauses, those that fewer than `per_clause` labelled comparisons cite in `clauses`.",
    "There are too few pairs for {count} of the spec's {n} clauses",
    "A model is not taught where these clauses draw the line.",
    "Write prompts near the boundary of each, or cover it in another dataset.",
    if_unmeasured="Name the spec, and say in a “clauses” column which clauses each pair tests.",
    exact=True,
)
UNKNOWN_CLAUSES = Measure(
    "unknown_clauses",
    "Cites a clause that the spec lacks",
    "Comparisons that cite a clause which is not in the spec.",
    "A clause that the spec does not have is cited by {count} of {n} pairs",
    "They may have been labelled under another version of the spec.",
    "Correct the ids, or name the version that they were labelled under.",
    exact=True,
)


class Parameters(Record):
    mixture: dict[str, dict[str, Annotated[float, Field(ge=0, le=1)]]] = Field(
        default={},
        description="For each column, give the share of each value, as language: {en: 70%, de: 30%}.",
    )
    unit: Literal["rows", "tokens", "clusters"] = Field(
        default="rows", description="Say what the shares are of."
    )
    per_clause: int = Field(default=20, ge=1, description="Give the fewest pairs that a clause needs.")

    @field_validator("mixture")
    @classmethod
    def _adds_up(cls, mixture: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
        for name, shares in mixture.items():
            if abs(sum(shares.values()) - 1) > 0.015:
                raise ValueError(f"the shares of {name} add up to {sum(shares.values()):.0%}, not 100%")
        return mixture


def _measure(context: Context, parameters: Parameters) -> Measurement:
    units, targets = (
        context.once(comparison_units),
        {column_name(name): one for name, one in parameters.mixture.items()},
    )
    named = list(_columns(context, list(targets)))
    replies, clusters = context.once(read_replies), context.once(prompt_clusters)
    tokens = replies.prompts["tokens"].astype(np.int64) + replies.counts["tokens"].sum(axis=0)
    longest = replies.prompts["tokens"].astype(np.int32) + replies.counts["tokens"].max(axis=0)
    length = Labels(np.searchsorted(list(LENGTHS.values()), longest, "right") - 1, list(LENGTHS))
    caption = "Prompt and longer reply: medium from 256 tokens, long from 1,024, very long from 4,096."
    columns = [*named, ("length", length, caption)]
    found = {
        name: Dimension.of(name, values, targets.get(name), parameters.unit, tokens, clusters, words)
        for name, values, words in columns
    }
    sheets = {name: one.sheet() for name, one in found.items()}
    readings = _against_target(units, [one for one in found.values() if one.target is not None])
    readings += _clause_readings(context, units, parameters.per_clause, sheets)
    lacks = (
        ""
        if targets
        else "No target mixture is declared. Add one to the policy, as gates.coverage.parameters.mixture."
    )
    if absent := [name for name in targets if name not in found]:
        lacks = (
            f"The target is by {listed(absent)}, which the data lacks. Add a column of that name, "
            "with at most 50 values."
        )
    return Measurement(readings, lacks=lacks, sheets=sheets)


def _columns(context: Context, targets: Sequence[str]) -> Iterator[tuple[str, Labels, str]]:
    given, size = context.dataset.columns, len(context.dataset.comparisons)
    for name in dict.fromkeys([*_COLUMNS, *targets]):
        spellings = [form for one in _COLUMNS.get(name, name).split() for form in (one, f"metadata.{one}")]
        column = next((one for one in spellings if one in given and given[one].names), None)
        values = given[column] if column else Labels.constant(None, size)
        if name == "language" and (missing := values.codes < 0).any():
            sample = name not in targets and column is None
            values = values.where(~missing, detected(context, missing, sample=sample))
            part = f", in a sample of {SAMPLE:,} prompts. A target by language has all of them read" * bool(
                (values.codes < 0).any()
            )
            yield name, values, f"Detected from the user's words where the data does not say{part}."
        elif column and name != "length" and not (column != name and column in targets):
            yield name, filled(values), f"From the column {column}." * (column != name)


def _against_target(units: Units, dimensions: Sequence[Dimension]) -> list[Reading]:
    if not dimensions:
        return [Reading(MIXTURE_GAP, Tally(units, np.zeros(len(units.comparison), np.int8)))]
    worst = max(dimensions, key=lambda one: one.to_move / max(one.total, 1))
    ends = [
        (
            f"{worst.values.names[at]} is {percent(worst.shares[at])} of the {worst.unit}, "
            f"against {percent(round(worst.shares[at] - worst.excess[at], 9))}"
        )
        for at in dict.fromkeys([worst.excess.argmax(), worst.excess.argmin()])
    ]
    scarce = [f"{one.name} “{value}”" for one in dimensions for value in one.scarce]
    wanted = sum(np.count_nonzero(one.target) for one in dimensions if one.target is not None)
    few = np.any([one.among(np.isin(one.values.names, one.scarce)) for one in dimensions], axis=0)
    return [
        Reading(
            MIXTURE_GAP,
            Tally.of(units, worst.among(worst.excess > 0)),
            detail=f"By {worst.name}: {'; '.join(ends)}.",
            figure=(worst.to_move, worst.total),
        ),
        Reading(
            SCARCE,
            Tally.of(units, few),
            detail=f"They are {listed(scarce, 8)}.",
            figure=(len(scarce), int(wanted)),
        ),
    ]


def _clause_readings(context: Context, units: Units, least: int, sheets: dict[str, Sheet]) -> list[Reading]:
    table, clauses = (
        context.dataset.comparisons,
        [name for name, own in context.setting.clauses.items() if own],
    )
    cited = table.details.name("clauses")
    tags = Tags(Labels(np.where(table.label >= 0, cited.codes, -1), cited.names))
    if names := [*clauses, *tags.beyond(clauses)] * bool(tags):
        rows = sorted(
            ((name, [name, tags.count(name)]) for name in names), key=lambda row: tags.count(row[0])
        )
        sheets["clauses"] = sheet(
            "Labelled pairs by clause",
            "The fewest first.",
            {"Clause": "text", "Pairs": "count"},
            rows,
            lambda name: tags.rows([name]),
        )
    if not (clauses and tags):
        return [Reading(THIN_CLAUSES, Tally(units, np.zeros(len(table), np.int8)))]
    thin, strays = (
        [name for name in clauses if tags.count(name) < least],
        tags.beyond(context.setting.clauses),
    )
    return [
        Reading(
            THIN_CLAUSES,
            Tally.of(units, tags.rows(thin)),
            detail=f"Each of {listed(thin, 8)} has under {least:,}.",
            figure=(len(thin), len(clauses)),
        ),
        Reading(UNKNOWN_CLAUSES, Tally.of(units, tags.rows(strays))),
    ]


COVERAGE = Gate(
    name="coverage",
    question="Do the prompts match the intended mixture, and test the spec's clauses?",
    if_passed="The mixture is within its limit of the target",
    method="The mixture is counted over every split, in pairs, "
    "estimated tokens and clusters of near-duplicate "
    "prompts. The target is part of the policy, and has its version.",
    measures=[MIXTURE_GAP, SCARCE, THIN_CLAUSES, UNKNOWN_CLAUSES],
    measure=_measure,
    parameters=Parameters,
    cost=2,
    after="leakage",
)
