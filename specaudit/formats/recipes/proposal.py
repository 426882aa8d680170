"""A recipe to start from, for rows in no known layout. It proposes columns, and never what a number means."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from specaudit.arrays import Labels, flags
from specaudit.formats.cells import Cells
from specaudit.formats.json_cells import other_columns
from specaudit.formats.layouts.base import JUDGE_COLUMNS, PROMPT_COLUMNS
from specaudit.formats.recipes.coding import meaning, reply_columns
from specaudit.spec.recipe import label_key
from specaudit.stats.votes import OUTCOMES

MOST_LABELS = 12
_SHORTEST = 6
_WINNER = re.compile(r"winner|prefer|choice|chosen|verdict|vote|label|better|best|pick|decision|selected")
_RATER = re.compile(r"(?:annotator|rater|judge|worker|labell?er|reviewer)_?\d+")
_WHO = re.compile(r"(?:annotator|rater|judge|worker|labell?er|reviewer|user)(?:_(?:id|name|email))?|e_?mail")


@dataclass(frozen=True)
class Sample:
    """What the first rows of a file hold."""

    lengths: dict[str, float]
    """The mean for each column, with objects opened out by one level."""
    values: dict[str, list[str]]
    """Of each column that has few."""
    lists: list[str]

    @classmethod
    def of(cls, cells: Cells) -> "Sample":
        columns = {
            name: values.filter(cells.accepted)
            for name, values in other_columns(Cells(cells.lines, cells.columns)).items()
        }
        labels = {name: Labels.of(values).names for name, values in columns.items()}
        return cls(
            {name: pc.mean(pc.utf8_length(values)).as_py() or 0 for name, values in columns.items()},
            {
                name: found
                for name, found in labels.items()
                if 0 < len(found) <= MOST_LABELS and max(map(len, found)) <= 40
            },
            [
                name
                for name, values in columns.items()
                if np.all(flags(pc.starts_with(values.drop_null(), "[")))
            ],
        )


@dataclass
class Choices:
    """A recipe for pairs, as a form would hold it."""

    name: str = "my layout"
    columns: dict[str, str] = field(default_factory=dict)
    """`prompt`, `response_a`, `response_b`, `id` and `judge`."""
    winners: list[str] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    """The outcome that each value means, or nothing while that is still to be said."""
    shown_first: str = ""
    verdicts: str = ""

    def recode(self, sample: Sample) -> None:
        """Keeps what has been said, and adds what can mean only one thing."""
        replies = [self.columns.get(name, name) for name in ("response_a", "response_b")]
        values = {label_key(one): one for name in self.winners for one in sample.values.get(name, ())}
        known = {one: meaning(one, replies) for one in values.values()}
        self.labels = {
            one: self.labels.get(one) or ("" if found is None else OUTCOMES[found])
            for one, found in known.items()
        }

    @property
    def unsaid(self) -> list[str]:
        return [value for value, outcome in self.labels.items() if not outcome]

    def text(self) -> str:
        lines = [f"recipe: {_word(self.name)}", "columns:"]
        wanted = dict.fromkeys(["prompt", "response_a", "response_b"], "COLUMN")
        lines += [f"  {name}: {_word(path)}" for name, path in (wanted | _filled(self.columns)).items()]
        lines += ["votes:", f"  - winner: {_words(self.winners or ['COLUMN'])}"]
        order = {"shown_first": self.shown_first, "verdicts": self.verdicts * bool(self.shown_first)}
        lines += [f"    {name}: {_word(value)}" for name, value in _filled(order).items()]
        coding = {
            outcome: [value for value, meant in self.labels.items() if meant == outcome]
            for outcome in OUTCOMES
        }
        lines += [f"# Put each of these values in the list that it belongs to: {_words(self.unsaid)}"] * bool(
            self.unsaid
        )
        listed = [
            f"  {outcome}: {_words(values)}"
            for at, (outcome, values) in enumerate(coding.items())
            if values or (self.unsaid and at < 3)
        ]
        return "\n".join([*lines, *["labels:"] * bool(listed), *listed, ""])


def _filled(fields: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in fields.items() if value}


def _word(text: str) -> str:
    return (
        text
        if re.fullmatch(r"-?\w(?:[\w. +-]*\w)?", text, re.ASCII)
        else json.dumps(text, ensure_ascii=False)
    )


def _words(texts: Sequence[str]) -> str:
    return f"[{', '.join(map(_word, texts))}]"


def _last(name: str) -> str:
    return name.rpartition(".")[2]


def _prompt(names: Sequence[str]) -> str:
    return next((name for known in PROMPT_COLUMNS for name in names if _last(name) == known), "")


def propose(sample: Sample) -> Choices:
    names = list(sample.lengths)
    prompt = _prompt(names)
    longest = sorted((name for name in names if name != prompt), key=lambda name: -sample.lengths[name])
    replies = reply_columns(names) or [name for name in names if name in longest[:2]]
    rest = [name for name in longest if name not in replies]
    coded = [name for name in names if name in sample.values and name in rest]
    winners = [name for name in coded if _RATER.fullmatch(_last(name))]
    winners = winners or [name for name in coded if _WINNER.search(name)][:1]
    prompt = prompt or next((name for name in rest if name not in winners), "")
    material = " + input" * (prompt == "instruction" and "input" in rest)
    columns = {"prompt": prompt + material} | dict(zip(("response_a", "response_b"), replies, strict=False))
    columns["id"] = next((name for name in names if _last(name) in ("id", "idx", "pair_id", "task_id")), "")
    if len(winners) < 2:
        columns["judge"] = next(
            (name for name in names if name in JUDGE_COLUMNS or _WHO.fullmatch(_last(name))), ""
        )
    choices = Choices(columns=columns, winners=winners)
    choices.recode(sample)
    return choices


def starting_text(sample: Sample) -> str:
    lists = [name for name in sample.lists if not _prompt([name])]
    if not lists or reply_columns(list(sample.lengths)):
        choices = propose(sample)
        prompt = choices.columns["prompt"]
        doubt = (
            f"# The values of {_word(prompt)} are very short. If they are ids, "
            "join the texts from their own file.\n"
            f"# So too for the replies, if these columns hold the names of models.\n"
        )
        return choices.text().replace(
            "columns:\n", doubt * (sample.lengths.get(prompt, _SHORTEST) < _SHORTEST) + "columns:\n", 1
        )
    texts, *others = sorted(lists, key=lambda name: -sample.lengths[name])
    by = f"{others[0]}[]" if others else "COLUMN"
    return (
        f"recipe: my layout\ncolumns:\n  prompt: {_word(_prompt(list(sample.lengths)) or 'COLUMN')}\n"
        f"candidates:\n  text: {_word(texts + '[]')}\n"
        "  # Take the # from the one line that is true.\n"
        f"  # rank: {_word(by)}  # it gives each reply's rank, and a lower one is better\n"
        f"  # order: {_word(by)}  # it gives the replies' positions, the best first\n"
        f"  # score: {_word(by)}  # it gives each reply's score, and a higher one is better\n"
    )
