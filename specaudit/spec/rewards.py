"""A reward source as people define it: what scores a reply, under which spec, and the evidence on it."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from specaudit.records import Record, SourceFile
from specaudit.spec.entries import Gated, present
from specaudit.spec.parts import ID
from specaudit.spec.problems import KeyPath
from specaudit.spec.wording import counted, listed

Kind = Literal[
    "math", "constraints", "format", "code", "lean", "rubric", "composite", "function", "endpoint", "model"
]
WEIGHTS = {"essential": 1.0, "important": 0.7, "optional": 0.3, "pitfall": 0.9}
KIND_NAMES = {
    "math": "math verifier",
    "constraints": "constraint verifier",
    "format": "format verifier",
    "code": "code verifier",
    "lean": "Lean verifier",
    "rubric": "rubric reward",
    "composite": "composite reward",
    "function": "team's own function",
    "endpoint": "team's own endpoint",
    "model": "reward model",
}


def _optional(description: str) -> Any:
    """It is left out rather than null, so that its schema has one type, as people write it."""
    return Field(default=None, description=description, exclude_if=lambda value: value is None)


class Rules(Record):
    """What a program can check in a reply. Words match whole, in any letter case."""

    min_words: int = Field(default=0, ge=0)
    max_words: int = Field(default=0, ge=0)
    includes: list[str] = []
    excludes: list[str] = []
    times: dict[str, int] = Field(default={}, description="For each word, give how often it must appear.")
    no_characters: str = ""
    starts_with: str = ""
    ends_with: str = ""
    case: Literal["any", "lower", "upper"] = "any"
    bullets: int = Field(default=0, ge=0)
    paragraphs: int = Field(default=0, ge=0)
    valid_json: bool = False
    pattern: str = Field(default="", description="Write a regular expression, in RE2's syntax.")


class Item(Record):
    criterion: str = Field(min_length=1, description="Write what a reply must do.")
    category: Literal["essential", "important", "optional", "pitfall"] = "important"
    weight: float | SkipJsonSchema[None] = _optional("In place of its category's.")
    points: float | SkipJsonSchema[None] = _optional("Negative for a penalty.")
    check: "Source | SkipJsonSchema[None]" = _optional("Without one, the judge checks it.")

    @property
    def worth(self) -> float:
        return next(one for one in (self.points, self.weight, WEIGHTS[self.category]) if one is not None)


class Part(Record):
    source: "Source"
    weight: float = Field(default=1, ge=0)
    schedule: dict[str, Annotated[float, Field(ge=0)]] = Field(
        default={}, description="For a training step, give the weight from that step on."
    )

    def weight_at(self, step: int) -> float:
        reached = [start for start in self.schedule if int(start) <= step]
        return self.schedule[max(reached, key=int)] if reached else self.weight


class Source(Record):
    kind: Kind
    column: str = Field(
        default="", description="Name the column of each prompt's answer, tests or checklist."
    )
    markers: list[str] = Field(default=[], description="List the words that come before a final answer.")
    rules: Rules = Rules()
    tags: list[str] = Field(
        default=[], description="List the tags that a reply is made of, as [think, answer]."
    )
    partial: bool = False
    seconds: float = Field(default=0, ge=0, le=3600, description="Give the time limit. 0 is the kind's own.")
    megabytes: int = Field(
        default=0, ge=0, le=1 << 20, description="Give the memory limit. 0 is the kind's own."
    )
    items: list[Item] = Field(default=[], description="List the items that every prompt shares.")
    aggregate: Literal["weights", "points", "implicit"] = "weights"
    essential_gate: bool = False
    endpoint: str = Field(default="", description="Give an address, such as http://127.0.0.1:8080/v1.")
    model: str = Field(default="", description="Name the model, with its revision or digest.")
    temperature: float = Field(default=0, ge=0, le=2)
    parts: list[Part] = Field(default=[], description="List the sources to add up.")
    hard: list["Source"] = Field(default=[], description="List the checks that no score can outweigh.")
    function: str = Field(default="", description="Name a Python function, as reward.py:score.")
    lowest: float | SkipJsonSchema[None] = _optional("Give its lowest score.")

    def walk(self, path: KeyPath = ()) -> Iterator[tuple[KeyPath, "Source"]]:
        yield path, self
        for at, item in enumerate(self.items):
            yield from item.check.walk((*path, "items", at, "check")) if item.check else ()
        for at, part in enumerate(self.parts):
            yield from part.source.walk((*path, "parts", at, "source"))
        for at, one in enumerate(self.hard):
            yield from one.walk((*path, "hard", at))

    def permissions(self) -> list[str]:
        """What scoring would run or reach."""
        needs = [
            f"send replies to {one.endpoint}"
            if one.endpoint
            else f"run {one.function} with your rights"
            if one.function
            else "run tests or proofs in a sandbox" * (one.kind in ("code", "lean"))
            for _, one in self.walk()
        ]
        return list(dict.fromkeys(filter(None, needs)))

    def as_given(self) -> dict[str, object]:
        return self.model_dump(exclude_defaults=True)

    @property
    def title(self) -> str:
        return KIND_NAMES[self.kind]


class LogColumns(Record):
    step: str = ""
    reward: str = ""
    gold: str = ""


class Method(Record):
    """How the evidence is taken."""

    probes: int = Field(default=500, ge=0, le=100_000, description="Give how many answers get hacked copies.")
    samples: int = Field(default=1, ge=1, le=64, description="Give how often each answer is scored.")
    pass_mark: float | SkipJsonSchema[None] = _optional("Give the least score that accepts.")
    agreement: Annotated[float, Field(ge=0.5, le=1)] | SkipJsonSchema[None] = _optional(
        "Give how often two labellers agree, as 72.6%."
    )
    step: int = Field(default=0, ge=0, description="Give the training step whose weights are audited.")


class Grounds(Method):
    answers: str = Field(default="", description="Name a file of labelled answers for it to score.")
    scores: str = Field(default="", description="Name a file of a reward model's scores.")
    log: str = Field(default="", description="Name a training log.")
    log_columns: LogColumns = LogColumns()


class Definition(Record):
    """A reward source. Files are named from this file's folder."""

    reward: str = Field(pattern=f"^{ID}$", description="Give the reward an id, in letters, digits, - and _.")
    spec: str = Field(default="", description="Name the published spec that it serves, as ID or ID@VERSION.")
    cites: list[str] = Field(default=[], description="List the clauses that it measures.")
    source: Source
    evidence: Grounds = Grounds()


def identity_of(source: Source, code: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps([source.as_given(), dict(code)], sort_keys=True).encode()).hexdigest()


class RewardVersion(Gated):
    """Its tables hold the scores that it gave, so that its gates can be run again without calling it."""

    kind: Literal["reward"] = "reward"
    cites: list[str]
    source: Source
    code: dict[str, str] = Field(description="The text of each file that one of its functions is in.")
    method: Method
    evidence: list[SourceFile] = Field(min_length=1)

    @property
    def identity(self) -> str:
        return identity_of(self.source, self.code)

    def sources(self) -> dict[str, str]:
        return {"source/definition": self.identity}

    def links(self) -> list[tuple[str, str]]:
        return present(revises=self.parent, measures=self.spec)

    def facts(self, spec: str) -> dict[str, str]:
        inner = [one.title for _, one in self.source.walk()][1:]
        facts = {
            "Kind": self.source.title.capitalize()
            + f", of {listed(list(dict.fromkeys(inner)), 8)}" * bool(inner),
            "Measures": f"{listed(self.cites, 12)}, in {spec}",
            "Evidence": listed(
                [f"{one.name} ({one.layout}, {counted(one.rows_read, 'row')})" for one in self.evidence]
            ),
            "Scoring will": listed(self.source.permissions(), 10),
        }
        return {name: fact for name, fact in facts.items() if fact}
