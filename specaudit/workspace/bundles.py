"""An audit bundle: one archive from which a stranger can verify and rerun an approval, offline.

It holds only records and data. Nothing in it is ever run.
"""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from specaudit.errors import Absent, Mismatch, SpecauditError
from specaudit.spec.entries import DatasetVersion, Gated, PolicyVersion, RunEntry
from specaudit.spec.statements import SignOff
from specaudit.store.files import FilePath, explained, read_text, refuse_to_replace, replacing
from specaudit.store.locks import working_folder
from specaudit.store.records import FORMAT_VERSION
from specaudit.work import Progress, silent, stage
from specaudit.workspace.folder import MARKER, Workspace
from specaudit.workspace.reproducing import made_from
from specaudit.workspace.runs import reproduces, rerun
from specaudit.workspace.snapshot import Snapshot
from specaudit.workspace.verification import Flaw, Verification, verify

SUBJECT = "dataset.txt"
MAX_FILES, MAX_RATIO = 100_000, 200
_MEMBER = re.compile(
    r"specaudit\.yaml|dataset\.txt|(?:records/(?:results/)?|data/(?:tables|sources|attached)/)[0-9a-f]{64}(?:\.json(?:\.sig)?|\.parquet)?"
)


def write_bundle(
    workspace: Workspace,
    dataset: str,
    out: FilePath,
    *,
    sources: bool = False,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Path:
    """With `sources`, it also holds the source files, which may name annotators, and every repaired step."""
    snapshot, path = Snapshot(workspace), Path(out)
    ledger, version = snapshot.ledger, snapshot.ledger.gated(dataset)
    refuse_to_replace(path, overwrite)
    if snapshot.vanished:
        hint = "It may be a revocation, which the bundle would hide. Restore it from git."
        raise Mismatch("a record was committed and has vanished", place=snapshot.vanished[0], hint=hint)
    line = made_from(ledger, version) if sources and isinstance(version, DatasetVersion) else []
    files = [path for one in (version, *line) for path in workspace.data.tables(one).values()]
    for file in line[-1].files if line else ():
        if workspace.data.state(source := workspace.data.source(file.sha256)) != "whole":
            raise Absent(
                f"the source file {file.name} is not here, or not whole",
                place=str(source),
                hint="Leave the sources out.",
            )
        files.append(source)
    wanted, digests = [version.digest], set[str]()
    while wanted:
        if (digest := wanted.pop()) in digests or (record := ledger.records.get(digest)) is None:
            continue
        digests.add(digest)
        wanted += [target for target, _ in record.links()]
        if isinstance(record, Gated):
            wanted += [run.digest for run in ledger.runs(record)]
            wanted += [one.digest for one in snapshot.approvals.about(record)]
        elif isinstance(record, SignOff):
            wanted += record.subjects.values()
        elif isinstance(record, RunEntry):
            files.append(workspace.records.result_path(record.result))
            if record.dataset == version.digest:
                files += workspace.data.attachments(ledger.get(record.policy, PolicyVersion)).values()
            # A newer policy makes an approval stale, which the verifier must be able to see.
            wanted += [
                one.digest
                for one in ledger.versions(
                    "policy", ledger.get(record.policy, PolicyVersion).id, PolicyVersion
                )
            ]
        files += workspace.records.folder.glob(f"{digest}.json*")
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MARKER), f"name: bundle\nformat_version: {FORMAT_VERSION}\n")
        archive.writestr(zipfile.ZipInfo(SUBJECT), f"{version.digest}\n")
        for done, member in enumerate(sorted(set(files))):
            progress("Writing the bundle", done / len(files))
            name = member.relative_to(workspace.root).as_posix().removesuffix(".part")
            with (
                member.open("rb") as original,
                archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as copy,
            ):
                shutil.copyfileobj(original, copy)
    return path


def verify_bundle(path: FilePath, signers: FilePath, progress: Progress = silent) -> Verification:
    """Passes if it is whole, its run gives the same figures here, and these signers approve it."""
    with _unpacked(Path(path)) as workspace:
        dataset = workspace.records.read().maybe(read_text(workspace.root / SUBJECT, "bundle").strip(), Gated)
        needed = [workspace.data.table(digest) for digest in dataset.tables.values()] if dataset else []
        found = verify(workspace, needed=needed, progress=stage(progress, 0, 0.1))
        flaws = [flaw for flaw in found.flaws if flaw.severity != "note"]
        if dataset is None:
            return Verification.of(
                [*flaws, Flaw(severity="fail", place=SUBJECT, message="the dataset's record is gone")], ""
            )
        if flaws:
            return Verification.of(flaws, "")
        snapshot = Snapshot(workspace, signers)
        standing, run = snapshot.standing(dataset), snapshot.current_run(dataset)
        notes = (
            []
            if standing.state == "approved"
            else [Flaw(severity="fail", place=dataset.name, message=f"it is not approved. {standing.why}")]
        )
        try:
            # A policy can hold SQL, and name plugins and models. They run only on the word of a trusted
            # signer.
            rules = snapshot.ledger.get(run.policy, PolicyVersion) if run else None
            if run and rules and (standing.state == "approved" or not (rules.content.custom or rules.files)):
                rerun(workspace, run.digest, stage(progress, 0.1, 0.6))
                notes.append(
                    Flaw(
                        severity="note",
                        place=run.name,
                        message=f"run again here, with the same figures. {run.headline}.",
                    )
                )
            if reproduces(workspace, dataset, stage(progress, 0.6, 1)):
                notes.append(
                    Flaw(severity="note", place=dataset.name, message="its sources give its stored tables")
                )
        except Mismatch as error:
            notes.append(Flaw(severity="fail", place=dataset.name, message=f"{error.message}. {error.hint}"))
        notes += [
            Flaw(
                severity="note",
                place=one.gate,
                message=f"waived until {one.expires}, for {one.scope}. {one.reason}",
            )
            for one in dict.fromkeys(standing.waivers)
        ]
        return Verification.of(
            notes,
            f"{dataset.name} is whole, and reruns to the same figures. {standing.why.removesuffix('.')}",
        )


@contextmanager
def _unpacked(path: Path) -> Iterator[Workspace]:
    with working_folder() as folder:
        try:
            with (
                explained(path, "unpack this bundle", "Check the path, and that TMPDIR has room."),
                zipfile.ZipFile(path) as archive,
            ):
                members = [one for one in archive.infolist() if not one.is_dir()]
                names = {one.filename for one in members}
                if not {MARKER, SUBJECT} <= names or not all(map(_MEMBER.fullmatch, names)):
                    raise SpecauditError(
                        "this is not an audit bundle, or has other files in it",
                        place=str(path),
                        hint="Make one with `specaudit bundle`.",
                    )
                if (
                    len(members) > MAX_FILES
                    or sum(one.file_size for one in members) > MAX_RATIO * path.stat().st_size
                ):
                    raise SpecauditError(
                        f"the bundle has over {MAX_FILES:,} files, "
                        f"or unpacks to over {MAX_RATIO} times its size",
                        place=str(path),
                        hint="Ask for it again.",
                    )
                archive.extractall(folder, members)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
            raise Mismatch(
                f"the bundle is damaged ({error})", place=str(path), hint="Ask for it again."
            ) from error
        yield Workspace(folder)
