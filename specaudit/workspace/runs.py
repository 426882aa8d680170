"""Runs of the gates on a stored dataset or reward: making one, and repeating one."""

from collections.abc import Sequence

from specaudit.errors import Mismatch
from specaudit.formats.intake import Intake, as_dataset
from specaudit.formats.profile import profile
from specaudit.gates.base import Setting
from specaudit.gates.browsing import Browser
from specaudit.gates.catalogue import gate_names
from specaudit.gates.evidence import Evidence
from specaudit.records import Run
from specaudit.spec.behavior.model import Spec
from specaudit.spec.entries import DatasetVersion, Gated, GateLine, PolicyVersion, RunEntry
from specaudit.spec.policy import SliceChoices
from specaudit.spec.rewards import RewardVersion
from specaudit.spec.versions import Version
from specaudit.work import Progress, silent, stage
from specaudit.workspace.audits import Audit, Examiner
from specaudit.workspace.datasets import read_dataset
from specaudit.workspace.folder import Workspace
from specaudit.workspace.policies import published_policy
from specaudit.workspace.reproducing import matches_its_sources
from specaudit.workspace.rewards import audit_kept, gives_its_scores
from specaudit.workspace.settings import clauses_of

# One seed for all, so that nobody can try seeds until the folds favour them.
SEED = 0


def run_dataset(
    workspace: Workspace,
    dataset: str,
    *,
    policy: str | None = None,
    gates: Sequence[str] = (),
    author: str = "",
    progress: Progress = silent,
) -> tuple[RunEntry, Audit]:
    """Run the gates on a dataset or a reward under a published policy, and keep the run."""
    version = workspace.ledger().gated(dataset)
    rules = published_policy(workspace, policy, author)
    audit, _ = _audit(workspace, version, rules, gates, progress)
    entry = _in_brief(audit.run, version, rules, workspace.records.add_result(audit.run))
    return workspace.records.add(entry.model_copy(update={"author": author.strip()})), audit


def rerun(workspace: Workspace, run: str, progress: Progress = silent, *, to_the_word: bool = False) -> Audit:
    """Work a kept run out again from the data. Raises `Mismatch` unless every figure is as recorded.

    Another release may have worded it otherwise, which is let pass unless `to_the_word`.
    """
    ledger = workspace.ledger()
    entry = ledger.run(run)
    version, rules = ledger.get(entry.dataset, Gated), ledger.get(entry.policy, PolicyVersion)
    recorded = workspace.records.result(entry)
    chosen = [name for name, gate in recorded.gates.items() if gate.required] == list(
        recorded.gates
    ) and list(recorded.gates)
    audit, intake = _audit(workspace, version, rules, chosen or (), progress)
    again, ignored = _in_brief(audit.run, version, rules, entry.result), {"time", "author"}
    differing = [
        name for name, value in audit.run if name != "tool_version" and getattr(recorded, name) != value
    ]
    if recorded.tool_version != audit.run.tool_version and not to_the_word:
        differing = ["figures"] * (_in_numbers(recorded) != _in_numbers(audit.run))
        again = _in_brief(recorded, version, rules, entry.result)
    differing += ["summary"] * (again.model_dump(exclude=ignored) != entry.model_dump(exclude=ignored))
    differing += ["profile of the data"] * (
        intake is not None and isinstance(version, DatasetVersion) and profile(intake) != version.profile
    )
    if differing:
        cause = (
            "It has been edited"
            if recorded.tool_version == audit.run.tool_version
            else f"It was made by specaudit {recorded.tool_version}"
        )
        raise Mismatch(
            f"{entry.name} is not what the data gives: it differs in its {', '.join(differing)}",
            hint=f"{cause}. Run the gates again, and use that run.",
        )
    return audit


def _in_numbers(run: Run) -> object:
    gates = {
        name: (
            gate.status,
            {
                key: (one.value, one.count, one.n, one.low, one.high, one.standing)
                for key, one in gate.metrics.items()
            },
        )
        for name, gate in run.gates.items()
    }
    return run.verdict, run.dataset.digest, run.dataset.rows_rejected, run.policy, run.gates_not_run, gates


def _audit(
    workspace: Workspace,
    dataset: Gated,
    policy: PolicyVersion,
    gates: Sequence[str],
    progress: Progress,
) -> tuple[Audit, Intake | None]:
    if isinstance(dataset, RewardVersion):
        return audit_kept(workspace, dataset, policy, gates, progress), None
    assert isinstance(dataset, DatasetVersion)
    examiner = examiner_of(workspace, dataset, policy, gates)
    intake = read_dataset(workspace, dataset, stage(progress, 0, 0.4))
    read, (run, measurements, figures) = examiner.examine(intake, stage(progress, 0.4, 1))
    return Audit(run, Evidence(read, measurements), (), figures), intake


def reproduces(workspace: Workspace, version: Gated, progress: Progress) -> bool:
    """Makes its stored tables again. False if that cannot be done here; raises if they differ."""
    if isinstance(version, RewardVersion):
        return gives_its_scores(workspace, version, progress)
    assert isinstance(version, DatasetVersion)
    return matches_its_sources(workspace, version, progress)


def browse_dataset(workspace: Workspace, dataset: str, progress: Progress = silent) -> Browser:
    """Its pairs, without running the gates, and so without findings."""
    version = workspace.ledger().dataset(dataset)
    return Browser(
        Evidence(as_dataset(read_dataset(workspace, version, progress), version.name, SliceChoices()), {})
    )


def examiner_of(
    workspace: Workspace, dataset: DatasetVersion, policy: PolicyVersion, gates: Sequence[str] = ()
) -> Examiner:
    ledger, gates = workspace.ledger(), gate_names(gates, policy.content)
    spec, rubric = (
        ledger.get(digest, Version) if digest else None for digest in (dataset.spec, dataset.rubric)
    )
    clauses = clauses_of(spec.content) if spec and isinstance(spec.content, Spec) else {}
    setting = Setting(
        dataset.spec,
        rubric.digest if rubric else None,
        clauses,
        stored=True,
        files=workspace.data.attachments(policy),
    )
    return Examiner(policy.content, gates, SEED, setting, dataset.name)


def _in_brief(run: Run, dataset: Gated, policy: PolicyVersion, result: str) -> RunEntry:
    gates = {name: GateLine(status=gate.status, summary=gate.summary) for name, gate in run.gates.items()}
    return RunEntry(
        id=dataset.id,
        version=dataset.version,
        author="",
        message="",
        dataset=dataset.digest,
        policy=policy.digest,
        result=result,
        verdict=run.verdict,
        headline=run.headline,
        gates=gates
        | {
            name: GateLine(status="not_run", summary="This gate was left out of the run.")
            for name in run.gates_not_run
        },
        rows_rejected=run.dataset.rows_rejected,
    )
