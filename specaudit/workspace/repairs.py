"""Repairs files, or a workspace's dataset. A plan changes nothing until it is written or applied."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from specaudit.arrays import Labels
from specaudit.errors import SpecauditError
from specaudit.formats.exports.files import Manifest, check_names
from specaudit.formats.exports.groups import Tables
from specaudit.formats.intake import Intake
from specaudit.formats.pairs import pair_ids
from specaudit.formats.tables import write_tables
from specaudit.gates.evidence import Evidence
from specaudit.repair.examined import Examined
from specaudit.repair.planner import alternatives
from specaudit.repair.plans import Taken as Taken, carry_out
from specaudit.repair.steps import ACTIONS as ACTIONS, Step
from specaudit.spec.entries import DatasetVersion, PolicyVersion
from specaudit.spec.wording import WORDS
from specaudit.store.files import FilePath, explained, write_file
from specaudit.store.locks import is_scratch, working_folder
from specaudit.store.secrets import name_key
from specaudit.work import Progress, silent, stage
from specaudit.workspace.audits import Audit, DataSets, Examiner, read_files
from specaudit.workspace.data_exports import Written, write_exports
from specaudit.workspace.datasets import add_edited, next_version, pseudonym, read_dataset
from specaudit.workspace.folder import Workspace
from specaudit.workspace.policies import published_policy
from specaudit.workspace.runs import examiner_of, run_dataset

RECORD = "repair.json"


@dataclass(frozen=True, repr=False)
class Plan:
    before: Audit
    steps: list[Taken]
    after: Audit
    refused: Mapping[str, str]
    """Steps that were thought of, and why each was not proposed."""
    _result: Intake

    @property
    def headline(self) -> str:
        first, last = (
            max(one.run.dataset.comparisons, one.run.dataset.ratings) for one in (self.before, self.after)
        )
        if not self.steps:
            return "Nothing to repair" if self.after.verdict != "fail" else "No step can repair this"
        lost = (
            f"drop {first - last:,} of {first:,} pairs ({1 - last / first:.1%})"
            if last < first
            else "drop no pair"
        )
        steps = (
            f"{len(self.steps)} steps {lost}" if self.steps[1:] else f"1 step {lost.replace('drop', 'drops')}"
        )
        return f"{steps}. {WORDS[self.before.verdict]} before, {WORDS[self.after.verdict].lower()} after"

    @property
    def left(self) -> list[str]:
        """What still stands between the data and a pass."""
        said = [
            f"{name}: {gate.summary} {gate.findings[0].repair if gate.status == 'fail' else ''}".strip()
            for name, gate in self.after.run.gates.items()
            if gate.status in ("fail", "error")
            or (gate.required and gate.status in ("inconclusive", "no_evidence"))
        ]
        return said + [f"“{step}” was not proposed: {why}." for step, why in self.refused.items()]

    @property
    def other_steps(self) -> list[str]:
        """Steps that the findings suggest, for someone who wants another plan."""
        return list(map(str, alternatives(self.before.run)))

    def record(self, *, rows: bool = False) -> dict[str, Any]:
        def gates(run: Any) -> dict[str, Any]:
            return {"verdict": run.verdict, "gates": {name: gate.status for name, gate in run.gates.items()}}

        steps = [
            one.repair.model_dump(exclude={"edit"})
            | {"after": gates(one.after)}
            | ({"dropped": one.dropped, "changed": one.changed} if rows else {})
            for one in self.steps
        ]
        return {
            "format_version": 1,
            "verdict": self.after.verdict,
            "files": [file.model_dump() for file in self.before.run.dataset.files],
            "notices": self.before.run.dataset.notices,
            "policy": self.before.run.policy.model_dump(),
            "before": gates(self.before.run),
            "steps": steps,
            "left": self.left,
        }


@dataclass(frozen=True, repr=False)
class FilePlan(Plan):
    def write(
        self,
        folder: FilePath,
        *,
        layout: str | None = None,
        file_type: str = "jsonl",
        progress: Progress = silent,
    ) -> list[Written]:
        """A file for each split, their manifests, and repair.json, which names every row that was touched."""
        out = check_output(folder, layout, file_type)
        intake = self._result
        table, done = (
            intake.comparisons,
            "; ".join(one.repair.step.split()[0] for one in self.steps) or "none",
        )
        earlier = table.details.name("transformations").renamed(lambda old: f"{old}; {done}")
        history = earlier.where(earlier.codes >= 0, Labels.constant(done, len(table)))
        intake = replace(
            intake, comparisons=replace(table, details=table.details.with_names(transformations=history))
        )
        with working_folder() as scratch:
            paths = write_tables(intake, scratch, stage(progress, 0, 0.5))
            reasons = intake.reasons()
            tables = Tables(paths, [name for name, why in reasons.items() if not why], ids=pair_ids(intake))
            about = Manifest(
                layout=layout or ("kto" if table.unpaired else "votes"),
                split=None,
                dataset="repaired files",
                record=None,
            )
            written = write_exports(
                tables,
                about,
                reasons,
                table.split.names,
                out,
                file_type,
                as_folder=True,
                progress=stage(progress, 0.5, 1),
            )
        record = self.record(rows=True) | {
            "not_exported": {one.path.name: one.ids_left_out for one in written}
        }
        write_file(out / RECORD, (json.dumps(record, indent=1) + "\n").encode())
        return written


def check_output(folder: FilePath, layout: str | None, file_type: str) -> Path:
    """Files that were there already would be audited with the repaired ones, and might be the input."""
    out = Path(folder)
    check_names(layout or "votes", file_type)
    with explained(out, "write here", "Name an empty or new folder."):
        if out.exists() and not all(map(is_scratch, out.iterdir())):
            raise SpecauditError(
                "this folder is not empty", place=str(out), hint="Name an empty or new folder."
            )
    return out


@dataclass(frozen=True, repr=False)
class DatasetPlan(Plan):
    workspace: Workspace
    dataset: DatasetVersion
    policy: PolicyVersion

    def apply(self, *, author: str = "", progress: Progress = silent) -> list[DatasetVersion]:
        """Each step becomes the dataset's next version, with a kept run."""
        workspace, made, share = self.workspace, [self.dataset], 1 / (len(self.steps) + 1)

        def run(at: int) -> None:
            part = stage(progress, (at + 0.4) * share, (at + 1) * share)
            run_dataset(workspace, made[-1].digest, policy=self.policy.digest, author=author, progress=part)

        if self.steps and not any(
            one.policy == self.policy.digest for one in workspace.ledger().runs(self.dataset)
        ):
            run(0)
        for at, taken in enumerate(self.steps, 1):
            version, part = (
                next_version(workspace.ledger(), self.dataset.id),
                stage(progress, at * share, (at + 0.4) * share),
            )
            made.append(add_edited(workspace, made[-1], taken.repair, version, author, part))
            run(at)
        return made[1:]


def _planned(
    intake: Intake,
    examiner: Examiner,
    alias: Callable[[str], str],
    steps: Sequence[Step],
    inputs: tuple[str, ...],
    progress: Progress,
) -> tuple[Audit, list[Taken], Audit, dict[str, str], Intake]:
    def examine(data: Intake, part: Progress) -> Examined:
        dataset, (run, measurements, _) = examiner.examine(data, part)
        return Examined(data, dataset, run, measurements, examiner.policy, alias)

    def as_audit(data: Examined, inputs: tuple[str, ...] = ()) -> Audit:
        return Audit(data.run, Evidence(data.dataset, data.measurements), inputs)

    first = examine(intake, stage(progress, 0, 0.2))
    taken, last, refused = carry_out(first, steps, examine, stage(progress, 0.2, 1))
    return as_audit(first, inputs), taken, as_audit(last), refused, last.intake


def _parsed(steps: str | Sequence[str]) -> list[Step]:
    return list(map(Step.parse, [steps] if isinstance(steps, str) else steps))


def plan_repair(
    data: DataSets,
    steps: str | Sequence[str] = (),
    *,
    recipe: FilePath | Sequence[FilePath] = (),
    policy: FilePath | None = None,
    seed: int = 0,
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
    progress: Progress = silent,
) -> FilePlan:
    """Try `steps` on data as `audit` takes it. With none, propose them from what the gates find."""
    parsed, examiner = _parsed(steps), Examiner.of_files(policy=policy, seed=seed, parameters=parameters)
    intake, examiner, inputs = read_files(data, recipe, examiner, stage(progress, 0, 0.2))
    aliases = {name_key(real): alias for alias, real in examiner.real_names.items()}
    return FilePlan(
        *_planned(
            intake,
            examiner,
            lambda name: aliases.get(name_key(name), name),
            parsed,
            inputs,
            stage(progress, 0.2, 1),
        )
    )


def plan_dataset_repair(
    workspace: Workspace,
    dataset: str,
    steps: str | Sequence[str] = (),
    *,
    policy: str | None = None,
    author: str = "",
    progress: Progress = silent,
) -> DatasetPlan:
    """As `plan_repair`, under a published policy."""
    parsed, version = _parsed(steps), workspace.ledger().dataset(dataset)
    rules = published_policy(workspace, policy, author)

    def alias(name: str) -> str:
        return pseudonym(workspace, name) if version.pseudonym_key else name

    intake = read_dataset(workspace, version, stage(progress, 0, 0.2))
    found = _planned(
        intake, examiner_of(workspace, version, rules), alias, parsed, (), stage(progress, 0.2, 1)
    )
    return DatasetPlan(*found, workspace, version, rules)
