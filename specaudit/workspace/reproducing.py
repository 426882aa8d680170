"""Makes a dataset's tables again, from its source files and its recorded repairs."""

from pathlib import Path, PurePosixPath

from specaudit.errors import Absent, Mismatch
from specaudit.formats.editing import edited
from specaudit.formats.pseudonyms import pseudonymised
from specaudit.formats.reader import read_inputs
from specaudit.formats.sources import Source
from specaudit.formats.tables import same_tables, write_tables
from specaudit.spec.entries import DatasetVersion, Edit
from specaudit.store.ledger import Ledger
from specaudit.store.locks import working_folder
from specaudit.work import Progress, stage
from specaudit.workspace.datasets import read_dataset
from specaudit.workspace.folder import Workspace


def _matches_its_origin(
    workspace: Workspace, dataset: DatasetVersion, edit: Edit, progress: Progress
) -> bool:
    origin = workspace.ledger().get(dataset.derived_from or "", DatasetVersion)
    try:
        intake = edited(read_dataset(workspace, origin, stage(progress, 0, 0.2)), edit)
    except Absent:
        return False
    with working_folder() as scratch:
        if not same_tables(
            write_tables(intake, scratch, stage(progress, 0.2, 0.4)), workspace.data.tables(dataset)
        ):
            raise Mismatch(
                f"{dataset.name} is not what its repair makes of {origin.name}",
                hint="Repair it again, and submit that.",
            )
    return matches_its_sources(workspace, origin, stage(progress, 0.4, 1))


def matches_its_sources(workspace: Workspace, dataset: DatasetVersion, progress: Progress) -> bool:
    """Read the source files again, which needs no key. False if they are not here; raises if they differ."""
    if dataset.repair:
        return _matches_its_origin(workspace, dataset, dataset.repair.edit, progress)
    kept = workspace.data.source
    if not dataset.files or not all(kept(file.sha256).is_file() for file in dataset.files):
        return False
    sources = [
        Source(
            kept(file.sha256),
            file.name,
            file.split,
            file.default_split,
            Path(PurePosixPath("/", file.seen_as)),
            file.sheet,
            recipe=kept(file.recipe) if file.recipe else None,
            sides=tuple(map(kept, file.sides)),
        )
        for file in dataset.files
        if file.splits
    ]
    recorded = iter(dict.fromkeys(dataset.pseudonyms))
    intake, _ = pseudonymised(
        read_inputs(sources, stage(progress, 0, 0.6)), lambda _: next(recorded, "unrecorded")
    )
    accounts = [
        {(one.sha256, one.rows_read, one.rows_rejected) for one in files}
        for files in (intake.files, dataset.files)
    ]
    with working_folder() as scratch:
        same = same_tables(
            write_tables(intake, scratch, stage(progress, 0.6, 1)), workspace.data.tables(dataset)
        )
    if not same or accounts[0] != accounts[1] or intake.reasons() != dataset.columns:
        raise Mismatch(
            f"the stored tables of {dataset.name} are not what its source files give",
            hint="Add the files again as a new version, and submit that.",
        )
    return True


def made_from(ledger: Ledger, dataset: DatasetVersion) -> list[DatasetVersion]:
    """It, and what it was repaired from, down to the version that has source files."""
    line = ledger.ancestry(dataset)
    return line[: next((at + 1 for at, one in enumerate(line) if not one.repair), None)]


def absent_sources(workspace: Workspace, ledger: Ledger, dataset: DatasetVersion) -> list[str]:
    """The names of those that could be put back."""
    files, erased = made_from(ledger, dataset)[-1].files, ledger.erased
    return [
        one.name
        for one in files
        if not workspace.data.source(one.sha256).is_file() and one.sha256 not in erased
    ]
