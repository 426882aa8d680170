"""Models in a workspace: what they were trained on, and how they do on the spec's examples."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from specaudit.errors import SpecauditError
from specaudit.spec.behavior.model import Spec
from specaudit.spec.entries import ModelVersion
from specaudit.spec.parts import check_id
from specaudit.spec.versions import Version
from specaudit.store.files import FilePath, refuse_to_replace, write_file
from specaudit.workspace.folder import Workspace


def register_model(
    workspace: Workspace,
    name: str,
    type: Literal["reward", "policy"],
    *,
    datasets: Sequence[str] = (),
    parent: str | None = None,
    results: FilePath | None = None,
    spec: str | None = None,
    artifact: str = "",
    author: str = "",
    message: str = "",
) -> ModelVersion:
    """Record the next version of a model. `results` are on the examples of `spec`, by default its data's."""
    check_id(name)
    if type not in ("reward", "policy"):
        raise SpecauditError(f"a model cannot be of type {type}", hint="Use reward or policy.")
    ledger = workspace.ledger()
    data = {
        one.digest: one for one in map(ledger.gated, [datasets] if isinstance(datasets, str) else datasets)
    }
    tested, outcomes = None, []
    if results is not None:
        from specaudit.formats.model_results import read_results  # slow to load

        specs = (
            {ledger.published("spec", spec).digest}
            if spec
            else {one.spec for one in data.values() if one.spec}
        )
        if len(specs) != 1:
            raise SpecauditError(
                "cannot tell which spec's examples the results are on",
                hint="Name it, as with --spec ID@VERSION.",
            )
        tested = specs.pop()
        outcomes = read_results(Path(results), _content(ledger.get(tested, Version)))
    history = ledger.versions("model", name, ModelVersion)
    model = ModelVersion(
        id=name,
        version=str(int(history[0].version) + 1 if history else 1),
        author=author.strip(),
        message=message.strip(),
        type=type,
        parent=ledger.model(parent).digest if parent else None,
        datasets=list(data),
        artifact=artifact.strip(),
        spec=tested,
        results=outcomes,
    )
    return workspace.add_version(model)


def write_cases(workspace: Workspace, spec: str, out: FilePath, *, overwrite: bool = False) -> int:
    """Write a published spec's examples as JSONL, with `passed` left to fill in. Returns how many."""
    clauses = _content(workspace.ledger().published("spec", spec)).by_id()
    cases = [
        {
            "clause": name,
            "example": example.id,
            "passed": None,
            "turns": [turn.model_dump(include={"role", "text", "verdict", "why"}) for turn in example.turns],
        }
        for name, clause in clauses.items()
        for example in clause.examples
    ]
    refuse_to_replace(Path(out), overwrite)
    write_file(Path(out), "".join(json.dumps(case, ensure_ascii=False) + "\n" for case in cases).encode())
    return len(cases)


def _content(version: Version) -> Spec:
    assert isinstance(version.content, Spec)
    return version.content
