"""What a signer sees before deciding: the run worked out again, and any limit that was loosened."""

from dataclasses import dataclass

from specaudit.errors import Mismatch, SpecauditError
from specaudit.gates.evidence import Exhibits
from specaudit.signoff.loosening import loosened
from specaudit.spec.entries import DatasetVersion, Gated, PolicyVersion, RunEntry
from specaudit.spec.rewards import RewardVersion
from specaudit.spec.statements import SignOff
from specaudit.spec.wording import listed
from specaudit.work import Progress, silent, stage
from specaudit.workspace.audits import Audit
from specaudit.workspace.folder import Workspace
from specaudit.workspace.reproducing import absent_sources
from specaudit.workspace.runs import reproduces, rerun
from specaudit.workspace.snapshot import Snapshot

SAMPLE_SIZE = 20


@dataclass(frozen=True)
class Review:
    """All that a signer is shown. The gates were run again to make it."""

    dataset: Gated
    run: RunEntry
    policy: PolicyVersion
    submission: SignOff | None
    audit: Audit
    loosened: list[str]
    revoked: dict[str, str]
    """Each revocation of an origin or an earlier version, in words."""
    is_reproduced: bool
    """Whether its stored tables were made again from their sources."""
    seed: int
    absent: list[str]
    """The source files that are not here."""

    @property
    def assurance(self) -> str:
        rerun = (
            f"The gates were run again under {self.policy.name}, and every figure is as in {self.run.name}."
        )
        if not isinstance(self.dataset, DatasetVersion):
            if self.is_reproduced:
                return f"{rerun} The answers were scored again, with the same scores."
            return (
                f"{rerun} The scores are as they were recorded: a review runs no code, "
                "and reaches no endpoint."
            )
        lack = (
            f"({listed(self.absent)}) are not here" if self.absent else "were erased, or cannot be replayed"
        )
        sources = (
            "The source files"
            + " and the recorded repairs" * bool(self.dataset.repair)
            + " give the stored tables."
            if self.covers_sources
            else (
                f"The source files {lack}, "
                "so an approval would cover only the stored tables and their exports."
            )
        )
        unbound = " No spec or rubric is recorded for the labels." * (self.dataset.spec is None)
        return f"{rerun} {sources}{unbound}"

    @property
    def covers_sources(self) -> bool:
        """A reward's source is its definition, which is in its record."""
        return self.is_reproduced or isinstance(self.dataset, RewardVersion)

    def sample(self) -> Exhibits:
        return self.audit.evidence.sample(self.seed, SAMPLE_SIZE)


def review(
    workspace: Workspace, dataset: str, *, seed: int | None = None, progress: Progress = silent
) -> Review:
    """Of the run that was last submitted, or else of the latest. Raises `Mismatch` if it has been edited."""
    snapshot = Snapshot(workspace)
    ledger, version = snapshot.ledger, snapshot.ledger.gated(dataset)
    submitted = [
        one
        for one in snapshot.approvals.in_force(version)
        if one.decision.action == "submit" and one.subject == version.digest
    ]
    run = (
        ledger.get(submitted[-1].subjects.get("run", ""), RunEntry)
        if submitted
        else ledger.run(version.digest)
    )
    if run.dataset != version.digest:
        raise Mismatch("the submission names a run of another dataset", hint="Have it submitted again.")
    if seed is not None and not 0 <= seed < 2**32:
        raise SpecauditError(
            f"the seed {seed} is out of range", hint="Use a whole number from 0 to 4294967295."
        )
    audit, policy = (
        rerun(workspace, run.digest, stage(progress, 0, 0.4), to_the_word=True),
        ledger.get(run.policy, PolicyVersion),
    )
    is_reproduced = reproduces(workspace, version, stage(progress, 0.4, 1))
    changes = loosened_limits(snapshot, version, run)
    return Review(
        version,
        run,
        policy,
        submitted[-1] if submitted else None,
        audit,
        changes,
        snapshot.approvals.revoked_origins(version, earlier=True),
        is_reproduced,
        int(run.digest[:6], 16) if seed is None else seed,
        absent_sources(workspace, ledger, version) if isinstance(version, DatasetVersion) else [],
    )


def loosened_limits(snapshot: Snapshot, dataset: Gated, run: RunEntry) -> list[str]:
    """Against each run that did not pass on any version of it or its origins, or on the same files."""
    ledger, result = snapshot.ledger, snapshot.workspace.records.result
    origins = ledger.ancestry(dataset) if isinstance(dataset, DatasetVersion) else [dataset]
    names, sources = {(one.kind, one.id) for one in origins}, set(dataset.sources().values())
    related = [
        one
        for one in ledger.all(Gated)
        if (one.kind, one.id) in names or sources & set(one.sources().values())
    ]
    policy, said = ledger.get(run.policy, PolicyVersion), dict[str, str]()
    for other in related:
        for failed in (
            one for one in ledger.runs(other) if one.verdict != "pass" and one.policy != run.policy
        ):
            stricter = ledger.get(failed.policy, PolicyVersion)
            for change in loosened(result(failed), stricter.content, result(run), policy.content):
                said.setdefault(
                    change, f"{other.name} did not pass under {stricter.name}. Under {policy.name}, {change}."
                )
    return list(said.values())
