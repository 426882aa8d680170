"""The files that an audit wrote: reading its run, and deciding again from its figures."""

import codecs
from pathlib import Path
from typing import TypeVar

from specaudit.errors import SpecauditError
from specaudit.gates.base import Setting
from specaudit.gates.figures import RunFigures
from specaudit.gates.runner import regrade as regrade_figures
from specaudit.records import Record, Run
from specaudit.store.files import FilePath, explained
from specaudit.workspace.policies import load_policy, with_parameters

FIGURES = "figures.json"
Result = TypeVar("Result", bound=Record)


def load_run(path: FilePath) -> Run:
    """A run.json, or the one in a folder of reports."""
    return _load(Run, path, "run.json", "a run record", "Give a run.json that --out or --json wrote.")


def regrade(reports: FilePath, policy: FilePath | None = None) -> Run:
    """The run under other limits, from the figures that an audit wrote, without reading the data."""
    hint = "Give a folder that `specaudit audit --out` wrote."
    return decided_again(_load(RunFigures, reports, FIGURES, "the figures of an audit", hint), policy)


def decided_again(figures: RunFigures, policy: FilePath | None) -> Run:
    rules, files = with_parameters(load_policy(policy), Path(policy or "policy").parent, figures.parameters)
    return regrade_figures(figures, rules, Setting(files=files))


def _load(kind: type[Result], path: FilePath, name: str, what: str, hint: str) -> Result:
    file = Path(path, name) if Path(path).is_dir() else Path(path)
    with explained(file, f"read {what}", hint):
        content = file.read_bytes()
    try:
        return kind.model_validate_json(content.removeprefix(codecs.BOM_UTF8))
    except ValueError:
        raise SpecauditError(f"this is not {what}", place=str(file), hint=hint) from None
