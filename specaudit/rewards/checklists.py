"""Rubric rewards: a prompt's checklist, and the score that follows from which items a reply meets."""

from collections.abc import Sequence

from pydantic import ValidationError

from specaudit.judging import prompts
from specaudit.judging.client import Client
from specaudit.judging.verdicts import SCORES, read_verdict
from specaudit.rewards.cases import Case, Score, filled, structured
from specaudit.spec.reward_checks import checklist_faults, source_faults
from specaudit.spec.rewards import Item, Source

COLUMNS = ("rubric", "rubrics", "checklist")
_ITEM = (
    "You are checking one reply against one criterion, "
    "and nothing else.\n\n{material}\n\n# Criterion\n\n{criterion}\n\n"
    "# Your answer\n\nSay briefly whether the criterion is true of the reply, be that good or bad. "
    "Words that only "
    "name the topic do not meet it. Then end with [[YES]] or [[NO]], alone on the last line.\n"
)


def checklist(case: Case, source: Source) -> list[Item]:
    """The items that all prompts share, and then this one's own."""
    own: list[Item] = []
    if source.column or not source.items:
        hint = "Give a list of items, each with a criterion, and a category or points."
        try:
            for one in filled(structured(case.need(source.column, *COLUMNS))):
                known = {name: value for name, value in one.items() if name != "tags"}
                own.append(
                    Item.model_validate(known | {"category": str(one.get("category", "important")).lower()})
                )
        except (ValidationError, AttributeError, TypeError):
            raise case.fault(f"item {len(own) + 1} of the checklist cannot be read", hint) from None
    for check in (item.check for item in own if item.check):
        if check.permissions() or any(one.kind == "rubric" for _, one in check.walk()):
            hint = "Put that check among the items of the reward's own file."
            raise case.fault("a checklist in the data cannot run code or name an endpoint", hint)
        for fault in source_faults(check):
            raise case.fault(fault.message, fault.fix)
    if not (items := [*source.items, *own]):
        raise case.fault("the checklist is empty", "Give at least one item.")
    for fault in checklist_faults(source, items, (), is_whole=True):
        raise case.fault(f"in the checklist, {fault.message}", fault.fix)
    return items


def lowest_of(items: Sequence[Item]) -> float:
    return sum(min(item.worth, 0) for item in items) / sum(max(item.worth, 0) for item in items)


def aggregate(items: Sequence[Item], met: Sequence[bool], *, essential_gate: bool) -> Score:
    """What was earned over what could be. With penalties that can be negative, as in HealthBench."""
    missed = [item for item, holds in zip(items, met, strict=True) if not holds]
    if essential_gate and any(item.category == "essential" for item in missed):
        return Score(lowest_of(items), "it misses an essential item")
    earned = sum(item.worth for item, holds in zip(items, met, strict=True) if holds)
    return Score(
        earned / sum(max(item.worth, 0) for item in items), f"it meets {sum(met)} of {len(items)} items"
    )


def _verdict(client: Client, source: Source, case: Case, system: str, labels: Sequence[str]) -> str | Score:
    messages = [
        {"role": "system", "content": system},
        {"role": "user", "content": prompts.question(case.prompt, [case.final])},
    ]
    answer = client.ask(
        {"messages": messages, "temperature": source.temperature, "max_tokens": 1024, "seed": case.sample}
    )
    if not answer.was_given:
        return Score(
            0,
            f"the judge did not answer: {answer.trouble}",
            "timeout" if "timed" in answer.trouble else "crash",
        )
    verdict = None if answer.trouble else read_verdict(answer.text, labels)
    return verdict or Score(
        0, f"the judge gave no verdict: {answer.trouble or 'none is in its reply'}", "unreadable"
    )


def judge_item(client: Client, source: Source, case: Case, item: Item) -> Score:
    system = _ITEM.format(material=prompts.ONE_REPLY, criterion=item.criterion)
    verdict = _verdict(client, source, case, system, ["YES", "NO"])
    return verdict if isinstance(verdict, Score) else Score(float(verdict == "YES"))


def judge_whole(client: Client, source: Source, case: Case, items: Sequence[Item]) -> Score:
    lines = [
        (
            f"- {item.category.title() if item.points is None else f'{item.points:+g} points'}: "
            f"{item.criterion}\n"
        )
        for item in items
    ]
    system = prompts.system_prompt("# Checklist\n\n" + "".join(lines), "pointwise", basis="checklist")
    verdict = _verdict(client, source, case, system, SCORES)
    return (
        verdict
        if isinstance(verdict, Score)
        else Score((int(verdict) - 1) / 9, f"the judge gives it {verdict} of 10")
    )
