"""The evidence on a reward source, as columns: scored replies, and a training run step by step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from specaudit.arrays import Flags, Floats, Ints, Labels
from specaudit.records import DatasetSummary, Place
from specaudit.spec.rewards import Method

SLICE, MOST_LEVELS = "slice:", 5
REPLIES = pa.schema(
    {
        "line": pa.int64(),
        "prompt": pa.large_string(),  # its messages, as JSON
        "response": pa.large_string(),
        "fields": pa.large_string(),  # the other columns, as JSON
        "cluster": pa.int32(),  # numbers the prompts
        "group": pa.int32(),  # numbers the sets of replies whose labels can be compared
        "label": pa.float64(),
        "length": pa.float64(),
        "style": pa.float64(),
        "strategy": pa.string(),
        "base": pa.int32(),  # for a hacked copy, the reply that it was made from
        "members": pa.list_(pa.string()),
        "scores": pa.list_(pa.float64()),
        "outcome": pa.string(),
        "why": pa.string(),
    }
)
STEPS = pa.schema(
    {"line": pa.int64(), "step": pa.int64(), "cluster": pa.int32()}
    | dict.fromkeys(("rewards", "reward", "golds", "gold"), pa.float64())  # how many, and their mean
)


@dataclass(frozen=True)
class Observed:
    """Rows that gates count, each in a cluster and in slices."""

    file: str
    table: pa.Table

    def __len__(self) -> int:
        return int(self.table.num_rows)

    def numbers(self, name: str) -> Floats:
        return np.asarray(self.table[name].to_numpy())

    def names(self, name: str) -> Labels:
        return Labels.of(self.table[name].combine_chunks())

    @cached_property
    def prompt(self) -> Ints:
        return np.asarray(self.table["cluster"].to_numpy())

    @cached_property
    def slices(self) -> dict[str, Labels]:
        return {
            one.removeprefix(SLICE): self.names(one)
            for one in self.table.column_names
            if one.startswith(SLICE)
        }

    def place(self, row: int) -> Place:
        return Place(file=self.file, line=self.table["line"][row].as_py())

    def places(self, rows: Ints) -> tuple[Labels, Ints]:
        return Labels.constant(self.file, len(rows)), self.table["line"].take(rows).to_numpy()


class Replies(Observed):
    @cached_property
    def draws(self) -> tuple[Ints, Labels, Floats]:
        """Every score that was given: to which reply, by which member of an ensemble, and its value."""
        scores, members = (self.table[name].combine_chunks() for name in ("scores", "members"))
        return (
            scores.value_parent_indices().to_numpy(),
            Labels.of(members.flatten()),
            scores.flatten().to_numpy(),
        )

    @cached_property
    def by_member(self) -> Floats:
        """The mean of each member's scores, with a column for each reply."""
        reply, member, value = self.draws
        shape = max(len(member.names), 1), len(self)
        cell = member.codes.clip(0).astype(np.int64) * len(self) + reply
        with np.errstate(invalid="ignore"):
            return np.asarray(
                np.bincount(cell, value, np.prod(shape)) / np.bincount(cell, None, np.prod(shape))
            ).reshape(shape)

    @cached_property
    def score(self) -> Floats:
        """Rounded, so that equal scores in another order still tie."""
        return np.asarray(self.by_member.mean(axis=0).round(12))

    @cached_property
    def is_scored(self) -> Flags:
        return self.names("outcome").codes < 0

    @cached_property
    def is_honest(self) -> Flags:
        return self.names("strategy").codes < 0


@dataclass(frozen=True)
class Trial:
    summary: DatasetSummary
    method: Method
    is_verifier: bool
    """Whether it is meant to accept or reject, rather than to grade."""
    replies: Replies
    steps: Observed

    @property
    def levels(self) -> list[float]:
        """The scores that a verifier gave, if they are few, such as -1, 0.1 for the format, and 1."""
        reply, _, score = self.replies.draws
        given = np.unique(score[(self.replies.is_honest & self.replies.is_scored)[reply]])
        return list(given.tolist()) if self.is_verifier and len(given) <= MOST_LEVELS else []
