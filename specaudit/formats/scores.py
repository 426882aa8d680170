"""A table of stored scores: a row for each pair, and for each criterion a column for each reply."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from specaudit.arrays import Flags, Floats, flags
from specaudit.errors import SpecauditError
from specaudit.formats.cells import Cells, Expected, column_name
from specaudit.formats.containers import blocks
from specaudit.formats.json_cells import other_columns
from specaudit.formats.sources import Source
from specaudit.records import Rejection
from specaudit.spec.rubric.model import Rubric
from specaudit.spec.rubric.scoring import Scores
from specaudit.spec.wording import listed
from specaudit.work import Progress

_SPELLINGS = (
    "{name}_{side}",
    "{side}_{name}",
    "{side}.{name}",
    "{name}.{side}",
    "scores_{side}.{name}",
    "aspects_{side}.{name}",
    "{side}_scores.{name}",
)
_OBJECTS = ("a", "scores_a", "a_scores", "aspects_a")
_MISSING = pa.array(["", "n/a", "na", "nan", "null", "none", "-"])
_VERDICTS = {"pass": "1", "true": "1", "fail": "0", "false": "0"}
_NUMBER = r"^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$"
_PROMPT_CHARACTERS = 160
Range = tuple[int, int] | None
"""The ends of a scale. A check has none."""


@dataclass(frozen=True)
class ScoreFile:
    name: str
    scores: Scores
    rows: pa.Table
    """For each pair, its `line`, its `id` and the start of its `prompt`."""
    rejections: list[Rejection]


def read_scores(path: Path, rubrics: Sequence[Rubric], progress: Progress) -> ScoreFile:
    """Reads every criterion that any of the rubrics has. The first to have one gives its scale."""
    ranges: dict[str, Range] = {
        criterion.id: None if stage.kind == "eligibility" else (criterion.points[0], criterion.points[-1])
        for rubric in reversed(rubrics)
        for _, stage, criterion in rubric.walk()
    }
    parts, rows, rejected = [], [], dict[str, list[int]]()
    seen: set[str] = set()
    for parse, share in blocks(
        Source(path, path.name), Expected(partial(_fits, ranges), partial(_require, ranges))
    ):
        progress(f"Reading {path.name}", share)
        cells = parse()
        seen |= set(cells.columns)
        columns = other_columns(cells)
        read = {
            name: [_column(cells, columns, name, side, ends) for side in "ab"]
            for name, ends in ranges.items()
        }
        cells.reject(np.asarray(np.isnan(list(read.values())).all(axis=(0, 1))), "the row has no score")
        parts.append({name: np.array(sides)[:, cells.accepted] for name, sides in read.items()})
        prompt = pc.utf8_slice_codeunits(cells.peek("prompt").values, 0, _PROMPT_CHARACTERS)
        rows.append(
            pa.table(
                {"line": cells.lines.astype(np.int64), "id": cells.peek("id").values, "prompt": prompt}
            ).filter(cells.accepted)
        )
        for reason, lines in cells.rejections:
            rejected.setdefault(reason, []).extend(lines.tolist())
    rejections = [Rejection(reason=reason, lines=lines) for reason, lines in rejected.items()]
    if seen:
        _require(ranges, seen, str(path))
    if not sum(map(len, rows)):
        place, why = (
            (f"{path}:{rejections[0].lines[0]}", f": {rejections[0].reason}")
            if rejections
            else (str(path), "")
        )
        raise SpecauditError(f"no row can be used{why}", place=place, hint="Correct the rows, and try again.")
    whole = {name: np.concatenate([part[name] for part in parts], axis=1) for name in ranges}
    present = {name: values for name, values in whole.items() if not np.isnan(values).all()}
    table = pa.concat_tables(rows).combine_chunks()
    return ScoreFile(path.name, Scores(len(table), present), table, rejections)


def _names(name: str, side: str) -> list[str]:
    return [spelling.format(name=column_name(name), side=side) for spelling in _SPELLINGS]


def _fits(ranges: Mapping[str, Range], names: Collection[str]) -> bool:
    return any(one in names for one in (*_OBJECTS, *(one for name in ranges for one in _names(name, "a"))))


def _require(ranges: Mapping[str, Range], names: Collection[str], place: str) -> None:
    if not _fits(ranges, names):
        wanted = listed([f"{name}_{side}" for name in ranges for side in "ab"], 7)
        message = f"no column holds scores for this rubric; there are {listed(sorted(names), 10)}"
        raise SpecauditError(
            message, place=place, hint=f"Give each criterion a column for each reply: {wanted}."
        )


def _column(cells: Cells, columns: Mapping[str, pa.Array], name: str, side: str, ends: Range) -> Floats:
    found = [one for one in _names(name, side) if one in columns]
    if not found:
        return np.full(len(cells), np.nan)
    texts = pc.coalesce(*(columns[one] for one in found), pa.scalar(""))
    numbers, is_stray = as_numbers(texts, _VERDICTS if ends is None else {})
    fits = (numbers == 0) | (numbers == 1) if ends is None else (ends[0] <= numbers) & (numbers <= ends[1])
    wanted = "pass or fail" if ends is None else f"a number from {ends[0]} to {ends[1]}"
    cells.reject(is_stray | ~(fits | np.isnan(numbers)), f"{found[0]} is not {wanted}")
    return numbers


def as_numbers(texts: pa.Array, words: Mapping[str, str]) -> tuple[Floats, Flags]:
    """As people type them, with NaN where there is none; and which cells hold something else."""
    with suppress(pa.ArrowInvalid):
        numbers = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return numbers, np.isinf(numbers)
    # Scores repeat, so only the distinct ones are parsed.
    encoded = pc.dictionary_encode(texts.fill_null(""))
    typed = pc.utf8_rtrim(pc.utf8_trim_whitespace(pc.utf8_normalize(encoded.dictionary, "NFKC")), ".")
    typed = pc.replace_substring(pc.utf8_lower(typed), "−", "-")
    typed = pc.replace_substring_regex(typed, r"^([-+]?\d+),(\d+)$", r"\1.\2")
    for word, digit in words.items():
        typed = pc.if_else(pc.equal(typed, word), digit, typed)
    numbers = (
        pc.if_else(pc.match_substring_regex(typed, _NUMBER), typed, None)
        .cast(pa.float64())
        .to_numpy(zero_copy_only=False)
    )
    codes = encoded.indices.to_numpy()
    return numbers[codes], (~np.isfinite(numbers) & ~flags(pc.is_in(typed, _MISSING)))[codes]
