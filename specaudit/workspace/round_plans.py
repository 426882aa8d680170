"""Opens a round: from a plan, or from a sample of a dataset that an auditor relabels."""

import random
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from specaudit.collect.assigning import deal
from specaudit.collect.candidates import Draw
from specaudit.collect.material import Candidate, Item, Material
from specaudit.errors import SpecauditError
from specaudit.formats.intake import Intake
from specaudit.formats.pairs import pairs_of
from specaudit.formats.reader import read_inputs
from specaudit.formats.sources import find_sources
from specaudit.judging.client import Client
from specaudit.judging.endpoint import Endpoint, Estimate
from specaudit.spec.rounds import Origin, People, Plan, RoundEntry, Routing, parse_plan
from specaudit.spec.statements import read_day
from specaudit.spec.wording import listed
from specaudit.stats.votes import OUTCOMES
from specaudit.store.files import BYTE_ORDER_MARK, FilePath, read_text, write_file
from specaudit.store.records import encoded
from specaudit.store.secrets import Pseudonyms
from specaudit.work import Progress, silent
from specaudit.workspace.datasets import key_in_use, next_version, read_dataset
from specaudit.workspace.folder import Workspace
from specaudit.workspace.round_drafts import in_two_years
from specaudit.workspace.rounds import Round


@dataclass(frozen=True)
class Opening:
    """Nothing has been sent or recorded yet."""

    estimates: list[Estimate]
    _open: Callable[[Progress], Round]

    def open(self, progress: Progress = silent) -> Round:
        return self._open(progress)


def plan_round(
    workspace: Workspace,
    path: FilePath,
    *,
    author: str = "",
    limits: Mapping[str, Any] | None = None,
    simulated: bool = False,
) -> Opening:
    """`limits` are the fields of an `Endpoint` other than its address and model, for the generators."""
    file = Path(path)
    plan = parse_plan(read_text(file, "plan").removeprefix(BYTE_ORDER_MARK), str(file))
    rubric, draw, gold = (
        workspace.ledger().published("rubric", plan.rubric),
        Draw.of(plan, file.parent),
        _gold(plan, file.parent),
    )
    if read_day(plan.people.retention) < datetime.now(UTC).date():
        raise SpecauditError(
            "the day of retention has passed", place=str(file), hint="Give one that is still to come."
        )
    clients = {
        at: Client(
            Endpoint(one.endpoint, one.model or one.name, **limits or {}),
            workspace.root / "rounds" / f"{plan.round}.generated.archive",
        )
        for at, one in enumerate(plan.generators)
        if one.endpoint
    }

    def open_it(progress: Progress) -> Round:
        items, left = draw.items(clients, progress)
        if not items:
            raise SpecauditError(
                f"no prompt is left: {listed(list(left))}", place=str(file), hint="Check the generators."
            )
        fields = plan.model_dump(include={"purpose", "seed", "people", "routing"}) | {
            "target": plan.prompts.mixture
        }
        fields |= {
            "spec": rubric.spec,
            "rubric": rubric.digest,
            "author": author.strip(),
            "simulated": simulated,
        }
        fields["message"] = "".join(
            f"{count:,} left out because {why}. " for why, count in left.items()
        ).strip()
        return _record(workspace, plan.round, [*items, *gold], draw.templates, fields)

    return Opening([client.estimate(draw.requests(at)) for at, client in clients.items()], open_it)


def _labelled_items(intake: Intake, chosen: Sequence[int], prefix: str) -> list[Item]:
    rows = np.sort(np.array(chosen, np.int64))
    return [
        Item(
            id=f"{prefix}{at + 1}",
            prompt=list(pair.prompt),
            candidates=[Candidate(text=pair.a), Candidate(text=pair.b)],
            known=OUTCOMES[intake.comparisons.label[at]],
        )
        for at, pair in zip(rows.tolist(), pairs_of(intake, chosen=rows), strict=True)
    ]


def _gold(plan: Plan, folder: Path) -> list[Item]:
    if not plan.gold:
        return []
    intake = read_inputs(find_sources([(None, folder / plan.gold)])[0])
    for rejection in (one for file in intake.files for one in file.rejections):
        raise SpecauditError(
            rejection.reason, place=f"{folder / plan.gold}:{rejection.lines[0]}", hint="Correct the row."
        )
    items = _labelled_items(intake, np.flatnonzero(intake.comparisons.label >= 0).tolist(), "gold-")
    if len(items) < plan.people.qualification:
        raise SpecauditError(
            f"there are only {len(items)} pairs with a label",
            place=str(folder / plan.gold),
            hint="Add some, or shorten the qualification.",
        )
    tests = set(random.Random(plan.seed).sample(range(len(items)), plan.people.qualification))
    return [
        item.model_copy(update={"probe": "qualification" if at in tests else "check"})
        for at, item in enumerate(items)
    ]


def relabel(
    workspace: Workspace,
    dataset: str,
    *,
    size: int = 30,
    seed: int = 0,
    author: str = "",
    progress: Progress = silent,
) -> Round:
    """A round in which one person labels a random sample blind. Its status compares them with the dataset."""
    version = workspace.ledger().dataset(dataset)
    intake = read_dataset(workspace, version, progress)
    table = intake.comparisons
    labelled = np.flatnonzero((table.label >= 0) & ~table.details.has("probe")).tolist()
    if size < 1 or not labelled:
        raise SpecauditError(
            "the sample would be empty", hint="It takes 1 or more pairs that have a final label."
        )
    items = _labelled_items(intake, random.Random(seed).sample(labelled, min(size, len(labelled))), "pair-")
    terms = "My answers are kept under a pseudonym, to check the labels of this dataset. They train no model."
    fields = {"purpose": "audit", "seed": seed, "target": {}, "routing": Routing(), "author": author.strip()}
    fields |= {
        "people": People(repeats=0, consent=terms, retention=in_two_years()),
        "samples": version.digest,
    }
    fields |= {
        "spec": version.spec,
        "rubric": version.rubric,
        "message": f"A blind sample of {version.name}.",
    }
    return _record(workspace, f"audit-{version.id}"[:60], items, {}, fields)


def _record(
    workspace: Workspace, name: str, items: list[Item], templates: dict[str, str], fields: dict[str, Any]
) -> Round:
    ledger, data = workspace.ledger(), [item for item in items if not item.probe]
    tasks = deal(items, People.model_validate(fields["people"]), random.Random(f"{fields['seed']} {name}"))
    with workspace.data.scratch() as scratch:
        write_file(
            draft := scratch / "material",
            encoded(Material(items=items, tasks=tasks, chat_templates=templates)),
        )
        digest = workspace.data.attach(draft)
    for same in (one for one in ledger.versions("round", name, RoundEntry)[:1] if one.material == digest):
        if not ledger.closing(same) and (same.rubric, same.routing) == (
            fields["rubric"],
            Routing.model_validate(fields["routing"]),
        ):
            return Round(workspace, same)  # a second one would put the work so far out of sight
    mixture: dict[str, Counter[str]] = {}
    for column, value in (one for item in data for one in item.columns.items() if one[0] != "clauses"):
        mixture.setdefault(column, Counter())[value] += 1
    origins: dict[str, list[str]] = {}
    for one in (one for item in data for one in item.candidates if one.model):
        origins.setdefault(one.model or "", []).append(re.sub(r"seed=\d+ | cut_off$", "", one.settings or ""))
    record = RoundEntry(
        id=name,
        version=next_version(ledger, name, "round"),
        mixture={name: dict(sorted(sizes.items())) for name, sizes in mixture.items()},
        generators=[
            Origin(name=model, settings=sorted(set(used))[:20], replies=len(used))
            for model, used in sorted(origins.items())
        ],
        prompts=len(data),
        material=digest,
        pseudonym_key=None if fields.get("simulated") else key_in_use(ledger) or Pseudonyms(None).made(),
        **fields,
    )
    workspace.add_line(".gitignore", "/rounds/**/.*")
    return Round(workspace, workspace.add_version(record))
