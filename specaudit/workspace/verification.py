"""Checks every digest and signature in a workspace, and names what is broken."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal

from specaudit.records import Record, Verdict
from specaudit.signoff.rules import Approvals, is_signed
from specaudit.spec.entries import DatasetVersion, Gated, PolicyVersion, RunEntry
from specaudit.spec.rounds import RoundEntry
from specaudit.spec.statements import SignOff
from specaudit.spec.wording import counted
from specaudit.store.files import FilePath
from specaudit.store.git import committed_records, vanished_records
from specaudit.store.ledger import Ledger
from specaudit.work import Progress, silent
from specaudit.workspace.folder import Workspace
from specaudit.workspace.snapshot import read_signers


class Flaw(Record):
    severity: Literal["fail", "incomplete", "note"]
    place: str
    message: str


class Verification(Record):
    verdict: Verdict
    headline: str
    flaws: list[Flaw]

    @classmethod
    def of(cls, flaws: list[Flaw], passed: str) -> "Verification":
        broken, absent = (
            sum(flaw.severity == severity for flaw in flaws) for severity in ("fail", "incomplete")
        )
        flaws = sorted(flaws, key=lambda flaw: flaw.severity)
        if broken:
            return cls(verdict="fail", headline=f"Does not verify: {counted(broken, 'problem')}", flaws=flaws)
        if absent:
            return cls(
                verdict="incomplete",
                headline=f"Nothing here is altered, but {counted(absent, 'data file')} could not be checked",
                flaws=flaws,
            )
        return cls(verdict="pass", headline=passed, flaws=flaws)


def verify(
    workspace: Workspace,
    signers: FilePath | None = None,
    *,
    needed: Collection[Path] | None = None,
    progress: Progress = silent,
) -> Verification:
    """With `signers`, a signature by anyone else is a failure. `needed` narrows which data must be here."""
    ledger, data, results = workspace.records.read(), workspace.data, workspace.records.result_path
    flaws = [*record_flaws(ledger), *_untrusted(workspace, ledger, signers)]
    flaws += vanished(workspace, committed_records(workspace.root, None))
    owners = {results(run.result): f"the result of {run.name}" for run in ledger.all(RunEntry)}
    for dataset in ledger.all(DatasetVersion):
        owners |= {
            data.source(file.sha256): f"the source file {file.name} of {dataset.name}"
            for file in dataset.files
        }
    for gated in ledger.all(Gated):
        owners |= {
            data.table(digest): f"the table of {name} of {gated.name}"
            for name, digest in gated.tables.items()
        }
    for policy in ledger.all(PolicyVersion):
        owners |= {
            data.attached(digest): f"the copy of {name} for {policy.name}"
            for name, digest in policy.files.items()
        }
    owners |= {data.attached(one.material): f"the material of {one.name}" for one in ledger.all(RoundEntry)}
    folders = (
        data.table("x").parent,
        data.source("x").parent,
        results("x").parent,
        data.attached("x").parent,
    )
    paths = sorted(
        {*owners, *(path for folder in folders for path in folder.glob("[!.]*") if path.is_file())}
    )
    whole = 0
    for done, path in enumerate(paths):
        progress("Checking the data", done / len(paths))
        state, place, what = (
            data.state(path),
            path.relative_to(workspace.root).as_posix(),
            owners.get(path, "a file that no record names"),
        )
        whole += state == "whole" and path.parent != folders[2]
        if state == "altered" or (state == "absent" and path.parent == folders[2]):
            flaws.append(
                Flaw(
                    severity="fail",
                    place=place,
                    message=f"{what} {'has been altered' if state == 'altered' else 'is gone'}",
                )
            )
        elif state == "absent" and (needed is None or path in needed):
            absence = (
                "is not here"
                + "; sources stay out of git, and `dataset restore` or Review puts them back"
                * (path.parent == folders[1])
            )
            if tombstone := ledger.erased.get(path.stem):
                absence = f"was erased by {tombstone.decision.signer}, when an annotator withdrew"
            flaws.append(Flaw(severity="incomplete", place=place, message=f"{what} {absence}"))
        elif state == "whole" and path.stem in ledger.erased:
            message = f"{what} was to be erased, and is still here; withdraw the annotator again"
            flaws.append(Flaw(severity="fail", place=place, message=message))
    sizes = (
        counted(len(ledger.records), "record"),
        counted(len(ledger.all(SignOff)), "signature"),
        counted(whole, "data file"),
    )
    return Verification.of(flaws, "Whole: {}, {} and {} check out".format(*sizes))


def vanished(workspace: Workspace, committed: Collection[str] | None) -> Iterator[Flaw]:
    for name in vanished_records(workspace.root, committed):
        yield Flaw(severity="fail", place=name, message="it was committed, and has vanished")


def record_flaws(ledger: Ledger) -> Iterator[Flaw]:
    for name, problem in ledger.broken.items():
        yield Flaw(severity="fail", place=f"records/{name}", message=f"it {problem}")
    for digest, record in ledger.records.items():
        named = [target for target, _ in record.links()]
        if isinstance(record, SignOff):
            named += [
                *record.decision.supersedes,
                *(one for name, one in record.subjects.items() if "/" not in name),
            ]
            if not is_signed(record):
                message = (
                    f"the signature of “{record.name}” "
                    f"{'does not verify' if record.signature is not None else 'is gone'}"
                )
                yield Flaw(severity="fail", place=f"records/{digest}.json.sig", message=message)
        for target in dict.fromkeys(named):
            if target not in ledger.records and f"{target}.json" not in ledger.broken:
                yield Flaw(
                    severity="fail",
                    place=f"records/{target}.json",
                    message=f"it is gone, though the {record.kind} “{record.name}” names it",
                )


def _untrusted(workspace: Workspace, ledger: Ledger, signers: FilePath | None) -> Iterator[Flaw]:
    approvals = Approvals(ledger, read_signers(workspace, signers))
    for signoff in ledger.all(SignOff):
        if is_signed(signoff) and not approvals.is_trusted(signoff):
            message = f"“{signoff.name}” does not count: its key is not among the signers"
            yield Flaw(
                severity="fail" if signers else "note",
                place=f"records/{signoff.digest}.json",
                message=message,
            )
