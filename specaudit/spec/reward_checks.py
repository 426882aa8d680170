"""Reads a reward's definition, and finds what its schema cannot."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from specaudit.spec.problems import Fault, Invalid, KeyPath, Problem
from specaudit.spec.rewards import Definition, Item, Source
from specaudit.spec.yaml.document import Document, Schema
from specaudit.spec.yaml.schema import schema_problems

_FIELDS = {
    "math": "column markers",
    "constraints": "column rules partial",
    "format": "tags",
    "code": "column partial seconds megabytes",
    "lean": "column seconds megabytes",
    "rubric": "column items aggregate essential_gate endpoint model temperature seconds",
    "composite": "parts hard",
    "function": "function lowest",
    "endpoint": "endpoint lowest seconds",
    "model": "model",
}
_NEEDS = {
    "format": "tags",
    "composite": "parts",
    "function": "function",
    "endpoint": "endpoint",
    "model": "model",
}


@cache
def definition_schema() -> Schema:
    return Definition.model_json_schema()


def definition_problems(text: str, name: str) -> list[Problem]:
    document = Document(text, name, definition_schema())
    return schema_problems(document) or document.located(_faults(Definition.model_validate(document.data)))


def parse_definition(text: str, name: str) -> Definition:
    if problems := definition_problems(text, name):
        raise Invalid(problems)
    return Definition.model_validate(Document(text, name, definition_schema()).data)


def _faults(definition: Definition) -> Iterator[Fault]:
    yield from source_faults(definition.source, ("source",))
    is_model = definition.source.kind == "model"
    if getattr(definition.evidence, wrong := "answers" if is_model else "scores"):
        fix = "Give its `scores`." if is_model else "Give `answers`, and it scores them itself."
        yield Fault(("evidence", wrong), f"a {definition.source.title} takes no {wrong}", fix)


def source_faults(root: Source, start: KeyPath = ()) -> Iterator[Fault]:
    for path, source in root.walk(start):
        known = _FIELDS[source.kind].split()
        for name in sorted(source.model_fields_set - {"kind", *known}):
            fix = f"Its fields are {', '.join(known)}."
            yield Fault((*path, name), f"{name} means nothing to a {source.title}", fix)
        if (needed := _NEEDS.get(source.kind)) and not getattr(source, needed):
            yield Fault(path, f"{needed} is missing", Source.model_fields[needed].description or "")
        if source.function and not re.fullmatch(r".+\.py:\w+", source.function):
            yield Fault(
                (*path, "function"), "this names no function in a file", "Write it as reward.py:score."
            )
        if source.kind == "model" and source is not root:
            yield Fault(
                path, "a reward model cannot be called", "Serve it as an endpoint, or wrap it in a function."
            )
        if source.kind == "rubric":
            yield from checklist_faults(source, source.items, (*path, "items"), is_whole=not source.column)
        yield from _composite_faults(source, path)


def checklist_faults(
    source: Source, items: Sequence[Item], path: KeyPath, *, is_whole: bool
) -> Iterator[Fault]:
    by_points = source.aggregate == "points"
    for at, item in enumerate(items):
        if (item.weight or 0) < 0:
            fix = "Word it as what a good reply avoids, in the category pitfall. Or give signed `points`."
            yield Fault((*path, at, "weight"), "a weight cannot be negative", fix)
        if by_points == (item.points is None) and source.aggregate != "implicit":
            fix = "With `aggregate: points` every item has points, and otherwise none has."
            yield Fault((*path, at), "the item has no points" if by_points else "the item has points", fix)
        if source.essential_gate and item.category == "essential" and item.worth < 0:
            yield Fault((*path, at), "a penalty cannot be essential", "Word it as what a good reply avoids.")
        if not (item.check or source.endpoint):
            fix = "Give it a `check`, or give the rubric a judge's `endpoint` and `model`."
            yield Fault((*path, at), "nothing checks this item", fix)
    if is_whole and items and not sum(max(item.worth, 0) for item in items):
        yield Fault(path, "the items that earn credit add up to zero", "Give at least one a positive weight.")
    if bool(source.endpoint) != bool(source.model) or (source.aggregate == "implicit" and not source.model):
        yield Fault(path[:-1], "a judge needs both an endpoint and a model", "Give both.")
    if source.aggregate == "implicit" and (source.essential_gate or any(item.check for item in items)):
        fix = "Use `aggregate: weights`, or put the checks under a composite's `hard`."
        yield Fault(path[:-1], "implicit scoring has no gate, and no checks by program", fix)


def _composite_faults(source: Source, path: KeyPath) -> Iterator[Fault]:
    starts = [0]
    for at, part in enumerate(source.parts):
        if not all(start.isascii() and start.isdigit() and len(start) < 13 for start in part.schedule):
            yield Fault(
                (*path, "parts", at, "schedule"), "a step is a whole number", "Write it as {1300: 0.5}."
            )
            return
        starts += map(int, part.schedule)
        for inner, one in part.source.walk((*path, "parts", at, "source")) if source.hard else ():
            if one.kind in ("function", "endpoint") and one.lowest is None:
                fix = "Give `lowest`, so that a reply that breaks a hard constraint never outranks another."
                yield Fault(inner, "its lowest score is not known", fix)
    for start in sorted(set(starts)) if source.parts else ():
        if not sum(part.weight_at(start) for part in source.parts):
            yield Fault((*path, "parts"), f"the weights add up to zero at step {start}", "Give one a weight.")
