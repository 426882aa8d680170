"""Exports a dataset for a trainer, and knows an export again by its manifest."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from specaudit.errors import SpecauditError
from specaudit.formats.exports.files import (
    EXPORTS as EXPORTS,
    SUFFIXES,
    Manifest,
    check_layout,
    check_names,
    export_digest,
    parquet_digest,
    write_export,
)
from specaudit.formats.exports.groups import Tables
from specaudit.formats.slices import is_detail
from specaudit.spec.entries import DatasetVersion
from specaudit.spec.problems import choose
from specaudit.spec.wording import counted, listed
from specaudit.store.files import MANIFEST, FilePath, explained, put_in_place, read_text, refuse_to_replace
from specaudit.store.locks import scratch_in
from specaudit.store.splits import split_name
from specaudit.work import Progress, silent
from specaudit.workspace.datasets import table_paths
from specaudit.workspace.folder import Workspace


class Written(NamedTuple):
    path: Path
    manifest: Manifest
    ids_left_out: Mapping[str, list[str]]
    """The pairs that its layout cannot hold, by the reason."""

    def __str__(self) -> str:
        lost = [f"{what} ({count:,})" for what, count in self.manifest.rows_left_out.items()]
        return (
            f"{self.path}: {counted(self.manifest.rows, 'row')}."
            + f" Left out: {listed(lost, 10)}." * bool(lost)
        )


def tables_of(workspace: Workspace, dataset: DatasetVersion, split: str | None = None) -> Tables:
    return Tables(
        table_paths(workspace, dataset), [name for name, why in dataset.columns.items() if not why], split
    )


def export_dataset(
    workspace: Workspace,
    dataset: str,
    out: FilePath,
    *,
    layout: str = "votes",
    split: str | None = None,
    file_type: str = "jsonl",
    overwrite: bool = False,
    progress: Progress = silent,
) -> list[Written]:
    """`out` is a .jsonl or .parquet file, or a folder for a file of `file_type` for each split.

    Beside each file goes the manifest by which `check` knows it.
    """
    version = workspace.ledger().dataset(dataset)
    splits = list(version.profile.mixture["split"])
    if split is not None and (split := split_name(split)) not in splits:
        raise SpecauditError(f"{version.name} has no split {split}", hint=choose(split, splits))
    about = Manifest(layout=layout, split=split, dataset=version.name, record=version.digest)
    tables, wanted = tables_of(workspace, version), [split] if split else splits
    path = Path(out)
    as_folder = path.is_dir() or not path.suffix[1:].isalpha()
    if not as_folder and path.suffix.lower() not in SUFFIXES:
        hint = "End the name with .jsonl or .parquet, or name a folder."
        raise SpecauditError("a dataset is exported as JSONL or Parquet", place=str(out), hint=hint)
    return write_exports(
        tables,
        about,
        version.columns,
        wanted,
        path,
        file_type,
        as_folder=as_folder,
        overwrite=overwrite,
        progress=progress,
    )


def write_exports(
    tables: Tables,
    about: Manifest,
    reasons: Mapping[str, str],
    splits: Sequence[str],
    out: Path,
    file_type: str,
    *,
    as_folder: bool,
    overwrite: bool = False,
    progress: Progress = silent,
) -> list[Written]:
    check_names(about.layout, file_type)
    check_layout(about.layout, tables)
    targets = {about.split: out}
    if as_folder:
        stems = [re.sub(r"[^\w-]", "_", name)[:80] for name in splits]
        targets = {
            name: out / f"{stem}{f'-{at}' * (stem in stems[:at])}.{file_type}"
            for at, (name, stem) in enumerate(zip(splits, stems, strict=True))
        }
    elif len(splits) > 1 and about.layout != "votes":
        raise SpecauditError(
            f"one file would mix {listed(list(splits))}, and a trainer would train on them all",
            place=str(out),
            hint="Name a folder, to get a file for each split, or choose one with --split.",
        )
    for path in targets.values():
        refuse_to_replace(path, overwrite)
    unkept, written = [name for name, why in reasons.items() if why and not is_detail(name)], []
    folder = out if as_folder else out.parent
    # None appears until all are whole, since a folder that lacks a split would look complete.
    with explained(out, "write here", "Choose a folder with free space."), scratch_in(folder) as scratch:
        for done, (split, path) in enumerate(targets.items()):
            progress(f"Writing {path.name}", done / len(targets))
            part, named = (
                replace(tables, split=split, left_out=Counter(), ids_left_out={}),
                about.model_copy(update={"split": split}),
            )
            try:
                written.append(
                    Written(path, write_export(part, scratch / path.name, named, unkept), part.ids_left_out)
                )
            except SpecauditError as error:
                error.place = str(path)
                raise
        for draft in sorted(scratch.iterdir(), reverse=True):
            put_in_place(draft, (folder / draft.name).resolve())
    return written


def read_manifest(path: Path) -> Manifest | None:
    """Of the export at `path`, if it has one."""
    if not (beside := path.with_name(path.name + MANIFEST)).is_file():
        return None
    try:
        return Manifest.model_validate(json.loads(read_text(beside, "manifest")))
    except (ValueError, RecursionError):
        raise SpecauditError(
            "this is not a manifest", place=str(beside), hint="Export the dataset again."
        ) from None


def is_export(
    workspace: Workspace, dataset: DatasetVersion, manifest: Manifest, path: Path, digest: str
) -> bool:
    """Anyone can write a manifest, so it only says where to look: the export is worked out again."""
    splits = dataset.profile.mixture["split"]
    is_whole = manifest.split is None and (manifest.layout == "votes" or len(splits) == 1)
    if manifest.layout not in EXPORTS or not (is_whole or manifest.split in splits):
        return False
    expected = export_digest(tables_of(workspace, dataset, manifest.split), manifest.layout)[0]
    return expected in (digest, path.suffix.lower() == ".parquet" and parquet_digest(path))


def votes_digest(workspace: Workspace, dataset: DatasetVersion) -> tuple[str, int]:
    check_layout("votes", tables := tables_of(workspace, dataset))
    return export_digest(tables, "votes")
