"""A training log, with a row for each reply or for each step, as the mean reward and gold measure by step."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from specaudit.arrays import Floats
from specaudit.errors import SpecauditError
from specaudit.formats.answer_rows import GROUPED
from specaudit.formats.answers import described
from specaudit.formats.cells import Cells, Expected, column_name
from specaudit.formats.containers import Block, blocks
from specaudit.formats.json_cells import other_columns
from specaudit.formats.scores import as_numbers
from specaudit.formats.slices import BLANK, MAX_NAME_LENGTH, MAX_VALUES
from specaudit.formats.sources import Source
from specaudit.records import SourceFile
from specaudit.spec.rewards import LogColumns
from specaudit.spec.wording import listed
from specaudit.store.trial import SLICE, STEPS
from specaudit.work import Progress, in_parallel

_USUAL = {
    "step": ("step", "global_step", "train/global_step", "training/global_step", "iteration"),
    "reward": (
        "reward",
        "score",
        "train/reward",
        "critic/score/mean",
        "data.critic/score/mean",
        "proxy",
        "proxy_reward",
    ),
    "gold": ("gold", "gold_reward", "gold_score", "eval_gold", "held_out"),
}
_SLICES = ("slice", "source", "data_source", "task", "domain")
_SUMS = [("line", "min"), ("reward", "count"), ("reward", "sum"), ("gold", "count"), ("gold", "sum")]


def _values(cells: Cells, columns: dict[str, pa.Array], names: Collection[str], is_count: bool) -> Floats:
    found = [name for name in names if name in columns]
    if not found:
        return np.full(len(cells), np.nan)
    texts = columns[found[0]]
    if is_count:  # in a measure, 1,050 is a little over one
        texts = pc.replace_substring_regex(texts, GROUPED, r"\1\2\3")
    numbers, is_stray = as_numbers(texts, {"true": "1", "false": "0"})
    cells.reject(is_stray | (np.abs(numbers) > 1e100), f"{found[0]} is not a finite number")
    return numbers


def read_log(path: Path, chosen: LogColumns, progress: Progress) -> tuple[pa.Table, SourceFile]:
    """Either measure may be empty in a row, as the gold one is between evaluations."""
    names = {role: (column_name(own),) if own else _USUAL[role] for role, own in chosen}
    seen: dict[str, None] = {}

    def missing(present: Collection[str]) -> list[str]:
        return [role for role, usual in names.items() if not any(one in present for one in usual)]

    def require(present: Collection[str], place: str, roles: Collection[str] = ("step",)) -> None:
        for role in (one for one in missing(present) if one in roles):
            hint = (
                f"Name it {names[role][0]}, or say which it is. The columns are {listed(list(present), 20)}."
            )
            raise SpecauditError(f"no column holds the {role}", place=place, hint=hint)

    def summed(block: Block) -> tuple[Cells, list[str], pa.Table, float]:
        cells = block[0]()
        columns = other_columns(cells)
        step, reward, gold = (_values(cells, columns, usual, role == "step") for role, usual in names.items())
        cells.reject(
            ~((step >= 0) & (step < 2**53) & (step == step.round())), "the step is not a whole number"
        )
        parts = [columns[one] for one in _SLICES if one in columns][:1]
        rows = {
            "line": cells.lines.astype(np.int64),
            "step": step,
            "slice": pc.coalesce(*parts, pa.array([BLANK]).take(np.zeros(len(cells), int))),
        }
        rows |= {
            name: pa.array(values, mask=np.isnan(values))
            for name, values in (("reward", reward), ("gold", gold))
        }
        table = (
            pa.table(rows)
            .filter(cells.accepted)
            .group_by(["step", "slice"], use_threads=False)
            .aggregate(_SUMS)
        )
        return cells, list(columns), table, block[1]

    tables, rejected, read = [], dict[str, list[int]](), 0
    stream = blocks(
        Source(path, path.name), Expected(lambda present: "step" not in missing(present), require)
    )
    for cells, present, table, share in in_parallel(summed, stream):
        progress(f"Reading {path.name}", share)
        seen |= dict.fromkeys(present)
        tables.append(table)
        read += int((~cells.blank).sum())
        for reason, lines in cells.rejections:
            rejected.setdefault(reason, []).extend(lines.tolist())
    if seen:
        require(seen, str(path), names)
    file = described(path, "training log", read, rejected)
    return _by_step(pa.concat_tables(tables), next((one for one in _SLICES if one in seen), "")), file


def _by_step(sums: pa.Table, by: str) -> pa.Table:
    values = pc.utf8_slice_codeunits(pc.utf8_trim_whitespace(sums["slice"]), 0, MAX_NAME_LENGTH)
    is_sliced = 1 < len(pc.unique(values)) <= MAX_VALUES
    keys = ["step", "slice"][: 1 + is_sliced]
    totals = [(f"{name}_{how}", "min" if how == "min" else "sum") for name, how in _SUMS]
    sums = (
        sums.drop_columns("slice")
        .append_column("slice", values)
        .group_by(keys, use_threads=False)
        .aggregate(totals)
    )
    sums = sums.sort_by([(key, "ascending") for key in keys])
    step = sums["step"].to_numpy().astype(np.int64)
    columns = {"line": sums["line_min_min"], "step": step, "cluster": np.unique(step, return_inverse=True)[1]}
    for name in ("reward", "gold"):
        count = sums[f"{name}_count_sum"].cast(pa.float64())
        columns |= {f"{name}s": count, name: pc.round(pc.divide(sums[f"{name}_sum_sum"], count), 9)}
    table = pa.table(columns, STEPS)
    return table.append_column(SLICE + by, sums["slice"]) if is_sliced else table
