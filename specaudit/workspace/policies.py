"""Loads gate policies."""

import os
import re
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from specaudit.errors import SpecauditError
from specaudit.gates.catalogue import ALL_GATES, gate_names, policy_schema
from specaudit.records import Limit
from specaudit.spec.entries import REJECTED_ROWS, PolicyVersion
from specaudit.spec.parts import check_id
from specaudit.spec.policy import GateSettings, Policy
from specaudit.spec.problems import Fault, Invalid, Problem, choose
from specaudit.spec.yaml.document import Document
from specaudit.spec.yaml.schema import schema_problems
from specaudit.store.files import BYTE_ORDER_MARK, FilePath, read_text, write_file
from specaudit.store.ledger import Ledger
from specaudit.workspace.folder import Workspace
from specaudit.workspace.settings import find_files


def load_policy(path: str | os.PathLike[str] | None = None) -> Policy:
    """The default policy, with the one at `path` laid over it."""
    if path is None:
        text = files("specaudit_specs").joinpath("policies/default.yaml").read_text("utf-8")
        return Policy.model_validate(Document(text, "default.yaml", policy_schema()).data)
    if not isinstance(path, str | os.PathLike):
        raise SpecauditError(
            f"a policy cannot be a {type(path).__name__}", hint="Pass the path of a YAML file."
        )
    return _parsed(read_text(Path(path), "policy"), str(path))


def with_parameters(
    policy: Policy, folder: Path, given: Mapping[str, Mapping[str, Any]]
) -> tuple[Policy, Mapping[str, Path]]:
    """The policy with these parameters, and its files: its own from `folder`, theirs from here."""
    gates = {}
    for name, values in given.items():
        if wrong := _parameter_faults(gate_names(name, Policy(name="-", version="-"))[0], values):
            raise SpecauditError(wrong[0].message, hint=wrong[0].fix)
        gates[name] = GateSettings(
            parameters=ALL_GATES[name].parameters.model_validate(values).model_dump(exclude_unset=True)
        )
    extra = policy.model_copy(update={"gates": gates})
    return extra.over(policy), {**find_files(policy, folder), **find_files(extra, Path())}


def _parameter_faults(gate: str, values: Mapping[str, Any]) -> list[Fault]:
    try:
        ALL_GATES[gate].parameters.model_validate(values)
    except ValidationError as error:
        fields = ALL_GATES[gate].parameters.model_fields
        return [
            Fault(
                ("gates", gate, "parameters", name := str(one["loc"][0])),
                f"{name}: {one['msg'].removeprefix('Value error, ').lower()}",
                fields[name].description or "" if name in fields else choose(name, fields),
            )
            for one in error.errors()
        ]
    return []


def _parsed(text: str, name: str) -> Policy:
    document = _document(text, name)
    if problems := _problems(document):
        raise Invalid(problems)
    return Policy.model_validate(document.data).over(load_policy())


def publish_policy(
    workspace: Workspace, path: FilePath, *, author: str = "", message: str = ""
) -> PolicyVersion:
    """Record a policy with every default filled in, so that later releases cannot change its limits."""
    text = read_text(Path(path), "policy")
    return workspace.add_version(_version(workspace, text, Path(path), author, message))


def policy_text(path: Path) -> str:
    return read_text(path, "policy") if path.exists() else ""


def revise_policy(
    workspace: Workspace, path: Path, opened: str, text: str, *, author: str, message: str
) -> PolicyVersion:
    """Save a policy's new text and publish it, or do neither. `opened` is the text that was edited."""
    version = _version(workspace, text, path, author, message)
    if policy_text(path) != opened:
        raise SpecauditError(
            "the file has changed on disk since it was opened",
            place=str(path),
            hint="Copy your text, and open the policy again.",
        )
    write_file(path, text.encode())
    return workspace.add_version(version)


def _version(workspace: Workspace, text: str, path: Path, author: str, message: str) -> PolicyVersion:
    content = _parsed(text, str(path))
    check_id(content.name)
    history = workspace.ledger().versions("policy", content.name, PolicyVersion)
    if any(one.version == content.version for one in history):
        raise SpecauditError(
            f"version {content.version} of the policy {content.name} is already published",
            place=str(path),
            hint="Change its version.",
        )
    parent = history[0].digest if history else None
    return PolicyVersion(
        id=content.name,
        version=content.version,
        author=author.strip(),
        message=message.strip(),
        parent=parent,
        content=content,
        source=text,
        files={
            name: workspace.data.attach(found) for name, found in find_files(content, path.parent).items()
        },
    )


def published_policy(workspace: Workspace, reference: str | None, author: str = "") -> PolicyVersion:
    """With no reference, the workspace's only policy. The first use publishes it."""
    ledger, drafts = workspace.ledger(), sorted(workspace.root.glob("policies/*.y*ml"))
    if not reference and not ledger.ids("policy") and len(drafts) == 1:
        with workspace.writing():
            if not (ledger := workspace.ledger()).ids("policy"):
                return publish_policy(
                    workspace, drafts[0], author=author, message="The workspace's first policy"
                )
    names = ledger.ids("policy")
    if not reference and len(names) > 1:
        raise SpecauditError(
            "the workspace has several policies", hint=f"Choose one with --policy: {', '.join(names)}."
        )
    return ledger.find("policy", reference or next(iter(names), "yet"), PolicyVersion)


def unpublished_policies(workspace: Workspace, ledger: Ledger) -> list[Path]:
    """The drafts whose edits are not in force, since runs use only what is published."""

    def is_published(path: Path) -> bool:
        try:
            content = load_policy(path)
        except SpecauditError:
            return False
        history = ledger.versions("policy", content.name, PolicyVersion)
        return bool(history) and (
            history[0].content == content or history[0].source == read_text(path, "policy")
        )

    return [
        path
        for path in sorted(workspace.root.glob("policies/*.y*ml"))
        if ledger.ids("policy") and not is_published(path)
    ]


def policy_problems(text: str, name: str) -> list[Problem]:
    return _problems(_document(text, name))


def _document(text: str, name: str) -> Document:
    return Document(text.removeprefix(BYTE_ORDER_MARK), name, policy_schema())


def _problems(document: Document) -> list[Problem]:
    if problems := schema_problems(document):
        return sorted(problems, key=lambda problem: (problem.line, problem.column))
    faults, default = [], load_policy()
    for gate, settings in document.data.get("gates", {}).items():
        faults += _parameter_faults(gate, settings.get("parameters", {}))
        for name, limit in settings.get("limits", {}).items():
            ends = default.gates[gate].limits.get(name, Limit()).model_dump() | limit
            if ends["min"] > ends["max"]:
                fix = "Give both min and max, with min the lower: a limit keeps the default's other end."
                faults.append(
                    Fault(
                        ("gates", gate, "limits", name),
                        f"min ({ends['min']:g}) is above max ({ends['max']:g})",
                        fix,
                    )
                )
    return document.located([*faults, *_custom_faults(document.data.get("custom", {}))])


def _custom_faults(gates: Mapping[str, Any]) -> Iterator[Fault]:
    for name, gate in gates.items():
        if name in (*ALL_GATES, REJECTED_ROWS) or not re.fullmatch("[a-z][a-z0-9_]{0,39}", name):
            yield Fault(
                ("custom", name),
                f"{name[:40]} cannot name a gate of your own",
                "Use a new name, in lower-case letters, digits and underscores.",
            )
        if bool(gate.get("sql")) == bool(gate.get("plugin")):
            yield Fault(
                ("custom", name), "a gate of your own needs either sql or plugin", "Give exactly one of them."
            )
        if gate.get("limit", {}).get("min"):
            yield Fault(("custom", name, "limit"), "offending pairs have no minimum", "Give only max.")
