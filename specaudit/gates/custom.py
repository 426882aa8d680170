"""A team's own gates. Each names the pairs that offend, by SQL or by an installed Python function."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from specaudit.errors import SpecauditError
from specaudit.gates.base import Context, Gate, Measure, Measurement, NoParameters, Reading
from specaudit.gates.units import Tally, comparison_units
from specaudit.spec.policy import CustomGate
from specaudit.store.locks import working_folder
from specaudit.store.sandbox import Sandbox

GROUP, METRIC = "specaudit.gates", "offending"


def custom_gate(name: str, declared: CustomGate) -> Gate:
    measure = Measure(
        METRIC,
        "Offending pairs",
        "Comparisons that the team's own check names.",
        f"The check {name} names {{count}} of {{n}} pairs",
        declared.question,
        declared.repair,
        pinned=True,
        exact=True,
    )
    how = "its SQL" if declared.sql else f"the plugin {declared.plugin}"
    return Gate(
        name,
        declared.question,
        "The offending pairs are within their limit",
        f"This gate is the team's own. It counts the pairs that {how} names.",
        [measure],
        partial(_measure, name, declared, measure),
    )


def _stored(context: Context) -> dict[str, Any]:
    import pyarrow.dataset  # slow to load

    from specaudit.formats.tables import queried_schema, write_tables

    folder = context.cleanup.enter_context(working_folder())
    paths = write_tables(context.dataset, folder, lambda _, done: context.tick(done))
    return {name: pyarrow.dataset.dataset(path, queried_schema(name)) for name, path in paths.items()}


def _measure(
    name: str, declared: CustomGate, measure: Measure, context: Context, parameters: NoParameters
) -> Measurement:
    size, tables = len(context.dataset.comparisons), context.once(_stored)
    pairs = np.asarray(
        list(
            _query(name, declared.sql, tables, context)
            if declared.sql
            else _plugin(declared.plugin)(**tables, **declared.parameters)
        )
    )
    if len(pairs) and (
        pairs.dtype.kind not in "iu" or pairs.ndim != 1 or pairs.min() < 1 or pairs.max() > size
    ):
        raise SpecauditError(
            f"the gate {name} gave something other than pairs' numbers",
            hint="Give values of the column `pair`.",
        )
    offends = np.isin(np.arange(1, size + 1), pairs)
    return Measurement([Reading(measure, Tally.of(context.once(comparison_units), offends))])


def _query(name: str, sql: str, tables: dict[str, Any], context: Context) -> Iterable[Any]:
    sandbox = Sandbox(f"Correct the SQL of the gate {name}. Its tables are comparisons and judgments.")
    for table, rows in tables.items():
        sandbox.offer(table, rows)
    found = sandbox.select(sql, None, lambda: context.tick(1))
    if "pair" not in found.column_names:
        raise SpecauditError(
            f"the SQL of the gate {name} has no column `pair`", hint="Start it with SELECT pair."
        )
    return list(found.column(found.column_names.index("pair")).unique().to_pylist())


def _plugin(name: str) -> Any:
    from importlib.metadata import entry_points  # slow to load

    installed = entry_points(group=GROUP)
    if name not in installed.names:
        hint = (
            f"Install the package that has it in the group {GROUP}. Installed: "
            f"{', '.join(sorted(installed.names)) or 'none'}."
        )
        raise SpecauditError(f"the plugin {name} is not installed", hint=hint)
    return installed[name].load()
