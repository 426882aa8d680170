"""Reward sources in a workspace: a version with its evidence, the audit of that, and its export."""

import json
from collections.abc import Sequence
from pathlib import Path

import pyarrow.parquet

from specaudit.errors import Mismatch, SpecauditError
from specaudit.formats.answer_rows import Reply
from specaudit.spec.behavior.model import Spec
from specaudit.spec.entries import PolicyVersion
from specaudit.spec.parts import check_id
from specaudit.spec.problems import choose
from specaudit.spec.rewards import Definition, Method, RewardVersion
from specaudit.spec.wording import listed
from specaudit.store.files import FilePath, refuse_to_replace, write_file
from specaudit.store.trial import SLICE
from specaudit.work import Progress, silent, stage
from specaudit.workspace.audits import Audit
from specaudit.workspace.datasets import next_version
from specaudit.workspace.folder import Workspace
from specaudit.workspace.reward_audits import Taken, examine, scored, take_evidence
from specaudit.workspace.reward_functions import Reward, load_reward


def add_reward(
    workspace: Workspace,
    path: FilePath,
    *,
    allow: bool = False,
    author: str = "",
    message: str = "",
    progress: Progress = silent,
) -> RewardVersion:
    """Score the evidence, and keep it with the definition as the next version."""
    reward, ledger = load_reward(path, allow=allow), workspace.ledger()
    definition = reward.definition
    check_id(definition.reward)
    if not (definition.spec and definition.cites):
        hint = "In its YAML file, give `spec`, and under `cites` the clauses that it measures."
        raise SpecauditError("a reward must cite its spec", place=str(path), hint=hint)
    spec = ledger.published("spec", definition.spec)
    assert isinstance(spec.content, Spec)
    for clause in (one for one in definition.cites if one not in spec.content.by_id()):
        raise SpecauditError(
            f"{spec.name} has no clause {clause}", place=str(path), hint=choose(clause, spec.content.by_id())
        )
    workspace.add_line(".gitignore", "/rewards/*.judge.jsonl")
    taken = take_evidence(
        reward, workspace.root / "rewards" / f"{definition.reward}.judge.jsonl", stage(progress, 0, 0.95)
    )
    with workspace.data.scratch() as scratch:
        digests = {}
        for name, table in taken.tables.items():
            pyarrow.parquet.write_table(table, scratch / name, compression="zstd")
            digests[name] = workspace.data.keep_table(scratch / name)
    history = ledger.versions("reward", definition.reward, RewardVersion)
    made = RewardVersion(
        id=definition.reward,
        version=next_version(ledger, definition.reward, "reward"),
        author=author.strip(),
        message=message.strip(),
        parent=history[0].digest if history else None,
        spec=spec.digest,
        tables=digests,
        cites=definition.cites,
        source=definition.source,
        code=dict(reward.code),
        method=Method.model_validate(definition.evidence.model_dump(include=set(Method.model_fields))),
        evidence=list(taken.files),
    )
    same = {"spec", "tables", "cites", "source", "code", "method"}
    if history and history[0].model_dump(include=same) == made.model_dump(include=same):
        raise SpecauditError(
            f"{history[0].name} is already this reward",
            hint="A new version needs another definition, or other evidence.",
        )
    return workspace.add_version(made)


def kept_reward(workspace: Workspace, reference: str, *, allow: bool = False) -> Reward:
    return as_function(workspace.ledger().find("reward", reference, RewardVersion), allow=allow)


def as_function(version: RewardVersion, *, allow: bool = False) -> Reward:
    return Reward(Definition(reward=version.id, source=version.source), version.code, None, allow)


def export_reward(reward: Reward, out: FilePath, *, overwrite: bool = False) -> Path:
    """A Python file with `reward` for TRL and `compute_score` for verl."""
    refuse_to_replace(Path(out), overwrite)
    write_file(Path(out), reward.as_python().encode())
    return Path(out)


def _kept(workspace: Workspace, version: RewardVersion) -> Taken:
    paths = workspace.data.tables(version)
    return Taken(
        {name: pyarrow.parquet.ParquetFile(path).read() for name, path in paths.items()}, version.evidence
    )


def audit_kept(
    workspace: Workspace,
    version: RewardVersion,
    policy: PolicyVersion,
    gates: Sequence[str],
    progress: Progress,
) -> Audit:
    cited = f"It measures {listed(version.cites, 12)} of {workspace.ledger().entry(version.spec or '').name}."
    return examine(
        version.name,
        version.source,
        version.identity,
        version.method,
        _kept(workspace, version),
        policy.content,
        gates,
        progress,
        cited,
    )


def gives_its_scores(workspace: Workspace, version: RewardVersion, progress: Progress) -> bool:
    """Scores the answers again, unless that would run code or reach an endpoint.

    Raises if the scores differ.
    """
    if version.source.permissions() or version.source.kind == "model":
        return False
    kept = _kept(workspace, version).tables["replies"]
    rows = kept.select([name for name in kept.column_names if not name.startswith(SLICE)]).to_pylist()
    replies = [Reply(**row | {"fields": json.loads(row["fields"])}) for row in rows if not row["strategy"]]
    again = scored(replies, as_function(version).scorer(), version.method, version.evidence[0].name, progress)
    if not all(
        again[name].equals(kept[name]) for name in ("response", "strategy", "base", "scores", "outcome")
    ):
        raise Mismatch(
            f"the stored scores of {version.name} are not what it gives",
            hint="Add it again as a new version, and submit that.",
        )
    return True
