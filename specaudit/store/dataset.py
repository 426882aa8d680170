"""The one data model that every format becomes: rows, comparisons and judgments, as columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from specaudit.arrays import Flags, Hashes, Ints, Labels, offsets_of
from specaudit.records import DatasetSummary, Place
from specaudit.stats.labelling import Ballots, is_averaged, labels_by_rule
from specaudit.store.details import Details
from specaudit.store.texts import Segment, TextStore
from specaudit.work import in_parallel

Result = TypeVar("Result")

OTHER_COLUMN = "column:"
"""In the stored text, the prefix of each source column that no layout uses."""


@dataclass(frozen=True)
class Rows:
    """The accepted source rows. Their text is `prompt`, `a` and `b`, in the source's order."""

    file: Labels
    line: Ints
    store: TextStore
    segments: list[Segment]

    @cached_property
    def bounds(self) -> Ints:
        return offsets_of(np.array([segment.rows for segment in self.segments]))

    def place(self, row: int) -> Place:
        return Place(file=self.file.names[self.file.codes[row]], line=int(self.line[row]))

    def cells(self, row: int) -> dict[str, Any]:
        index = int(np.searchsorted(self.bounds, row, "right")) - 1
        batch = self.store.read(self.segments[index])
        return dict(batch.slice(row - self.bounds[index], 1).to_pylist()[0])

    def texts(self, rows: Ints, names: Sequence[str]) -> pa.RecordBatch:
        """For some rows, in any order."""
        order = np.argsort(rows, kind="stable")
        parts = self.scan(rows[order], lambda text, at, _: text.select(names).take(at), lambda done: None)
        return pa.concat_batches(parts).take(np.argsort(order))

    def scan(
        self,
        rows: Ints,
        function: Callable[[pa.RecordBatch, Ints, slice], Result],
        tick: Callable[[float], None],
    ) -> list[Result]:
        return list(self.stream(rows, function, tick))

    def stream(
        self,
        rows: Ints,
        function: Callable[[pa.RecordBatch, Ints, slice], Result],
        tick: Callable[[float], None],
    ) -> Iterator[Result]:
        """Call `function` on each segment that holds any of the ascending `rows`.

        It is given the segment's text, the rows' positions in it, and which part of `rows` they are.
        """
        cuts = np.searchsorted(rows, self.bounds)

        def visit(index: int) -> Result:
            where = slice(cuts[index], cuts[index + 1])
            return function(self.store.read(self.segments[index]), rows[where] - self.bounds[index], where)

        wanted = np.flatnonzero(np.diff(cuts)).tolist()
        for done, result in enumerate(in_parallel(visit, wanted)):
            tick(done / len(wanted))
            yield result


@dataclass(frozen=True)
class Comparisons:
    """A prompt and two candidates, in order of first appearance."""

    row: Ints
    """The first source row of each."""
    exchanged: Flags
    """Whether A is that row's second reply. The source's order is not kept where it is the outcome."""
    prompt: Ints
    """Numbers the distinct prompts by their content, so that the order of rows changes nothing."""
    prompt_identity: Hashes
    has_prompt: Flags
    a: Hashes
    b: Hashes
    a_trimmed: Hashes
    b_trimmed: Hashes
    model_a: Labels
    model_b: Labels
    split: Labels
    source: Labels
    diverges: Flags
    """Whether the two conversations part before their last turn."""
    label: Ints
    id: Hashes
    """The source's own id, which is the identity of empty text where it has none."""
    details: Details
    slices: dict[str, Labels]

    def __len__(self) -> int:
        return len(self.row)

    def take(self, rows: Ints) -> "Comparisons":
        taken = _taken(self, rows)
        taken["prompt"] = np.unique(taken["prompt"], return_inverse=True)[1].astype(np.int32)
        taken["slices"] = {name: labels.take(rows).used() for name, labels in self.slices.items()}
        return replace(self, **taken)

    @property
    def unpaired(self) -> bool:
        """Whether each holds one reply, as both A and B. A win for A then means that it is desirable."""
        return "unpaired" in self.details.numbers


@dataclass(frozen=True)
class Judgments:
    """Raw votes. `outcome` and `first` name the candidate; `first` is -1 if the order is unknown."""

    comparison: Ints
    row: Ints
    judge: Labels
    kind: Ints
    outcome: Ints
    first: Ints
    verdict: Labels
    """The verdict as the source spells it."""
    details: Details

    def take(self, rows: Ints) -> "Judgments":
        return replace(self, **_taken(self, rows))

    def of_pairs(self, kept: Flags, among: Flags | bool = True) -> "Judgments":
        """Those on the comparisons that are kept, which are numbered anew."""
        cast = np.flatnonzero(kept[self.comparison] & among)
        return replace(
            self.take(cast), comparison=(np.cumsum(kept, dtype=np.int32) - 1)[self.comparison[cast]]
        )

    @property
    def ballots(self) -> Ballots:
        return Ballots(self.comparison, self.judge.codes, self.kind, self.outcome, self.first)

    def averaged(self, comparisons: Comparisons) -> Flags:
        """The votes that count only as the average of a judge's two orders."""
        rules = comparisons.details.name("label_rule")
        return is_averaged(self.ballots, rules) if rules.names else np.zeros(len(self.row), bool)

    def labels(self, rules: Labels) -> Ints:
        """The final label of each comparison, under the rule that it names."""
        return labels_by_rule(self.ballots, rules)


def _taken(table: Comparisons | Judgments, rows: Ints) -> dict[str, Any]:
    taken = {name: column.take(rows) for name, column in vars(table).items() if not isinstance(column, dict)}
    return {
        name: column.used() if isinstance(column, Labels | Details) else column
        for name, column in taken.items()
    }


@dataclass(frozen=True)
class Dataset:
    rows: Rows
    comparisons: Comparisons
    judgments: Judgments
    summary: DatasetSummary
    columns: dict[str, Labels]
    """Every column with few values and one for each comparison, whether or not it is a slice."""
    real_names: dict[str, str]
    """The annotator behind each pseudonym. It stays in memory, out of every record and report."""
    with_probes: "Dataset | None" = None
    """The same with its probes and hidden checks, if it has any. They test the judges, and are not data."""

    @cached_property
    def positions(self) -> Ints:
        """Of its comparisons among all that were read."""
        whole = self.with_probes or self
        return np.searchsorted(whole.comparisons.row, self.comparisons.row)

    def place(self, comparison: int) -> Place:
        return self.rows.place(int(self.comparisons.row[comparison]))

    def places(self, comparisons: Ints) -> tuple[Labels, Ints]:
        rows = self.comparisons.row[comparisons]
        return self.rows.file.take(rows), self.rows.line[rows]
