"""What one pooled score makes of the labels: Bradley–Terry strengths, and what they cannot represent."""

from collections.abc import Iterator

import numpy as np

from specaudit.arrays import Flags, Floats, Ints, number
from specaudit.gates.agreement import measures
from specaudit.gates.base import Context, Measurement, Reading, Sheet
from specaudit.gates.generators import Generators, read_generators
from specaudit.gates.panel import Panel
from specaudit.gates.replies import read_replies
from specaudit.gates.sheets import group_label, sheet, with_intervals
from specaudit.gates.units import Tally, Units, comparison_units
from specaudit.records import Format
from specaudit.spec.wording import listed
from specaudit.stats.graphs import components, on_cycles
from specaudit.stats.logistic import TIE
from specaudit.stats.rates import ALPHA
from specaudit.stats.regression import bradley_terry
from specaudit.stats.votes import Outcome, as_signs
from specaudit.store.dataset import Comparisons
from specaudit.text.hashing import combined
from specaudit.work import within_memory

_STYLE = ("length", "headings", "lists", "bold")


def pooled_score(context: Context, panel: Panel) -> Measurement:
    table, units, generators = (
        context.dataset.comparisons,
        context.once(comparison_units),
        context.once(read_generators),
    )
    signs = as_signs(table.label)
    readings, sheets = (
        [Reading(measures.CYCLES, Tally.of(units, _in_cycles(table, signs), signs != 0), optional=True)],
        {},
    )
    favourite: Ints = np.zeros(len(table), np.int8)
    if (met := generators.differ & (table.label >= 0)).any():
        strength, sheets["strengths"] = _strengths(context, generators, met)
        favourite = (
            np.sign(np.nan_to_num(strength[generators.a] - strength[generators.b]).round(9)).astype(np.int8)
            * met
        )
    tested = [
        (what, tally) for what, tally in _against_pooled(context, panel, favourite) if tally.units.groups
    ]
    if size := sum(int((tally.rates.n[1:] > 0).sum()) for _, tally in tested):
        rows = [
            (
                (tally.units, group),
                [group_label(group), what, tally.rates.n[at], *with_intervals(tally.rates)[at]],
            )
            for what, tally in tested
            for at, (group, high) in enumerate(
                zip(tally.units.groups, tally.rates.interval(ALPHA / size)[1][1:], strict=True), 1
            )
            if high < 0.5
        ]
        columns: dict[str, Format] = {
            "Group": "text",
            "Goes against": "text",
            "Count": "count",
            "Sides with it": "share",
            "95% interval": "share",
        }
        sheets["misrepresented"] = found = sheet(
            measures.MISREPRESENTED.title, "", columns, rows, lambda key: key[0].comparisons_in(key[1])
        )
        within = np.isin(np.arange(len(table)), np.concatenate([[], *map(found.rows, range(len(rows)))]))
        detail = f"They are {listed([str(cells[0]) for _, cells in rows], 6)}."
        readings.append(
            Reading(measures.MISREPRESENTED, Tally.of(units, within), detail=detail, figure=(len(rows), size))
        )
    return Measurement(readings, sheets=sheets)


def _in_cycles(table: Comparisons, signs: Ints) -> Flags:
    found = (signs != 0) & (table.a != table.b) & table.has_prompt
    found &= np.bincount(table.prompt, found)[table.prompt] > 2
    a, b = np.split(
        number(combined(np.tile(table.prompt[found], 2), np.append(table.a[found], table.b[found])))[0], 2
    )
    found[found] = on_cycles(np.where(signs[found] > 0, a, b), np.where(signs[found] > 0, b, a))
    return np.asarray(found)


def _strengths(context: Context, generators: Generators, met: Flags) -> tuple[Floats, Sheet]:
    table, counts, size = (
        context.dataset.comparisons,
        context.once(read_replies).counts,
        len(generators.names),
    )
    # Generators that no chain of meetings links have no common scale.
    component = components(generators.a[met], generators.b[met], size, "weak")
    linked = component == np.bincount(component[generators.a[met]]).argmax()
    rows, place = np.flatnonzero(met & linked[generators.a]), np.cumsum(linked) - 1
    a, b = place[generators.a[rows]], place[generators.b[rows]]
    wins = np.where(table.label[rows] <= Outcome.B, as_signs(table.label[rows]), TIE)
    style = [np.subtract(*np.log1p(counts[name][:, rows], dtype=np.float32)) for name in _STYLE]
    plain, controlled = within_memory(
        lambda extra: bradley_terry(a, b, int(linked.sum()), wins, table.prompt[rows], extra),
        ([], style),
        len(rows),
    )
    cells, members = (
        list(zip(with_intervals(plain), with_intervals(controlled), strict=True)),
        np.flatnonzero(linked),
    )
    lines = [
        (members[at], [generators.names[members[at]], plain.n[at], *cells[at][0], *cells[at][1]])
        for at in np.argsort(-plain.value.round(6), kind="stable")
    ]
    columns: dict[str, Format] = {
        "Generator": "text",
        "Pairs": "count",
        "Strength": "number",
        "95% interval": "number",
        "Style held equal": "number",
        "Its interval": "number",
    }
    caption = (
        "In log-odds about the mean, from final labels, with a tie as half a win. Style is length, "
        "headings, lists and bold."
    )
    caption += f" {size - len(members):,} that never met these are left out." * (size > len(members))
    strength = np.full(size, np.nan)
    strength[members] = plain.value
    return strength, sheet(
        "Bradley–Terry strengths",
        caption,
        columns,
        lines,
        lambda one: (generators.a == one) | (generators.b == one),
    )


def _against_pooled(context: Context, panel: Panel, favourite: Ints) -> Iterator[tuple[str, Tally]]:
    dataset, votes = context.dataset, context.dataset.judgments
    signs, cohort = as_signs(dataset.comparisons.label), votes.details.name("cohort")
    yield "The ranking of generators", Tally(context.once(comparison_units), favourite * signs)
    if len(cohort.names) > 1:
        pair, voted = votes.comparison[panel.votes], as_signs(votes.outcome[panel.votes])
        units = Units(dataset, pair, slices=False, others={"cohort": cohort.take(panel.votes)})
        yield "The ranking of generators", Tally(units, favourite[pair] * voted)
        yield "The final labels", Tally(units, signs[pair] * voted * panel.overlap[pair])
