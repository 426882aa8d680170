"""Datasets in a workspace: adding a version, and reading one."""

import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from specaudit.errors import Absent, Mismatch, SpecauditError
from specaudit.formats.editing import edited
from specaudit.formats.intake import Intake
from specaudit.formats.layouts.llmbar import LLMBAR
from specaudit.formats.profile import profile
from specaudit.formats.pseudonyms import pseudonymised
from specaudit.formats.reader import read_inputs
from specaudit.formats.sources import Source, find_sources, parse_argument
from specaudit.formats.stored import read_stored
from specaudit.formats.tables import write_tables
from specaudit.lineage import pairs
from specaudit.lineage.pairs import PairTrace as PairTrace
from specaudit.spec.changes import version_numbers
from specaudit.spec.entries import DatasetVersion, Entry, Repair, StoredFile, now
from specaudit.spec.parts import check_id
from specaudit.spec.rounds import RoundEntry
from specaudit.spec.versions import Version
from specaudit.store.blobs import digest_of
from specaudit.store.files import FilePath, as_paths
from specaudit.store.ledger import Ledger
from specaudit.store.secrets import Pseudonyms, pseudonym_key_path as pseudonym_key_path
from specaudit.work import Progress, silent, stage
from specaudit.workspace.folder import Workspace


def add_dataset(
    workspace: Workspace,
    name: str,
    files: FilePath | Sequence[FilePath],
    *,
    recipe: FilePath | Sequence[FilePath] = (),
    rubric: str | None = None,
    spec: str | None = None,
    derived_from: str | None = None,
    from_round: RoundEntry | None = None,
    author: str = "",
    message: str = "",
    new_key: bool = False,
    progress: Progress = silent,
) -> DatasetVersion:
    """Store `[SPLIT=]FILE`s as the next version of a dataset. A rubric brings its spec with it."""
    check_id(name)
    ledger = workspace.ledger()
    bound_rubric, bound_spec = _labelled_under(ledger, rubric, spec)
    origin = ledger.dataset(derived_from) if derived_from else None
    if origin and not message.strip():
        raise SpecauditError("a derived dataset needs a message", hint=f"Say what was done to {origin.name}.")
    sources, _ = find_sources(
        [parse_argument(one) for one in ([files] if isinstance(files, str | os.PathLike) else files)]
    )
    pseudonyms = Pseudonyms(None if new_key else key_in_use(ledger))
    intake, given = pseudonymised(read_inputs(sources, stage(progress, 0, 0.5), as_paths(recipe)), pseudonyms)
    if gone := sorted(set(given) & ledger.withdrawn(), key=str):
        raise SpecauditError(
            f"this data has votes by {gone[0]}, who withdrew", hint="Take their rows out of the files first."
        )
    sources, stored = list(intake.sources), _as_stored(intake)
    _predecessor(ledger, name, stored, bound_rubric, bound_spec)
    with workspace.data.scratch() as scratch:
        tables = write_tables(intake, scratch, stage(progress, 0.5, 0.85))
        for done, (source, file) in enumerate(zip(sources, stored, strict=True)):
            progress("Keeping the source files", 0.85 + 0.15 * done / len(stored))
            workspace.data.keep_source(source.path, file.sha256, scratch)
        digests = {table: workspace.data.keep_table(path) for table, path in tables.items()}
    for source, file in zip(sources, stored, strict=True):
        if given and not from_round:
            _keep_out_of_git(workspace, source, file.name)
    version = DatasetVersion(
        id=name,
        version="1",
        author=author.strip(),
        message=message.strip(),
        parent=None,
        derived_from=origin.digest if origin else None,
        round=from_round.digest if from_round else None,
        spec=bound_spec,
        rubric=bound_rubric,
        files=stored,
        tables=digests,
        columns=intake.reasons(),
        notices=intake.notices,
        pseudonym_key=pseudonyms.fingerprint if given else None,
        pseudonyms=given,
        profile=profile(intake),
    )
    with workspace.writing():
        ledger = workspace.ledger()
        if given and not new_key and key_in_use(ledger) not in (None, pseudonyms.fingerprint):
            raise SpecauditError(
                "someone else has just made this workspace's key for pseudonyms", hint="Add the data again."
            )
        parent = _predecessor(ledger, name, stored, bound_rubric, bound_spec)
        numbered = {"version": next_version(ledger, name), "parent": parent}
        return workspace.add_version(version.model_copy(update=numbered))


def _predecessor(
    ledger: Ledger, name: str, files: list[StoredFile], rubric: str | None, spec: str | None
) -> str | None:
    latest = next(iter(ledger.versions("dataset", name, DatasetVersion)), None)
    if latest and (latest.files, latest.rubric, latest.spec) == (files, rubric, spec):
        raise SpecauditError(
            f"{latest.name} is already this data",
            hint="A new version needs other bytes, or another rubric. To put source files back, "
            "use `dataset restore`.",
        )
    return latest.digest if latest else None


def _as_stored(intake: Intake) -> list[StoredFile]:
    digests = {source.path: file.sha256 for source, file in zip(intake.sources, intake.files, strict=True)}
    return [
        StoredFile(
            **dict(file),
            split=source.split,
            default_split=source.default_split,
            seen_as=_seen_as(source) if file.layout == LLMBAR.name else file.name,
            sheet=source.sheet,
            recipe=digests[source.recipe] if source.recipe else None,
            sides=[digests[side] for side in source.sides or ()],
        )
        for source, file in zip(intake.sources, intake.files, strict=True)
    ]


def next_version(ledger: Ledger, name: str, kind: str = "dataset") -> str:
    history = ledger.versions(kind, name, Entry)
    return str(version_numbers(history[0].version)[0] + 1 if history else 1)


def table_paths(workspace: Workspace, dataset: DatasetVersion) -> dict[str, Path]:
    if workspace.ledger().erasure(dataset):
        hint = "Use the version that followed it, which `specaudit dataset list` shows."
        raise Absent(f"the data of {dataset.name} was erased when an annotator withdrew", hint=hint)
    return workspace.data.tables(dataset)


def read_dataset(workspace: Workspace, dataset: DatasetVersion, progress: Progress) -> Intake:
    return read_stored(dataset, table_paths(workspace, dataset), progress)


def add_edited(
    workspace: Workspace,
    origin: DatasetVersion,
    repair: Repair,
    version: str,
    author: str,
    progress: Progress,
) -> DatasetVersion:
    intake = edited(read_dataset(workspace, origin, stage(progress, 0, 0.4)), repair.edit)
    with workspace.data.scratch() as scratch:
        tables = write_tables(intake, scratch, stage(progress, 0.4, 1))
        digests = {table: workspace.data.keep_table(path) for table, path in tables.items()}
    made, history = profile(intake), workspace.ledger().versions("dataset", origin.id, DatasetVersion)
    lost = {
        "pairs_dropped": origin.profile.comparisons - made.comparisons,
        "votes_dropped": origin.profile.judgments - made.judgments,
    }
    repair, named = repair.model_copy(update=lost), {*intake.judgments.judge.names, *intake.slice_values()}
    changes = {
        "version": version,
        "author": author.strip(),
        "time": now(),
        "message": f"{repair.title}: {repair.cost}.",
        "parent": origin.digest if "." in version else history[0].digest,
        "derived_from": origin.digest,
        "files": [],
        "round": None,
        "repair": repair,
        "tables": digests,
        "pseudonyms": [one for one in origin.pseudonyms if one != repair.edit.set_aside or one in named],
        "profile": made,
    }
    return workspace.add_version(origin.model_copy(update=changes))


def restore_sources(workspace: Workspace, files: Sequence[FilePath]) -> list[str]:
    """Put back source files that a clone lacks. Returns the versions that now have all of theirs."""
    datasets, data = workspace.ledger().all(DatasetVersion), workspace.data
    known = {file.sha256 for one in datasets for file in one.files}
    found = {
        digest_of(source.path): source.path
        for source in find_sources([(None, Path(one)) for one in files])[0]
    }
    if stranger := next((path for digest, path in found.items() if digest not in known), None):
        raise Mismatch(
            "no dataset here was made from these bytes",
            place=str(stranger),
            hint="Ask for the file as it was added.",
        )
    if erased := next((path for digest, path in found.items() if digest in workspace.ledger().erased), None):
        raise Mismatch(
            "this file was erased when an annotator withdrew", place=str(erased), hint="Delete this copy too."
        )
    with data.scratch() as scratch:
        for digest, path in found.items():
            data.keep_source(path, digest, scratch)
    return [
        one.name
        for one in datasets
        if any(file.sha256 in found for file in one.files)
        and all(data.source(file.sha256).is_file() for file in one.files)
    ]


def key_in_use(ledger: Ledger) -> str | None:
    keyed = (one for one in reversed(ledger.records.values()) if isinstance(one, DatasetVersion | RoundEntry))
    return next(filter(None, (one.pseudonym_key for one in keyed)), None)


def pseudonym(workspace: Workspace, name: str) -> str:
    """What an annotator is called in the workspace. It needs the key."""
    if (key := key_in_use(workspace.ledger())) is None:
        raise SpecauditError("no dataset here names an annotator", hint="There are no pseudonyms to look up.")
    return Pseudonyms(key)(name.strip())


def _keep_out_of_git(workspace: Workspace, source: Source, name: str) -> None:
    """An original that lies in the workspace would be committed with its names, and so would its own name."""
    if (path := source.path.resolve()).is_relative_to(root := workspace.root.resolve()):
        folder = path.relative_to(root).as_posix().removesuffix(source.name)
        literal = re.sub(
            r"[\\*?\[ ]", r"\\\g<0>", folder + name if folder.endswith("/") or not folder else folder
        )
        workspace.add_line(".gitignore", "/" + re.sub(r"annotator-[0-9a-f]{12}", "*", literal))


def _labelled_under(ledger: Ledger, rubric: str | None, spec: str | None) -> tuple[str | None, str | None]:
    named = ledger.published("spec", spec) if spec else None
    if not rubric:
        return None, named.digest if named else None
    applied = ledger.published("rubric", rubric)
    if named and named.digest != applied.spec:
        raise SpecauditError(
            f"{applied.name} applies {ledger.get(applied.spec or '', Version).name}, not {named.name}",
            hint="Name only the rubric: it brings its spec.",
        )
    return applied.digest, applied.spec


def _seen_as(source: Source) -> str:
    """LLMBar names its subset and its judge by the last folders of the path."""
    parts = source.path.absolute().parts
    return "/".join(
        parts[-5:]
        if parts[-4:-3] == ("evaluators",)
        else parts[-2:]
        if parts[-1] in ("dataset.json", "result.json")
        else parts[-1:]
    )


def trace_pair(workspace: Workspace, dataset: str, pair: str | int) -> PairTrace:
    """`pair` is a number, a key, `id=ID` or `[FILE]:LINE`."""
    ledger = workspace.ledger()
    return pairs.trace_pair(ledger, ledger.dataset(dataset), partial(table_paths, workspace), str(pair))
