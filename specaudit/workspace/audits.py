"""Audits a dataset in one call."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import pyarrow as pa
from pydantic_core import to_jsonable_python

from specaudit.errors import NeedsData, SpecauditError
from specaudit.formats.catalogue import is_layout
from specaudit.formats.cells import column_name
from specaudit.formats.intake import Intake, as_dataset
from specaudit.formats.opening import Input
from specaudit.formats.pseudonyms import with_stand_ins
from specaudit.formats.reader import read_inputs, table_input
from specaudit.formats.sources import find_sources, located, parse_argument
from specaudit.gates.base import Setting
from specaudit.gates.browsing import FINDING_COLUMNS, Browser
from specaudit.gates.catalogue import gate_names
from specaudit.gates.evidence import Evidence
from specaudit.gates.figures import RunFigures
from specaudit.gates.runner import Examination, run_gates
from specaudit.records import Run, Verdict
from specaudit.spec.policy import Policy
from specaudit.store.dataset import Dataset
from specaudit.store.files import FilePath, as_paths, make_folder, write_file
from specaudit.store.splits import split_name
from specaudit.work import Progress, silent, stage
from specaudit.workspace.policies import load_policy, with_parameters
from specaudit.workspace.results import FIGURES, decided_again
from specaudit.workspace.settings import clauses_of

_READING_SHARE = 0.5


@runtime_checkable
class ArrowTable(Protocol):
    """A table from pyarrow, Polars, pandas, DuckDB or anything else with the Arrow stream interface."""

    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


Data = FilePath | ArrowTable
DataSets = Data | Sequence[Data] | Mapping[str, Data | Sequence[Data]]


@dataclass(frozen=True)
class Examiner:
    """All that a run depends on beside the rows."""

    policy: Policy
    gates: Sequence[str]
    seed: int
    setting: Setting
    name: str = ""
    real_names: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_files(
        cls,
        *,
        gates: Sequence[str] = (),
        policy: FilePath | None,
        seed: int,
        spec: FilePath | None = None,
        parameters: Mapping[str, Mapping[str, Any]] | None,
    ) -> "Examiner":
        if not 0 <= seed < 2**32:
            raise SpecauditError(
                f"the seed {seed} is out of range", hint="Use a whole number from 0 to 4294967295."
            )
        rules, files = with_parameters(load_policy(policy), Path(policy or "policy").parent, parameters or {})
        return cls(
            rules,
            gate_names(gates, rules),
            seed,
            Setting(clauses=_clauses(spec) if spec else {}, files=files),
        )

    def examine(self, intake: Intake, progress: Progress) -> tuple[Dataset, Examination]:
        dataset = as_dataset(intake, self.name, self.policy.slices, self.real_names)
        return dataset, run_gates(dataset, self.policy, self.gates, self.seed, self.setting, progress)


def read_files(
    data: DataSets, recipe: FilePath | Sequence[FilePath], examiner: Examiner, progress: Progress
) -> tuple[Intake, Examiner, tuple[str, ...]]:
    inputs, name, arguments = _inputs(data)
    intake, real_names = with_stand_ins(read_inputs(inputs, progress, as_paths(recipe)))
    for source, file in zip(intake.sources, intake.files, strict=True):
        name = name.replace(source.name, file.name)
    return intake, replace(examiner, name=name, real_names=real_names), arguments


@dataclass(frozen=True, repr=False)
class Audit:
    """A finished audit: its record, and the rows behind each of its figures."""

    run: Run
    evidence: Evidence
    inputs: tuple[str, ...]
    """The files and folders as `[SPLIT=]PATH`, from which the audit can be run again."""
    figures: RunFigures | None = None

    @property
    def verdict(self) -> Verdict:
        return self.run.verdict

    def __repr__(self) -> str:
        return f"<Audit {self.verdict}: {self.run.headline}>"

    def under(self, policy: FilePath | None) -> "Audit":
        """The same audit under other limits. Raises `NeedsData` if the policy changes what is measured."""
        if self.figures is None:
            raise NeedsData("only the audit of a dataset can be decided again")
        return replace(self, run=decided_again(self.figures, policy))

    def write_reports(self, folder: FilePath) -> list[Path]:
        """Write run.json, report.pdf and report.html, and return their paths. figures.json goes beside
        them.
        """
        from specaudit.documents import html, pdf  # slow to load, and not every audit needs them
        from specaudit.documents.gate_report import gate_report

        report = gate_report(self.run, self.evidence)
        contents = {
            "run.json": self.run.to_json().encode(),
            "report.pdf": pdf.render(report),
            "report.html": html.render(report).encode(),
        }
        if self.figures:
            write_file(Path(folder, FIGURES), self.figures.model_dump_json().encode())
        else:
            Path(folder, FIGURES).unlink(missing_ok=True)  # it would be of another run
        for name, content in contents.items():
            write_file(Path(folder, name), content)
        return [Path(folder, name) for name in contents]

    def browse(self) -> Browser:
        return Browser(self.evidence, self.run)

    def write_findings(self, path: FilePath) -> None:
        """Every rejected row and every pair behind a finding, as CSV or XLSX for whoever made the data."""
        from specaudit.formats.exports.sheets import check_sheet, write_sheet

        size, rows = self.browse().finding_rows(self.run)
        check_sheet(Path(path), size)
        write_sheet(Path(path), FINDING_COLUMNS, rows)

    def write_junit(self, path: FilePath) -> None:
        from specaudit.documents import ci  # slow to load

        write_file(Path(path), ci.junit(self.run))

    def write_summary(self, path: FilePath, baseline: Run | None = None) -> None:
        """In Markdown, for a pull request or a job's page."""
        from specaudit.documents import ci  # slow to load

        write_file(Path(path), ci.summary(self.run, baseline).encode())


def audit(
    data: DataSets,
    *,
    gates: Sequence[str] = (),
    recipe: FilePath | Sequence[FilePath] = (),
    policy: FilePath | None = None,
    out: FilePath | None = None,
    seed: int = 0,
    spec: FilePath | None = None,
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
    progress: Progress = silent,
) -> Audit:
    """Audit preference data.

    `data` is a file, a folder or an Arrow-compatible table; a list of them; or a mapping from split
    name to any of those. A string may be `SPLIT=PATH`. With `gates`, only those run and all are
    required. `recipe` names the files that say how to read a layout. With `out`, the reports are written
    to that folder. `spec` gives the clauses to cover, and
    `parameters` sets gates' parameters over the policy's. Raises `SpecauditError` if the input cannot be
    used.
    """
    examiner = Examiner.of_files(gates=gates, policy=policy, seed=seed, spec=spec, parameters=parameters)
    if out is not None:
        make_folder(Path(out))  # so that a bad folder is known before the work, not after it
    intake, examiner, arguments = read_files(data, recipe, examiner, stage(progress, 0, _READING_SHARE))
    dataset, (run, measurements, figures) = examiner.examine(intake, stage(progress, _READING_SHARE, 0.95))
    given = to_jsonable_python(parameters or {})
    result = Audit(
        run, Evidence(dataset, measurements), arguments, figures.model_copy(update={"parameters": given})
    )
    if out is not None:
        progress("Writing reports", 0.95)
        result.write_reports(out)
    return result


def _clauses(spec: FilePath) -> dict[str, bool]:
    from specaudit.workspace.drafts import load  # slow to load

    return clauses_of(load(spec).as_spec())


def _table(table: ArrowTable) -> pa.Table:
    try:
        return pa.table(table)
    except (pa.ArrowException, TypeError, ValueError) as error:
        hint = "Pass a whole table, in which each column has one type."
        raise SpecauditError(f"cannot read this {type(table).__name__}: {error}", hint=hint) from error


def _inputs(data: object) -> tuple[list[Input], str, tuple[str, ...]]:
    if isinstance(data, Mapping) and is_layout([column_name(str(key)) for key in data]):
        raise SpecauditError("this is a dict of columns, not of splits", hint="Pass pyarrow.table(data).")
    by_split = (
        {split_name(str(key)): value for key, value in data.items()}
        if isinstance(data, Mapping)
        else {None: data}
    )
    paths: list[tuple[str | None, Path]] = []
    tables: list[Input] = []
    for split, value in by_split.items():
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, str | os.PathLike):
                paths.append(parse_argument(item) if split is None else (split, located(item)))
            elif isinstance(item, ArrowTable):
                tables.append(table_input(_table(item), split, len(tables) + 1))
            else:
                hint = (
                    "Pass a path or an Arrow-compatible table. For a list of dicts, use "
                    "pyarrow.Table.from_pylist."
                )
                raise SpecauditError(f"cannot audit a {type(item).__name__}", hint=hint)
    if tables and not paths:
        return tables, "table in memory", ()
    sources, name = find_sources(paths)
    arguments = tuple(
        f"{split}={path.absolute()}" if split else str(path.absolute()) for split, path in paths
    )
    return [*sources, *tables], name, arguments
