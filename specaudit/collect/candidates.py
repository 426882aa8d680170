"""The prompts that a plan draws, each with its replies: from files, or asked of an endpoint."""

import hashlib
import json
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from specaudit.collect.material import Candidate, Item
from specaudit.collect.sampling import sample
from specaudit.errors import SpecauditError
from specaudit.formats.cells import column_name
from specaudit.formats.exports.votes import COLUMNS
from specaudit.formats.prompts import PromptRow, read_prompt_rows
from specaudit.formats.slices import (
    MAX_NAME_LENGTH,
    MAX_VALUES,
    derives_from_outcome,
    is_detail,
    names_people,
)
from specaudit.judging.client import Client, Request
from specaudit.spec.problems import choose
from specaudit.spec.rounds import MAX_PROMPTS, Generator, Plan
from specaudit.store.files import read_text
from specaudit.work import Progress


class Slot(NamedTuple):
    """One reply that is needed."""

    row: PromptRow
    generator: int
    seed: int


def _key(row: PromptRow) -> str:
    return json.dumps(row.prompt)


def _slices(rows: Sequence[PromptRow]) -> set[str]:
    values: dict[str, set[str]] = {}
    for row in rows:
        for name, value in row.columns.items():
            values.setdefault(name, set()).add(value)
    return {"clauses", "split", "source"} | {
        name
        for name, found in values.items()
        if len(found) <= MAX_VALUES
        and max(map(len, found)) <= MAX_NAME_LENGTH
        and not (
            name in (*COLUMNS, "model", "settings")
            or name.startswith("response")
            or is_detail(name)
            or names_people(name)
            or derives_from_outcome(name)
        )
    }


def _check_routing(plan: Plan, rows: Sequence[PromptRow]) -> None:
    """A slip would quietly send nothing to people."""
    known = sorted(_slices(rows) & {name for row in rows for name in row.columns})
    for name, values in (*plan.routing.high_risk.items(), *plan.routing.expert.items()):
        if column_name(name) not in known:
            raise SpecauditError(
                f"routing names {name}, which is no slice of the prompts", hint=choose(name, known)
            )
        found = {row.columns.get(column_name(name), "").casefold() for row in rows} - {""}
        for value in (one for one in values if one.casefold() not in found):
            raise SpecauditError(
                f"routing names {value}, and no prompt has that {name}", hint=choose(value, sorted(found))
            )


@dataclass(frozen=True)
class Draw:
    plan: Plan
    folder: Path
    rows: list[PromptRow]
    slots: list[Slot]
    kept: set[str]
    stored: list[dict[str, PromptRow]]
    """For each generator whose replies are in a file, its rows by id and by prompt."""
    templates: dict[str, str]

    @classmethod
    def of(cls, plan: Plan, folder: Path) -> "Draw":
        rng, every = random.Random(plan.seed), read_prompt_rows(folder / plan.prompts.file)
        distinct = list({_key(row): row for row in reversed(every)}.values())[::-1]
        if not plan.prompts.count and len(distinct) > MAX_PROMPTS:
            raise SpecauditError(f"a round has at most {MAX_PROMPTS:,} prompts", hint="Give a count.")
        rows = [
            distinct[at]
            for at in sample([row.columns for row in distinct], plan.prompts.count, plan.prompts.mixture, rng)
        ]
        _check_routing(plan, distinct)
        stored = [_replies(one, folder, distinct) for one in plan.generators]
        order = range(len(plan.generators))
        spare = [at for at in order if plan.generators[at].endpoint] * plan.replies
        if len(order) + len(spare) < plan.replies:
            hint = "Add a generator. Only one with an endpoint can write several replies to a prompt."
            raise SpecauditError(f"{plan.replies} replies need as many generators", hint=hint)
        slots = []
        for row in rows:
            chosen = [*rng.sample(order, len(order)), *spare][: plan.replies]
            slots += [Slot(row, at, rng.getrandbits(31)) for at in rng.sample(chosen, len(chosen))]
        templates = {
            one.name: read_text(folder / one.chat_template, "chat template")
            for one in plan.generators
            if one.chat_template
        }
        drawn = cls(
            plan,
            folder,
            rows,
            slots,
            _slices(distinct) | set(map(column_name, plan.prompts.mixture)),
            stored,
            templates,
        )
        for slot in slots:  # so that nothing is paid for before the files are known to be whole
            if not plan.generators[slot.generator].endpoint:
                drawn._from_file(slot)
        return drawn

    def _request(self, slot: Slot) -> Request:
        decoding = self.plan.generators[slot.generator].model_dump(
            include={"temperature", "top_p", "max_tokens", "stop"}
        )
        return {"messages": slot.row.prompt, "seed": slot.seed} | {
            name: one for name, one in decoding.items() if one != []
        }

    def requests(self, generator: int) -> Iterator[tuple[Request, int]]:
        return ((self._request(slot), 0) for slot in self.slots if slot.generator == generator)

    def _template(self, generator: Generator) -> str:
        text = self.templates.get(generator.name)
        return f"chat_template={hashlib.sha256(text.encode()).hexdigest()[:16] if text else 'of the server'}"

    def _from_file(self, slot: Slot) -> Candidate | str:
        generator, stored = self.plan.generators[slot.generator], self.stored[slot.generator]
        column, file = column_name(generator.column), self.folder / (generator.file or self.plan.prompts.file)
        row = stored.get(_key(slot.row)) or stored.get(slot.row.columns.get("id", ""))
        if (
            row is not None
            and column not in row.columns
            and any(column in one.columns for one in stored.values())
        ):
            return "a reply is blank"
        if row is None or column not in row.columns:
            hint = "Each prompt needs a reply from each generator, in a row with the same prompt or id."
            hint += f" For its `column`: {choose(column, list(row.columns))}" if row else ""
            place = f"{file}:{row.line}" if row else str(file)
            raise SpecauditError(
                f"there is no {column} for line {slot.row.line} of the prompts", place=place, hint=hint
            )
        side = column.removeprefix("response") if column.startswith("response") else f"_{column}"
        if not (settings := row.columns.get(f"settings{side}") or generator.settings):
            hint = (
                f"Give the generator `settings`, or the file a column settings{side}. "
                "If nobody knows, write “unknown”, which is then what the record says."
            )
            raise SpecauditError(
                f"it is not said how {generator.name}'s replies were decoded",
                place=f"{file}:{row.line}",
                hint=hint,
            )
        settings += f" {self._template(generator)}" * bool(generator.chat_template)
        return Candidate(
            text=row.columns[column], model=row.columns.get(f"model{side}", generator.name), settings=settings
        )

    def items(self, clients: Mapping[int, Client], progress: Progress) -> tuple[list[Item], Counter[str]]:
        """Also the prompts that are left out, by the reason."""
        made: dict[int, Candidate | str] = {}
        for number, client in clients.items():
            own, generator = (
                [at for at, slot in enumerate(self.slots) if slot.generator == number],
                self.plan.generators[number],
            )
            answers = list(
                client.each(client.ask, (self._request(self.slots[at]) for at in own), len(own), progress)
            )
            for at, answer in zip(own, answers, strict=True):
                if answer is None or not answer.was_given:
                    why = answer.trouble if answer else "the budget ran out"
                    hint = "Open the round again to go on. Nothing is paid for twice."
                    raise SpecauditError(f"{generator.name} has not written every reply: {why}", hint=hint)
                decoding = " ".join(
                    f"{name}={one}"
                    for name, one in self._request(self.slots[at]).items()
                    if name != "messages"
                )
                settings = f"{decoding} snapshot={answer.model} {self._template(generator)}" + " cut_off" * (
                    answer.trouble == "cut off"
                )
                made[at] = (
                    Candidate(text=answer.text, model=generator.name, settings=settings)
                    if answer.text.strip()
                    else "a reply is blank"
                )
        items, left, size = list[Item](), Counter[str](), self.plan.replies
        ids = Counter(row.columns.get("id") for row in self.rows)
        for number, row in enumerate(self.rows):
            found = [
                made.get(at) or self._from_file(self.slots[at])
                for at in range(number * size, (number + 1) * size)
            ]
            candidates = [one for one in found if isinstance(one, Candidate)]
            if len({one.text.strip() for one in candidates}) < size:
                left["a reply is blank" if len(candidates) < size else "two replies are the same"] += 1
                continue
            name = (
                row.columns["id"]
                if "id" in row.columns and ids[row.columns["id"]] == 1
                else f"line-{row.line}-{number + 1}"
            )
            columns = {"source": Path(self.plan.prompts.file).stem} | {
                key: one for key, one in row.columns.items() if key in self.kept
            }
            items.append(Item(id=name, prompt=row.prompt, columns=columns, candidates=candidates))
        return items, left


def _replies(generator: Generator, folder: Path, prompts: Sequence[PromptRow]) -> dict[str, PromptRow]:
    if generator.endpoint:
        return {}
    rows = read_prompt_rows(folder / generator.file, or_id=True) if generator.file else prompts
    found: dict[str, PromptRow] = {}
    for row in rows:
        if (
            found.setdefault(key := _key(row) if row.prompt else row.columns.get("id", ""), row) is not row
            and key
        ):
            hint = "Keep one reply to each prompt in a generator's file."
            raise SpecauditError(
                f"line {found[key].line} answers the same prompt",
                place=f"{folder / generator.file}:{row.line}",
                hint=hint,
            )
    return found
